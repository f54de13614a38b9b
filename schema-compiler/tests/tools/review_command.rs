//! The options of `review`.

use std::process::Command;

use serde_json::json;

use crate::lines;
use crate::review_changes::sides;
use crate::schemas::thing;
use crate::support::{Json, Project, RULES};

const CASE: &str = "resources.acme_thing.insensitive.zone = 'case'\n";

fn zoned() -> Json {
    thing(json!({"zone": "string", "tier": "string"}))
}

#[track_caller]
fn git(project: &Project, arguments: &str) {
    let mut command = Command::new("git");
    command
        .env_clear()
        .env("PATH", std::env::var_os("PATH").unwrap())
        .current_dir(project.path(""));
    command
        .args(["-c", "user.name=a", "-c", "user.email=a@example.com"])
        .args(arguments.split(' '));
    assert!(command.output().unwrap().status.success(), "{arguments}");
}

#[test]
fn a_folder_against_itself_has_no_changes() {
    let project = Project::new(&[zoned()], CASE);
    assert_eq!(
        project.json("review overlays overlays"),
        json!({"bump": "none", "changes": [], "diagnostics": []})
    );
    assert_eq!(project.succeed("review overlays overlays --fail-on safe").stdout, "No changes.\n");
}

#[test]
fn it_fails_from_the_chosen_impact_up() {
    let project = sides([&zoned(), &zoned()], ["", CASE]);
    let statuses = |folders: &str| {
        ["", "--fail-on safe", "--fail-on masking", "--fail-on breaking", "--fail-on never"]
            .map(|option| project.run(&format!("review {folders} {option}")).status)
    };
    assert_eq!(statuses("old new"), [0, 1, 1, 0, 2]);
    assert_eq!(statuses("new old"), [1, 1, 1, 0, 2]);
    assert_eq!(
        ["old new", "new old"]
            .map(|folders| project.json(&format!("review {folders}"))["bump"].clone()),
        ["minor", "major"]
    );
}

#[test]
fn the_text_counts_safe_changes_unless_they_are_asked_for_or_fail_it() {
    let grown =
        thing(json!({"zone": "string", "tier": "string", "owner": "string", "size": "number"}));
    let project = sides([&zoned(), &grown], ["", CASE]);
    let folded = project.succeed("review old new").stdout;
    assert!(folded.contains("zone") && !folded.contains("owner"), "{folded}");
    assert!(folded.contains("safe       2 changes, which `--all` lists"), "{folded}");
    for option in ["--all", "--fail-on safe", "--markdown"] {
        let listed = project.run(&format!("review old new {option}")).stdout;
        assert!(listed.contains("owner") && !listed.contains("--all"), "{listed}");
    }
    let changes = lines(&project.json("review old new")["changes"], &["impact", "path"]);
    assert_eq!(changes, ["masking zone", "safe owner", "safe size"]);
}

#[test]
fn a_side_with_a_mistake_is_not_reviewed() {
    let project =
        sides([&zoned(), &zoned()], ["", "resources.acme_thing.insensitive.zoen = 'case'"]);
    for command in ["review old new", "review new old"] {
        assert_eq!((project.run(command).status, &*project.codes(command)), (1, "unknown-field"));
    }
}

#[test]
fn base_reads_a_commit_and_touches_nothing() {
    let project = Project::new(&[zoned()], CASE);
    for arguments in ["init", "commit --allow-empty -m empty", "add .", "commit -m rules"] {
        git(&project, arguments);
    }
    project
        .write(RULES, "")
        .write("overlays/acme/untracked.toml", "resources.acme_thing.computed = ['tier']");
    let snapshot = || (project.files(""), std::fs::read(project.path(".git/index")).unwrap());
    let before = snapshot();
    let kinds = |command: &str| lines(&project.json(command)["changes"], &["kind", "rule"]);
    assert_eq!(kinds("review --base HEAD"), ["rule-removed insensitive", "rule-added computed"]);
    assert_eq!(kinds("review overlays/acme --base HEAD"), kinds("review --base HEAD"));
    assert_eq!(kinds("review --base HEAD~1"), ["resource-added"]);
    assert_eq!(project.codes("review --base nowhere"), "io");
    assert_eq!(snapshot(), before);
}

#[test]
fn markdown_folds_long_lists_and_fits_in_a_comment() {
    let many =
        |word: &str| thing((0..3000).map(|n| (format!("{word}_{n}"), json!("string"))).collect());
    let comment =
        sides([&many("old"), &many("new")], ["", ""]).run("review old new --markdown").stdout;
    assert!((50_000..65_536).contains(&comment.chars().count()));
    assert!(
        comment.find("### Breaking (3000)").unwrap() < comment.find("### Safe (3000)").unwrap()
    );
    assert_eq!(
        ["<details>", "</details>", "\n- and "].map(|mark| comment.matches(mark).count()),
        [2, 2, 2]
    );
    assert!(comment.contains("`new_0`"));
}

#[test]
fn names_stay_text_in_markdown() {
    let old = thing(json!({"a`b": "string", "<b>|\"${x}\"\n# @all": "string"}));
    let comment =
        sides([&old, &thing(json!({}))], ["", ""]).run("review old new --markdown").stdout;
    let expected = r#"## Schema review

Changes: 2 breaking. Version bump: major.

### Breaking (2)

- `acme_thing` `<b>|"${x}"\n# @all`: field removed, `string`: programs that set it fail
- `acme_thing` `` a`b ``: field removed, `string`: programs that set it fail
"#;
    assert_eq!(comment, expected);
}

fn replay(rules: [&str; 2], state: Json, inputs: Json) -> Vec<String> {
    let project = sides([&zoned(), &zoned()], rules);
    project.stack("acme_thing", state, inputs);
    let command = "review old new --state state.json --desired desired.json";
    let printed = project.run(command).stdout;
    let steps: Vec<_> =
        printed.lines().skip_while(|line| !line.starts_with("The stack")).skip(1).collect();
    assert_eq!(project.json(command)["steps"].as_array().unwrap().len(), steps.len());
    steps.iter().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect()
}

#[test]
fn the_replay_shows_only_the_steps_that_differ() {
    let lower = json!({"zone": "north"});
    let upper = json!({"zone": "North"});
    let replaces = "resources.acme_thing.replace_on_change = ['zone']\n";
    let both = &format!("{replaces}{CASE}");
    assert_eq!(
        replay([both, replaces], lower.clone(), upper.clone()),
        ["disruptive acme_thing a: same -> replace (zone)"]
    );
    assert_eq!(
        replay(["", CASE], lower.clone(), upper),
        ["masking acme_thing a: update (zone) -> same"]
    );
    assert_eq!(replay([both, replaces], lower.clone(), lower), [""; 0]);
}

#[test]
fn the_replay_shows_a_step_that_sends_other_values_or_now_fails() {
    let defaults =
        ["resources.acme_thing.defaults.tier = 'a'", "resources.acme_thing.defaults.tier = 'b'"];
    assert_eq!(
        replay(defaults, json!(null), json!({})),
        ["disruptive acme_thing a: create -> create, with other values for tier"]
    );
    let conflict = "resources.acme_thing.conflicts_with.zone = ['tier']";
    assert_eq!(
        replay(["", conflict], json!(null), json!({"zone": "a", "tier": "b"})),
        ["breaking acme_thing a: create -> no step"]
    );
}
