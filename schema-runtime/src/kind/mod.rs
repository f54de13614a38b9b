//! The `insensitive` kinds. Each that parses text has a file here.

mod azure_id;
mod duration;
mod iam_policy;
mod ip;
mod json;
mod self_link;
mod spelling;
mod text;
mod timestamp;

pub(crate) use text::{Canonical, same_text};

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

    /// Whether it parses text, which a field can do in only one way.
    #[doc(hidden)]
    pub fn is_parser(&self) -> bool {
        self.parser().is_some()
    }

    /// Gives the one form of all equal texts, or `None` for text that it cannot read.
    fn parser(&self) -> Option<fn(&str) -> Option<String>> {
        match self {
            Kind::Json => Some(json::canonical),
            Kind::IamPolicy => Some(iam_policy::canonical),
            Kind::Duration => Some(duration::canonical),
            Kind::Timestamp => Some(timestamp::canonical),
            Kind::Ip => Some(ip::canonical),
            Kind::SelfLink => Some(self_link::canonical),
            Kind::AzureId => Some(azure_id::canonical),
            Kind::Case | Kind::Spaces | Kind::Trim | Kind::TrailingDot | Kind::TrailingSlash => None,
            Kind::Order | Kind::KeyCase | Kind::Empty | Kind::EmptyBlock => None,
            Kind::Keys(_) | Kind::Aliases(_) | Kind::Ignore(_) | Kind::Rust(_) => None,
        }
    }

    /// The resource's other fields, or else the provider's settings, that a comparison reads.
    pub(crate) fn context_names(&self) -> Vec<&str> {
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
        }
    }
}
