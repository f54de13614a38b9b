//! `audit` of plans in the shape that `tofu show -json` prints.

use serde_json::json;

use crate::lines;
use crate::plans::{change, codes, create, delete, finding, keep, plan, project};

#[test]
fn a_rename_is_cured_by_a_moved_block_whose_keys_stay_text() {
    let from = r#"module.m["a.b"].acme_file.a["${x}|`\""]"#;
    let to = r#"acme_file.b["$${x}%{y}"]"#;
    let expected = r#"rename-deletes-object tell the engine that it has moved:
moved {
  from = module.m["a.b"].acme_file.a["$${x}|`\""]
  to   = acme_file.b["$${x}%%{y}"]
}"#;
    assert_eq!(finding(&[delete(from, "n"), create(to, "n")]), expected);
}

#[test]
fn harmless_plans_pass() {
    let mut moved = keep("acme_file.b", "n");
    moved["previous_address"] = "acme_file.a".into();
    let mut data = keep("data.acme_file.b", "n");
    data["mode"] = "data".into();
    for changes in [
        vec![moved],
        vec![delete("acme_file.a", "n"), create("acme_file.b", "other")],
        vec![change("acme_file.a", "forget", ["n", ""]), create("acme_file.b", "n")],
        vec![change("acme_file.a", "delete create", ["n", "n"])],
        vec![change("acme_file.a", "create delete", ["n", "other"])],
        vec![keep("acme_file.a", "n"), data],
    ] {
        assert_eq!(project(&plan(&changes)).succeed("audit overlays plan.json").stderr, "");
    }
}

#[test]
fn a_move_that_no_moved_block_can_state_is_made_in_the_state() {
    let shifted =
        [change("acme_file.a[0]", "delete create", ["m", "n"]), delete("acme_file.a[1]", "n")];
    let commands = "tofu state mv 'acme_file.a[0]' acme_file.set_aside_1\ntofu state mv 'acme_file.a[1]' 'acme_file.a[0]'";
    assert!(finding(&shifted).ends_with(commands));
    let reused =
        [change("acme_file.a", "delete create", ["n", "other"]), create("acme_file.b", "n")];
    assert!(finding(&reused).ends_with("in the state:\ntofu state mv acme_file.a acme_file.b"));
}

