//! A bridge writes Terraform's defaults into the inputs, where the provider then takes them for the
//! user's own.

use schema_runtime::record::DEFAULTS as PULUMI_DEFAULTS;
use schema_runtime::table::DefaultValue;
use schema_runtime::{Map, Value};

use super::tables::TypeRules;

/// Drops each value that the bridge lists as a default and the table knows as one. The provider
/// fills it in again.
pub(super) fn drop_from(inputs: &mut Map, rules: &TypeRules) {
    drop_in_block(inputs, "", rules);
}

fn drop_in_block(members: &mut Map, prefix: &str, rules: &TypeRules) {
    if let Some(Value::List(mut listed)) = members.get(PULUMI_DEFAULTS).cloned() {
        listed.retain(|name| {
            let Some(name) = name.as_str() else { return true };
            let is_dropped = members.get(name).is_some_and(|value| {
                is_providers_default(&format!("{prefix}{name}"), value, rules)
            });
            if is_dropped {
                members.remove(name);
            }
            !is_dropped
        });
        members.insert(PULUMI_DEFAULTS.into(), Value::List(listed));
    }
    for (name, value) in members {
        drop_in_value(value, &format!("{prefix}{name}."), rules);
    }
}

fn drop_in_value(value: &mut Value, prefix: &str, rules: &TypeRules) {
    match value.reveal_mut() {
        Value::Map(members) => drop_in_block(members, prefix, rules),
        Value::List(items) => items.iter_mut().for_each(|item| drop_in_value(item, prefix, rules)),
        _ => {}
    }
}

fn is_providers_default(path: &str, value: &Value, rules: &TypeRules) -> bool {
    // Nothing would bring back a default that only the package has.
    let is_terraforms = rules
        .bridged
        .and_then(|fields| fields.at_pulumi_path(path))
        .is_some_and(|field| !field.has_own_default);
    let default =
        rules.table.field(&rules.table_path(path)).and_then(|field| field.default_value());
    is_terraforms
        && matches!(default, Some(DefaultValue::Json(json)) if Value::from_literal_json(json).ok() == Some(value.without_marks()))
}
