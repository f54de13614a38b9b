//! A sort of change to one field.

use crate::predicate::{Test, Tests};
use crate::source::{Builders, Source, ToSource, source};

/// The changes to a field that meet all that is stated here.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Transition<'a> {
    pub(crate) from: Option<Test<'a>>,
    pub(crate) to: Option<Test<'a>>,
    pub(crate) motion: Option<Motion>,
    pub(crate) when: Tests<'a>,
}

/// Which way a value moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Motion {
    /// The number gets smaller.
    Decreases,
    /// The number gets larger.
    Increases,
    /// The field, or an element of it, comes.
    Added,
    /// The field, or an element of it, goes.
    Removed,
}

impl<'a> Transition<'a> {
    /// Any change.
    pub const fn new() -> Self {
        Transition { from: None, to: None, motion: None, when: &[] }
    }

    /// The stored value, with no default, passes `test`.
    pub const fn from(self, test: Test<'a>) -> Self {
        Transition { from: Some(test), ..self }
    }

    /// The wanted value passes `test`.
    pub const fn to(self, test: Test<'a>) -> Self {
        Transition { to: Some(test), ..self }
    }

    /// The value moves this way.
    pub const fn moving(self, motion: Motion) -> Self {
        Transition { motion: Some(motion), ..self }
    }

    /// The inputs meet this condition.
    pub const fn when(self, when: Tests<'a>) -> Self {
        Transition { when, ..self }
    }

    pub(crate) fn has_tests(&self) -> bool {
        self.from.is_some() || self.to.is_some() || !self.when.is_empty()
    }

    /// Whether it speaks of the stored value alone.
    #[doc(hidden)]
    pub fn is_only_from(&self) -> bool {
        self.from.is_some() && self.to.is_none() && self.motion.is_none() && self.when.is_empty()
    }
}

impl<'a> ToSource<'a> for Transition<'a> {
    fn to_source(&self) -> Source<'a> {
        let Transition { from, to, motion, when } = *self;
        let mut builders = Builders::default();
        builders.value("from", from);
        builders.value("to", to);
        builders.value("moving", motion);
        builders.slice("when", when);
        builders.after(source!(Transition::new()))
    }
}

impl<'a> ToSource<'a> for Motion {
    fn to_source(&self) -> Source<'a> {
        match *self {
            Motion::Decreases => source!(Motion::Decreases),
            Motion::Increases => source!(Motion::Increases),
            Motion::Added => source!(Motion::Added),
            Motion::Removed => source!(Motion::Removed),
        }
    }
}
