//! An overlay's examples, under `check` and `test`.

use serde_json::json;

use crate::schemas::{SITE, cloud, site};
use crate::support::{Project, RULES};

fn example(resource: &str, body: &str) -> String {
    format!("[[resources.'{resource}'.examples]]\n{body}\n")
}

#[test]
fn test_counts_what_passes_fails_and_needs_a_hook() {
    let rules = [
        "[resources.acme_bucket.insensitive]\nlocation = 'case'\ntier = { rust = 'crate::hooks::f' }\n".to_owned(),
        example("acme_bucket", "state.location = 'a'\ninputs.location = 'A'\naction = 'same'"),
        example("acme_bucket", "about = 'wishful'\nstate.location = 'a'\ninputs.location = 'b'\naction = 'same'"),
        example("acme_bucket", "state.tier = 'a'\ninputs.tier = 'b'\naction = 'same'"),
    ];
    let project = Project::new(&cloud()[1..], &rules.concat());
    let report = project.json("test");
    assert_eq!(report["examples"], json!({"passed": 1, "failed": 1, "skipped": 1}));
    let failure = &report["diagnostics"][0];
    assert_eq!([&failure["code"], &failure["line"]], [&json!("example-failed"), &json!(8)]);
    assert_eq!([project.run("test").status, project.run("check").status], [1, 0]);
    assert_eq!(project.table("bucket").matches("#[test]").count(), 3);
}

#[test]
fn check_finds_typos_and_wrong_types_at_any_depth() {
    let body = "action = 'same'
state = { locaton = 'a', size = '1', rule = [{ name = 'a' }, { dais = 1 }] }
inputs = { id = 'x', tags = { a = 1 }, rule = { name = 'a' }, public = { '$secret' = 'yes' } }";
    let outcome = Project::new(&cloud()[1..], &example("acme_bucket", body)).run("check");
    insta::assert_snapshot!(outcome.stderr.replace('\\', "/"));
}

#[test]
fn check_accepts_what_an_example_may_mean() {
    let project = Project::new(&[site()], "");
    for (body, codes) in [
        ("inputs.nme = 'a'\nerror = 'unknown-field'", ""),
        ("inputs.name = 1\nerror = 'wrong-type'", ""),
        ("inputs.nme = 1\nerror = 'wrong-type'", "unknown-field"),
        ("state.nme = 1\ninputs.nme = 1\nerror = 'unknown-field'", "unknown-field"),
        (
            "state = { url = 'u', __meta = '{}', route = { __defaults = [] } }\naction = 'delete'",
            "",
        ),
        (
            "inputs = { route = { '$unknown' = true }, name = { '$secret' = 'n' } }\naction = 'create'",
            "",
        ),
        (
            "inputs = { origin = 'a', limit = true, extra.any = [1], mirrors.k.url = 'a' }\naction = 'create'",
            "",
        ),
        ("inputs.origin.uri = 'a'\naction = 'create'", "unknown-field"),
        ("inputs.limit = 1.5\naction = 'create'", "wrong-type"),
    ] {
        assert_eq!(project.write(RULES, example(SITE, body)).codes("check"), codes, "{body}");
    }
}

#[test]
fn state_may_be_that_of_any_release_and_under_upgrades_of_an_unknown_one() {
    let convert = "[[resources.acme_key.upgrades]]\nsteps = [{ convert = 'hours' }]\n";
    let allow = "[resources.acme_key]\nallow = ['unhandled-change']\n";
    for (rules, state, codes) in [
        (allow, "algo = 'a', hours = '1'", ""),
        (allow, "hours = true", "wrong-type"),
        (allow, "ancient = 1", "unknown-field"),
        (convert, "hours = [1]", ""),
        (convert, "ancient = 1", "unchecked-name"),
    ] {
        let rules = rules.to_owned()
            + &example("acme_key", &format!("state = {{ {state} }}\naction = 'delete'"));
        assert_eq!(Project::new(&cloud(), &rules).codes("check"), codes, "{state}");
    }
}

#[test]
fn an_example_has_one_resource_one_outcome_and_some_values() {
    for (resource, body) in [
        ("acme_*", "inputs = {}\naction = 'create'"),
        ("acme_queue", "inputs = {}"),
        ("acme_queue", "inputs = {}\naction = 'create'\nerror = 'conflict'"),
        ("acme_queue", "action = 'create'"),
        ("acme_queue", "inputs = 1\naction = 'create'"),
    ] {
        assert_eq!(
            Project::new(&cloud()[1..], &example(resource, body)).codes("check"),
            "invalid-value",
            "{body}"
        );
    }
}

#[test]
fn a_generated_test_shadows_nothing_that_the_table_calls() {
    let rules = example("acme_queue", "about = 'Required'\ninputs = {}\naction = 'create'");
    assert!(Project::new(&cloud()[1..], &rules).table("queue").contains("fn required_2()"));
}

#[test]
fn the_shipped_examples_pass() {
    let overlays = concat!(env!("CARGO_MANIFEST_DIR"), "/../overlays");
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_schema-compiler"));
    let output = command.args(["test", overlays, "--json"]).output().unwrap();
    let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert!(output.status.success(), "{report}");
    assert!(report["examples"]["passed"].as_u64().unwrap() > 200);
}
