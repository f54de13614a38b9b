//! Values to try in a field whose meaning is not known.

use schema_engine::terraform::cty::CtyType;
use schema_overlay::probed::setup::Pair;
use schema_runtime::Value;

/// A part of every made-up word, so that a planned value that holds it comes from an input.
pub(super) const MARK: &str = "probe";
pub(super) const WORDS: [&str; 2] = ["probea", "probeb"];
const MAP_KEYS: [&str; 2] = ["probekey", "probemore"];
const JSON: [&str; 2] = [r#"{"probe":"a"}"#, r#"{"probe":"b"}"#];

/// Formats that many services share, each after the words by which a message or a field's name asks
/// for it.
const FORMATS: &[(&[&str], [&str; 2])] = &[
    (&["json", "policy", "document"], JSON),
    (
        &["uuid", "guid"],
        ["11111111-1111-4111-8111-111111111111", "22222222-2222-4222-8222-222222222222"],
    ),
    (&["ipv6"], ["2001:db8:1::/56", "2001:db8:2::/56"]),
    (&["cidr"], ["192.0.2.0/24", "198.51.100.0/24"]),
    (&["ip", "ipv4", "address"], ["192.0.2.1", "192.0.2.2"]),
    (
        &["url", "uri", "http", "https", "host"],
        ["https://probe.invalid/a", "https://probe.invalid/b"],
    ),
    (&["rfc3339", "time", "date"], ["2090-01-01T00:00:00Z", "2091-01-01T00:00:00Z"]),
    (&["duration"], ["600s", "1200s"]),
    (&["8601", "iso8601", "duration"], ["PT10M", "PT20M"]),
    (&["base64"], ["cHJvYmVh", "cHJvYmVi"]),
    (&["email"], ["a@probe.invalid", "b@probe.invalid"]),
    (&["integer", "int", "number"], ["1", "2"]),
    (&["boolean", "bool"], ["false", "true"]),
    (&["domain", "dns"], ["a.probe.invalid", "b.probe.invalid"]),
    (&["uppercase", "upper"], ["PROBEA", "PROBEB"]),
    (
        &["pem"],
        [
            "-----BEGIN PROBE-----\ncHJvYmVh\n-----END PROBE-----\n",
            "-----BEGIN PROBE-----\ncHJvYmVi\n-----END PROBE-----\n",
        ],
    ),
    (&["length"], ["probeaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa", "probebbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb"]),
];

/// The type of a field's single values.
pub(super) fn element_type(ty: &CtyType) -> &CtyType {
    match ty {
        CtyType::List(inner) | CtyType::Set(inner) | CtyType::Map(inner) => element_type(inner),
        single => single,
    }
}

pub(super) fn is_collection(ty: &CtyType) -> bool {
    matches!(ty, CtyType::List(_) | CtyType::Set(_) | CtyType::Map(_))
}

pub(super) fn first_guess(ty: &CtyType) -> [Value; 2] {
    match element_type(ty) {
        CtyType::Bool => [false, true].map(Value::from),
        CtyType::Number => [2, 3].map(Value::from),
        _ => WORDS.map(Value::from),
    }
}

/// Values that have as little as may be in common with a sample.
pub(super) fn unlike(sample: &Value) -> Vec<Value> {
    match sample {
        Value::Bool(_) => Vec::new(),
        Value::Number(_) => vec![1.into(), 4096.into()],
        _ => vec!["z9".into(), "Another-Sample.of_40/characters:all-told".into()],
    }
}

/// The format that a name ends in, as `expiry_time` does. Some providers act only on a value that
/// looks real.
pub(super) fn by_name(name: &str) -> Option<[Value; 2]> {
    let last_word = name.rsplit(['_', '.']).next()?;
    FORMATS.iter().find(|(signs, _)| signs.contains(&last_word)).map(|(_, pair)| texts(pair))
}

pub(super) fn all_formats() -> impl Iterator<Item = [Value; 2]> {
    FORMATS.iter().map(|(_, pair)| texts(pair))
}

/// A value of type `ty` that holds these elements, or the first alone if it is no collection.
pub(super) fn holding(ty: &CtyType, elements: &[Value]) -> Value {
    let each = |inner| elements.chunks(1).map(move |element| holding(inner, element));
    match ty {
        CtyType::List(inner) | CtyType::Set(inner) => Value::List(each(inner).collect()),
        CtyType::Map(inner) => {
            Value::Map(MAP_KEYS.map(String::from).into_iter().zip(each(inner)).collect())
        }
        CtyType::Tuple(parts) => {
            Value::List(parts.iter().map(|part| holding(part, &first_guess(part))).collect())
        }
        CtyType::Object(members) => Value::Map(
            members
                .iter()
                .map(|(name, ty)| (name.clone(), holding(ty, &first_guess(ty))))
                .collect(),
        ),
        CtyType::String | CtyType::Number | CtyType::Bool | CtyType::Dynamic => elements[0].clone(),
    }
}

pub(super) fn texts<T: AsRef<str>>(pair: &[T; 2]) -> [Value; 2] {
    pair.each_ref().map(|text| text.as_ref().into())
}

/// The formats that `complaint` asks for, then the provider's own `samples`, then those that the
/// field's name suggests.
pub(super) fn formats(name: &str, complaint: &str, samples: &[Pair]) -> Vec<[Value; 2]> {
    let asked_for_in = |text: &str| {
        let text = text.to_lowercase();
        let words: Vec<_> = text.split(|c: char| !c.is_ascii_alphanumeric()).collect();
        let fitting =
            FORMATS.iter().filter(|(signs, _)| signs.iter().any(|sign| words.contains(sign)));
        fitting.map(|(_, pair)| texts(pair)).collect::<Vec<_>>()
    };
    [
        asked_for_in(&complaint.replace(name, "")),
        samples.iter().map(texts).collect(),
        asked_for_in(name),
    ]
    .concat()
}
