//! The step for one desired resource and its record.

use super::cohort::{Cohort, Old};
use super::{Action, Cause, PlanStep, route};
use crate::create::{Occasion, Prepared};
use crate::diff::Change;
use crate::identity::{Identity, Sameness};
use crate::path::Location;
use crate::problem::{Code, Error, Problem, listed};
use crate::secrecy::Marks;
use crate::upgrade::Upgraded;
use crate::value::Map;

pub(super) struct Decision {
    pub(super) step: PlanStep,
    pub(super) old: Option<usize>,
    /// The object that exists once the step has run.
    pub(super) identity: Identity,
    /// Whether that is the record's object.
    pub(super) sameness: Sameness,
}

impl Cohort<'_> {
    pub(super) fn decide(&mut self, new: usize, old: Option<usize>) -> Option<Decision> {
        let desired = self.news[new].desired;
        let mut warnings = Vec::new();
        let decision = match old {
            Some(old) => self.keep_or_replace(new, old, &mut warnings),
            None => self.create(new, &mut warnings),
        };
        self.report(&desired.name, warnings);
        self.unless_failed(&desired.name, decision)
    }

    /// The inputs for `occasion`, which were prepared already if that is what the namesake suggested.
    fn prepared(&self, new: usize, old: Option<usize>, occasion: Occasion<'_>) -> Result<(Prepared, Identity), Error> {
        let new = &self.news[new];
        let kept = old.map(|old| &self.olds[old].upgraded);
        if old == new.namesake && !matches!(occasion, Occasion::Replace(_)) {
            Error::gate(new.prepared.warnings.clone())?;
            return Ok((new.prepared.clone(), new.identity.clone()));
        }
        let prepared = self.resource.prepare(new.desired, occasion, &self.options.seed)?;
        let identity = self.resource.desired_identity(&prepared, kept)?;
        Ok((prepared, identity))
    }

    fn create(&self, new: usize, warnings: &mut Vec<Problem>) -> Result<Decision, Error> {
        let (prepared, identity) = self.prepared(new, None, Occasion::Create)?;
        let mut step = PlanStep::new(self.resource.name, &self.news[new].desired.name, Action::Create);
        attach(&mut step, None, prepared, warnings);
        Ok(Decision { step, old: None, identity, sameness: Sameness::Different })
    }

    fn keep_or_replace(&self, new: usize, old_at: usize, warnings: &mut Vec<Problem>) -> Result<Decision, Error> {
        let (resource, desired, old) = (self.resource, self.news[new].desired, &self.olds[old_at]);
        let (mut prepared, mut identity) = self.prepared(new, Some(old_at), Occasion::Update(&old.upgraded))?;
        let diff = resource.diff(&old.upgraded, &prepared)?;
        warnings.extend(diff.warnings);

        let mut step = PlanStep::new(resource.name, &desired.name, Action::Same);
        (step.changes, step.ignored, step.record) = (diff.changes, diff.ignored, Some(old.position));
        step.renamed_from = Some(old.record.name.clone()).filter(|name| *name != desired.name);
        let requested = self.options.replace.iter().any(|request| route::names(request, desired));
        step.cause = requested.then_some(Cause::Requested).or(old.record.tainted.then_some(Cause::Tainted));
        self.add_scope_changes(&old.identity, &identity, requested, &mut step.changes)?;

        // The diff knows more than identities do: digests, withheld defaults and what the stored inputs left unset.
        let mut keeps_its_keys = !resource.keys_may_change(&step.changes.iter().map(Change::field).collect::<Vec<_>>());
        if step.cause.is_some() || step.changes.iter().any(|change| change.replaces) {
            let before = identity;
            (prepared, identity) = self.prepared(new, Some(old_at), Occasion::Replace(&old.upgraded))?;
            keeps_its_keys &= resource.key_sameness(&before, &identity) == Sameness::Same;
            step.action = Action::Replace;
        } else if !step.changes.is_empty() {
            step.action = Action::Update;
        }
        if keeps_its_keys && resource.sameness(&old.identity, &identity) == Sameness::Different {
            identity = identity.with_keys_of(&old.identity);
        }
        // A record that was found under an unstated setting lends its own, which proves nothing.
        let found_by = &self.news[new].identity;
        let is_lent = resource.key_sameness(&old.identity, &identity) == Sameness::Same
            && resource.key_sameness(&old.identity, found_by) == Sameness::SettingUnstated;
        let judged = if is_lent { found_by } else { &identity };
        let sameness = resource.sameness(&old.identity, judged);
        step.delete_first = step.action == Action::Replace && sameness != Sameness::Different && !old.record.retained;
        warnings.extend(self.consequences(&step, old, judged));
        attach(&mut step, Some(&old.upgraded), prepared, warnings);
        Ok(Decision { step, old: Some(old_at), identity, sameness })
    }

    fn add_scope_changes(
        &self,
        old: &Identity,
        new: &Identity,
        requested: bool,
        changes: &mut Vec<Change>,
    ) -> Result<(), Error> {
        for (setting, [old, new]) in self.resource.changed_settings(old, new) {
            let field = self.resource.block.field(setting);
            if field.is_none() && !requested {
                let message = format!("the provider setting `{setting}` has changed, which makes it another object");
                return Err(Problem::error(Code::ScopeChanged, message)
                    .advice("if the setting is only respelled, spell it as the state does; if the object is to move, name it with `--replace`")
                    .into());
            }
            if !changes.iter().any(|change| change.path == setting) {
                // Nothing here says whether a setting is sensitive.
                let is_secret = field.is_none_or(|field| field.sensitive) || old.is_secret() || new.is_secret();
                let [old, new] = [old, new].map(|value| if is_secret { value.into_secret() } else { value });
                changes.push(Change::new(Location::default().field(setting), &old, &new, true));
            }
        }
        Ok(())
    }

    fn consequences(&self, step: &PlanStep, old: &Old<'_>, identity: &Identity) -> Vec<Problem> {
        let (resource, retained) = (self.resource, old.record.retained);
        // Keys that may be shared matter to a delete alone: a resource that stays is its own record.
        let sameness = match step.action {
            Action::Replace => resource.sameness(&old.identity, identity),
            _ => resource.key_sameness(&old.identity, identity),
        };
        let mut found = Vec::new();
        let unknown = |consequence: &str| resource.identity_unknown(consequence, &old.identity, identity);
        match (step.action, sameness) {
            (Action::Replace, Sameness::Same) if resource.soft_delete && !retained => found.push(self.name_reserved()),
            (Action::Replace, Sameness::Different) if resource.soft_delete && !retained => {
                found.push(self.name_stays_reserved())
            }
            (_, Sameness::Same | Sameness::Different) => {}
            (Action::Replace, _) if retained => found.push(unknown("its replacement may be the same object")),
            (Action::Replace, _) => {
                found.push(unknown("its replacement may be the same object, so the delete goes first"));
                found.extend(resource.soft_delete.then(|| self.name_stays_reserved()));
            }
            (_, Sameness::SettingUnstated) => {
                let record =
                    step.renamed_from.as_ref().map_or("its record".to_owned(), |name| format!("the record `{name}`"));
                found.push(unknown(&format!("it is taken for {record}, but may be another object")));
            }
            _ => found.push(unknown("it may not be the object that is stored under its name")),
        }
        if step.action == Action::Update && !resource.replacement_known {
            let message = "no rule lists all the fields that force its replacement, so this update may be one";
            let help = format!(
                "give `[resources.{}]` a `replace_on_change` list, empty if need be: \
                 with any wildcard rule's, it must be complete",
                resource.name
            );
            found.push(Problem::warning(Code::ReplacementUnknown, message).help(help));
        }
        found
    }

    pub(super) fn name_reserved(&self) -> Problem {
        let message =
            format!("its {} stays taken after the delete, so the create would fail", listed(self.resource.keys));
        Problem::error(Code::NameReserved, message)
            .advice("give it another name, or leave the name out if one can be generated")
    }

    pub(super) fn name_stays_reserved(&self) -> Problem {
        let message =
            format!("its {} stays taken after the delete, and cannot be created again", listed(self.resource.keys));
        Problem::warning(Code::NameStaysReserved, message)
    }
}

/// Gives the step its values, in each of which a secret on any side is hidden.
pub(super) fn attach(step: &mut PlanStep, stored: Option<&Upgraded>, prepared: Prepared, warnings: &mut Vec<Problem>) {
    warnings.extend(prepared.warnings);
    step.state = stored.map(|stored| stored.state.clone());
    (step.inputs, step.raw_inputs) = (Some(prepared.inputs), Some(prepared.raw_inputs));
    hide_secrets(step, stored.and_then(|stored| stored.inputs.as_ref()));
}

/// Hides in each side of the step what is secret in any, or in one of `other_sides`.
pub(super) fn hide_secrets<'v>(step: &mut PlanStep, other_sides: impl IntoIterator<Item = &'v Map>) {
    let mut marks = Marks::of(other_sides);
    step.state.iter().chain(&step.inputs).for_each(|side| marks.note_members(side));
    for side in [&mut step.state, &mut step.inputs, &mut step.raw_inputs].into_iter().flatten() {
        marks.apply_to_members(side);
    }
}
