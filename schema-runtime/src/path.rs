//! Paths in tables.
//!
//! A table's path is dotted and names no element: it passes through every element of a list, and a
//! `*` segment stands for every entry of a map of blocks. A [`Location`] names one element.

pub(crate) use crate::location::{EACH_ENTRY, Hop, Location};
use crate::value::{Map, Value, member};

/// One element of a block, with the blocks around it.
#[derive(Clone)]
pub(crate) struct Element<'v> {
    pub(crate) location: Location,
    /// From the resource down to this element, one for each segment of its path.
    pub(crate) nesting: Vec<&'v Map>,
    /// Whether it lies inside a secret.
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
        Element {
            location,
            nesting: self.nesting.iter().copied().chain([members]).collect(),
            secret,
        }
    }

    fn collect(
        &self,
        value: &'v Value,
        location: Location,
        secret: bool,
        found: &mut Vec<Element<'v>>,
    ) {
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
                    element.collect(
                        value,
                        location.then(Hop::Entry(key.clone())),
                        *secret,
                        &mut found,
                    );
                }
            } else {
                element.collect(
                    member(element.members(), segment),
                    location.field(segment),
                    *secret,
                    &mut found,
                );
            }
        }
        found
    })
}

/// Every value that is set at `path`. An unknown or encrypted block stands in for what it may hold.
pub fn values<'v>(root: &'v Map, path: &str) -> Vec<&'v Value> {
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
            Some((EACH_ENTRY, rest)) => {
                members.values().for_each(|value| inside(value, rest, found))
            }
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
        let within = |other: &str, block: &str| {
            other.strip_prefix(block).is_some_and(|rest| rest.starts_with('.'))
        };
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
