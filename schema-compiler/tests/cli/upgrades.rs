//! The checker that runs upgrade steps on the types of old releases.

use serde_json::json;

use crate::schemas::{cloud, terraform, thing};
use crate::support::{Json, Project, RULES};

const OLD_ONLY: &str = "when = { present = 'gone' }";

/// No type changes between the two, so only the steps under test can be at fault.
fn releases() -> [Json; 2] {
    let common = json!({
        "name": "string required", "text": "string", "count": "number", "flag": "bool", "tags": "map(string)",
        "block": {"a": "string", "n": "number"}, "entry": {"$": "map", "a": "string"}, "secret": "string write_only",
    });
    let mut old = common.clone();
    let mut new = common;
    old["gone"] = json!("string");
    new["fresh"] = json!("string");
    new["total"] = json!("number");
    old["labels"] = json!({"$": "single", "env": "string"});
    new["labels"] = json!("dynamic");
    [thing(old), thing(new)]
}

fn upgrade(head: &str, steps: &str) -> String {
    format!("[[resources.acme_thing.upgrades]]\n{head}\nsteps = [{steps}]\n")
}

fn from(release: u32, guard: &str, steps: &str) -> String {
    upgrade(&format!("from = '{release}.0.0'\n{guard}"), steps)
}

#[test]
fn each_step_is_held_against_the_types_that_it_meets() {
    let project = Project::new(&releases(), "");
    for (steps, codes) in [
        ("{ rename = 'gone', to = 'fresh' }", ""),
        ("{ rename = 'gone', to = 'block.a' }", ""),
        ("{ rename = 'gone', to = 'total' }, { convert = 'total' }", ""),
        ("{ convert = 'gone' }, { rename = 'gone', to = 'total' }", ""),
        ("{ rename = 'gone', to = 'total' }", "rule-misfit"),
        ("{ rename = 'gon', to = 'fresh' }", "unknown-field"),
        ("{ rename = 'gone', to = 'frsh' }", "unknown-field"),
        ("{ rename = 'fresh', to = 'text' }", "unknown-field"),
        ("{ rename = 'entry.a', to = 'entry.a' }", "dead-rule"),
        ("{ rename = 'g*', to = 'fresh' }", "invalid-value"),
        ("{ rename = 'gone' }", "missing-key"),
        ("{ drop = 'gone' }", ""),
        ("{ drop = 'gone' }, { empty_to_null = 'gone' }", "unknown-field"),
        ("{ drop = 'gone', convert = 'text' }", "invalid-value"),
        ("{ dorp = 'gone' }", "unknown-key"),
        ("{ fill = 'total', value = 1 }", ""),
        ("{ fill = 'total', value = '1' }", "rule-misfit"),
        ("{ fill = 'totl', value = 1 }", "unknown-field"),
        ("{ empty_to_null = 'block.*' }", ""),
        ("{ empty_to_null = 'count' }", "rule-misfit"),
        ("{ convert = 'gone' }", "rule-misfit"),
        ("{ map_values = 'text', values = { a = 'b' } }", ""),
        ("{ map_values = 'gone', values = { one = 1 } }, { rename = 'gone', to = 'total' }", ""),
        ("{ map_values = 'text', values = { a = 1 } }", "rule-misfit"),
        ("{ map_values = 'block', values = { a = 'b' } }", "rule-misfit"),
        ("{ recase = 'text', like = '/a/{}' }, { recase = 'tags', values = ['A'] }", ""),
        ("{ recase = 'flag', values = ['A'] }", "rule-misfit"),
        ("{ recase = 'text' }", "invalid-value"),
        ("{ regex_replace = 'text', pattern = '(a)(?<b>b)', with = '${1}x$b' }", ""),
        ("{ regex_replace = 'text', pattern = '(a)', with = '$1x' }", "invalid-value"),
        ("{ regex_replace = 'text', pattern = '(a)', with = '$2' }", "invalid-value"),
        ("{ regex_replace = 'count', pattern = 'a', with = '' }", "rule-misfit"),
        ("{ template = 'fresh', value = '{gone}/{count}' }", ""),
        ("{ template = 'fresh', value = '{gon}' }", "unknown-field"),
        ("{ template = 'fresh', value = '{tags}' }", "rule-misfit"),
        ("{ template = 'total', value = '{gone}' }", "rule-misfit"),
        ("{ template = 'fresh', value = '{gone' }", "invalid-value"),
        ("{ hashed = 'text', digest = 'sha256', trim = true }", ""),
        ("{ hashed = 'count', digest = 'sha1' }", "rule-misfit"),
        ("{ hashed = 'text', digest = 'md5' }", "invalid-value"),
        ("{ rust = 'crate::hooks::f' }, { empty_to_null = 'fresh' }", ""),
        ("", "invalid-value"),
    ] {
        assert_eq!(project.write(RULES, from(1, OLD_ONLY, steps)).codes("check"), codes, "{steps}");
    }
}

