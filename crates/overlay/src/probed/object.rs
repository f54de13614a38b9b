//! What applies against the stub have shown of the object that a resource stands for.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Placed, Respelling};

/// The facts that need applies. All are `None` where the provider has only planned.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ProbedObject {
    pub named_by: Option<Placed<NamedBy>>,
    /// The provider's settings that are a part of its address.
    pub scope: Option<Placed<Vec<String>>>,
    /// By key, the respellings for which the provider sends the same requests.
    pub key_kinds: Option<Placed<BTreeMap<String, Vec<Respelling>>>>,
    /// The keys whose update writes to another object, and leaves the old one.
    pub relocated_by: Option<Placed<Vec<String>>>,
    /// The shape of its `id`, where that is a path whose fixed segments a service takes in any case.
    pub id_like: Option<Placed<String>>,
    /// The rest is evidence, and never a rule by itself.
    pub second_create: Option<Placed<SecondCreate>>,
    pub shared: Option<Placed<Sharing>>,
    pub soft_delete: Option<Placed<SoftDelete>>,
}

impl ProbedObject {
    pub fn verdict(&self) -> Option<NamedBy> {
        self.named_by.as_ref().map(|placed| placed.value)
    }
}

/// What gives the object its address, or why that is not known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum NamedBy {
    Inputs,
    Service,
    /// The provider makes up a part of it each time.
    Provider,
    /// A part of it is read from another object.
    Lookup,
    /// The inputs name an object to which each of several resources may add.
    Several,
    /// No input moves it.
    Nothing,
    NoObject,
    NotCreated,
    InputFailed,
    Hole,
    TooLarge,
}

impl NamedBy {
    /// Whether it shows that equal inputs need not be one object.
    pub fn refutes_keys(self) -> bool {
        matches!(self, NamedBy::Service | NamedBy::Several | NamedBy::NoObject)
    }

    /// Whether the study has come to no end, which says nothing of the object.
    pub fn is_inconclusive(self) -> bool {
        matches!(
            self,
            NamedBy::NotCreated | NamedBy::InputFailed | NamedBy::Hole | NamedBy::TooLarge
        )
    }

    pub fn describe(self) -> &'static str {
        match self {
            NamedBy::Inputs => "the inputs name the object",
            NamedBy::Service => "the service assigns the address",
            NamedBy::Provider => "the provider makes up the address",
            NamedBy::Lookup => "the address has a value that is looked up",
            NamedBy::Several => "several resources can add to one object",
            NamedBy::Nothing => "no input moves the address",
            NamedBy::NoObject => "the service is asked about no object",
            NamedBy::NotCreated => "no create succeeded",
            NamedBy::InputFailed => "an input that may be a key could not be varied",
            NamedBy::Hole => "a part of the address is unexplained",
            NamedBy::TooLarge => {
                "the resource is too large, or the provider kept crashing or sleeping"
            }
        }
    }
}

/// What a create does where its object is there already.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum SecondCreate {
    /// The provider looks first, and fails.
    Refuses,
    LeftToService,
    Overwrites,
    /// It leaves the elements that were there.
    Adds,
}

/// The object to which several resources may add.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sharing {
    pub keys: Vec<String>,
    /// A flag, and the value with which one resource owns the whole object.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unless: Option<(String, bool)>,
}

/// A sign that a deleted object keeps its name.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum SoftDelete {
    WritesNothing,
    /// A read takes an object in the state `DELETED` for gone.
    DeletedState,
    RecoveryWindow,
}
