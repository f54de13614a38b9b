//! What each side is to hold where a rule says that a difference is none.
//!
//! A bridged provider compares the inputs with the outputs. A native one, or the engine, compares
//! them with the old inputs. So two things must hold:
//!
//! - In a call, all three sides agree at such a place, and are as they came at any other.
//! - The stored inputs stay what the user last asked of the service: they gain neither what a rule
//!   has held back nor what the service has done. Else a later diff misses a change, or takes the
//!   service's doing for one to undo.

use std::collections::BTreeSet;

use schema_runtime::edit::{self, Action, Edit};
use schema_runtime::record::without_default_lists;
use schema_runtime::{Diff, Map, Occasion, Upgraded, Value, reconcile};

use super::exchange::Exchange;

/// Where native providers keep a copy of the last inputs, among the outputs.
const INPUTS_IN_STATE: &str = "__inputs";

/// The three sides of a call, in the table's names.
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
    /// The sides for a diff or an update, unless the rules cannot compare them.
    pub(super) fn respelled(&self, stored: &Upgraded, inputs: &Map) -> Option<Respelled> {
        let table = &self.rules.table;
        let written = as_sent(inputs);
        let diff = self.compare(stored, &written)?;
        let plain = self.compare_alone(stored, &stored.state, &written)?;
        let edits = table.reconcile_informed(
            &plain,
            &diff,
            reconcile::Sides { stored: &stored.state, written: &written },
        );

        let mut sides = Sides {
            state: stored.state.clone(),
            old_inputs: stored.inputs.clone(),
            inputs: inputs.clone(),
        };
        for edit in &edits {
            match edit.action {
                Action::SendWritten => edit.give_way(&mut sides.state, &written),
                Action::KeepStored(..) | Action::KeepAdded { .. } => {
                    edit.keep_in(&mut sides.inputs)
                }
            }
        }

        let sent = as_sent(&sides.inputs);
        let has_one_place =
            |edit: &&Edit| table.fixed_depth(&edit.written) == edit.written.hops().len();
        for old in old_inputs(&mut sides.state, &mut sides.old_inputs) {
            for edit in edits.iter().filter(|edit| !edit.is_addition()).filter(has_one_place) {
                edit.copy(&sides.inputs, old);
            }
            // The old inputs may have a spelling of their own, even where the other two sides
            // agree.
            for edit in self
                .edits_between(stored, old, &sent, &diff)
                .iter()
                .filter(|edit| !edit.is_addition())
            {
                edit.give_way(old, &sides.inputs);
            }
        }
        Some(Respelled { sides, diff, carried_over: fields_held_back(&edits) })
    }

    /// Puts the old input back for each change that a check is to ignore, and gives the top-level
    /// fields of those.
    pub(super) fn hold_back(&self, stored: &Upgraded, inputs: &mut Map) -> BTreeSet<String> {
        let written = as_sent(inputs);
        let (Some(old), Some(diff)) = (&stored.inputs, self.compare(stored, &written)) else {
            return BTreeSet::new();
        };
        let edits = self.edits_between(stored, old, &written, &diff);
        for edit in edits.iter().filter(|edit| edit.holds_back()) {
            edit.keep_in(inputs);
        }
        fields_held_back(&edits)
    }

    /// Takes what a rule excuses out of the inputs that a refresh has `read` from the service.
    pub(super) fn restore_written(&self, stored: &Upgraded, read: &mut Map) {
        let Some(written) = &stored.inputs else { return };
        let edits = self.edits_between(stored, read, &as_sent(written), &Diff::default());
        edit::restore_written(&edits, read, written);
    }

    /// The edits between two sets of inputs. A change that is `informed` by the whole record
    /// overrules a rule.
    fn edits_between(
        &self,
        stored: &Upgraded,
        old: &Map,
        written: &Map,
        informed: &Diff,
    ) -> Vec<Edit> {
        let old = &as_sent(old);
        let Some(diff) = self.compare_alone(stored, old, written) else { return Vec::new() };
        self.rules.table.reconcile(
            &diff,
            reconcile::Sides { stored: old, written },
            &informed.changed_locations(),
        )
    }

    /// Compares with `old` in the place of the record's state, and with no stored inputs.
    fn compare_alone(&self, stored: &Upgraded, old: &Map, written: &Map) -> Option<Diff> {
        let mut alone = stored.clone();
        alone.state = old.clone();
        alone.inputs = None;
        self.compare(&alone, written)
    }

    fn compare(&self, stored: &Upgraded, written: &Map) -> Option<Diff> {
        self.rules
            .table
            .compare(stored, &self.prepared(written.clone(), Occasion::Update(stored)))
            .ok()
    }
}

fn fields_held_back(edits: &[Edit]) -> BTreeSet<String> {
    let held_back = edits.iter().filter(|edit| edit.holds_back());
    held_back.map(|edit| edit.written.top_field().to_owned()).collect()
}

/// The inputs with the bridge's defaults, and without its lists of them.
fn as_sent(inputs: &Map) -> Map {
    without_default_lists(&Value::Map(inputs.clone())).as_map().cloned().unwrap_or_default()
}

fn old_inputs<'s>(
    state: &'s mut Map,
    stored: &'s mut Option<Map>,
) -> impl Iterator<Item = &'s mut Map> {
    let copy = state.get_mut(INPUTS_IN_STATE).map(Value::reveal_mut);
    stored.iter_mut().chain(if let Some(Value::Map(members)) = copy { Some(members) } else { None })
}
