//! The options of a generated name.

use crate::predicate::Tests;
use crate::source::{Source, ToSource, source};

/// One option of a generated name: `prefix`, stem, `separator`, random part, `suffix`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Naming<'a> {
    /// Text before the stem.
    Prefix(&'a str),
    /// Text at the end.
    Suffix(&'a str),
    /// The suffix is added only where these tests hold.
    SuffixWhen(Tests<'a>),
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
    /// The characters that a name may start with; those of the whole name unless given.
    FirstCharset(&'a str),
    /// The same for its end.
    LastCharset(&'a str),
    /// A name holds none of these, in any case.
    Forbidden(&'a [&'a str]),
    /// Only rules for any type's own name apply. The service may take more than their limits say,
    /// so those bind only generated names.
    OwnName,
}

impl<'a> ToSource<'a> for Naming<'a> {
    fn to_source(&self) -> Source<'a> {
        match *self {
            Naming::Prefix(text) => source!(Naming::Prefix(text)),
            Naming::Suffix(text) => source!(Naming::Suffix(text)),
            Naming::SuffixWhen(values) => source!(Naming::SuffixWhen(values)),
            Naming::Separator(text) => source!(Naming::Separator(text)),
            Naming::RandomLength(count) => source!(Naming::RandomLength(count)),
            Naming::RandomCharset(text) => source!(Naming::RandomCharset(text)),
            Naming::Charset(text) => source!(Naming::Charset(text)),
            Naming::MinLength(count) => source!(Naming::MinLength(count)),
            Naming::MaxLength(count) => source!(Naming::MaxLength(count)),
            Naming::ReservedPrefixes(texts) => source!(Naming::ReservedPrefixes(texts)),
            Naming::Pattern(text) => source!(Naming::Pattern(text)),
            Naming::Lower => source!(Naming::Lower),
            Naming::Truncate => source!(Naming::Truncate),
            Naming::FirstCharset(text) => source!(Naming::FirstCharset(text)),
            Naming::LastCharset(text) => source!(Naming::LastCharset(text)),
            Naming::Forbidden(texts) => source!(Naming::Forbidden(texts)),
            Naming::OwnName => source!(Naming::OwnName),
        }
    }
}
