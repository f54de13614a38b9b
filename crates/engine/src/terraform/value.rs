//! Values as the engine sends them, in MessagePack.
//!
//! Edits move whole parts of such a tree, so they keep what a runtime value has no place for, such
//! as what is known about an unknown. The rules read a runtime value made from it.

use rmpv::Value as Packed;
use schema_runtime::table::{Block, Type};
use schema_runtime::{Map, Number, Value};

use crate::message::{Malformed, malformed};

/// `rmpv` counts two for each level.
const MOST_NESTED_VALUES: usize = 2 * 256;

/// A value in a message.
#[derive(Clone, PartialEq, Eq, Hash, prost::Message)]
pub struct DynamicValue {
    #[prost(bytes = "bytes", tag = "1")]
    pub msgpack: bytes::Bytes,
}

pub fn unknown() -> Packed {
    Packed::Ext(0, vec![0])
}

/// Decodes a value, unless it is absent or is in JSON, which a provider may answer in.
pub fn unpack(value: &Option<DynamicValue>) -> Result<Option<Packed>, Malformed> {
    let bytes = value.as_ref().map(|value| &value.msgpack[..]).filter(|bytes| !bytes.is_empty());
    bytes
        .map(|mut bytes| {
            rmpv::decode::read_value_with_max_depth(&mut bytes, MOST_NESTED_VALUES)
                .map_err(malformed)
        })
        .transpose()
}

pub fn pack(value: &Packed) -> Option<DynamicValue> {
    let mut bytes = Vec::new();
    rmpv::encode::write_value(&mut bytes, value)
        .ok()
        .map(|()| DynamicValue { msgpack: bytes.into() })
}

pub fn member_mut<'p>(object: &'p mut Packed, name: &str) -> Option<&'p mut Packed> {
    let Packed::Map(members) = object else { return None };
    members.iter_mut().find(|(key, _)| key.as_str() == Some(name)).map(|(_, value)| value)
}

pub fn set_member(object: &mut Packed, name: &str, value: Packed) {
    if let Some(member) = member_mut(object, name) {
        *member = value;
    }
}

pub fn members(object: &Packed, block: &'static Block<'static>) -> Map {
    if let Value::Map(members) = read(object, Type::Block(block)) { members } else { Map::new() }
}

/// The runtime value of `packed`. What cannot be read is unknown, and so differs from everything.
pub fn read(packed: &Packed, ty: Type<'static>) -> Value {
    let number = |text: &str| Number::parse(text).map_or(Value::Unknown, Value::Number);
    let inner = |name: &str, index: usize| match ty {
        Type::List(inner) | Type::Set(inner) | Type::Map(inner) => *inner,
        Type::Tuple(parts) => parts.get(index).copied().unwrap_or(Type::Any),
        Type::Block(block) => block.field(name).map_or(Type::Any, |field| field.ty()),
        _ => Type::Any,
    };
    match packed {
        Packed::Nil => Value::Null,
        Packed::Boolean(flag) => Value::Bool(*flag),
        Packed::Integer(_) | Packed::F32(_) | Packed::F64(_) => number(&packed.to_string()),
        // A number that no machine type holds is sent as its text.
        Packed::String(text) => text.as_str().map_or(Value::Unknown, |text| {
            if matches!(ty, Type::Number | Type::Integer) { number(text) } else { text.into() }
        }),
        Packed::Array(items) => match items.as_slice() {
            // A dynamic value comes with its type, and keeps it in the form that state has.
            [Packed::Binary(own_type), content] => match str::from_utf8(own_type)
                .ok()
                .and_then(|json| Value::from_literal_json(json).ok())
            {
                Some(own_type) => Value::Map(
                    [("type".into(), own_type), ("value".into(), read(content, ty))].into(),
                ),
                None => Value::Unknown,
            },
            _ => Value::List(
                items
                    .iter()
                    .enumerate()
                    .map(|(index, item)| read(item, inner("", index)))
                    .collect(),
            ),
        },
        Packed::Map(entries) => {
            let entry = |(key, value): &(Packed, Packed)| {
                key.as_str().map(|key| (key.to_owned(), read(value, inner(key, 0))))
            };
            entries.iter().map(entry).collect::<Option<_>>().map_or(Value::Unknown, Value::Map)
        }
        Packed::Binary(_) | Packed::Ext(..) => Value::Unknown,
    }
}
