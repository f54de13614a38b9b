//! Input past a limit is refused by name. Without its limit, each of these would run for minutes or
//! exhaust memory.

use serde_json::json;

use crate::schemas::{object, pulumi, reference};
use crate::support::{Json, Project};

/// A type with two fields of the next one, sixty times over.
fn doubling() -> Json {
    let level = |n: usize| {
        let next =
            if n < 60 { reference(&format!("T{}", n + 1)) } else { json!({"type": "boolean"}) };
        (format!("T{n}"), object(json!({"a": next, "b": next, "text": {"type": "string"}})))
    };
    pulumi(json!({"root": reference("T0")}), (0..=60).map(level).collect())
}

#[test]
fn a_rule_on_countless_paths_builds_and_its_review_is_refused() {
    let project = Project::new(&[doubling()], "resources.'*'.insensitive.'**.text' = 'case'");
    project.succeed("build");
    project
        .write("old/provider.toml", "name = 'acme'\nrelease = '1'")
        .write("old/upstream/1.json", doubling().to_string());
    assert_eq!(project.codes("review old overlays"), "too-large");
}

#[test]
fn a_wildcard_that_blows_up_stops_the_check_with_one_error() {
    let rule = format!("resources.'*'.insensitive.'**.a{}.text' = 'case'", ".*".repeat(25));
    assert_eq!(Project::new(&[doubling()], &rule).codes("check"), "too-large");
    assert_eq!(
        Project::new(&[doubling()], "resources.'*'.identity = ['**.text']").codes("check"),
        "too-large"
    );
}

#[test]
fn the_check_stops_after_many_mistakes_and_reports_the_first() {
    let typos: String = (0..2000).map(|n| format!("'typo{n}',\n")).collect();
    for rules in [format!("resources.'*'.replace_on_change = [{typos}]"), "= =\n".repeat(2000)] {
        let document = Project::new(&[doubling()], &rules).json("check");
        let diagnostics = document["diagnostics"].as_array().unwrap();
        assert_eq!(
            (diagnostics.len(), &diagnostics[499]["line"], &diagnostics[500]["code"]),
            (501, &json!(500), &json!("too-large"))
        );
    }
}

#[test]
fn patterns_that_would_blow_up_are_refused() {
    let regex =
        "resources.'*'.insensitive.'root.text' = { ignore = '((a{1000}){1000}){1000}' }".to_owned();
    let charset = format!(
        "[resources.'*']\nallow = ['already-optional']\nautoname.'root.text'.charset = '{}'",
        "a-z".repeat(100)
    );
    for rule in [regex, charset] {
        assert_eq!(Project::new(&[doubling()], &rule).codes("check"), "invalid-value");
    }
}

#[test]
fn a_state_that_is_too_deep_or_has_too_many_values_is_refused() {
    let project = Project::new(&[doubling()], "");
    let deep = "[".repeat(100_000) + &"]".repeat(100_000);
    let wide = format!("[{}0]", "0,".repeat(5_000_000));
    for (values, cause) in [(deep, "128 levels"), (wide, "5000000 values")] {
        project
            .write("state.json", format!(r#"{{"resources": {values}}}"#))
            .write("none.json", r#"{"resources": []}"#);
        let outcome = project.run("plan --state state.json --desired none.json");
        assert!(outcome.status == 1 && outcome.stderr.contains(cause), "{}", outcome.stderr);
    }
}

#[test]
fn brackets_in_a_string_are_no_nesting() {
    let project = Project::new(&[doubling()], "");
    let text = format!("\\\"{}", "[".repeat(200));
    project.write(
        "state.json",
        json!({"resources": [{"type": "other", "name": text, "values": {}}]}).to_string(),
    );
    assert_eq!(project.codes("plan --state state.json --desired state.json"), "skipped");
}

#[test]
fn a_file_past_the_size_limit_is_not_read() {
    let project = Project::new(&[doubling()], "");
    std::fs::File::create(project.path("huge.json")).unwrap().set_len((256 << 20) + 1).unwrap();
    assert_eq!(project.codes("import huge.json --into other --release 1"), "too-large");
}
