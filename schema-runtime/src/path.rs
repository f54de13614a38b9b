//! Paths in tables, and locations in values.
//!
//! A table's path is dotted and names no element: it passes through every element of a list, and a `*` segment
//! stands for every entry of a map of blocks. A [`Location`] names one element.

use std::fmt;

use crate::value::{Map, Value, member};

pub(crate) const EACH_ENTRY: &str = "*";

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Hop {
    Field(String),
    Entry(String),
    Index(usize),
}

impl Hop {
    fn follow<'v>(&self, value: &'v Value) -> Option<&'v Value> {
        match self {
            Hop::Field(name) | Hop::Entry(name) => value.as_map()?.get(name),
            Hop::Index(index) => value.as_list()?.get(*index),
        }
    }
}

/// One place in a value, printed as `subject[0].country`.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Location(pub(crate) Vec<Hop>);

impl Location {
    pub(crate) fn field(&self, name: &str) -> Location {
        self.then(Hop::Field(name.to_owned()))
    }

    pub(crate) fn then(&self, hop: Hop) -> Location {
        Location(self.0.iter().cloned().chain([hop]).collect())
    }

    /// The resource's own field that this place lies in.
    pub(crate) fn outermost(&self) -> Location {
        Location(self.0.iter().take(1).cloned().collect())
    }

    /// The element around this place whose table path has this many segments.
    pub(crate) fn enclosing(&self, depth: usize) -> Location {
        let mut segments = 0;
        let within = self.0.iter().take_while(|hop| {
            segments += usize::from(!matches!(hop, Hop::Index(_)));
            segments <= depth
        });
        Location(within.cloned().collect())
    }

    /// This place, or else the first map on the way whose key meets `test`.
    pub(crate) fn before_key(&self, test: impl Fn(&str) -> bool) -> Location {
        Location(self.0.iter().take_while(|hop| !matches!(hop, Hop::Entry(key) if test(key))).cloned().collect())
    }

    /// The table path that leads here.
    pub(crate) fn path(&self) -> String {
        let segments = self.0.iter().filter_map(|hop| match hop {
            Hop::Field(name) => Some(name.as_str()),
            Hop::Entry(_) => Some(EACH_ENTRY),
            Hop::Index(_) => None,
        });
        segments.collect::<Vec<_>>().join(".")
    }

    pub(crate) fn block_in<'v>(&self, root: &'v Map) -> Option<&'v Map> {
        let Some((Hop::Field(first), rest)) = self.0.split_first() else { return Some(root) };
        rest.iter().try_fold(root.get(first)?, |value, hop| hop.follow(value))?.as_map()
    }

    /// Whether the value here, or one around it, is secret.
    pub(crate) fn is_secret_in(&self, root: &Map) -> bool {
        let Some((Hop::Field(first), rest)) = self.0.split_first() else { return false };
        let mut hops = rest.iter();
        std::iter::successors(root.get(first), |value| hops.next()?.follow(value)).any(Value::is_secret)
    }

    pub(crate) fn block_in_mut<'v>(&self, root: &'v mut Map) -> Option<&'v mut Map> {
        let Some((Hop::Field(first), rest)) = self.0.split_first() else { return Some(root) };
        let value = rest.iter().try_fold(root.get_mut(first)?, |value, hop| match (hop, value.reveal_mut()) {
            (Hop::Field(name) | Hop::Entry(name), Value::Map(members)) => members.get_mut(name),
            (Hop::Index(index), Value::List(items)) => items.get_mut(*index),
            _ => None,
        });
        if let Value::Map(members) = value?.reveal_mut() { Some(members) } else { None }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_word = |key: &str| !key.is_empty() && key.chars().all(|c| c.is_alphanumeric() || c == '_' || c == '-');
        for (position, hop) in self.0.iter().enumerate() {
            match hop {
                Hop::Index(index) => write!(f, "[{index}]")?,
                Hop::Entry(key) if !is_word(key) => write!(f, "[{}]", Value::from(key.as_str()))?,
                Hop::Field(name) | Hop::Entry(name) => write!(f, "{}{name}", if position == 0 { "" } else { "." })?,
            }
        }
        Ok(())
    }
}

/// One element of a block, with the blocks around it.
#[derive(Clone)]
pub(crate) struct Element<'v> {
    pub(crate) location: Location,
    /// From the resource down to this element, one for each segment of its path.
    pub(crate) nesting: Vec<&'v Map>,
    /// It lies inside a secret.
    pub(crate) secret: bool,
}

