//! A key that is unset often stands for a value that the service knows, such as its default branch.
//! So two records whose keys differ only in that one leaves a key unset may be one object.

use std::collections::HashMap;

use schema_runtime::table::{Presence, Type};
use schema_runtime::{Code, Problem, Resource, Sameness, Value};

use super::{Search, Side};
use crate::hazard::{Concern, Hazard};
use crate::tables::own_table;

/// A type, one of its keys, the values of the others, and whether that one is set.
type Slot<'k> = (&'k str, &'k str, Vec<String>, bool);

impl Search<'_> {
    /// The warnings for those of `sides` that no other rule has paired.
    pub(super) fn apart_by_an_unset_key<'p>(&self, sides: &[Side<'p>]) -> Vec<Hazard<'p>> {
        let mut creates = HashMap::new();
        for side in sides.iter().filter(|side| !side.operation.deletes) {
            for slot in self.slots_of(side) {
                creates.entry(slot).or_insert(side.operation);
            }
        }

        let mut hazards = Vec::new();
        for side in sides.iter().filter(|side| side.operation.deletes) {
            let doomed = side.operation;
            let table = own_table(doomed, self.providers);
            for (type_name, key, others, is_set) in self.slots_of(side) {
                let Some(&heir) = creates.get(&(type_name, key, others, !is_set)) else { continue };
                let is_elsewhere = self.places.compare(table, doomed, heir).sameness
                    == Sameness::Different
                    || self.have_other_scopes(table, doomed, heir);
                if is_elsewhere || doomed.deletes_before(heir) {
                    continue;
                }
                let message = format!(
                    "`{}` is deleted, and `{}` is created with the same keys, but that only one sets `{key}`",
                    doomed.address, heir.address
                );
                let warning = Problem::warning(Code::LikelyRename, message);
                hazards.push(Hazard::new(
                    warning,
                    doomed,
                    Concern::Delete { heir, is_sure: false },
                ));
                break;
            }
        }
        hazards
    }

    /// One for each key that is a text which may be unset, and then has no value that is known.
    fn slots_of<'k>(&'k self, side: &'k Side<'_>) -> Vec<Slot<'k>> {
        let Some(table) = own_table(side.operation, self.providers) else { return Vec::new() };
        let keys = table.identity_keys();
        let value_of =
            |key: &str| side.values.get(key).filter(|value| !value.is_null() && !value.is_blank());
        let mut slots = Vec::new();
        for key in keys.iter().filter(|key| is_open(table, key)) {
            let others = keys.iter().filter(|other| *other != key);
            let others = others.filter(|other| !table.scope_settings().contains(other));
            let texts = others.map(|other| value_of(other).map(Value::to_json).unwrap_or_default());
            slots.push((table.name(), *key, texts.collect(), value_of(key).is_some()));
        }
        // A key that is nested or not yet known is for the identity to judge.
        let is_plain =
            |key: &&str| !key.contains('.') && !value_of(key).is_some_and(Value::holds_unknown);
        slots.retain(|_| {
            keys.iter().filter(|key| !table.scope_settings().contains(key)).all(is_plain)
        });
        slots
    }
}

fn is_open(table: &Resource<'_>, key: &str) -> bool {
    !table.scope_settings().contains(&key)
        && table.field(key).is_some_and(|field| {
            field.ty() == Type::String
                && field.presence() == Presence::Optional
                && field.default_value().is_none()
        })
}
