//! Conditions, changes and one-way rules, from the overlay to the plan.

use serde_json::json;

use crate::schemas::thing;
use crate::support::Project;

fn project(rules: &str) -> Project {
    let fields = json!({
        "name": "string", "other": "string", "size": "number", "on": "bool", "tags": "map(string)",
        "pin": "string sensitive", "part": {"label": "string", "set": "bool"},
    });
    Project::new(&[thing(fields)], &format!("[resources.acme_thing]\n{rules}"))
}

#[test]
fn each_wrong_use_has_its_own_message() {
    for (rule, expected) in [
        ("refuse = [{ when = { nmae = 'a' }, message = 'm' }]", "did you mean `name`"),
        (
            "refuse = [{ when = { name = { mathces = 'a' } }, message = 'm' }]",
            "did you mean `matches`",
        ),
        (
            "refuse = [{ when = { name = { matches = '(' } }, message = 'm' }]",
            "usable regular expression",
        ),
        ("refuse = [{ when = { size = { matches = 'a' } }, message = 'm' }]", "needs a string"),
        ("refuse = [{ when = { size = [1, 'a'] }, message = 'm' }]", "schema has number"),
        ("refuse = [{ when = { name = [] }, message = 'm' }]", "cannot be empty"),
        ("refuse = [{ when = { 'n*' = 'a' }, message = 'm' }]", "no wildcard"),
        ("refuse = [{ when = {}, message = 'm' }]", "needs a field"),
        ("refuse = [{ when = 'decreases', message = 'm' }]", "needs a `path`"),
        ("refuse = [{ path = 'size', when = 'decreases' }]", "`message` is missing"),
        ("ignore_change = ['size']", "needs `from`, `to` or `when`"),
        ("ignore_change = [{ path = 'name', when = 'increases' }]", "`increases` needs a number"),
        (
            "identity = ['part']\nignore_change = [{ path = 'part.label', to = 'a' }]",
            "part of the `identity`",
        ),
        ("identity = ['part.label']\nservice_adds.part = true", "part of the `identity`"),
        ("service_adds.tags = { element = 'a' }", "needs a list"),
        ("service_adds.part = { element = { lable = 'a' } }", "did you mean `label`"),
        ("service_raises.size = { keep = 1 }", "no parts to `keep`"),
        ("stands_for.name = { field = 'other', pattern = 'a' }", "exactly one group"),
        ("stands_for.name = { field = 'part.label', pattern = '(a)' }", "in one block"),
        (
            "identity = ['other']\nstands_for.name = { field = 'other', pattern = '(a)' }\nignore_change = [{ path = 'name', to = 'a' }]",
            "what stands for it",
        ),
        ("defaults_from.name = { field = 'size' }", "`name` is string"),
        ("defaults_from.name = { setting = 'projetc' }", "did you mean `project`"),
        ("defaults_from = { name = { field = 'other' }, other = { field = 'name' } }", "circle"),
        ("insensitive.name = { short_for = '{regoin}/' }", "did you mean `region`"),
        ("insensitive.name = 'zero'", "a number or a bool"),
        (
            "examples = [{ state = {}, state_type = 'acme_old', action = 'delete' }]",
            "not in the `previous_types`",
        ),
    ] {
        let outcome = project(rule).run("check");
        assert!(
            outcome.stderr.starts_with("error") && outcome.stderr.contains(expected),
            "{rule}\n{}",
            outcome.stderr
        );
    }
}

#[test]
fn a_key_that_names_a_field_is_more_path() {
    let table = project(
        "refuse = [{ when = { part = { set = true }, tags = { set = true } }, message = 'm' }]",
    );
    let row = r#"(&[("part.set", Test::Equals("true")), ("tags", Test::Set)], "m")"#;
    assert!(table.table("thing").contains(row), "{}", table.table("thing"));
}

#[test]
fn a_plan_names_the_line_of_the_rule_that_held() {
    let project = project(
        "ignore_change = [\n{ path = 'size', to = 2 },\n{ path = 'size', to = 1 },\n]\n\
         stands_for.name = { field = 'other', pattern = '/(.*)' }",
    );
    let lines = |state, inputs| {
        let step = project.step("acme_thing", state, inputs);
        Vec::from_iter(
            step["ignored"]
                .as_array()
                .unwrap()
                .iter()
                .map(|ignored| ignored["line"].as_u64().unwrap()),
        )
    };
    assert_eq!(lines(json!({"size": 0}), json!({"size": 2})), [3]);
    assert_eq!(lines(json!({"size": 0}), json!({"size": 1})), [4]);
    assert_eq!(lines(json!({"other": "a"}), json!({"name": "/a"})), [6, 6]);
}

#[test]
fn what_a_test_says_of_a_secret_is_not_printed() {
    let rules = "ignore_change = [{ path = 'pin', from = 'hunter2', to = 'hunter2x' }]\n\
        refuse = [{ when = { pin = { not = ['hunter2'] } }, message = 'm' }]\n\
        defaults_from.pin = { field = 'name', otherwise = 'hunter2' }\n";
    let wrong = rules.replace(" }]", ", typo = 1 }]");
    let explained = project(rules).run("explain overlays acme_thing");
    let checked = project(&wrong).run("check");
    assert!(explained.stdout.contains("ignore_change") && checked.stderr.contains("typo"));
    assert!(!(explained.stdout + &checked.stderr).contains("hunter2"));
}

#[test]
fn a_field_that_defaults_to_a_secret_is_one() {
    let project = project("defaults_from.other = { field = 'pin' }");
    let step = project.step(
        "acme_thing",
        json!({"pin": "new", "other": "hunter2"}),
        json!({"pin": "new", "other": "b"}),
    );
    assert_eq!(step["changes"][0]["old"], "[secret]");
}
