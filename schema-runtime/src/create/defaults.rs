//! Gives each field that the user left unset its default.

use super::vacancy::{self, Vacancy};
use crate::constraints;
use crate::context::setting_values;
use crate::diff::StandIn;
use crate::path::{self, SharedBlock};
use crate::problem::{Code, Problem};
use crate::table::{DefaultValue, Field, Presence, Resource};
use crate::value::{Map, NO_MEMBERS, Value, member};

/// `check` refuses a circle of defaults, but a table may be written by hand.
const LONGEST_CHAIN: usize = 64;

/// Those from another field come last, since they read the others.
pub(super) fn add(
    resource: &Resource<'_>,
    raw_inputs: &Map,
    settings: &Map,
    inputs: &mut Map,
    problems: &mut Vec<Problem>,
) {
    let mut from_fields = Vec::new();
    for vacancy in vacancy::find(resource, raw_inputs, |field| field.default.is_some()) {
        let path = vacancy.path();
        if !resource.constraints.is_empty()
            && constraints::withholds_default(resource, &path, &vacancy.element.nesting)
        {
            continue;
        }
        let is_written = |field: &Field<'_>| member(vacancy.element.members(), field.name).is_set();
        if StandIn::at(resource, &path)
            .is_some_and(|pair| is_written(pair.long) || is_written(pair.short))
        {
            continue;
        }
        let value = match vacancy.field.default {
            Some(DefaultValue::Json(json)) => literal(Some(json), problems),
            Some(DefaultValue::Rust(hook)) => match hook.function {
                Some(function) => function(raw_inputs),
                None => {
                    let safe_side = format!("the default of `{path}` is unknown");
                    problems.push(Problem::unlinked(hook.path, &safe_side));
                    Value::Unknown
                }
            },
            Some(DefaultValue::Setting(name, otherwise)) => {
                let setting =
                    setting_values(settings, name).into_iter().find(|value| !value.is_blank());
                setting.unwrap_or_else(|| literal(otherwise, problems))
            }
            Some(DefaultValue::Field(..)) => {
                from_fields.push(vacancy);
                continue;
            }
            None => Value::Null,
        };
        vacancy.fill(inputs, value);
    }
    add_scope(resource, raw_inputs, settings, inputs);
    from_fields.sort_by_cached_key(|vacancy| chain_length(resource, vacancy.field));
    for vacancy in from_fields {
        let Some(DefaultValue::Field(source, otherwise)) = vacancy.field.default else { continue };
        let value =
            read_beside(&vacancy, source, inputs).unwrap_or_else(|| literal(otherwise, problems));
        if member(
            vacancy.element.location.block_in(inputs).unwrap_or(&NO_MEMBERS),
            vacancy.field.name,
        )
        .is_null()
        {
            vacancy.fill(inputs, value);
        }
    }
}

/// Gives each unset field of `state` whose path `is_wanted` the default that a create would have
/// given it.
pub(crate) fn add_to_state(
    resource: &Resource<'_>,
    state: &mut Map,
    is_wanted: impl Fn(&str) -> bool,
) {
    let original = state.clone();
    let mut complete = state.clone();
    add(resource, &original, &NO_MEMBERS, &mut complete, &mut Vec::new());
    for vacancy in vacancy::find(resource, &original, |field| field.default.is_some()) {
        let block = vacancy.element.location.block_in(&complete).unwrap_or(&NO_MEMBERS);
        let default = member(block, vacancy.field.name);
        if is_wanted(&vacancy.path()) && !default.holds_unknown() {
            vacancy.fill(state, default.clone());
        }
    }
}

/// A field that is named like a setting in the scope takes it.
fn add_scope(resource: &Resource<'_>, raw_inputs: &Map, settings: &Map, inputs: &mut Map) {
    for (setting, value) in settings {
        let is_input =
            resource.block.field(setting).is_some_and(|field| field.presence != Presence::Output);
        if is_input
            && resource.settings.contains(&setting.as_str())
            && member(raw_inputs, setting).is_null()
        {
            inputs.insert(setting.clone(), value.clone());
        }
    }
}

fn literal(json: Option<&str>, problems: &mut Vec<Problem>) -> Value {
    Value::from_literal_json(json.unwrap_or("null")).unwrap_or_else(|problem| {
        problems.push(Problem { code: Code::InvalidTable, ..problem });
        Value::Null
    })
}

fn chain_length<'a>(resource: &Resource<'a>, field: &'a Field<'a>) -> usize {
    let source = |field: &&'a Field<'a>| {
        if let Some(DefaultValue::Field(path, _)) = field.default {
            resource.field(path)
        } else {
            None
        }
    };
    std::iter::successors(Some(field), source).take(LONGEST_CHAIN).count()
}

/// The value at `source`, within the element that it shares with the vacancy. A secret stays one.
fn read_beside(vacancy: &Vacancy<'_, '_>, source: &str, inputs: &Map) -> Option<Value> {
    let own_path = vacancy.path();
    let shared = SharedBlock::of(&[&own_path, source]);
    let block = vacancy.element.location.enclosing(shared.depth);
    let members = block.block_in(inputs)?;
    let rest = shared.rest(source);
    let value = (*path::values(members, rest).first()?).clone();
    let is_in_secret = block.is_secret_in(inputs)
        || path::elements(members, path::split_last(rest).0).iter().any(|element| element.secret);
    Some(if is_in_secret { value.into_secret() } else { value })
}
