//! The step for one desired resource and its record.

use std::collections::BTreeSet;
use std::mem::take;

use super::cohort::{Cohort, New, Old};
use super::step::{Action, Cause, PlanStep};
use crate::create::Occasion;
use crate::diff::Change;
use crate::identity::{Identity, Sameness};
use crate::path::Location;
use crate::prepared::Prepared;
use crate::problem::{Code, Error, Problem};
use crate::upgrade::Upgraded;
use crate::wording::listed;

/// What is to be decided: a desired resource, its record, and what another resource's step forces
/// on it.
#[derive(Clone, Copy)]
pub(super) struct Case {
    pub(super) new: usize,
    pub(super) old: Option<usize>,
    pub(super) forced: Option<Cause>,
}

pub(super) struct Decision {
    pub(super) step: PlanStep,
    /// The object that exists once the step has run.
    pub(super) identity: Identity,
    /// Whether that is the record's object.
    pub(super) sameness: Sameness,
    /// The step's problems, which may hold an error that leaves it as it is, such as a refusal to
    /// replace.
    pub(super) problems: Vec<Problem>,
}

impl Cohort<'_> {
    /// The same case always gets the same decision.
    pub(super) fn decide(&self, case: Case) -> Result<Decision, Error> {
        let new = &self.news[case.new];
        let Some(old) = case.old else {
            let (prepared, identity) = self.inputs(new, Occasion::Create)?;
            let mut step = PlanStep::new(self.resource.name, &new.desired.name, Action::Create);
            let problems = prepared.warnings.clone();
            step.attach(None, Some(prepared));
            return Ok(Decision { step, identity, sameness: Sameness::Different, problems });
        };
        self.keep_or_replace(
            new,
            &self.olds[old],
            self.upgrade(old, new.desired.all_secrets())?,
            case.forced,
        )
    }

    fn inputs(&self, new: &New<'_>, occasion: Occasion<'_>) -> Result<(Prepared, Identity), Error> {
        let mut prepared = self.prepare(new.position, occasion);
        prepared.warnings = Error::gate(prepared.warnings)?;
        let kept = match occasion {
            Occasion::Create => None,
            Occasion::Update(stored) | Occasion::Replace(stored) => Some(stored),
        };
        let identity = self.identity(&prepared, kept)?;
        Ok((prepared, identity))
    }

    fn keep_or_replace(
        &self,
        new: &New<'_>,
        old: &Old<'_>,
        upgraded: Upgraded,
        forced: Option<Cause>,
    ) -> Result<Decision, Error> {
        let resource = self.resource;
        let desired = new.desired;
        let (mut prepared, mut identity) = self.inputs(new, Occasion::Update(&upgraded))?;
        let mut diff = resource.compare(&upgraded, &prepared)?;
        let mut problems = take(&mut diff.warnings);

        let mut step = PlanStep::new(resource.name, &desired.name, Action::Same);
        step.changes = take(&mut diff.changes);
        step.ignored = take(&mut diff.ignored);
        step.record = Some(old.position);
        step.renamed_from = Some(old.record.name.clone()).filter(|name| *name != desired.name);
        let is_requested = self.request.asks_to_replace(desired);
        self.add_scope_changes(&old.identity, &identity, is_requested, &mut step.changes)?;
        let by_options = replacement_by_options(new, old, &mut step.changes)?;
        let causes = [
            is_requested.then_some(Cause::Requested),
            old.record.tainted.then_some(Cause::Tainted),
        ];
        step.cause = causes.into_iter().flatten().next().or(by_options).or(forced);

        // The diff knows more than identities do: digests, withheld defaults and what the stored
        // inputs left unset.
        let mut keeps_its_keys =
            !resource.keys_may_change(&step.changes.iter().map(Change::field).collect::<Vec<_>>());
        if step.cause.is_some() || step.changes.iter().any(|change| change.replaces) {
            let before = identity;
            (prepared, identity) = self.inputs(new, Occasion::Replace(&upgraded))?;
            keeps_its_keys &= resource.key_sameness(&before, &identity) == Sameness::Same;
            step.action = Action::Replace;
            // A program that drops the option may replace in the same run.
            if old.record.is_protected()
                && desired.options.as_ref().is_none_or(|options| options.protect)
            {
                problems.push(protected("replaced"));
            }
        } else {
            step.action = if step.changes.is_empty() { Action::Same } else { Action::Update };
            problems.append(&mut diff.refusals);
            diff.keep_in(&mut prepared.inputs);
        }
        if keeps_its_keys && resource.sameness(&old.identity, &identity) == Sameness::Different {
            identity = identity.with_keys_of(&old.identity);
        }
        // A record that was found under an unstated setting lends its own, which proves nothing.
        let is_lent = resource.key_sameness(&old.identity, &identity) == Sameness::Same
            && resource.key_sameness(&old.identity, &new.identity) == Sameness::SettingUnstated;
        let judged = if is_lent { &new.identity } else { &identity };
        let sameness = resource.sameness(&old.identity, judged);
        step.delete_first = step.action == Action::Replace
            && sameness != Sameness::Different
            && !old.record.retained;
        problems.extend(self.consequences(&step, old, judged));
        problems.append(&mut prepared.warnings);
        step.attach(Some(upgraded), Some(prepared));
        Ok(Decision { step, identity, sameness, problems })
    }

    fn add_scope_changes(
        &self,
        old: &Identity,
        new: &Identity,
        is_requested: bool,
        changes: &mut Vec<Change>,
    ) -> Result<(), Error> {
        for (setting, [old, new]) in self.resource.changed_settings(old, new) {
            let field = self.resource.block.field(setting);
            if field.is_none() && !is_requested {
                let message = format!(
                    "the provider setting `{setting}` has changed, which makes it another object"
                );
                return Err(Problem::error(Code::ScopeChanged, message)
                    .advice("if the setting is only respelled, spell it as the state does; if the object is to move, name it with `--replace`")
                    .into());
            }
            if !changes.iter().any(|change| change.path == setting) {
                // Nothing here says whether a setting is sensitive.
                let is_secret =
                    field.is_none_or(|field| field.sensitive) || old.is_secret() || new.is_secret();
                let [old, new] =
                    [old, new].map(|value| if is_secret { value.into_secret() } else { value });
                changes.push(Change::new(Location::default().field(setting), &old, &new, true));
            }
        }
        Ok(())
    }

    fn consequences(&self, step: &PlanStep, old: &Old<'_>, identity: &Identity) -> Vec<Problem> {
        let resource = self.resource;
        let retained = old.record.retained;
        // Keys that may be shared matter to a delete alone: a resource that stays is its own
        // record.
        let sameness = match step.action {
            Action::Replace => resource.sameness(&old.identity, identity),
            _ => resource.key_sameness(&old.identity, identity),
        };
        let mut found = Vec::new();
        let unknown =
            |consequence: &str| resource.identity_unknown(consequence, &old.identity, identity);
        match (step.action, sameness) {
            (Action::Replace, Sameness::Same) if old.identity.stays_taken && !retained => {
                found.push(self.name_reserved())
            }
            (Action::Replace, Sameness::Different) if old.identity.stays_taken && !retained => {
                found.push(self.name_stays_reserved())
            }
            (_, Sameness::Same | Sameness::Different) => {}
            (Action::Replace, _) if retained => {
                found.push(unknown("its replacement may be the same object"))
            }
            (Action::Replace, _) => {
                found.push(unknown(
                    "its replacement may be the same object, so the delete goes first",
                ));
                found.extend(old.identity.stays_taken.then(|| self.name_stays_reserved()));
            }
            (_, Sameness::SettingUnstated) => {
                let record = step
                    .renamed_from
                    .as_ref()
                    .map_or("its record".to_owned(), |name| format!("the record `{name}`"));
                found
                    .push(unknown(&format!("it is taken for {record}, but may be another object")));
            }
            _ => found.push(unknown("it may not be the object that is stored under its name")),
        }
        found.extend(
            (step.action == Action::Update)
                .then(|| self.replacement_unknown(&step.changes))
                .flatten(),
        );
        found
    }

    /// Why an update with these `changes` may really be a replacement, if it may.
    fn replacement_unknown(&self, changes: &[Change]) -> Option<Problem> {
        let resource = self.resource;
        if !resource.replacement_known {
            let message = "no rule lists all the fields that force its replacement, so this update may be one";
            let help = format!(
                "give `[resources.{}]` a `replace_on_change` list, empty if need be: \
                 with any wildcard rule's, it must be complete",
                resource.name
            );
            return Some(Problem::warning(Code::ReplacementUnknown, message).help(help));
        }
        let paths =
            BTreeSet::from_iter(changes.iter().flat_map(|change| resource.undecided_in(change)));
        let first = paths.first()?;
        let message = format!(
            "nothing says whether a change to {} replaces it, so this update may",
            listed(&paths)
        );
        let help = format!(
            "list it in `replace_on_change`, as `\"{first}\"` if it replaces and `\"!{first}\"` if not"
        );
        Some(Problem::warning(Code::ReplacementUnknown, message).help(help))
    }

    pub(super) fn name_reserved(&self) -> Problem {
        let message = format!(
            "its {} stays taken after the delete, so the create would fail",
            listed(self.resource.keys)
        );
        Problem::error(Code::NameReserved, message)
            .advice("give it another name, or leave the name out if one can be generated")
    }

    pub(super) fn name_stays_reserved(&self) -> Problem {
        let message = format!(
            "its {} stays taken after the delete, and cannot be created again",
            listed(self.resource.keys)
        );
        Problem::warning(Code::NameStaysReserved, message)
    }
}

/// Why the resource's own options replace it, if they do. Marks the changes that they replace it
/// for.
fn replacement_by_options(
    new: &New<'_>,
    old: &Old<'_>,
    changes: &mut [Change],
) -> Result<Option<Cause>, Problem> {
    let Some(options) = new.desired.options.as_ref().or(old.record.options.as_ref()) else {
        return Ok(None);
    };
    let mut cause = None;
    for change in changes.iter_mut().filter(|change| !change.replaces) {
        if options
            .replace_on_changes
            .iter()
            .any(|path| path.covers(&change.location, &change.old, &change.new))
        {
            change.replaces = true;
            cause = Some(Cause::ReplaceOnChanges);
        }
    }
    match old
        .record
        .options
        .as_ref()
        .map_or(Some(false), |stored| options.triggers_replacement(stored))
    {
        Some(true) => Ok(Some(Cause::ReplacementTrigger)),
        Some(false) => Ok(cause),
        None => Err(Problem::encrypted("replacementTrigger")),
    }
}

/// The engine would refuse the step.
pub(super) fn protected(outcome: &str) -> Problem {
    Problem::error(Code::Protected, format!("it would be {outcome}, but has the option `protect`"))
        .advice("undo the change, or take the option off with `pulumi state unprotect`")
}
