//! Upgrades, their guards and their steps.

use super::types::Type;
use crate::hook::{Hook, UpgradeHook};
use crate::source::{Source, ToSource, rows, source};

/// How an upgrade recognises old state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Guard<'a> {
    /// The upgrade runs on all state.
    Always,
    /// The stored schema version is at most this.
    SchemaVersionAtMost(u64),
    /// This path is absent or null.
    Missing(&'a str),
    /// This path is set.
    Present(&'a str),
    /// The text at this path meets this regular expression.
    Matches(&'a str, &'a str),
    /// The ID at this path has this shape, with a fixed segment in another case.
    Miscased(&'a str, &'a str),
}

/// A hash function whose hex digest old state holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Digest {
    /// SHA-1.
    Sha1,
    /// SHA-256.
    Sha256,
}

/// One edit to stored state. The first member is the dotted path that it edits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Step<'a> {
    /// Moves the value to the second path.
    Rename(&'a str, &'a str),
    /// Removes the value.
    Drop(&'a str),
    /// Sets this JSON value where the field is absent or null.
    Fill(&'a str, &'a str),
    /// Makes `""`, `[]` and `{}` null.
    EmptyToNull(&'a str),
    /// Converts the value to this type.
    Convert(&'a str, Type<'a>),
    /// Swaps each listed text for its JSON value.
    MapValues(&'a str, &'a [(&'a str, &'a str)]),
    /// Respells the fixed segments of an ID, in which `{}` is any segment.
    RecaseLike(&'a str, &'a str),
    /// Respells these values.
    RecaseValues(&'a str, &'a [&'a str]),
    /// Replaces every match of a regular expression.
    RegexReplace(&'a str, &'a str, &'a str),
    /// Builds text from the `{path}` parts of a template.
    Template(&'a str, &'a str),
    /// The store holds a digest of the text.
    Hashed(&'a str, Digest),
    /// The store holds a digest of the trimmed text.
    HashedTrimmed(&'a str, Digest),
    /// Calls this function.
    Rust(Hook<'a, UpgradeHook>),
    /// Turns text into the list of its trimmed parts between this separator.
    Split(&'a str, &'a str),
}

/// Steps that repair state, and the guard that recognises it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Upgrade<'a> {
    pub(crate) guard: Guard<'a>,
    pub(crate) steps: &'a [Step<'a>],
}

impl<'a> Upgrade<'a> {
    /// Runs `steps` in order on state that meets `guard`.
    pub const fn new(guard: Guard<'a>, steps: &'a [Step<'a>]) -> Self {
        Upgrade { guard, steps }
    }

    /// How it recognises old state.
    pub const fn guard(&self) -> Guard<'a> {
        self.guard
    }

    /// What it does to that state.
    pub const fn steps(&self) -> &'a [Step<'a>] {
        self.steps
    }
}

/// What a guard or step relies on, for a proxy that holds it against the release that is really
/// there.
#[derive(Clone, Copy, PartialEq)]
pub enum Reliance<'a> {
    /// Nothing in the schema.
    Nothing,
    /// A schema version above this.
    VersionAbove(u64),
    /// These fields. Other steps may build on what it does.
    Fields(&'a str, Option<&'a str>),
    /// This field, which it only tidies, so the others can do without it.
    Tidies(&'a str),
}

impl<'a> Guard<'a> {
    #[doc(hidden)]
    pub fn reliance(&self) -> Reliance<'a> {
        match *self {
            Guard::Always => Reliance::Nothing,
            Guard::SchemaVersionAtMost(version) => Reliance::VersionAbove(version),
            Guard::Missing(path)
            | Guard::Present(path)
            | Guard::Matches(path, _)
            | Guard::Miscased(path, _) => Reliance::Fields(path, None),
        }
    }
}

impl<'a> Step<'a> {
    #[doc(hidden)]
    pub fn reliance(&self) -> Reliance<'a> {
        match *self {
            Step::Rust(_) => Reliance::Nothing,
            Step::Fill(path, _) | Step::EmptyToNull(path) => Reliance::Tidies(path),
            Step::Rename(from, to) => Reliance::Fields(from, Some(to)),
            Step::Drop(path)
            | Step::Convert(path, _)
            | Step::MapValues(path, _)
            | Step::RecaseLike(path, _)
            | Step::RecaseValues(path, _)
            | Step::RegexReplace(path, ..)
            | Step::Template(path, _)
            | Step::Split(path, _)
            | Step::Hashed(path, _)
            | Step::HashedTrimmed(path, _) => Reliance::Fields(path, None),
        }
    }

    pub(crate) fn is_hashed(&self) -> bool {
        matches!(self, Step::Hashed(..) | Step::HashedTrimmed(..))
    }

    /// The path that it edits. A hook has none.
    #[doc(hidden)]
    pub fn path(&self) -> Option<&'a str> {
        match self.reliance() {
            Reliance::Fields(path, _) | Reliance::Tidies(path) => Some(path),
            Reliance::Nothing | Reliance::VersionAbove(_) => None,
        }
    }
}

impl<'a> ToSource<'a> for Guard<'a> {
    fn to_source(&self) -> Source<'a> {
        match *self {
            Guard::Always => source!(Guard::Always),
            Guard::SchemaVersionAtMost(version) => source!(Guard::SchemaVersionAtMost(version)),
            Guard::Missing(path) => source!(Guard::Missing(path)),
            Guard::Present(path) => source!(Guard::Present(path)),
            Guard::Matches(path, pattern) => source!(Guard::Matches(path, pattern)),
            Guard::Miscased(path, like) => source!(Guard::Miscased(path, like)),
        }
    }
}

impl<'a> ToSource<'a> for Digest {
    fn to_source(&self) -> Source<'a> {
        match *self {
            Digest::Sha1 => source!(Digest::Sha1),
            Digest::Sha256 => source!(Digest::Sha256),
        }
    }
}

impl<'a> ToSource<'a> for Step<'a> {
    fn to_source(&self) -> Source<'a> {
        match *self {
            Step::Rename(from, to) => source!(Step::Rename(from, to)),
            Step::Drop(path) => source!(Step::Drop(path)),
            Step::Fill(path, json) => source!(Step::Fill(path, json)),
            Step::EmptyToNull(path) => source!(Step::EmptyToNull(path)),
            Step::Convert(path, ty) => source!(Step::Convert(path, ty)),
            Step::MapValues(path, pairs) => source!(Step::MapValues(path, pairs)),
            Step::RecaseLike(path, like) => source!(Step::RecaseLike(path, like)),
            Step::RecaseValues(path, values) => source!(Step::RecaseValues(path, values)),
            Step::RegexReplace(path, pattern, with) => {
                source!(Step::RegexReplace(path, pattern, with))
            }
            Step::Template(path, template) => source!(Step::Template(path, template)),
            Step::Hashed(path, digest) => source!(Step::Hashed(path, digest)),
            Step::HashedTrimmed(path, digest) => source!(Step::HashedTrimmed(path, digest)),
            Step::Rust(hook) => source!(Step::Rust(hook)),
            Step::Split(path, separator) => source!(Step::Split(path, separator)),
        }
    }
}

impl<'a> ToSource<'a> for Upgrade<'a> {
    fn to_source(&self) -> Source<'a> {
        Source::Call("Upgrade::new", vec![self.guard.to_source(), rows(self.steps)])
    }
}
