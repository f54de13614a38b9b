//! Pulumi's stack export.

use schema_runtime::Document;
use schema_runtime::table::*;
use serde_json::json;

use crate::support::*;

static FIELDS: Block = Block::new(&[
    optional("key", Type::String).autoname(&[]).replaces(),
    optional("size", Type::Number).default("1"),
]);
static TABLE: Resource = Resource::new("t", &FIELDS).identity(&["key"]).replacement_known();

fn export(resources: Json) -> Document {
    Document::parse(&json!({"version": 3, "deployment": {"resources": resources}}).to_string())
        .unwrap()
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
    assert_eq!(
        Vec::from_iter(records.iter().map(|each| (&*each.parent, &*each.name))),
        [("my:web:Site", "a::b")]
    );
    assert_eq!(codes(&warnings), "skipped skipped");
    assert!(
        warnings[0].message.ends_with(": `site`") && warnings[1].message.ends_with("::half`"),
        "{warnings:?}"
    );
}

#[test]
fn provider_settings_are_the_scope() {
    for (name, alias) in [("default", None), ("default_6_1_0", None), ("east", Some("east"))] {
        let provider = resource(
            "pulumi:providers:cloud",
            name,
            json!({"id": "i", "inputs": {"project": "p"}}),
        );
        let reference = format!("{}::i", provider["urn"].as_str().unwrap());
        let record = export(json!([provider, resource("t", "a", json!({"provider": reference}))]))
            .records
            .remove(0);
        assert_eq!(
            (json_of(&record.scope), record.alias.as_deref()),
            (json!({"project": "p"}), alias)
        );
    }
}

#[test]
fn the_engines_flags_decide_between_delete_and_forget() {
    for (flag, when_removed, when_desired) in [
        ("protect", "protected", "same a"),
        ("delete", "delete a", "delete a, create a"),
        ("taint", "delete a", "replace a delete-first"),
        ("external", "forget a", "same a"),
        ("retainOnDelete", "forget a", "same a"),
        ("pendingReplacement", "forget a", "forget a, create a"),
    ] {
        let records = export(json!([resource(
            "t",
            "a",
            json!({flag: true, "outputs": {"key": "x", "size": 1}})
        )]))
        .records;
        assert_plan(&TABLE, &records, &[], when_removed);
        assert_plan(&TABLE, &records, &[desired("a", json!({"key": "x"}))], when_desired);
    }
}

#[test]
fn stored_inputs_are_desired_without_their_defaults() {
    let inputs = json!({"key": "a-0123abc", "size": 5, "__defaults": ["key", "size"]});
    let document = export(json!([resource(
        "t",
        "a",
        json!({"inputs": inputs, "outputs": {"key": "a-0123abc", "size": 5}})
    )]));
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
    assert_plan(
        &TABLE,
        &document.records,
        &document.clone().into_desired(),
        "same a, same a, same reader",
    );
}

#[test]
fn views_and_retries_are_left_out_and_named() {
    let document = export(json!([
        resource("t", "a", json!({"initErrors": ["timed out"]})),
        resource("t", "b", json!({"viewOf": "urn:pulumi:dev::shop::t::a"})),
    ]));
    assert_eq!(document.records.len(), 1);
    let named: Vec<_> =
        document.warnings.iter().map(|each| each.message.rsplit(' ').next().unwrap()).collect();
    assert_eq!(named, ["`b`", "`a`"]);
}

#[test]
fn an_unknown_feature_is_refused() {
    let parse = |feature| {
        Document::parse(&json!({"version": 4, "features": [feature], "deployment": {}}).to_string())
    };
    assert!(parse("taint").is_ok());
    assert!(parse("teleport").unwrap_err().to_string().contains("`teleport`"));
}

#[test]
fn a_secret_has_one_text_and_is_encrypted_once() {
    let inner = json!([secret("ciphertext", "1")]).to_string();
    let document =
        export(json!([resource("t", "a", json!({"outputs": {"k": secret("plaintext", &inner)}}))]));
    assert_eq!(json_of(&document.records[0].values), json!({"k": {"$secret": [{"$secret": 1}]}}));
    for malformed in [
        secret("ciphertext", ""),
        with(secret("plaintext", "1"), |both| both["ciphertext"] = json!("c")),
    ] {
        let resources = json!([resource("t", "a", json!({"outputs": {"k": malformed}}))]);
        assert!(
            Document::parse(
                &json!({"version": 3, "deployment": {"resources": resources}}).to_string()
            )
            .is_err()
        );
    }
}

/// A resource whose key is its name, with these options.
fn keyed(name: &str, key: &str, options: Json) -> Json {
    let values = json!({"key": key, "size": 1});
    resource(
        "t",
        name,
        with(options, |all| (all["inputs"], all["outputs"]) = (values.clone(), values)),
    )
}

fn urn(name: &str) -> String {
    format!("urn:pulumi:dev::shop::t::{name}")
}

