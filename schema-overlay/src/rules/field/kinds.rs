//! The catalogue of kinds: how each is written, what it fits, and what it is in a table.

use std::collections::BTreeMap;

use schema_runtime::table::{Hook, Kind};

use crate::check::fit::{self, Misfit, misfit};
use crate::diagnostic::{Diagnostic, listed};
use crate::model::{Blocks, Shape};
use crate::spelling::{self, Speller};
use crate::syntax::node::Node;
use crate::syntax::reader::Reader;

/// In the order in which tables list them.
pub(super) const WORDS: &[(Kind<'_>, Needs)] = &[
    (Kind::Case, Needs::Text),
    (Kind::Spaces, Needs::Text),
    (Kind::Trim, Needs::Text),
    (Kind::TrailingDot, Needs::Text),
    (Kind::TrailingSlash, Needs::Text),
    (Kind::Json, Needs::Text),
    (Kind::IamPolicy, Needs::Text),
    (Kind::Duration, Needs::Text),
    (Kind::Timestamp, Needs::Text),
    (Kind::Ip, Needs::Text),
    (Kind::SelfLink, Needs::Text),
    (Kind::AzureId, Needs::Text),
    (Kind::Order, Needs::List),
    (Kind::KeyCase, Needs::Map),
    (Kind::Empty, Needs::Emptiness),
];
pub(super) const TABLE_KEYS: &[&str] = &["aliases", "ignore", "keys", "rust"];

/// What the type of a field must be for a kind to fit it.
#[derive(Clone, Copy)]
pub(super) enum Needs {
    Text,
    List,
    Map,
    Emptiness,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum WrittenKind<'a> {
    /// By its position in [`WORDS`].
    Word(usize),
    Aliases(&'a [(&'a str, &'a str)]),
    Ignore(&'a str),
    Keys(&'a [&'a str]),
    Rust(&'a str),
}

pub(super) fn read<'a>(reader: &mut Reader<'_, 'a>, node: &Node<'_>) -> Result<Vec<WrittenKind<'a>>, Diagnostic> {
    if !node.is_table() {
        node.text().map_err(|_| node.expected("a kind, an array of kinds, or `false`"))?;
        let words: Vec<_> = WORDS.iter().enumerate().map(|(position, (kind, _))| (kind.name(), position)).collect();
        return Ok(vec![WrittenKind::Word(node.word("kind", &words)?)]);
    }
    if node.entries()?.is_empty() {
        return Err(node.invalid(format!("a kind in braces has one of the keys {}", listed(TABLE_KEYS))));
    }
    node.only(TABLE_KEYS, reader.sink);
    let kinds = [
        reader.optional(node, "aliases", aliases),
        reader.optional(node, "ignore", |reader, node| reader.regex(node).map(WrittenKind::Ignore)),
        reader.optional(node, "keys", |reader, node| match reader.texts(node)? {
            [] => Err(node.invalid("`keys` needs a member to match by")),
            keys => Ok(WrittenKind::Keys(keys)),
        }),
        reader.optional(node, "rust", |reader, node| reader.hook(node).map(WrittenKind::Rust)),
    ];
    Ok(kinds.into_iter().flatten().collect())
}

/// Follows each chain to its end, so that the runtime needs one step to the canonical spelling.
fn aliases<'a>(reader: &mut Reader<'_, 'a>, node: &Node<'_>) -> Result<WrittenKind<'a>, Diagnostic> {
    let written =
        node.entries()?.into_iter().map(|entry| Ok((&*reader.arena.alloc_str(entry.name), reader.text(&entry)?)));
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
    Ok(WrittenKind::Aliases(reader.arena.alloc_slice_fill_iter(ends)))
}

impl<'a> WrittenKind<'a> {
    pub(super) fn lower(self) -> Kind<'a> {
        match self {
            WrittenKind::Word(position) => WORDS[position].0,
            WrittenKind::Aliases(pairs) => Kind::Aliases(pairs),
            WrittenKind::Ignore(pattern) => Kind::Ignore(pattern),
            WrittenKind::Keys(keys) => Kind::Keys(keys),
            WrittenKind::Rust(path) => Kind::Rust(Hook::unlinked(path)),
        }
    }

    pub(super) fn spell(self, speller: Speller<'_>, path: &str) -> String {
        let name = self.lower().name();
        let value = match self {
            WrittenKind::Word(_) => return spelling::string(name),
            WrittenKind::Aliases(pairs) => {
                speller.literal(path, spelling::table(pairs.iter().map(|(alias, end)| (*alias, spelling::string(end)))))
            }
            WrittenKind::Ignore(pattern) => speller.literal(path, spelling::string(pattern)),
            WrittenKind::Keys(keys) => spelling::strings(keys),
            WrittenKind::Rust(function) => spelling::string(function),
        };
        spelling::table([(name, value)])
    }

    pub(super) fn fits(self, shape: &Shape, blocks: &Blocks) -> Result<(), Misfit> {
        let lacks = |what: &str| Err(misfit(format!("`{}` needs {what}", self.lower().name())));
        let needs = match self {
            WrittenKind::Word(position) => WORDS[position].1,
            WrittenKind::Aliases(_) | WrittenKind::Ignore(_) => Needs::Text,
            WrittenKind::Rust(_) => return Ok(()),
            WrittenKind::Keys(keys) => {
                let (true, [Shape::Block(block)]) = (shape.is_sequence(), shape.parts()) else {
                    return lacks("a list of blocks");
                };
                return keys.iter().try_for_each(|key| fit::member(*block, key, blocks).and_then(fit::input));
            }
        };
        let (holds, what) = match needs {
            Needs::Text => (shape.holds_text(), "a string, or a collection of them"),
            Needs::List => (shape.can_be(&Shape::is_sequence), "a list"),
            Needs::Map => (shape.can_be(&|shape| matches!(shape, Shape::Map(_))), "a map"),
            Needs::Emptiness => (fit::can_be_empty(shape), "a string, a collection or a block"),
        };
        if holds { Ok(()) } else { lacks(what) }
    }
}
