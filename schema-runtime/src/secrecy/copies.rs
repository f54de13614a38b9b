//! Copies of a secret in places that nothing marks, as in an ID that the service made from a secret
//! key.

use std::collections::BTreeSet;
use std::hash::BuildHasher;

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use foldhash::{HashMap, HashSet};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::value::{Map, Value};

/// A shorter text is likely to stand in some other resource by chance.
const SHORTEST_ACROSS_RESOURCES: usize = 6;

/// Only a longer text is sought inside the values of other resources: `postgres` is many a
/// password.
const SHORTEST_SOUGHT_ACROSS_RESOURCES: usize = 12;
/// What a URL's user or query leaves as it is.
const ESCAPED_IN_URLS: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// The secret texts of a whole stack, by their hashes, so that many take little memory.
#[derive(Clone, Default)]
pub(crate) struct StackSecrets {
    hashes: HashSet<u64>,
    /// The lengths of the long ones, by the hash of their start.
    lengths: HashMap<u64, BTreeSet<usize>>,
}

fn hash(bytes: &[u8]) -> u64 {
    foldhash::quality::FixedState::default().hash_one(bytes)
}

impl StackSecrets {
    pub(super) fn add(&mut self, texts: &BTreeSet<String>) {
        for text in texts.iter().filter(|text| text.len() >= SHORTEST_ACROSS_RESOURCES) {
            for spelling in spellings(text) {
                self.hashes.insert(hash(spelling.as_bytes()));
                if let Some(start) = spelling.as_bytes().get(..SHORTEST_SOUGHT_ACROSS_RESOURCES) {
                    self.lengths.entry(hash(start)).or_default().insert(spelling.len());
                }
            }
        }
    }

    pub(crate) fn merge(&mut self, other: StackSecrets) {
        self.hashes.extend(other.hashes);
        for (start, lengths) in other.lengths {
            self.lengths.entry(start).or_default().extend(lengths);
        }
    }

    fn are_in(&self, text: &str) -> bool {
        let bytes = text.trim().as_bytes();
        for (offset, start) in bytes.windows(SHORTEST_SOUGHT_ACROSS_RESOURCES).enumerate() {
            for length in self.lengths.get(&hash(start)).into_iter().flatten() {
                if bytes
                    .get(offset..offset + length)
                    .is_some_and(|part| self.hashes.contains(&hash(part)))
                {
                    return true;
                }
            }
        }
        self.hashes.contains(&hash(bytes))
    }
}

/// A text as it is, and as it stands in JSON, in JSON inside JSON, and in a URL.
pub(super) fn spellings(text: &str) -> BTreeSet<String> {
    let in_json = |text: &str| {
        let quoted = serde_json::Value::from(text).to_string();
        quoted[1..quoted.len() - 1].to_owned()
    };
    let escaped = in_json(text);
    // Terraform's `jsonencode` escapes these too.
    let escaped_for_html =
        escaped.replace('<', "\\u003c").replace('>', "\\u003e").replace('&', "\\u0026");
    let in_url = utf8_percent_encode(text, ESCAPED_IN_URLS).to_string();
    BTreeSet::from([
        text.to_owned(),
        in_json(&escaped),
        in_json(&escaped_for_html),
        escaped,
        escaped_for_html,
        in_url,
    ])
}

/// Finds the texts of some secrets inside other values.
pub(crate) struct Copies<'c> {
    /// The search for its own secret texts. With too many to search for there is none, and every
    /// text may be a copy.
    own: Option<AhoCorasick>,
    stack: &'c StackSecrets,
}

impl<'c> Copies<'c> {
    /// The search for copies, if there is a text to look for.
    pub(super) fn of(own: &BTreeSet<String>, stack: &'c StackSecrets) -> Option<Self> {
        if own.is_empty() && stack.hashes.is_empty() {
            return None;
        }
        // The kind that is quickest to build: each search is over one resource.
        let mut builder = AhoCorasick::builder();
        builder.kind(Some(AhoCorasickKind::NoncontiguousNFA)).dense_depth(0).prefilter(false);
        Some(Copies { own: builder.build(own.iter().flat_map(|text| spellings(text))).ok(), stack })
    }

    pub(crate) fn are_in(&self, text: &str) -> bool {
        self.stack.are_in(text) || self.own.as_ref().is_none_or(|search| search.is_match(text))
    }

    /// Marks each part of `value` that quotes a secret. A map with one in a key is marked whole.
    pub(crate) fn conceal(&self, value: &mut Value) {
        match value {
            Value::String(text) if self.are_in(text) => value.conceal(),
            Value::Number(number) if self.are_in(&number.to_string()) => value.conceal(),
            Value::List(items) => items.iter_mut().for_each(|item| self.conceal(item)),
            Value::Map(members) if members.keys().any(|key| self.are_in(key)) => value.conceal(),
            Value::Map(members) => self.conceal_members(members),
            _ => {}
        }
    }

    pub(crate) fn conceal_members(&self, members: &mut Map) {
        members.values_mut().for_each(|value| self.conceal(value));
    }
}
