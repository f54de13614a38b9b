//! Finds the other spellings for which the provider plans no change, and proves each: on three
//! values, in both directions, and beside each sibling.

use std::collections::BTreeMap;

use schema_engine::terraform::cty::CtyType;
use schema_overlay::probed::{Reason, Respelling, Verdict};
use schema_runtime::Value;

use super::Study;
use super::draft::Draft;
use super::fields::{Field, FieldId, Slot};
use super::spellings::{Spellings, hard_cases, series_of};
use super::trial::{Answer, Outcome, Trial};

/// A field has one parser at most, so a wider one comes before any that it includes.
const ALL: [Respelling; 14] = [
    Respelling::IamPolicy,
    Respelling::Yaml,
    Respelling::Xml,
    Respelling::Json,
    Respelling::SelfLink,
    Respelling::Duration,
    Respelling::Timestamp,
    Respelling::Ip,
    Respelling::Case,
    Respelling::Spaces,
    Respelling::Trim,
    Respelling::TrailingDot,
    Respelling::TrailingSlash,
    Respelling::Order,
];
const SUPPRESSED: Outcome = Outcome::Undecided(Reason::Suppressed);
const MOST_VALUES_OF_A_SIBLING: usize = 8;

/// Why a respelling that the provider has ignored once is no kind.
#[derive(PartialEq)]
enum Unproved {
    /// The provider has shown otherwise.
    Refuted,
    /// It could not be asked.
    Unfinished,
}

/// A field, and the values on which a respelling is tried.
type Attempt = (FieldId, Vec<Spellings>);

fn trial(id: FieldId, before: &Value, after: &Value) -> Trial {
    Trial { id, before: Slot::Value(before.clone()), after: Slot::Value(after.clone()) }
}

fn is_change(outcome: Outcome) -> bool {
    matches!(outcome, Outcome::InPlace | Outcome::Replaces)
}

/// Whether `respelling` could add anything to the kinds that the field has.
fn is_open(field: &Field<'_>, respelling: Respelling) -> bool {
    let kind = respelling.kind();
    let is_about_blanks = matches!(respelling, Respelling::Spaces | Respelling::Trim);
    let is_covered_by = |found: &Respelling| {
        found.kind().is_parser() && (kind.is_parser() || is_about_blanks)
            || *found == Respelling::Spaces && is_about_blanks
    };
    !field.facts.kinds.iter().any(is_covered_by)
}

impl Study<'_, '_> {
    pub(super) fn find_respellings(&mut self) {
        self.dialogue.renew();
        // A verdict shows that a value which really differs is planned as a change.
        let mut ids = self.fields.studied(|field| {
            field.facts.change != Verdict::Undecided
                || field.facts.reason == Some(Reason::DependsOnOthers)
        });
        ids.retain(|id| self.holds_text(*id) && !self.fields[*id].is_timeout());
        for respelling in ALL {
            let mut waiting: BTreeMap<_, _> = BTreeMap::new();
            for &id in &ids {
                // In a set each member needs a plan of its own, so only the likeliest is tried.
                let is_worth_it = respelling == Respelling::Case || !self.fields.is_in_a_set(id);
                if is_worth_it && is_open(&self.fields[id], respelling) {
                    waiting.insert(id, series_of(&self.fields[id], respelling).into_iter());
                }
            }
            loop {
                waiting.retain(|id, _| ids.contains(id) && is_open(&self.fields[*id], respelling));
                let next =
                    waiting.iter_mut().filter_map(|(id, series)| Some((*id, series.next()?)));
                let attempts: Vec<_> = next.collect();
                if attempts.is_empty() {
                    break;
                }
                for (id, series) in self.ignored_once(attempts, respelling, &mut ids) {
                    self.settle_respelling(id, &series, respelling);
                }
            }
        }
        for id in ids {
            self.fields[id].facts.kinds.sort_unstable();
        }
    }

    /// Those of the `attempts` whose first respelling the provider ignores. A field that crashes it
    /// leaves the `harmless` ones.
    fn ignored_once(
        &mut self,
        attempts: Vec<Attempt>,
        respelling: Respelling,
        harmless: &mut Vec<FieldId>,
    ) -> Vec<Attempt> {
        // Those that replace are kept apart, so that a plan of the others has no replacement in it.
        let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for attempt in attempts {
            let id = attempt.0;
            let alone = (self.fields.is_in_a_set(id) && !self.fields.is_large).then_some(id);
            groups.entry((alone, self.fields[id].facts.change)).or_default().push(attempt);
        }
        // A provider may store either case, and then ignores only the way there.
        let directions: &[[usize; 2]] =
            if respelling == Respelling::Case { &[[0, 1], [1, 0]] } else { &[[0, 1]] };
        let mut ignored = Vec::new();
        for mut group in groups.into_values() {
            for &[from, to] in directions {
                let first = |(id, series): &Attempt| trial(*id, &series[0][from], &series[0][to]);
                let answers = self.judge(&group.iter().map(first).collect::<Vec<_>>());
                for (attempt, answer) in std::mem::take(&mut group).into_iter().zip(answers) {
                    match answer.outcome {
                        SUPPRESSED => ignored.push(attempt),
                        Outcome::Undecided(Reason::Crashed) => {
                            harmless.retain(|id| *id != attempt.0)
                        }
                        _ => group.push(attempt),
                    }
                }
            }
        }
        ignored
    }