#[test]
fn the_delete_of_a_kept_or_imported_object_is_found() {
    let kept = || keep("acme_file.b", "n");
    assert!(
        finding(&[delete("acme_file.a", "n"), kept()])
            .contains("removed {\n  from = acme_file.a\n")
    );
    assert!(
        finding(&[delete("acme_file.a[\"it's\"]", "n"), kept()])
            .ends_with(r#"rm "acme_file.a[\"it's\"]""#)
    );
    let replaced = change("acme_file.a", "delete create", ["n", "other"]);
    assert!(finding(&[replaced, kept()]).ends_with("tofu state rm acme_file.a"));
    let mut imported = kept();
    imported["change"]["importing"] = json!({"id": "n"});
    assert!(
        finding(&[delete("acme_file.a", "n"), imported])
            .ends_with("}\n# and remove the import block")
    );
}

#[test]
fn a_targeted_delete_is_held_against_the_rest_of_the_state() {
    let mut plan = plan(&[delete("acme_file.a", "n")]);
    let stored = |address| json!({"address": address, "mode": "managed", "type": "acme_file", "values": {"name": "n"}});
    let module = json!({"resources": [stored("module.m.acme_file.b[0]")]});
    plan["prior_state"]["values"]["root_module"] =
        json!({"resources": [stored("acme_file.a")], "child_modules": [module]});
    assert_eq!(codes(&plan), "");
    plan["configuration"]["root_module"]["module_calls"]["m"]["module"]["resources"] =
        json!([{"address": "acme_file.b"}]);
    assert_eq!(codes(&plan), "rename-deletes-object");
}

#[test]
fn each_other_finding_has_its_code_and_cure() {
    let mut deposed = delete("acme_file.a", "n");
    deposed["deposed"] = "0a1b2c3d".into();
    for (changes, code, cure) in [
        (
            vec![change("acme_file.a", "create delete", ["n", "n"])],
            "replace-deletes-object",
            "create_before_destroy",
        ),
        (vec![keep("acme_file.a", "n"), deposed], "replace-deletes-object", "deposed object"),
        (
            vec![keep("acme_file.a", "n"), keep("acme_file.b", "n")],
            "duplicate-identity",
            "from = acme_file.b",
        ),
        (
            vec![create("acme_file.a", "n"), keep("acme_file.b", "n")],
            "duplicate-identity",
            "take `acme_file.a` out",
        ),
        (vec![change("acme_pool.a", "delete create", ["n", "n"])], "name-reserved", "another name"),
        (vec![delete("acme_pool.a", "n"), create("acme_pool.b", "n")], "name-reserved", "moved {"),
        (
            vec![delete("acme_file.a", "n"), create("acme_file.b", "?")],
            "identity-unknown",
            "moved {",
        ),
        (
            vec![change("acme_file.a", "create delete", ["n", "?"])],
            "identity-unknown",
            "create_before_destroy",
        ),
        (
            vec![delete("acme_safe.a", "n"), create("acme_vault.a", "n")],
            "rename-deletes-object",
            "removed {",
        ),
        (
            vec![delete("acme_safe.a", "n"), create("acme_safe.b", "n")],
            "rename-deletes-object",
            "moved {",
        ),
    ] {
        let found = finding(&changes);
        assert!(found.starts_with(code) && found.contains(cure), "{found}");
    }
}

#[test]
fn a_replacement_is_needless_only_if_a_rule_removes_its_whole_cause() {
    let replaced = |zone: &str, reason: &str| {
        let mut replaced = change("acme_file.a", "delete create", ["n", "n"]);
        replaced["change"]["before"]["zone"] = "north".into();
        replaced["change"]["after"]["zone"] = zone.into();
        replaced["change"]["replace_paths"] = json!([["zone"]]);
        replaced["action_reason"] = reason.into();
        [replaced]
    };
    let found = finding(&replaced("North", "replace_because_cannot_update"));
    assert!(
        found.starts_with("needless-replace") && found.contains("ignore_changes = [zone]"),
        "{found}"
    );
    assert_eq!(codes(&plan(&replaced("south", "replace_because_cannot_update"))), "");
    assert_eq!(codes(&plan(&replaced("North", "replace_because_tainted"))), "");
}

#[test]
fn an_unwritten_unknown_key_may_be_the_old_one_whoever_chooses_it() {
    let renamed = |type_name: &str, key: &str| {
        let mut old = delete(&format!("{type_name}.a"), "n");
        let mut new = create(&format!("{type_name}.b"), "?");
        old["change"]["before"][key] = "n".into();
        new["change"]["after_unknown"] = json!({key: true});
        let mut plan = plan(&[old, new]);
        plan["configuration"]["root_module"]["resources"] =
            json!([{"address": format!("{type_name}.b")}]);
        codes(&plan)
    };
    assert_eq!(renamed("acme_drawn", "id_prefix"), "identity-unknown");
    assert_eq!(renamed("acme_file", "name"), "identity-unknown");
}

#[test]
fn what_is_not_audited_is_counted_and_no_value_is_printed() {
    let mut unreadable = keep("acme_vault.a", "n");
    unreadable["change"]["before"]["zone"] = "hunter2".into();
    let renamed = [delete("acme_file.a", "hunter2"), create("acme_file.b", "hunter2")];
    let others = [
        unreadable,
        delete("acme_plain.a", "n"),
        keep("acme_other.a", "n"),
        keep("acme_other.b", "n"),
    ];
    let project = project(&plan(&[&renamed[..], &others].concat()));
    let report = project.json("audit overlays plan.json");
    let outcome = project.run("audit overlays plan.json");
    assert_eq!(
        report["coverage"],
        json!({"resources": 6, "uncovered": 2, "without_identity": 1, "unreadable": 1})
    );
    assert_eq!(
        outcome.stdout,
        "6 resources in the plan: 2 audited, 1 with no identity rule, 2 with no overlay, 1 unreadable.\n"
    );
    assert_eq!(
        lines(&report["diagnostics"], &["code"]),
        ["rename-deletes-object", "skipped", "skipped", "skipped"]
    );
    assert_eq!(outcome.status, 1);
    assert!(!format!("{report}{outcome:?}").contains("hunter2"));
}

#[test]
fn what_is_no_whole_plan_is_not_taken_for_a_safe_one() {
    assert_eq!(codes(&json!({"version": 4, "resources": []})), "wrong-file");
    assert_eq!(codes(&json!({"@level": "info"})), "wrong-file");
    assert_eq!(codes(&json!({"resource_changes": "hunter2"})), "invalid-document");
    assert_eq!(codes(&plan(&[change("acme_file.a", "shred", ["n", ""])])), "invalid-document");
    let mut odd = delete("acme_file.a", "n");
    odd["mode"] = "Managed".into();
    assert_eq!(codes(&plan(&[odd, create("acme_file.b", "n")])), "rename-deletes-object");
    assert_eq!(codes(&json!({"planned_values": {}, "errored": true})), "skipped");
}

#[test]
fn a_step_that_a_rule_refuses_is_a_finding() {
    let codes = |actions: &str, names| {
        let plan = json!({"format_version": "1.2", "resource_changes": [change("acme_plain.a", actions, names)]});
        let rules = "resources.acme_plain.refuse = [
            { path = 'name', from = 'fixed', message = 'm' }, { when = { name = 'root' }, message = 'm' }]";
        project(&plan).write("overlays/acme/refusals.toml", rules).codes("audit overlays plan.json")
    };
    assert!(
        codes("create", ["", "root"]).contains("refused")
            && codes("update", ["fixed", "b"]).contains("refused")
    );
    assert!(!codes("delete create", ["fixed", "b"]).contains("refused"));
    assert!(!codes("update", ["a", "b"]).contains("refused"));
}
