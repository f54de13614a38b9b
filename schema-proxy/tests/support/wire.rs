//! Protocol buffers by field number and values as JSON, so that the tests share no declaration with
//! the proxy.

use rmpv::Value as Packed;
use serde_json::Value;

/// The text that stands for an unknown value.
pub(crate) const UNKNOWN: &str = "(unknown)";

fn varint(number: usize) -> Vec<u8> {
    let mut bytes = Vec::new();
    prost::encode_length_delimiter(number, &mut bytes).unwrap();
    bytes
}

pub(crate) fn field(tag: u32, content: impl AsRef<[u8]>) -> Vec<u8> {
    [&varint((tag as usize) << 3 | 2), &varint(content.as_ref().len()), content.as_ref()].concat()
}

pub(crate) fn number(tag: u32, value: u64) -> Vec<u8> {
    [varint((tag as usize) << 3), varint(value as usize)].concat()
}

/// Each occurrence of a field. That of a number is its one byte.
pub(crate) fn all(mut message: &[u8], tag: u32) -> Vec<Vec<u8>> {
    let mut found = Vec::new();
    while !message.is_empty() {
        let key = prost::decode_length_delimiter(&mut message).unwrap();
        let first = prost::decode_length_delimiter(&mut message).unwrap();
        let content = if key & 7 == 0 {
            vec![first as u8]
        } else {
            message.split_off(..first).unwrap().to_vec()
        };
        found.extend((key >> 3 == tag as usize).then_some(content));
    }
    found
}

pub(crate) fn last(message: &[u8], tag: u32) -> Vec<u8> {
    all(message, tag).pop().unwrap_or_default()
}

pub(crate) fn text(message: &[u8], tag: u32) -> String {
    String::from_utf8(last(message, tag)).unwrap()
}

/// A field that holds a `DynamicValue`.
pub(crate) fn dynamic(tag: u32, value: &Value) -> Vec<u8> {
    packed(tag, &pack(value))
}

pub(crate) fn packed(tag: u32, value: &Packed) -> Vec<u8> {
    let mut bytes = Vec::new();
    rmpv::encode::write_value(&mut bytes, value).unwrap();
    field(tag, field(1, bytes))
}

pub(crate) fn value(message: &[u8], tag: u32) -> Value {
    unpack(&rmpv::decode::read_value(&mut &last(&last(message, tag), 1)[..]).unwrap())
}

pub(crate) fn pack(value: &Value) -> Packed {
    match value {
        Value::Null => Packed::Nil,
        Value::Bool(flag) => (*flag).into(),
        Value::Number(number) => number.as_i64().unwrap().into(),
        Value::String(text) if text == UNKNOWN => Packed::Ext(0, vec![0]),
        Value::String(text) => text.as_str().into(),
        Value::Array(items) => Packed::Array(items.iter().map(pack).collect()),
        Value::Object(members) => {
            Packed::Map(members.iter().map(|(k, v)| (k.as_str().into(), pack(v))).collect())
        }
    }
}

fn unpack(value: &Packed) -> Value {
    match value {
        Packed::Nil => Value::Null,
        Packed::Boolean(flag) => (*flag).into(),
        Packed::Integer(number) => number.as_i64().into(),
        Packed::String(text) => text.as_str().into(),
        Packed::Array(items) => items.iter().map(unpack).collect(),
        Packed::Map(members) => {
            members.iter().map(|(k, v)| (k.as_str().unwrap(), unpack(v))).collect()
        }
        _ => UNKNOWN.into(),
    }
}
