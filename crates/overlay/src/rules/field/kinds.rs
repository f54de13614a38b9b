//! The catalogue of kinds: how each is written, what it fits, and what it is in a table.

use std::collections::BTreeMap;

use schema_runtime::kind::short_for::with_names;
use schema_runtime::pattern::compile_regex;
use schema_runtime::table::{Hook, Kind};

use crate::check::fit::{self, Misfit, misfit};
use crate::diagnostic::{Code, Diagnostic, listed};
use crate::model::{BlockId, Blocks, Shape};
use crate::spelling::{self, Speller};
use crate::syntax::node::Node;
use crate::syntax::reader::{Reader, Tables, exact_path};

/// In the order in which tables list them.
pub(super) const WORDS: &[(Kind<'_>, Needs)] = &[
    (Kind::Case, Needs::Text),
    (Kind::Spaces, Needs::Text),
    (Kind::Trim, Needs::Text),
    (Kind::TrailingDot, Needs::Text),
    (Kind::TrailingSlash, Needs::Text),
    (Kind::RepeatedSlash, Needs::Text),
    (Kind::Json, Needs::Text),
    (Kind::IamPolicy, Needs::Text),
    (Kind::Duration, Needs::Text),
    (Kind::Timestamp, Needs::Text),
    (Kind::Ip, Needs::Text),
    (Kind::SelfLink, Needs::Text),
    (Kind::AzureId, Needs::Text),
    (Kind::Xml, Needs::Text),
    (Kind::Yaml, Needs::Text),
    (Kind::Quantity, Needs::Text),
    (Kind::DnsText, Needs::Text),
    (Kind::Order, Needs::List),
    (Kind::KeyCase, Needs::Map),
    (Kind::EmptyEntries, Needs::MapOfText),
    (Kind::Empty, Needs::Emptiness),
    (Kind::Zero, Needs::Zero),
];
pub(super) const TABLE_KEYS: &[&str] =
    &["aliases", "case_in", "duration", "ignore", "json", "keys", "rust", "short_for"];
pub(super) const JSON_KEYS: &[&str] = &["defaults", "order"];
pub(super) const DURATION_KEYS: &[&str] = &["bare"];
pub(super) const BARE_UNITS: &[&str] = &["ms", "s", "m", "h", "d"];

/// What the type of a field must be for a kind to fit it.
#[derive(Clone, Copy)]
pub(super) enum Needs {
    Text,
    List,
    Map,
    MapOfText,
    Emptiness,
    Zero,
}

impl Needs {
    /// Whether the type is such, and what that is in words.
    fn judge(self, shape: &Shape) -> (bool, &'static str) {
        match self {
            Needs::Text => (shape.holds_text(), "a string, or a collection of them"),
            Needs::List => (shape.can_be(&Shape::is_sequence), "a list"),
            Needs::Map => (shape.can_be(&|shape| matches!(shape, Shape::Map(_))), "a map"),
            Needs::MapOfText => (
                shape.can_be(&|shape| {
                    matches!(shape, Shape::Map(_))
                        && shape
                            .parts()
                            .iter()
                            .any(|part| part.can_be(&|entry| *entry == Shape::String))
                }),
                "a map of strings",
            ),
            Needs::Emptiness => (fit::can_be_empty(shape), "a string, a collection or a block"),
            Needs::Zero => (
                shape.can_be(&|shape| shape.is_number() || *shape == Shape::Bool),
                "a number or a bool",
            ),
        }
    }
}

/// Whether the kind of this name fits the type, whatever its options.
pub(in crate::rules) fn suits(name: &str, shape: &Shape) -> bool {
    match WORDS.iter().find(|(kind, _)| kind.name() == name) {
        Some((_, needs)) => needs.judge(shape).0,
        None if name == "keys" => listed_block(shape).is_some(),
        None if name == "rust" || !TABLE_KEYS.contains(&name) => true,
        None => Needs::Text.judge(shape).0,
    }
}

fn listed_block(shape: &Shape) -> Option<BlockId> {
    if let (true, [Shape::Block(block)]) = (shape.is_sequence(), shape.parts()) {
        Some(*block)
    } else {
        None
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum WrittenKind<'a> {
    /// By its position in [`WORDS`].
    Word(usize),
    Aliases(&'a [(&'a str, &'a str)]),
    CaseIn(&'a str),
    /// With the unit of a bare number.
    Duration(&'a str),
    Ignore(&'a str),
    Json(&'a [(&'a str, &'a str)], &'a [&'a str]),
    Keys(&'a [&'a str]),
    Rust(&'a str),
    ShortFor(&'a str),
}

pub(super) fn read<'a>(
    reader: &mut Reader<'_, 'a>,
    node: &Node<'_>,
) -> Result<Vec<WrittenKind<'a>>, Diagnostic> {
    if !node.is_table() {
        node.text().map_err(|_| node.expected("a kind, an array of kinds, or `false`"))?;
        let words: Vec<_> =
            WORDS.iter().enumerate().map(|(position, (kind, _))| (kind.name(), position)).collect();
        return Ok(vec![WrittenKind::Word(node.word("kind", &words)?)]);
    }
    if node.entries()?.is_empty() {
        return Err(
            node.invalid(format!("a kind in braces has one of the keys {}", listed(TABLE_KEYS)))
        );
    }
    node.only(TABLE_KEYS, reader.sink);
    let kinds = [
        reader.optional(node, "aliases", aliases),
        reader.optional(node, "case_in", case_in),
        reader.optional(node, "duration", duration_options),
        reader.optional(node, "ignore", |reader, node| reader.regex(node).map(WrittenKind::Ignore)),
        reader.optional(node, "keys", |reader, node| match reader.texts(node)? {
            [] => Err(node.invalid("`keys` needs a member to match by")),
            keys => Ok(WrittenKind::Keys(keys)),
        }),
        reader.optional(node, "json", json_options),
        reader.optional(node, "short_for", short_for),
        reader.optional(node, "rust", |reader, node| reader.hook(node).map(WrittenKind::Rust)),
    ];
    Ok(kinds.into_iter().flatten().collect())
}

fn json_options<'a>(
    reader: &mut Reader<'_, 'a>,
    node: &Node<'_>,
) -> Result<WrittenKind<'a>, Diagnostic> {
    if node.entries().map_err(|_| node.expected("a table with `defaults` or `order`"))?.is_empty() {
        return Err(node
            .invalid("`json` in braces needs `defaults` or `order`")
            .help("write \"json\" for the plain kind"));
    }
    node.only(JSON_KEYS, reader.sink);
    // A table with members is more path, so that quoted and unquoted dotted keys mean the same.
    let mut defaults = Vec::new();
    for (path, json) in
        reader.by_path(node, "defaults", Tables::None, |reader, value| reader.json(value))
    {
        if !path.value.is_exact() {
            return Err(Diagnostic::error(
                Code::InvalidValue,
                "`defaults` takes paths with no wildcard",
            )
            .at(&path.span));
        }
        defaults.push((&*reader.arena.alloc_str(path.value.as_str()), json));
    }
    defaults.sort_unstable();
    reader.each(node, "order", |_, path| exact_path(path));
    let unordered = reader.optional(node, "order", Reader::texts).unwrap_or_default();
    Ok(WrittenKind::Json(reader.arena.alloc_slice_copy(&defaults), unordered))
}

fn duration_options<'a>(
    reader: &mut Reader<'_, 'a>,
    node: &Node<'_>,
) -> Result<WrittenKind<'a>, Diagnostic> {
    node.entries().map_err(|_| node.expected("a table with `bare`"))?;
    node.only(DURATION_KEYS, reader.sink);
    let Some(bare) = node.get("bare") else {
        let error = node.invalid("`duration` in braces needs `bare`");
        return Err(error.help("write \"duration\" for the plain kind"));
    };
    let units: Vec<_> = BARE_UNITS.iter().map(|unit| (*unit, *unit)).collect();
    bare.word("unit", &units).map(WrittenKind::Duration)
}

fn case_in<'a>(
    reader: &mut Reader<'_, 'a>,
    node: &Node<'_>,
) -> Result<WrittenKind<'a>, Diagnostic> {
    let pattern = reader.regex(node)?;
    let groups = compile_regex(pattern).map_or(0, |regex| regex.captures_len() - 1);
    if groups != 1 {
        let error = node
            .invalid(format!("`case_in` needs a pattern with one group, and this has {groups}"));
        return Err(
            error.help("put `(…)` around the part whose case does not count, and write any other group as `(?:…)`")
        );
    }
    Ok(WrittenKind::CaseIn(pattern))
}

fn short_for<'a>(
    reader: &mut Reader<'_, 'a>,
    node: &Node<'_>,
) -> Result<WrittenKind<'a>, Diagnostic> {
    reader.check_regex(
        node,
        &with_names(node.text()?, |_| Some("name".into())).unwrap_or_default(),
    )?;
    reader.text(node).map(WrittenKind::ShortFor)
}

