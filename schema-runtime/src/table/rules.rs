//! The rules that overlays state, as data.

use std::fmt;
use std::hash::{Hash, Hasher};

use super::Type;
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

/// A sort of difference that is no change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Kind<'a> {
    /// Upper and lower case.
    Case,
    /// All white space.
    Spaces,
    /// Outer white space.
    Trim,
    /// One final dot.
    TrailingDot,
    /// One final slash.
    TrailingSlash,
    /// The layout of a JSON text.
    Json,
    /// As [`Kind::Json`], plus list order, and a one-item list and its item.
    IamPolicy,
    /// The units of a duration, in Go's notation or ISO 8601.
    Duration,
    /// The zone of an instant.
    Timestamp,
    /// The spelling of an address or network.
    Ip,
    /// A Google URL, its relative path and its bare name.
    SelfLink,
    /// Case in an Azure resource ID.
    AzureId,
    /// The order of a list.
    Order,
    /// The case of a map's keys.
    KeyCase,
    /// Unset, `""`, `[]`, and a map that is empty or all null.
    Empty,
    /// As [`Kind::Empty`], plus a block with nothing set.
    EmptyBlock,
    /// The order of a list of blocks, which are matched by these members.
    Keys(&'a [&'a str]),
    /// Each first spelling equals its second.
    Aliases(&'a [(&'a str, &'a str)]),
    /// Whatever this regular expression matches.
    Ignore(&'a str),
    /// Whatever this function maps to one value.
    Rust(Hook<'a, NormaliseHook>),
}

impl Kind<'_> {
    /// The word for it in an overlay.
    pub const fn name(&self) -> &'static str {
        match self {
            Kind::Case => "case",
            Kind::Spaces => "spaces",
            Kind::Trim => "trim",
            Kind::TrailingDot => "trailing_dot",
            Kind::TrailingSlash => "trailing_slash",
            Kind::Json => "json",
            Kind::IamPolicy => "iam_policy",
            Kind::Duration => "duration",
            Kind::Timestamp => "timestamp",
            Kind::Ip => "ip",
            Kind::SelfLink => "self_link",
            Kind::AzureId => "azure_id",
            Kind::Order => "order",
            Kind::KeyCase => "key_case",
            Kind::Empty | Kind::EmptyBlock => "empty",
            Kind::Keys(_) => "keys",
            Kind::Aliases(_) => "aliases",
            Kind::Ignore(_) => "ignore",
            Kind::Rust(_) => "rust",
        }
    }
}

/// When a change replaces the resource. A new value that is unknown meets every condition.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Condition<'a> {
    /// The number gets smaller.
    Decreases,
    /// The field, or an element of it, comes.
    Added,
    /// The field, or an element of it, goes.
    Removed,
    /// This function says so.
    Rust(Hook<'a, ReplaceHook>),
}

/// Where a field's default comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DefaultValue<'a> {
    /// This JSON text.
    Json(&'a str),
    /// This function.
    Rust(Hook<'a, DefaultHook>),
}

/// One option of a generated name: `prefix`, stem, `separator`, random part, `suffix`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Naming<'a> {
    /// Text before the stem.
    Prefix(&'a str),
    /// Text at the end.
    Suffix(&'a str),
    /// The suffix is added only where each of these paths has this JSON value.
    SuffixWhen(&'a [(&'a str, &'a str)]),
    /// Text between the stem and the random part; `-` unless given.
    Separator(&'a str),
    /// The length of the random part; 7 unless given.
    RandomLength(u32),
    /// The characters of the random part; `0-9a-f` unless given.
    RandomCharset(&'a str),
    /// The characters that a name may hold; any unless given.
    Charset(&'a str),
    /// The fewest characters in a name.
    MinLength(u32),
    /// The most characters in a name.
    MaxLength(u32),
    /// A name starts with none of these.
    ReservedPrefixes(&'a [&'a str]),
    /// A regular expression that a name meets.
    Pattern(&'a str),
    /// The stem is lower-cased.
    Lower,
    /// A stem that is too long is cut, and is no error.
    Truncate,
}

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

/// How an upgrade recognises old state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Guard<'a> {
    /// It runs on all state.
    Always,
    /// The stored schema version is at most this.
    SchemaVersionAtMost(u64),
    /// This path is absent or null.
    Missing(&'a str),
    /// This path is set.
    Present(&'a str),
    /// The text at this path meets this regular expression.
    Matches(&'a str, &'a str),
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
