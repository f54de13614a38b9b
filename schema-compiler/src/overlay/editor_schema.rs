//! Holds `overlay.schema.json` against the parser's keys.

use std::collections::BTreeSet;

use schema_runtime::Action;
use serde_json::Value as Json;

use super::{autoname, example, fields, kinds, reader, upgrade};
use crate::diagnostic::Code;

const SCHEMA: &str = include_str!("../../overlay.schema.json");

fn schema() -> Json {
    serde_json::from_str(SCHEMA).unwrap()
}

fn keys(object: &Json) -> BTreeSet<&str> {
    object["properties"].as_object().unwrap().keys().map(String::as_str).collect()
}

#[test]
fn each_table_has_the_parsers_keys() {
    let schema = schema();
    assert_eq!(keys(&schema), reader::FILE_KEYS.iter().copied().collect());
    for (name, known) in [
        ("section", reader::SECTION_KEYS),
        ("condition", fields::CONDITION_KEYS),
        ("kind", kinds::TABLE_KEYS),
        ("naming", autoname::KEYS),
        ("upgrade", upgrade::KEYS),
        ("example", example::KEYS),
    ] {
        assert_eq!(keys(&schema["definitions"][name]), known.iter().copied().collect(), "{name}");
    }
    for (name, variants) in [("guard", upgrade::GUARDS), ("step", upgrade::STEPS)] {
        let listed: BTreeSet<_> = schema["definitions"][name]["anyOf"].as_array().unwrap().iter().map(keys).collect();
        assert_eq!(listed, variants.iter().map(|known| known.iter().copied().collect()).collect(), "{name}");
    }
}

#[test]
fn each_choice_has_the_parsers_words() {
    fn names<T>(pairs: &[(&'static str, T)]) -> BTreeSet<&'static str> {
        pairs.iter().map(|(word, _)| *word).collect()
    }
    let schema = schema();
    for (place, known) in [
        ("word", kinds::WORDS.iter().map(|kind| kind.name()).collect()),
        ("condition/properties/when", names(fields::CONDITIONS)),
        ("naming/properties/case", names(autoname::CASES)),
        ("naming/properties/too_long", names(autoname::OVERFLOWS)),
        ("step/anyOf/4/properties/digest", names(upgrade::DIGESTS)),
        ("section/properties/allow/items", Code::ALLOWABLE.iter().map(|code| code.as_str()).collect()),
        ("example/properties/action", Action::ALL.iter().map(|action| action.as_str()).collect()),
        ("example/properties/error", schema_runtime::Code::ALL.iter().map(|code| code.as_str()).collect()),
    ] {
        let words = schema.pointer(&format!("/definitions/{place}/enum")).unwrap().as_array().unwrap();
        assert_eq!(words.iter().map(|word| word.as_str().unwrap()).collect::<BTreeSet<_>>(), known, "{place}");
    }
}

#[test]
fn each_key_has_a_description() {
    let schema = schema();
    let mut pending = vec![&schema];
    while let Some(node) = pending.pop() {
        for (key, property) in node["properties"].as_object().into_iter().flatten() {
            assert!(property["description"].is_string(), "{key}");
        }
        pending.extend(node.as_object().into_iter().flat_map(|members| members.values()));
        pending.extend(node.as_array().into_iter().flatten());
    }
}
