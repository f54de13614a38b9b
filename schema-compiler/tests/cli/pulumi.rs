//! Pulumi's schemas.

use serde_json::json;

use crate::schemas::{SITE, object, pulumi, reference, site};
use crate::support::{Project, column};

fn project(rules: &str) -> Project {
    Project::new(&[site()], &format!("[resources.'{SITE}']\n{rules}"))
}

#[test]
fn inputs_and_outputs_become_one_table() {
    insta::assert_snapshot!(project("").table("site"));
}

#[test]
fn a_module_other_than_index_is_kept_and_a_component_is_left_out() {
    let tables = project("").tables();
    assert_eq!(
        tables.keys().collect::<Vec<_>>(),
        ["acme/dns/record.rs", "acme/mod.rs", "acme/site.rs", "mod.rs"]
    );
}

#[test]
fn a_reference_to_a_missing_type_has_its_plain_type_or_any() {
    let with_type = |plain: &str| json!({"type": plain, "$ref": reference("Gone")["$ref"]});
    let fields =
        json!({"a": reference("Gone"), "b": with_type("string"), "c": with_type("object")});
    let project = Project::new(&[pulumi(fields, json!({}))], "");
    for (field, ty) in [("a", "Any"), ("b", "String"), ("c", "Any")] {
        assert_eq!(project.rows("site", field), format!(r#"optional("{field}", Type::{ty})"#));
    }
}

#[test]
fn a_reference_may_spell_out_its_own_package() {
    let at = |document: &str| json!({"$ref": format!("{document}#/types/acme:index/Key:Key")});
    let fields = json!({
        "a": at("/acme/v1.0.0/schema.json"), "b": at("https://example.com/acme/v1.0.0/schema.json"),
        "c": at("/other/v1.0.0/schema.json"),
    });
    let project = Project::new(
        &[pulumi(fields, json!({"Key": object(json!({"id": {"type": "string"}}))}))],
        "",
    );
    assert_eq!(
        ["a", "b", "c"].map(|field| project.rows("site", field).contains("Type::Block")),
        [true, true, false]
    );
}

#[test]
fn what_an_sdk_fills_in_need_not_be_written_and_a_snapshot_keeps_it() {
    let from_environment = json!({"type": "string", "defaultInfo": {"environment": ["ZONE"]}});
    let mut schema = pulumi(
        json!({"kind": {"type": "string", "const": "Site"}, "zone": from_environment}),
        json!({}),
    );
    schema["resources"][SITE]["requiredInputs"] = json!(["kind", "zone"]);
    schema["resources"][SITE]["aliases"] =
        json!([{"type": "acme:index:Old"}, "acme:index:Older", {"name": "n"}]);
    let project = Project::new(std::slice::from_ref(&schema), "");
    assert_eq!(project.step(SITE, json!(null), json!({}))["inputs"], json!({"kind": "Site"}));
    let table = project.table("site");
    assert!(
        table.contains(r#".previous_types(&["acme:index:Old", "acme:index:Older"])"#),
        "{table}"
    );

    project
        .write("schema.json", schema.to_string())
        .succeed("import schema.json --into overlays/acme --release 1.0.0");
    assert!(project.read("overlays/acme/upstream/1.0.0.json").contains(r#""constant":true"#));
    assert_eq!(project.table("site"), table);
}

#[test]
fn an_update_warns_where_the_schema_says_of_no_field_that_it_replaces() {
    for (replaces, codes) in [(false, "replacement-unknown"), (true, "")] {
        let fields = json!({"a": {"type": "string"}, "b": {"type": "string", "willReplaceOnChanges": replaces}});
        let project = Project::new(&[pulumi(fields, json!({}))], "");
        assert_eq!(project.codes(project.stack(SITE, json!({"a": "1"}), json!({"a": "2"}))), codes);
    }
}

fn routes(hosts: [&str; 4]) -> serde_json::Value {
    let route = hosts
        .iter()
        .rev()
        .fold(json!([]), |children, host| json!([{"host": host, "children": children}]));
    json!({"name": "n", "weight": 1.5, "route": route[0]})
}

#[test]
fn any_depth_reaches_every_level_of_a_recursive_type() {
    let project = project("insensitive.'**.host' = 'case'");
    assert_eq!(project.step(SITE, routes(["a"; 4]), routes(["A"; 4]))["action"], "same");
    let step = project.step(SITE, routes(["a"; 4]), routes(["A", "A", "A", "b"]));
    assert_eq!(
        column(&step["changes"], "path"),
        ["route.children[0].children[0].children[0].host"]
    );
}

#[test]
fn an_exact_path_reaches_one_level_of_a_recursive_type() {
    let step = project("insensitive.route.children.host = 'case'").step(
        SITE,
        routes(["a"; 4]),
        routes(["A"; 4]),
    );
    assert_eq!(column(&step["ignored"], "path"), ["route.children[0].host"]);
    assert_eq!(column(&step["changes"], "path").len(), 3);
}

#[test]
fn a_rule_that_lists_paths_refuses_endless_ones() {
    assert_eq!(project("identity = ['**.host']").codes("check"), "too-large");
    assert_eq!(project("conflicts_with = { tier = ['**.host'] }").codes("check"), "too-large");
}

#[test]
fn an_enum_takes_string_rules_and_only_its_own_values() {
    let project = project("insensitive.tier = 'case'\ndefaults.tier = 'Free'");
    let state = |tier| json!({"name": "n", "weight": 1.5, "tier": tier});
    assert_eq!(project.step(SITE, state("FREE"), json!({"name": "n"}))["action"], "same");
    assert_eq!(project.step(SITE, state("Paid"), json!({"name": "n"}))["action"], "update");
    assert_eq!(self::project("defaults.tier = 'Gratis'").codes("check"), "rule-misfit");
    assert_eq!(self::project("autoname.tier = true").codes("check"), "rule-misfit");
}

#[test]
fn a_rule_fits_a_one_of_if_it_fits_an_alternative() {
    for (rule, codes) in [
        ("insensitive.origin = 'case'", ""),
        ("insensitive.origin.url = 'case'", ""),
        ("defaults.limit = false", ""),
        ("replace_on_change = [{ path = 'limit', when = 'decreases' }]", ""),
        ("insensitive.limit = 'case'", "rule-misfit"),
        ("defaults.limit = 1.5", "rule-misfit"),
        ("insensitive.origin.uri = 'case'", "unknown-field"),
    ] {
        assert_eq!(project(rule).codes("check"), codes, "{rule}");
    }
    let project = project("insensitive.origin.url = 'case'");
    let side = |origin| json!({"name": "n", "weight": 1.5, "origin": origin});
    assert_eq!(
        project.step(SITE, side(json!({"url": "a"})), side(json!({"url": "A"})))["action"],
        "same"
    );
    assert_eq!(project.step(SITE, side(json!("a")), side(json!("A")))["action"], "update");
}

#[test]
fn an_overlay_adds_to_what_upstream_says() {
    let project = project("replace_on_change = ['tier', '!zone']\ndefaults.weight = 2");
    assert!(project.rows("site", "name").ends_with(".replaces()"));
    assert!(project.rows("site", "tier").ends_with(".replaces()"));
    assert_eq!(project.rows("site", "zone"), r#"computed("zone", Type::String)"#);
    assert!(project.rows("site", "weight").ends_with(r#".default("2")"#));
}
