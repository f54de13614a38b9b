//! `audit` of previews in the shape that `pulumi preview --json` prints.

use serde_json::json;

use crate::lines;
use crate::schemas::{SITE, pulumi};
use crate::support::{Json, Project};

const UNKNOWN: &str = "04da6b54-80e4-46f7-96ec-b56ff0331ba9";

fn urn(name: &str) -> String {
    format!("urn:pulumi:dev::app::{SITE}::{name}")
}

/// `hosts` are the object's before and after. An empty one is no object.
fn step(op: &str, name: &str, hosts: [&str; 2]) -> Json {
    let mut step = json!({"op": op, "urn": urn(name)});
    for (side, host) in
        ["oldState", "newState"].into_iter().zip(hosts).filter(|(_, host)| !host.is_empty())
    {
        step[side] = json!({"custom": true, "inputs": {"host": host}, "outputs": {"host": host}});
    }
    step
}

fn marked(mut step: Json, mark: &str) -> Json {
    step["oldState"][mark] = true.into();
    step
}

fn audit(rule: &str, preview: Json, keys: &[&str]) -> Vec<String> {
    let schema = pulumi(json!({"host": {"type": "string"}, "zone": {"type": "string"}}), json!({}));
    let project =
        Project::new(&[schema], &format!("[resources.'{SITE}']\nidentity = ['host']\n{rule}"));
    lines(
        &project.write("plan.json", preview.to_string()).json("audit overlays plan.json")["diagnostics"],
        keys,
    )
}

fn codes(steps: &[Json]) -> String {
    audit("", json!({"steps": steps}), &["code"]).join(" ")
}

