//! What a table says is secret.

use crate::path::{self, field_names};
use crate::table::{Block, Field, Resource, Type};
use crate::value::{Map, Value};

/// Whether a value at a table's `path` lies in a secret or can hold one, in this release or
/// another.
///
/// What a rule says of such a path, such as a default, is as secret as the value.
pub fn is_secret_path(resource: &Resource<'_>, path: &str) -> bool {
    let overlaps = |other: &&str| field_names(other).zip(field_names(path)).all(|(a, b)| a == b);
    let mut around = path.match_indices('.').filter_map(|(end, _)| resource.field(&path[..end]));
    resource.other_secrets.iter().any(overlaps)
        || around.any(Field::is_secret)
        || resource
            .field(path)
            .is_some_and(|field| resource.fields_within(field).into_iter().any(Field::is_secret))
}

/// Marks what any release of the schema calls sensitive, and what is never meant to be stored.
pub(crate) fn conceal_sensitive(resource: &Resource<'_>, values: &mut Map) {
    conceal_block(resource, resource.block, values);
    for secret in resource.other_secrets {
        // A Pulumi property's own name may hold a dot.
        let (block, name) =
            if values.contains_key(*secret) { ("", *secret) } else { path::split_last(secret) };
        let locations: Vec<_> =
            path::elements(values, block).into_iter().map(|element| element.location).collect();
        for location in locations {
            location
                .block_in_mut(values)
                .and_then(|members| members.get_mut(name))
                .map(Value::conceal);
        }
    }
}

fn conceal_block<'a>(resource: &Resource<'a>, block: &Block<'a>, members: &mut Map) {
    for (name, value) in members {
        match block.field(name) {
            Some(field) if field.is_secret() => value.conceal(),
            Some(field) if field.ty.holds_block() => conceal_value(resource, field.ty, value),
            _ => {}
        }
    }
}

/// Goes by the value's own shape, since old state may hold a block where the schema now has a list
/// of them.
fn conceal_value<'a>(resource: &Resource<'a>, ty: Type<'a>, value: &mut Value) {
    if ty.has_wrapped(value) {
        value.wrapped_mut().into_iter().for_each(|content| conceal_value(resource, ty, content));
    }
    match (ty, value) {
        (Type::OneOf(parts) | Type::Tuple(parts), value) => {
            parts.iter().for_each(|part| conceal_value(resource, *part, value));
        }
        (_, Value::List(items)) => {
            items.iter_mut().for_each(|item| conceal_value(resource, ty, item))
        }
        (Type::List(inner) | Type::Set(inner), value) => conceal_value(resource, *inner, value),
        (Type::Map(inner), Value::Map(entries)) => {
            entries.values_mut().for_each(|entry| conceal_value(resource, *inner, entry));
        }
        (_, Value::Map(members)) => {
            if let Some(block) = resource.block_of(ty) {
                conceal_block(resource, block, members);
            }
        }
        _ => {}
    }
}
