//! One step of a plan.

use std::fmt;

use crate::diff::{Change, Ignored};
use crate::value::Map;

/// What a step does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Action {
    /// Nothing, though the record may get a new name.
    Same,
    /// Makes a new object.
    Create,
    /// Changes the object in place.
    Update,
    /// Makes a new object and deletes the old one.
    Replace,
    /// Deletes the object.
    Delete,
    /// Drops the record and leaves the object.
    Forget,
}

impl Action {
    /// Every action.
    pub const ALL: &[Action] =
        &[Action::Same, Action::Create, Action::Update, Action::Replace, Action::Delete, Action::Forget];

    /// The word for it in output and in examples.
    pub const fn as_str(self) -> &'static str {
        match self {
            Action::Same => "same",
            Action::Create => "create",
            Action::Update => "update",
            Action::Replace => "replace",
            Action::Delete => "delete",
            Action::Forget => "forget",
        }
    }
}

impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

/// Why a step is taken, where its changes do not say.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cause {
    /// The record is tainted.
    Tainted,
    /// The caller asked for the replacement.
    Requested,
    /// The record is deposed.
    Deposed,
    /// The engine never deletes this object.
    Retained,
    /// A resource that stays is the same object.
    SharedIdentity,
    /// It is one half of a replacement that cannot run as one step.
    SplitReplacement,
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Cause::Tainted => "it is tainted",
            Cause::Requested => "its replacement was asked for",
            Cause::Deposed => "it is deposed",
            Cause::Retained => "the engine never deletes it",
            Cause::SharedIdentity => "a resource that stays is the same object",
            Cause::SplitReplacement => "its replacement runs as two steps",
        })
    }
}

/// What to do to one resource, and why.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PlanStep {
    /// The resource's type.
    pub type_name: String,
    /// Its logical name.
    pub name: String,
    /// What to do.
    pub action: Action,
    /// Why, where the changes do not say.
    pub cause: Option<Cause>,
    /// The position among the stored records of the one that this step acts on.
    pub record: Option<usize>,
    /// The name that the record had, if it was another.
    pub renamed_from: Option<String>,
    /// A replacement must delete before it creates.
    pub delete_first: bool,
    /// The real changes.
    pub changes: Vec<Change>,
    /// The differences that a rule says are none.
    pub ignored: Vec<Ignored>,
    /// The upgraded state.
    pub state: Option<Map>,
    /// What to send: see [`Prepared::inputs`](crate::Prepared::inputs).
    pub inputs: Option<Map>,
    /// See [`Prepared::raw_inputs`](crate::Prepared::raw_inputs).
    pub raw_inputs: Option<Map>,
}

impl PlanStep {
    pub(super) fn new(type_name: &str, name: &str, action: Action) -> Self {
        PlanStep {
            type_name: type_name.to_owned(),
            name: name.to_owned(),
            action,
            cause: None,
            record: None,
            renamed_from: None,
            delete_first: false,
            changes: Vec::new(),
            ignored: Vec::new(),
            state: None,
            inputs: None,
            raw_inputs: None,
        }
    }
}
