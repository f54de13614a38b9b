//! The findings that need no rule, and the moves of whole modules.

use serde_json::json;

use crate::lines;
use crate::plans::{change, create, delete, keep, plan, project};
use crate::support::{Json, Project};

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
        json!({"name": {"references": ["acme_file.c.name", "acme_file.c"]}});
    plan["resource_changes"].as_array_mut().unwrap().push(create("acme_file.c", "other"));
    assert_eq!(cures(&plan), [""; 0]);
}

/// A delete and a create of a type that no rule knows, where `"?"` is unknown.
fn pair(from: &str, to: &str, before: Json, mut after: Json) -> Vec<Json> {
    let [mut old, mut new] = [delete(from, "n"), create(to, "n")];
    let members = after.as_object_mut().unwrap();
    let unknown = members.iter().filter(|(_, value)| *value == "?");
    new["change"]["after_unknown"] = unknown.map(|(name, _)| (name.clone(), json!(true))).collect();
    members.retain(|_, value| value != "?");
    old["change"]["before"] = before;
    new["change"]["after"] = after;
    old["type"] = "other".into();
    new["type"] = "other".into();
    vec![old, new]
}

#[test]
fn a_block_that_the_service_reports_and_a_new_default_are_no_difference() {
    let count = |before: Json, after: Json| {
        let mut plan = plan(&pair("other.a", "other.b", before, after));
        plan["configuration"]["root_module"]["resources"] =
            json!([{"address": "other.b", "expressions": {"image": {"constant_value": "i"}}}]);
        cures(&plan).len()
    };
    let stored = json!({"image": "i", "credits": [{"mode": "standard"}], "check": null});
    assert_eq!(count(stored.clone(), json!({"image": "i", "credits": [], "check": true})), 1);
    assert_eq!(count(stored, json!({"image": "j", "credits": [], "check": true})), 0);
    assert_eq!(count(json!({"image": "i", "note": "old"}), json!({"image": "i", "note": null})), 0);
}

#[test]
fn a_variable_that_is_null_is_no_difference_but_one_that_waits_for_a_new_resource_is() {
    let count = |argument: Json| {
        let before = json!({"image": "i", "subnet": "s-1"});
        let mut changes = pair(
            "module.a.other.x",
            "module.b.other.x",
            before,
            json!({"image": "i", "subnet": "?"}),
        );
        changes.push(create("acme_file.subnet", "n"));
        let mut plan = plan(&changes);
        let block = json!({"address": "other.x", "expressions": {"image": {}, "subnet": {"references": ["var.subnet"]}}});
        plan["configuration"]["root_module"]["module_calls"]["b"] =
            json!({"expressions": argument, "module": {"resources": [block]}});
        cures(&plan).len()
    };
    assert_eq!(count(json!({})), 1);
    assert_eq!(
        count(json!({"subnet": {"references": ["acme_file.subnet.id", "acme_file.subnet"]}})),
        0
    );
}

#[test]
fn a_reference_to_a_renamed_record_is_no_difference() {
    let count = |referred: &str| {
        let parents = pair(
            "other.a",
            "other.b",
            json!({"id": "key-1", "size": 1}),
            json!({"id": "?", "size": 1}),
        );
        let children = pair(
            "other.c",
            "other.d",
            json!({"key": format!("keys/{referred}")}),
            json!({"key": "?"}),
        );
        let mut plan = plan(&[parents, children].concat());
        plan["configuration"]["root_module"]["resources"] = json!([
            {"address": "other.b", "expressions": {"size": {}}},
            {"address": "other.d", "expressions": {"key": {"references": ["other.b.id"]}}},
        ]);
        cures(&plan).len()
    };
    assert_eq!([count("key-1"), count("key-2")], [2, 1]);
}

#[test]
fn instances_that_are_all_alike_pair_by_their_keys() {
    let instance = |key| {
        pair(
            &format!("other.a[{key}]"),
            &format!("other.b[{key}]"),
            json!({"size": 1}),
            json!({"size": 1}),
        )
    };
    let expected = [0, 1].map(|key| {
        format!("likely-rename if it is, moved {{ from = other.a[{key}] to = other.b[{key}] }}")
    });
    assert_eq!(cures(&plan(&[instance(0), instance(1)].concat())), expected);
}

#[test]
fn a_type_that_holds_no_object_has_no_likely_rename() {
    let project = project(&plan(&[delete("acme_plain.a", "n"), create("acme_plain.b", "n")]));
    project.write("overlays/acme/more.toml", "resources.acme_plain.holds_object = false");
    assert_eq!(project.succeed("audit overlays plan.json --deny-warnings").stderr, "");
}

#[test]
fn an_id_that_another_record_imports_or_keeps_is_found_with_no_rule() {
    let found = |id: &str, importing: Json| {
        let mut changes = pair("other.a", "other.b", json!({"id": "key-1"}), json!({"id": id}));
        changes[1]["change"]["actions"] = json!(["no-op"]);
        changes[1]["change"]["before"] = json!({"id": id});
        changes[1]["change"]["importing"] = importing;
        cures(&plan(&changes)).concat()
    };
    assert!(
        found("key-1", json!({"id": "keys/key-1"})).starts_with("rename-deletes-object moved {")
    );
    assert!(found("key-1", Json::Null).starts_with("identity-unknown if it is, let go of it"));
    assert_eq!(found("key-2", json!({"id": "key-2"})), "");
}

#[test]
fn a_replacement_for_another_spelling_has_the_layer_that_cures_it() {
    let replaced = |names| {
        let mut replacement = change("acme_plain.a", "delete create", names);
        replacement["change"]["replace_paths"] = json!([["name"]]);
        project(&plan(&[replacement]))
    };
    let findings = |project: &Project| {
        let report = project.json("audit overlays plan.json --allow skipped:*");
        lines(&report["diagnostics"], &["code", "help"]).concat()
    };
    assert_eq!(findings(&replaced(["West", "East"])), "");
    let project = replaced(["West Europe", "westeurope"]);
    let found = findings(&project);
    let (finding, layer) = found.split_once('\n').unwrap();
    assert!(finding.starts_with("likely-respelling"), "{finding}");
    project.write("layer/acme/provider.toml", layer);
    let report = project.json("audit overlays plan.json --overlays layer --allow skipped:*");
    assert_eq!(lines(&report["diagnostics"], &["code"]), ["needless-replace"]);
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

#[test]
fn keys_that_differ_only_in_one_being_unset_are_a_likely_rename() {
    let schema = crate::schemas::thing(json!({"file": "string", "branch": "string"}));
    let project = Project::new(&[schema], "[resources.acme_thing]\nidentity = ['file', 'branch']");
    let codes = |old: Json, new: Json| {
        let mut changes = [delete("acme_thing.a", "n"), create("acme_thing.b", "n")];
        changes[0]["change"]["before"] = old;
        changes[1]["change"]["after"] = new;
        changes.iter_mut().for_each(|change| change["type"] = "acme_thing".into());
        project.write("plan.json", plan(&changes).to_string());
        lines(&project.json("audit overlays plan.json")["diagnostics"], &["code"]).join(" ")
    };
    let on = |file: &str, branch: Json| json!({"file": file, "branch": branch});
    assert_eq!(codes(on("a", "".into()), on("a", "main".into())), "likely-rename");
    assert_eq!(codes(on("a", "main".into()), on("a", Json::Null)), "likely-rename");
    assert_eq!(codes(on("a", "main".into()), on("a", "next".into())), "");
    assert_eq!(codes(on("a", Json::Null), on("b", "main".into())), "");
}