/// Follows each chain to its end, so that the runtime needs one step to the canonical spelling.
fn aliases<'a>(
    reader: &mut Reader<'_, 'a>,
    node: &Node<'_>,
) -> Result<WrittenKind<'a>, Diagnostic> {
    let written = node
        .entries()?
        .into_iter()
        .map(|entry| Ok((&*reader.arena.alloc_str(entry.name), reader.text(&entry)?)));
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
            WrittenKind::CaseIn(pattern) => Kind::CaseIn(pattern),
            WrittenKind::Duration(unit) => Kind::DurationIn(unit),
            WrittenKind::Ignore(pattern) => Kind::Ignore(pattern),
            WrittenKind::Keys(keys) => Kind::Keys(keys),
            WrittenKind::Rust(path) => Kind::Rust(Hook::unlinked(path)),
            WrittenKind::Json(defaults, unordered) => Kind::JsonWith(defaults, unordered),
            WrittenKind::ShortFor(pattern) => Kind::ShortFor(pattern),
        }
    }

    pub(super) fn spell(self, speller: Speller<'_>, path: &str) -> String {
        let name = self.lower().name();
        let value = match self {
            WrittenKind::Word(_) => return spelling::string(name),
            WrittenKind::Aliases(pairs) => speller.literal(
                path,
                spelling::table(pairs.iter().map(|(alias, end)| (*alias, spelling::string(end)))),
            ),
            WrittenKind::CaseIn(pattern)
            | WrittenKind::Ignore(pattern)
            | WrittenKind::ShortFor(pattern) => speller.literal(path, spelling::string(pattern)),
            WrittenKind::Json(defaults, unordered) => {
                let values = spelling::table(
                    defaults.iter().map(|(member, json)| (*member, spelling::json(json))),
                );
                let defaults =
                    (!defaults.is_empty()).then(|| ("defaults", speller.literal(path, values)));
                spelling::table(defaults.into_iter().chain(
                    (!unordered.is_empty()).then(|| ("order", spelling::strings(unordered))),
                ))
            }
            WrittenKind::Duration(unit) => spelling::table([("bare", spelling::string(unit))]),
            WrittenKind::Keys(keys) => spelling::strings(keys),
            WrittenKind::Rust(function) => spelling::string(function),
        };
        spelling::table([(name, value)])
    }

    pub(super) fn fits(self, shape: &Shape, blocks: &Blocks) -> Result<(), Misfit> {
        let lacks = |what: &str| Err(misfit(format!("`{}` needs {what}", self.lower().name())));
        let needs = match self {
            WrittenKind::Word(position) => WORDS[position].1,
            WrittenKind::Aliases(_)
            | WrittenKind::Ignore(_)
            | WrittenKind::Json(..)
            | WrittenKind::ShortFor(_) => Needs::Text,
            WrittenKind::CaseIn(_) | WrittenKind::Duration(_) => Needs::Text,
            WrittenKind::Rust(_) => return Ok(()),
            WrittenKind::Keys(keys) => {
                let Some(block) = listed_block(shape) else { return lacks("a list of blocks") };
                return keys
                    .iter()
                    .try_for_each(|key| fit::member(block, key, blocks).and_then(fit::input));
            }
        };
        let (holds, what) = needs.judge(shape);
        if holds { Ok(()) } else { lacks(what) }
    }
}
