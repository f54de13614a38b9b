//! Which rule holds where several match.

use serde_json::json;

use crate::schemas::{cloud, thing};
use crate::support::{Project, column};

fn project(rules: &str) -> Project {
    Project::new(&cloud()[1..], rules)
}

#[test]
fn the_resource_name_ranks_first_and_then_the_path() {
    let narrowest_first = [
        "resources.acme_bucket.insensitive.location = 'ip'",
        "resources.acme_bucket.insensitive.'locat*' = 'json'",
        "resources.acme_bucket.insensitive.'l*' = 'duration'",
        "resources.'acme_bucket*'.insensitive.'**.location' = 'trim'",
        "resources.'acme_*'.insensitive.location = 'spaces'",
        "resources.'*'.insensitive.location = 'case'",
    ];
    for (at, kind) in ["Ip", "Json", "Duration", "Trim", "Spaces", "Case"].iter().enumerate() {
        let row = project(&narrowest_first[at..].join("\n")).rows("bucket", "location");
        assert!(row.ends_with(&format!(".insensitive(&[Kind::{kind}])")), "{row}");
    }
}

#[test]
fn a_wildcard_applies_only_where_the_type_fits() {
    let project = project("resources.'*'.insensitive.'key_*' = 'case'");
    assert!(project.rows("bucket", "key_id").contains("Kind::Case"));
    assert_eq!(project.rows("bucket", "key_version"), r#"optional("key_version", Type::Number)"#);
}

#[test]
fn equal_ranks_may_agree_and_a_narrower_rule_settles_them() {
    let rivals = |kinds: &str| {
        format!(
            "resources.'acme_b*'.insensitive.tier = ['case', 'trim']\nresources.'*bucket'.insensitive.tier = {kinds}\n"
        )
    };
    assert_eq!(project(&rivals("['trim', 'case']")).codes("check"), "");
    assert_eq!(project(&rivals("'case'")).codes("check"), "ambiguous-rule");
    assert_eq!(
        project(&(rivals("'case'") + "resources.acme_bucket.insensitive.tier = 'ip'"))
            .codes("check"),
        ""
    );
}

#[test]
fn false_switches_off_a_wider_rule() {
    let wide = "[resources.'*']\ninsensitive.location = 'case'\nautoname.name = true\nidentity = ['name']\n";
    let off = "[resources.acme_queue]\ninsensitive.location = false\nautoname.name = false\nidentity = false";
    let with = project(&format!("{wide}{off}"));
    let without = project("");
    assert_eq!(with.table("queue"), without.table("queue"));
    assert_eq!(with.table("bucket"), project(wide).table("bucket"));
    assert_ne!(with.table("bucket"), without.table("bucket"));
}

#[test]
fn replacements_and_constraints_add_up() {
    let project = project(
        "[resources.'*']
        replace_on_change = ['location', 'tier']
        conflicts_with = { policy = ['policy_file'] }
        [resources.acme_bucket]
        replace_on_change = ['size', '!tier']
        conflicts_with = { policy_file = ['policy', 'public'] }",
    );
    let replaces = ["location", "size", "tier"]
        .map(|field| project.rows("bucket", field).ends_with(".replaces()"));
    assert_eq!(replaces, [true, true, false]);
    assert_eq!(project.table("bucket").matches("Constraint::Conflict").count(), 2);
}

#[test]
fn a_field_can_be_taken_out_of_a_block_that_replaces_and_a_key_can_update_in_place() {
    let project = project(
        "[resources.acme_bucket]\nidentity = ['name', 'location']\nreplace_on_change = ['rule', '!rule.days', '!name']",
    );
    let side = |name, location, action, days| json!({"name": name, "location": location, "rule": [{"name": "r", "action": action, "days": days}]});
    let action =
        |inputs| project.step("acme_bucket", side("n", "l", "a", 1), inputs)["action"].clone();
    assert_eq!(
        [action(side("n", "l", "a", 2)), action(side("m", "l", "a", 1))],
        ["update", "update"]
    );
    assert_eq!(
        [action(side("n", "l", "b", 1)), action(side("n", "k", "a", 1))],
        ["replace", "replace"]
    );
}

#[test]
fn a_rule_on_one_of_two_equal_blocks_leaves_the_other_alone() {
    let end = json!({"$": "single", "tls": {"$": "single", "host": "string"}});
    let rules = "[resources.acme_thing]\ninsensitive.from.tls.host = 'case'\nreplace_on_change = ['from.tls']";
    let project = Project::new(&[thing(json!({"from": end, "to": end}))], rules);
    let side = |host| json!({"from": {"tls": {"host": host}}, "to": {"tls": {"host": host}}});
    let step = project.step("acme_thing", side("a"), side("A"));
    assert_eq!(column(&step["ignored"], "path"), ["from.tls.host"]);
    assert_eq!(column(&step["changes"], "path"), ["to.tls.host"]);
    assert_eq!(step["action"], "update");
}

#[test]
fn quoted_and_unquoted_paths_mean_the_same() {
    let fields = json!({"name": "string required", "b": {"keys": "string", "on": "bool", "tags": "map(string)"}});
    let tables = |rules: &str| {
        Project::new(&[thing(fields.clone())], &format!("[resources.acme_thing]\n{rules}")).tables()
    };
    let quoted = "insensitive.'b.keys' = 'case'
        defaults.'b.tags' = { on = 'x' }
        required_with.'b.on' = ['b.keys']
        autoname.name = { suffix = '.x', suffix_when = { 'b.on' = true } }";
    let unquoted = "insensitive.b.keys = 'case'
        defaults.b.tags.on = 'x'
        required_with.b.on = ['b.keys']
        autoname.name = { suffix = '.x', suffix_when = { b.on = true } }";
    assert_eq!(tables(quoted), tables(unquoted));
}

#[test]
fn only_an_exact_path_equates_an_empty_block_with_none() {
    let action = |path: &str| {
        let rules = format!("resources.acme_thing.insensitive.'{path}' = 'empty'");
        let project = Project::new(&[thing(json!({"allow": {"who": "string"}}))], &rules);
        project.step("acme_thing", json!({"allow": [{}]}), json!({}))["action"].clone()
    };
    assert_eq!([action("allow"), action("*")], ["same", "update"]);
}

#[test]
fn only_an_exact_resource_name_says_that_replacements_are_known() {
    let codes = |rules: &str| {
        let project = project(rules);
        project.codes(project.stack("acme_queue", json!({"name": "a"}), json!({"name": "b"})))
    };
    assert_eq!(codes("resources.'acme_*'.replace_on_change = ['location']"), "replacement-unknown");
    assert_eq!(codes("resources.acme_queue.replace_on_change = []"), "");
    assert_eq!(codes("resources.acme_queue.allow = ['replacement-unknown']"), "");
}
