//! Looks again at each change that seems to be made in place, since a wrong "in place" hides a
//! replacement.

use schema_engine::terraform::cty::CtyType;
use schema_overlay::probed::{Move, Reason, Verdict};
use schema_runtime::Value;

use super::Study;
use super::draft::Draft;
use super::fields::{Field, FieldId, Slot};
use super::replacement::{Results, Tried, conclude, keeps_a_value};
use super::trial::{Outcome, Trial};

const DEPENDS: Outcome = Outcome::Undecided(Reason::DependsOnOthers);

fn is_partly_in_place(field: &Field<'_>) -> bool {
    matches!(field.facts.change, Verdict::InPlace | Verdict::Conditional) && !field.is_timeout()
}

fn is_flag(field: &Field<'_>) -> bool {
    field.member.plain_type() == Some(&CtyType::Bool)
}

impl Study<'_, '_> {
    /// The value that was refused may be the one that replaces, beside fields that the made-up
    /// state lacks.
    pub(super) fn retry_refused_steps(&mut self, results: &mut Results) {
        for id in self.fields.studied(is_partly_in_place) {
            let Some(all) = results.get_mut(&id) else { continue };
            for tried in all.iter_mut() {
                if !matches!(
                    tried.outcome,
                    Outcome::Undecided(Reason::PlanFailed | Reason::Crashed)
                ) {
                    continue;
                }
                if tried.outcome == Outcome::Undecided(Reason::PlanFailed) {
                    tried.outcome = self.judge_with_companions(&tried.trial);
                }
                if matches!(tried.outcome, Outcome::Undecided(why) if why != Reason::Suppressed) {
                    tried.outcome = DEPENDS;
                    self.doubt(
                        id,
                        format!("the provider would not plan {}", describe(&tried.step)),
                    );
                    break;
                }
            }
            conclude(&mut self.fields[id], all);
        }
    }

    /// Holds each flag at its other value, and changes the fields beside it again.
    pub(super) fn try_beside_flags(&mut self, results: &mut Results) {
        let flags = self.fields.studied(is_flag);
        if flags.is_empty() {
            return;
        }
        let mut of_flags = Vec::new();
        let mut of_others = Vec::new();
        let mut groups = Vec::new();
        let lacks_cause = |field: &Field<'_>| {
            field.facts.reason == Some(Reason::DependsOnOthers)
                && !self.doubts.contains_key(&field.path)
        };
        let is_open = |field: &Field<'_>| is_partly_in_place(field) || lacks_cause(field);
        for id in self.fields.studied(|field| is_open(field) && !field.is_block()) {
            let in_place =
                |tried: &&Tried| tried.outcome == Outcome::InPlace && keeps_a_value(&tried.step);
            let trial = results
                .get(&id)
                .into_iter()
                .flatten()
                .find(in_place)
                .map(|tried| tried.trial.clone());
            if lacks_cause(&self.fields[id]) {
                // It has replaced beside other changes, so only a plan of its own can blame a flag.
                groups.extend(trial.map(|trial| vec![trial]));
            } else if is_flag(&self.fields[id]) {
                // A flag that changes in the same plan could undo the one that is held.
                of_flags.extend(trial);
            } else {
                of_others.extend(trial);
            }
        }
        groups.extend(self.in_plannable_groups(&of_others));
        groups.extend(self.in_plannable_groups(&of_flags));

        for flag in flags {
            for id in self.replaced_beside(flag, &groups) {
                let all = results.entry(id).or_default();
                if let Some(tried) = all.iter().find(|tried| tried.outcome == Outcome::InPlace) {
                    all.push(Tried {
                        step: tried.step.clone(),
                        trial: tried.trial.clone(),
                        outcome: DEPENDS,
                    });
                }
                conclude(&mut self.fields[id], all);
                let Field { path, .. } = &self.fields[flag];
                self.doubt(
                    id,
                    format!("it replaces where `{path}` is {}", self.unusual_value(flag)),
                );
            }
        }
    }

    fn unusual_value(&self, flag: FieldId) -> bool {
        self.fields[flag].facts.default != Some(true.into())
    }

    fn replaced_beside(&mut self, flag: FieldId, groups: &[Vec<Trial>]) -> Vec<FieldId> {
        let owner = self.fields[flag].owner;
        let is_beside = |trial: &&Trial| {
            trial.id != flag
                && self.fields.outwards(trial.id).any(|id| self.fields[id].owner == owner)
        };
        let mut beside: Vec<Vec<Trial>> = Vec::new();
        for group in groups {
            beside.push(group.iter().filter(is_beside).cloned().collect());
        }
        if beside.iter().all(Vec::is_empty) {
            return Vec::new();
        }

        let value = Slot::Value(Value::Bool(self.unusual_value(flag)));
        self.held.set(&self.fields, flag, value);
        let mut replaced = Vec::new();
        // Where the flag alone is refused, each trial would be.
        if self.noise_around(&[]).is_ok() {
            for trials in beside {
                for (trial, answer) in trials.iter().zip(self.judge(&trials)) {
                    if answer.outcome == Outcome::Replaces || answer.outcome == DEPENDS {
                        replaced.push(trial.id);
                    }
                }
            }
        }
        self.held = Draft::default();
        replaced
    }

    fn doubt(&mut self, id: FieldId, cause: String) {
        self.doubts.entry(self.fields[id].path.clone()).or_insert(cause);
    }
}

fn describe(step: &Move) -> String {
    match step {
        Move::Set => "setting it".to_owned(),
        Move::Unset => "unsetting it".to_owned(),
        Move::Edited => "another value".to_owned(),
        Move::Increases => "an increase".to_owned(),
        Move::Decreases => "a decrease".to_owned(),
        Move::Added => "one more element".to_owned(),
        Move::Removed => "one element less".to_owned(),
        Move::Between(from, to) => format!("{to} after {from}"),
    }
}
