//! What each side is to hold where a rule says that a difference is none.
//!
//! A bridged provider compares the inputs with the outputs. A native one, or the engine, compares them with the old
//! inputs. So two things must hold:
//!
//! - In a call, all three sides agree at such a place, and are as they came at any other.
//! - The stored inputs stay what the user last asked of the service: they gain neither what a rule has held back nor
//!   what the service has done. Else a later diff misses a change, or takes the service's doing for one to undo.

use std::collections::BTreeSet;

use schema_runtime::internal::reveal_mut;
use schema_runtime::{Diff, Map, Upgraded, Value};

use super::exchange::Exchange;
use super::places::{Verdict, as_sent, without_outputs};

/// Where native providers keep a copy of the last inputs, among the outputs.
const INPUTS_IN_STATE: &str = "__inputs";

/// In the table's names.
#[derive(Clone, PartialEq)]
pub(super) struct Sides {
    pub(super) state: Map,
    pub(super) old_inputs: Option<Map>,
    pub(super) inputs: Map,
}

pub(super) struct Respelled {
    pub(super) sides: Sides,
    /// The runtime's own, of the sides as they came.
    pub(super) diff: Diff,
    /// The top-level fields whose inputs now hold a stored value that the program no longer has.
    pub(super) carried_over: BTreeSet<String>,
}

impl Exchange<'_> {
    /// For a diff or an update. `None` if the rules cannot compare the sides.
    pub(super) fn respelled(&self, stored: &Upgraded, inputs: &Map) -> Option<Respelled> {
        let diff = self.compare(stored, inputs)?;
        let mut sides = Sides {
            state: stored.state.clone(),
            old_inputs: stored.inputs.clone(),
            inputs: self.with_kept(&diff, inputs),
        };
        let mut carried_over = BTreeSet::new();
        for place in self.places(stored, &stored.state, inputs, &diff) {
            let mut value = place.value_in(if place.verdict == Verdict::OldGivesWay { inputs } else { &stored.state });
            match place.verdict {
                Verdict::Added(..) => continue,
                Verdict::OldGivesWay => place.set(&mut sides.state, &value),
                Verdict::Equal | Verdict::Kept => {
                    without_outputs(&mut value, place.ty);
                    place.set(&mut sides.inputs, &value);
                }
            }
            carried_over.extend((place.verdict == Verdict::Kept).then(|| place.outermost().to_owned()));
            old_inputs(&mut sides.state, &mut sides.old_inputs).for_each(|old| place.set(old, &value));
        }
        // The old inputs may have a spelling of their own, even where the other two sides agree.
        for old in old_inputs(&mut sides.state, &mut sides.old_inputs) {
            for place in self.places(stored, &as_sent(old), &sides.inputs, &diff) {
                if !matches!(place.verdict, Verdict::Added(..)) {
                    place.set(old, &place.value_in(&sides.inputs));
                }
            }
        }
        Some(Respelled { sides, diff, carried_over })
    }

    /// A real change to a collection must not take away what the service has added to it.
    fn with_kept(&self, diff: &Diff, inputs: &Map) -> Map {
        let mut all = inputs.clone();
        diff.keep_in(&mut all);
        for (name, value) in all.iter_mut().filter(|(name, value)| inputs.get(*name) != Some(value)) {
            self.rules.table.block().field(name).iter().for_each(|field| without_outputs(value, field.ty()));
        }
        all
    }

    /// For a check: puts the old input back for each change that is ignored, and gives the top-level fields of those.
    pub(super) fn hold_back(&self, stored: &Upgraded, inputs: &mut Map) -> BTreeSet<String> {
        let (Some(old), Some(diff)) = (&stored.inputs, self.compare(stored, inputs)) else { return BTreeSet::new() };
        let mut places = self.places(stored, &as_sent(old), inputs, &diff);
        places.retain(|place| place.verdict == Verdict::Kept);
        places.iter().for_each(|place| place.set(inputs, &place.value_in(old)));
        places.iter().map(|place| place.outermost().to_owned()).collect()
    }

    /// For a refresh, which has made the `read` inputs from what the service has: takes out of them what a rule excuses.
    pub(super) fn restore_written(&self, stored: &Upgraded, read: &mut Map) {
        let Some(written) = &stored.inputs else { return };
        for place in self.places(stored, &as_sent(read), written, &Diff::default()) {
            let mut value = place.value_in(read);
            match (&place.verdict, reveal_mut(&mut value)) {
                (Verdict::Added(keys, _), Value::Map(entries)) => entries.retain(|key, _| !keys.contains(key)),
                (Verdict::Added(_, added), Value::List(items)) => {
                    let mut positions = 0..;
                    items.retain(|_| positions.next().is_none_or(|position| !added.contains(&position)));
                }
                (Verdict::Added(..), _) => {}
                (Verdict::Equal | Verdict::Kept | Verdict::OldGivesWay, _) => value = place.value_in(written),
            }
            place.set(read, &value);
        }
    }
}

fn old_inputs<'s>(state: &'s mut Map, stored: &'s mut Option<Map>) -> impl Iterator<Item = &'s mut Map> {
    let copy = state.get_mut(INPUTS_IN_STATE).map(reveal_mut);
    stored.iter_mut().chain(if let Some(Value::Map(members)) = copy { Some(members) } else { None })
}
