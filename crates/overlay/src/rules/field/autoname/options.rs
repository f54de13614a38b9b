//! The options of an `autoname`.

use bumpalo::Bump;
use schema_runtime::create::Charset;
use schema_runtime::table::Naming;

use crate::diagnostic::Diagnostic;
use crate::rules::{Vocabulary, condition};
use crate::source::Span;
use crate::spelling::{self, Speller, Spelling, TRUE, later};
use crate::syntax::node::Node;
use crate::syntax::reader::Reader;

/// In the order in which tables list them.
const OPTIONS: &[(&str, ReadOption)] = &[
    ("prefix", |reader, node| reader.text(node).map(|text| literal(Naming::Prefix(text), text))),
    ("suffix", |reader, node| reader.text(node).map(|text| literal(Naming::Suffix(text), text))),
    ("suffix_when", suffix_when),
    ("separator", |reader, node| {
        reader.text(node).map(|text| plain(Naming::Separator(text), text))
    }),
    ("random_length", |_, node| length(node, LONGEST_NAME, Naming::RandomLength)),
    ("random_charset", |reader, node| {
        charset(reader, node).map(|text| plain(Naming::RandomCharset(text), text))
    }),
    ("charset", |reader, node| {
        charset(reader, node).map(|text| plain(Naming::Charset(text), text))
    }),
    ("first_charset", |reader, node| {
        charset(reader, node).map(|text| plain(Naming::FirstCharset(text), text))
    }),
    ("last_charset", |reader, node| {
        charset(reader, node).map(|text| plain(Naming::LastCharset(text), text))
    }),
    ("min_length", |_, node| length(node, LONGEST_NAME, Naming::MinLength)),
    ("max_length", |_, node| length(node, u32::MAX, Naming::MaxLength)),
    ("reserved_prefixes", |reader, node| {
        reader.texts(node).map(|all| Setting::Set(Naming::ReservedPrefixes(all), Shown::Texts(all)))
    }),
    ("forbidden", |reader, node| {
        reader.texts(node).map(|all| Setting::Set(Naming::Forbidden(all), Shown::Texts(all)))
    }),
    ("pattern", |reader, node| reader.regex(node).map(|text| literal(Naming::Pattern(text), text))),
    ("case", |_, node| node.word("case", CASES)),
    ("too_long", |_, node| node.word("way to treat a long name", OVERFLOWS)),
    ("own_name", |_, node| match node.as_flag() {
        Some(true) => Ok(Setting::OwnName),
        Some(false) => Ok(Setting::Unset),
        None => Err(node.expected("`true` or `false`")),
    }),
];
pub(super) const KEYS: &[&str] = &{
    let mut keys = [""; OPTIONS.len()];
    let mut position = 0;
    while position < keys.len() {
        keys[position] = OPTIONS[position].0;
        position += 1;
    }
    keys
};
const CASES: &[(&str, Setting<'_>)] =
    &[("keep", Setting::Unset), ("lower", plain(Naming::Lower, "lower"))];
const OVERFLOWS: &[(&str, Setting<'_>)] =
    &[("error", Setting::Unset), ("truncate", plain(Naming::Truncate, "truncate"))];

/// The most characters that a rule may make the runtime draw.
const LONGEST_NAME: u32 = 4096;
const LONGEST_CHARSET: usize = 256;

type ReadOption = for<'a> fn(&mut Reader<'_, 'a>, &Node<'_>) -> Result<Setting<'a>, Diagnostic>;

#[derive(Clone)]
pub(super) struct NameOption<'a> {
    /// Among [`KEYS`].
    pub(super) position: usize,
    pub(super) setting: Setting<'a>,
    pub(super) condition: Option<condition::WrittenCondition>,
    pub(super) span: Span,
}

/// A narrower rule can set `case` and `too_long` back to their defaults.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Setting<'a> {
    Set(Naming<'a>, Shown<'a>),
    Unset,
    /// It says which field its rule is for, and nothing of the name.
    OwnName,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shown<'a> {
    /// A part of the name, and so as secret as the name.
    Literal(&'a str),
    Plain(&'a str),
    Count(u32),
    Texts(&'a [&'a str]),
    Values(&'a [(&'a str, &'a str)]),
}

impl<'a> NameOption<'a> {
    /// An option that nobody has written, if it is one that can follow from the probe's facts.
    pub(super) fn learned(naming: Naming<'a>, span: &Span) -> Option<Self> {
        let (key, shown) = match naming {
            Naming::Separator(text) => ("separator", Shown::Plain(text)),
            Naming::RandomLength(count) => ("random_length", Shown::Count(count)),
            Naming::RandomCharset(text) => ("random_charset", Shown::Plain(text)),
            Naming::Charset(text) => ("charset", Shown::Plain(text)),
            Naming::FirstCharset(text) => ("first_charset", Shown::Plain(text)),
            Naming::LastCharset(text) => ("last_charset", Shown::Plain(text)),
            Naming::MinLength(count) => ("min_length", Shown::Count(count)),
            Naming::MaxLength(count) => ("max_length", Shown::Count(count)),
            Naming::ReservedPrefixes(texts) => ("reserved_prefixes", Shown::Texts(texts)),
            Naming::Forbidden(texts) => ("forbidden", Shown::Texts(texts)),
            Naming::Truncate => ("too_long", Shown::Plain("truncate")),
            _ => return None,
        };
        let position = KEYS.iter().position(|each| *each == key)?;
        let setting = Setting::Set(naming, shown);
        Some(NameOption { position, setting, condition: None, span: span.clone() })
    }

    pub(super) fn is_prefix(&self) -> bool {
        matches!(self.naming(), Some(Naming::Prefix(_)))
    }

    pub(super) fn naming(&self) -> Option<Naming<'a>> {
        if let Setting::Set(naming, _) = self.setting { Some(naming) } else { None }
    }
}

pub(super) fn vocabulary() -> Vec<Vocabulary> {
    let words =
        |pairs: &[(&'static str, Setting<'_>)]| pairs.iter().map(|(word, _)| *word).collect();
    vec![
        Vocabulary::Keys("naming", KEYS.to_vec()),
        Vocabulary::Words("naming/properties/case", words(CASES)),
        Vocabulary::Words("naming/properties/too_long", words(OVERFLOWS)),
    ]
}

pub(super) fn read<'a>(reader: &mut Reader<'_, 'a>, table: &Node<'_>) -> Vec<NameOption<'a>> {
    table.only(KEYS, reader.sink);
    let mut options = Vec::new();
    for (position, (key, read_option)) in OPTIONS.iter().enumerate() {
        options.extend(reader.optional(table, key, |reader, node| {
            let setting = read_option(reader, node)?;
            let condition =
                if node.is_table() { Some(condition::WrittenCondition::any(node)?) } else { None };
            Ok(NameOption { position, setting, condition, span: node.span() })
        }));
    }
    options
}

