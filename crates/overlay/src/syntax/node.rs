//! A TOML value with its place, and the errors for one of the wrong type.

use std::ops::Range;
use std::sync::Arc;

use schema_runtime::{Number, Value};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::broken;
use crate::diagnostic::{Code, Diagnostic, Diagnostics, Help};
use crate::source::{Located, Source, Span};

/// Parses a file. After a syntax error there is no tree, since what could be recovered would give
/// false errors.
pub(crate) fn parse<'t>(
    source: &'t Arc<Source>,
    sink: &mut Diagnostics,
) -> Option<Spanned<DeValue<'t>>> {
    let (table, errors) = DeTable::parse_recoverable(&source.text);
    if !errors.is_empty() {
        source.mask(&broken::possible_values(&source.text));
    }
    for error in &errors {
        if sink.is_full() {
            break;
        }
        let span = Span::new(source, error.span().unwrap_or(0..0));
        let line = &source.text[source.line_at(span.range.start).0];
        let quotes = line
            .contains(['“', '”', '‘', '’'])
            .then(|| "TOML takes straight quotes only".to_owned());
        let spaces =
            || line.contains('\u{a0}').then(|| "this line has a no-break space".to_owned());
        let header = || {
            (line.starts_with('[') && line.contains(['*', ':']) && !line.contains('"'))
                .then(|| "put a name with `*` or `:` in quotes".to_owned())
        };
        let whole_line = Span::new(source, source.line_at(span.range.start).0);
        let diagnostic = Diagnostic::error(Code::Syntax, error.message())
            .maybe_help(quotes.or_else(spaces).or_else(header));
        sink.push_once_at(diagnostic.at(&span), &whole_line);
    }
    errors.is_empty().then(|| Spanned::new(0..0, DeValue::Table(table.into_inner())))
}

#[derive(Clone)]
pub(crate) struct Node<'t> {
    source: &'t Arc<Source>,
    /// The key under which it, or the array that it is in, stands.
    pub(crate) name: &'t str,
    key: Range<usize>,
    value: &'t Spanned<DeValue<'t>>,
}

impl<'t> Node<'t> {
    pub(crate) fn root(source: &'t Arc<Source>, value: &'t Spanned<DeValue<'t>>) -> Self {
        Node { source, name: "", key: 0..0, value }
    }

    /// Its key, or the value itself in an array.
    pub(crate) fn span(&self) -> Span {
        Span::new(self.source, self.key.clone())
    }

    /// The value, where that is sure to be on the key's line.
    pub(crate) fn value_span(&self) -> Span {
        if self.is_table() || self.is_array() {
            self.span()
        } else {
            Span::new(self.source, self.value.span())
        }
    }

    /// Its key and its value. Of a table that is not in braces, that is up to the end of its last
    /// entry.
    pub(crate) fn whole_span(&self) -> Span {
        let inner = self
            .entries()
            .unwrap_or_default()
            .into_iter()
            .map(|entry| entry.whole_span().range.end);
        Span::new(
            self.source,
            self.key.start..inner.fold(self.key.end.max(self.value.span().end), usize::max),
        )
    }

    pub(crate) fn locate<T>(&self, value: T) -> Located<T> {
        Located { value, span: self.value_span() }
    }

    pub(crate) fn invalid(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(Code::InvalidValue, message).at(&self.value_span())
    }

    pub(crate) fn expected(&self, wanted: &str) -> Diagnostic {
        let given = self.value.get_ref().type_str();
        let article = if given.starts_with(['a', 'i']) { "an" } else { "a" };
        self.invalid(format!("`{}` takes {wanted}, not {article} {given}", self.name))
    }

    pub(crate) fn is_table(&self) -> bool {
        self.value.get_ref().is_table()
    }

    pub(crate) fn is_array(&self) -> bool {
        self.value.get_ref().is_array()
    }

    pub(crate) fn as_flag(&self) -> Option<bool> {
        self.value.get_ref().as_bool()
    }

    pub(crate) fn flag(&self) -> Result<bool, Diagnostic> {
        self.as_flag().ok_or_else(|| self.expected("`true` or `false`"))
    }

