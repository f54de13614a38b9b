//! `suggest --from`

use serde_json::json;

use crate::lines;
use crate::plans::SOURCE;
use crate::schemas::thing;
use crate::support::{Json, Project};

const FROM: &str = "suggest overlays --from plan.json";

fn plan(type_name: &str, changes: &[Json]) -> String {
    let mut resources = Vec::new();
    for (position, change) in changes.iter().enumerate() {
        let mut change = change.clone();
        change["actions"] = json!(["update"]);
        let address = format!("{type_name}.a{position}");
        resources.push(json!({"address": address, "mode": "managed", "type": type_name, "provider_name": SOURCE, "change": change}));
    }
    json!({"format_version": "1.2", "resource_changes": resources, "planned_values": {}})
        .to_string()
}

fn project(rules: &str, changes: &[Json]) -> Project {
    let fields = json!({
        "text": "string", "other": "string", "count": "number", "list": "list(string)", "tags": "map(string)",
        "version": "string", "address": "string", "key": "string sensitive", "rule": {"$": "set", "name": "string", "body": "string", "id": "string computed"},
    });
    let project = Project::new(
        &[thing(fields)],
        &format!("[resources.acme_thing]\nreplace_on_change = []\n{rules}"),
    );
    project.write("plan.json", plan("acme_thing", changes));
    project
}

fn sides(before: Json, after: Json) -> Json {
    json!({"before": before, "after": after})
}

#[test]
fn each_difference_gets_the_narrowest_rule_and_the_pasted_draft_ends_it() {
    let text = |before: &str, after: &str| sides(json!({"text": before}), json!({"text": after}));
    let rules = |body: &str| json!([{"name": "b", "body": "same"}, {"name": "a", "body": body}]);
    for (change, expected) in [
        (text("ann@example.com", "Ann@example.com"), r#"insensitive.text = "case""#),
        (text("/subscriptions/s/a", "/subscriptions/s/A"), r#"insensitive.text = "azure_id""#),
        (text("[1,2]", "[1, 2]"), r#"insensitive.text = "json""#),
        (text("<a><b/></a>", "<a> <b/> </a>"), r#"insensitive.text = "xml""#),
        (text("westeurope", "West Europe"), r#"insensitive.text = ["case", "spaces"]"#),
        (text("3600", "1h"), r#"insensitive.text = { duration = { bare = "s" } }"#),
        (
            sides(json!({"version": "16.3"}), json!({"version": "16"})),
            "service_raises.version = { keep = 1 }",
        ),
        (text("*****", "hello"), r#"ignore_change = [{ path = "text", from = "*****" }]"#),
        (sides(json!({"count": 0}), json!({})), r#"insensitive.count = "zero""#),
        (
            sides(json!({"list": ["a", "b"]}), json!({"list": ["b", "a"]})),
            r#"insensitive.list = "order""#,
        ),
        (
            sides(json!({"list": ["a", "log"]}), json!({"list": ["a"]})),
            r#"service_adds.list = { element = "log" }"#,
        ),
        (
            sides(json!({"tags": {"a": "1", "b": ""}}), json!({"tags": {"a": "1"}})),
            r#"insensitive.tags = "empty_entries""#,
        ),
        (
            sides(json!({"tags": {"a": "1", "own": "x"}}), json!({"tags": {"a": "1"}})),
            r#"service_adds.tags = { key = "own" }"#,
        ),
        (
            sides(json!({"rule": rules("{}")}), json!({"rule": rules("{ }")})),
            r#"insensitive."rule.body" = "json""#,
        ),
        (
            sides(json!({"rule": [{"name": "audit", "id": "7"}]}), json!({"rule": []})),
            r#"service_adds.rule = { element = { body = { set = false }, name = "audit" } }"#,
        ),
        (
            sides(json!({"text": "hot", "count": 3}), json!({})),
            r#"ignore_change = [{ path = "count", from = 3, to = { set = false } }, { path = "text", from = "hot", to = { set = false } }]"#,
        ),
    ] {
        let project = project("", &[change]);
        assert_eq!(lines(&project.json(FROM)["suggestions"], &["toml"]), [expected]);
        let draft = project.succeed(FROM).stdout;
        project.write("overlays/acme/pasted.toml", draft).succeed("check --deny-warnings");
        assert_eq!(
            project.succeed(FROM).stdout,
            "# The rules leave no difference in this plan.\n",
            "{expected}"
        );
    }
}

#[test]
fn what_may_be_a_real_change_gets_no_rule_that_is_switched_on() {
    let changes = [
        sides(
            json!({"text": "a", "other": "small", "count": 1}),
            json!({"text": "A", "other": "large", "count": 2}),
        ),
        sides(json!({"text": "one two"}), json!({"text": "three four"})),
        sides(json!({"address": "10.0.0.9"}), json!({"address": "10.0.0.4"})),
        sides(
            json!({"rule": [{"name": "a", "body": "tcp"}, {"name": "b", "body": "tcp"}]}),
            json!({"rule": []}),
        ),
    ];
    let project = project("", &changes);
    let report = project.json(FROM);
    let unexplained = ["acme_thing.a0 count", "acme_thing.a0 text", "acme_thing.a1 text"];
    assert_eq!(lines(&report["unexplained"], &["address", "path"]), unexplained);
    let draft = report["toml"].as_str().unwrap();
    assert!(
        ["aliases", "service_raises", "service_adds"].iter().all(|rule| draft.contains(rule))
            && draft.lines().all(|line| line.is_empty() || line.starts_with('#')),
        "{draft}"
    );
}

#[test]
fn no_secret_is_quoted() {
    let mut change = sides(
        json!({"text": "hunter2", "key": "sesame", "other": "[1]"}),
        json!({"text": "hunter3", "other": "[ 1]"}),
    );
    change["before_sensitive"] = json!({"text": true, "other": true});
    let printed = project("", &[change]).json(FROM).to_string();
    assert!(printed.contains("insensitive.other"), "{printed}");
    assert!(
        !["hunter", "sesame", "[1]"].iter().any(|secret| printed.contains(secret)),
        "{printed}"
    );
}

#[test]
fn a_draft_keeps_the_kinds_that_the_field_has() {
    let project = project(
        "insensitive.'t*xt' = 'trim'",
        &[sides(json!({"text": "a"}), json!({"text": "A"}))],
    );
    assert_eq!(
        lines(&project.json(FROM)["suggestions"], &["toml"]),
        [r#"insensitive.text = ["trim", "case"]"#]
    );
}

#[test]
fn with_no_folder_the_draft_is_a_whole_layer() {
    let project = Project::empty();
    let change = sides(json!({"first_name": "ann", "enabled": true}), json!({"first_name": "Ann"}));
    project.write("plan.json", plan("keycloak_user", &[change]));
    project
        .write("rules/keycloak/provider.toml", project.succeed("suggest --from plan.json").stdout);
    let again = project.succeed("suggest --from plan.json --overlays rules").stdout;
    assert!(
        project.read("rules/keycloak/provider.toml").contains("first_name")
            && again.contains("no difference"),
        "{again}"
    );
}
