//! Values to and from JSON, with every digit kept.

use std::fmt::{self, Write};

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::{HIDDEN, Map, Number, Value};
use crate::problem::{Code, Error, Problem};

const MOST_JSON_LEVELS: usize = 128;
/// A value takes some thirty times the memory of its shortest text.
const MOST_VALUES: usize = 5_000_000;
const UNKNOWN: &str = "$unknown";
const SECRET: &str = "$secret";
const ENCRYPTED: &str = "$encrypted";

impl Value {
    /// Reads JSON in the plain form, where `{"$unknown": true}` and `{"$secret": V}` are markers.
    pub fn from_json(text: &str) -> Result<Value, Error> {
        Ok(Value::from_literal_json(text)?.with_markers_read())
    }

    /// Writes JSON in the plain form, for storage: unlike `Display`, it holds the content of
    /// secrets.
    pub fn to_json(&self) -> String {
        Json { value: self, redact: false }.to_string()
    }

    /// Reads JSON in which no member has a special meaning.
    #[doc(hidden)]
    pub fn from_literal_json(text: &str) -> Result<Value, Problem> {
        let raw = serde_json::from_str(text)
            .map_err(|error| invalid(format!("not valid JSON: {error}")))?;
        check_limits(text)?;
        read(raw)
    }

    pub(crate) fn with_markers_read(self) -> Value {
        match self {
            Value::List(items) => {
                Value::List(items.into_iter().map(Value::with_markers_read).collect())
            }
            Value::Map(members) => {
                let mut members: Map = members
                    .into_iter()
                    .map(|(key, value)| (key, value.with_markers_read()))
                    .collect();
                let has_mark = members.contains_key(SECRET);
                let only = if members.len() == 1 { members.iter_mut().next() } else { None };
                match only.map(|(key, value)| (key.as_str(), value)) {
                    Some((UNKNOWN, Value::Bool(true))) => Value::Unknown,
                    Some((SECRET, content)) => std::mem::take(content).into_secret(),
                    Some((ENCRYPTED, Value::String(cipher))) => {
                        Value::Encrypted(std::mem::take(cipher))
                    }
                    // A mark with a slip beside it still says that this is not to be printed.
                    _ if has_mark => Value::Map(members).into_secret(),
                    _ => Value::Map(members),
                }
            }
            Value::Secret(content) => content.with_markers_read().into_secret(),
            scalar => scalar,
        }
    }
}

fn invalid(cause: impl Into<String>) -> Problem {
    Problem::error(Code::InvalidDocument, cause)
}

/// One pass over valid JSON, so that nothing is built of a text that is past a limit.
fn check_limits(text: &str) -> Result<(), Problem> {
    let mut depth = 0;
    let mut values = 0;
    let mut in_string = false;
    let mut bytes = text.bytes();
    while let Some(byte) = bytes.next() {
        match (byte, in_string) {
            (b'"', _) => in_string = !in_string,
            (b'\\', true) => _ = bytes.next(),
            (b'[' | b'{', false) if depth == MOST_JSON_LEVELS => {
                return Err(invalid(format!(
                    "values are nested more than {MOST_JSON_LEVELS} levels deep"
                )));
            }
            (b'[' | b'{', false) => (depth, values) = (depth + 1, values + 1),
            (b']' | b'}', false) => depth -= 1,
            (b',', false) => values += 1,
            _ => {}
        }
    }
    if values > MOST_VALUES {
        Err(invalid(format!("there are more than {MOST_VALUES} values")))
    } else {
        Ok(())
    }
}

/// Descends through raw text, because `serde_json` would round a long number before a visitor saw
/// it.
fn read(raw: &RawValue) -> Result<Value, Problem> {
    let text = raw.get();
    // The syntax has been checked, and serde's own message could quote a secret.
    let bad_escape = |_| invalid("a string holds an escape that is no Unicode character");
    Ok(match text.as_bytes().first() {
        Some(b'n') => Value::Null,
        Some(b't') => Value::Bool(true),
        Some(b'f') => Value::Bool(false),
        Some(b'"') => Value::String(serde_json::from_str(text).map_err(bad_escape)?),
        Some(b'[') => {
            let items: Vec<&RawValue> = serde_json::from_str(text).map_err(bad_escape)?;
            Value::List(items.into_iter().map(read).collect::<Result<_, _>>()?)
        }
        Some(b'{') => {
            let Members(listed) = serde_json::from_str(text).map_err(bad_escape)?;
            let count = listed.len();
            // A map that is built at once takes less memory than one that grows.
            let members: Map = listed
                .into_iter()
                .map(|(key, value)| Ok((key, read(value)?)))
                .collect::<Result<_, Problem>>()?;
            if members.len() < count {
                return Err(invalid(
                    "an object has two members of the same name, so one would be lost",
                ));
            }
            Value::Map(members)
        }
        _ => Value::Number(
            Number::parse(text).ok_or_else(|| invalid("a number's exponent is out of range"))?,
        ),
    })
}

/// An object's members as written, repeats included.
struct Members<'t>(Vec<(String, &'t RawValue)>);

impl<'t> Deserialize<'t> for Members<'t> {
    fn deserialize<D: Deserializer<'t>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Members(Vec::new()))
    }
}

impl<'t> Visitor<'t> for Members<'t> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'t>>(mut self, mut access: A) -> Result<Self, A::Error> {
        while let Some(entry) = access.next_entry()? {
            self.0.push(entry);
        }
        Ok(self)
    }
}

struct Json<'v> {
    value: &'v Value,
    redact: bool,
}

impl fmt::Display for Json<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let inner = |value| Json { value, redact: self.redact };
        let quoted = |text: &str| serde_json::Value::from(text);
        let comma = |index| if index == 0 { "" } else { ", " };
        match self.value {
            Value::Null => f.write_str("null"),
            Value::Bool(flag) => write!(f, "{flag}"),
            Value::Number(number) => write!(f, "{number}"),
            Value::String(text) => write!(f, "{}", quoted(text)),
            Value::Unknown => write!(f, "{{\"{UNKNOWN}\": true}}"),
            Value::Secret(_) | Value::Encrypted(_) if self.redact => f.write_str(HIDDEN),
            Value::Secret(content) => write!(f, "{{\"{SECRET}\": {}}}", inner(content)),
            Value::Encrypted(cipher) => write!(f, "{{\"{ENCRYPTED}\": {}}}", quoted(cipher)),
            Value::List(items) => {
                f.write_char('[')?;
                for (index, item) in items.iter().enumerate() {
                    write!(f, "{}{}", comma(index), inner(item))?;
                }
                f.write_char(']')
            }
            Value::Map(members) => {
                f.write_char('{')?;
                for (index, (key, value)) in members.iter().enumerate() {
                    write!(f, "{}{}: {}", comma(index), quoted(key), inner(value))?;
                }
                f.write_char('}')
            }
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Json { value: self, redact: true }.fmt(f)
    }
}
