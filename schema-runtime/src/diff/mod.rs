//! The diff path: prepared inputs against upgraded state, by the schema.

mod additions;
mod collection;
mod conditions;
mod emptiness;
mod field;
mod fingerprint;
mod matching;
mod outcome;
mod replacement;
mod stand_in;
mod stored_inputs;
mod trail;
mod unordered;
mod verdicts;

use std::borrow::Cow;

pub(crate) use conditions::Judge;
pub(crate) use fingerprint::Fingerprinter;
pub use fingerprint::traits_of;
pub(crate) use outcome::Remedy;
pub use outcome::{Change, Diff, Ignored, KindName, Reason};
pub(crate) use stand_in::StandIn;
use stored_inputs::WrittenMembers;
use trail::{At, Trail};

use crate::context::Context;
use crate::edit::{Action, Edit};
use crate::prepared::Prepared;
use crate::problem::{Error, Problem};
use crate::table::{Field, Resource, Type};
use crate::upgrade::{Hashed, Upgraded};
use crate::value::{Map, NO_MEMBERS, Value, member};

impl Resource<'_> {
    /// Compares the inputs with the state. It fails on a secret that it must read and cannot, and
    /// on an update that a rule refuses.
    pub fn diff(&self, stored: &Upgraded, prepared: &Prepared) -> Result<Diff, Error> {
        self.compare(stored, prepared)?.unless_refused(prepared)
    }

    /// As [`Resource::diff`], for a caller who knows better whether this is an update.
    #[doc(hidden)]
    pub fn compare(&self, stored: &Upgraded, prepared: &Prepared) -> Result<Diff, Error> {
        let stored = &*self.unwrapped(stored);
        let old_context = Context([&stored.state, &stored.scope.0, &NO_MEMBERS]);
        let new_context = Context([&prepared.inputs, &prepared.scope.0, &stored.state]);
        let mut differ = Differ::new(self, old_context, new_context, &stored.hashed);
        differ.is_read_in_full = stored.is_read_in_full;
        let state = self.state_with_settings(stored, prepared);
        let written = stored.inputs.as_ref().map(WrittenMembers::Readable);
        differ.block(self.block, &state, &prepared.inputs, written, At::ROOT);
        let Differ { mut found, .. } = differ;
        found.refusals.dedup();
        if !found.changes.is_empty() || !found.kept.is_empty() {
            let mut secrets = stored.secrets.clone();
            secrets.merge(&prepared.secrets);
            [&*state, &prepared.inputs]
                .into_iter()
                .chain(&stored.inputs)
                .for_each(|side| secrets.note(side));
            for kept in &mut found.kept {
                if kept.stored.is_secret_in(&state) {
                    kept.action.conceal();
                }
            }
            for change in &mut found.changes {
                secrets.conceal_at(&change.location, &mut change.old);
                secrets.conceal_at(&change.location, &mut change.new);
            }
        }
        found.warnings = Error::gate(found.warnings)?;
        Ok(found)
    }

    /// Compares by kinds alone, and also lists what only the schema makes equal, such as the order
    /// of a set.
    pub(crate) fn compare_spellings(&self, old: &Map, new: &Map, settings: &Map) -> Diff {
        let old_context = Context([old, settings, &NO_MEMBERS]);
        let new_context = Context([new, settings, old]);
        let mut differ = Differ::new(self, old_context, new_context, &[]);
        differ.applies_rules = false;
        differ.lists_every_spelling = true;
        differ.block(self.block, old, new, None, At::ROOT);
        differ.found
    }

    /// Whether two values of `field` are equal by its kinds alone. Each comes with its resource's
    /// values.
    #[doc(hidden)]
    pub fn are_equivalent(
        &self,
        field: &Field<'_>,
        [old, new]: [(&Value, &Map); 2],
        settings: &Map,
    ) -> bool {
        let old_context = Context([old.1, settings, &NO_MEMBERS]);
        let new_context = Context([new.1, settings, &NO_MEMBERS]);
        equivalent(self, field, (old.0, old_context), (new.0, new_context)) == Some(true)
    }

    /// A stored field that is named like a setting takes it when unset, as an input does. Where the
    /// record states neither, a setting that the user did not write is not known to have
    /// changed.
    fn state_with_settings<'s>(&self, stored: &'s Upgraded, prepared: &Prepared) -> Cow<'s, Map> {
        let mut state = Cow::Borrowed(&stored.state);
        let is_unset = |value: &Value| value.is_null() || value.is_blank();
        for name in self.settings {
            let input = member(&prepared.inputs, name);
            if is_unset(member(&stored.state, name)) && !is_unset(input) {
                let supplied = prepared
                    .scope
                    .0
                    .get(*name)
                    .filter(|_| member(&prepared.raw_inputs, name).is_null());
                if let Some(setting) = stored.scope.0.get(*name).or(supplied) {
                    state.to_mut().insert((*name).to_owned(), setting.clone());
                }
            }
        }
        state
    }
}

