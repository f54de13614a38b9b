//! A program with the state that the old release has for it, and would leave as it is.

use std::collections::BTreeSet;

use schema_engine::terraform::schema::Block;
use schema_runtime::Value;
use schema_runtime::table::Presence;

use super::Pair;
use super::trees::{each_single, put};
use crate::study::dialogue::{Failure, Record};
use crate::study::draft::elements;
use crate::study::identity::Created;

const MADE_UP_ID: &str = "probe-id";
const MOST_PLANS_TO_SETTLE: usize = 3;

pub(super) struct Specimen {
    pub(super) created: Created,
    pub(super) record: Record,
    pub(super) is_least: bool,
    /// The paths that the old release would change in its own state.
    pub(super) noise: BTreeSet<String>,
}

impl Specimen {
    /// Whether a real state would hold something else at `path`: what the service has chosen.
    pub(super) fn is_made_up(&self, path: &str, old: &Block) -> bool {
        self.noise.contains(path) || is_left_to_service(&self.created.planned, old, path)
    }
}

fn is_left_to_service(planned: &Value, block: &Block, path: &str) -> bool {
    let (name, rest) = path.split_once('.').unwrap_or((path, ""));
    let Some(member) = block.member(name) else { return false };
    let own = planned.get(name);
    // In a set, the older SDK plans what is unknown as empty.
    let is_computed_in_a_set = member.presence == Presence::Computed && own.is_nothing();
    if member.presence == Presence::Output || *own == Value::Unknown || is_computed_in_a_set {
        return true;
    }
    let Some(nested) = member.nested().filter(|_| !rest.is_empty()) else { return false };
    let mut inside = elements(own, nested).into_iter();
    inside.any(|element| is_left_to_service(element, &nested.block, rest))
}

impl Pair<'_, '_> {
    pub(super) fn specimens(&mut self, least: Created) -> Vec<Specimen> {
        self.complaint.clone_from(&least.complaint);
        let mut all = Vec::from_iter(self.specimen(least.clone(), None));
        if least.planned.is_null() {
            return all;
        }
        for changes in self.richer_programs() {
            let created = self.old.create(&changes);
            all.extend(self.specimen(created, Some(&least)));
        }
        all
    }

    fn specimen(&mut self, created: Created, least: Option<&Created>) -> Option<Specimen> {
        if created.planned.is_null() {
            return None;
        }
        let applied = created.record.clone().unwrap_or_default();
        let mut states = Vec::new();
        if created.is_whole() {
            // Most state has been refreshed, which turns unset values into empty ones.
            states.extend(self.old.refresh(&created, &applied).state);
            states.push(applied.state.clone());
        } else {
            states.push(completed_state(&created, least));
        }
        for state in states {
            match self.settled(state, &created.config) {
                Ok((state, noise)) => {
                    let record = applied.with_state(state);
                    return Some(Specimen { created, record, is_least: least.is_none(), noise });
                }
                Err(failure) => self.note(failure),
            }
        }
        None
    }

    /// The stub forgets values, and changes others. The old release's own plans put them back.
    fn settled(
        &mut self,
        mut state: Value,
        config: &Value,
    ) -> Result<(Value, BTreeSet<String>), Failure> {
        let block = self.old_block();
        let mut noise = BTreeSet::new();
        for plans in 1..=MOST_PLANS_TO_SETTLE {
            let forecast = self.old.study().forecast(&state, config)?;
            let replaces = !forecast.replacing.is_empty();
            let mut wrong = if replaces { forecast.replacing } else { forecast.changes };
            noise.extend(wrong.iter().map(|each| each.path.clone()));
            wrong.retain(|each| !each.planned.holds_unknown());
            if !replaces && (wrong.is_empty() || plans == MOST_PLANS_TO_SETTLE) {
                return Ok((state, noise));
            }
            wrong.iter().for_each(|each| put(&mut state, block, &each.path, &each.planned));
        }
        Err(Failure::Refused("the old release replaces its own state".to_owned()))
    }
}

/// The state of a create that has come to no end: what it has stored, or else what the `least` one
/// has stored for the same plan, or else what was planned.
fn completed_state(created: &Created, least: Option<&Created>) -> Value {
    let mut members = created.planned.as_map().cloned().unwrap_or_default();
    for (name, value) in &mut members {
        let alike = least.filter(|least| least.planned.get(name) == value);
        let records = [Some(created), alike].into_iter().flatten().flat_map(|each| &each.record);
        let mut stored = records.map(|record| record.state.get(name));
        if let Some(stored) = stored.find(|stored| !stored.is_null() && **stored != Value::Unknown)
        {
            *value = stored.clone();
        } else if name == "id" && *value == Value::Unknown {
            *value = MADE_UP_ID.into();
        }
    }
    let mut state = Value::Map(members);
    each_single(&mut state, &mut |single| {
        if *single == Value::Unknown {
            *single = Value::Null;
        }
    });
    state
}