fn planned(before: Json, after: Json) -> String {
    outline(&plan_for(&TABLE, &export(before).records, &export(after).into_desired()))
}

#[test]
fn a_checkpoint_reads_as_its_export() {
    let checkpoint = |inside: Json| {
        Document::parse(&json!({"version": 3, "checkpoint": inside}).to_string()).unwrap()
    };
    let resources = json!([keyed("a", "x", json!({}))]);
    assert!(
        checkpoint(json!({"latest": {"resources": resources}})).records
            == export(resources).records
    );
    assert!(checkpoint(json!({"stack": "dev"})).records.is_empty());
}

#[test]
fn a_bridged_schema_version_decides_which_upgrades_run() {
    static UPGRADING: Resource = TABLE.upgrades(&[Upgrade::new(
        Guard::SchemaVersionAtMost(1),
        &[Step::RegexReplace("key", "^", "new-")],
    )]);
    for (version, key) in [("1", "new-x"), ("2", "x")] {
        let meta = json!({"schema_version": version}).to_string();
        let records =
            export(json!([resource("t", "a", json!({"outputs": {"key": "x", "__meta": meta}}))]))
                .records;
        let upgraded = UPGRADING.upgrade(&records[0]).unwrap();
        assert_eq!((upgraded.state["key"].as_str(), upgraded.schema_version), (Some(key), 2));
        assert_eq!(upgraded.warnings, []);
    }
}

#[test]
fn a_protected_resource_is_replaced_only_once_the_program_drops_the_option() {
    let protected = |key| json!([keyed("a", key, json!({"protect": true}))]);
    assert_eq!(planned(protected("x"), protected("y")), "protected");
    let retained = json!([keyed("a", "x", json!({"protect": true, "retainOnDelete": true}))]);
    assert_eq!(planned(retained, json!([])), "protected");
    assert_eq!(planned(protected("x"), json!([keyed("a", "y", json!({}))])), "replace a");
    assert_eq!(
        planned(protected("x"), json!([keyed("b", "x", json!({"protect": true}))])),
        "same b from a"
    );
}

#[test]
fn a_replacement_runs_down_a_chain_of_options() {
    let stack = |key| {
        let second = json!({"replaceWith": [urn("a")]});
        let third = json!({"deletedWith": urn("b")});
        json!([keyed("c", "z", third), keyed("b", "y", second), keyed("a", key, json!({}))])
    };
    assert_eq!(planned(stack("x"), stack("x")), "same c, same b, same a");
    assert_eq!(
        planned(stack("x"), stack("w")),
        "replace c delete-first, replace b delete-first, replace a"
    );
    let dangling = json!([keyed("a", "x", json!({"replaceWith": [urn("uncovered")]}))]);
    assert_eq!(planned(dangling.clone(), dangling), "same a, skipped");
}

#[test]
fn a_delete_is_left_to_the_resource_that_it_is_deleted_with() {
    let parent = keyed("a", "x", json!({}));
    let child = keyed("b", "y", json!({"deletedWith": urn("a")}));
    assert_eq!(planned(json!([parent, child]), json!([])), "delete a, forget b");
    assert_eq!(planned(json!([parent, child]), json!([parent])), "same a, delete b");
}

#[test]
fn a_trigger_replaces_only_where_both_sides_have_one() {
    for (old, new, expected) in [
        (json!(1), json!(2), "replace a delete-first"),
        (json!(1), secret("plaintext", "1"), "same a"),
        (json!(null), json!(2), "same a"),
        (json!(1), json!(null), "same a"),
        (json!(1), secret("ciphertext", "c"), "secret-encrypted"),
    ] {
        let stack = |trigger| json!([keyed("a", "x", json!({"replacementTrigger": trigger}))]);
        assert_eq!(planned(stack(old), stack(new)), expected);
    }
}

#[test]
fn replace_on_changes_takes_the_engines_paths() {
    let stack = |path: &str, port: u8| {
        let values = json!({"any": {"a.b": [{"port": port}, 1], "other": 1}});
        export(json!([resource(
            "t",
            "a",
            json!({"inputs": values, "outputs": values, "replaceOnChanges": [path]})
        )]))
    };
    let replacing = [
        "*",
        "any",
        "any.*",
        r#"any["a.b"]"#,
        r#"any["a.b"][0].port"#,
        r#"["any"]["a.b"][*].port"#,
    ];
    let sparing = ["an", "any.other", "any.a.b", r#"any["a.b"][1]"#, r#"any["a.b"][*].host"#];
    for (paths, expected) in [(&replacing[..], "replace a"), (&sparing, "update a")] {
        for path in paths {
            with_table(&[optional("any", Type::Any)], |table| {
                assert_plan(
                    table,
                    &stack(path, 1).records,
                    &stack(path, 2).into_desired(),
                    expected,
                );
            });
        }
    }
}
