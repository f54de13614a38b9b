//! Names the edits to old state that end its damage. A difference that has no name here is real, and
//! is never repaired.

use schema_overlay::probed::Verdict;
use schema_overlay::probed::upgrade::{Cure, DigestName};
use schema_runtime::Value;

use super::Pair;
use super::forecast::Forecast;
use super::meeting::Meeting;
use super::trees::{Difference, put};
use crate::study::dialogue::Failure;
use crate::study::draft::values_at;

/// One cause may hide another.
const MOST_ROUNDS: usize = 4;

#[derive(Default)]
pub(super) struct Treatment {
    pub(super) replacing: Vec<Difference>,
    pub(super) updated: Vec<Difference>,
    pub(super) steps: Vec<Cure>,
    /// What still replaces after the steps.
    pub(super) unexplained: Vec<Difference>,
}

/// A step, and the difference that it ends.
#[derive(Clone)]
struct Remedy {
    step: Cure,
    difference: Difference,
    /// The field itself replaces, and not just a block around it.
    is_the_cause: bool,
}

impl Pair<'_, '_> {
    pub(super) fn treat(
        &mut self,
        meeting: &Meeting<'_>,
        state: Value,
    ) -> Result<Treatment, Failure> {
        let mut outlook = self.outlook(meeting, &state)?;
        let mut treatment = Treatment { updated: outlook.changes.clone(), ..Treatment::default() };
        let mut remedies: Vec<Remedy> = Vec::new();
        for _ in 0..MOST_ROUNDS {
            let mut more = self.remedies(meeting, &outlook);
            more.retain(|new| remedies.iter().all(|known| known.step.path() != new.step.path()));
            if more.is_empty() {
                break;
            }
            let replacing = more.iter().map(|remedy| &remedy.difference);
            treatment
                .replacing
                .extend(replacing.filter(|each| has(&outlook.replacing, each)).cloned());
            remedies.extend(more);
            outlook = self.outlook_after(meeting, &state, &remedies)?;
        }

        // A `fill` claims something of the object, so none stays that is not needed.
        for remedy in remedies.clone() {
            if remedy.is_the_cause || !matches!(remedy.step, Cure::Fill { .. }) {
                continue;
            }
            let mut others = remedies.clone();
            others.retain(|other| other.step != remedy.step);
            if self.outlook_after(meeting, &state, &others)?.replacing.len()
                == outlook.replacing.len()
            {
                treatment.replacing.retain(|each| each.path != remedy.difference.path);
                remedies = others;
            }
        }
        treatment.replacing.retain(|each| !has(&outlook.replacing, each));
        treatment.replacing.extend(outlook.replacing.iter().cloned());
        remedies.retain(|remedy| !has(&outlook.replacing, &remedy.difference));
        treatment.steps = remedies.into_iter().map(|remedy| remedy.step).collect();
        treatment.unexplained = outlook.replacing;
        Ok(treatment)
    }

    fn outlook_after(
        &mut self,
        meeting: &Meeting<'_>,
        state: &Value,
        remedies: &[Remedy],
    ) -> Result<Forecast, Failure> {
        let mut repaired = state.clone();
        for Remedy { difference, .. } in remedies {
            put(&mut repaired, self.new_block(), &difference.path, &difference.planned);
        }
        self.outlook(meeting, &repaired)
    }

    fn remedies(&mut self, meeting: &Meeting<'_>, outlook: &Forecast) -> Vec<Remedy> {
        let mut remedies: Vec<Remedy> = Vec::new();
        for difference in outlook.replacing.iter().chain(&outlook.changes) {
            let Some(step) = self.step_for(meeting, difference) else { continue };
            let facts = self.planned.fields.get(&difference.path);
            let is_fixed = facts.is_some_and(|placed| placed.value.change == Verdict::Replaces);
            // Any other new default is sent to the service in an update, which is a real change.
            let is_fitting = !matches!(step, Cure::Fill { .. })
                || has(&outlook.replacing, difference)
                || is_fixed && has(&outlook.changes, difference);
            if is_fitting && remedies.iter().all(|known| known.step.path() != step.path()) {
                let is_the_cause = is_fixed || outlook.blamed.contains(&difference.path);
                remedies.push(Remedy { step, difference: difference.clone(), is_the_cause });
            }
        }
        remedies
    }

    fn step_for(&mut self, meeting: &Meeting<'_>, difference: &Difference) -> Option<Cure> {
        let Difference { path, stored, planned } = difference;
        if let Some((stored, written)) = stored.as_str().zip(planned.as_str())
            && let Some((digest, trim)) = digest_between(stored, written)
        {
            return Some(Cure::Hashed { hashed: path.clone(), digest, trim });
        }
        if !values_at(&meeting.config, self.new_block(), path).is_empty() {
            None
        } else if stored.is_null() {
            Some(Cure::Fill {
                fill: path.clone(),
                value: self.new.study().constant(planned, None)?,
            })
        } else {
            (stored.is_blank() && planned.is_null())
                .then(|| Cure::EmptyToNull { empty_to_null: path.clone() })
        }
    }
}

fn has(all: &[Difference], one: &Difference) -> bool {
    all.iter().any(|each| each.path == one.path)
}

/// How `stored` is made from `text`, and whether that is trimmed first.
pub(super) fn digest_between(stored: &str, text: &str) -> Option<(DigestName, bool)> {
    let mut ways = DigestName::ALL.into_iter().flat_map(|digest| [(digest, false), (digest, true)]);
    ways.find(|(digest, trim)| digest.of(text, *trim) == stored)
}
