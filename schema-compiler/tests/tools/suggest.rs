//! `suggest`

use serde_json::json;

use crate::lines;
use crate::schemas::{terraform, thing};
use crate::support::{Json, Project};

fn suggested(project: &Project) -> Vec<String> {
    lines(&project.json("suggest overlays")["suggestions"], &["guess", "toml"])
}

/// Pasted, the output must leave nothing for `check` or `suggest` to say.
#[track_caller]
fn paste(project: &Project) -> String {
    let before = project.files("");
    let printed = project.succeed("suggest overlays").stdout;
    assert_eq!(project.files(""), before);
    project.write("overlays/acme/pasted.toml", &printed).succeed("check --deny-warnings");
    assert_eq!(suggested(project), [""; 0]);
    printed
}

fn with_identity(mut schema: Json, keys: &[&str]) -> Json {
    let attributes: Json = keys.iter().map(|key| (*key, json!({"type": "string"}))).collect();
    schema["provider_schemas"]["example.com/acme/acme"]["resource_identity_schemas"] =
        json!({"acme_thing": {"version": 0, "attributes": attributes}});
    schema
}

#[test]
fn each_sort_of_suggestion_passes_check_and_guesses_are_marked() {
    let old = thing(json!({"name": "string required", "vlan": "string", "enable_logs": "bool"}));
    let new = thing(
        json!({"$": 1, "name": "string required", "vlan": "number", "logs_enabled": "bool", "policy": "string"}),
    );
    let project = Project::new(&[old, with_identity(new, &["name"])], "");
    let expected = [
        r#"false identity = ["name"]"#,
        "true autoname.name = true",
        r#"true insensitive.policy = "json""#,
        r#"true { rename = "enable_logs", to = "logs_enabled" }"#,
        r#"false { convert = "vlan" }"#,
    ];
    assert_eq!(suggested(&project), expected);
    let printed = paste(&project);
    assert_eq!(["# Guess: ", "# Fact: "].map(|mark| printed.matches(mark).count()), [3, 2]);
}

#[test]
fn a_new_default_that_replaces_gets_a_fill() {
    let rules = "[resources.acme_thing]\ndefaults.tier = 'hot'\nreplace_on_change = ['tier']";
    let project = Project::new(&[thing(json!({})), thing(json!({"tier": "string"}))], rules);
    assert_eq!(suggested(&project), [r#"false { fill = "tier", value = "hot" }"#]);
    paste(&project);
}

#[test]
fn an_identity_is_offered_only_if_no_parent_is_missing_from_it() {
    let offered = |keys: &[&str]| {
        suggested(&Project::new(
            &[with_identity(thing(json!({"key": "string", "arn": "string computed"})), keys)],
            "",
        ))
    };
    assert_eq!(offered(&["key", "region", "account_id"]), [r#"true identity = ["key"]"#]);
    assert_eq!(offered(&["key", "vault_name"]), [""; 0]);
    assert_eq!(offered(&["arn"]), [""; 0]);
}

#[test]
fn a_name_alone_is_not_enough_where_it_often_misleads() {
    let schema = terraform(json!({
        "acme_disk": {"location": "string", "resource_group_name": "string"},
        "acme_link": {"location": "string", "network": "string", "ttl": "number", "ipv6_cidr_block_group": "string"},
        "acme_dns_record": {"name": "string required"},
    }));
    let report = Project::new(&[schema], "").json("suggest overlays");
    assert_eq!(lines(&report["suggestions"], &["type", "path"]), ["acme_disk location"]);
}

#[test]
fn steps_for_an_upgrade_that_exists_are_comments() {
    let rules = "[[resources.acme_thing.upgrades]]\nfrom = '1.0.0'\nsteps = [{ convert = 'a' }]";
    let project =
        Project::new(&["string", "number"].map(|ty| thing(json!({"a": ty, "b": ty}))), rules);
    let printed = project.succeed("suggest overlays").stdout;
    assert!(
        printed.contains("at rules.toml:1\n") && printed.contains("#   { convert = \"b\" },"),
        "{printed}"
    );
}

#[test]
fn names_stay_text_in_toml() {
    let release = |ty: &str| {
        terraform(json!({"acme_\"a\"|`${b}`\n[c]": {"d\"\\\n${e}_json": "string", "f'`|\n": ty}}))
    };
    let project = Project::new(&[release("string"), release("number")], "");
    assert_eq!(suggested(&project).len(), 2);
    paste(&project);
}

#[test]
fn guesses_alone_are_commented_out_and_say_what_to_verify() {
    let schema = terraform(
        json!({"acme_disk": {"name": "string required"}, "acme_git_branch": {"name": "string required"}}),
    );
    let project = Project::new(&[schema], "");
    let report = project.json("suggest overlays");
    assert_eq!(lines(&report["suggestions"], &["type", "basis"]), ["acme_disk guess"]);
    let draft = report["toml"].as_str().unwrap();
    assert!(draft.lines().all(|line| line.is_empty() || line.starts_with('#')), "{draft}");
    assert!(
        draft.contains("# Verify that nothing outside") && draft.contains("schema-compiler probe"),
        "{draft}"
    );
}

#[test]
fn a_convert_that_would_wrap_a_joined_list_is_never_switched_on() {
    let releases = [
        thing(json!({"size": "string", "zones": "string"})),
        thing(json!({"size": "number", "zones": "list(string)"})),
    ];
    let project = Project::new(&releases, "");
    project.write("overlays/acme/pasted.toml", project.succeed("suggest overlays").stdout);
    assert_eq!(suggested(&project), [r#"true { convert = "zones" }"#]);
}
