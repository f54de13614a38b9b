//! Inputs and stored state as runtime values.

mod dynamic;
mod json;
mod number;
pub mod tagged;

use std::collections::BTreeMap;
use std::fmt;

pub use number::Number;

/// The members of a resource, a block or a map, sorted by name.
pub type Map = BTreeMap<String, Value>;

/// What is printed in place of a secret. It is a string in JSON and in TOML.
pub const HIDDEN: &str = "\"[secret]\"";

pub static NULL: Value = Value::Null;
pub(crate) static UNKNOWN: Value = Value::Unknown;
pub(crate) static NO_MEMBERS: Map = Map::new();

/// A value in inputs or state. `Debug` and `Display` print JSON in which each secret is
/// `"[secret]"`.
#[derive(Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Value {
    /// Unset. It equals an absent member.
    #[default]
    Null,
    /// True or false.
    Bool(bool),
    /// An exact decimal.
    Number(Number),
    /// Text.
    String(String),
    /// A list, set or tuple.
    List(Vec<Value>),
    /// A block, object or map.
    Map(Map),
    /// Not known until apply. It differs from everything.
    Unknown,
    /// A value that compares by content and is never printed.
    Secret(Box<Value>),
    /// A secret of which only the cipher text is at hand. It is carried through, and cannot be
    /// compared.
    Encrypted(String),
}

impl Value {
    /// Marks the value secret. Null has nothing to hide, and stays null.
    #[must_use]
    pub fn into_secret(self) -> Value {
        match self {
            Value::Null | Value::Secret(_) | Value::Encrypted(_) => self,
            plain => Value::Secret(Box::new(plain)),
        }
    }

    /// The value without its outer secret mark.
    pub fn reveal(&self) -> &Value {
        let mut value = self;
        while let Value::Secret(inner) = value {
            value = inner;
        }
        value
    }

    /// Whether the value is unset.
    pub fn is_null(&self) -> bool {
        matches!(self.reveal(), Value::Null)
    }

    /// Whether the value as a whole is secret.
    pub fn is_secret(&self) -> bool {
        matches!(self, Value::Secret(_) | Value::Encrypted(_))
    }

    /// The text, secret or not.
    pub fn as_str(&self) -> Option<&str> {
        if let Value::String(text) = self.reveal() { Some(text) } else { None }
    }

    /// The elements, secret or not.
    pub fn as_list(&self) -> Option<&[Value]> {
        if let Value::List(items) = self.reveal() { Some(items) } else { None }
    }

    /// The members, secret or not.
    pub fn as_map(&self) -> Option<&Map> {
        if let Value::Map(members) = self.reveal() { Some(members) } else { None }
    }

    /// The member `name`, or null. A member of a secret map does not carry the map's mark.
    pub fn get(&self, name: &str) -> &Value {
        self.as_map().map_or(&NULL, |members| member(members, name))
    }

    /// The value with no part of it marked secret.
    #[doc(hidden)]
    pub fn without_marks(&self) -> Value {
        match self.reveal() {
            Value::List(items) => Value::List(items.iter().map(Value::without_marks).collect()),
            Value::Map(members) => Value::Map(
                members.iter().map(|(key, value)| (key.clone(), value.without_marks())).collect(),
            ),
            scalar => scalar.clone(),
        }
    }

    pub(crate) fn conceal(&mut self) {
        *self = std::mem::take(self).into_secret();
    }

    #[doc(hidden)]
    pub fn reveal_mut(&mut self) -> &mut Value {
        match self {
            Value::Secret(inner) => inner.reveal_mut(),
            plain => plain,
        }
    }

    /// Whether this value or one inside it meets `test`.
    #[doc(hidden)]
    pub fn holds(&self, test: impl Fn(&Value) -> bool) -> bool {
        self.any(&test)
    }

    fn any(&self, test: &impl Fn(&Value) -> bool) -> bool {
        test(self)
            || match self {
                Value::List(items) => items.iter().any(|item| item.any(test)),
                Value::Map(members) => members.values().any(|member| member.any(test)),
                Value::Secret(inner) => inner.any(test),
                _ => false,
            }
    }