#[test]
fn a_rename_is_cured_by_an_alias_whose_name_stays_text() {
    let steps = [step("create", "b", ["", "h"]), step("delete", "a\"${x}`", ["h", ""])];
    let found = audit("", json!({"steps": steps}), &["code", "help"]).concat();
    assert!(
        found.starts_with("rename-deletes-object") && found.contains(r#":Site::a\"${x}`"]"#),
        "{found}"
    );
}

#[test]
fn a_resource_that_moves_into_a_component_is_aliased_by_its_urn() {
    let mut created = step("create", "a", ["", "h"]);
    created["urn"] = format!("urn:pulumi:dev::app::my:index:Web${SITE}::a").into();
    let found =
        audit("", json!({"steps": [created, step("delete", "a", ["h", ""])]}), &["help"]).concat();
    assert!(found.contains(&format!("aliases: [\"{}\"]", urn("a"))), "{found}");
}

#[test]
fn a_delete_that_leaves_the_object_is_harmless() {
    for mark in ["retainOnDelete", "external"] {
        assert_eq!(
            codes(&[step("create", "b", ["", "h"]), marked(step("delete", "a", ["h", ""]), mark)]),
            ""
        );
    }
}

#[test]
fn the_order_of_a_replacement_is_read_from_its_halves_or_its_marks() {
    let [create, replace] = ["create-replacement", "replace"].map(|op| step(op, "a", ["h", "h"]));
    let delete = step("delete-replaced", "a", ["h", ""]);
    assert_eq!(codes(&[create.clone(), replace.clone(), delete.clone()]), "replace-deletes-object");
    assert_eq!(codes(&[delete, replace.clone(), create]), "");
    assert_eq!(codes(&[marked(replace.clone(), "delete")]), "skipped replace-deletes-object");
    assert_eq!(codes(&[marked(replace.clone(), "pendingReplacement")]), "skipped");
    assert_eq!(codes(&[replace]), "skipped identity-unknown");
}

#[test]
fn drift_that_a_refresh_shows_is_no_second_resource() {
    assert_eq!(codes(&[step("update", "a", ["h", "h"]), step("update", "a", ["h", "h"])]), "");
    assert_eq!(codes(&[step("delete", "a", ["h", ""]), step("create", "a", ["", "h"])]), "");
    let pending = marked(step("delete", "a", ["h", ""]), "delete");
    assert_eq!(codes(&[step("same", "a", ["h", "h"]), pending]), "replace-deletes-object");
}

#[test]
fn unknown_and_secret_keys_decide_nothing() {
    for hosts in [["h", UNKNOWN], ["[secret]", "[secret]"]] {
        assert_eq!(
            codes(&[step("create", "b", ["", hosts[1]]), step("delete", "a", [hosts[0], ""])]),
            "identity-unknown"
        );
    }
}

#[test]
fn duplicates_reserved_names_and_needless_replacements_are_found() {
    assert_eq!(
        codes(&[step("same", "a", ["h", "h"]), step("create", "b", ["", "h"])]),
        "duplicate-identity"
    );
    let mut replace = marked(step("replace", "a", ["h", "h"]), "pendingReplacement");
    assert_eq!(
        audit("soft_delete = true", json!({"steps": [replace]}), &["code"]),
        ["skipped", "name-reserved"]
    );
    replace["oldState"]["outputs"]["zone"] = "north".into();
    replace["newState"]["inputs"]["zone"] = "North".into();
    replace["replaceReasons"] = json!(["zone"]);
    let found = audit("insensitive.zone = 'case'", json!({"steps": [replace]}), &["code", "help"])
        .remove(1);
    assert!(
        found.starts_with("needless-replace") && found.ends_with(r#"ignoreChanges: ["zone"]"#),
        "{found}"
    );
}

#[test]
fn resources_that_the_preview_leaves_out_are_mentioned() {
    let preview = json!({"steps": [step("same", "a", ["h", "h"])], "changeSummary": {"same": 4}});
    let found = audit("", preview, &["message", "help"]).concat();
    assert!(
        found.contains("leaves out 3 unchanged resources") && found.contains("--show-sames"),
        "{found}"
    );
}

/// Each record has its host as its ID.
fn with_ids(mut step: Json) -> Json {
    for side in ["oldState", "newState"]
        .into_iter()
        .filter(|side| *side == "oldState" || step["op"] == "read")
        .collect::<Vec<_>>()
    {
        if step[side].is_object() {
            step[side]["id"] = step[side]["inputs"]["host"].clone();
        }
    }
    step
}

fn replacement(name: &str, hosts: [&str; 2], creates_first: bool) -> Vec<Json> {
    let [create, replace] =
        ["create-replacement", "replace"].map(|op| with_ids(step(op, name, hosts)));
    let delete = with_ids(step("delete-replaced", name, [hosts[0], ""]));
    match creates_first {
        true => vec![create, marked(replace, "delete"), marked(delete, "delete")],
        false => vec![delete, marked(replace, "pendingReplacement"), create],
    }
}

fn after(mut step: Json, side: &str, name: &str) -> Json {
    step[side]["dependencies"] = json!([urn(name)]);
    step
}

#[test]
fn a_pending_delete_is_told_from_that_of_a_replacement() {
    let pending = |host| vec![marked(with_ids(step("delete-replaced", "a", [host, ""])), "delete")];
    for creates_first in [true, false] {
        assert_eq!(
            codes(&[replacement("a", ["two", "one"], creates_first), pending("one")].concat()),
            "replace-deletes-object"
        );
        assert_eq!(
            codes(&[replacement("a", ["two", "three"], creates_first), pending("one")].concat()),
            ""
        );
    }
}

#[test]
fn a_delete_is_harmless_only_if_the_create_waits_for_it() {
    let first = replacement("a", ["h", "i"], false);
    let heir = step("create", "b", ["", "h"]);
    assert_eq!(codes(&[first.clone(), vec![heir.clone()]].concat()), "rename-deletes-object");
    let between = after(step("same", "c", ["c", "c"]), "newState", "a");
    assert_eq!(
        codes(&[first.clone(), vec![between, after(heir.clone(), "newState", "c")]].concat()),
        ""
    );
    assert_eq!(
        codes(&[first, vec![after(step("same", "b", ["h", "h"]), "newState", "a")]].concat()),
        "rename-deletes-object"
    );
    assert_eq!(
        codes(
            &[replacement("a", ["h", "i"], true), vec![after(heir.clone(), "newState", "a")]]
                .concat()
        ),
        "rename-deletes-object"
    );

    let taken_along = after(step("delete-replaced", "d", ["h", ""]), "oldState", "a");
    assert_eq!(
        codes(
            &[
                vec![taken_along],
                replacement("a", ["x", "y"], false),
                vec![after(heir, "newState", "a")]
            ]
            .concat()
        ),
        ""
    );
}

#[test]
fn one_stored_id_speaks_where_the_keys_are_hidden() {
    let hidden = |op, name, id: &str| {
        let mut step = step(op, name, ["[secret]", if op == "same" { "[secret]" } else { "" }]);
        step["oldState"]["id"] = id.into();
        step
    };
    assert_eq!(codes(&[hidden("same", "a", "1"), hidden("delete", "b", "1")]), "identity-unknown");
    assert_eq!(codes(&[hidden("same", "a", "1"), hidden("delete", "b", "2")]), "");
}

#[test]
fn a_delete_of_what_the_program_reads_is_found() {
    let read = |host| with_ids(step("read", "b", ["", host]));
    assert_eq!(
        codes(&[read("h"), with_ids(step("delete", "a", ["h", ""]))]),
        "rename-deletes-object"
    );
    assert_eq!(codes(&[read("other"), with_ids(step("delete", "a", ["h", ""]))]), "");
}

#[test]
fn a_create_that_a_target_leaves_out_holds_nothing() {
    let mut left_out = step("same", "b", ["h", "h"]);
    left_out["oldState"]["outputs"].take();
    assert_eq!(codes(&[left_out, step("delete", "a", ["h", ""])]), "");
}

#[test]
fn a_failure_is_told_from_what_a_program_prints() {
    let codes = |message: &str| {
        audit(
            "",
            json!({"steps": [], "diagnostics": [{"severity": "info#err", "message": message}]}),
            &["code"],
        )
        .concat()
    };
    assert_eq!(
        [
            "\u{1b}[31mError\u{1b}[0m: no such type",
            "error: no",
            "DeprecationWarning: an error is due",
            "é"
        ]
        .map(codes),
        ["skipped", "skipped", "", ""]
    );
}

#[test]
fn a_hidden_secret_does_not_excuse_a_needless_replacement() {
    let found = |reasons: Json| {
        let mut steps = replacement("a", ["[secret]", "[secret]"], false);
        steps[1]["oldState"]["outputs"]["zone"] = "north".into();
        steps[1]["newState"]["inputs"]["zone"] = "North".into();
        steps[1]["replaceReasons"] = reasons;
        audit("insensitive.zone = 'case'", json!({"steps": steps}), &["code"]).concat()
    };
    assert_eq!([json!(["zone"]), json!(["zone", "host"])].map(found), ["needless-replace", ""]);
}

#[test]
fn twins_under_providers_with_other_scopes_are_no_rename() {
    let mut schema = pulumi(json!({"host": {"type": "string"}}), json!({}));
    schema["config"] = json!({"variables": {"url": {"type": "string"}}});
    let project = Project::new(&[schema], &format!("[resources.'{SITE}']\nscope = ['url']"));
    let provider = |name: &str| format!("urn:pulumi:dev::app::pulumi:providers:acme::{name}");
    let codes_with = |second_url: &str| {
        let mut steps = Vec::new();
        for (name, url) in [("old", "https://a.example"), ("new", second_url)] {
            let state = json!({"custom": true, "id": "1", "inputs": {"url": url}});
            steps.push(
                json!({"op": "same", "urn": provider(name), "oldState": state, "newState": state}),
            );
        }
        let mut create = step("create", "new", ["", "h"]);
        let mut delete = step("delete", "old", ["h", ""]);
        create["newState"]["provider"] = format!("{}::1", provider("new")).into();
        delete["oldState"]["provider"] = format!("{}::1", provider("old")).into();
        steps.extend([create, delete]);
        project.write("plan.json", json!({"steps": steps}).to_string());
        lines(&project.json("audit overlays plan.json --allow skipped:*")["diagnostics"], &["code"])
    };
    assert_eq!(codes_with("https://a.example"), ["likely-rename"]);
    assert_eq!(codes_with("https://b.example"), [""; 0]);
}
