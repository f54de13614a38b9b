//! What a comparison has found.

use crate::edit::{Edit, Keeping};
use crate::location::Location;
use crate::prepared::Prepared;
use crate::problem::{Error, Problem};
use crate::table::{Field, Kind, Rule};
use crate::value::{Map, Value};

/// What differs between state and inputs.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Diff {
    /// The real changes.
    pub changes: Vec<Change>,
    /// The differences that a rule says are none.
    pub ignored: Vec<Ignored>,
    /// What deserves a look.
    pub warnings: Vec<Problem>,
    /// The errors of `refuse` rules, which hold if this is an update.
    #[doc(hidden)]
    pub refusals: Vec<Problem>,
    /// What `ignore_change`, `service_adds` and `service_raises` keep of the state.
    pub(crate) kept: Vec<Edit>,
}

impl Diff {
    /// Whether a change forces a replacement.
    pub fn replaces(&self) -> bool {
        self.changes.iter().any(|change| change.replaces)
    }

    /// What an update is to send: the inputs, with what `ignore_change`, `service_adds` and
    /// `service_raises` keep of the state. A replacement sends the inputs as they are, and an
    /// engine stores them as they are.
    pub fn inputs_for_update(&self, prepared: &Prepared) -> Map {
        let mut inputs = prepared.inputs.clone();
        self.keep_in(&mut inputs);
        inputs
    }

    /// Fails if this is an update, and a rule refuses it.
    #[doc(hidden)]
    pub fn unless_refused(self, prepared: &Prepared) -> Result<Diff, Error> {
        if !self.replaces() && !prepared.is_replacement {
            Error::gate(self.refusals.clone())?;
        }
        Ok(self)
    }

    /// The places of the real changes.
    #[doc(hidden)]
    pub fn changed_locations(&self) -> Vec<Location> {
        self.changes.iter().map(|change| change.location.clone()).collect()
    }

    /// Puts into `inputs` what an update keeps of the state.
    #[doc(hidden)]
    pub fn keep_in(&self, inputs: &mut Map) {
        for edit in &self.kept {
            edit.keep_in(inputs);
        }
    }
}

/// One real change.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Change {
    /// Where it is.
    pub location: Location,
    /// That place as it is shown, such as `subject[0].country`.
    pub path: String,
    /// The stored value.
    pub old: Value,
    /// The desired value.
    pub new: Value,
    /// Whether it forces a replacement.
    pub replaces: bool,
}

impl Change {
    pub(crate) fn new(location: Location, old: &Value, new: &Value, replaces: bool) -> Self {
        Change {
            path: location.to_string(),
            old: old.clone(),
            new: new.clone(),
            replaces,
            location,
        }
    }

    /// The path as tables spell it, as in `subject.country`.
    pub fn field(&self) -> String {
        self.location.path()
    }
}

/// One difference that a rule says is none.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ignored {
    /// Where it is among the inputs.
    pub location: Location,
    /// That place as it is shown, such as `subject[0].country`.
    pub path: String,
    /// Every rule that it took.
    pub reasons: Vec<Reason>,
    /// Where it is in the state.
    pub(crate) stored: Location,
}

impl Ignored {
    /// The path as tables spell it, as in `subject.country`.
    pub fn field(&self) -> String {
        self.location.path()
    }

    /// The reasons as they are shown, each once.
    pub fn words(&self) -> Vec<&'static str> {
        let mut words: Vec<_> = self.reasons.iter().map(|reason| reason.word()).collect();
        words.dedup();
        words
    }
}

/// The name of an `insensitive` kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct KindName(&'static str);

impl KindName {
    pub(crate) fn of(kind: &Kind<'_>) -> KindName {
        KindName(kind.name())
    }
}

