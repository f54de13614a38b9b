//! The layout of the JSON documents that are written, and a lean object for those that are read.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Error, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

pub(crate) fn text(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("strings, numbers and lists of them always serialise")
}

/// An object with one member a line, so that a change reads as a diff.
pub(crate) fn object<'k>(
    depth: usize,
    members: impl IntoIterator<Item = (&'k str, String)>,
) -> String {
    lines(depth, "{}", members.into_iter().map(|(key, value)| format!("{}: {value}", text(&key))))
}

pub(crate) fn lines(depth: usize, brackets: &str, items: impl Iterator<Item = String>) -> String {
    let indent = "  ".repeat(depth);
    let (open, close) = brackets.split_at(1);
    let items: Vec<_> = items.map(|item| format!("{indent}  {item}")).collect();
    if items.is_empty() {
        brackets.to_owned()
    } else {
        format!("{open}\n{}\n{indent}{close}", items.join(",\n"))
    }
}

/// An object that may be null, as a sorted list. A large schema has so many small ones that maps
/// would take most of a run's memory.
pub struct Members<'t, T>(Vec<(Key<'t>, T)>);

#[derive(Deserialize)]
#[serde(transparent)]
struct Key<'t>(#[serde(borrow)] Cow<'t, str>);

impl<T> Members<'_, T> {
    pub fn iter(&self) -> impl Iterator<Item = (&str, &T)> {
        self.0.iter().map(|(key, value)| (key.0.as_ref(), value))
    }

    pub fn names(&self) -> impl Iterator<Item = String> {
        self.iter().map(|(name, _)| name.to_owned())
    }

    pub fn get(&self, name: &str) -> Option<&T> {
        self.0.binary_search_by(|(key, _)| key.0.as_ref().cmp(name)).ok().map(|at| &self.0[at].1)
    }
}

impl<T> Default for Members<'_, T> {
    fn default() -> Self {
        Members(Vec::new())
    }
}

impl<'de: 't, 't, T: Deserialize<'de>> Deserialize<'de> for Members<'t, T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Members::default())
    }
}

impl<'de: 't, 't, T: Deserialize<'de>> Visitor<'de> for Members<'t, T> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_unit<E>(self) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut access: A) -> Result<Self, A::Error> {
        while let Some(entry) = access.next_entry()? {
            self.0.push(entry);
        }
        self.0.shrink_to_fit();
        self.0.sort_unstable_by(|(a, _), (b, _)| a.0.cmp(&b.0));
        match self.0.array_windows().find(|[(a, _), (b, _)]| a.0 == b.0) {
            Some([(key, _), _]) => {
                Err(A::Error::custom(format_args!("`{}` is there twice", key.0)))
            }
            None => Ok(self),
        }
    }
}
