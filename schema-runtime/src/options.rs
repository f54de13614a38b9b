//! The options of a Pulumi resource that bear on its steps, as a stack export holds them.

use crate::path::{Hop, Location};
use crate::value::{NULL, Value};

/// Other resources are named by URN.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Options {
    pub(crate) urn: String,
    pub(crate) protect: bool,
    pub(crate) deleted_with: Option<String>,
    pub(crate) replace_with: Vec<String>,
    pub(crate) replace_on_changes: Vec<PropertyPath>,
    pub(crate) replacement_trigger: Value,
}

impl Options {
    /// Whether the step from the `stored` options to these replaces the resource. `None` if a
    /// trigger is encrypted.
    pub(crate) fn triggers_replacement(&self, stored: &Options) -> Option<bool> {
        let old = &stored.replacement_trigger;
        let new = &self.replacement_trigger;
        if old.holds_unknown() || new.holds_unknown() {
            return Some(true);
        }
        // A trigger that comes or goes replaces nothing, and one cipher text has one content.
        if old.is_null() || new.is_null() || old == new {
            return Some(false);
        }
        (!old.holds_encrypted() && !new.holds_encrypted()).then(|| !old.same(new))
    }
}

/// A path such as `rules[0].ports`, `tags["a.b"]` or `rules[*]`.
#[derive(Clone, PartialEq)]
pub(crate) struct PropertyPath(pub(crate) Vec<Segment>);

/// One step of a property path.
#[derive(Clone, PartialEq)]
pub enum Segment {
    /// A field or a key.
    Name(String),
    /// A position.
    Index(usize),
    /// `*`.
    Any,
}

impl PropertyPath {
    pub(crate) fn parse(mut text: &str) -> Option<PropertyPath> {
        let mut segments = Vec::new();
        while !text.is_empty() {
            let (segment, rest) = if let Some(quoted) = text.strip_prefix("[\"") {
                let mut ends = quoted.match_indices("\"]").map(|(at, _)| at);
                let end = ends.find(|at| !quoted[..*at].ends_with('\\'))?;
                (Segment::named(&quoted[..end].replace("\\\"", "\"")), &quoted[end + 2..])
            } else if let Some(bracketed) = text.strip_prefix('[') {
                let (index, rest) = bracketed.split_once(']')?;
                (
                    if index == "*" { Segment::Any } else { Segment::Index(index.parse().ok()?) },
                    rest,
                )
            } else {
                let (name, rest) = text.split_at(text.find(['.', '[']).unwrap_or(text.len()));
                (Segment::named(name), rest)
            };
            segments.push(segment);
            text = rest.strip_prefix('.').unwrap_or(rest);
        }
        Some(PropertyPath(segments))
    }

    /// Whether the change of the value at `location` from `old` to `new` is one at or below this
    /// path.
    pub(crate) fn covers(&self, location: &Location, old: &Value, new: &Value) -> bool {
        let leads_there = self.0.iter().zip(&location.0).all(|(segment, hop)| segment.matches(hop));
        leads_there && differs_at(self.0.get(location.0.len()..).unwrap_or_default(), old, new)
    }
}

impl Segment {
    fn named(name: &str) -> Segment {
        if name == "*" { Segment::Any } else { Segment::Name(name.to_owned()) }
    }

    fn matches(&self, hop: &Hop) -> bool {
        match (self, hop) {
            (Segment::Any, _) => true,
            (Segment::Name(own), Hop::Field(name) | Hop::Entry(name)) => own == name,
            (Segment::Index(own), Hop::Index(index)) => own == index,
            _ => false,
        }
    }
}

fn differs_at(path: &[Segment], old: &Value, new: &Value) -> bool {
    fn item(list: &Value, index: usize) -> &Value {
        list.as_list().and_then(|items| items.get(index)).unwrap_or(&NULL)
    }
    match path.split_first() {
        _ if old.is_unreadable() || new.is_unreadable() => true,
        None => !old.same(new),
        Some((Segment::Name(name), rest)) => differs_at(rest, old.get(name), new.get(name)),
        Some((Segment::Index(index), rest)) => {
            differs_at(rest, item(old, *index), item(new, *index))
        }
        Some((Segment::Any, rest)) => [old, new].into_iter().any(|side| match side.reveal() {
            Value::Map(members) => {
                members.keys().any(|name| differs_at(rest, old.get(name), new.get(name)))
            }
            Value::List(items) => {
                (0..items.len()).any(|index| differs_at(rest, item(old, index), item(new, index)))
            }
            _ => false,
        }),
    }
}
