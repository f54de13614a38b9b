//! What a provider's own answers have shown about one release, as `probe` writes it under
//! `probed/`.

pub mod file;
pub mod name;
pub mod object;
pub mod setup;
pub mod upgrade;

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use schema_runtime::table::Kind;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use self::name::{Drawn, NameLimits};
use self::object::ProbedObject;
use self::upgrade::ProbedUpgrade;
use crate::source::{Source, Span};

pub const FOLDER: &str = "probed";

/// Whether a field at the top level is the `id` that the older SDK offers as an input, although
/// none takes it.
pub fn is_engine_id(name: &str, is_computed: bool) -> bool {
    name == "id" && is_computed
}

#[derive(Clone)]
pub struct Probed {
    pub source: Arc<Source>,
    pub provider: String,
    pub resources: BTreeMap<String, ProbedResource>,
}

impl Probed {
    pub fn span<T>(&self, fact: &Placed<T>) -> Span {
        Span::new(&self.source, fact.bytes.clone())
    }
}

/// A fact, and where its file has it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Placed<T> {
    pub value: T,
    #[serde(skip)]
    bytes: Range<usize>,
}

impl<T> From<T> for Placed<T> {
    fn from(value: T) -> Self {
        Placed { value, bytes: 0..0 }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ProbedResource {
    /// The provider stores an unset value as its empty or zero one.
    pub legacy_type_system: Option<Placed<bool>>,
    pub identity: Option<Placed<Vec<String>>>,
    pub object: ProbedObject,
    /// Sorted by the release that they start from.
    pub upgrades: Vec<Placed<ProbedUpgrade>>,
    pub constraints: Vec<Placed<ProbedConstraint>>,
    /// By path. An input that is not here lies below one that is `like` another, or that the probe
    /// did not enter.
    pub fields: BTreeMap<String, Placed<ProbedField>>,
}

impl ProbedResource {
    /// What was found of the upgrade from one release.
    pub fn upgrades_from(&self, release: &str) -> impl Iterator<Item = &ProbedUpgrade> {
        self.upgrades.iter().map(|placed| &placed.value).filter(move |each| each.from == release)
    }

    /// How many fields the provider has said something of, by a plan that changes them.
    pub fn count_of_verdicts(&self) -> usize {
        let verdicts = self.fields.values().map(|field| field.value.change);
        verdicts
            .filter(|verdict| !matches!(verdict, Verdict::Undecided | Verdict::ByMembers))
            .count()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ProbedConstraint {
    ConflictsWith([String; 2]),
    /// The first needs the second.
    RequiredWith([String; 2]),
    ExactlyOneOf(Vec<String>),
    AtLeastOneOf(Vec<String>),
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ProbedField {
    pub change: Verdict,
    /// The changes that replace, where only some do.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub when: Vec<Move>,
    /// Why it is undecided. Beside `when`, why the other changes are.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<Reason>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub default: Option<Json>,
    /// The provider fills it in, although the schema does not say so.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub computed: bool,
    /// The members of an enum.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub values: Vec<String>,
    /// The respellings that are proved to be no change.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub kinds: Vec<Respelling>,
    /// Those that the provider has ignored, with no proof. They are evidence, and no rule.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub ignores: Vec<Respelling>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<NameLimits>,
    /// Without it, `name` is only evidence.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub drawn: Option<Drawn>,
    /// The path of an equal block, whose members' facts hold for this one's too.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub like: Option<String>,
}

impl ProbedField {
    /// Whether some change to it may replace, for all that is known.
    pub fn is_in_doubt(&self) -> bool {
        self.change == Verdict::Undecided || self.reason.is_some()
    }
}

/// What the provider plans when a field changes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Replaces,
    Conditional,
    InPlace,
    /// The block is always there, once, so only its members change.
    ByMembers,
    #[default]
    Undecided,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reason {
    /// The provider answered with an error.
    PlanFailed,
    /// The provider ended, or gave no answer in time.
    Crashed,
    /// The provider planned no change.
    Suppressed,
    /// The provider replaces made-up state that does not change at all.
    Noisy,
    /// The field changed in place, but replaced beside other values, or one of its changes was
    /// refused without them.
    DependsOnOthers,
    /// The field has more values than were tried against each other.
    TooManyValues,
    TooDeep,
    /// The resource has too many fields, or has used up its calls.
    TooLarge,
}

impl Reason {
    pub fn describe(self) -> &'static str {
        match self {
            Reason::PlanFailed => "the provider refused to plan the change",
            Reason::Crashed => "the provider crashed or hung",
            Reason::Suppressed => "the provider planned no change",
            Reason::Noisy => "the provider replaces made-up state that does not change",
            Reason::DependsOnOthers => "it depends on other fields",
            Reason::TooManyValues => "it has more values than were tried",
            Reason::TooDeep => "it is nested too deeply",
            Reason::TooLarge => "the resource is too large",
        }
    }
}

/// A sort of change to one field.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Move {
    /// The field was unset, and gets a value.
    Set,
    Unset,
    /// One value takes the place of another.
    Edited,
    Increases,
    Decreases,
    /// A collection gains an element.
    Added,
    Removed,
    /// From the first value to the second.
    Between(Json, Json),
}

/// Another spelling of a value, for which the provider planned no change. Each has the name of its
/// kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Respelling {
    Case,
    Spaces,
    Trim,
    TrailingDot,
    TrailingSlash,
    Json,
    Order,
    IamPolicy,
    Xml,
    Yaml,
    Duration,
    Timestamp,
    Ip,
    SelfLink,
}

impl Respelling {
    pub fn kind(self) -> Kind<'static> {
        match self {
            Respelling::Case => Kind::Case,
            Respelling::Spaces => Kind::Spaces,
            Respelling::Trim => Kind::Trim,
            Respelling::TrailingDot => Kind::TrailingDot,
            Respelling::TrailingSlash => Kind::TrailingSlash,
            Respelling::Json => Kind::Json,
            Respelling::Order => Kind::Order,
            Respelling::IamPolicy => Kind::IamPolicy,
            Respelling::Xml => Kind::Xml,
            Respelling::Yaml => Kind::Yaml,
            Respelling::Duration => Kind::Duration,
            Respelling::Timestamp => Kind::Timestamp,
            Respelling::Ip => Kind::Ip,
            Respelling::SelfLink => Kind::SelfLink,
        }
    }
}
