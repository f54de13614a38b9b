//! Whether a rule fits the type of a field.

use std::borrow::Cow;

use schema_runtime::Value;

use crate::diagnostic::Help;
use crate::model::{Attribute, BlockId, Blocks, Shape};

/// Why a rule does not fit.
pub(crate) struct Misfit {
    pub(crate) cause: Cow<'static, str>,
    pub(crate) help: Option<Help>,
}

pub(crate) fn require(holds: bool, cause: &'static str) -> Result<(), Misfit> {
    if holds { Ok(()) } else { Err(Misfit { cause: cause.into(), help: None }) }
}

pub(crate) fn misfit(cause: String) -> Misfit {
    Misfit { cause: cause.into(), help: None }
}

pub(crate) fn input(field: &Attribute) -> Result<(), Misfit> {
    require(field.is_input(), "it is an output, which nobody writes")
}

pub(crate) fn stored(field: &Attribute) -> Result<(), Misfit> {
    require(!field.facts.write_only, "it is write-only, so it is never stored or compared")
}

/// An input that is stored, so that a diff looks at it.
pub(crate) fn compared(field: &Attribute) -> Result<(), Misfit> {
    input(field)?;
    stored(field)
}

pub(crate) fn can_be_empty(shape: &Shape) -> bool {
    shape.can_be(&|shape| !shape.is_number() && *shape != Shape::Bool)
}

pub(crate) fn member<'b>(
    block: BlockId,
    name: &str,
    blocks: &'b Blocks,
) -> Result<&'b Attribute, Misfit> {
    blocks.field(block, name).ok_or_else(|| Misfit {
        cause: format!("it has no member `{name}`").into(),
        help: Help::nearest(name, blocks.fields(block).iter().map(|field| field.name.as_str())),
    })
}

/// Whether the field can hold `value`. The cause never quotes the value, which may be a secret's
/// default.
pub(crate) fn literal(value: &Value, field: &Attribute, blocks: &Blocks) -> Result<(), Misfit> {
    typed(value, &field.shape, blocks)?;
    let values = &field.facts.values;
    let is_listed = values.is_empty() || is_among(value, values);
    if !is_listed && (field.facts.sensitive || field.facts.write_only) {
        return require(false, "the value is none of those that the schema lists");
    }
    if is_listed {
        Ok(())
    } else {
        Err(misfit(format!("the value is none of {}", values.join(", "))))
    }
}

/// The `values` of a collection are those of its elements.
fn is_among(value: &Value, values: &[String]) -> bool {
    match value {
        _ if values.contains(&value.to_json()) => true,
        Value::List(items) => items.iter().all(|item| is_among(item, values)),
        Value::Map(entries) => entries.values().all(|entry| is_among(entry, values)),
        _ => false,
    }
}

pub(crate) fn typed(value: &Value, shape: &Shape, blocks: &Blocks) -> Result<(), Misfit> {
    match (shape, value) {
        (Shape::Any, _)
        | (Shape::String, Value::String(_))
        | (Shape::Bool, Value::Bool(_))
        | (Shape::Number, Value::Number(_)) => Ok(()),
        (Shape::Integer, Value::Number(number)) if number.is_integer() => Ok(()),
        (Shape::List(inner) | Shape::Set(inner), Value::List(items)) => {
            items.iter().try_for_each(|item| typed(item, inner, blocks))
        }
        (Shape::Map(inner), Value::Map(entries)) => {
            entries.values().try_for_each(|entry| typed(entry, inner, blocks))
        }
        (Shape::Tuple(parts), Value::List(items)) if parts.len() == items.len() => {
            parts.iter().zip(items).try_for_each(|(part, item)| typed(item, part, blocks))
        }
        (Shape::OneOf(parts), _) if parts.iter().any(|part| typed(value, part, blocks).is_ok()) => {
            Ok(())
        }
        (Shape::Block(block), Value::Map(members)) => members
            .iter()
            .try_for_each(|(name, value)| literal(value, member(*block, name, blocks)?, blocks)),
        _ => Err(misfit(format!("the value has {} where the schema has {shape}", sort(value)))),
    }
}

pub(crate) fn sort(value: &Value) -> &'static str {
    match value {
        Value::String(_) => "a string",
        Value::Number(_) => "a number",
        Value::Bool(_) => "a bool",
        Value::List(_) => "an array",
        _ => "a table",
    }
}
