//! A `build` that fails, is killed or has company leaves no half-written file, and the next one
//! puts all right.

#![cfg(unix)]

use std::collections::BTreeMap;
use std::process::{Child, Command, Stdio};

use serde_json::json;

use crate::schemas::terraform;
use crate::support::{Json, Project, RULES};

const PROGRAM: &str = env!("CARGO_BIN_EXE_schema-compiler");
const RULE: &str = "resources.'*'.insensitive.'*' = 'case'";

/// Built without `RULE` and then given it, with the tables before and after. Its last table is the
/// largest.
fn stale() -> (Project, [BTreeMap<String, String>; 2]) {
    let fields = |count: usize| {
        (0..count)
            .map(|n| (format!("field_{n}"), json!({"type": "string", "optional": true})))
            .collect::<serde_json::Map<_, _>>()
    };
    let resources = (100..300).map(|n| {
        (
            format!("acme_thing_{n}"),
            json!({"block": {"attributes": fields(if n == 299 { 500 } else { 2 })}}),
        )
    });
    let mut schema = terraform(json!({}));
    schema["provider_schemas"].as_object_mut().unwrap().values_mut().next().unwrap()["resource_schemas"] =
        Json::Object(resources.collect());
    let project = Project::new(&[schema], "");
    project.succeed("build");
    project.write(RULES, RULE).succeed("build --out expected");
    let tables = [project.files("generated/src"), project.files("expected")];
    assert_ne!(tables[0], tables[1]);
    (project, tables)
}

fn start(project: &Project, script: &str) -> Child {
    let mut command = Command::new("sh");
    command
        .args(["-c", script, PROGRAM])
        .current_dir(project.path(""))
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    command.spawn().unwrap()
}

#[test]
fn a_write_that_fails_part_way_changes_nothing() {
    let (project, [old, new]) = stale();
    let output = start(&project, r#"trap '' XFSZ; ulimit -f 16; exec "$0" build"#)
        .wait_with_output()
        .unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("thing_299.rs: cannot write it"));
    assert_eq!(project.files("generated/src"), old);
    project.succeed("build");
    assert_eq!(project.files("generated/src"), new);
}

#[test]
fn a_build_that_is_killed_while_it_writes_is_put_right_by_the_next() {
    let (project, [old, new]) = stale();
    // The signal for a file that is too large kills it in the middle of one.
    assert_eq!(
        start(&project, r#"ulimit -c 0; ulimit -f 16; exec "$0" build"#).wait().unwrap().code(),
        None
    );
    let left = project.files("generated/src");
    assert!(left.len() > old.len() && old.iter().all(|(path, content)| left[path] == *content));
    project.succeed("build");
    assert_eq!(project.files("generated/src"), new);
}

#[test]
fn builds_at_once_all_succeed() {
    let (project, [_, new]) = stale();
    let builds: Vec<_> = (0..4).map(|_| start(&project, r#"exec "$0" build"#)).collect();
    assert!(builds.into_iter().all(|build| build.wait_with_output().unwrap().status.success()));
    assert_eq!(project.files("generated/src"), new);
}

#[test]
fn a_closed_pipe_is_no_failure_and_no_panic() {
    let (project, [_, new]) = stale();
    for command in ["build", "build --json", "suggest", "explain overlays acme_thing_299"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = Command::new(PROGRAM)
            .args(command.split(' '))
            .current_dir(project.path(""))
            .stdout(writer)
            .output()
            .unwrap();
        assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()), "{command}");
    }
    assert_eq!(project.files("generated/src"), new);
}

#[test]
fn a_folder_that_cannot_be_made_is_named() {
    let (project, _) = stale();
    let outcome = project.run("build --out overlays/acme/provider.toml/tables");
    assert!(
        outcome.status == 1 && outcome.stderr.contains("provider.toml/tables: cannot create it"),
        "{}",
        outcome.stderr
    );
}
