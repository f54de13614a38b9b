//! Which fields may be written together.

use crate::source::{Source, ToSource, source};

/// A condition on which fields the user writes. Paths are dotted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Constraint<'a> {
    /// Not both.
    Conflict(&'a str, &'a str),
    /// One, and no more.
    ExactlyOneOf(&'a [&'a str]),
    /// One or more.
    AtLeastOneOf(&'a [&'a str]),
    /// The first only with the second.
    Requires(&'a str, &'a str),
}

impl<'a> Constraint<'a> {
    /// The paths that it is about.
    #[doc(hidden)]
    pub fn paths(&self) -> Vec<&'a str> {
        match *self {
            Constraint::Conflict(a, b) | Constraint::Requires(a, b) => vec![a, b],
            Constraint::ExactlyOneOf(group) | Constraint::AtLeastOneOf(group) => group.to_vec(),
        }
    }
}

impl<'a> ToSource<'a> for Constraint<'a> {
    fn to_source(&self) -> Source<'a> {
        match *self {
            Constraint::Conflict(a, b) => source!(Constraint::Conflict(a, b)),
            Constraint::ExactlyOneOf(group) => source!(Constraint::ExactlyOneOf(group)),
            Constraint::AtLeastOneOf(group) => source!(Constraint::AtLeastOneOf(group)),
            Constraint::Requires(a, b) => source!(Constraint::Requires(a, b)),
        }
    }
}
