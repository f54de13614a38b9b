//! Empty values for the fields without which a struct cannot be made.

use schema_runtime::table::{Block, Presence, Type};
use schema_runtime::{Map, Value};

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

pub(crate) fn blank(ty: Type<'_>, presences: &[Presence]) -> Value {
    match ty {
        Type::String => Value::from(""),
        Type::Number | Type::Integer => Value::from(0),
        Type::Bool => Value::from(false),
        Type::Block(inner) => Value::Map(members(inner, presences)),
        Type::Map(_) => Value::Map(Map::new()),
        _ => Value::List(Vec::new()),
    }
}
