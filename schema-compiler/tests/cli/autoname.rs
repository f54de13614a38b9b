//! Generated names.

use serde_json::json;

use crate::schemas::{cloud, thing};
use crate::support::{Json, Project};

fn project(options: &str) -> Project {
    Project::new(&cloud()[1..], &format!("resources.acme_queue.autoname.name = {{ {options} }}"))
}

#[test]
fn options_that_never_give_a_valid_name_are_refused() {
    for (options, cause) in [
        ("max_length = 8", "the shortest has 9 characters"),
        ("max_length = 6, too_long = 'truncate'", "the shortest has 7 characters"),
        ("min_length = 30, max_length = 20", "`min_length` is 30"),
        ("charset = 'a-z0-9'", "`separator` has `-`"),
        ("charset = 'a-z-'", "`random_charset` has `0`"),
        ("charset = 'a-z0-9-', prefix = 'X'", "`prefix` has `X`"),
        ("charset = 'a-z0-9-', suffix = '.fifo'", "`suffix` has `.`"),
        ("prefix = 'sys-a', reserved_prefixes = ['sys-']", "`prefix` starts with `sys-`"),
        ("first_charset = 'a-z', prefix = '1'", "`first_charset` lacks"),
        ("last_charset = 'x-z'", "`last_charset` lacks"),
        ("forbidden = ['-']", "against `forbidden`"),
        ("suffix_when = { fifo = true }", "no `suffix`"),
        ("pattern = '[a-z0-9]+', suffix = '_'", "`pattern` matches no name"),
        ("pattern = '^[a-z]', prefix = '1'", "`pattern` matches no name"),
    ] {
        let found = &project(options).json("check")["diagnostics"][0];
        assert_eq!(found["code"], "impossible-name", "{options}");
        assert!(found["message"].as_str().unwrap().contains(cause), "{found}");
    }
}

#[test]
fn options_at_the_edge_are_accepted_and_met() {
    for (options, pattern) in [
        ("max_length = 9", "a-[0-9a-f]{7}"),
        ("max_length = 7, too_long = 'truncate'", "[0-9a-f]{7}"),
        ("min_length = 20, max_length = 20", "a-[0-9a-f]{18}"),
        ("charset = 'a-z0-9', separator = ''", "a[0-9a-f]{7}"),
        ("pattern = '^[a-z]'", "a-[0-9a-f]{7}"),
        ("suffix = '.fifo', suffix_when = { fifo = true }", r"a-[0-9a-f]{7}\.fifo"),
        ("suffix = '.std', suffix_when = { fifo = false }", "a-[0-9a-f]{7}"),
    ] {
        let step = project(options).step("acme_queue", Json::Null, json!({"fifo": true}));
        let expected = schema_runtime::pattern::compile_regex(&format!("^{pattern}$")).unwrap();
        assert!(
            expected.is_match(step["raw_inputs"]["name"].as_str().unwrap()),
            "{options}: {step}"
        );
    }
}

#[test]
fn a_suffix_condition_is_held_against_the_schema() {
    for (condition, codes) in [
        ("fiffo = true", "unknown-field"),
        ("fifo = 'yes'", "rule-misfit"),
        ("'*.fifo' = true", "invalid-value"),
    ] {
        assert_eq!(
            project(&format!("suffix = 'x', suffix_when = {{ {condition} }}")).codes("check"),
            codes
        );
    }
}

#[test]
fn options_are_inherited_key_by_key_and_judged_together() {
    let wide = "resources.'*'.autoname.name = { max_length = 20, case = 'lower', too_long = 'truncate' }\n";
    let with = |own| {
        Project::new(
            &cloud()[1..],
            &format!("{wide}resources.acme_queue.autoname.name = {{ {own} }}"),
        )
    };
    let row = with("prefix = 'q', case = 'keep'").rows("queue", "name");
    assert_eq!(
        row,
        r#"optional("name", Type::String).autoname(&[Naming::Prefix("q"), Naming::MaxLength(20), Naming::Truncate])"#
    );
    assert_eq!(with("min_length = 21").codes("check"), "impossible-name");
}

#[test]
fn a_name_takes_the_place_of_a_wider_default_alone() {
    let codes = |name: &str, default: &str| {
        let rules = format!(
            "resources.'{name}'.autoname.name = true\nresources.'{default}'.defaults.name = 'x'"
        );
        Project::new(&cloud()[1..], &rules).codes("check")
    };
    assert_eq!([codes("acme_queue", "*"), codes("*", "acme_queue")], ["", "dead-rule"]);
}

#[test]
fn an_optional_field_warns_and_one_in_a_set_is_refused() {
    let schema =
        [thing(json!({"name": "string", "member": {"$": "set", "name": "string required"}}))];
    let codes = |rules: &str| {
        Project::new(&schema, &format!("[resources.acme_thing]\n{rules}")).codes("check")
    };
    assert_eq!(codes("autoname.name = true"), "already-optional");
    assert_eq!(codes("autoname.name = true\nallow = ['already-optional']"), "");
    assert_eq!(codes("autoname.member.name = true"), "rule-misfit");
}

#[test]
fn a_stem_loses_what_a_name_may_not_start_with_or_hold() {
    let options = "charset = 'a-z0-9._-', first_charset = 'a-z', forbidden = ['..', '.-', 'Acme']";
    let project = project(options);
    for (stem, start) in
        [("9_lives", "lives-"), ("a...b.", "a.b-"), ("my-ACME-db", "my-db-"), ("acacmeme", "")]
    {
        let resource = json!({"type": "acme_queue", "name": stem, "values": {}});
        let command = project.stack("acme_queue", Json::Null, Json::Null);
        let plan = project
            .write("desired.json", json!({"resources": [resource]}).to_string())
            .json(command);
        let name = plan["steps"][0]["raw_inputs"]["name"].as_str().unwrap();
        assert_eq!(&name[..name.len() - 7], start);
        assert!(name.starts_with(|first: char| first.is_ascii_lowercase()), "{name}");
    }
}
