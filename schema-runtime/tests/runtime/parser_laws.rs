//! The hand-written parsers, on text that is nearly right: none panics, and what each accepts holds
//! together.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use schema_runtime::create::Charset;
use schema_runtime::table::*;
use schema_runtime::upgrade::{TemplatePart, parse_template};
use schema_runtime::{Document, Number, Value};
use serde_json::json;

use crate::support::*;

/// Up to `most` of the pieces, which `|` separates.
fn text(pieces: &'static str, most: usize) -> impl Strategy<Value = String> {
    prop::collection::vec(select(Vec::from_iter(pieces.split('|'))), 0..=most)
        .prop_map(|pieces| pieces.concat())
}

fn documents() -> Vec<Json> {
    let values = json!({"key": "x", "each": [{"x": 1}], "tags": {"k": "v"}});
    let secret = json!({"4dabf18193072939515e22adb298388d": "1b47061264138c4ac30d75fd1eb44270", "plaintext": "[{}]"});
    let path =
        json!([{"type": "get_attr", "value": "each"}, {"type": "index", "value": {"value": 0}}]);
    let instance = json!({"index_key": 0, "schema_version": 0, "attributes": values, "sensitive_attributes": [path]});
    let provider = "urn:pulumi:s::p::pulumi:providers:c::east";
    vec![
        json!({"resources": [{"type": "t", "name": "a", "scope": {"project": "p"}, "values": values}]}),
        json!({"version": 4, "resources": [
            {"mode": "managed", "type": "t", "name": "a", "provider": "provider[\"c\"].east", "instances": [instance]},
        ]}),
        json!({"version": 3, "deployment": {"resources": [
            {"urn": provider, "type": "pulumi:providers:c", "id": "i", "inputs": {"project": "p"}},
            {"urn": "urn:pulumi:s::p::t::a", "type": "t", "custom": true, "provider": format!("{provider}::i"),
             "inputs": {"each": secret, "__defaults": ["key"]}, "outputs": values},
        ]}}),
    ]
}

fn pointers(value: &Json, at: &str) -> Vec<String> {
    let inside: Vec<_> = match value {
        Json::Array(items) => {
            items.iter().enumerate().map(|(index, item)| (index.to_string(), item)).collect()
        }
        Json::Object(members) => {
            members.iter().map(|(name, member)| (name.clone(), member)).collect()
        }
        _ => Vec::new(),
    };
    inside
        .into_iter()
        .flat_map(|(name, inner)| pointers(inner, &format!("{at}/{name}")))
        .chain([at.to_owned()])
        .collect()
}

fn damaged_document() -> impl Strategy<Value = Json> {
    let debris = json!([null, true, -1, 1e30, "", "é::", "provider[", [], [[]], {}, {"$unknown": true}, {"$encrypted": "c"}]);
    let damage =
        prop::collection::vec((any::<Index>(), select(debris.as_array().unwrap().clone())), 0..3);
    (select(documents()), damage).prop_map(|(mut document, damage)| {
        for (place, debris) in damage {
            let pointer = place.get(&pointers(&document, "")).clone();
            *document.pointer_mut(&pointer).unwrap() = debris;
        }
        document
    })
}

static INNER: Block = Block::new(&[optional("x", Type::Number).default("1")]);
static FIELDS: Block = Block::new(&[
    optional("each", Type::Set(&Type::Block(&INNER))),
    optional("key", Type::String).autoname(&[]).replaces(),
    optional("tags", Type::Map(&Type::String)).insensitive(&[Kind::KeyCase]),
]);
static TABLE: Resource = Resource::new("t", &FIELDS)
    .identity(&["key", "each.x"])
    .scope(&["project"])
    .constraints(&[Constraint::Requires("each.x", "key")])
    .upgrades(&[Upgrade::new(Guard::Present("each.x"), &[Step::Convert("each.x", Type::Number)])]);

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn a_character_set_holds_its_own_characters(text in text("a|z|-|0|é|\\|]|^", 6)) {
        match Charset::parse(&text) {
            Ok(set) => {
                prop_assert!(set.characters().all(|character| set.contains(character)));
                prop_assert!(text.chars().all(|character| character == '-' || set.contains(character)));
            }
            Err(_) => prop_assert!(text.is_empty() || text.contains('-')),
        }
    }

    #[test]
    fn a_template_is_the_sum_of_its_parts(text in text("{|}|{a}|a|é|.", 7)) {
        let written = |part: &TemplatePart<'_>| match part {
            TemplatePart::Text(text) => text.replace('{', "{{").replace('}', "}}"),
            TemplatePart::Field(path) => format!("{{{path}}}"),
        };
        match parse_template(&text) {
            Ok(parts) => prop_assert_eq!(&parts.iter().map(written).collect::<String>(), &text),
            Err(_) => prop_assert!(text.contains(['{', '}']), "plain text is refused"),
        }
    }

    #[test]
    fn a_number_survives_printing(text in text("0|1|25|00|.|e|E|-|+|70|2147483647|é", 6)) {
        if let Some(number) = Number::parse(&text) {
            prop_assert_eq!(number.to_string().parse::<f64>(), text.parse::<f64>());
            prop_assert_eq!(Number::parse(&number.to_string()), Some(number));
        }
    }

    #[test]
    fn a_value_survives_printing(text in text(r#"[|]|{"k":|{"$secret":|}|,|1|-0.50|null|"é\n"|"\ud800"|[]|{}"#, 5)) {
        match Value::from_json(&text) {
            Ok(value) => prop_assert_eq!(Value::from_json(&value.to_json()), Ok(value)),
            Err(_) => prop_assert!(serde_json::from_str::<Json>(&text).is_err()),
        }
    }

    #[test]
    fn no_text_equals_a_duration_by_accident(text in text("P|T|1|0|.|-|9999999999999999999|h|H|M|D|Y|µs|ns|s|é", 6)) {
        let field = optional("f", Type::String).insensitive(&[Kind::Duration]);
        prop_assert_eq!(with_table(&[field], |table| changes(table, json!({"f": "7h"}), json!({"f": text}))), "f");
    }

    #[test]
    fn a_damaged_document_is_refused_or_planned(document in damaged_document(), intact in select(documents())) {
        match Document::parse(&document.to_string()) {
            Ok(damaged) => {
                let intact = Document::parse(&intact.to_string()).unwrap();
                for (old, new) in [(&damaged, &intact), (&intact, &damaged)] {
                    let plan = plan_for(&TABLE, &old.records, &new.clone().into_desired());
                    let covered = old.records.iter().filter(|record| record.type_name == "t").count();
                    let acted_on = plan.steps.iter().filter(|step| step.record.is_some()).count();
                    prop_assert_eq!(acted_on, if plan.failed() { 0 } else { covered });
                }
            }
            Err(error) => prop_assert_eq!(codes(&error.problems), "invalid-document"),
        }
    }
}

#[test]
fn deep_nesting_is_an_error_and_no_overflow() {
    let nested = |depth: usize| "[".repeat(depth) + &"]".repeat(depth);
    assert!(Value::from_json(&nested(100)).is_ok());
    assert!(Value::from_json(&nested(5000)).unwrap_err().has(Code::InvalidDocument));
}