impl<'v> Element<'v> {
    pub(crate) fn root(members: &'v Map) -> Self {
        Element { location: Location::default(), nesting: vec![members], secret: false }
    }

    pub(crate) fn members(&self) -> &'v Map {
        self.nesting[self.nesting.len() - 1]
    }

    pub(crate) fn child(&self, location: Location, members: &'v Map, secret: bool) -> Self {
        Element { location, nesting: self.nesting.iter().copied().chain([members]).collect(), secret }
    }

    fn collect(&self, value: &'v Value, location: Location, secret: bool, found: &mut Vec<Element<'v>>) {
        let secret = secret || value.is_secret();
        match value.reveal() {
            Value::Map(members) => found.push(self.child(location, members, secret)),
            Value::List(items) => {
                for (index, item) in items.iter().enumerate() {
                    self.collect(item, location.then(Hop::Index(index)), secret, found);
                }
            }
            _ => {}
        }
    }
}

fn segments(path: &str) -> impl Iterator<Item = &str> {
    path.split('.').filter(|segment| !segment.is_empty())
}

/// The names of the fields on a path.
pub fn field_names(path: &str) -> impl Iterator<Item = &str> {
    path.split('.').filter(|segment| *segment != EACH_ENTRY)
}

/// What `path` is below `outer`, with its dot.
pub fn below<'p>(path: &'p str, outer: &str) -> Option<&'p str> {
    path.strip_prefix(outer).filter(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// Splits a path into that of its block, and the field's name.
pub(crate) fn split_last(path: &str) -> (&str, &str) {
    path.rsplit_once('.').unwrap_or(("", path))
}

/// The path of the field `name` in the block of the field at `path`.
pub(crate) fn beside(path: &str, name: &str) -> String {
    path.rsplit_once('.').map_or(name.to_owned(), |(block, _)| format!("{block}.{name}"))
}

/// Every element that is present of the block at `path`.
pub(crate) fn elements<'v>(root: &'v Map, path: &str) -> Vec<Element<'v>> {
    segments(path).fold(vec![Element::root(root)], |outer, segment| {
        let mut found = Vec::new();
        for element in &outer {
            let Element { location, secret, .. } = element;
            if segment == EACH_ENTRY {
                for (key, value) in element.members() {
                    element.collect(value, location.then(Hop::Entry(key.clone())), *secret, &mut found);
                }
            } else {
                element.collect(member(element.members(), segment), location.field(segment), *secret, &mut found);
            }
        }
        found
    })
}

/// Every value that is set at `path`. An unknown or encrypted block stands in for what it may hold.
pub(crate) fn values<'v>(root: &'v Map, path: &str) -> Vec<&'v Value> {
    fn inside<'v>(value: &'v Value, rest: &str, found: &mut Vec<&'v Value>) {
        match value.reveal() {
            Value::Map(members) => among(members, rest, found),
            Value::List(items) => items.iter().for_each(|item| inside(item, rest, found)),
            Value::Unknown | Value::Encrypted(_) => found.push(value),
            _ => {}
        }
    }
    fn among<'v>(members: &'v Map, path: &str, found: &mut Vec<&'v Value>) {
        match path.split_once('.') {
            None => found.extend(members.get(path).filter(|value| !value.is_null())),
            Some((EACH_ENTRY, rest)) => members.values().for_each(|value| inside(value, rest, found)),
            Some((name, rest)) => inside(member(members, name), rest, found),
        }
    }
    let mut found = Vec::new();
    among(root, path, &mut found);
    found
}

/// The innermost block that some paths share.
#[derive(Clone, Copy)]
pub(crate) struct SharedBlock<'p> {
    pub(crate) path: &'p str,
    pub(crate) depth: usize,
}

impl<'p> SharedBlock<'p> {
    pub(crate) fn of(paths: &[&'p str]) -> Self {
        let mut path = paths.first().map_or("", |first| split_last(first).0);
        let within = |other: &str, block: &str| other.strip_prefix(block).is_some_and(|rest| rest.starts_with('.'));
        while !path.is_empty() && !paths.iter().all(|other| within(other, path)) {
            path = split_last(path).0;
        }
        SharedBlock { path, depth: segments(path).count() }
    }

    /// One of the paths, from this block on.
    pub(crate) fn rest<'q>(&self, path: &'q str) -> &'q str {
        if self.path.is_empty() { path } else { &path[self.path.len() + 1..] }
    }
}
