//! The options of an `autoname` rule.

use schema_runtime::internal::Charset;
use schema_runtime::table::Naming;

use super::node::Node;
use super::reader::Reader;
use super::{Effect, Located, NameOption};
use crate::diagnostic::Diagnostic;

/// In the order in which tables list them.
pub(super) const KEYS: &[&str] = &[
    "prefix",
    "suffix",
    "suffix_when",
    "separator",
    "random_length",
    "random_charset",
    "charset",
    "min_length",
    "max_length",
    "reserved_prefixes",
    "pattern",
    "case",
    "too_long",
];
pub(super) const CASES: &[(&str, NameOption<'_>)] =
    &[("keep", NameOption::Unset(Naming::Lower)), ("lower", NameOption::Set(Naming::Lower))];
pub(super) const OVERFLOWS: &[(&str, NameOption<'_>)] =
    &[("error", NameOption::Unset(Naming::Truncate)), ("truncate", NameOption::Set(Naming::Truncate))];

/// The most characters that a rule may make the runtime draw.
const LONGEST_NAME: u32 = 4096;
const LONGEST_CHARSET: usize = 256;

/// The option's key, with its position in tables.
pub(crate) fn option_key(option: &Naming<'_>) -> (usize, &'static str) {
    let position = match option {
        Naming::Prefix(_) => 0,
        Naming::Suffix(_) => 1,
        Naming::SuffixWhen(_) => 2,
        Naming::Separator(_) => 3,
        Naming::RandomLength(_) => 4,
        Naming::RandomCharset(_) => 5,
        Naming::Charset(_) => 6,
        Naming::MinLength(_) => 7,
        Naming::MaxLength(_) => 8,
        Naming::ReservedPrefixes(_) => 9,
        Naming::Pattern(_) => 10,
        Naming::Lower => 11,
        _ => 12,
    };
    (position, KEYS[position])
}

impl<'a> Reader<'_, 'a> {
    pub(super) fn autoname(&mut self, node: &Node<'_>) -> Result<Effect<'a>, Diagnostic> {
        if let Some(on) = node.as_flag() {
            return Ok(Effect::Autoname(on.then(Vec::new)));
        }
        node.entries().map_err(|_| node.expected("a table of options, `true` or `false`"))?;
        node.only(KEYS, self.sink);
        let read = |key: &&str| {
            self.optional(node, key, |this, node| Ok(Located { value: this.option(node)?, span: node.span() }))
        };
        Ok(Effect::Autoname(Some(KEYS.iter().filter_map(read).collect())))
    }

    fn option(&mut self, node: &Node<'_>) -> Result<NameOption<'a>, Diagnostic> {
        Ok(NameOption::Set(match node.name {
            "prefix" => Naming::Prefix(self.text(node)?),
            "suffix" => Naming::Suffix(self.text(node)?),
            "suffix_when" => Naming::SuffixWhen(self.conditions(node)?),
            "separator" => Naming::Separator(self.text(node)?),
            "random_length" => Naming::RandomLength(node.count(LONGEST_NAME)?),
            "random_charset" => Naming::RandomCharset(self.charset(node)?),
            "charset" => Naming::Charset(self.charset(node)?),
            "min_length" => Naming::MinLength(node.count(LONGEST_NAME)?),
            "max_length" => Naming::MaxLength(node.count(u32::MAX)?),
            "reserved_prefixes" => Naming::ReservedPrefixes(self.texts(node)?),
            "pattern" => Naming::Pattern(self.regex(node)?),
            "case" => return node.word("case", CASES),
            _ => return node.word("way to treat a long name", OVERFLOWS),
        }))
    }

    /// Paths and their JSON, sorted. A table is more path, so that quoted and unquoted dotted keys mean the same.
    fn conditions(&self, node: &Node<'_>) -> Result<&'a [(&'a str, &'a str)], Diagnostic> {
        let mut pending: Vec<_> = node.entries()?.into_iter().map(|entry| (entry.name.to_owned(), entry)).collect();
        let mut found = Vec::new();
        while let Some((path, entry)) = pending.pop() {
            match entry.entries().unwrap_or_default() {
                _ if path.contains('*') => return Err(entry.invalid("`suffix_when` takes paths with no wildcard")),
                inner if inner.is_empty() => found.push((&*self.arena.alloc_str(&path), self.json(&entry)?)),
                inner => pending.extend(inner.into_iter().map(|each| (format!("{path}.{}", each.name), each))),
            }
        }
        found.sort_unstable();
        Ok(self.arena.alloc_slice_copy(&found))
    }

    fn charset(&self, node: &Node<'_>) -> Result<&'a str, Diagnostic> {
        let text = self.text(node)?;
        let wrong = |cause: &str| node.invalid(format!("`{}` is no set of characters: {cause}", node.name));
        if text.chars().nth(LONGEST_CHARSET).is_some() {
            return Err(wrong(&format!("it is written with more than {LONGEST_CHARSET} characters")));
        }
        if text.len() > 2 && text.starts_with('[') && text.ends_with(']') {
            return Err(wrong("it is not a regular expression").help("leave out the brackets, as in `a-z0-9-`"));
        }
        Charset::parse(text).map(|_| text).map_err(|cause| wrong(&cause))
    }
}
