//! The texts that a plan marks sensitive.

use schema_overlay::diagnostic::Diagnostic;
use schema_runtime::Value;

use super::json::Document;
use crate::document::value;

const WHOLE: &Value = &Value::Bool(true);

pub(super) fn gather(document: &Document<'_>) -> Result<Vec<String>, Diagnostic> {
    let mut found = Vec::new();
    for change in document.resource_changes.iter().flatten().map(|resource| &resource.change) {
        for (side, marks) in [(change.before, change.before_sensitive), (change.after, change.after_sensitive)] {
            if marks.is_some_and(|marks| marks.get().contains("true")) {
                marked(&value(side)?, &value(marks)?, &mut found);
            }
        }
    }
    for (name, variable) in document.variables.iter().flatten() {
        if document.configuration.root_module.variables.get(name).is_some_and(|declared| declared.sensitive) {
            marked(&value(variable.value)?, WHOLE, &mut found);
        }
    }
    Ok(found)
}

fn marked(value: &Value, marks: &Value, found: &mut Vec<String>) {
    let is_whole = marks == WHOLE;
    match value {
        Value::String(text) if is_whole && !text.is_empty() => found.push(text.clone()),
        Value::Number(_) if is_whole => found.push(value.to_json()),
        Value::List(items) => {
            for (position, item) in items.iter().enumerate() {
                marked(item, marks.as_list().and_then(|marks| marks.get(position)).unwrap_or(marks), found);
            }
        }
        Value::Map(members) => {
            members
                .iter()
                .for_each(|(name, member)| marked(member, if is_whole { marks } else { marks.get(name) }, found));
        }
        _ => {}
    }
}
