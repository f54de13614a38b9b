//! Pulumi's stack export.

use schema_runtime::Document;
use schema_runtime::table::*;
use serde_json::json;

use crate::support::*;

static FIELDS: Block =
    Block::new(&[optional("key", Type::String).autoname(&[]).replaces(), optional("size", Type::Number).default("1")]);
static TABLE: Resource = Resource::new("t", &FIELDS).identity(&["key"]).replacement_known();

fn export(resources: Json) -> Document {
    Document::parse(&json!({"version": 3, "deployment": {"resources": resources}}).to_string()).unwrap()
}

/// `types` is the resource's own after those of its parents.
fn resource(types: &str, name: &str, members: Json) -> Json {
    let urn = format!("urn:pulumi:dev::shop::{types}::{name}");
    let plain = json!({"urn": urn, "type": types.rsplit('$').next(), "custom": true});
    with(plain, |all| all.as_object_mut().unwrap().extend(members.as_object().unwrap().clone()))
}

fn secret(form: &str, text: &str) -> Json {
    json!({"4dabf18193072939515e22adb298388d": "1b47061264138c4ac30d75fd1eb44270", form: text})
}

#[test]
fn secrets_and_unknowns_are_decoded() {
    let outputs = json!({
        "plain": [secret("plaintext", r#"{"k": 1}"#)],
        "cipher": secret("ciphertext", "v1:abc"),
        "later": "04da6b54-80e4-46f7-96ec-b56ff0331ba9",
        "extra": "s",
    });
    let members = json!({"id": "i", "outputs": outputs, "additionalSecretOutputs": ["extra"]});
    let expected = json!({
        "plain": [{"$secret": {"k": 1}}],
        "cipher": {"$encrypted": "v1:abc"},
        "later": {"$unknown": true},
        "extra": {"$secret": "s"},
        "id": "i",
    });
    assert_eq!(json_of(&export(json!([resource("t", "a", members)])).records[0].values), expected);
}

#[test]
fn components_and_interrupted_operations_are_left_out_and_named() {
    let resources = json!([
        resource("pulumi:pulumi:Stack", "shop-dev", json!({"custom": false})),
        resource("my:web:Site", "site", json!({"custom": false})),
        resource("my:web:Site$t", "a::b", json!({})),
    ]);
    let pending = json!([{"type": "creating", "resource": resource("t", "half", json!({}))}]);
    let text = json!({"version": 3, "deployment": {"resources": resources, "pending_operations": pending}});
    let Document { records, warnings, .. } = Document::parse(&text.to_string()).unwrap();
    assert_eq!(Vec::from_iter(records.iter().map(|each| (&*each.parent, &*each.name))), [("my:web:Site", "a::b")]);
    assert_eq!(codes(&warnings), "skipped skipped");
    assert!(warnings[0].message.ends_with(": `site`") && warnings[1].message.ends_with("::half`"), "{warnings:?}");
}

#[test]
fn provider_settings_are_the_scope() {
    for (name, alias) in [("default", None), ("default_6_1_0", None), ("east", Some("east"))] {
        let provider = resource("pulumi:providers:cloud", name, json!({"id": "i", "inputs": {"project": "p"}}));
        let reference = format!("{}::i", provider["urn"].as_str().unwrap());
        let record = export(json!([provider, resource("t", "a", json!({"provider": reference}))])).records.remove(0);
        assert_eq!((json_of(&record.scope), record.alias.as_deref()), (json!({"project": "p"}), alias));
    }
}

#[test]
fn the_engines_flags_decide_between_delete_and_forget() {
    for (flag, when_removed, when_desired) in [
        ("protect", "delete a", "same a"),
        ("delete", "delete a", "delete a, create a"),
        ("taint", "delete a", "replace a delete-first"),
        ("external", "forget a", "same a"),
        ("retainOnDelete", "forget a", "same a"),
        ("pendingReplacement", "forget a", "forget a, create a"),
    ] {
        let records =
            export(json!([resource("t", "a", json!({flag: true, "outputs": {"key": "x", "size": 1}}))])).records;
        assert_plan(&TABLE, &records, &[], when_removed);
        assert_plan(&TABLE, &records, &[desired("a", json!({"key": "x"}))], when_desired);
    }
}

#[test]
fn stored_inputs_are_desired_without_their_defaults() {
    let inputs = json!({"key": "a-0123abc", "size": 5, "__defaults": ["key", "size"]});
    let document =
        export(json!([resource("t", "a", json!({"inputs": inputs, "outputs": {"key": "a-0123abc", "size": 5}}))]));
    let wanted = document.clone().into_desired();
    assert_eq!(json_of(&wanted[0].values), json!({}));
    let plan = plan_for(&TABLE, &document.records, &wanted);
    assert_eq!(outline(&plan), "update a");
    assert_eq!(plan.steps[0].inputs, Some(map(&json!({"key": "a-0123abc", "size": 1}))));
}

#[test]
fn a_stack_plans_against_itself_with_namesakes_and_readers() {
    let holding = |key: &str| json!({"inputs": {"key": key}, "outputs": {"key": key, "size": 1}});
    let document = export(json!([
        resource("my:a:One$t", "a", holding("x")),
        resource("my:a:Two$t", "a", holding("y")),
        resource("t", "reader", with(holding("x"), |reader| reader["external"] = json!(true))),
    ]));
    assert_plan(&TABLE, &document.records, &document.clone().into_desired(), "same a, same a, same reader");
}

#[test]
fn views_and_retries_are_left_out_and_named() {
    let document = export(json!([
        resource("t", "a", json!({"initErrors": ["timed out"]})),
        resource("t", "b", json!({"viewOf": "urn:pulumi:dev::shop::t::a"})),
    ]));
    assert_eq!(document.records.len(), 1);
    let named: Vec<_> = document.warnings.iter().map(|each| each.message.rsplit(' ').next().unwrap()).collect();
    assert_eq!(named, ["`b`", "`a`"]);
}

#[test]
fn an_unknown_feature_is_refused() {
    let parse = |feature| Document::parse(&json!({"version": 4, "features": [feature], "deployment": {}}).to_string());
    assert!(parse("taint").is_ok());
    assert!(parse("teleport").unwrap_err().to_string().contains("`teleport`"));
}

#[test]
fn a_secret_has_one_text_and_is_encrypted_once() {
    let inner = json!([secret("ciphertext", "1")]).to_string();
    let document = export(json!([resource("t", "a", json!({"outputs": {"k": secret("plaintext", &inner)}}))]));
    assert_eq!(json_of(&document.records[0].values), json!({"k": {"$secret": [{"$secret": 1}]}}));
    for malformed in [secret("ciphertext", ""), with(secret("plaintext", "1"), |both| both["ciphertext"] = json!("c"))]
    {
        let resources = json!([resource("t", "a", json!({"outputs": {"k": malformed}}))]);
        assert!(Document::parse(&json!({"version": 3, "deployment": {"resources": resources}}).to_string()).is_err());
    }
}
