//! One hook of each sort.

use schema_runtime::{Map, Value};

pub(crate) fn digits_only(value: &Value) -> Value {
    value.as_str().map_or(value.clone(), |text| {
        text.chars().filter(char::is_ascii_digit).collect::<String>().into()
    })
}

pub(crate) fn leaves_premium(old: &Value, _new: &Value) -> bool {
    old.as_str() == Some("premium")
}

pub(crate) fn label_from_type(inputs: &Map) -> Value {
    inputs.get("type").cloned().unwrap_or_default()
}

pub(crate) fn unshout(state: &mut Map) -> Result<(), String> {
    if let Some(Value::String(tier)) = state.get_mut("tier") {
        *tier = tier.to_lowercase();
    }
    Ok(())
}
