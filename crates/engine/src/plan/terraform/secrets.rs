//! The texts that a plan marks sensitive.

use schema_runtime::Value;

use super::json::{Action, Change, Declared, Document, Variables};
use crate::ReadError;
use crate::plan::source::value;

const WHOLE: &Value = &Value::Bool(true);

pub(super) fn gather(document: &Document<'_>) -> Result<Vec<String>, ReadError> {
    let mut found = Vec::new();
    for change in document.resource_changes.iter().flatten().map(|resource| &resource.change) {
        for (side, marks) in
            [(change.before, change.before_sensitive), (change.after, change.after_sensitive)]
        {
            if marks.is_some_and(|marks| marks.get().contains("true")) {
                marked(&value(side)?, &value(marks)?, &mut found);
            }
        }
    }
    for (name, variable) in document.variables.iter().flatten() {
        if document
            .configuration
            .root_module
            .variables
            .get(name)
            .is_some_and(|declared| declared.sensitive)
        {
            marked(&value(variable.value)?, WHOLE, &mut found);
        }
    }
    Ok(found)
}

/// The top-level fields in which an update keeps a sensitive text and drops its mark, though the
/// program does not have that text there, by itself or in a variable.
pub(super) fn unmarked(
    change: &Change<'_>,
    declared: Option<&Declared<'_>>,
    variables: &Variables<'_>,
) -> Result<Vec<String>, ReadError> {
    if change.actions != [Action::Update]
        || !change.before_sensitive.is_some_and(|marks| marks.get().contains("true"))
    {
        return Ok(Vec::new());
    }
    let before = value(change.before)?;
    let before_marks = value(change.before_sensitive)?;
    let after = value(change.after)?;
    let after_marks = value(change.after_sensitive)?;
    let mut fields = Vec::new();
    for (name, stored) in before.as_map().into_iter().flatten() {
        let written = value(declared.and_then(|declared| declared.expressions.get(name).copied()))?;
        let mut public = in_the_clear(stored, marks_of(&before_marks, name));
        marked(&written, WHOLE, &mut public);
        for reference in written.get("references").as_list().unwrap_or_default() {
            let variable = reference
                .as_str()
                .and_then(|text| variables.as_ref()?.get(text.strip_prefix("var.")?));
            marked(&value(variable.and_then(|variable| variable.value))?, WHOLE, &mut public);
        }
        let mut secrets = Vec::new();
        marked(stored, marks_of(&before_marks, name), &mut secrets);
        let shown = in_the_clear(after.get(name), marks_of(&after_marks, name));
        if secrets.iter().any(|secret| shown.contains(secret) && !public.contains(secret)) {
            fields.push(name.clone());
        }
    }
    Ok(fields)
}

fn marks_of<'m>(marks: &'m Value, name: &str) -> &'m Value {
    if marks == WHOLE { marks } else { marks.get(name) }
}

/// The texts in `value` that stand somewhere with no mark.
fn in_the_clear(value: &Value, marks: &Value) -> Vec<String> {
    let mut all = Vec::new();
    marked(value, WHOLE, &mut all);
    let mut secrets = Vec::new();
    marked(value, marks, &mut secrets);
    for secret in secrets {
        if let Some(position) = all.iter().position(|text| *text == secret) {
            all.swap_remove(position);
        }
    }
    all
}

fn marked(value: &Value, marks: &Value, found: &mut Vec<String>) {
    let is_whole = marks == WHOLE;
    match value {
        Value::String(text) if is_whole && !text.is_empty() => found.push(text.clone()),
        Value::Number(_) if is_whole => found.push(value.to_json()),
        Value::List(items) => {
            for (position, item) in items.iter().enumerate() {
                marked(
                    item,
                    marks.as_list().and_then(|marks| marks.get(position)).unwrap_or(marks),
                    found,
                );
            }
        }
        Value::Map(members) => {
            members.iter().for_each(|(name, member)| marked(member, marks_of(marks, name), found));
        }
        _ => {}
    }
}
