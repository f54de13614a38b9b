//! Rules and files that are legal, and seldom what their author meant.

use serde_json::json;

use crate::schemas::{terraform, thing};
use crate::support::Project;

fn codes(rules: &str) -> String {
    let schema = thing(json!({"name": "string", "zone": "string", "id": "string computed"}));
    Project::new(&[schema], &format!("[resources.acme_thing]\n{rules}")).codes("check")
}

#[test]
fn an_empty_list_of_replacements_does_not_spare_a_key() {
    assert_eq!(codes("identity = ['name']\nreplace_on_change = []"), "identity-replaces");
    for rules in [
        "identity = ['name']\nreplace_on_change = ['!name']",
        "identity = ['name']\nreplace_on_change = []\n[resources.'acme_*']\nreplace_on_change = ['name']",
        "identity = ['name']\nreplace_on_change = []\nallow = ['identity-replaces']",
        "identity = ['id']\nreplace_on_change = []",
    ] {
        assert_eq!(codes(rules), "", "{rules}");
    }
}

#[test]
fn an_ignore_that_can_take_a_whole_value_warns() {
    let of = |pattern: &str| codes(&format!("insensitive.name = {{ ignore = '{pattern}' }}"));
    for pattern in [
        r"^(\S+ \S+)( \S+)?$",
        r"\A.+\z",
        "(^a.*$)",
        "x|^y+$",
        ".*",
        r"\S+",
        "(?s).",
        "^sha:.*",
        "[a-z0-9-]+",
    ] {
        assert_eq!(of(pattern), "erases-value", "{pattern}");
    }
    for pattern in [r" \S+$", "^v", "#.*", "^.*/", r"^\s+|\s+$", r"\d+", "(?m)^#.*$"] {
        assert_eq!(of(pattern), "", "{pattern}");
    }
}

#[test]
fn a_misspelled_setting_in_the_plain_form_is_named() {
    let project = Project::new(&[thing(json!({"name": "string"}))], "");
    let plan = project.stack("acme_thing", json!(null), json!(null));
    let desired = |setting: &str| json!({"resources": [{"type": "acme_thing", "name": "a", "scope": {setting: "p"}}]});
    assert_eq!(project.write("desired.json", desired("project").to_string()).codes(plan), "");
    assert!(
        project
            .write("desired.json", desired("porject").to_string())
            .succeed(plan)
            .stderr
            .contains("`project`?")
    );
}

#[test]
fn an_upgrade_is_held_against_the_type_whose_fields_it_names() {
    let old = terraform(
        json!({"acme_thing": {"size": "number"}, "acme_item": {"size": "string", "host": "string"}}),
    );
    let rules = |field: &str| {
        format!(
            "[resources.acme_thing]
            previous_types = ['acme_item']
            upgrades = [{{ from = '1.0.0', when = {{ present = 'host' }}, steps = [{{ drop = '{field}' }}, {{ convert = 'size' }}] }}]"
        )
    };
    let releases = [old, thing(json!({"size": "number"}))];
    assert_eq!(Project::new(&releases, &rules("host")).codes("check"), "");
    assert_eq!(Project::new(&releases, &rules("hots")).codes("check"), "unknown-field");
}
