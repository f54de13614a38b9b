//! Values as an engine sends them, in which every member of every object is there.

use rmpv::Value as Packed;
use schema_engine::terraform::cty::CtyType;
use schema_engine::terraform::schema::messages::Nesting;
use schema_engine::terraform::schema::{Block, Form, Nested, Syntax};
use schema_engine::terraform::value::{DynamicValue, pack};
use schema_runtime::Value;

/// A whole resource or configuration, or null.
pub(crate) fn encode(value: &Value, block: &Block) -> Option<DynamicValue> {
    pack(&if value.is_null() { Packed::Nil } else { object(value, block) })
}

fn object(value: &Value, block: &Block) -> Packed {
    let mut members = Vec::with_capacity(block.members.len());
    for member in &block.members {
        let packed = match &member.form {
            Form::Plain(ty, _) => plain(value.get(&member.name), ty),
            Form::Nested(inner) => nested(value.get(&member.name), inner),
        };
        members.push((member.name.as_str().into(), packed));
    }
    Packed::Map(members)
}

fn nested(value: &Value, nested: &Nested) -> Packed {
    let element = |value: &Value| object(value, &nested.block);
    match nested.nesting {
        Nesting::Group => element(value),
        _ if value.is_null() && (nested.syntax != Syntax::Block || nested.is_single()) => {
            Packed::Nil
        }
        Nesting::Single | Nesting::Invalid => element(value),
        Nesting::List | Nesting::Set => items(value, element),
        Nesting::Map => entries(value, element),
    }
}

fn plain(value: &Value, ty: &CtyType) -> Packed {
    match (ty, value) {
        (CtyType::Dynamic, Value::String(text)) => {
            Packed::Array(vec![Packed::Binary(b"\"string\"".into()), text.as_str().into()])
        }
        (CtyType::Dynamic, _) => Packed::Nil,
        (CtyType::List(inner) | CtyType::Set(inner), Value::List(_)) => {
            items(value, |item| plain(item, inner))
        }
        (CtyType::Map(inner), Value::Map(_)) => entries(value, |entry| plain(entry, inner)),
        (CtyType::Tuple(parts), Value::List(items)) => {
            Packed::Array(items.iter().zip(parts).map(|(item, part)| plain(item, part)).collect())
        }
        (CtyType::Object(members), Value::Map(_)) => Packed::Map(
            members
                .iter()
                .map(|(name, ty)| (name.as_str().into(), plain(value.get(name), ty)))
                .collect(),
        ),
        (_, Value::Bool(flag)) => Packed::Boolean(*flag),
        (_, Value::String(text)) => text.as_str().into(),
        (_, Value::Number(number)) => {
            number.to_i64().map_or_else(|| number.to_string().into(), Packed::from)
        }
        _ => Packed::Nil,
    }
}

fn items(list: &Value, each: impl Fn(&Value) -> Packed) -> Packed {
    Packed::Array(list.as_list().unwrap_or_default().iter().map(each).collect())
}

fn entries(map: &Value, each: impl Fn(&Value) -> Packed) -> Packed {
    Packed::Map(
        map.as_map()
            .into_iter()
            .flatten()
            .map(|(key, value)| (key.as_str().into(), each(value)))
            .collect(),
    )
}
