//! The value of an `insensitive` rule.

use std::collections::BTreeMap;

use schema_runtime::table::{Hook, Kind};

use super::Effect;
use super::node::Node;
use super::reader::Reader;
use crate::diagnostic::{Diagnostic, listed};

/// In the order in which tables list them.
pub(super) const WORDS: &[Kind<'_>] = &[
    Kind::Case,
    Kind::Spaces,
    Kind::Trim,
    Kind::TrailingDot,
    Kind::TrailingSlash,
    Kind::Json,
    Kind::IamPolicy,
    Kind::Duration,
    Kind::Timestamp,
    Kind::Ip,
    Kind::SelfLink,
    Kind::AzureId,
    Kind::Order,
    Kind::KeyCase,
    Kind::Empty,
];
pub(super) const TABLE_KEYS: &[&str] = &["aliases", "ignore", "keys", "rust"];

fn parses(kind: &Kind<'_>) -> bool {
    use Kind::*;
    matches!(kind, Json | IamPolicy | Duration | Timestamp | Ip | SelfLink | AzureId)
}

impl<'a> Reader<'_, 'a> {
    pub(super) fn insensitive(&mut self, node: &Node<'_>) -> Result<Effect<'a>, Diagnostic> {
        let mut kinds = match node.as_flag() {
            Some(false) => Vec::new(),
            _ if node.is_array() => self.items(node, Self::kinds)?.concat(),
            _ => self.kinds(node)?,
        };
        kinds.sort_by_cached_key(|kind| {
            (WORDS.iter().position(|word| word == kind).unwrap_or(usize::MAX), format!("{kind:?}"))
        });
        kinds.dedup();
        let parsers: Vec<_> = kinds.iter().filter(|kind| parses(kind)).map(Kind::name).collect();
        if parsers.len() > 1 {
            return Err(node.invalid(format!(
                "`{}` cannot be parsed in two ways: keep one of {}",
                node.name,
                listed(parsers)
            )));
        }
        if let Some(pair) = kinds.windows(2).find(|pair| pair[0].name() == pair[1].name() && pair[0].name() != "ignore")
        {
            return Err(node.invalid(format!("`{}` has `{}` twice", node.name, pair[0].name())));
        }
        Ok(Effect::Insensitive(self.arena.alloc_slice_copy(&kinds)))
    }

    fn kinds(&mut self, node: &Node<'_>) -> Result<Vec<Kind<'a>>, Diagnostic> {
        if !node.is_table() {
            node.text().map_err(|_| node.expected("a kind, an array of kinds, or `false`"))?;
            return Ok(vec![node.word("kind", &WORDS.iter().map(|kind| (kind.name(), *kind)).collect::<Vec<_>>())?]);
        }
        if node.entries()?.is_empty() {
            return Err(node.invalid(format!("a kind in braces has one of the keys {}", listed(TABLE_KEYS))));
        }
        node.only(TABLE_KEYS, self.sink);
        let kinds = [
            self.optional(node, "aliases", Self::aliases),
            self.optional(node, "ignore", |this, node| this.regex(node).map(Kind::Ignore)),
            self.optional(node, "keys", |this, node| match this.texts(node)? {
                [] => Err(node.invalid("`keys` needs a member to match by")),
                keys => Ok(Kind::Keys(keys)),
            }),
            self.optional(node, "rust", |this, node| Ok(Kind::Rust(Hook::unlinked(this.hook(node)?)))),
        ];
        Ok(kinds.into_iter().flatten().collect())
    }

    /// Follows each chain to its end, so that the runtime needs one step to the canonical spelling.
    fn aliases(&mut self, node: &Node<'_>) -> Result<Kind<'a>, Diagnostic> {
        let written =
            node.entries()?.into_iter().map(|entry| Ok((&*self.arena.alloc_str(entry.name), self.text(&entry)?)));
        let written: BTreeMap<&str, &str> = written.collect::<Result<_, Diagnostic>>()?;
        let mut ends: BTreeMap<&str, &str> = BTreeMap::new();
        for first in written.keys() {
            let mut chain = vec![*first];
            let mut last = written[first];
            while let Some(next) = written.get(last).filter(|_| !ends.contains_key(last)) {
                if chain.len() > written.len() {
                    return Err(node
                        .invalid("the aliases lead from a spelling back to itself")
                        .help("map each spelling to the current one"));
                }
                chain.push(last);
                last = next;
            }
            let end = ends.get(last).copied().unwrap_or(last);
            ends.extend(chain.into_iter().map(|alias| (alias, end)));
        }
        Ok(Kind::Aliases(self.arena.alloc_slice_fill_iter(ends)))
    }
}
