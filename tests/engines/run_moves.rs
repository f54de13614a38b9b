//! Under `run`, a rename is a move.

use std::fs;
use std::io::Write;
use std::process::Stdio;

use crate::files::{UNGUARDED, applied, file, mirror, on_disk, project};
use crate::project::{Engine, Project, under_both_engines};
use crate::support::Ran;

const APPLY: &str = "apply -auto-approve";
const NOTHING_NEW: &str = "0 added, 0 changed, 0 destroyed";

/// With an identity, and no guard.
fn unguarded(engine: Engine, config: &str) -> Project {
    let project = applied(engine, config);
    project.write_rules("local", UNGUARDED);
    project
}

/// The names in the project's folder, and its state.
fn snapshot(project: &Project) -> (Vec<String>, String) {
    let entries = project.path("").read_dir().unwrap();
    let mut names: Vec<_> =
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    (names, fs::read_to_string(project.path("terraform.tfstate")).unwrap())
}

fn provisioner(when: &str) -> String {
    format!("provisioner \"local-exec\" {{\n when = {when}\n command = \"touch ran\"\n}}")
}

under_both_engines! {
    fn a_rename_is_moved_only_once_it_is_approved_and_its_saved_plan_applies_plainly(engine) {
        let project = unguarded(engine, &file("a", "x", ""));
        project.write(&file("b", "x", "")).ruled("plan").succeeds().says("has moved to local_file.b").omits("1 to destroy");
        let before = snapshot(&project);
        let mut cancelled = project.ruled_command("", "apply");
        cancelled.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = cancelled.spawn().unwrap();
        child.stdin.take().unwrap().write_all(b"no\n").unwrap();
        Ran::from(child.wait_with_output().unwrap()).fails().says("`local_file.a` is moved to `local_file.b`").says("cancelled");
        assert_eq!(snapshot(&project), before);
        assert!(project.leftovers().is_empty());

        project.ruled("plan -out=saved").succeeds();
        project.apply_saved().says(NOTHING_NEW);
        assert_eq!((on_disk(&project), &project.resources()[0]["name"]), ("x".into(), &"b".into()));
    }

    fn a_move_runs_no_destroy_time_provisioner_and_passes_over_no_other(engine) {
        let flagged = |on: &str, more: &str| {
            let count = |name| format!("count = {}\n", usize::from(name == on));
            file("a", "x", count("a") + &provisioner("destroy")) + &file("b", "x", count("b") + more)
        };
        let project = unguarded(engine, &flagged("a", ""));
        project.write(&flagged("b", &provisioner("create"))).ruled(APPLY).fails().says("has a provisioner that would then not run");
        project.write(&flagged("b", "")).ruled(APPLY).succeeds().says(NOTHING_NEW);
        assert!(on_disk(&project) == "x" && !project.path("ran").exists());
    }

    fn a_move_that_would_ignore_an_edit_is_withdrawn_and_leaves_no_plan(engine) {
        let ignoring = |content: &str| file("b", "x", "lifecycle {\n ignore_changes = [content]\n}").replace("text", content);
        let project = unguarded(engine, &file("a", "x", ""));
        project.write(&ignoring("other")).ruled("plan -out=saved").fails().says("would then ignore what it writes for `content`");
        assert!(!project.path("saved").exists());
        project.write(&ignoring("text")).ruled(APPLY).succeeds().says(NOTHING_NEW);
    }

    fn a_module_takes_along_what_no_rule_knows_only_if_all_of_it_goes(engine) {
        let project = project(engine, "");
        let providers = fs::read_to_string(project.path("providers.tf")).unwrap();
        let secret = "resource \"local_sensitive_file\" \"s\" {\n filename = \"out/s\"\n content = \"s\"\n}\n";
        let members = [&providers, "variable \"name\" {}\nresource \"terraform_data\" \"d\" {}\n", secret, &file("a", "x", ""), &file("b", "${var.name}", "")];
        let call = |module: &str, name: &str| format!("module \"{module}\" {{\n source = \"./inner\"\n name = \"{name}\"\n}}\n");
        project.write_file("inner/main.tf", &members.concat()).write(&call("blue", "y")).switch_to(&mirror()).apply();

        project.write(&call("green", "z")).switch_to(&mirror()).ruled(APPLY).fails().says("likely-rename");
        project.write(&call("green", "y")).ruled(APPLY).succeeds().says(NOTHING_NEW).says("with the rest of its group");
        assert_eq!(on_disk(&project), "s x y");
    }
}

#[test]
#[ignore = "needs OpenTofu: run scripts/engine-tests"]
fn a_log_in_json_has_only_the_last_plan() {
    let project = unguarded(Engine::OpenTofu, &file("a", "x", ""));
    let output =
        project.write(&file("b", "x", "")).ruled_command("", "plan -json").output().unwrap();
    let log = String::from_utf8(output.stdout).unwrap();
    let counts = [
        r#""type":"version""#,
        r#""action":"move""#,
        r#""action":"delete""#,
        r#""type":"change_summary""#,
    ];
    assert_eq!(counts.map(|words| log.matches(words).count()), [1, 1, 0, 1], "{log}");
}

#[test]
#[ignore = "needs OpenTofu: run scripts/engine-tests"]
fn where_the_engine_refuses_a_move_the_delete_is_judged_without() {
    let project = unguarded(Engine::OpenTofu, &file("a", "x", ""));
    let ambiguous = "moved {\n from = local_file.earlier\n to = local_file.b\n}\n";
    project.write(&(file("b", "x", "") + ambiguous));
    project.ruled(APPLY).fails().says("cannot plan with the moves").says("rename-deletes-object");
    assert_eq!((on_disk(&project), &project.resources()[0]["name"]), ("x".into(), &"a".into()));
}
