//! Terraform's schemas.

use serde_json::json;

use crate::schemas::{nestings, terraform, thing};
use crate::support::{Json, Project, column};

#[test]
fn every_nesting_mode_and_type_has_its_table() {
    insta::assert_snapshot!(Project::new(&[nestings()], "").table("thing"));
}

#[test]
fn a_path_passes_through_every_nesting_mode() {
    let rules = "[resources.acme_thing.insensitive]\n'block_*.*' = 'case'\n'nested_*.f' = 'case'";
    let side = |text: &str| {
        json!({
            "name": "n", "owner": {}, "block_single": {"a": text}, "block_group": {"b": text},
            "block_list": [{"c": text}], "block_set": [{"d": text}], "nested_single": {"f": text},
            "nested_list": [{"f": text}], "nested_set": [{"f": text}], "nested_map": {"k": {"f": text}},
        })
    };
    let project = Project::new(&[nestings()], rules);
    assert_eq!(project.step("acme_thing", side("x"), side("X"))["action"], "same");
    assert_eq!(
        column(&project.step("acme_thing", side("x"), side("y"))["changes"], "path").len(),
        8
    );
}

#[test]
fn a_write_only_field_never_differs_and_takes_no_comparison_rule() {
    let schema = [thing(json!({"password": "string write_only"}))];
    assert_eq!(
        Project::new(&schema, "").step("acme_thing", json!({}), json!({"password": "p"}))["action"],
        "same"
    );
    for rule in [
        "insensitive.password = 'case'",
        "replace_on_change = ['password']",
        "identity = ['password']",
    ] {
        assert_eq!(
            Project::new(&schema, &format!("[resources.acme_thing]\n{rule}")).codes("check"),
            "rule-misfit"
        );
    }
}

fn two_providers() -> Json {
    let mut schema = thing(json!({"a": "string"}));
    schema["provider_schemas"]["example.com/other/notacme"] =
        json!({"resource_schemas": {"notacme_b": {}}});
    schema
}

#[test]
fn one_of_several_providers_is_chosen_by_flag_or_by_folder() {
    let project = Project::empty();
    project.write("schema.json", two_providers().to_string());
    assert_eq!(project.codes("import schema.json --into x --release 1"), "invalid-schema");
    assert_eq!(
        project.codes("import schema.json --into x --release 1 --provider acm"),
        "invalid-schema"
    );
    assert!(!project.path("x").exists());

    project.succeed("import schema.json --into x --release 1 --provider other/notacme");
    assert_eq!(project.read("x/provider.toml"), "name = \"notacme\"\nrelease = \"1\"\n");
    project.succeed("import schema.json --into acme --release 1");
    assert!(project.read("acme/upstream/1.json").contains("acme_thing"));
}

#[test]
fn a_raw_file_of_several_providers_gives_the_one_that_the_overlay_names() {
    let tables = Project::new(&[two_providers()], "").tables();
    assert_eq!(tables.keys().collect::<Vec<_>>(), ["acme/mod.rs", "acme/thing.rs", "mod.rs"]);
}

#[test]
fn awkward_names_give_distinct_modules_that_parse() {
    let names = ["type", "self", "mod", "3d", "a_b", "a__b", "aB", "gen", "../up", "é\"\n"];
    let fields = json!({"fn": "string", "\"#\\": "string", "fields": {"a": "bool"}, "Fields": {"b": "bool"}, "1": {}});
    let resources = names.iter().map(|name| (format!("acme_{name}"), fields.clone())).collect();
    let tables = Project::new(&[terraform(resources)], "").tables();
    assert_eq!(tables.len(), names.len() + 2);
    for (path, source) in &tables {
        assert!(syn::parse_file(source).is_ok(), "{path}\n{source}");
    }
}

#[test]
fn a_setting_may_be_in_the_scope_of_only_the_types_that_have_its_field() {
    let schema = crate::schemas::terraform(
        json!({"acme_disk": {"project": "string"}, "acme_folder": {"name": "string"}}),
    );
    let project = Project::new(&[schema], "");
    project.write(
        "overlays/acme/provider.toml",
        "name = 'acme'\nrelease = '1.0.0'\nscope = [{ if_field = 'project' }]",
    );
    assert!(
        project.table("disk").contains(r#"scope(&["project"])"#)
            && !project.table("folder").contains("scope")
    );
}

#[test]
fn a_kind_that_would_erase_a_parsers_meaning_is_a_warning() {
    let checked = |kinds: &str| {
        let rule = format!("resources.acme_thing.insensitive.a = {kinds}");
        Project::new(&[crate::schemas::thing(json!({"a": "string"}))], &rule).codes("check")
    };
    assert_eq!(["['spaces', 'yaml']", "['case', 'quantity']"].map(checked), ["erases-value"; 2]);
    assert_eq!(
        ["['trim', 'json']", "{ case_in = 'a(b)' }", "{ case_in = 'ab' }"].map(checked),
        ["", "", "invalid-value"]
    );
}
