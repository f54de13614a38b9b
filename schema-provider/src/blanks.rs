//! Empty values for the fields without which a struct cannot be made.

use schema_runtime::table::{Block, Presence, Type};
use schema_runtime::{Map, TypedResource, Value};

use crate::failure::Result;
use crate::layout::Layout;

/// The struct for `values`. An output or a write-only field that is unset, and has no `Option`, is empty.
pub(crate) fn read_struct<T: TypedResource>(values: &Map) -> Result<T> {
    if let Ok(object) = T::from_values(values) {
        return Ok(object);
    }
    let layout = Layout::of(T::TABLE, &[]);
    let mut needed = Vec::new();
    layout.edit(&mut values.clone(), &mut |member, value| {
        let is_never_given = member.is_output() || member.field.is_write_only();
        if is_never_given && value.is_null() && !needed.contains(&member.path) {
            needed.push(member.path.clone());
        }
    });
    // Only the struct knows which of them have an `Option`, and those must stay unset.
    for path in needed.clone() {
        let others: Vec<_> = needed.iter().filter(|other| **other != path).cloned().collect();
        if T::from_values(&with_blanks(&layout, values, &others)).is_ok() {
            needed = others;
        }
    }
    Ok(T::from_values(&with_blanks(&layout, values, &needed))?)
}

fn with_blanks(layout: &Layout, values: &Map, paths: &[String]) -> Map {
    let mut filled = values.clone();
    layout.edit(&mut filled, &mut |member, value| {
        if value.is_null() && paths.contains(&member.path) {
            *value = blank(member.field.ty(), &[Presence::Required, Presence::Output]);
        }
    });
    filled
}

/// An empty value for each of the block's required fields that is stored.
pub(crate) fn required(block: &Block<'_>) -> Map {
    members(block, &[Presence::Required])
}

fn members(block: &Block<'_>, presences: &[Presence]) -> Map {
    let mut values = Map::new();
    for field in block.fields() {
        if presences.contains(&field.presence()) && !field.is_write_only() {
            values.insert(field.name().to_owned(), blank(field.ty(), presences));
        }
    }
    values
}

fn blank(ty: Type<'_>, presences: &[Presence]) -> Value {
    match ty {
        Type::String => Value::from(""),
        Type::Number | Type::Integer => Value::from(0),
        Type::Bool => Value::from(false),
        Type::Block(inner) => Value::Map(members(inner, presences)),
        Type::Map(_) => Value::Map(Map::new()),
        _ => Value::List(Vec::new()),
    }
}
