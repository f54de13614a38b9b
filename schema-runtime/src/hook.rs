//! A maintainer's own functions.

use std::fmt;
use std::hash::{Hash, Hasher};

use crate::source::{Source, ToSource};
use crate::value::{Map, Value};

/// Maps a field's value to its canonical form. It sees no null or unknown value.
pub type NormaliseHook = fn(&Value) -> Value;
/// Says whether a change from the first value to the second replaces the resource.
pub type ReplaceHook = fn(&Value, &Value) -> bool;
/// Gives a default from the raw inputs, or null for none.
pub type DefaultHook = fn(&Map) -> Value;
/// Repairs stored state or stored inputs, or says why it cannot.
pub type UpgradeHook = fn(&mut Map) -> Result<(), String>;

/// A maintainer's own function: its path, and a pointer where it is linked. Hooks compare by path.
#[derive(Clone, Copy)]
pub struct Hook<'a, F> {
    pub(crate) path: &'a str,
    pub(crate) function: Option<F>,
}

impl<'a, F: Copy> Hook<'a, F> {
    /// A hook that can be called.
    pub const fn linked(path: &'a str, function: F) -> Self {
        Hook { path, function: Some(function) }
    }

    /// A hook that is known by name alone. Rules that need it warn, and take the safe side.
    pub const fn unlinked(path: &'a str) -> Self {
        Hook { path, function: None }
    }

    /// The function's path in Rust.
    pub const fn path(&self) -> &'a str {
        self.path
    }
}

impl<F> PartialEq for Hook<'_, F> {
    fn eq(&self, other: &Self) -> bool {
        self.path == other.path
    }
}

impl<F> Eq for Hook<'_, F> {}

impl<F> Hash for Hook<'_, F> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.path.hash(state);
    }
}

impl<F> fmt::Debug for Hook<'_, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.path)
    }
}

impl<'a, F> ToSource<'a> for Hook<'a, F> {
    fn to_source(&self) -> Source<'a> {
        Source::Call("Hook::linked", vec![Source::Text(self.path), Source::Function(self.path)])
    }
}
