//! A field's default.

use crate::hook::{DefaultHook, Hook};

/// Where a field's default comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DefaultValue<'a> {
    /// This JSON text.
    Json(&'a str),
    /// This function.
    Rust(Hook<'a, DefaultHook>),
}
