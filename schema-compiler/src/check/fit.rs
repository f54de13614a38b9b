//! Whether a rule fits the type of a field.

use std::borrow::Cow;

use schema_runtime::Value;
use schema_runtime::internal::suggestion;
use schema_runtime::table::{Condition, Kind};

use crate::model::{Attribute, BlockId, Blocks, Presence, Shape};
use crate::overlay::{Effect, Replace};

/// Why a rule does not fit.
pub(super) struct Misfit {
    pub(super) cause: Cow<'static, str>,
    pub(super) help: Option<String>,
}

pub(super) fn require(holds: bool, cause: &'static str) -> Result<(), Misfit> {
    if holds { Ok(()) } else { Err(Misfit { cause: cause.into(), help: None }) }
}

pub(super) fn misfit(cause: String) -> Misfit {
    Misfit { cause: cause.into(), help: None }
}

pub(super) fn input(field: &Attribute) -> Result<(), Misfit> {
    require(field.is_input(), "it is an output, which nobody writes")
}

pub(super) fn stored(field: &Attribute) -> Result<(), Misfit> {
    require(!field.facts.write_only, "it is write-only, so it is never stored or compared")
}

pub(super) fn effect(effect: &Effect<'_>, field: &Attribute, blocks: &Blocks) -> Result<(), Misfit> {
    input(field)?;
    let shape = &field.shape;
    match effect {
        Effect::Replace(Replace::When(Condition::Decreases)) => {
            stored(field).and(require(shape.can_be(&Shape::is_number), "`decreases` needs a number"))
        }
        Effect::Replace(_) => stored(field),
        Effect::Insensitive(kinds) => {
            stored(field).and_then(|()| kinds.iter().try_for_each(|each| kind(each, shape, blocks)))
        }
        Effect::Default(value) => literal(value, field, blocks),
        Effect::DefaultFrom(_) => Ok(()),
        Effect::Autoname(_) => {
            stored(field)?;
            require(shape.can_be(&|shape| *shape == Shape::String), "a name is a string")?;
            require(field.facts.values.is_empty(), "it is an enum, and no generated name is one of its values")
        }
        Effect::Computed => {
            require(field.presence != Presence::Required, "it is required, so the service never fills it in")
        }
    }
}

fn kind(kind: &Kind<'_>, shape: &Shape, blocks: &Blocks) -> Result<(), Misfit> {
    let needs =
        |holds: bool, what: &str| if holds { Ok(()) } else { Err(misfit(format!("`{}` needs {what}", kind.name()))) };
    match kind {
        Kind::Rust(_) => Ok(()),
        Kind::Order => needs(shape.can_be(&Shape::is_sequence), "a list"),
        Kind::KeyCase => needs(shape.can_be(&|shape| matches!(shape, Shape::Map(_))), "a map"),
        Kind::Empty => needs(can_be_empty(shape), "a string, a collection or a block"),
        Kind::Keys(keys) => match (shape.is_sequence(), shape.parts()) {
            (true, [Shape::Block(block)]) => {
                keys.iter().try_for_each(|key| member(*block, key, blocks).and_then(input))
            }
            _ => needs(false, "a list of blocks"),
        },
        _ => needs(shape.holds_text(), "a string, or a collection of them"),
    }
}

pub(super) fn can_be_empty(shape: &Shape) -> bool {
    shape.can_be(&|shape| !shape.is_number() && *shape != Shape::Bool)
}

fn member<'b>(block: BlockId, name: &str, blocks: &'b Blocks) -> Result<&'b Attribute, Misfit> {
    blocks.field(block, name).ok_or_else(|| Misfit {
        cause: format!("it has no member `{name}`").into(),
        help: suggestion(name, blocks.fields(block).iter().map(|field| field.name.as_str())),
    })
}

/// Whether the field can hold `value`. The cause never quotes the value, which may be a secret's default.
pub(super) fn literal(value: &Value, field: &Attribute, blocks: &Blocks) -> Result<(), Misfit> {
    typed(value, &field.shape, blocks)?;
    let values = &field.facts.values;
    let is_listed = values.is_empty() || values.contains(&value.to_json());
    if !is_listed && (field.facts.sensitive || field.facts.write_only) {
        return require(false, "the value is none of those that the schema lists");
    }
    if is_listed { Ok(()) } else { Err(misfit(format!("the value is none of {}", values.join(", ")))) }
}

pub(super) fn typed(value: &Value, shape: &Shape, blocks: &Blocks) -> Result<(), Misfit> {
    match (shape, value) {
        (Shape::Any, _)
        | (Shape::String, Value::String(_))
        | (Shape::Bool, Value::Bool(_))
        | (Shape::Number, Value::Number(_)) => Ok(()),
        (Shape::Integer, Value::Number(number)) if number.is_integer() => Ok(()),
        (Shape::List(inner) | Shape::Set(inner), Value::List(items)) => {
            items.iter().try_for_each(|item| typed(item, inner, blocks))
        }
        (Shape::Map(inner), Value::Map(entries)) => entries.values().try_for_each(|entry| typed(entry, inner, blocks)),
        (Shape::Tuple(parts), Value::List(items)) if parts.len() == items.len() => {
            parts.iter().zip(items).try_for_each(|(part, item)| typed(item, part, blocks))
        }
        (Shape::OneOf(parts), _) if parts.iter().any(|part| typed(value, part, blocks).is_ok()) => Ok(()),
        (Shape::Block(block), Value::Map(members)) => {
            members.iter().try_for_each(|(name, value)| literal(value, member(*block, name, blocks)?, blocks))
        }
        _ => Err(misfit(format!("the value has {} where the schema has {shape}", sort(value)))),
    }
}

pub(super) fn sort(value: &Value) -> &'static str {
    match value {
        Value::String(_) => "a string",
        Value::Number(_) => "a number",
        Value::Bool(_) => "a bool",
        Value::List(_) => "an array",
        _ => "a table",
    }
}
