//! Properties, which are a `protobuf.Struct`, as runtime values.
//!
//! They are decoded one level at a time, since `prost`'s own limit allows only about thirty.

use bytes::Bytes;
use prost::{Message, Oneof};
use schema_runtime::document::pulumi::UNKNOWN as PULUMI_UNKNOWN;
use schema_runtime::value::tagged::{SECRET as PULUMI_SECRET, TAG as PULUMI_TAG};
use schema_runtime::{Map, Number, Value};

use crate::message::{Malformed, decode, malformed};

const MOST_LEVELS: usize = 256;
/// Besides the one for a string: a bool, a number, an array, an asset, an archive and an object.
const OTHER_UNKNOWNS: [&str; 6] = [
    "1c4a061d-8072-4f0a-a4cb-0ff528b18fe7",
    "3eeb2bf0-c639-47a8-9e75-3b44932eb421",
    "6a19a0b0-7e62-4c92-b797-7f8e31da9cc2",
    "030794c1-ac77-496b-92df-f27374a8bd58",
    "e48ece36-62e2-4504-bad9-02848725956a",
    "dd056dcd-154b-4c76-9bd3-c8f88648b5ff",
];

#[derive(Message)]
struct Object {
    #[prost(message, repeated, tag = "1")]
    members: Vec<Member>,
}

#[derive(Message)]
struct Member {
    #[prost(string, tag = "1")]
    name: String,
    #[prost(bytes = "bytes", tag = "2")]
    value: Bytes,
}

#[derive(Message)]
struct List {
    #[prost(bytes = "bytes", repeated, tag = "1")]
    items: Vec<Bytes>,
}

#[derive(Message)]
struct Any {
    #[prost(oneof = "Sort", tags = "1, 2, 3, 4, 5, 6")]
    sort: Option<Sort>,
}

#[derive(Oneof)]
enum Sort {
    #[prost(int32, tag = "1")]
    Null(i32),
    #[prost(double, tag = "2")]
    Number(f64),
    #[prost(string, tag = "3")]
    String(String),
    #[prost(bool, tag = "4")]
    Bool(bool),
    #[prost(bytes = "bytes", tag = "5")]
    Object(Bytes),
    #[prost(bytes = "bytes", tag = "6")]
    List(Bytes),
}

/// Assets, archives and references stay tagged maps.
pub fn read(properties: &Option<Bytes>) -> Result<Map, Malformed> {
    properties.as_ref().map_or(Ok(Map::new()), |bytes| read_object(bytes, MOST_LEVELS))
}

fn read_object(bytes: &Bytes, room: usize) -> Result<Map, Malformed> {
    let members = decode::<Object>(bytes)?.members.into_iter();
    members.map(|member| Ok((member.name, read_any(&member.value, room)?))).collect()
}

fn read_any(bytes: &Bytes, room: usize) -> Result<Value, Malformed> {
    let room = room.checked_sub(1).ok_or_else(|| malformed("a value is nested too deeply"))?;
    Ok(match decode::<Any>(bytes)?.sort {
        None | Some(Sort::Null(_)) => Value::Null,
        Some(Sort::Bool(flag)) => Value::Bool(flag),
        Some(Sort::Number(number)) => Value::Number(
            Number::parse(&format!("{number:e}"))
                .ok_or_else(|| malformed("a number is not finite"))?,
        ),
        Some(Sort::String(text)) if text == PULUMI_UNKNOWN || OTHER_UNKNOWNS.contains(&&*text) => {
            Value::Unknown
        }
        Some(Sort::String(text)) => Value::String(text),
        Some(Sort::List(list)) => {
            let items = decode::<List>(&list)?.items;
            Value::List(items.iter().map(|item| read_any(item, room)).collect::<Result<_, _>>()?)
        }
        Some(Sort::Object(object)) => {
            let mut members = read_object(&object, room)?;
            match members.get(PULUMI_TAG).and_then(Value::as_str) {
                Some(PULUMI_SECRET) => members.remove("value").unwrap_or_default().into_secret(),
                _ => Value::Map(members),
            }
        }
    })
}

