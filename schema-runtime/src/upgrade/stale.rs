//! Whether an engine must store upgraded outputs. Pulumi resolves references in a record that is
//! the same from the old ones.

use crate::value::{Map, NO_MEMBERS, NULL, Value, member};

/// Whether a reference would read something else from the `stored` outputs than from the `upgraded`
/// ones.
pub fn are_outputs_stale(stored: &Map, upgraded: &Map) -> bool {
    // The engine and the bridge keep their own notes under such names.
    let is_output = |name: &str| !name.starts_with("__");
    let mut lost = Vec::new();
    for (name, value) in stored {
        if is_output(name) && !value.is_null() && !upgraded.contains_key(name) {
            lost.push(value);
        }
    }
    for (name, value) in upgraded.iter().filter(|(name, _)| is_output(name)) {
        let old = member(stored, name);
        // Providers drop and add empty values at will, so one counts only where it has come from
        // another name.
        let is_new = old.is_null() && !value.is_null() && !value.is_empty_collection();
        let is_renamed = is_new && lost.iter().any(|lost| lost.same(value) || !value.is_zero());
        if is_renamed || is_stale(old, value) {
            return true;
        }
    }
    false
}

fn is_stale(stored: &Value, upgraded: &Value) -> bool {
    let is_nothing = |value: &Value| !value.is_set() || value.is_zero();
    match upgraded.reveal() {
        _ if is_nothing(stored) && is_nothing(upgraded) => false,
        Value::Map(members) => are_outputs_stale(stored.as_map().unwrap_or(&NO_MEMBERS), members),
        Value::List(items) => {
            let stored = stored.as_list().unwrap_or_default();
            let is_stale_at =
                |(position, item)| is_stale(stored.get(position).unwrap_or(&NULL), item);
            stored.len() != items.len() || items.iter().enumerate().any(is_stale_at)
        }
        _ => !stored.same(upgraded),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_empty_value_is_stale_only_under_a_new_name() {
        let is_stale = |stored: &str, upgraded: &str| {
            let [stored, upgraded] = [stored, upgraded].map(|json| Value::from_json(json).unwrap());
            are_outputs_stale(stored.as_map().unwrap(), upgraded.as_map().unwrap())
        };
        for empty in [r#""""#, "false", "0"] {
            assert!(is_stale(&format!(r#"{{"old": {empty}}}"#), &format!(r#"{{"new": {empty}}}"#)));
            assert!(!is_stale("{}", &format!(r#"{{"new": {empty}}}"#)));
        }
    }
}