    pub(crate) fn text(&self) -> Result<&'t str, Diagnostic> {
        self.value.get_ref().as_str().ok_or_else(|| self.expected("a string"))
    }

    /// The meaning of one of some words.
    pub(crate) fn word<T: Copy>(&self, what: &str, words: &[(&str, T)]) -> Result<T, Diagnostic> {
        let given = self.text()?;
        let unknown = || {
            self.invalid(format!("`{given}` is no {what}"))
                .maybe_help(Help::nearest(given, words.iter().map(|w| w.0)))
        };
        words
            .iter()
            .find(|(word, _)| *word == given)
            .map(|(_, meaning)| *meaning)
            .ok_or_else(unknown)
    }

    pub(crate) fn count(&self, most: u32) -> Result<u32, Diagnostic> {
        let integer =
            self.value.get_ref().as_integer().ok_or_else(|| self.expected("a whole number"))?;
        let count = u32::from_str_radix(integer.as_str(), integer.radix())
            .ok()
            .filter(|count| *count <= most);
        count
            .ok_or_else(|| self.invalid(format!("`{}` takes a number from 0 to {most}", self.name)))
    }

    pub(crate) fn items(&self) -> Result<Vec<Node<'t>>, Diagnostic> {
        let items = self.value.get_ref().as_array().ok_or_else(|| self.expected("an array"))?;
        Ok(items.iter().map(|value| Node { key: value.span(), value, ..*self }).collect())
    }

    pub(crate) fn entries(&self) -> Result<Vec<Node<'t>>, Diagnostic> {
        let table = self.value.get_ref().as_table().ok_or_else(|| self.expected("a table"))?;
        let mut entries: Vec<_> = table
            .iter()
            .map(|(key, value)| Node {
                source: self.source,
                name: key.get_ref(),
                key: key.span(),
                value,
            })
            .collect();
        // Another crate in the build may have switched on `toml`'s `preserve_order`.
        entries.sort_by_key(|entry| entry.name);
        Ok(entries)
    }

    pub(crate) fn get(&self, name: &str) -> Option<Node<'t>> {
        let (key, value) = self.value.get_ref().as_table()?.get_key_value(name)?;
        Some(Node { source: self.source, name: key.get_ref(), key: key.span(), value })
    }

    pub(crate) fn require(&self, name: &str) -> Result<Node<'t>, Diagnostic> {
        self.get(name).ok_or_else(|| {
            Diagnostic::error(Code::MissingKey, format!("the key `{name}` is missing"))
                .at(&self.span())
        })
    }

    /// Reports each key that is not `known`, and says whether this is a table that has none.
    pub(crate) fn only(&self, known: &[&str], sink: &mut Diagnostics) -> bool {
        let Some(entries) = sink.keep(self.entries()) else { return false };
        let unknown: Vec<_> = entries.iter().filter(|entry| !known.contains(&entry.name)).collect();
        for entry in &unknown {
            let diagnostic =
                Diagnostic::error(Code::UnknownKey, format!("`{}` is no key here", entry.name));
            sink.push(
                diagnostic
                    .at(&entry.span())
                    .maybe_help(Help::nearest(entry.name, known.iter().copied())),
            );
        }
        unknown.is_empty()
    }

    /// The value as data. A date is its text.
    pub(crate) fn literal(&self) -> Result<Value, Diagnostic> {
        let number = |text: Option<String>| {
            let number = text.as_deref().and_then(Number::parse);
            number
                .map(Value::Number)
                .ok_or_else(|| self.invalid(format!("`{}` is no finite number", self.name)))
        };
        Ok(match self.value.get_ref() {
            DeValue::String(text) => Value::from(text.as_ref()),
            DeValue::Boolean(flag) => Value::Bool(*flag),
            DeValue::Datetime(date) => Value::from(date.to_string()),
            DeValue::Integer(n) if n.radix() == 10 => number(Some(n.as_str().to_owned()))?,
            DeValue::Integer(n) => {
                number(u128::from_str_radix(n.as_str(), n.radix()).ok().map(|n| n.to_string()))?
            }
            DeValue::Float(float) => number(Some(float.as_str().to_owned()))?,
            DeValue::Array(_) => {
                Value::List(self.items()?.iter().map(Node::literal).collect::<Result<_, _>>()?)
            }
            DeValue::Table(_) => {
                let members = self
                    .entries()?
                    .into_iter()
                    .map(|entry| Ok((entry.name.to_owned(), entry.literal()?)));
                Value::Map(members.collect::<Result<_, Diagnostic>>()?)
            }
        })
    }
}