pub fn write(properties: &Map) -> Bytes {
    let members = properties
        .iter()
        .map(|(name, value)| Member { name: name.clone(), value: write_any(value) });
    Object { members: members.collect() }.encode_to_vec().into()
}

/// `wanted`, with the bytes of `original` for each member that is as it was. `None` if all are.
pub fn rewrite(original: &Option<Bytes>, wanted: &Map) -> Result<Option<Bytes>, Malformed> {
    let old = original.as_ref().map(decode::<Object>).transpose()?.unwrap_or_default().members;
    let count = old.len();
    let mut members = Vec::new();
    let mut rest = wanted.iter().collect::<std::collections::BTreeMap<_, _>>();
    for member in old {
        if wanted.get(&member.name) == Some(&read_any(&member.value, MOST_LEVELS)?) {
            rest.remove(&member.name);
            members.push(member);
        }
    }
    if rest.is_empty() && members.len() == count {
        return Ok(None);
    }
    members.extend(
        rest.into_iter()
            .map(|(name, value)| Member { name: name.clone(), value: write_any(value) }),
    );
    Ok(Some(Object { members }.encode_to_vec().into()))
}

fn write_any(value: &Value) -> Bytes {
    let sort = match value {
        Value::Null => Sort::Null(0),
        Value::Bool(flag) => Sort::Bool(*flag),
        Value::Number(number) => write_number(number),
        Value::String(text) => Sort::String(text.clone()),
        Value::List(items) => {
            Sort::List(List { items: items.iter().map(write_any).collect() }.encode_to_vec().into())
        }
        Value::Map(members) => Sort::Object(write(members)),
        Value::Secret(content) => Sort::Object(write(&Map::from([
            (PULUMI_TAG.to_owned(), PULUMI_SECRET.into()),
            ("value".to_owned(), (**content).clone()),
        ]))),
        _ => Sort::String(PULUMI_UNKNOWN.to_owned()),
    };
    Any { sort: Some(sort) }.encode_to_vec().into()
}

/// One that no double holds goes as text, as bridged providers store it.
fn write_number(number: &Number) -> Sort {
    let text = number.to_string();
    match text.parse::<f64>() {
        Ok(double) if Number::parse(&format!("{double:e}")).as_ref() == Some(number) => {
            Sort::Number(double)
        }
        _ => Sort::String(text),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn properties(json: &str) -> Map {
        Value::from_json(json).unwrap().as_map().unwrap().clone()
    }

    #[test]
    fn every_sort_comes_back() {
        let all = properties(
            r#"{"a": [null, true, 0, -1.5, 1e300, "", {}, []], "b": {"$secret": {"c": {"$unknown": true}}}, "": 0.1}"#,
        );
        assert_eq!(read(&Some(write(&all))).unwrap(), all);
    }

    #[test]
    fn a_long_number_keeps_its_digits() {
        let written = write(&properties(r#"{"a": 9007199254740993}"#));
        assert_eq!(read(&Some(written)).unwrap()["a"], "9007199254740993".into());
    }

    #[test]
    fn a_member_that_is_not_edited_keeps_its_bytes() {
        let original = Some(write(&Map::from([
            ("a".into(), OTHER_UNKNOWNS[0].into()),
            ("b".into(), true.into()),
        ])));
        let mut wanted = read(&original).unwrap();
        assert_eq!(rewrite(&original, &wanted).unwrap(), None);
        wanted.remove("b");
        let expected = write(&Map::from([("a".into(), OTHER_UNKNOWNS[0].into())]));
        assert_eq!(rewrite(&original, &wanted).unwrap(), Some(expected));
    }

    #[test]
    fn depth_has_a_limit_that_real_values_stay_under() {
        let nested = |levels| {
            (0..levels).fold(Map::new(), |inner, _| Map::from([("a".into(), Value::Map(inner))]))
        };
        assert!(read(&Some(write(&nested(100)))).is_ok());
        assert!(read(&Some(write(&nested(MOST_LEVELS + 1)))).is_err());
    }
}
