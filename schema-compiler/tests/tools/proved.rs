//! The names and kinds that the probe has proved, under an overlay's rules.

use serde_json::json;

use crate::schemas::thing;
use crate::support::{Json, Project};

fn project(fields: Json, facts: Json, rules: &str) -> Project {
    let project = Project::new(&[thing(fields)], rules);
    let file = json!({"probed_format": 2, "provider": "acme", "resources": {"acme_thing": facts}});
    project.write("overlays/acme/probed/1.0.0.json", file.to_string());
    project
}

fn named(facts: Json, rules: &str) -> Project {
    let mut name = json!({"change": "replaces"});
    name.as_object_mut().unwrap().extend(facts.as_object().unwrap().clone());
    project(json!({"name": "string required"}), json!({"fields": {"name": name}}), rules)
}

fn limits() -> Json {
    let limits =
        json!({"min_length": 3, "max_length": 12, "charset": "a-z0-9_", "first_charset": "a-z"});
    json!({"name": limits, "drawn": "valid"})
}

/// The name for a long and odd stem, less its random part, or else the error's code.
fn start_of_name(project: &Project, field: &str) -> String {
    let command = project.stack("acme_thing", Json::Null, Json::Null);
    let resource = json!({"type": "acme_thing", "name": "9 Big-Orders", "values": {}});
    let plan =
        project.write("desired.json", json!({"resources": [resource]}).to_string()).json(command);
    match plan["steps"][0]["raw_inputs"][field].as_str() {
        Some(name) => name[..name.len() - 7].to_owned(),
        None => plan["diagnostics"][0]["code"].as_str().unwrap().to_owned(),
    }
}

#[test]
fn probed_limits_lie_below_the_options_and_a_wildcard_only_narrows_them() {
    for (heading, options, start) in [
        ("*", "true", "big_"),
        ("*", "{ max_length = 63, too_long = 'truncate' }", "big_"),
        ("*", "{ charset = 'a-z0-9-' }", "bigor"),
        ("*", "{ max_length = 10, too_long = 'truncate' }", "bi_"),
        ("acme_thing", "{ max_length = 63 }", "big_orders_"),
        ("acme_thing", "{ max_length = 12 }", "name-too-long"),
    ] {
        let project = named(limits(), &format!("resources.'{heading}'.autoname.name = {options}"));
        assert_eq!(project.codes("check"), "");
        assert_eq!(start_of_name(&project, "name"), start, "{heading} {options}");
    }
}

#[test]
fn limits_with_no_proof_are_no_rule() {
    let project = named(json!({"name": limits()["name"]}), "resources.'*'.autoname.name = true");
    assert_eq!(start_of_name(&project, "name"), "9 Big-Orders-");
}

#[test]
fn a_wildcard_passes_over_a_field_that_takes_no_drawn_name() {
    for facts in
        [json!({"values": ["a", "b"]}), json!({"drawn": "fixed-form"}), json!({"drawn": "refused"})]
    {
        let start = |heading: &str| {
            start_of_name(
                &named(facts.clone(), &format!("resources.'{heading}'.autoname.name = true")),
                "name",
            )
        };
        assert_eq!(
            ["*", "acme_thing"].map(start),
            ["missing-required", "9 Big-Orders-"],
            "{facts}"
        );
    }
}

#[test]
fn a_rule_that_the_limits_leave_no_name_keeps_its_meaning_and_warns() {
    let project = named(limits(), "resources.acme_thing.autoname.name = { prefix = 'X-' }");
    assert_eq!(project.codes("check"), "contradicts-provider");
    assert_eq!(start_of_name(&project, "name"), "X-9 Big-Orders-");
}

