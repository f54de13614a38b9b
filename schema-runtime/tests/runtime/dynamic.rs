//! Values of no fixed type, which Terraform's state wraps with their type.

use schema_runtime::Document;
use schema_runtime::table::*;
use serde_json::json;

use crate::support::*;

static PART: Block =
    Block::new(&[optional("any", Type::Any), optional("token", Type::String).sensitive()]);
static FIELDS: Block = Block::new(&[
    optional("any", Type::Any),
    optional("labels", Type::Map(&Type::String)),
    optional("one", Type::Block(&PART)),
    optional("parts", Type::List(&Type::Block(&PART))),
]);
static TABLE: Resource = Resource::new("t", &FIELDS).replacement_known();

fn state(attributes: &Json, sensitive: Json) -> Document {
    let instance = json!({"attributes": attributes, "sensitive_attributes": sensitive});
    let resource = json!({"mode": "managed", "type": "t", "name": "a", "instances": [instance]});
    Document::parse(&json!({"version": 4, "resources": [resource]}).to_string()).unwrap()
}

fn number(value: i64) -> Json {
    json!({"value": value, "type": "number"})
}

fn object(value: Json) -> Json {
    json!({"value": value, "type": ["object", {}]})
}

fn tuple(value: Json) -> Json {
    json!({"value": value, "type": ["tuple", []]})
}

#[test]
fn a_wrapped_value_compares_as_its_content_and_stays_wrapped() {
    let text = json!({"value": "v", "type": "string"});
    for (attributes, inputs, expected) in [
        (json!({"any": number(1)}), json!({"any": 1}), "same a"),
        (json!({"any": number(1)}), json!({"any": 2}), "update a"),
        (json!({"any": number(1)}), json!({"any": number(1)}), "update a"),
        (json!({"any": {"value": null, "type": "string"}}), json!({}), "same a"),
        (json!({"any": object(number(1))}), json!({"any": number(1)}), "same a"),
        (json!({"one": {"any": number(1)}}), json!({"one": {"any": 1}}), "same a"),
        (json!({"parts": tuple(json!([{"any": 1}]))}), json!({"parts": [{"any": 1}]}), "same a"),
        (json!({"labels": text}), json!({"labels": text}), "same a"),
    ] {
        let document = state(&attributes, json!([]));
        let plan = plan_for(&TABLE, &document.records, &[desired("a", inputs)]);
        assert_eq!(outline(&plan), expected, "{attributes}");
        assert_eq!(json_of(plan.steps[0].state.as_ref().unwrap()), attributes);
        assert_plan(&TABLE, &document.records, &document.clone().into_desired(), "same a");
    }
}

#[test]
fn no_other_form_of_state_has_wrappers() {
    assert_eq!(changes(&TABLE, json!({"any": number(1)}), json!({"any": 1})), "any");
}

#[test]
fn a_wrapped_key_is_its_content() {
    let records = state(&json!({"any": number(1)}), json!([])).records;
    assert_plan(
        &TABLE.identity(&["any"]),
        &records,
        &[desired("b", json!({"any": 1}))],
        "same b from a",
    );
}

#[test]
fn a_wrapper_uncovers_no_secret() {
    let path =
        json!([[{"type": "get_attr", "value": "any"}, {"type": "get_attr", "value": "type"}]]);
    for (attributes, sensitive, inputs) in [
        (json!({"any": object(json!({"type": "hush"}))}), path, json!({})),
        (
            json!({"any": object(json!({"k": "hush"}))}),
            json!([]),
            json!({"any": {"k": {"$secret": "hush"}}}),
        ),
        (json!({"parts": tuple(json!([{"token": "hush"}]))}), json!([]), json!({})),
    ] {
        let plan =
            plan_for(&TABLE, &state(&attributes, sensitive).records, &[desired("a", inputs)]);
        assert!(!plan.failed() && !format!("{plan:?}").contains("hush"), "{plan:?}");
    }
}