    fn settle_respelling(&mut self, id: FieldId, series: &[Spellings], respelling: Respelling) {
        let Ok(witness) = self.prove_on_values(id, series) else { return };
        let proof = self.prove_elsewhere(&witness, respelling);
        let field = &mut self.fields[id];
        // Whatever a provider overlooks, a password in another case is another password.
        let is_risky =
            field.member.sensitive && matches!(respelling, Respelling::Case | Respelling::Spaces);
        if proof.is_ok() && !is_risky {
            field.facts.kinds.push(respelling);
        } else if proof != Err(Unproved::Refuted) && !field.facts.ignores.contains(&respelling) {
            field.facts.ignores.push(respelling);
        }
    }

    /// Each value in both directions, with a control: a provider may compare a field with a
    /// sibling, or ignore whatever it cannot parse. Gives one of the trials that it has ignored.
    fn prove_on_values(&mut self, id: FieldId, series: &[Spellings]) -> Result<Trial, Unproved> {
        let mut witness = None;
        let mut has_control = false;
        for (position, [one, other]) in series.iter().enumerate() {
            let [different, _] = &series[(position + 1) % series.len()];
            for [stored, written] in [[one, other], [other, one]] {
                let control = self.ask(&trial(id, different, stored))?;
                if control.outcome == SUPPRESSED {
                    return Err(Unproved::Refuted);
                }
                has_control |= is_change(control.outcome);
                // The state has what the provider plans, which may be a spelling of its own.
                let planned =
                    control.planned.filter(|value| !value.is_null() && !value.holds_unknown());
                let respelled = trial(id, planned.as_ref().unwrap_or(stored), written);
                if self.ask(&respelled)?.outcome != SUPPRESSED {
                    return Err(Unproved::Refuted);
                }
                if respelled.before != respelled.after {
                    witness = Some(respelled);
                }
            }
        }
        witness.filter(|_| has_control).ok_or(Unproved::Refuted)
    }

    /// On the hard cases, and beside each sibling. A plan that the provider refuses says nothing.
    fn prove_elsewhere(&mut self, witness: &Trial, respelling: Respelling) -> Result<(), Unproved> {
        let id = witness.id;
        for [one, other] in hard_cases(&self.fields[id], respelling) {
            let forth = self.ask(&trial(id, &one, &other))?;
            if is_change(forth.outcome) && is_change(self.ask(&trial(id, &other, &one))?.outcome) {
                return Err(Unproved::Refuted);
            }
        }
        if let Some(longer) = with_another_end(witness)
            && self.ask(&longer)?.outcome == SUPPRESSED
        {
            return Err(Unproved::Refuted);
        }
        for sibling in self.fields.inside(self.fields[id].owner).members.clone() {
            for slot in settings_of(&self.fields[sibling]).into_iter().filter(|_| sibling != id) {
                self.held.set(&self.fields, sibling, slot);
                let answer = self.ask(witness);
                self.held = Draft::default();
                if is_change(answer?.outcome) {
                    return Err(Unproved::Refuted);
                }
            }
        }
        Ok(())
    }

    fn ask(&mut self, trial: &Trial) -> Result<Answer, Unproved> {
        let answer = self.judge_alone(trial);
        match answer.outcome {
            Outcome::Undecided(Reason::TooLarge | Reason::Crashed) => Err(Unproved::Unfinished),
            _ => Ok(answer),
        }
    }
}

/// Where one spelling only continues the other, the trial with a digit for that end. A provider
/// that ignores this too compares no more than the start.
fn with_another_end(witness: &Trial) -> Option<Trial> {
    let (Slot::Value(before), Slot::Value(after)) = (&witness.before, &witness.after) else {
        return None;
    };
    let continued = |start: &Value, whole: &Value| {
        let start = start.as_str()?;
        whole.as_str()?.starts_with(start).then(|| Value::from(format!("{start}1")))
    };
    let forth = continued(before, after).map(|longer| trial(witness.id, before, &longer));
    forth.or_else(|| continued(after, before).map(|longer| trial(witness.id, &longer, after)))
}

/// What a sibling is given, beside what it has in the least state.
fn settings_of(sibling: &Field<'_>) -> Vec<Slot> {
    let has_crashed = sibling.facts.reason == Some(Reason::Crashed);
    if !sibling.is_studied || sibling.is_timeout() || has_crashed {
        return Vec::new();
    }
    let mut slots = Vec::new();
    for value in sibling.facts.values.iter().take(MOST_VALUES_OF_A_SIBLING) {
        slots.push(Slot::Value(sibling.holding(&[value.as_str().into()])));
    }
    if sibling.member.plain_type() == Some(&CtyType::Bool) {
        slots.extend([sibling.usual(), sibling.other()]);
    } else if slots.is_empty() && !sibling.is_required() {
        slots.push(sibling.usual());
    }
    // The least state has a value for it.
    if sibling.is_computed() && !sibling.is_block() {
        slots.push(sibling.unset());
    }
    slots
}
