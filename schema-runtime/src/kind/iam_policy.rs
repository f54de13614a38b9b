//! `iam_policy`: as `json`, plus list order, and a one-item list and its item.

use crate::value::Value;

pub(super) fn canonical(text: &str) -> Option<String> {
    let mut policy = Value::from_literal_json(text).ok()?;
    normalise(&mut policy);
    Some(policy.to_json())
}

fn normalise(value: &mut Value) {
    match value {
        Value::Map(members) => members.values_mut().for_each(normalise),
        // A policy has no list of lists, so nothing says what one would be equal to.
        Value::List(items) if items.iter().any(|item| item.as_list().is_some()) => {}
        Value::List(items) => {
            items.iter_mut().for_each(normalise);
            match items.as_mut_slice() {
                [only] => *value = std::mem::take(only),
                several => several.sort_by_cached_key(Value::to_json),
            }
        }
        _ => {}
    }
}
