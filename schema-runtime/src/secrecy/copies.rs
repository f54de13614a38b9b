//! Copies of a secret in places that nothing marks, as in an ID that the service made from a secret key.

use std::collections::{BTreeSet, HashSet};
use std::hash::BuildHasher;

use aho_corasick::{AhoCorasick, AhoCorasickKind};

use crate::value::{Map, Value};

/// A shorter text is likely to stand in some other resource by chance.
const SHORTEST_ACROSS_RESOURCES: usize = 6;

/// The secret texts of a whole stack, by their hashes. A value that equals one is hidden in any resource.
#[derive(Clone, Default)]
pub(crate) struct StackSecrets(HashSet<u64>);

fn hash(text: &str) -> u64 {
    foldhash::quality::FixedState::default().hash_one(text.trim())
}

impl StackSecrets {
    pub(super) fn add(&mut self, texts: &BTreeSet<String>) {
        self.0.extend(texts.iter().filter(|text| text.len() >= SHORTEST_ACROSS_RESOURCES).map(|text| hash(text)));
    }

    pub(crate) fn merge(&mut self, other: StackSecrets) {
        self.0.extend(other.0);
    }
}

/// Finds the texts of some secrets inside other values.
pub(crate) struct Copies<'c> {
    /// `None` if there are too many texts to search for, so that every text may be a copy.
    own: Option<AhoCorasick>,
    stack: &'c StackSecrets,
}

impl<'c> Copies<'c> {
    /// `None` if there is no text to look for.
    pub(super) fn of(own: &BTreeSet<String>, stack: &'c StackSecrets) -> Option<Self> {
        if own.is_empty() && stack.0.is_empty() {
            return None;
        }
        // The kind that is quickest to build: each search is over one resource.
        let mut builder = AhoCorasick::builder();
        builder.kind(Some(AhoCorasickKind::NoncontiguousNFA)).dense_depth(0).prefilter(false);
        Some(Copies { own: builder.build(own).ok(), stack })
    }

    pub(crate) fn are_in(&self, text: &str) -> bool {
        self.stack.0.contains(&hash(text)) || self.own.as_ref().is_none_or(|search| search.is_match(text))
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
