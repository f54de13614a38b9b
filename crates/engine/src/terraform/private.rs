//! This project's own member in a record's private data.
//!
//! The older SDK keeps that data as a JSON object, and the framework as one whose members are JSON in
//! base64. A member of the second form suits both, so the plain provider still opens the record.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use bytes::Bytes;
use schema_runtime::recollection::Recollection;
use schema_runtime::{Map, Value};

const MEMBER: &str = "schema-proxy";
const FORMAT: i64 = 1;

/// What the data recalls. One of a later format recalls nothing.
pub fn recollection_in(private: &[u8]) -> Recollection {
    let read = || {
        let json = STANDARD.decode(members_of(private)?.get(MEMBER)?.as_str()?).ok()?;
        let own = members_of(&json).filter(|own| own.get("format") == Some(&FORMAT.into()))?;
        let part = |name: &str| own.get(name)?.as_map().cloned();
        Some(Recollection { written: part("written")?, stored: part("stored")? })
    };
    read().unwrap_or_default()
}

/// `private`, with this recollection in place of any other. Data that is no JSON object has no room
/// for one, and stays as it is.
pub fn with_recollection(private: &Bytes, recollection: &Recollection) -> Bytes {
    let members = members_of(private).filter(|_| *recollection != Recollection::default());
    let Some(mut members) = members else { return private.clone() };
    let own = Map::from([
        ("format".to_owned(), FORMAT.into()),
        ("written".to_owned(), Value::Map(recollection.written.clone())),
        ("stored".to_owned(), Value::Map(recollection.stored.clone())),
    ]);
    members.insert(MEMBER.to_owned(), STANDARD.encode(Value::Map(own).to_json()).into());
    Value::Map(members).to_json().into()
}

fn members_of(json: &[u8]) -> Option<Map> {
    if json.is_empty() {
        return Some(Map::new());
    }
    match Value::from_literal_json(str::from_utf8(json).ok()?).ok()? {
        Value::Null => Some(Map::new()),
        Value::Map(members) => Some(members),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Format 1, as it lies in a state: `{"format":1,"stored":{"v":"5.9"},"written":{"v":"5.7"}}`.
    const STORED: &str = r#"{"schema-proxy":"eyJmb3JtYXQiOjEsInN0b3JlZCI6eyJ2IjoiNS45In0sIndyaXR0ZW4iOnsidiI6IjUuNyJ9fQ==","timeout":1200000000000000001}"#;

    fn version(text: &str) -> Map {
        Map::from([("v".to_owned(), text.into())])
    }

    #[test]
    fn format_1_is_read_and_written_beside_the_providers_own_members() {
        let recalled = Recollection { written: version("5.7"), stored: version("5.9") };
        assert!(recollection_in(STORED.as_bytes()) == recalled);
        let providers = Bytes::from(r#"{"timeout":1200000000000000001}"#);
        let written = with_recollection(&providers, &recalled);
        assert!(recollection_in(&written) == recalled);
        assert!(str::from_utf8(&written).unwrap().contains("1200000000000000001"));
    }

    #[test]
    fn data_of_another_form_is_left_alone_and_recalls_nothing() {
        let recalled = Recollection { written: version("5.7"), stored: version("5.7") };
        let later = STANDARD.encode(r#"{"format":2,"written":{"v":"1"},"stored":{}}"#);
        let later = format!(r#"{{"{MEMBER}":"{later}"}}"#);
        assert!(recollection_in(later.as_bytes()) == Recollection::default());
        for other in [&b"\x00\xff"[..], b"[1]"] {
            assert!(recollection_in(other) == Recollection::default());
            assert_eq!(with_recollection(&Bytes::from(other), &recalled), other);
        }
    }
}
