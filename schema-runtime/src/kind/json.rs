//! `json`: layout, key order, escapes and the spelling of numbers; and by option, defaults and the
//! order of arrays.

use std::cmp::Reverse;

use super::namesakes;
use crate::value::{Map, Value};

pub(super) fn canonical(
    text: &str,
    defaults: &[(&str, &str)],
    unordered: &[&str],
) -> Option<String> {
    let mut document = document(text)?;
    // A default may be the parent of another, and an array is sorted by what the arrays inside it
    // have become.
    let mut defaults = defaults.to_vec();
    let mut unordered = unordered.to_vec();
    defaults.sort_by_key(|(path, _)| path.len());
    unordered.sort_by_key(|path| Reverse(path.len()));
    for (path, json) in defaults {
        let default = Value::from_literal_json(json).ok()?;
        at_path(&mut document, path, &|parent, name| {
            _ = parent.entry(name.to_owned()).or_insert(default.clone())
        });
    }
    for path in unordered {
        at_path(&mut document, path, &|parent, name| {
            if let Some(Value::List(items)) = parent.get_mut(name) {
                // The sort is stable, so elements of one name keep their order.
                items.sort_by_cached_key(|item| {
                    namesakes::name_of(item).ok_or_else(|| item.to_json())
                });
            }
        });
    }
    Some(document.to_json())
}

/// A lone number is no document. It is as likely a name or a version, where `1.10` is not `1.1`.
pub(super) fn document(text: &str) -> Option<Value> {
    Value::from_literal_json(text).ok().filter(|value| !matches!(value, Value::Number(_)))
}

/// Calls `edit` with each object that `path` leads to through any arrays, and the path's last name.
fn at_path(value: &mut Value, path: &str, edit: &dyn Fn(&mut Map, &str)) {
    match (value, path.split_once('.')) {
        (Value::List(items), _) => items.iter_mut().for_each(|item| at_path(item, path, edit)),
        (Value::Map(members), None) => edit(members, path),
        (Value::Map(members), Some((name, rest))) => {
            members.get_mut(name).into_iter().for_each(|member| at_path(member, rest, edit));
        }
        _ => {}
    }
}