/// Why a difference is none. A number is the rule's position among the field's rules of its key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Reason {
    /// A kind of the field makes the two equal.
    Kind(KindName),
    /// The provider stores an unset value as its empty or zero one, which is this kind for every
    /// field.
    LegacyTypes(KindName),
    /// The field is unset, and the stored value is its default or the service's.
    Default,
    /// The stored value is a digest of the written one.
    Digest,
    /// The stored inputs show that an order or a repeat is the service's doing.
    StoredInputs,
    /// Another field has the value, by `stands_for`.
    StandsFor,
    /// An `ignore_change` holds the change back.
    IgnoredChange(usize),
    /// An `ignore_change` with only a `from` says that the stored value says nothing.
    Placeholder(usize),
    /// The service has added it, by `service_adds`.
    ServiceAdds(usize),
    /// The service has raised it, by `service_raises`.
    ServiceRaises(usize),
}

impl Reason {
    pub(crate) fn kind(kind: &Kind<'_>) -> Reason {
        Reason::Kind(KindName::of(kind))
    }

    /// The reason that the rule at `index` among those of `field` gives, if it ignores anything.
    pub(crate) fn of_rule(field: &Field<'_>, index: usize) -> Option<Reason> {
        let rule = &field.rules[index];
        let position =
            field.rules[..index].iter().filter(|earlier| earlier.name() == rule.name()).count();
        Some(match rule {
            Rule::IgnoreChange(change) if change.is_only_from() => Reason::Placeholder(position),
            Rule::IgnoreChange(_) => Reason::IgnoredChange(position),
            Rule::ServiceAdds(_) => Reason::ServiceAdds(position),
            Rule::ServiceRaises(..) => Reason::ServiceRaises(position),
            Rule::StandsFor(..) => Reason::StandsFor,
            Rule::Refuse(..) => return None,
        })
    }

    /// Its word in an overlay, or else `stored inputs`.
    pub fn word(self) -> &'static str {
        match self {
            Reason::Kind(KindName(name)) | Reason::LegacyTypes(KindName(name)) => name,
            Reason::Default => "defaults",
            Reason::Digest => "hashed",
            Reason::StoredInputs => "stored inputs",
            Reason::StandsFor => "stands_for",
            Reason::IgnoredChange(_) | Reason::Placeholder(_) => "ignore_change",
            Reason::ServiceAdds(_) => "service_adds",
            Reason::ServiceRaises(_) => "service_raises",
        }
    }

    /// Which of the field's rules under its [word](Reason::word) it is.
    #[doc(hidden)]
    pub fn position(self) -> usize {
        match self {
            Reason::IgnoredChange(position)
            | Reason::Placeholder(position)
            | Reason::ServiceAdds(position)
            | Reason::ServiceRaises(position) => position,
            _ => 0,
        }
    }

    /// Whether the user has surely changed nothing. Behind a stored value that says nothing, they
    /// may have.
    #[doc(hidden)]
    pub fn proves_no_change(self) -> bool {
        !matches!(self, Reason::StoredInputs | Reason::Placeholder(_))
    }

    /// Whether it takes the user's own edit for none, unless what they last wrote is known.
    pub(crate) fn needs_written_value(self) -> bool {
        matches!(self, Reason::Placeholder(_) | Reason::ServiceAdds(_) | Reason::ServiceRaises(_))
    }

    pub(crate) fn remedy(self) -> Remedy {
        match self {
            Reason::Default | Reason::LegacyTypes(_) => Remedy::LeaveToProvider,
            Reason::Digest | Reason::Placeholder(_) => Remedy::SendWritten,
            Reason::Kind(_) | Reason::StandsFor | Reason::StoredInputs => {
                Remedy::Keep(Keeping::Spelling)
            }
            Reason::ServiceAdds(_) | Reason::ServiceRaises(_) => {
                Remedy::Keep(Keeping::ServicesDoing)
            }
            Reason::IgnoredChange(_) => Remedy::Keep(Keeping::IgnoredChange),
        }
    }
}

/// How a provider is kept from seeing a difference. A later variant outweighs an earlier one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Remedy {
    /// The provider knows its defaults, and what it stores for unset. Where it plans a change
    /// there, it has a reason.
    LeaveToProvider,
    Keep(Keeping),
    SendWritten,
}
