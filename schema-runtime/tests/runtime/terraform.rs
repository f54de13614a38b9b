//! Terraform's state file.

use schema_runtime::Document;
use schema_runtime::table::*;
use serde_json::json;

use crate::support::*;

const PROVIDER: &str = r#"provider["registry.test/acme/cloud"]"#;

fn state(resources: Json) -> Document {
    Document::parse(
        &json!({"version": 4, "terraform_version": "1.9.0", "resources": resources}).to_string(),
    )
    .unwrap()
}

fn resource(instances: Json) -> Json {
    json!({"mode": "managed", "type": "t", "name": "a", "provider": PROVIDER, "instances": instances})
}

#[test]
fn a_name_holds_the_module_path_and_the_index_key() {
    let nested =
        with(resource(json!([{"index_key": "k.1"}])), |each| each["module"] = json!("module.m[0]"));
    let document = state(json!([resource(json!([{}, {"index_key": 0}])), nested]));
    let names: Vec<_> = document.records.iter().map(|record| record.name.as_str()).collect();
    assert_eq!(names, ["a", "a[0]", r#"module.m[0].a["k.1"]"#]);
}

#[test]
fn data_sources_are_left_out_and_named() {
    let document = state(json!([with(resource(json!([{}])), |each| each["mode"] = json!("data"))]));
    assert_eq!(document.records, []);
    assert_eq!(
        document.warnings[0].to_string(),
        "skipped: the plan leaves out data sources: `data.t.a`"
    );
}

#[test]
fn an_instance_may_be_tainted_or_deposed() {
    let document = state(json!([resource(
        json!([{"status": "tainted", "schema_version": 2}, {"deposed": "00aa11bb"}])
    )]));
    let flags: Vec<_> = document
        .records
        .iter()
        .map(|each| (each.tainted, each.deposed, each.schema_version))
        .collect();
    assert_eq!(flags, [(true, false, 2), (false, true, 0)]);
    assert_eq!(document.into_desired().len(), 1);
}

#[test]
fn the_provider_address_gives_the_alias() {
    for (address, expected) in [
        (PROVIDER.to_owned(), None),
        (format!("{PROVIDER}.east"), Some("east")),
        (format!("module.m.{PROVIDER}"), Some("module.m.")),
        ("provider.cloud".to_owned(), None),
        ("provider.cloud.east".to_owned(), Some("east")),
    ] {
        let document =
            state(json!([with(resource(json!([{}])), |each| each["provider"] = json!(address))]));
        assert_eq!(document.records[0].alias.as_deref(), expected);
    }
}

#[test]
fn sensitive_paths_mark_what_they_lead_to() {
    let attribute = |name: &str| json!({"type": "get_attr", "value": name});
    let index = |key: Json| json!({"type": "index", "value": {"value": key, "type": "dynamic"}});
    let instance = json!({
        "attributes": {"a": "s", "list": [{"x": "s", "y": "p"}], "map": {"k": "s", "j": "p"}, "set": ["s"]},
        "sensitive_attributes": [
            [attribute("a")],
            [attribute("list"), index(json!(0)), attribute("x")],
            [attribute("map"), index(json!("k"))],
            [attribute("set"), index(json!("s"))],
            [attribute("gone")],
        ],
    });
    let secret = json!({"$secret": "s"});
    assert_eq!(
        json_of(&state(json!([resource(json!([instance]))])).records[0].values),
        json!({"a": secret, "list": [{"x": secret, "y": "p"}], "map": {"k": secret, "j": "p"}, "set": {"$secret": ["s"]}})
    );
}

#[test]
fn flat_attributes_are_refused_and_not_read_as_empty() {
    let text =
        json!({"version": 4, "resources": [resource(json!([{"attributes_flat": {"id": "1"}}]))]});
    assert!(Document::parse(&text.to_string()).unwrap_err().to_string().contains("flat form"));
}

#[test]
fn a_state_stands_in_for_its_own_inputs() {
    static FIELDS: Block = Block::new(&[
        optional("a", Type::String),
        optional("b", Type::String),
        output("id", Type::String),
    ]);
    static TABLE: Resource = Resource::new("t", &FIELDS)
        .constraints(&[Constraint::Conflict("a", "b")])
        .upgrades(&[Upgrade::new(Guard::Always, &[Step::Rename("old", "a")])]);
    let document = state(json!([resource(
        json!([{"attributes": {"old": "x", "b": "", "id": "1", "gone": 1}}])
    )]));
    let plan = plan_for(&TABLE, &document.records, &document.clone().into_desired());
    assert_eq!(outline(&plan), "same a");
    assert_eq!(plan.steps[0].inputs, Some(map(&json!({"a": "x", "b": ""}))));
}

#[test]
fn instances_are_read_as_the_engine_reads_them() {
    let instance =
        json!({"index_key": "${a}%{b}", "attributes": {"id": "1"}, "attributes_flat": {"id": "0"}});
    let record = &state(json!([resource(json!([instance]))])).records[0];
    assert_eq!(
        (record.name.as_str(), json_of(&record.values)),
        (r#"a["$${a}%%{b}"]"#, json!({"id": "1"}))
    );
    for (instance, named) in
        [(json!({"status": "broken"}), "status"), (json!({"index_key": true}), "index_key")]
    {
        let text = json!({"version": 4, "resources": [resource(json!([instance]))]}).to_string();
        assert!(Document::parse(&text).unwrap_err().to_string().contains(named));
    }
}
