//! When a change replaces the resource.

use super::transition::Transition;
use crate::hook::{Hook, ReplaceHook};
use crate::source::{Source, ToSource, source};

/// When a change replaces the resource. A new value that is unknown meets every condition.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Condition<'a> {
    /// This function says so.
    Rust(Hook<'a, ReplaceHook>),
    /// The change is of this sort, or may be.
    On(Transition<'a>),
}

impl<'a> ToSource<'a> for Condition<'a> {
    fn to_source(&self) -> Source<'a> {
        match *self {
            Condition::Rust(hook) => source!(Condition::Rust(hook)),
            Condition::On(change) => source!(Condition::On(change)),
        }
    }
}
