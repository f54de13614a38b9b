//! `json`: layout, key order, escapes and the spelling of numbers.

use crate::value::Value;

pub(super) fn canonical(text: &str) -> Option<String> {
    Some(Value::from_literal_json(text).ok()?.to_json())
}