    #[doc(hidden)]
    pub fn holds_unknown(&self) -> bool {
        self.any(&|value| matches!(value, Value::Unknown))
    }

    pub(crate) fn holds_encrypted(&self) -> bool {
        self.any(&|value| matches!(value, Value::Encrypted(_)))
    }

    /// Whether some part of it is unknown or encrypted.
    pub(crate) fn holds_unreadable(&self) -> bool {
        self.any(&Value::is_unreadable)
    }

    /// Unknown or encrypted as a whole.
    pub(crate) fn is_unreadable(&self) -> bool {
        matches!(self.reveal(), Value::Unknown | Value::Encrypted(_))
    }

    /// `""`, `[]` or `{}`.
    #[doc(hidden)]
    pub fn is_blank(&self) -> bool {
        match self.reveal() {
            Value::String(text) => text.is_empty(),
            Value::List(items) => items.is_empty(),
            Value::Map(members) => members.is_empty(),
            _ => false,
        }
    }

    /// A list with no element, or a map with no entry that is set.
    pub(crate) fn is_empty_collection(&self) -> bool {
        match self.reveal() {
            Value::List(items) => items.is_empty(),
            Value::Map(entries) => entries.values().all(Value::is_null),
            _ => false,
        }
    }

    /// Neither null, nor `""`, nor an empty collection.
    #[doc(hidden)]
    pub fn is_set(&self) -> bool {
        !self.is_null() && !self.is_blank() && !self.is_empty_collection()
    }

    /// `0` or `false`.
    pub(crate) fn is_zero(&self) -> bool {
        match self.reveal() {
            Value::Number(number) => number.to_i64() == Some(0),
            other => matches!(other, Value::Bool(false)),
        }
    }

    /// Whether a provider may store it for a field that is unset: it is empty or zero throughout.
    #[doc(hidden)]
    pub fn is_nothing(&self) -> bool {
        match self.reveal() {
            Value::Map(members) => members.values().all(Value::is_null),
            other => other.is_null() || other.is_blank() || other.is_zero(),
        }
    }

    /// Whether it is a list or a map.
    pub(crate) fn has_parts(&self) -> bool {
        matches!(self.reveal(), Value::List(_) | Value::Map(_))
    }

    /// Equality by content: secret marks do not count, and what cannot be read equals nothing.
    pub(crate) fn same(&self, other: &Value) -> bool {
        match (self.reveal(), other.reveal()) {
            (Value::String(a), Value::String(b)) => a == b,
            (Value::Null, Value::Null) => true,
            (Value::Bool(a), Value::Bool(b)) => a == b,
            (Value::Number(a), Value::Number(b)) => a == b,
            (Value::List(a), Value::List(b)) => {
                a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.same(b))
            }
            (Value::Map(a), Value::Map(b)) => {
                a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.0 == b.0 && a.1.same(b.1))
            }
            _ => false,
        }
    }

    /// A string, number or bool as the text that Terraform would convert it to.
    pub(crate) fn scalar_text(&self) -> Option<String> {
        match self.reveal() {
            Value::String(text) => Some(text.clone()),
            Value::Number(number) => Some(number.to_string()),
            Value::Bool(flag) => Some(flag.to_string()),
            _ => None,
        }
    }

    /// What sort of value this is, for messages that must not show it.
    pub(crate) fn sort(&self) -> &'static str {
        match self {
            Value::Null => "null",
            Value::Bool(_) => "a bool",
            Value::Number(_) => "a number",
            Value::String(_) => "a string",
            Value::List(_) => "a list",
            Value::Map(_) => "an object",
            Value::Unknown => "unknown",
            Value::Secret(inner) => inner.sort(),
            Value::Encrypted(_) => "an encrypted secret",
        }
    }
}

pub(crate) fn member<'v>(members: &'v Map, name: &str) -> &'v Value {
    members.get(name).unwrap_or(&NULL)
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Value::String(text.to_owned())
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Value::String(text)
    }
}

impl From<bool> for Value {
    fn from(flag: bool) -> Self {
        Value::Bool(flag)
    }
}

impl From<i64> for Value {
    fn from(number: i64) -> Self {
        Value::Number(number.into())
    }
}
