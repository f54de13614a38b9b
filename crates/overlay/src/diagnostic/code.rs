//! The codes of diagnostics.

use schema_runtime::Code as RuntimeCode;

macro_rules! codes {
    ($($variant:ident = $text:literal,)*) => {
        /// `docs/diagnostics.md` says what each means.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Code { $($variant,)* Runtime(RuntimeCode) }

        impl Code {
            /// All but the runtime's.
            pub const OWN: &[Code] = &[$(Code::$variant,)*];

            pub const fn as_str(self) -> &'static str {
                match self { $(Code::$variant => $text,)* Code::Runtime(code) => code.as_str() }
            }
        }
    };
}

codes! {
    AlreadyOptional = "already-optional",
    AmbiguousRule = "ambiguous-rule",
    ContradictsProvider = "contradicts-provider",
    DeadRule = "dead-rule",
    ErasesValue = "erases-value",
    ExampleFailed = "example-failed",
    IdentityReplaces = "identity-replaces",
    ImpossibleName = "impossible-name",
    InvalidProbed = "invalid-probed",
    InvalidSchema = "invalid-schema",
    InvalidValue = "invalid-value",
    Io = "io",
    LooseGuard = "loose-guard",
    MissingFeature = "missing-feature",
    MissingKey = "missing-key",
    NewerFormat = "newer-format",
    NotGenerated = "not-generated",
    NotIsolated = "not-isolated",
    NotProbed = "not-probed",
    ProbeFailed = "probe-failed",
    RuleMisfit = "rule-misfit",
    Stale = "stale",
    Syntax = "syntax",
    TooLarge = "too-large",
    UncheckedName = "unchecked-name",
    UnclassifiedField = "unclassified-field",
    UnguardedFill = "unguarded-fill",
    UnguardedStep = "unguarded-step",
    UnhandledChange = "unhandled-change",
    UnknownKey = "unknown-key",
    UnknownRelease = "unknown-release",
    UpgradeDamage = "upgrade-damage",
    Usage = "usage",
    WeakGuard = "weak-guard",
    WrongFile = "wrong-file",
}

impl Code {
    pub const UNKNOWN_FIELD: Code = Code::Runtime(RuntimeCode::UnknownField);
    pub const UNKNOWN_RESOURCE: Code = Code::Runtime(RuntimeCode::UnknownResource);

    /// The warnings about a resource, which its `allow` can silence.
    pub const ALLOWABLE: &[Code] = &[
        Code::AlreadyOptional,
        Code::ContradictsProvider,
        Code::ErasesValue,
        Code::IdentityReplaces,
        Code::LooseGuard,
        Code::UncheckedName,
        Code::UnclassifiedField,
        Code::UnguardedFill,
        Code::UnhandledChange,
        Code::UpgradeDamage,
        Code::Runtime(RuntimeCode::HookNotLinked),
        Code::Runtime(RuntimeCode::IdentityUnknown),
        Code::Runtime(RuntimeCode::IgnoredInDoubt),
        Code::Runtime(RuntimeCode::NameStaysReserved),
        Code::Runtime(RuntimeCode::NewerState),
        Code::Runtime(RuntimeCode::ReplacementUnknown),
    ];
}
