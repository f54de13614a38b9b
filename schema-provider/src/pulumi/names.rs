//! Names and shapes under Pulumi: camel case, and an object for a block of at most one.

use heck::{ToLowerCamelCase, ToSnakeCase, ToUpperCamelCase};
use schema_runtime::internal::reveal_mut;
use schema_runtime::table::Type;
use schema_runtime::{Map, Number, Value};

use crate::host::Host;
use crate::layout::{Layout, Member};

/// A double holds every number with this many digits.
const SAFE_DIGITS: usize = 15;

pub(super) fn token(host: &Host, type_name: &str) -> String {
    format!("{}:index:{}", host.tables.name(), host.short_name(type_name).to_upper_camel_case())
}

/// A name that this release lacks may be one that an upgrade step wants. What has the table's form already stays.
pub(super) fn to_table(layout: &Layout, properties: Map) -> Map {
    let mut values = Map::new();
    for (name, mut value) in properties.into_iter().filter(|(_, value)| !value.is_null()) {
        let known = layout.members.iter().find(|member| member.camel_name == name).or_else(|| layout.member(&name));
        let Some(member) = known else {
            let snake = name.to_snake_case();
            values.insert(if snake.to_lower_camel_case() == name { snake } else { name }, value);
            continue;
        };
        if member.is_single() && value.as_map().is_some() {
            value = Value::List(vec![value]);
        }
        match &member.inner {
            Some(inner) => each_block(member, &mut value, |block| to_table(inner, block)),
            None => read_long_numbers(&mut value, member.field.ty()),
        }
        values.insert(member.name().to_owned(), value);
    }
    values
}

pub(super) fn to_pulumi(layout: &Layout, values: Map) -> Map {
    let mut properties = Map::new();
    for (name, mut value) in values {
        let Some(member) = layout.member(&name) else {
            let camel = name.to_lower_camel_case();
            properties.insert(if camel.to_snake_case() == name { camel } else { name }, value);
            continue;
        };
        if let Some(inner) = &member.inner {
            each_block(member, &mut value, |block| to_pulumi(inner, block));
        }
        if let Some(items @ ([] | [_])) = value.as_list().filter(|_| member.is_single()) {
            let only = items.first().cloned().unwrap_or_default();
            value = if value.is_secret() { only.into_secret() } else { only };
        }
        if !value.is_null() {
            properties.insert(member.camel_name.clone(), value);
        }
    }
    properties
}

fn each_block(member: &Member, value: &mut Value, convert: impl Fn(Map) -> Map) {
    let block = |value: &mut Value| {
        if let Value::Map(members) = reveal_mut(value) {
            *members = convert(std::mem::take(members));
        }
    };
    match (member.field.ty(), reveal_mut(value)) {
        (Type::Map(_), Value::Map(entries)) => entries.values_mut().for_each(block),
        (_, Value::List(items)) => items.iter_mut().for_each(block),
        (_, one) => block(one),
    }
}

/// A number that no double holds is stored as text.
fn read_long_numbers(value: &mut Value, ty: Type<'_>) {
    match (ty, reveal_mut(value)) {
        (Type::List(inner) | Type::Set(inner), Value::List(items)) => {
            items.iter_mut().for_each(|item| read_long_numbers(item, *inner));
        }
        (Type::Map(inner), Value::Map(entries)) => {
            entries.values_mut().for_each(|entry| read_long_numbers(entry, *inner))
        }
        (Type::Number | Type::Integer, stored) => {
            if let Some(number) = stored.as_str().filter(|text| text.len() > SAFE_DIGITS).and_then(Number::parse) {
                *stored = Value::Number(number);
            }
        }
        _ => {}
    }
}

/// The runtime quotes paths in the table's names.
pub(super) fn in_message(layout: &Layout, message: &str) -> String {
    let mut parts = Vec::new();
    for (position, part) in message.split('`').enumerate() {
        parts.push(if position % 2 == 1 { path(layout, part) } else { part.to_owned() });
    }
    parts.join("`")
}

fn path(layout: &Layout, text: &str) -> String {
    let (name, rest) = text.split_at(text.find(['.', '[']).unwrap_or(text.len()));
    let Some(member) = layout.member(name) else { return text.to_owned() };
    match (&member.inner, rest.split_once('.')) {
        (Some(inner), Some((index, below))) => {
            format!("{}{}.{}", member.camel_name, if member.is_single() { "" } else { index }, path(inner, below))
        }
        _ => format!("{}{rest}", member.camel_name),
    }
}
