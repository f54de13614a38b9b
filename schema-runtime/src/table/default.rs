//! A field's default.

use crate::hook::{DefaultHook, Hook};
use crate::source::{Source, ToSource, source};

/// Where a field's default comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DefaultValue<'a> {
    /// This JSON text.
    Json(&'a str),
    /// This function.
    Rust(Hook<'a, DefaultHook>),
    /// The field at this path, after its own default or generated name; or else this JSON.
    Field(&'a str, Option<&'a str>),
    /// This provider setting, or else this JSON.
    Setting(&'a str, Option<&'a str>),
}

impl<'a> ToSource<'a> for DefaultValue<'a> {
    fn to_source(&self) -> Source<'a> {
        match *self {
            DefaultValue::Json(json) => source!(DefaultValue::Json(json)),
            DefaultValue::Rust(hook) => source!(DefaultValue::Rust(hook)),
            DefaultValue::Field(path, otherwise) => source!(DefaultValue::Field(path, otherwise)),
            DefaultValue::Setting(name, otherwise) => {
                source!(DefaultValue::Setting(name, otherwise))
            }
        }
    }
}
