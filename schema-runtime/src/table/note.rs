//! What only the tables of a served provider say.

use crate::source::{Source, ToSource, source};

/// One thing that the schema says of a field, or of the type itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Note<'a> {
    /// The field, or each of its elements, is one of these. A number is given by its digits.
    Values(&'a [&'a str]),
    /// Programs should no longer use it, for this reason, which may be empty.
    Deprecated(&'a str),
    /// An unset setting takes the first of these variables that is set.
    Environment(&'a [&'a str]),
    /// Every object has a value here.
    AlwaysSet,
    /// How long a call may take unless the program says, as in `1h30m`.
    Timeout(Phase, &'a str),
}

/// A call to the service that a program can give a time limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[allow(missing_docs)]
pub enum Phase {
    Create,
    Read,
    Update,
    Delete,
}

impl Phase {
    /// Every phase.
    pub const ALL: [Phase; 4] = [Phase::Create, Phase::Read, Phase::Update, Phase::Delete];

    /// Its key in a `timeouts` block.
    pub const fn name(self) -> &'static str {
        match self {
            Phase::Create => "create",
            Phase::Read => "read",
            Phase::Update => "update",
            Phase::Delete => "delete",
        }
    }
}

/// One key of an overlay's `[publish]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum About {
    /// What the provider is for.
    Description,
    /// Where Pulumi downloads the plugin from.
    DownloadUrl,
    /// The project's web page.
    Homepage,
    /// The options for Pulumi's SDK generators, as JSON.
    Language,
    /// The SPDX name of its licence.
    License,
    /// Who publishes it.
    Publisher,
    /// The URL of its source code.
    Repository,
    /// Its address in a Terraform program.
    Source,
}

impl<'a> ToSource<'a> for Note<'a> {
    fn to_source(&self) -> Source<'a> {
        match *self {
            Note::Values(values) => source!(Note::Values(values)),
            Note::Deprecated(message) => source!(Note::Deprecated(message)),
            Note::Environment(names) => source!(Note::Environment(names)),
            Note::AlwaysSet => source!(Note::AlwaysSet),
            Note::Timeout(phase, limit) => source!(Note::Timeout(phase, limit)),
        }
    }
}

impl<'a> ToSource<'a> for Phase {
    fn to_source(&self) -> Source<'a> {
        match self {
            Phase::Create => source!(Phase::Create),
            Phase::Read => source!(Phase::Read),
            Phase::Update => source!(Phase::Update),
            Phase::Delete => source!(Phase::Delete),
        }
    }
}

impl<'a> ToSource<'a> for About {
    fn to_source(&self) -> Source<'a> {
        match self {
            About::Description => source!(About::Description),
            About::DownloadUrl => source!(About::DownloadUrl),
            About::Homepage => source!(About::Homepage),
            About::Language => source!(About::Language),
            About::License => source!(About::License),
            About::Publisher => source!(About::Publisher),
            About::Repository => source!(About::Repository),
            About::Source => source!(About::Source),
        }
    }
}
