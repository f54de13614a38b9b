//! The `insensitive` kinds. Each that parses text has a file here.

mod azure_id;
mod dns_text;
mod duration;
mod iam_policy;
mod ip;
mod json;
pub(crate) mod namesakes;
mod quantity;
mod self_link;
pub mod short_for;
mod spelling;
mod text;
mod timestamp;
mod xml;
mod yaml;

pub(crate) use text::{Canonical, same_text};

pub use duration::time_limit;

use crate::hook::{Hook, NormaliseHook};
use crate::source::{Source, ToSource, source};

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
    /// Unset and `0`, or `false`, unless the field has a default of another value.
    Zero,
    /// The layout of an XML text.
    Xml,
    /// The layout of a YAML text.
    Yaml,
    /// The units of a Kubernetes quantity.
    Quantity,
    /// Quotes around the strings of a DNS text record.
    DnsText,
    /// As [`Kind::Json`], where each of the first paths has this JSON by default, and the arrays at
    /// the second have no order.
    JsonWith(&'a [(&'a str, &'a str)], &'a [&'a str]),
    /// A text, and a whole match of this regular expression followed by it. `{name}` is that field
    /// or setting.
    ShortFor(&'a str),
    /// Upper and lower case, within the one group of this regular expression.
    CaseIn(&'a str),
    /// A run of slashes, and one slash.
    RepeatedSlash,
    /// A map's entry that is `""`, and none.
    EmptyEntries,
    /// As [`Kind::Duration`], plus `d` for days, where a bare number has this unit.
    DurationIn(&'a str),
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
            Kind::Json | Kind::JsonWith(..) => "json",
            Kind::IamPolicy => "iam_policy",
            Kind::Duration | Kind::DurationIn(_) => "duration",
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
            Kind::Zero => "zero",
            Kind::Xml => "xml",
            Kind::Yaml => "yaml",
            Kind::Quantity => "quantity",
            Kind::DnsText => "dns_text",
            Kind::ShortFor(_) => "short_for",
            Kind::CaseIn(_) => "case_in",
            Kind::RepeatedSlash => "repeated_slash",
            Kind::EmptyEntries => "empty_entries",
        }
    }

    /// Whether it parses text, which a field can do in only one way.
    #[doc(hidden)]
    pub fn is_parser(&self) -> bool {
        match self {
            Kind::Json | Kind::JsonWith(..) | Kind::IamPolicy | Kind::Xml | Kind::Yaml => true,
            Kind::Duration | Kind::Timestamp | Kind::Ip | Kind::Quantity | Kind::DnsText => true,
            Kind::SelfLink | Kind::AzureId | Kind::ShortFor(_) | Kind::DurationIn(_) => true,
            Kind::Case | Kind::Spaces | Kind::Trim | Kind::TrailingDot | Kind::TrailingSlash => {
                false
            }
            Kind::Order | Kind::KeyCase | Kind::Empty | Kind::EmptyBlock | Kind::Zero => false,
            Kind::Keys(_) | Kind::Aliases(_) | Kind::Ignore(_) | Kind::Rust(_) => false,
            Kind::CaseIn(_) | Kind::RepeatedSlash | Kind::EmptyEntries => false,
        }
    }

    /// Whether it takes away something that means a different value to `parser`, as white space
    /// does in YAML.
    #[doc(hidden)]
    pub fn erases_meaning_of(&self, parser: &Kind<'_>) -> bool {
        match parser {
            Kind::Yaml => matches!(self, Kind::Spaces | Kind::Trim),
            Kind::Json | Kind::JsonWith(..) | Kind::IamPolicy | Kind::Xml | Kind::DnsText => {
                *self == Kind::Spaces
            }
            Kind::Quantity => matches!(self, Kind::Case | Kind::CaseIn(_)),
            _ => false,
        }
    }

    /// The one form of all equal texts. `None` for text that it cannot read, and where it has no
    /// such form.
    fn parse(&self, text: &str) -> Option<String> {
        match self {
            Kind::Json => json::canonical(text, &[], &[]),
            Kind::JsonWith(defaults, unordered) => json::canonical(text, defaults, unordered),
            Kind::IamPolicy => iam_policy::canonical(text),
            Kind::Xml => xml::canonical(text),
            Kind::Yaml => yaml::canonical(text),
            Kind::Duration => duration::canonical(text),
            Kind::DurationIn(unit) => duration::canonical_with_bare(text, unit),
            Kind::Timestamp => timestamp::canonical(text),
            Kind::Ip => ip::canonical(text),
            Kind::Quantity => quantity::canonical(text),
            Kind::DnsText => dns_text::canonical(text),
            Kind::SelfLink => self_link::canonical(text),
            Kind::AzureId => azure_id::canonical(text),
            Kind::Case | Kind::Spaces | Kind::Trim | Kind::TrailingDot | Kind::TrailingSlash => {
                None
            }
            Kind::Order | Kind::KeyCase | Kind::Empty | Kind::EmptyBlock | Kind::Zero => None,
            Kind::Keys(_)
            | Kind::Aliases(_)
            | Kind::Ignore(_)
            | Kind::Rust(_)
            | Kind::ShortFor(_) => None,
            Kind::CaseIn(_) | Kind::RepeatedSlash | Kind::EmptyEntries => None,
        }
    }

    /// The resource's other fields, or else the provider's settings, that a comparison reads.
    #[doc(hidden)]
    pub fn context_names(&self) -> Vec<&str> {
        if let Kind::ShortFor(pattern) = self {
            return short_for::names_in(pattern);
        }
        if *self == Kind::SelfLink { self_link::PLACE_NAMES.to_vec() } else { Vec::new() }
    }
}

impl<'a> ToSource<'a> for Kind<'a> {
    fn to_source(&self) -> Source<'a> {
        match *self {
            Kind::Case => source!(Kind::Case),
            Kind::Spaces => source!(Kind::Spaces),
            Kind::Trim => source!(Kind::Trim),
            Kind::TrailingDot => source!(Kind::TrailingDot),
            Kind::TrailingSlash => source!(Kind::TrailingSlash),
            Kind::Json => source!(Kind::Json),
            Kind::IamPolicy => source!(Kind::IamPolicy),
            Kind::Duration => source!(Kind::Duration),
            Kind::Timestamp => source!(Kind::Timestamp),
            Kind::Ip => source!(Kind::Ip),
            Kind::SelfLink => source!(Kind::SelfLink),
            Kind::AzureId => source!(Kind::AzureId),
            Kind::Order => source!(Kind::Order),
            Kind::KeyCase => source!(Kind::KeyCase),
            Kind::Empty => source!(Kind::Empty),
            Kind::EmptyBlock => source!(Kind::EmptyBlock),
            Kind::Keys(names) => source!(Kind::Keys(names)),
            Kind::Aliases(pairs) => source!(Kind::Aliases(pairs)),
            Kind::Ignore(pattern) => source!(Kind::Ignore(pattern)),
            Kind::Rust(hook) => source!(Kind::Rust(hook)),
            Kind::Zero => source!(Kind::Zero),
            Kind::Xml => source!(Kind::Xml),
            Kind::Yaml => source!(Kind::Yaml),
            Kind::Quantity => source!(Kind::Quantity),
            Kind::DnsText => source!(Kind::DnsText),
            Kind::JsonWith(defaults, unordered) => source!(Kind::JsonWith(defaults, unordered)),
            Kind::ShortFor(pattern) => source!(Kind::ShortFor(pattern)),
            Kind::CaseIn(pattern) => source!(Kind::CaseIn(pattern)),
            Kind::RepeatedSlash => source!(Kind::RepeatedSlash),
            Kind::EmptyEntries => source!(Kind::EmptyEntries),
            Kind::DurationIn(unit) => source!(Kind::DurationIn(unit)),
        }
    }
}
