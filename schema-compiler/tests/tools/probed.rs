//! The probed layer, from files that are written out here.

use serde_json::json;

use crate::lines;
use crate::schemas::thing;
use crate::support::{Json, Project, column};

const FILE: &str = "overlays/acme/probed/1.0.0.json";

fn file(facts: Json) -> String {
    serde_json::to_string_pretty(
        &json!({"probed_format": 1, "provider": "acme", "resources": {"acme_thing": facts}}),
    )
    .unwrap()
}

fn project(fields: Json, facts: Json, rules: &str) -> Project {
    let rules =
        if rules.is_empty() { String::new() } else { format!("[resources.acme_thing]\n{rules}") };
    let project = Project::new(&[thing(fields)], &rules);
    project.write(FILE, file(facts));
    project
}

fn verdicts(pairs: &[(&str, &str)]) -> Json {
    json!({"fields": pairs.iter().map(|(path, change)| (*path, json!({"change": change}))).collect::<Json>()})
}

/// The action, and the code of each warning or error.
fn outcome(project: &Project, state: Json, inputs: Json) -> String {
    let plan = project.json(project.stack("acme_thing", state, inputs));
    let codes = column(&plan["diagnostics"], "code")
        .into_iter()
        .filter(|code| *code != "contradicts-provider");
    plan["steps"][0]["action"].as_str().into_iter().chain(codes).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_member_has_its_own_verdict_whatever_its_block_does() {
    let fields = json!({"disk": {"kind": "string", "label": "string", "other": "string"}});
    let facts = verdicts(&[
        ("disk", "replaces"),
        ("disk.kind", "replaces"),
        ("disk.label", "in-place"),
        ("disk.other", "undecided"),
    ]);
    let project = project(fields, facts, "");
    let edit = |name: &str| {
        outcome(&project, json!({"disk": [{name: "a"}]}), json!({"disk": [{name: "b"}]}))
    };
    assert_eq!(["kind", "label", "other"].map(edit), ["replace", "update", "replace"]);
    assert_eq!(outcome(&project, json!({}), json!({"disk": [{"label": "a"}]})), "replace");
}

#[test]
fn equal_blocks_keep_the_verdicts_of_their_own_paths() {
    let facts =
        verdicts(&[("a", "in-place"), ("a.x", "replaces"), ("b", "in-place"), ("b.x", "in-place")]);
    let project = project(json!({"a": {"x": "string"}, "b": {"x": "string"}}), facts, "");
    let edit =
        |name: &str| outcome(&project, json!({name: [{"x": "1"}]}), json!({name: [{"x": "2"}]}));
    assert_eq!(["a", "b"].map(edit), ["replace", "update"]);
}

#[test]
fn a_change_that_nothing_has_decided_warns_until_a_rule_does() {
    let fields = json!({"known": "string", "open": "string", "absent": "string", "rule": {"$": "set", "deep": {"x": "string"}, "y": "string"}});
    let facts = verdicts(&[
        ("known", "in-place"),
        ("open", "undecided"),
        ("rule", "in-place"),
        ("rule.y", "in-place"),
        ("rule.deep", "in-place"),
    ]);
    let outcomes = |rules: &str| {
        let project = project(fields.clone(), facts.clone(), rules);
        let all = [
            json!({"known": "a"}),
            json!({"open": "a"}),
            json!({"absent": "a"}),
            json!({"rule": [{"y": "a"}]}),
            json!({"rule": [{"deep": [{"x": "a"}]}]}),
        ];
        all.map(|inputs| {
            outcome(&project, json!({}), inputs).replace("update replacement-unknown", "warns")
        })
    };
    assert_eq!(outcomes(""), ["update", "warns", "warns", "update", "warns"]);
    let some = "replace_on_change = ['open', '!rule']";
    assert_eq!(outcomes(some), ["update", "replace", "warns", "update", "update"]);
    assert_eq!(outcomes("replace_on_change = []"), outcomes(""));
}

#[test]
fn each_sort_of_condition_replaces_for_its_own_change_alone() {
    for (ty, when, replacing, in_place) in [
        ("number", json!(["increases"]), (json!(1), json!(2)), (json!(2), json!(1))),
        ("number", json!(["decreases"]), (json!(2), json!(1)), (json!(1), json!(2))),
        ("string", json!(["set"]), (json!(null), json!("a")), (json!("a"), json!("b"))),
        ("string", json!(["unset"]), (json!("a"), json!(null)), (json!(null), json!("a"))),
        ("string", json!(["edited"]), (json!("a"), json!("b")), (json!(null), json!("a"))),
        (
            "bool",
            json!([{"between": [true, false]}]),
            (json!(true), json!(false)),
            (json!(false), json!(true)),
        ),
        (
            "list(string)",
            json!(["set"]),
            (json!([]), json!(["a"])),
            (json!(["a"]), json!(["a", "b"])),
        ),
        (
            "list(string)",
            json!(["unset"]),
            (json!(["a"]), json!(null)),
            (json!(["a", "b"]), json!(["a"])),
        ),
        (
            "set(string)",
            json!(["edited", "removed", "unset"]),
            (json!(["a"]), json!(["b"])),
            (json!(["a"]), json!(["a", "b"])),
        ),
        (
            "set(string)",
            json!(["added", "set"]),
            (json!(null), json!(["a"])),
            (json!(["a", "b"]), json!(["a"])),
        ),
    ] {
        let project = project(
            json!({"x": ty}),
            json!({"fields": {"x": {"change": "conditional", "when": when}}}),
            "",
        );
        let outcomes = [replacing, in_place]
            .map(|(old, new)| outcome(&project, json!({"x": old}), json!({"x": new})));
        assert_eq!(outcomes, ["replace", "update"], "{ty} {when}");
    }
}

#[test]
fn a_condition_on_values_in_a_set_is_undecided() {
    let when = json!({"change": "conditional", "when": [{"between": ["a", "b"]}]});
    let facts = json!({"fields": {"rule": {"change": "in-place"}, "rule.x": when}});
    let project = project(json!({"rule": {"$": "set", "x": "string"}}), facts, "");
    assert_eq!(
        outcome(&project, json!({"rule": [{"x": "a"}]}), json!({"rule": [{"x": "b"}]})),
        "update replacement-unknown"
    );
}

#[test]
fn legacy_types_take_empty_and_zero_for_unset_but_hide_no_other_value() {
    let fields = json!({
        "text": "string", "count": "number", "on": "bool", "chosen": "number optional computed", "exact": "string",
        "rule": {"$": "set", "name": "string", "days": "number"},
    });
    let mut facts = verdicts(
        &["text", "count", "on", "chosen", "exact", "rule", "rule.name", "rule.days"]
            .map(|path| (path, "in-place")),
    );
    facts["legacy_type_system"] = true.into();
    facts["fields"]["on"]["default"] = true.into();
    let project = project(fields, facts, "insensitive = { text = 'case', exact = false }");
    let rules = json!([{"name": "a", "days": 0}, {"name": "b", "days": 0}]);
    for (state, inputs, expected) in [
        (
            json!({"on": true, "text": "", "count": 0, "rule": rules}),
            json!({"rule": [{"name": "b"}, {"name": "a"}]}),
            "same",
        ),
        (json!({"on": true, "count": 1}), json!({}), "update"),
        (json!({"on": false}), json!({}), "update"),
        (json!({}), json!({"on": false}), "update"),
        (json!({"on": true}), json!({"chosen": 0}), "update"),
        (json!({"on": true, "exact": ""}), json!({}), "update"),
    ] {
        assert_eq!(outcome(&project, state.clone(), inputs), expected, "{state}");
    }
    let step = project.step("acme_thing", json!({"on": true, "count": 0}), json!({}));
    assert_eq!(lines(&step["ignored"], &["path", "file"]), ["count acme/probed/1.0.0.json"]);
    assert!(
        project.table("thing").contains(".legacy_types()")
            && project.rows("thing", "exact").ends_with(".exact()")
    );
}

#[test]
fn identities_constraints_and_computed_blocks_hold_as_rules_do() {
    let fields =
        json!({"name": "string", "a": "string", "b": "string", "log": {"level": "string"}});
    let mut facts = verdicts(&[("name", "undecided"), ("a", "in-place"), ("b", "in-place")]);
    facts["fields"]["log"] = json!({"change": "by-members", "computed": true});
    facts["identity"] = json!(["name"]);
    facts["constraints"] = json!([{"required_with": ["b", "a"]}]);
    let project = project(fields, facts, "guard_deletes = true");
    assert!(project.table("thing").contains(r#".identity(&["name"])"#));
    assert_eq!(
        outcome(&project, json!({"name": "x", "log": [{"level": "all"}]}), json!({"name": "x"})),
        "same"
    );
    assert_eq!(outcome(&project, json!({"name": "x"}), json!({"name": "y"})), "replace");
    assert_eq!(outcome(&project, json!(null), json!({"name": "x", "b": "1"})), "required-with");
    assert_eq!(outcome(&project, json!(null), json!({"name": "x", "a": "1"})), "create");
}

#[test]
fn a_rule_can_take_back_computed_and_put_a_setting_before_a_default() {
    let mut facts = verdicts(&[("tier", "in-place"), ("log.level", "in-place")]);
    facts["fields"]["tier"]["default"] = "hot".into();
    facts["fields"]["log"] = json!({"change": "in-place", "computed": true});
    let rules = "computed = ['!log']\ndefaults_from.tier = { setting = 'region' }";
    let project = project(json!({"tier": "string", "log": {"level": "string"}}), facts, rules);
    assert_eq!(outcome(&project, json!({"tier": "hot"}), json!({})), "same");
    assert_eq!(
        outcome(&project, json!({"tier": "hot", "log": [{"level": "all"}]}), json!({})),
        "update"
    );
    assert!(
        project.rows("thing", "tier").contains(r#"Setting("region", Some("#),
        "{}",
        project.table("thing")
    );
}

#[test]
fn an_overlay_wins_and_is_warned_where_the_provider_says_otherwise() {
    let fields = json!({"fixed": "number", "free": "string", "tier": "string"});
    let mut facts = verdicts(&[("fixed", "replaces"), ("free", "in-place"), ("tier", "in-place")]);
    facts["fields"]["tier"]["default"] = "hot".into();
    for (rules, codes) in [
        ("replace_on_change = ['free']", "contradicts-provider"),
        ("replace_on_change = ['!fixed']", "contradicts-provider"),
        ("replace_on_change = [{ path = 'fixed', when = 'decreases' }]", "contradicts-provider"),
        ("identity = ['free']", "contradicts-provider"),
        ("defaults.tier = 'cool'", "contradicts-provider"),
        ("defaults.tier = 'cool'\nallow = ['contradicts-provider']", ""),
        ("defaults.tier = 'hot'\nreplace_on_change = ['fixed', '!free']", ""),
        ("replace_on_change = [{ path = 'free', when = { tier = 'cool' } }]", ""),
    ] {
        assert_eq!(project(fields.clone(), facts.clone(), rules).codes("check"), codes, "{rules}");
    }
    let project =
        project(fields, facts, "replace_on_change = ['free', '!fixed']\ndefaults.tier = 'cool'");
    assert_eq!(
        outcome(&project, json!({"tier": "cool", "fixed": 1}), json!({"fixed": 2})),
        "update"
    );
    assert_eq!(outcome(&project, json!({"tier": "cool"}), json!({"free": "a"})), "replace");
    let rules = project.json("explain overlays acme_thing tier")["fields"][0]["rules"].take();
    assert_eq!(
        lines(&rules, &["rule", "value", "layer"]),
        ["replace_on_change false probed", "defaults \"cool\" overlay"]
    );
    assert_eq!(lines(&rules[1]["overrides"], &["value", "layer"]), ["\"hot\" probed"]);
}

#[test]
fn a_condition_that_drops_a_probed_one_is_warned_of() {
    let facts = json!({"fields": {"size": {"change": "conditional", "when": ["decreases"]}}});
    let with = |motions: &[&str]| {
        let each: Vec<_> = motions
            .iter()
            .map(|motion| format!("{{ path = 'size', when = '{motion}' }}"))
            .collect();
        project(
            json!({"size": "number"}),
            facts.clone(),
            &format!("replace_on_change = [{}]", each.join(", ")),
        )
    };
    assert_eq!(with(&["increases", "decreases"]).codes("check"), "");
    assert_eq!(with(&["increases"]).codes("check"), "contradicts-provider");
    let rules =
        with(&["increases"]).json("explain overlays acme_thing size")["fields"][0]["rules"].take();
    assert_eq!(lines(&rules[0]["overrides"], &["layer"]), ["probed"]);
}

#[test]
fn a_field_that_no_plan_has_reached_may_have_any_default() {
    let with = |other: &str, name: &str| {
        let mut facts = verdicts(&[("refused", "undecided"), ("other", other)]);
        facts["legacy_type_system"] = true.into();
        let project =
            project(json!({"refused": "bool", "other": "bool", "unlisted": "bool"}), facts, "");
        outcome(&project, json!({name: false}), json!({}))
    };
    assert_eq!(with("in-place", "refused"), "same");
    assert_eq!(with("undecided", "refused"), "update replacement-unknown");
    assert_eq!(with("in-place", "unlisted"), "update replacement-unknown");
}

#[test]
fn a_new_input_must_be_classed_by_a_probe_or_a_rule() {
    let releases = [
        thing(json!({"a": "string"})),
        thing(json!({"a": "string", "b": "string", "c": "string computed"})),
    ];
    let codes = |rules: &str, change: Option<&str>| {
        let project = Project::new(&releases, &format!("[resources.acme_thing]\n{rules}"));
        if let Some(change) = change {
            project.write(
                "overlays/acme/probed/2.0.0.json",
                file(verdicts(&[("a", "replaces"), ("b", change)])),
            );
        }
        project.codes("check")
    };
    assert_eq!(codes("replace_on_change = ['a']", None), "unclassified-field");
    assert_eq!(codes("replace_on_change = ['a']", Some("undecided")), "unclassified-field");
    assert_eq!(codes("", Some("undecided")), "unclassified-field");
    assert_eq!(codes("", Some("in-place")), "");
    assert_eq!(codes("replace_on_change = ['a', '!b']", None), "");
    assert_eq!(codes("replace_on_change = ['a']\nallow = ['unclassified-field']", None), "");
}

#[test]
fn facts_that_do_not_belong_are_never_used_in_silence() {
    let project = project(json!({"a": "number"}), verdicts(&[]), "");
    let good = file(verdicts(&[("a", "replaces")]));
    for (content, code) in [
        (good.replace("replaces", "explodes"), "invalid-probed"),
        (good.replace("replaces", "conditional"), "invalid-probed"),
        (good.replace("replaces", "by-members"), "invalid-probed"),
        (good.replace("\"acme\"", "\"other\""), "wrong-file"),
        (good.replace(": 1", ": 3"), "newer-format"),
        (good[..good.len() / 2].to_owned(), "invalid-probed"),
        (thing(json!({})).to_string(), "wrong-file"),
        (
            file(json!({"fields": {"a": {"change": "in-place", "default": "text"}}})),
            "invalid-probed",
        ),
        (file(json!({"fields": {}, "identity": ["gone"]})), "invalid-probed"),
        (file(json!({"fields": {}, "constraints": [{"exactly_one_of": []}]})), "invalid-probed"),
        (format!("\u{feff}{}", good.replace('\n', "\r\n")), ""),
    ] {
        assert_eq!(project.write(FILE, &content).codes("check"), code, "{content}");
    }
    std::fs::rename(project.path(FILE), project.path("overlays/acme/probed/0.9.0.json")).unwrap();
    assert_eq!(project.codes("check"), "not-probed");
}

#[test]
fn review_reports_a_new_replacement_and_lost_legacy_types_once() {
    let fields = json!({"a": "string", "b": "string"});
    let mut old = verdicts(&[("a", "in-place"), ("b", "in-place")]);
    old["legacy_type_system"] = true.into();
    let old = project(fields.clone(), old, "");
    let new = project(fields, verdicts(&[("a", "replaces"), ("b", "in-place")]), "");
    let report = new.json(&format!("review {} overlays", old.path("overlays").display()));
    let mut changes = lines(&report["changes"], &["impact", "path", "rule"]);
    changes.sort();
    assert_eq!(changes, ["disruptive a replace_on_change", "disruptive legacy_type_system"]);
}

#[test]
fn an_overlay_takes_a_probed_constraint_back() {
    let fields = json!({"a": "string", "b": "string"});
    let mut facts = verdicts(&[("a", "in-place"), ("b", "in-place")]);
    facts["constraints"] = json!([{"conflicts_with": ["a", "b"]}, {"at_least_one_of": ["a", "b"]}]);
    let created = |rules: &str| {
        let project = project(fields.clone(), facts.clone(), rules);
        [json!({"a": "x", "b": "y"}), json!({})].map(|inputs| outcome(&project, Json::Null, inputs))
    };
    assert_eq!(created(""), ["conflict", "at-least-one-of"]);
    assert_eq!(
        created("conflicts_with.b = ['!a']\nat_least_one_of = [['!a', '!b']]"),
        ["create", "create"]
    );
    assert_eq!(
        project(fields.clone(), facts.clone(), "required_with.a = ['!b']").codes("check"),
        "dead-rule"
    );
    assert_eq!(
        project(fields, facts, "at_least_one_of = [['!a', 'b']]").codes("check"),
        "invalid-value"
    );
}

#[test]
fn a_member_that_has_changed_in_place_does_not_replace_with_its_block() {
    let mut facts = verdicts(&[("disk", "replaces"), ("disk.label", "undecided")]);
    facts["fields"]["disk.label"]["reason"] = "depends-on-others".into();
    let project = project(json!({"disk": {"label": "string"}}), facts, "");
    let [old, new] = ["a", "b"].map(|label| json!({"disk": [{"label": label}]}));
    assert_eq!(outcome(&project, old, new), "update replacement-unknown");
}

#[test]
fn a_probed_scope_adds_to_the_providers_and_gives_way_to_a_resources() {
    let facts =
        json!({"named_by": "inputs", "identity": ["name"], "scope": ["region"], "fields": {}});
    let scope_with = |of_provider: &str, rules: &str| {
        let project = project(json!({"name": "string"}), facts.clone(), rules);
        let header = project.read("overlays/acme/provider.toml");
        project.write("overlays/acme/provider.toml", header + of_provider);
        let rules =
            lines(&project.json("explain overlays acme_thing")["rules"], &["rule", "value"]);
        rules.into_iter().find(|rule| rule.starts_with("scope")).unwrap()
    };
    assert_eq!(scope_with("", ""), r#"scope ["region"]"#);
    assert_eq!(scope_with("scope = ['project']", ""), r#"scope ["project", "region"]"#);
    assert_eq!(scope_with("scope = ['project']", "scope = []"), "scope []");
}

#[test]
fn a_block_that_is_like_another_has_its_verdicts() {
    let block = json!({"fixed": "string", "loose": "string"});
    let mut facts =
        verdicts(&[("a", "in-place"), ("a.fixed", "replaces"), ("a.loose", "in-place")]);
    facts["fields"]["b"] = json!({"change": "in-place", "like": "a"});
    let project = project(json!({"a": block, "b": block}), facts, "");
    let edit =
        |name: &str| outcome(&project, json!({"b": [{name: "1"}]}), json!({"b": [{name: "2"}]}));
    assert_eq!(["fixed", "loose"].map(edit), ["replace", "update"]);
}

#[test]
fn a_stored_id_gets_the_probed_case_and_keeps_its_names() {
    let fields = json!({"id": "string computed", "name": "string"});
    let project =
        project(fields, json!({"id_like": "/resourceGroups/{}/disks/{}", "fields": {}}), "");
    for (stored, read) in [
        ("/resourcegroups/Apps/DISKS/Data", "/resourceGroups/Apps/disks/Data"),
        (
            "/resourcegroups/disks/disks/resourcegroups",
            "/resourceGroups/disks/disks/resourcegroups",
        ),
        // An ID of another shape is the provider's to judge.
        ("/resourcegroups/Apps", "/resourcegroups/Apps"),
    ] {
        let step = project.step("acme_thing", json!({"id": stored}), json!({}));
        assert_eq!([&step["action"], &step["state"]["id"]], ["same", read]);
    }
}
