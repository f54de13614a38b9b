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
    for (side, host) in ["oldState", "newState"].into_iter().zip(hosts).filter(|(_, host)| !host.is_empty()) {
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
    let project = Project::new(&[schema], &format!("[resources.'{SITE}']\nidentity = ['host']\n{rule}"));
    lines(&project.write("plan.json", preview.to_string()).json("audit overlays plan.json")["diagnostics"], keys)
}

fn codes(steps: &[Json]) -> String {
    audit("", json!({"steps": steps}), &["code"]).join(" ")
}

#[test]
fn a_rename_is_cured_by_an_alias_whose_name_stays_text() {
    let steps = [step("create", "b", ["", "h"]), step("delete", "a\"${x}`", ["h", ""])];
    let found = audit("", json!({"steps": steps}), &["code", "help"]).concat();
    assert!(found.starts_with("rename-deletes-object") && found.contains(r#":Site::a\"${x}`"]"#), "{found}");
}

#[test]
fn a_resource_that_moves_into_a_component_is_aliased_by_its_urn() {
    let mut created = step("create", "a", ["", "h"]);
    created["urn"] = format!("urn:pulumi:dev::app::my:index:Web${SITE}::a").into();
    let found = audit("", json!({"steps": [created, step("delete", "a", ["h", ""])]}), &["help"]).concat();
    assert!(found.contains(&format!("aliases: [\"{}\"]", urn("a"))), "{found}");
}

#[test]
fn a_delete_that_leaves_the_object_is_harmless() {
    for mark in ["retainOnDelete", "external"] {
        assert_eq!(codes(&[step("create", "b", ["", "h"]), marked(step("delete", "a", ["h", ""]), mark)]), "");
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
    assert_eq!(codes(&[step("same", "a", ["h", "h"]), step("create", "b", ["", "h"])]), "duplicate-identity");
    let mut replace = marked(step("replace", "a", ["h", "h"]), "pendingReplacement");
    assert_eq!(audit("soft_delete = true", json!({"steps": [replace]}), &["code"]), ["name-reserved"]);
    replace["oldState"]["outputs"]["zone"] = "north".into();
    replace["newState"]["inputs"]["zone"] = "North".into();
    replace["replaceReasons"] = json!(["zone"]);
    let found = audit("insensitive.zone = 'case'", json!({"steps": [replace]}), &["code", "help"]).concat();
    assert!(found.starts_with("needless-replace") && found.ends_with(r#"ignoreChanges: ["zone"]"#), "{found}");
}

#[test]
fn resources_that_the_preview_leaves_out_are_mentioned() {
    let preview = json!({"steps": [step("same", "a", ["h", "h"])], "changeSummary": {"same": 4}});
    let found = audit("", preview, &["message", "help"]).concat();
    assert!(found.contains("leaves out 3 unchanged resources") && found.contains("--show-sames"), "{found}");
}
