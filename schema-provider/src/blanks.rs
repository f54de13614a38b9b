//! Empty values for the fields without which a struct cannot be made.

use schema_runtime::table::{Block, Field, Presence, Type};
use schema_runtime::{Map, Resource, Value};

/// An empty value for each of the table's required fields that is stored.
pub(crate) fn required(table: &Resource<'_>) -> Map {
    members(table, table.block(), "", &[Presence::Required])
}

fn members(table: &Resource<'_>, block: &Block<'_>, prefix: &str, presences: &[Presence]) -> Map {
    let mut values = Map::new();
    for field in block.fields() {
        if presences.contains(&field.presence()) && !field.is_write_only() {
            let path = format!("{prefix}{}", field.name());
            values.insert(field.name().to_owned(), blank(table, &path, field, presences));
        }
    }
    values
}

/// An enum has no empty value, so its first stands in.
pub(crate) fn blank(
    table: &Resource<'_>,
    path: &str,
    field: &Field<'_>,
    presences: &[Presence],
) -> Value {
    match field.ty() {
        Type::String => Value::from(table.values_of(path).first().copied().unwrap_or_default()),
        Type::Number | Type::Integer => Value::from(0),
        Type::Bool => Value::from(false),
        Type::Block(inner) => Value::Map(members(table, inner, &format!("{path}."), presences)),
        Type::Map(_) => Value::Map(Map::new()),
        _ => Value::List(Vec::new()),
    }
}
