//! Exit statuses, `--json`, and what `plan` prints.

use std::fs::File;

use serde_json::json;

use crate::schemas::cloud;
use crate::support::{Json, Project};

#[test]
fn every_command_fails_with_status_1_and_one_json_document() {
    let project = Project::new(&cloud()[1..], "[resources.nope]");
    let plan = project.stack("acme_queue", Json::Null, Json::Null);
    for command in
        ["check", "build", "build --check", "test", plan, "import state.json --into p --release 1"]
    {
        assert_eq!(
            [project.run(command).status, project.run(&format!("{command} --json")).status],
            [1, 1]
        );
        assert_eq!(project.json(command)["diagnostics"][0]["severity"], "error", "{command}");
    }
    assert_eq!(project.json(plan)["steps"], json!([]));
}

#[test]
fn wrong_usage_is_status_2() {
    let project = Project::new(&cloud()[1..], "");
    for command in [
        "",
        "compile",
        "check --nope",
        "plan",
        "plan --state - --desired -",
        "import a --into b --release ../c",
    ] {
        assert_eq!(
            [project.run(command).status, project.run(&format!("{command} --json")).status],
            [2, 2]
        );
        assert_eq!(project.codes(command), "usage", "{command}");
    }
    assert!(project.succeed("--help").stdout.contains("Exit status"));
}

#[test]
fn a_warning_fails_only_when_denied() {
    let project = Project::new(&cloud(), "");
    assert_eq!(project.codes("check"), "unhandled-change");
    let statuses = ["check", "check overlays/acme", "build", "check --deny-warnings"]
        .map(|each| project.run(each).status);
    assert_eq!(statuses, [0, 0, 0, 1]);
}

fn changed_bucket() -> (Project, &'static str) {
    let rules = "[resources.acme_bucket]
replace_on_change = ['rule.name']
insensitive.location = ['spaces', 'case']
defaults.tier = 'hot'";
    let project = Project::new(&cloud()[1..], rules);
    let side =
        |location, rule| json!({"name": "n", "location": location, "rule": [{"name": rule}]});
    let command = project.stack(
        "acme_bucket",
        side("westeurope", json!("a")),
        side("West Europe", json!({"$unknown": true})),
    );
    (project, command)
}

#[test]
fn a_plan_says_what_changed_and_which_line_ignored_the_rest() {
    let (project, command) = changed_bucket();
    let json = serde_json::to_string_pretty(&project.json(command)).unwrap();
    insta::assert_snapshot!(
        (project.succeed(command).stdout + &json).replace("\\\\", "/").replace('\\', "/")
    );
}

#[test]
fn state_can_come_from_standard_input() {
    let (project, command) = changed_bucket();
    let piped = project.run_with(
        &command.replace("state.json", "-"),
        File::open(project.path("state.json")).unwrap(),
    );
    assert_eq!(piped.stdout, project.succeed(command).stdout);
}

#[test]
fn replace_names_a_desired_resource() {
    let project = Project::new(&cloud()[1..], "");
    let command = project.stack("acme_queue", json!({"name": "q"}), json!({"name": "q"}));
    assert_eq!(project.json(&format!("{command} --replace a"))["steps"][0]["action"], "replace");
    assert_eq!(project.codes(&format!("{command} --replace b")), "unknown-resource");
}

#[test]
fn a_seed_fixes_generated_names() {
    let project =
        Project::new(&cloud()[1..], "resources.acme_queue.autoname.name.random_length = 32");
    let seeded = project.stack("acme_queue", Json::Null, json!({}));
    let twice = |command: &str| [(); 2].map(|()| project.succeed(command).stdout);
    let [a, b] = twice(seeded);
    let [c, d] = twice(seeded.trim_end_matches(" --seed s"));
    assert!(a == b && c != d);
}

#[test]
fn a_long_number_keeps_every_digit_from_the_overlay_to_the_plan() {
    let digits = "123456789012345678901234567890.25";
    let project =
        Project::new(&cloud()[1..], &format!("resources.acme_bucket.defaults.size = {digits}"));
    let command = project.stack("acme_bucket", Json::Null, json!({"name": "n", "location": "l"}));
    assert!(project.succeed(&format!("{command} --json")).stdout.contains(digits));
}