#[test]
fn a_rule_for_own_names_finds_the_key_and_gives_way_to_a_particular_one() {
    let fields = json!({"name": "string", "thing_id": "string required", "thing_name": "string"});
    let valid = json!({"change": "replaces", "drawn": "valid"});
    let facts = json!({"identity": ["thing_id"], "fields": {"name": valid, "thing_id": valid, "thing_name": valid}});
    let wide = "resources.'*'.autoname.'*' = { own_name = true, charset = 'a-z0-9-' }\n";
    let with = |more: &str| project(fields.clone(), facts.clone(), &format!("{wide}{more}"));

    let plain = with("");
    assert_eq!(plain.codes("check"), "");
    assert_eq!(start_of_name(&plain, "thing_id"), "9-big-orders-");
    assert_eq!(plain.table("thing").matches(".autoname(").count(), 1);
    assert_eq!(
        plain.step("acme_thing", json!({"name": "a"}), json!({"name": "a"}))["action"],
        "same"
    );
    let particular = with("resources.acme_thing.autoname.thing_id.prefix = 'X_'");
    assert_eq!(start_of_name(&particular, "thing_id"), "X_9 Big-Orders-");
    let cancelled = with("resources.acme_thing.autoname.'*' = false");
    assert_eq!(start_of_name(&cancelled, "thing_id"), "missing-required");
}

#[test]
fn a_wildcard_keeps_the_limits_of_a_rule_for_own_names_that_it_outranks() {
    let below = "resources.'*'.autoname.'*' = { own_name = true, max_length = 14, too_long = 'truncate', reserved_prefixes = ['9 B'] }";
    for heading in ["acme_*", "acme_thing"] {
        let above = format!(
            "resources.'{heading}'.autoname.name = {{ max_length = 60, reserved_prefixes = ['9 Big-'] }}"
        );
        let project = named(json!({"drawn": "valid"}), &format!("{below}\n{above}"));
        let table = project.table("thing");
        assert_eq!(table.contains("MaxLength(14)"), heading == "acme_*", "{table}");
        assert_eq!(start_of_name(&project, "name"), "Orders-", "{heading}");
    }
}

#[test]
fn a_wildcards_prefix_takes_the_types_separator_or_is_left_out() {
    for (prefix, start, codes) in [("a-", "a_9_", ""), ("company-", "big_", "contradicts-provider")]
    {
        let rule = format!(
            "resources.'*'.autoname.'*' = {{ own_name = true, prefix = '{prefix}', first_charset = 'a-z' }}"
        );
        let project = named(limits(), &rule);
        assert_eq!(project.codes("check"), codes);
        assert_eq!(start_of_name(&project, "name"), start);
    }
}

#[test]
fn only_a_layers_rule_for_one_type_undoes_a_cancelled_name() {
    for (heading, is_generated) in [("*", false), ("acme_thing", true)] {
        let project = named(limits(), "resources.acme_thing.autoname.'*' = false");
        let layer = format!("name = 'acme'\nresources.'{heading}'.autoname.'*'.own_name = true");
        project.write("rules/acme/provider.toml", layer);
        let explained =
            project.succeed("explain overlays acme_thing name --overlays rules --json").stdout;
        assert_eq!(explained.contains(r#""presence":"optional""#), is_generated, "{explained}");
    }
}

#[test]
fn a_rule_for_own_names_needs_a_probe() {
    let schema = thing(json!({"name": "string required", "zone": "string"}));
    let project = Project::new(&[schema], "resources.'*'.autoname.'*'.own_name = true");
    assert_eq!(project.codes("check"), "not-probed");
}

#[test]
fn a_proved_kind_holds_until_a_rule_names_its_field() {
    let actions = |rules: &str| {
        let facts = json!({"fields": {"zone": {"change": "replaces", "kinds": ["case"], "ignores": ["spaces"]}}});
        let project =
            project(json!({"zone": "string"}), facts, &format!("[resources.acme_thing]\n{rules}"));
        ["WEST", "west.", "we st"].map(|zone| {
            project.step("acme_thing", json!({"zone": "west"}), json!({"zone": zone}))["action"]
                .take()
        })
    };
    assert_eq!(actions(""), ["same", "replace", "replace"]);
    assert_eq!(actions("insensitive.'z*' = 'trailing_dot'"), ["same", "same", "replace"]);
    assert_eq!(actions("insensitive.zone = 'trailing_dot'"), ["replace", "same", "replace"]);
    assert_eq!(actions("insensitive.'z*' = false"), ["replace"; 3]);
}
