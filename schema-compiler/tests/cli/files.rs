//! Files that are malformed, cut off, of the wrong kind or in the wrong place.

use serde_json::json;

use crate::schemas::{cloud, nestings, object, pulumi, reference, site, thing};
use crate::support::{Json, Project, RULES};

#[track_caller]
fn assert_refused(project: &Project, command: &str, file: &str, code: &str, cause: &str) {
    let found = &project.json(command)["diagnostics"][0];
    assert_eq!(found["code"], code, "{found}");
    assert!(found["file"].as_str().unwrap().ends_with(file), "{found}");
    assert!(found["message"].as_str().unwrap().contains(cause), "{found}");
}

#[test]
fn a_bad_schema_is_named_with_its_cause() {
    let project = Project::empty();
    let whole = nestings().to_string();
    let deep = format!(
        r#"{{"name": "a", "types": {{"t": {{"properties": {{"a": {}{{}}{}}}}}}}}}"#,
        r#"{"items":"#.repeat(5000),
        "}".repeat(5000)
    );
    let no_type = thing(json!({"a": "text"})).to_string();
    let no_mode = thing(json!({"a": {"$": "heap"}})).to_string();
    let cases: [(&[u8], &str, &str); 15] = [
        (b"", "wrong-file", "it is empty"),
        (b"<html>", "wrong-file", "text other than a JSON object"),
        (b"PK\x03\x04\xff", "wrong-file", "a binary plan"),
        (b"\x1f\x8b\x08", "wrong-file", "gzip"),
        (b"{\"name\": \"caf\xe9\"}", "wrong-file", "neither UTF-8"),
        (br#"{"a": 1}"#, "wrong-file", "some other JSON"),
        (br#"{"format_version": "1.2", "resource_changes": []}"#, "wrong-file", "a plan"),
        (br#"{"version": 3, "deployment": {}}"#, "wrong-file", "a state"),
        (br#"{"format_version": "1.0"}"#, "invalid-schema", "no provider"),
        (br#"{"format_version": "2.0", "provider_schemas": {}}"#, "newer-format", "2.0"),
        (&whole.as_bytes()[..whole.len() / 2], "invalid-schema", "cut off"),
        (br#"{"name": "a",}"#, "invalid-schema", "line 1 column 14"),
        (no_type.as_bytes(), "invalid-schema", "`acme_thing` cannot be read: `a`"),
        (no_mode.as_bytes(), "invalid-schema", "block_types.a.nesting_mode"),
        (deep.as_bytes(), "invalid-schema", "recursion limit"),
    ];
    for (content, code, cause) in cases {
        assert_refused(
            project.write("in.json", content),
            "import in.json --into p --release 1",
            "in.json",
            code,
            cause,
        );
    }
    assert_refused(
        &project,
        "import gone.json --into p --release 1",
        "gone.json",
        "io",
        "cannot read it",
    );
    assert!(!project.path("p").exists());
}

#[test]
fn a_chain_of_types_that_is_too_long_is_refused() {
    let link = |at: usize| {
        (format!("T{at}"), object(json!({"next": reference(&format!("T{}", (at + 1) % 1000))})))
    };
    let project =
        Project::new(&[pulumi(json!({"a": reference("T0")}), (0..1000).map(link).collect())], "");
    assert_refused(&project, "check", "1.0.0.json", "invalid-schema", "levels deep");
}

#[test]
fn a_bad_provider_file_is_named_with_its_cause() {
    let project = Project::new(&[site()], "");
    for (content, code, cause) in [
        ("release = '1.0.0'", "missing-key", "`name`"),
        ("name = 'acme'\nrelease = 1.0", "invalid-value", "a string"),
        ("name = '../acme'\nrelease = '1.0.0'", "invalid-value", "no provider's name"),
        ("name = 'acme'\nrelease = '../1.0.0'", "invalid-value", "no release"),
        ("name = 'acme'\nrelease = '2.0.0'", "unknown-release", "only `1.0.0`"),
        ("format = 2\nsomething = 'new'", "newer-format", "format 2"),
        ("name = 'acme'\nrelease = '1.0", "syntax", ""),
    ] {
        assert_refused(
            project.write("overlays/acme/provider.toml", content),
            "check",
            "provider.toml",
            code,
            cause,
        );
    }
}

#[test]
fn a_bad_state_is_named_with_its_cause() {
    let project = Project::new(&cloud()[1..], "");
    let command = project.stack("acme_queue", Json::Null, Json::Null);
    for content in [
        "",
        r#"{"resources": [{"type": "acme_q"#,
        "[]",
        r#"{"resources": [{"name": "a"}]}"#,
        &site().to_string(),
    ] {
        assert_refused(
            project.write("state.json", content),
            command,
            "state.json",
            "invalid-document",
            "",
        );
    }
}

#[test]
fn a_folder_that_holds_no_provider_is_an_error() {
    let project = Project::empty();
    assert_refused(&project, "check", "overlays", "io", "cannot read the folder");
    assert_refused(
        project.write("overlays/notes.md", ""),
        "build",
        "overlays",
        "wrong-file",
        "provider.toml",
    );
}

#[test]
fn rules_in_a_subfolder_are_not_skipped_in_silence_but_an_editors_leftovers_are() {
    let project = Project::new(&cloud()[1..], "");
    for leftover in [".#rules.toml", "rules.toml~", "upstream/.DS_Store", "README.md"] {
        project.write(&format!("overlays/acme/{leftover}"), "not TOML");
    }
    assert_eq!(project.codes("check"), "");
    assert_refused(
        project.write("overlays/acme/iam/roles.toml", ""),
        "check",
        "roles.toml",
        "skipped",
        "not read",
    );
}

#[test]
fn files_as_windows_saves_them_give_the_same_tables() {
    let rules = "[resources.acme_bucket]\ndefaults.policy = '''\né\n'''\n";
    let project = Project::new(&cloud()[1..], rules);
    let tables = project.tables();
    let schema = "overlays/acme/upstream/1.0.0.json";
    let utf16: Vec<_> = format!("\u{feff}{}", project.read(schema))
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    project.write(schema, utf16).write(RULES, format!("\u{feff}{}", rules.replace('\n', "\r\n")));
    assert_eq!(project.tables(), tables);
}