#[test]
fn a_step_that_would_change_current_state_needs_a_guard() {
    let project = Project::new(&releases(), "");
    for step in [
        "{ empty_to_null = 'text' }",
        "{ map_values = 'text', values = { a = 'b' } }",
        "{ regex_replace = 'text', pattern = 'a', with = 'b' }",
        "{ template = 'text', value = '{name}' }",
        "{ hashed = 'text', digest = 'sha1' }",
        "{ rust = 'crate::hooks::f' }",
        "{ drop = 'text' }",
        "{ drop = '*e' }",
        "{ drop = 'entry.a' }",
        "{ drop = 'labels.env' }",
        "{ rename = 'text', to = 'fresh' }",
    ] {
        assert_eq!(
            project.write(RULES, from(1, "", step)).codes("check"),
            "unguarded-step",
            "{step}"
        );
    }
    for step in [
        "{ drop = 'gone' }",
        "{ rename = 'gone', to = 'fresh' }",
        "{ recase = 'text', values = ['A'] }",
    ] {
        assert_eq!(project.write(RULES, from(1, "", step)).codes("check"), "", "{step}");
    }
    let map_key = upgrade("", "{ drop = 'tags.env' }");
    assert_eq!(project.write(RULES, map_key).codes("check"), "unchecked-name unguarded-step");
}

#[test]
fn an_unguarded_fill_warns_unless_it_is_the_default() {
    let fill = from(1, "", "{ fill = 'total', value = 1 }");
    for (defaults, codes) in
        [("", "unguarded-fill"), ("total = 2", "unguarded-fill"), ("total = 1.0", "")]
    {
        let rules = format!("[resources.acme_thing]\ndefaults = {{ {defaults} }}\n{fill}");
        assert_eq!(Project::new(&releases(), &rules).codes("check"), codes, "{defaults}");
    }
}

#[test]
fn a_guard_must_tell_old_state_from_current() {
    let project = Project::new(&releases(), "");
    for (guard, codes) in [
        ("missing = 'fresh'", "loose-guard"),
        ("present = 'block.a'", ""),
        ("matches = 'text', pattern = '^a'", ""),
        ("schema_version_at_most = 0", "weak-guard"),
        ("present = 'name'", "weak-guard"),
        ("missing = 'gone'", "weak-guard"),
        ("missing = 'secret'", "weak-guard"),
        ("present = 'fresh'", "weak-guard"),
        ("matches = 'fresh', pattern = 'a'", "weak-guard"),
        ("missing = 'frsh'", "unknown-field"),
        ("matches = 'block', pattern = 'a'", "rule-misfit"),
        ("matches = 'text'", "missing-key"),
        ("missing = 'fresh', present = 'gone'", "invalid-value"),
        ("missing = '*'", "invalid-value"),
    ] {
        let rules = from(1, &format!("when = {{ {guard} }}"), "{ empty_to_null = 'text' }");
        assert_eq!(project.write(RULES, rules).codes("check"), codes, "{guard}");
    }
}

