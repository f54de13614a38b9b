//! Whether an engine must store upgraded outputs. Pulumi resolves references in a record that is the same from the old ones.

use crate::value::{Map, NO_MEMBERS, NULL, Value, member};

/// Whether a reference would read something else from the `stored` outputs than from the `upgraded` ones.
pub fn are_outputs_stale(stored: &Map, upgraded: &Map) -> bool {
    // The engine and the bridge keep their own notes under such names.
    let mut outputs = upgraded.iter().filter(|(name, _)| !name.starts_with("__"));
    outputs.any(|(name, value)| is_stale(member(stored, name), value))
}

fn is_stale(stored: &Value, upgraded: &Value) -> bool {
    let is_nothing = |value: &Value| !value.is_set() || value.is_zero();
    match upgraded.reveal() {
        _ if is_nothing(stored) && is_nothing(upgraded) => false,
        Value::Map(members) => are_outputs_stale(stored.as_map().unwrap_or(&NO_MEMBERS), members),
        Value::List(items) => {
            let stored = stored.as_list().unwrap_or_default();
            let is_stale_at = |(position, item)| is_stale(stored.get(position).unwrap_or(&NULL), item);
            stored.len() != items.len() || items.iter().enumerate().any(is_stale_at)
        }
        _ => !stored.same(upgraded),
    }
}
