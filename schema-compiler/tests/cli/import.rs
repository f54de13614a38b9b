//! `import`, and the snapshots that it writes.

use std::fs::File;

use serde_json::json;

use crate::schemas::{nestings, site, terraform, thing};
use crate::support::{Json, Project};

const SNAPSHOT: &str = "overlays/acme/upstream/1.0.0.json";

/// A project that holds the snapshot of `schema`.
pub(crate) fn imported(schema: &Json) -> Project {
    let project = Project::empty();
    project
        .write("schema.json", schema.to_string())
        .succeed("import schema.json --into overlays/acme --release 1.0.0");
    project
}

#[test]
fn a_snapshot_and_its_schema_build_the_same_tables() {
    for schema in [nestings(), site()] {
        assert_eq!(imported(&schema).tables(), Project::new(&[schema], "").tables());
    }
}

/// The fixtures are files that users have checked in. A later format must still open them, so they
/// never change.
#[test]
fn a_snapshot_of_format_1_still_opens() {
    let fixtures = [
        include_str!("fixtures/format-1-terraform.json"),
        include_str!("fixtures/format-1-pulumi.json"),
    ];
    for (fixture, schema) in fixtures.into_iter().zip([nestings(), site()]) {
        let project = Project::new(&[schema], "");
        let tables = project.tables();
        assert_eq!(project.write(SNAPSHOT, fixture).tables(), tables);
    }
}

#[test]
fn a_snapshot_has_no_prose_and_a_new_field_is_one_line() {
    let before = imported(&thing(json!({"a": "string", "z": {"b": "string", "d": "string"}})))
        .read(SNAPSHOT);
    let after =
        imported(&thing(json!({"a": "string", "z": {"b": "string", "c": "bool", "d": "string"}})))
            .read(SNAPSHOT);
    assert!(!before.contains("Prose"));
    let (added, kept): (Vec<_>, Vec<_>) = after.lines().partition(|line| line.contains("\"c\""));
    assert_eq!((added.len(), kept), (1, before.lines().collect()));
}

#[test]
fn only_is_remembered_until_it_is_given_again() {
    let project = Project::empty();
    let import = |names: &[&str], options: &str| {
        let schema =
            terraform(names.iter().map(|name| (format!("acme_{name}"), json!({}))).collect());
        let command = format!("import schema.json --into p --release {options}");
        let codes = project.write("schema.json", schema.to_string()).codes(&command);
        let snapshot: Json =
            serde_json::from_str(&project.read(&format!("p/upstream/{}.json", &options[..1])))
                .unwrap();
        let names: Vec<_> =
            snapshot["resources"].as_object().unwrap().keys().map(|name| &name[5..]).collect();
        format!("{} {codes}", names.join(" ")).trim().to_owned()
    };
    assert_eq!(import(&["a1", "b", "c"], "1 --only acme_a* --only acme_b"), "a1 b");
    assert_eq!(import(&["a1", "a2", "b", "c"], "2"), "a1 a2 b");
    assert_eq!(import(&["a1", "c"], "3"), "a1 unknown-resource");
    assert_eq!(import(&["a1", "c"], "4 --only *"), "a1 c");
    assert_eq!(import(&["a1", "c", "d"], "5"), "a1 c d");
}

#[test]
fn only_takes_a_name_that_this_release_lacks_but_never_empties_a_snapshot() {
    let project = Project::empty();
    project.write("old.json", terraform(json!({"acme_other": {}})).to_string());
    project.write("new.json", terraform(json!({"acme_other": {}, "acme_thing": {}})).to_string());
    let warned = project.succeed("import old.json --into p --release 1 --only acme_thing").stderr;
    assert!(
        warned.contains("warning[unknown-resource]: `--only acme_thing` matches no resource"),
        "{warned}"
    );
    assert_eq!(project.codes("import new.json --into p --release 2"), "");
    project.write("p/provider.toml", "name = 'acme'\nrelease = '2'");
    assert_eq!(project.succeed("check p").stdout, "Checked 1 resource of 1 provider.\n");

    let before = project.files("p");
    let outcome = project.run("import new.json --into p --release 2 --only acme_thign");
    assert_eq!((outcome.status, project.files("p")), (1, before));
    assert!(outcome.stderr.contains("did you mean `acme_thing`?"));
    assert_eq!(
        project.codes("import new.json --into p --release 2 --only acme_o* --only acme_new"),
        "unknown-resource"
    );
}

#[test]
fn a_later_import_leaves_the_overlay_alone() {
    let project = imported(&nestings());
    let own = project.read("overlays/acme/provider.toml") + "# Mine.\n";
    project.write("overlays/acme/provider.toml", &own);
    let outcome = project.run_with(
        "import - --into overlays/acme --release 2.0.0",
        File::open(project.path(SNAPSHOT)).unwrap(),
    );
    assert!(outcome.stdout.contains("set `release = \"2.0.0\"`"), "{outcome:?}");
    assert_eq!(project.read("overlays/acme/provider.toml"), own);
    assert_eq!(project.read("overlays/acme/upstream/2.0.0.json"), project.read(SNAPSHOT));
}

#[test]
fn another_providers_schema_or_a_newer_snapshot_is_not_overwritten() {
    let project = imported(&nestings());
    let before = project.read(SNAPSHOT);
    let command = "import schema.json --into overlays/acme --release 1.0.0";
    assert_eq!(project.write("schema.json", site().to_string()).codes(command), "wrong-file");
    assert_eq!(project.read(SNAPSHOT), before);

    let newer = before.replace("\"snapshot_format\": 4", "\"snapshot_format\": 99");
    assert_eq!(
        project.write("schema.json", nestings().to_string()).write(SNAPSHOT, &newer).codes(command),
        "newer-format"
    );
    assert_eq!(project.read(SNAPSHOT), newer);
}