#[test]
fn a_version_guard_lies_between_the_two_releases() {
    let project =
        Project::new(&[1, 3].map(|version| thing(json!({"$": version, "a": "string"}))), "");
    for (most, codes) in [(0, "dead-rule"), (1, ""), (2, ""), (3, "weak-guard")] {
        let rules =
            from(1, &format!("when = {{ schema_version_at_most = {most} }}"), "{ drop = 'a' }");
        assert_eq!(project.write(RULES, rules).codes("check"), codes, "{most}");
    }
}

#[test]
fn from_names_an_imported_release_that_is_not_newer() {
    let project = Project::new(&releases(), &from(7, "", "{ drop = 'gone' }"));
    assert_eq!(project.codes("check"), "unknown-release");
    project.write("overlays/acme/upstream/7.0.0.json", releases()[0].to_string());
    assert_eq!(project.codes("check"), "unknown-release");
}

#[test]
fn an_unchecked_name_in_a_map_of_blocks_is_a_member_and_never_an_entry() {
    let project = Project::new(&releases()[1..], &upgrade("", "{ drop = 'entry.old' }"));
    assert_eq!(project.codes("check"), "unchecked-name");
    let step =
        project.step("acme_thing", json!({"entry": {"old": {"a": "x", "old": 1}}}), Json::Null);
    assert_eq!(step["state"], json!({"entry": {"old": {"a": "x"}}}));
}

fn three_releases() -> [Json; 3] {
    [json!({"a": "string"}), json!({"b": "number"}), json!({"c": "list(number)"})].map(thing)
}

#[test]
fn a_chain_runs_oldest_first_however_it_is_written() {
    let first = "{ rename = 'a', to = 'b' }";
    let second = "{ rename = 'b', to = 'c' }, { convert = 'c' }";
    let project = Project::new(&three_releases(), &(from(2, "", second) + &from(1, "", first)));
    assert_eq!(project.codes("check"), "");
    for state in [json!({"a": "5"}), json!({"b": 5}), json!({"c": [5]})] {
        let step = project.step("acme_thing", state, json!({"c": [5]}));
        assert_eq!([&step["action"], &step["state"]], [&json!("same"), &json!({"c": [5]})]);
    }
}

#[test]
fn a_chain_with_a_missing_link_is_refused() {
    let codes = |rules: String| Project::new(&three_releases(), &rules).codes("check");
    let first = from(1, "", "{ rename = 'a', to = 'b' }");
    let second = from(2, "", "{ rename = 'b', to = 'c' }");
    assert_eq!(codes(first.clone()), "unknown-field");
    assert_eq!(codes(first + &second), "rule-misfit rule-misfit");
}

#[test]
fn an_unguarded_drop_may_not_take_what_a_later_upgrade_moves() {
    let releases =
        [json!({"a": "string"}), json!({"a": "string"}), json!({"b": "string"})].map(thing);
    let rules = from(1, "", "{ drop = 'a' }") + &from(2, "", "{ rename = 'a', to = 'b' }");
    assert_eq!(Project::new(&releases, &rules).codes("check"), "unguarded-step");
}

#[test]
fn two_files_give_upgrades_from_one_release_no_order() {
    let project = Project::new(&releases(), &from(1, "", "{ drop = 'gone' }"));
    project.write("overlays/acme/more.toml", from(1, "", "{ convert = 'text' }"));
    assert_eq!(project.codes("check"), "ambiguous-rule");
}

#[test]
fn a_type_change_warns_unless_a_step_or_a_schema_version_covers_it() {
    let convert = from(1, "", "{ convert = 'b.x' }");
    for (old, new, version, rules, codes) in [
        ("string", "number", 0, "", "unhandled-change"),
        ("string", "list(string)", 0, "", "unhandled-change"),
        ("map(string)", "map(bool)", 0, "", "unhandled-change"),
        ("dynamic", "string", 0, "", "unhandled-change"),
        ("dynamic", "string", 0, &convert, ""),
        ("string", "number", 0, &convert, ""),
        ("string", "number", 1, "", ""),
        ("string", "number", 0, "resources.acme_thing.allow = ['unhandled-change']", ""),
        ("list(string)", "set(string)", 0, "", ""),
        ("string", "dynamic", 0, "", ""),
        ("bool", "number", 0, &convert, "unhandled-change rule-misfit"),
    ] {
        let releases =
            [thing(json!({"b": {"x": old}})), thing(json!({"$": version, "b": {"x": new}}))];
        assert_eq!(
            Project::new(&releases, rules).codes("check"),
            codes,
            "{old} to {new} with {rules}"
        );
    }
}