/// Whether two values of `field` are equal under its rules. `None` if that cannot be decided.
pub(crate) fn equivalent(
    resource: &Resource<'_>,
    field: &Field<'_>,
    old: (&Value, Context<'_>),
    new: (&Value, Context<'_>),
) -> Option<bool> {
    let mut differ = Differ { applies_rules: false, ..Differ::new(resource, old.1, new.1, &[]) };
    let trail = Trail::field(None, field.name);
    differ.set_field(field, Sides { old: old.0, new: new.0, written: None }, At::ROOT.step(&trail));
    (differ.found.changes.is_empty() || !differ.undecided)
        .then_some(differ.found.changes.is_empty())
}

/// The values at one place.
#[derive(Clone, Copy)]
struct Sides<'v> {
    old: &'v Value,
    new: &'v Value,
    /// From the stored inputs, where the engine keeps them.
    written: Option<&'v Value>,
}

impl Sides<'_> {
    /// Whether nothing need be looked into. A block may have lost a member that only the stored
    /// inputs hold.
    fn are_plainly_same(&self, ty: Type<'_>) -> bool {
        self.old.same(self.new)
            && self.written.is_none_or(|written| !ty.holds_block() || written.same(self.new))
    }

    fn is_secret(&self) -> bool {
        self.old.is_secret() || self.new.is_secret() || self.written.is_some_and(Value::is_secret)
    }
}

/// What a comparison is for.
#[derive(Clone, Copy, PartialEq)]
enum Mode {
    /// To list each difference.
    Listing,
    /// To learn whether there is a change.
    Judging,
    /// To learn whether the old value has all that the new one says, as state has of the inputs
    /// that made it.
    Covering,
}

struct Differ<'d> {
    mode: Mode,
    resource: &'d Resource<'d>,
    old_context: Context<'d>,
    new_context: Context<'d>,
    hashed: &'d [Hashed],
    found: Diff,
    /// A change was reported only because equality could not be shown.
    undecided: bool,
    /// Equality goes by kinds alone. The rules on changes ask for it themselves.
    applies_rules: bool,
    /// See [`Resource::compare_spellings`].
    lists_every_spelling: bool,
    /// The elements at hand only look alike, so what the service did to one says nothing of the
    /// other.
    is_pairing_loose: bool,
    /// See [`Upgraded::read_in_full`].
    is_read_in_full: bool,
}

/// How much had been found when a comparison began.
#[derive(Clone, Copy)]
struct Start {
    changes: usize,
    ignored: usize,
    refusals: usize,
    kept: usize,
}

impl<'d> Differ<'d> {
    fn new(
        resource: &'d Resource<'d>,
        old_context: Context<'d>,
        new_context: Context<'d>,
        hashed: &'d [Hashed],
    ) -> Self {
        Differ {
            mode: Mode::Listing,
            resource,
            old_context,
            new_context,
            hashed,
            found: Diff::default(),
            undecided: false,
            applies_rules: true,
            lists_every_spelling: false,
            is_pairing_loose: false,
            is_read_in_full: false,
        }
    }

    /// Whether what the stored inputs lack is taken for the service's doing.
    fn excuses_the_unwritten(&self) -> bool {
        !self.is_read_in_full || self.mode == Mode::Covering
    }

    fn start(&self) -> Start {
        let Diff { changes, ignored, refusals, kept, .. } = &self.found;
        Start {
            changes: changes.len(),
            ignored: ignored.len(),
            refusals: refusals.len(),
            kept: kept.len(),
        }
    }

    fn forget_since(&mut self, start: Start) {
        self.found.changes.truncate(start.changes);
        self.found.ignored.truncate(start.ignored);
        self.found.refusals.truncate(start.refusals);
        self.found.kept.truncate(start.kept);
    }

    fn has_changed_since(&self, start: Start) -> bool {
        self.found.changes.len() > start.changes
    }

    fn change(&mut self, sides: Sides<'_>, at: At<'_>, replaces: bool) {
        self.found.changes.push(Change::new(at.location(), sides.old, sides.new, replaces));
    }

    fn ignore(&mut self, at: At<'_>, reasons: impl IntoIterator<Item = Reason>) {
        let location = at.location();
        let path = location.to_string();
        let reasons = reasons.into_iter().collect();
        self.found.ignored.push(Ignored { location, path, reasons, stored: at.stored_location() });
    }

    fn keep(&mut self, mut action: Action, sides: Sides<'_>, at: At<'_>) {
        if sides.old.is_secret() {
            action.conceal();
        }
        self.found.kept.push(Edit { written: at.location(), stored: at.stored_location(), action });
    }

    fn report(&mut self, problem: Problem) {
        self.undecided = true;
        if !self.found.warnings.contains(&problem) {
            self.found.warnings.push(problem);
        }
    }

    /// Whether `compare` finds no change. What it finds is dropped.
    fn agrees(&mut self, compare: impl FnOnce(&mut Self)) -> bool {
        let start = self.start();
        let mode = self.mode;
        if mode == Mode::Listing {
            self.mode = Mode::Judging;
        }
        compare(self);
        self.mode = mode;
        let agrees = !self.has_changed_since(start);
        self.forget_since(start);
        agrees
    }

    /// Reports all that was found since `start` as one entry for the whole value.
    fn collapse(&mut self, start: Start, sides: Sides<'_>, at: At<'_>) {
        let changes = self.found.changes.split_off(start.changes);
        let mut reasons: Vec<_> =
            self.found.ignored.drain(start.ignored..).flat_map(|each| each.reasons).collect();
        reasons.sort_unstable_by_key(|reason| (reason.word(), *reason));
        reasons.dedup();
        if !changes.is_empty() {
            self.change(sides, at, changes.iter().any(|change| change.replaces));
        } else if !reasons.is_empty() {
            self.ignore(at, reasons);
        }
    }
}
