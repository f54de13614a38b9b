//! One step of a plan.

use std::fmt;
use std::sync::Arc;

use crate::diff::{Change, Ignored};
use crate::prepared::Prepared;
use crate::secrecy::{Secrets, StackSecrets};
use crate::source::{Source, ToSource};
use crate::upgrade::Upgraded;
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
    pub const ALL: &[Action] = &[
        Action::Same,
        Action::Create,
        Action::Update,
        Action::Replace,
        Action::Delete,
        Action::Forget,
    ];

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

impl<'a> ToSource<'a> for Action {
    fn to_source(&self) -> Source<'a> {
        let name = match *self {
            Action::Same => "Same",
            Action::Create => "Create",
            Action::Update => "Update",
            Action::Replace => "Replace",
            Action::Delete => "Delete",
            Action::Forget => "Forget",
        };
        // A table's file does not import it.
        Source::Variant("::schema_runtime::Action", name)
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
    /// The step is one half of a replacement that cannot run as one.
    SplitReplacement,
    /// A change is in its Pulumi option `replaceOnChanges`.
    ReplaceOnChanges,
    /// The Pulumi option `replacementTrigger` has changed.
    ReplacementTrigger,
    /// A resource in its Pulumi option `replaceWith` is replaced.
    ReplaceWith,
    /// The resource in its Pulumi option `deletedWith` is replaced.
    ReplacedWithParent,
    /// The resource in its Pulumi option `deletedWith` is deleted.
    DeletedWith,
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
            Cause::ReplaceOnChanges => "a change is in its `replaceOnChanges`",
            Cause::ReplacementTrigger => "its `replacementTrigger` has changed",
            Cause::ReplaceWith => "a resource in its `replaceWith` is replaced",
            Cause::ReplacedWithParent => "the resource in its `deletedWith` is replaced",
            Cause::DeletedWith => "it goes with the resource in its `deletedWith`",
        })
    }
}

/// What to do to one resource, and why. `Debug` prints it as [`PlanStep::redacted`].
#[derive(Clone)]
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
    pub(crate) secrets: Secrets,
    pub(crate) stack_secrets: Arc<StackSecrets>,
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
            secrets: Secrets::default(),
            stack_secrets: Arc::default(),
        }
    }

    /// Gives the step its values, in each of which a secret on any side is marked.
    pub(super) fn attach(&mut self, stored: Option<Upgraded>, wanted: Option<Prepared>) {
        let mut stored_inputs = None;
        if let Some(stored) = stored {
            self.secrets.merge(&stored.secrets);
            self.state = Some(stored.state);
            stored_inputs = stored.inputs;
        }
        if let Some(wanted) = wanted {
            self.secrets.merge(&wanted.secrets);
            self.inputs = Some(wanted.inputs);
            self.raw_inputs = Some(wanted.raw_inputs);
        }
        let sides = [&mut self.state, &mut stored_inputs, &mut self.inputs, &mut self.raw_inputs];
        self.secrets.spread(sides.into_iter().flatten());
        for change in &mut self.changes {
            self.secrets.conceal_at(&change.location, &mut change.old);
            self.secrets.conceal_at(&change.location, &mut change.new);
        }
    }

    /// The create of this replacement, for where the record is removed in a step of its own.
    pub(super) fn into_second_half(self) -> PlanStep {
        let create = PlanStep::new(&self.type_name, &self.name, Action::Create);
        let PlanStep { inputs, raw_inputs, changes, secrets, .. } = self;
        PlanStep {
            inputs,
            raw_inputs,
            changes,
            secrets,
            cause: Some(Cause::SplitReplacement),
            ..create
        }
    }

    /// The step as it may be printed: each value or path that quotes a secret is hidden too.
    ///
    /// The step itself leaves those unmarked, since a struct that holds an ID outside a `Secret`
    /// could not read it.
    #[must_use]
    pub fn redacted(&self) -> PlanStep {
        let mut step = self.clone();
        let Some(copies) = self.secrets.copies(&self.stack_secrets) else { return step };
        for side in [&mut step.state, &mut step.inputs, &mut step.raw_inputs].into_iter().flatten()
        {
            copies.conceal_members(side);
        }
        for change in &mut step.changes {
            copies.conceal(&mut change.old);
            copies.conceal(&mut change.new);
            change.location = change.location.before_key(|key| copies.are_in(key));
            change.path = change.location.to_string();
        }
        for ignored in &mut step.ignored {
            ignored.location = ignored.location.before_key(|key| copies.are_in(key));
            ignored.path = ignored.location.to_string();
        }
        step
    }
}

impl fmt::Debug for PlanStep {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let step = self.redacted();
        f.debug_struct("PlanStep")
            .field("type_name", &step.type_name)
            .field("name", &step.name)
            .field("action", &step.action)
            .field("cause", &step.cause)
            .field("record", &step.record)
            .field("renamed_from", &step.renamed_from)
            .field("delete_first", &step.delete_first)
            .field("changes", &step.changes)
            .field("ignored", &step.ignored)
            .field("state", &step.state)
            .field("inputs", &step.inputs)
            .field("raw_inputs", &step.raw_inputs)
            .finish()
    }
}