#[test]
fn a_new_field_that_has_a_default_and_replaces_needs_a_fill() {
    let default = "defaults.total = 1\n";
    let replaces = "replace_on_change = ['total']\n";
    let fill = from(1, "", "{ fill = 'total', value = 1 }");
    let codes = |rules: &[&str]| {
        let rules =
            format!("[resources.acme_thing]\nallow = ['unclassified-field']\n{}", rules.concat());
        Project::new(&releases(), &rules).codes("check")
    };
    assert_eq!(codes(&[default, replaces]), "unhandled-change");
    assert_eq!(
        [codes(&[default]), codes(&[replaces]), codes(&[default, replaces, &fill])],
        [""; 3]
    );
}

#[test]
fn a_previous_type_is_checked_as_an_old_release() {
    let releases = [
        terraform(json!({"acme_old": {"a": "string"}})),
        terraform(json!({"acme_thing": {"a": "bool"}, "acme_z": {}})),
    ];
    let codes = |rules: &str| Project::new(&releases, rules).codes("check");
    let previous = "[resources.acme_thing]\nprevious_types = ['acme_old']\n";
    assert_eq!(codes(previous), "unhandled-change");
    assert_eq!(codes(&(previous.to_owned() + &from(1, "", "{ convert = 'a' }"))), "");
    assert_eq!(codes(&from(1, "", "{ convert = 'a' }")), "dead-rule");
    assert_eq!(codes("resources.acme_thing.previous_types = ['acme_olde']"), "unchecked-name");
    assert_eq!(codes("resources.acme_thing.previous_types = ['acme_thing']"), "invalid-value");
    assert!(codes("resources.'*'.previous_types = ['acme_old']").contains("ambiguous-rule"));
}

#[test]
fn messages_name_the_field_both_types_and_the_cure() {
    let rules = "
[resources.acme_key]
defaults.is_ca = false
replace_on_change = ['is_ca', '!algorithm']
[[resources.acme_key.upgrades]]
from = '1.0.0'
steps = [
  { rename = 'legacy', to = 'algorithm' },
  { empty_to_null = 'subject.*' },
  { fill = 'id', value = 'x' },
]
";
    insta::assert_snapshot!(Project::new(&cloud(), rules).run("check").stderr.replace('\\', "/"));
}

#[test]
fn a_guard_that_current_state_may_meet_is_a_warning() {
    let releases =
        [thing(json!({"note": "string"})), thing(json!({"note": "string", "fresh": "bool"}))];
    let upgrade = "upgrades = [{ from = '1.0.0', when = { missing = 'fresh' }, steps = [{ empty_to_null = 'note' }] }]";
    for (rule, codes) in
        [("", "loose-guard"), ("defaults.fresh = false", ""), ("allow = ['loose-guard']", "")]
    {
        assert_eq!(
            Project::new(&releases, &format!("[resources.acme_thing]\n{upgrade}\n{rule}"))
                .codes("check"),
            codes
        );
    }
}

#[test]
fn a_template_is_built_within_each_entry_of_a_map_of_blocks() {
    let fields = json!({"old": "bool", "disks": {"$": "map", "name": "string", "path": "string"}});
    let rules = "[[resources.acme_thing.upgrades]]\nwhen = { present = 'old' }\nsteps = [{ template = 'disks.path', value = '{{{disks.name}}}' }]";
    let state = json!({"old": true, "disks": {"a": {"name": "x"}, "b": {"name": "y"}}});
    let step = Project::new(&[thing(fields)], rules).step("acme_thing", state, json!({}));
    assert_eq!(
        step["state"]["disks"],
        json!({"a": {"name": "x", "path": "{x}"}, "b": {"name": "y", "path": "{y}"}})
    );
}
