//! `likely-rename`, and the moves of whole modules.

use serde_json::json;

use crate::lines;
use crate::plans::{create, delete, keep, plan, project};
use crate::support::Json;

/// The help of each finding, on one line.
fn cures(plan: &Json) -> Vec<String> {
    let found = lines(
        &project(plan).json("audit overlays plan.json --allow skipped:*")["diagnostics"],
        &["code", "help"],
    );
    let shorten = |line: &String| {
        line.split_whitespace()
            .collect::<Vec<_>>()
            .join(" ")
            .replace("tell the engine that it has moved: ", "")
    };
    found.iter().map(shorten).collect()
}

#[test]
fn a_delete_and_a_create_that_agree_one_to_one_are_a_likely_rename() {
    for type_name in ["acme_plain", "unheard_of"] {
        let with_type = |mut changes: Vec<Json>| {
            changes.iter_mut().for_each(|change| change["type"] = type_name.into());
            cures(&plan(&changes))
        };
        let pair = || vec![delete("x.a", "n"), create("x.b", "n")];
        assert_eq!(with_type(pair()), ["likely-rename if it is, moved { from = x.a to = x.b }"]);
        assert_eq!(
            with_type([pair(), vec![delete("x.c", "m"), create("x.d", "other")]].concat()).len(),
            1
        );
        assert_eq!(with_type([pair(), vec![create("x.c", "n")]].concat()), [""; 0]);
        assert_eq!(with_type([pair(), vec![delete("x.c", "n")]].concat()), [""; 0]);
    }
}

#[test]
fn what_the_provider_fills_in_is_no_difference_but_a_written_unknown_is() {
    let mut plan = plan(&[delete("acme_plain.a", "n"), create("acme_plain.b", "?")]);
    plan["configuration"]["root_module"]["resources"] = json!([{"address": "acme_plain.b"}]);
    assert_eq!(cures(&plan).len(), 1);
    plan["configuration"]["root_module"]["resources"][0]["expressions"] =
        json!({"name": {"references": ["x.y"]}});
    assert_eq!(cures(&plan), [""; 0]);
}

#[test]
fn a_module_moves_whole_only_if_all_of_it_goes_one_way() {
    let renamed = |name: &str, to: &str| {
        vec![
            delete(&format!("module.old.acme_file.{name}"), name),
            create(&format!("module.{to}.acme_file.{name}"), name),
        ]
    };
    let whole = "rename-deletes-object moved { from = module.old to = module.new }";
    assert_eq!(cures(&plan(&[renamed("a", "new"), renamed("b", "new")].concat())), [whole, whole]);
    for rest in [
        renamed("b", "other"),
        vec![keep("module.old.acme_file.b", "b")],
        vec![keep("module.new.acme_file.b", "b")],
    ] {
        let found = cures(&plan(&[renamed("a", "new"), rest].concat()));
        assert!(
            found[0].ends_with("from = module.old.acme_file.a to = module.new.acme_file.a }"),
            "{found:?}"
        );
    }
}

#[test]
fn a_move_between_related_types_is_found_once_in_either_direction() {
    for [from, to] in [["acme_safe.a", "acme_vault.a"], ["acme_vault.a", "acme_safe.a"]] {
        let found = cures(&plan(&[delete(from, "n"), create(to, "n")]));
        assert!(found.len() == 1 && found[0].starts_with("rename-deletes-object"), "{found:?}");
    }
}

#[test]
fn a_rename_is_found_where_no_value_is_a_text_at_the_top() {
    let mut changes = Vec::new();
    for number in 0..3 {
        let values = json!({"rule": [{"port": number}]});
        let [mut old, mut new] = [
            delete(&format!("unheard_of.a{number}"), "n"),
            create(&format!("unheard_of.b{number}"), "n"),
        ];
        old["change"]["before"] = values.clone();
        new["change"]["after"] = values;
        old["type"] = "unheard_of".into();
        new["type"] = "unheard_of".into();
        changes.extend([old, new]);
    }
    let expected = [0, 1, 2].map(|n| {
        format!("likely-rename if it is, moved {{ from = unheard_of.a{n} to = unheard_of.b{n} }}")
    });
    assert_eq!(cures(&plan(&changes)), expected);
}

#[test]
fn a_doubt_that_comes_from_identity_when_says_so() {
    let project = project(&plan(&[delete("acme_plain.a", "n"), create("acme_plain.b", "n")]));
    project.write(
        "overlays/acme/more.toml",
        "resources.acme_plain = { identity = ['name'], identity_when.zone = 'z' }",
    );
    let messages =
        lines(&project.json("audit overlays plan.json")["diagnostics"], &["code", "message"])
            .concat();
    assert!(
        messages.starts_with("identity-unknown") && messages.contains("by `identity_when`"),
        "{messages}"
    );
}