pub(super) fn spelling<'o, 'a: 'o>(
    arena: &'a Bump,
    options: impl Iterator<Item = &'o NameOption<'a>>,
) -> Spelling<'a> {
    let mut set = Vec::new();
    for option in options {
        if let Setting::Set(_, shown) = option.setting {
            set.push((KEYS[option.position], shown));
        }
    }
    if set.is_empty() {
        return TRUE;
    }
    let set = &*arena.alloc_slice_copy(&set);
    later(arena, move |speller, path| {
        spelling::table(set.iter().map(|(key, shown)| (*key, shown.spell(speller, path))))
    })
}

impl Shown<'_> {
    fn spell(self, speller: Speller<'_>, path: &str) -> String {
        match self {
            Shown::Literal(text) => speller.literal(path, spelling::string(text)),
            Shown::Plain(text) => spelling::string(text),
            Shown::Count(count) => count.to_string(),
            Shown::Texts(texts) => spelling::strings(texts),
            Shown::Values(pairs) => speller.values_by_path(pairs),
        }
    }
}

const fn literal<'a>(naming: Naming<'a>, text: &'a str) -> Setting<'a> {
    Setting::Set(naming, Shown::Literal(text))
}

const fn plain<'a>(naming: Naming<'a>, text: &'a str) -> Setting<'a> {
    Setting::Set(naming, Shown::Plain(text))
}

fn length<'a>(
    node: &Node<'_>,
    most: u32,
    naming: fn(u32) -> Naming<'a>,
) -> Result<Setting<'a>, Diagnostic> {
    node.count(most).map(|count| Setting::Set(naming(count), Shown::Count(count)))
}

/// What it is in a table depends on each resource's fields.
fn suffix_when<'a>(
    reader: &mut Reader<'_, 'a>,
    node: &Node<'_>,
) -> Result<Setting<'a>, Diagnostic> {
    let pairs = if node.entries()?.is_empty() {
        &[]
    } else {
        condition::WrittenCondition::exact(node)?.pairs(reader.arena)
    };
    Ok(Setting::Set(Naming::SuffixWhen(&[]), Shown::Values(pairs)))
}

fn charset<'a>(reader: &Reader<'_, 'a>, node: &Node<'_>) -> Result<&'a str, Diagnostic> {
    let text = reader.text(node)?;
    let wrong =
        |cause: &str| node.invalid(format!("`{}` is no set of characters: {cause}", node.name));
    if text.chars().nth(LONGEST_CHARSET).is_some() {
        return Err(wrong(&format!("it is written with more than {LONGEST_CHARSET} characters")));
    }
    if text.len() > 2 && text.starts_with('[') && text.ends_with(']') {
        return Err(
            wrong("it is not a regular expression").help("leave out the brackets, as in `a-z0-9-`")
        );
    }
    Charset::parse(text).map(|_| text).map_err(|problem| wrong(&problem.message))
}
