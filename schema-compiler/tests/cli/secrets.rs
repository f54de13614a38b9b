//! No command prints a secret.

use serde_json::json;

use crate::schemas::{SITE, object, pulumi, reference, site, thing};
use crate::support::{Json, Project};

const SECRET: &str = "hunter2";

/// Gives the codes that the plan reports.
#[track_caller]
fn assert_hidden(project: &Project, resource: &str, state: Json, inputs: Json) -> String {
    let command = project.stack(resource, state, inputs);
    let text = format!("{:?}", [project.run(command), project.run(&format!("{command} --json"))]);
    assert!(!text.contains(SECRET), "{text}");
    let codes = project.codes(command);
    assert!(text.contains("[secret]") || !codes.is_empty(), "{text}");
    codes
}

#[test]
fn a_plan_hides_what_the_schema_or_either_side_marks() {
    let project = Project::new(&[site()], "");
    for (state, inputs) in [
        (Json::Null, json!({"name": "n", "token": SECRET})),
        (json!({"token": SECRET}), Json::Null),
        (json!({"name": "n", "login": {"key": SECRET}}), json!({"name": "n"})),
        (json!({"name": SECRET}), json!({"name": {"$secret": "other"}})),
        (json!({"name": {"$secret": "other"}}), json!({"name": SECRET})),
    ] {
        assert_eq!(assert_hidden(&project, SITE, state, inputs), "");
    }
}

#[test]
fn an_error_hides_it_too() {
    let releases = [thing(json!({"pin": "string sensitive"})), thing(json!({"pin": "number"}))];
    let project =
        Project::new(&releases, "[[resources.acme_thing.upgrades]]\nsteps = [{ convert = 'pin' }]");
    assert_eq!(
        assert_hidden(&project, "acme_thing", json!({"pin": SECRET}), json!({})),
        "upgrade-failed"
    );
    assert_eq!(
        assert_hidden(&project, "acme_thing", Json::Null, json!({"pin": SECRET})),
        "wrong-type"
    );
}

#[test]
fn a_malformed_or_misplaced_state_is_not_quoted() {
    let project = Project::new(&[site()], "");
    let plan = project.stack(SITE, Json::Null, Json::Null);
    for state in [
        format!(r#"{{"resources": [{{"type": "t", "name": "a", "values": {{"token": "{SECRET}"#),
        format!(r#"{{"resources": [{{"type": "t", "name": "a", "values": "{SECRET}"}}]}}"#),
        format!(r#"{{"resources": "{SECRET}"}}"#),
    ] {
        for command in [plan, "import state.json --into p --release 1"] {
            let outcome = project.write("state.json", &state).run(command);
            assert!(outcome.status == 1 && !outcome.stderr.contains(SECRET), "{outcome:?}");
        }
    }
}

#[test]
fn what_an_older_release_marks_stays_hidden_through_steps() {
    let old = json!({"key": "string sensitive", "wo": "string write_only", "by": {"$": "map", "pin": "string sensitive"}});
    let new = json!({"token": "string", "url": "string", "wo": "string", "by": {"$": "map", "pin": "string"}});
    let rules = "[[resources.acme_thing.upgrades]]
        from = '1.0.0'
        when = { present = 'key' }
        steps = [{ template = 'url', value = 'x/{key}' }, { rename = 'key', to = 'token' }]";
    let project = Project::new(&[thing(old), thing(new)], rules);
    let state = json!({"key": SECRET, "wo": SECRET, "by": {"a": {"pin": SECRET}}});
    assert_eq!(assert_hidden(&project, "acme_thing", state, Json::Null), "");
}

#[test]
fn what_an_older_release_marks_is_hidden_at_every_level_of_types_that_hold_each_other() {
    let release = |secret: bool| {
        let outer = object(
            json!({"inner": reference("Inner"), "pin": {"type": "string", "secret": secret}}),
        );
        pulumi(
            json!({"a": reference("Outer")}),
            json!({"Outer": outer, "Inner": object(json!({"outer": reference("Outer")}))}),
        )
    };
    let project = Project::new(&[release(true), release(false)], "");
    let state = json!({"a": {"pin": SECRET, "inner": {"outer": {"pin": SECRET}}}});
    assert_eq!(assert_hidden(&project, SITE, state, Json::Null), "");
}

#[test]
fn a_secret_that_only_the_outputs_type_marks_is_hidden() {
    let keys = object(json!({"key": {"type": "string", "secret": true}}));
    let mut schema = pulumi(json!({"login": {"$ref": "pulumi.json#/Any"}}), json!({"Keys": keys}));
    schema["resources"][SITE]["properties"]["login"] = reference("Keys");
    assert_eq!(
        assert_hidden(
            &Project::new(&[schema], ""),
            SITE,
            json!({"login": {"key": SECRET}}),
            Json::Null
        ),
        ""
    );
}

#[test]
fn a_line_that_is_not_toml_is_quoted_without_its_values() {
    let project = Project::new(&[thing(json!({"token": "string sensitive"}))], "");
    for broken in [
        "defaults.token = \"@",
        "defaults.token = @",
        "defaults = { token = '@' x }",
        "a = '''\n@",
        "@\"",
        "\"@",
        "a = \"x\n@=x\"",
        "# '''\na = '''\n@=x",
    ] {
        project.write(
            crate::support::RULES,
            format!("[resources.acme_thing]\n{}\n", broken.replace('@', SECRET)),
        );
        let text = format!("{:?}", [project.run("check"), project.run("check --json")]);
        assert!(text.contains("syntax") && !text.contains(SECRET), "{text}");
    }
}
