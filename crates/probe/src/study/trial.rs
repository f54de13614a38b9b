//! Plans changes to made-up state, many at once where they do not confound each other.

use std::collections::BTreeSet;

use schema_overlay::probed::{Reason, Verdict};
use schema_runtime::Value;

use super::Study;
use super::dialogue::Failure;
use super::draft::{Side, values_at};
use super::fields::{FieldId, Slot};

/// The older SDK names it beside any real cause of a replacement.
const ID: &str = "id";

/// One change to one field.
#[derive(Clone)]
pub(super) struct Trial {
    pub(super) id: FieldId,
    pub(super) before: Slot,
    pub(super) after: Slot,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Outcome {
    Replaces,
    InPlace,
    Undecided(Reason),
}

#[derive(Clone)]
pub(super) struct Answer {
    pub(super) outcome: Outcome,
    /// The field's planned value, if there was a plan.
    pub(super) planned: Option<Value>,
}

struct Update {
    prior: Value,
    planned: Value,
    /// The paths that force a replacement. As for the engine, only those that differ count.
    blamed: BTreeSet<String>,
}

pub(super) fn is_within(path: &str, outer: &str) -> bool {
    path.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

fn unanswered(reason: Reason) -> Answer {
    Answer { outcome: Outcome::Undecided(reason), planned: None }
}

impl Study<'_, '_> {
    /// An answer for each of `trials`, of which no two are about one field, and none is inside
    /// another's block.
    pub(super) fn judge(&mut self, trials: &[Trial]) -> Vec<Answer> {
        match trials {
            [] => return Vec::new(),
            [only] => return vec![self.judge_alone(only)],
            _ => {}
        }
        let update = match self.update(trials) {
            Ok(update) => update,
            Err(Failure::GivenUp(reason)) => return vec![unanswered(reason); trials.len()],
            Err(Failure::Refused(_) | Failure::Crashed(_)) => return self.judge_in_halves(trials),
        };
        let is_blamed = |trial: &Trial| {
            update.blamed.iter().any(|path| is_within(&self.fields[trial.id].path, path))
        };
        let is_quiet = update.blamed.is_subset(&self.noise);
        if is_quiet && !trials.iter().any(is_blamed) {
            return trials.iter().map(|trial| self.unreplaced(trial, &update)).collect();
        }
        let is_named: Vec<_> = trials.iter().map(|trial| self.is_named(trial, &update)).collect();
        if !is_named.contains(&true) {
            return self.judge_in_halves(trials);
        }
        // A plan with a replacement in it says nothing sure of the other fields.
        let others: Vec<_> = trials
            .iter()
            .zip(&is_named)
            .filter(|(_, named)| !**named)
            .map(|(trial, _)| trial.clone())
            .collect();
        let mut of_others = self.judge(&others).into_iter();
        let mut answers = Vec::new();
        for (trial, is_named) in trials.iter().zip(is_named) {
            answers.extend(if is_named {
                Some(self.confirmed(trial, &update))
            } else {
                of_others.next()
            });
        }
        answers
    }

    fn judge_in_halves(&mut self, trials: &[Trial]) -> Vec<Answer> {
        trials.chunks(trials.len().div_ceil(2)).flat_map(|half| self.judge(half)).collect()
    }

    /// A block's path also stands for any member, where it is a set.
    fn is_named(&self, trial: &Trial, update: &Update) -> bool {
        update.blamed.contains(&self.fields[trial.id].path)
    }

    /// A field that has changed in place before may replace here only because of the others.
    fn confirmed(&mut self, trial: &Trial, update: &Update) -> Answer {
        if self.fields[trial.id].facts.change != Verdict::InPlace {
            return self.answer(Outcome::Replaces, trial, update);
        }
        match self.judge_alone(trial) {
            Answer { outcome: Outcome::InPlace, .. } => unanswered(Reason::DependsOnOthers),
            alone => alone,
        }
    }

    pub(super) fn judge_alone(&mut self, trial: &Trial) -> Answer {
        let attempt = |study: &mut Self| study.update(std::slice::from_ref(trial));
        let is_first = self.fields[trial.id].facts.change == Verdict::Undecided
            && self.fields[trial.id].facts.reason.is_none();
        let update =
            match if is_first { self.insist(Some(trial.id), attempt) } else { attempt(self) } {
                Ok(update) => update,
                Err(failure) => {
                    if let Failure::Refused(text) | Failure::Crashed(text) = &failure
                        && is_first
                    {
                        self.complaint.get_or_insert_with(|| {
                            format!("{}: {text}", self.fields[trial.id].path)
                        });
                    }
                    return unanswered(failure.reason());
                }
            };
        if update.blamed.is_empty() {
            return self.unreplaced(trial, &update);
        }
        if self.is_named(trial, &update) && !self.fields[trial.id].is_block() {
            return self.answer(Outcome::Replaces, trial, &update);
        }
        let noise = match self.noise_around(std::slice::from_ref(trial)) {
            Ok(noise) => noise,
            Err(failure) => return unanswered(failure.reason()),
        };
        let causes: Vec<_> = update.blamed.difference(&noise).collect();
        let is_drowned = noise.iter().any(|path| is_within(&self.fields[trial.id].path, path));
        if causes.iter().any(|path| *path != ID) {
            self.answer(Outcome::Replaces, trial, &update)
        } else if is_drowned || !causes.is_empty() {
            unanswered(Reason::Noisy)
        } else {
            self.unreplaced(trial, &update)
        }
    }

    fn unreplaced(&self, trial: &Trial, update: &Update) -> Answer {
        let is_planned = self.differs(&update.prior, &update.planned, &self.fields[trial.id].path);
        self.answer(
            if is_planned { Outcome::InPlace } else { Outcome::Undecided(Reason::Suppressed) },
            trial,
            update,
        )
    }

    fn answer(&self, outcome: Outcome, trial: &Trial, update: &Update) -> Answer {
        let planned = values_at(&update.planned, self.subject.block, &self.fields[trial.id].path);
        Answer { outcome, planned: Some(planned.first().copied().cloned().unwrap_or_default()) }
    }

    fn differs(&self, prior: &Value, planned: &Value, path: &str) -> bool {
        values_at(prior, self.subject.block, path) != values_at(planned, self.subject.block, path)
    }

    /// The paths for which the state before `trials` is replaced although nothing changes.
    pub(super) fn noise_around(&mut self, trials: &[Trial]) -> Result<BTreeSet<String>, Failure> {
        let idle: Vec<_> = trials
            .iter()
            .map(|trial| Trial { after: trial.before.clone(), ..trial.clone() })
            .collect();
        Ok(self.update(&idle)?.blamed)
    }

    /// As [`Study::judge_alone`], with the companions that the provider asks for. They are not
    /// kept.
    pub(super) fn judge_with_companions(&mut self, trial: &Trial) -> Outcome {
        let companions = self.fields[trial.id].inside.companions.clone();
        let outcome =
            match self.insist(Some(trial.id), |study| study.update(std::slice::from_ref(trial))) {
                Ok(_) => self.judge_alone(trial).outcome,
                Err(failure) => Outcome::Undecided(failure.reason()),
            };
        self.fields[trial.id].inside.companions = companions;
        outcome
    }

    /// `trials` in groups that the provider plans, less those that it refuses alone.
    pub(super) fn in_plannable_groups(&mut self, trials: &[Trial]) -> Vec<Vec<Trial>> {
        if trials.is_empty() {
            return Vec::new();
        }
        match self.update(trials) {
            Ok(_) => vec![trials.to_vec()],
            Err(Failure::Refused(_)) if trials.len() > 1 => trials
                .chunks(trials.len().div_ceil(2))
                .flat_map(|half| self.in_plannable_groups(half))
                .collect(),
            Err(_) => Vec::new(),
        }
    }

    fn update(&mut self, trials: &[Trial]) -> Result<Update, Failure> {
        let mut before = self.held.clone();
        trials.iter().for_each(|trial| before.set(&self.fields, trial.id, trial.before.clone()));
        let before = self.completed(before);
        let mut after = before.clone();
        let mut proposed = before.clone();
        for trial in trials {
            let field = &self.fields[trial.id];
            after.set(&self.fields, trial.id, trial.after.clone());
            // The engine proposes the stored value of a computed field that is unset.
            if trial.after != field.unset() || !field.is_computed() {
                proposed.set(&self.fields, trial.id, trial.after.clone());
            }
        }
        let [prior, proposed] =
            [before, proposed].map(|draft| draft.render(&self.fields, Side::State));
        let plan =
            self.dialogue.plan(&prior, &proposed, &after.render(&self.fields, Side::Config))?;
        let blamed = plan
            .blamed
            .into_iter()
            .filter(|path| self.differs(&prior, &plan.state, path))
            .collect();
        Ok(Update { prior, planned: plan.state, blamed })
    }
}
