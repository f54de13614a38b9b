//! Whether a create asks for what a deleted record has.

use std::borrow::Cow;

use aho_corasick::AhoCorasick;
use schema_engine::plan::Operation;
use schema_runtime::document::pulumi::Urn;
use schema_runtime::record::drop_defaults;
use schema_runtime::table::Presence;
use schema_runtime::value::NULL;
use schema_runtime::{Map, Resource, Value};

use super::Side;
use crate::judged::judge;

/// A shorter text is in too many values by chance.
const SHORTEST_REFERENCE: usize = 3;

/// The texts that the service drew for renamed records, which a reference to them no longer knows.
pub(super) struct Drawn(Option<AhoCorasick>);

impl Drawn {
    pub(super) fn of(renames: &[(&Operation, &Operation)]) -> Drawn {
        let mut texts = Vec::new();
        for (doomed, heir) in renames {
            texts.extend(doomed.stored_id());
            for (name, value) in doomed.before.iter().flat_map(|before| &before.state) {
                let planned = heir.after.as_ref().and_then(|after| after.get(name));
                if planned.is_none_or(|planned| *planned == Value::Unknown) {
                    texts.extend(value.as_str());
                }
            }
        }
        texts.retain(|text| text.len() >= SHORTEST_REFERENCE);
        Drawn(AhoCorasick::new(texts).ok())
    }

    fn is_in(&self, value: &Value) -> bool {
        let Some(texts) = &self.0 else { return false };
        value.holds(|part| part.as_str().is_some_and(|text| texts.is_match(text)))
    }
}

/// What the user wrote, of the `inputs` that Pulumi has for a resource.
pub(super) fn written_inputs<'p>(
    operation: &Operation,
    inputs: &Map,
    table: Option<&Resource<'_>>,
) -> Cow<'p, Map> {
    let mut written = inputs.clone();
    drop_defaults(&mut written);
    written.retain(|name, _| !name.starts_with("__"));
    // Not every bridge lists a generated name among its defaults.
    let stem = letters(Urn::parse(&operation.address).map_or("", |urn| urn.name));
    for place in table.map(|table| table.name_places(&written)).unwrap_or_default() {
        let name = place.location.copy_from(&written).as_str().map(letters);
        if name.is_some_and(|name| name != stem && name.starts_with(&stem)) {
            place.location.put(&mut written, Value::Null);
        }
    }
    Cow::Owned(written)
}

fn letters(text: &str) -> String {
    text.chars().filter(|each| each.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

pub(super) fn agree(
    table: Option<&Resource<'_>>,
    delete: &Side<'_>,
    create: &Side<'_>,
    drawn: &Drawn,
) -> bool {
    let mut differing = Vec::new();
    let mut names: Vec<_> = create.values.keys().collect();
    if delete.has_inputs {
        names.extend(delete.values.keys().filter(|name| !create.values.contains_key(*name)));
    }
    for name in names {
        let stored = delete.values.get(name).unwrap_or(&NULL);
        let wanted = create.values.get(name).unwrap_or(&NULL);
        if *wanted == Value::Unknown {
            // A preview hides a secret on both sides.
            let is_explained = *stored == Value::Unknown
                || !delete.has_inputs && is_left_to_provider(table, create.operation, name)
                || drawn.is_in(stored);
            if !is_explained {
                return false;
            }
        } else if !is_like(stored, wanted) && !is_filled_in(create.operation, name, stored, wanted)
        {
            differing.push(name.as_str());
        }
    }
    differing.is_empty()
        || table.is_some_and(|table| {
            are_respellings(table, delete.operation, create.operation, &differing)
        })
}

/// Whether an unknown field is unset, though perhaps by an expression that gives null.
fn is_left_to_provider(table: Option<&Resource<'_>>, create: &Operation, name: &str) -> bool {
    let is_named = |names: &[String]| names.iter().any(|each| each == name);
    if !create.is_declared || is_named(&create.unwritten) {
        return true;
    }
    let field = table.and_then(|table| table.field(name));
    !is_named(&create.awaiting) && field.is_none_or(|field| field.presence() == Presence::Computed)
}

/// Whether a field that is not written differs by the provider's doing: it has a default that the
/// state is too old for, or the service reports a block that nobody asked for.
fn is_filled_in(create: &Operation, name: &str, stored: &Value, wanted: &Value) -> bool {
    let is_block = |value: &Value| value.as_map().is_some();
    let has_blocks = stored.as_list().is_some_and(|items| items.iter().all(is_block));
    create.unwritten.iter().any(|each| each == name)
        && (stored.is_null() || has_blocks && wanted.is_nothing())
}

/// A provider stores an unset value as its empty or zero one, and fills in what is unknown.
pub(crate) fn is_like(stored: &Value, wanted: &Value) -> bool {
    match (stored, wanted) {
        (_, Value::Unknown) => true,
        (Value::Null, other) | (other, Value::Null) => other.is_nothing(),
        (Value::List(stored), Value::List(wanted)) => {
            stored.len() == wanted.len()
                && stored.iter().zip(wanted).all(|(stored, wanted)| is_like(stored, wanted))
        }
        (Value::Map(members), Value::Map(others)) => members
            .keys()
            .chain(others.keys())
            .all(|name| is_like(stored.get(name), wanted.get(name))),
        _ => stored == wanted,
    }
}

fn are_respellings(
    table: &Resource<'_>,
    delete: &Operation,
    create: &Operation,
    fields: &[&str],
) -> bool {
    let may_be_respelled = |name: &&str| {
        table.field(name).is_some_and(|field| !field.kinds().is_empty() || field.ty().holds_block())
    };
    let diff = || {
        let old = judge(table, delete).ok()?.old?;
        let new = judge(table, create).ok()?.new?;
        table.compare(&old.0, &new.0).ok()
    };

    fields.iter().all(may_be_respelled)
        && diff().is_some_and(|diff| {
            !diff.changes.iter().any(|change| fields.contains(&change.location.top_field()))
        })
}
