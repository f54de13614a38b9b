//! `review`, `audit`, `explain`, `suggest` and `json-schema`, run as a user runs them.

#![cfg(feature = "cli")]

mod audit_gate;
mod audit_places;
mod audit_pulumi;
mod audit_renames;
mod audit_terraform;
mod explain;
mod layers;
#[cfg(unix)]
mod manual;
mod mappings;
mod plans;
mod probed;
mod proved;
mod reference;
mod review_changes;
mod review_command;
#[allow(dead_code)]
#[path = "../cli/schemas.rs"]
mod schemas;
mod suggest;
mod suggest_from_plan;
#[allow(dead_code)]
#[path = "../cli/support.rs"]
mod support;
mod without_snapshot;

use support::{Json, Project};

/// One line for each object of an array, with those of `keys` that are set.
fn lines(rows: &Json, keys: &[&str]) -> Vec<String> {
    let word = |value: &Json| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let line = |row: &Json| {
        keys.iter()
            .map(|key| &row[key])
            .filter(|value| !value.is_null())
            .map(word)
            .collect::<Vec<_>>()
    };
    rows.as_array().unwrap().iter().map(|row| line(row).join(" ")).collect()
}

#[test]
fn json_schema_prints_the_checked_in_file() {
    let project = Project::empty();
    let file = include_str!("../../overlay.schema.json");
    assert!(project.succeed("json-schema").stdout.lines().eq(file.lines()));
    assert_eq!(project.json("json-schema")["schema"], serde_json::from_str::<Json>(file).unwrap());
}

#[cfg(unix)]
#[test]
fn bash_completes_commands_and_their_options() {
    let project = Project::empty();
    project.write("script", project.succeed("completions bash").stdout);
    for (words, completed) in [("rev", "review\n"), ("review --fail-on dis", "disruptive\n")] {
        let script = format!(
            "source ./script; COMP_WORDS=(schema-compiler {words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
            _schema__compiler schema-compiler ${{COMP_WORDS[COMP_CWORD]}} ${{COMP_WORDS[COMP_CWORD - 1]}}
            echo ${{COMPREPLY[*]}}"
        );
        let output = std::process::Command::new("bash")
            .args(["-c", &script])
            .current_dir(project.path(""))
            .output();
        assert_eq!(String::from_utf8(output.unwrap().stdout).unwrap(), completed);
    }
    assert_eq!(project.run("completions dos").status, 2);
}
