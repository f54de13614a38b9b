//! Errors and warnings. No message holds the content of a secret.

use std::fmt;

use crate::hop::Hop;
use crate::source::{Source, ToSource, source};

/// Whether a problem stops the work.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Severity {
    /// The work cannot be done.
    Error,
    /// The work is done, and deserves a look.
    Warning,
}

macro_rules! codes {
    ($($(#[$doc:meta])* $variant:ident = $text:literal,)*) => {
        /// What went wrong, in a form that programs can match on.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Code { $($(#[$doc])* $variant,)* }

        impl Code {
            /// Every code.
            pub const ALL: &[Code] = &[$(Code::$variant),*];

            /// The name in output and in an overlay's `allow`.
            pub const fn as_str(self) -> &'static str {
                match self { $(Code::$variant => $text,)* }
            }
        }

        impl<'a> ToSource<'a> for Code {
            fn to_source(&self) -> Source<'a> {
                match self { $(Code::$variant => source!(Code::$variant),)* }
            }
        }
    };
}

codes! {
    /// No field of a group is written.
    AtLeastOneOf = "at-least-one-of",
    /// Two fields that conflict are both written.
    Conflict = "conflict",
    /// Two desired resources are one real object.
    DuplicateIdentity = "duplicate-identity",
    /// Two resources of one type have one name.
    DuplicateName = "duplicate-name",
    /// A group has no written field, or more than one.
    ExactlyOneOf = "exactly-one-of",
    /// A rule needs a Rust function that is not linked.
    HookNotLinked = "hook-not-linked",
    /// A step depends on whether two resources are one object, which is not known.
    IdentityUnknown = "identity-unknown",
    /// A rule ignores a difference that may be the user's own edit.
    IgnoredInDoubt = "ignored-in-doubt",
    /// A state or desired document cannot be read.
    InvalidDocument = "invalid-document",
    /// A table holds text that the compiler would have refused.
    InvalidTable = "invalid-table",
    /// A delete and a create in an engine's plan look like one resource under two addresses.
    LikelyRename = "likely-rename",
    /// An engine replaces a resource for what looks like another spelling of one value.
    LikelyRespelling = "likely-respelling",
    /// A required input is unset.
    MissingRequired = "missing-required",
    /// No generated name meets the rule.
    NameInvalid = "name-invalid",
    /// A create needs an identity that a delete leaves taken.
    NameReserved = "name-reserved",
    /// A delete leaves its identity taken.
    NameStaysReserved = "name-stays-reserved",
    /// A generated name is longer than the rule allows.
    NameTooLong = "name-too-long",
    /// An engine replaces a resource for a difference that a rule says is none.
    NeedlessReplace = "needless-replace",
    /// State was written under a newer schema version than the table's.
    NewerState = "newer-state",
    /// A plan would delete or replace a resource that its engine protects.
    Protected = "protected",
    /// A `refuse` rule forbids these inputs, or this change.
    Refused = "refused",
    /// An engine would delete an object that another record keeps.
    RenameDeletesObject = "rename-deletes-object",
    /// An engine would delete the object that a replacement has just made.
    ReplaceDeletesObject = "replace-deletes-object",
    /// No rule says which of a resource's fields force a replacement.
    ReplacementUnknown = "replacement-unknown",
    /// A written field needs another that is unset.
    RequiredWith = "required-with",
    /// A provider setting that separates objects has changed.
    ScopeChanged = "scope-changed",
    /// A secret that must be read is encrypted.
    SecretEncrypted = "secret-encrypted",
    /// An engine would store a kept secret without its sensitive mark.
    SecretUnmarked = "secret-unmarked",
    /// Part of a document is left out of the plan.
    Skipped = "skipped",
    /// A name is not that of an input field.
    UnknownField = "unknown-field",
    /// A name is not that of a resource or a resource type.
    UnknownResource = "unknown-resource",
    /// A delete was skipped, and no record has taken its object over.
    UntrackedObject = "untracked-object",
    /// An upgrade refused the stored state.
    UpgradeFailed = "upgrade-failed",
    /// A value does not have its field's type.
    WrongType = "wrong-type",
}

impl Code {
    /// Whether only an engine's own plan gives it, so that no example can.
    #[doc(hidden)]
    pub fn is_about_engines_plan(self) -> bool {
        matches!(
            self,
            Code::IgnoredInDoubt
                | Code::LikelyRename
                | Code::LikelyRespelling
                | Code::NeedlessReplace
                | Code::RenameDeletesObject
                | Code::ReplaceDeletesObject
                | Code::SecretUnmarked
                | Code::UntrackedObject
        )
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

/// One error or warning.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Problem {
    /// Whether it stops the work.
    pub severity: Severity,
    /// What sort of problem it is.
    pub code: Code,
    /// What happened.
    pub message: String,
    /// What to do about it.
    pub help: Option<String>,
    /// What it is about, where a caller may have more to say on that.
    #[doc(hidden)]
    pub topic: Option<Topic>,
}

/// What a problem is about.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Topic {
    /// The generated name of the field at this path.
    Name(String),
    /// What the user wrote, or left out, at this place.
    Input(Vec<Hop>),
    /// A resource type that no table has.
    UncoveredType(String),
}

#[doc(hidden)]
impl Problem {
    pub fn error(code: Code, message: impl Into<String>) -> Self {
        Problem {
            severity: Severity::Error,
            code,
            message: message.into(),
            help: None,
            topic: None,
        }
    }

    pub fn warning(code: Code, message: impl Into<String>) -> Self {
        Problem { severity: Severity::Warning, ..Problem::error(code, message) }
    }

    pub fn help(self, help: impl Into<Option<String>>) -> Self {
        Problem { help: help.into(), ..self }
    }

    pub fn advice(self, help: &str) -> Self {
        self.help(help.to_owned())
    }

    pub(crate) fn about(self, topic: Topic) -> Self {
        Problem { topic: Some(topic), ..self }
    }

    pub(crate) fn encrypted(path: impl fmt::Display) -> Self {
        Problem::error(
            Code::SecretEncrypted,
            format!("`{path}` is an encrypted secret, and its content is needed"),
        )
        .advice("export the stack with `pulumi stack export --show-secrets`")
    }

    pub(crate) fn unlinked(hook: &str, safe_side: &str) -> Self {
        Problem::warning(
            Code::HookNotLinked,
            format!("`{hook}` is not linked here, so {safe_side}"),
        )
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.code, self.message)?;
        self.help.iter().try_for_each(|help| write!(f, " ({help})"))
    }
}

impl std::error::Error for Problem {}

/// Every problem that one call found.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Error {
    /// Never empty.
    pub problems: Vec<Problem>,
}

impl Error {
    /// Whether one of the problems has this code.
    pub fn has(&self, code: Code) -> bool {
        self.problems.iter().any(|problem| problem.code == code)
    }

    /// Fails if any of `problems` is an error, and else gives the warnings back.
    pub(crate) fn gate(problems: Vec<Problem>) -> Result<Vec<Problem>, Error> {
        if problems.iter().any(Problem::is_error) { Err(Error { problems }) } else { Ok(problems) }
    }
}

impl From<Problem> for Error {
    fn from(problem: Problem) -> Self {
        Error { problems: vec![problem] }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.problems.iter().map(Problem::to_string).collect::<Vec<_>>().join("\n"))
    }
}

impl std::error::Error for Error {}
