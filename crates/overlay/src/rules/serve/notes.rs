//! What a hand-written schema says beside types and descriptions, and where that makes no sense.

use bumpalo::Bump;
use schema_runtime::Value;
use schema_runtime::kind::time_limit;
use schema_runtime::table::{Note, Phase};
use schema_runtime::wording::listed;

use crate::check::fit;
use crate::model::{Attribute, Blocks, Presence, ResourceSchema, Shape};

/// The notes on a type whose calls are `phases`, or else what is wrong.
pub(super) fn of_type<'a>(
    schema: &'a ResourceSchema,
    phases: &[Phase],
) -> Result<Vec<Note<'a>>, String> {
    let mut notes = Vec::new();
    if schema.deprecated {
        notes.push(Note::Deprecated(schema.deprecation.as_deref().unwrap_or_default()));
    }
    for (name, limit) in &schema.timeouts {
        let Some(phase) = phases.iter().find(|phase| phase.name() == name) else {
            let known = listed(phases.iter().map(|phase| phase.name()));
            return Err(format!("its `timeouts` have `{name}`, and take only {known}"));
        };
        if time_limit(limit).is_none() {
            return Err(format!(
                "its timeout for `{name}` is no duration above zero, such as `90s` or `1h30m`"
            ));
        }
        notes.push(Note::Timeout(*phase, limit));
    }
    Ok(notes)
}

/// The notes on a field, or else what is wrong, as a clause that follows its name.
pub(super) fn of_field<'a>(
    field: &'a Attribute,
    blocks: &Blocks,
    arena: &'a Bump,
) -> Result<Vec<Note<'a>>, String> {
    let facts = &field.facts;
    let mut notes = Vec::new();
    if !facts.values.is_empty() {
        notes.push(Note::Values(values(field, blocks, arena)?));
    }
    if let Some(json) = &facts.default {
        let default = Value::from_literal_json(json).unwrap_or_default();
        fit::literal(&default, field, blocks)
            .map_err(|misfit| format!("cannot have its `default`: {}", misfit.cause))?;
    }
    if facts.deprecated {
        notes.push(Note::Deprecated(facts.deprecation.as_deref().unwrap_or_default()));
    }
    if !facts.environment.is_empty() {
        notes.push(Note::Environment(variables(field, arena)?));
    }
    if facts.always_set {
        if !matches!(field.presence, Presence::Computed | Presence::Output) {
            return Err("is `always_set`, so it must be `output` or `computed`".into());
        }
        notes.push(Note::AlwaysSet);
    }
    Ok(notes)
}

fn values<'a>(
    field: &Attribute,
    blocks: &Blocks,
    arena: &'a Bump,
) -> Result<&'a [&'a str], String> {
    let mut element = &field.shape;
    while let [inner] = element.parts() {
        element = inner;
    }
    if *element != Shape::String && !element.is_number() {
        return Err("has `values`, which only strings and numbers can".into());
    }
    let mut texts = Vec::new();
    for json in &field.facts.values {
        let value = Value::from_literal_json(json).unwrap_or_default();
        fit::typed(&value, element, blocks)
            .map_err(|misfit| format!("cannot have its `values`: {}", misfit.cause))?;
        let text = &*arena.alloc_str(value.as_str().unwrap_or(json));
        if texts.contains(&text) {
            return Err("has one of its `values` twice".into());
        }
        texts.push(text);
    }
    Ok(arena.alloc_slice_copy(&texts))
}

fn variables<'a>(field: &'a Attribute, arena: &'a Bump) -> Result<&'a [&'a str], String> {
    if !matches!(field.shape, Shape::String | Shape::Number | Shape::Integer | Shape::Bool) {
        return Err("has an `environment`, which holds only a string, a number or a bool".into());
    }
    let is_name = |name: &String| {
        !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
    };
    if !field.facts.environment.iter().all(is_name) {
        return Err("has an `environment` whose names are not letters, digits and `_`".into());
    }
    Ok(arena.alloc_slice_fill_iter(field.facts.environment.iter().map(String::as_str)))
}
