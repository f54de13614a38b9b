//! The kind and the impact that `review` gives each change.

use serde_json::json;

use crate::lines;
use crate::schemas::{SITE, pulumi, terraform, thing};
use crate::support::{Json, Project};

/// The folders `old` and `new`. The new one keeps the old release, as after an upstream bump.
pub(crate) fn sides(schemas: [&Json; 2], rules: [&str; 2]) -> Project {
    let project = Project::empty();
    for (side, folder) in ["old", "new"].into_iter().enumerate() {
        for (schema, major) in schemas[..=side].iter().zip(1..) {
            project.write(&format!("{folder}/upstream/{major}.0.0.json"), schema.to_string());
        }
        let header = format!("name = 'acme'\nrelease = '{}.0.0'\n", side + 1);
        project.write(&format!("{folder}/provider.toml"), header + rules[side]);
    }
    project
}

#[track_caller]
fn changes(schemas: [&Json; 2], rules: [&str; 2], keys: &[&str]) -> Vec<String> {
    let report = sides(schemas, rules).json("review old new");
    assert_eq!(report["diagnostics"], json!([]));
    lines(&report["changes"], keys)
}

#[test]
fn changes_to_fields_come_worst_first() {
    let old = thing(json!({
        "gone": "string", "gone_block": {"a": "string", "b": "string"}, "kept": {"gone": "bool"}, "retyped": "string",
        "ordered": "set(string)", "unordered": "list(string)", "widened": "string", "needed": "string",
        "spared": "string required", "filled": "string", "unfilled": "string optional computed", "locked": "string",
        "hidden": "string", "unstored": "string",
    }));
    let new = thing(json!({
        "$": 1, "new": "string", "new_block": {"a": "string required"}, "new_needed": "string required", "kept": {},
        "retyped": "number", "ordered": "list(string)", "unordered": "set(string)", "widened": "dynamic",
        "needed": "string required", "spared": "string", "filled": "string optional computed", "unfilled": "string",
        "locked": "string computed", "hidden": "string sensitive", "unstored": "string write_only",
    }));
    let expected = [
        "breaking field-removed gone",
        "breaking field-removed gone_block",
        "breaking sensitivity-changed hidden",
        "breaking field-removed kept.gone",
        "breaking presence-changed locked",
        "breaking now-required needed",
        "breaking field-added new_needed",
        "breaking type-changed retyped",
        "breaking type-changed unordered",
        "disruptive schema-version-changed",
        "disruptive type-changed ordered",
        "disruptive presence-changed unfilled",
        "masking presence-changed filled",
        "masking sensitivity-changed unstored",
        "safe field-added new",
        "safe field-added new_block",
        "safe presence-changed spared",
        "safe type-changed widened",
    ];
    assert_eq!(changes([&old, &new], ["", ""], &["impact", "kind", "path"]), expected);
}

#[test]
fn resources_settings_and_limits_change() {
    let fields = json!({"rule": {"a": "string"}});
    let old = terraform(json!({"acme_gone": fields, "acme_acl": fields, "acme_kept": fields}));
    let mut new = terraform(json!({"acme_new": fields, "acme_grant": fields, "acme_kept": fields}));
    let provider = &mut new["provider_schemas"]["example.com/acme/acme"];
    provider["resource_schemas"]["acme_kept"]["block"]["block_types"]["rule"]["max_items"] =
        1.into();
    let settings = provider["provider"]["block"]["attributes"].as_object_mut().unwrap();
    let token = settings.remove("token").unwrap();
    settings.insert("key".into(), token);
    let expected = [
        "breaking setting-removed acme token",
        "breaking resource-removed acme_gone",
        "breaking resource-renamed acme_grant",
        "breaking limit-changed acme_kept rule",
        "safe setting-added acme key",
        "safe resource-added acme_new",
    ];
    let rules = ["", "resources.acme_grant.previous_types = ['acme_acl']"];
    assert_eq!(changes([&old, &new], rules, &["impact", "kind", "type", "path"]), expected);
}

#[test]
fn settings_data_sources_syntax_and_deprecations_change() {
    let fields =
        json!({"id": "string optional computed", "old": "string", "rule": {"a": "string"}});
    let mut old = terraform(json!({"acme_thing": fields, "acme_aged": {}}));
    let provider = &mut old["provider_schemas"]["example.com/acme/acme"];
    let schema = provider["resource_schemas"]["acme_thing"].clone();
    provider["data_source_schemas"] = json!({"acme_gone": schema, "acme_thing": schema});

    let mut new = old.clone();
    let provider = &mut new["provider_schemas"]["example.com/acme/acme"];
    provider["provider"]["block"]["attributes"]["region"]["type"] = json!(["list", "string"]);
    provider["resource_schemas"]["acme_aged"]["block"]["deprecated"] = true.into();
    let rule =
        json!({"attributes": {"a": {"type": "string", "optional": true}}, "nesting_mode": "list"});
    let changed = json!({"version": 0, "block": {"attributes": {
        // The older SDK has offered it as an input, which it never was.
        "id": {"type": "string", "computed": true},
        "old": {"type": "string", "optional": true, "deprecated": true},
        "rule": {"nested_type": rule, "optional": true},
    }}});
    provider["resource_schemas"]["acme_thing"] = changed.clone();
    provider["data_source_schemas"] = json!({"acme_new": schema, "acme_thing": changed});

    let expected = [
        "breaking type-changed acme region",
        "breaking syntax-changed acme_thing rule",
        "breaking data-source-removed data.acme_gone",
        "breaking syntax-changed data.acme_thing rule",
        "safe deprecated acme_aged",
        "safe deprecated acme_thing old",
        "safe data-source-added data.acme_new",
        "safe deprecated data.acme_thing old",
    ];
    let keys = ["impact", "kind", "type", "path"];
    assert_eq!(changes([&old, &new], ["", ""], &keys), expected);

    // A snapshot has all of that.
    let project = Project::empty();
    for (side, schema) in [("old", &old), ("new", &new)] {
        project.write("schema.json", schema.to_string());
        project.succeed(&format!("import schema.json --into {side}/acme --release 1.0.0"));
    }
    assert_eq!(lines(&project.json("review old new")["changes"], &keys), expected);
}

#[test]
fn pulumis_own_facts_count_as_rules() {
    let site = |zone: Json, tier: Json| pulumi(json!({"zone": zone, "tier": tier}), json!({}));
    let old = site(json!({"type": "string"}), json!({"type": "string", "default": "a"}));
    let new = site(
        json!({"type": "string", "willReplaceOnChanges": true}),
        json!({"type": "string", "default": "b"}),
    );
    assert_eq!(
        changes([&old, &new], ["", ""], &["impact", "kind", "type", "rule"]),
        [
            format!("disruptive rule-changed {SITE} defaults"),
            format!("disruptive rule-added {SITE} replace_on_change")
        ]
    );
}

#[test]
fn each_rule_has_an_impact_when_it_comes_and_when_it_goes() {
    let schema =
        thing(json!({"name": "string required", "a": "string", "b": "string", "size": "number"}));
    let base = "[resources.acme_thing]\nreplace_on_change = ['name']\n";
    let named = &format!("{base}identity = ['name']\n");
    for (base, rule, added, removed) in [
        ("[resources.acme_thing]\n", "replace_on_change = ['a']", "disruptive", "masking"),
        (
            "[resources.acme_thing]\n",
            "replace_on_change = [{ path = 'size', when = 'decreases' }]",
            "disruptive",
            "masking",
        ),
        (base, "insensitive.a = 'case'", "masking", "disruptive"),
        (base, "defaults.a = 'x'", "disruptive", "disruptive"),
        (base, "defaults.name = 'x'", "safe", "breaking"),
        (base, "autoname.name = true", "safe", "breaking"),
        (base, "computed = ['a']", "masking", "disruptive"),
        (base, "conflicts_with.a = ['b']", "breaking", "safe"),
        (base, "exactly_one_of = [['a', 'b']]", "breaking", "safe"),
        (base, "identity = ['name']", "breaking", "disruptive"),
        (base, "scope = ['region']", "disruptive", "masking"),
        (base, "allow = ['identity-unknown']", "masking", "safe"),
        (
            base,
            "upgrades = [{ steps = [{ recase = 'a', values = ['Hot'] }] }]",
            "masking",
            "disruptive",
        ),
        (named, "identity_when.a = 'x'", "disruptive", "disruptive"),
        (named, "soft_delete = true", "breaking", "disruptive"),
        (named, "guard_deletes = true", "breaking", "disruptive"),
    ] {
        let with = &format!("{base}{rule}");
        let review = |rules| changes([&schema, &schema], rules, &["impact", "kind"]);
        assert_eq!(review([base, with]), [format!("{added} rule-added")], "{rule}");
        assert_eq!(review([with, base]), [format!("{removed} rule-removed")], "{rule}");
        assert_eq!(review([with, with]), [""; 0], "{rule}");
    }
}

#[test]
fn upgrades_in_another_order_are_a_change() {
    let schema = thing(json!({"a": "string"}));
    let [hot, cold] = ["Hot", "HOT"].map(|word| {
        format!(
            "[[resources.acme_thing.upgrades]]\nsteps = [{{ recase = 'a', values = ['{word}'] }}]\n"
        )
    });
    let rules = [&*format!("{hot}{cold}"), &format!("{cold}{hot}")];
    assert_eq!(
        changes([&schema, &schema], rules, &["impact", "kind", "rule"]),
        ["disruptive rule-changed upgrades"]
    );
}

const RENAME: &str =
    "[[resources.acme_thing.upgrades]]\nfrom = '1.0.0'\nsteps = [{ rename = 'old', to = 'new' }]";

#[test]
fn a_covered_rename_is_one_entry() {
    let schemas = [&thing(json!({"old": "string"})), &thing(json!({"new": "string"}))];
    assert_eq!(changes(schemas, ["", RENAME], &["kind", "old", "new"]), ["field-renamed old new"]);
    assert_eq!(
        changes(schemas, ["", ""], &["kind", "path"]),
        ["field-removed old", "field-added new"]
    );
}

#[test]
fn a_rename_hides_no_other_change_to_the_field() {
    let old = thing(json!({"old": {"a": "string", "b": "string"}}));
    let new = thing(json!({"new": {"a": "string required"}}));
    let rules = format!("resources.acme_thing.replace_on_change = ['new']\n{RENAME}");
    assert_eq!(
        changes([&old, &new], ["", &rules], &["kind", "path"]),
        ["now-required new.a", "field-removed new.b", "field-renamed old", "rule-added new"]
    );
}

#[test]
fn a_wildcard_edit_is_one_entry_and_an_exception_to_it_has_its_own() {
    let schema =
        terraform((0..5).map(|n| (format!("acme_r{n}"), json!({"zone": "string"}))).collect());
    let review = |rules| changes([&schema, &schema], rules, &["kind", "type", "path", "count"]);
    let wide = "resources.'acme_*'.insensitive.zone = 'case'\n";
    assert_eq!(review(["", wide]), ["rule-added acme_* zone 5"]);
    assert_eq!(review([wide, ""]), ["rule-removed acme_* zone 5"]);
    let excepted = &format!(
        "{wide}resources.acme_r1.insensitive.zone = false\nresources.acme_r2.insensitive.zone = false"
    );
    assert_eq!(
        review([wide, excepted]),
        ["rule-removed acme_r1 zone 1", "rule-removed acme_r2 zone 1"]
    );
}

#[test]
fn a_default_is_hidden_if_either_side_calls_it_secret() {
    let [old, new] = ["string sensitive", "string"].map(|key| thing(json!({"key": key})));
    let rules = [
        "resources.acme_thing.defaults.key = 'hunter1'",
        "resources.acme_thing.defaults.key = 'hunter2'",
    ];
    for schemas in [[&old, &new], [&new, &old]] {
        let printed = sides(schemas, rules).run("review old new").stdout;
        assert!(printed.contains("defaults changed") && !printed.contains("hunter"), "{printed}");
    }
}

#[test]
fn an_edit_that_no_field_shows_is_still_listed() {
    let schema = thing(json!({"a": "string", "pin": "string sensitive", "b": {"c": "string"}}));
    let edit = |old: &str, new: &str| {
        let [old, new] = [old, new].map(|rules| format!("[resources.acme_thing]\n{rules}"));
        changes([&schema, &schema], [&old, &new], &["impact", "rule", "old", "new"])
    };
    assert_eq!(edit("", "replace_on_change = []"), ["masking replace_on_change []"]);
    assert_eq!(
        edit("insensitive.'b*' = 'empty'", "insensitive.b = 'empty'"),
        [r#"masking insensitive "empty" "empty""#]
    );
    let condition = |value: &str| format!("identity = ['a']\nidentity_when.pin = '{value}'");
    assert_eq!(edit(&condition("x"), &condition("y")).len(), 1);
    let fill = |value: &str| {
        format!(
            "defaults.a = 'x'\nupgrades = [{{ when.present = 'b', steps = [{{ fill = 'a', value = '{value}' }}] }}]"
        )
    };
    assert!(
        edit(&fill("one"), &fill("two"))[0]
            .ends_with(r#"fill a with "one" when { present = "b" }: fill a with "two""#)
    );
}

#[test]
fn providers_that_share_a_types_name_are_each_compared() {
    let project = Project::empty();
    for (side, provider, list) in
        [("old", "one", "[]"), ("old", "two", "[]"), ("new", "one", "['a']"), ("new", "two", "[]")]
    {
        project.write(
            &format!("{side}/{provider}/upstream/1.json"),
            thing(json!({"a": "string"})).to_string(),
        );
        let rules = format!(
            "name = '{provider}'\nrelease = '1'\nresources.acme_thing.replace_on_change = {list}"
        );
        project.write(&format!("{side}/{provider}/provider.toml"), rules);
    }
    assert_eq!(
        lines(&project.json("review old new")["changes"], &["provider", "path", "impact"]),
        ["one a disruptive"]
    );
    project.stack("acme_thing", json!(null), json!({}));
    assert_eq!(
        project.codes("plan new --state state.json --desired desired.json"),
        "ambiguous-rule"
    );
}

#[test]
fn a_name_cannot_turn_the_text_after_it_around() {
    let project = sides(
        [&thing(json!({"a\u{202e}b": "string", "größe": "string"})), &thing(json!({}))],
        ["", ""],
    );
    for command in ["review old new", "review old new --markdown"] {
        let printed = project.run(command).stdout;
        assert!(printed.contains(r"a\u{202e}b") && printed.contains("größe"), "{printed}");
    }
}

#[test]
fn what_ignores_is_masking_and_what_refuses_is_breaking() {
    let schema = thing(
        json!({"name": "string", "other": "string", "size": "number", "tags": "map(string)"}),
    );
    for (rule, added, removed) in [
        ("ignore_change = [{ path = 'size', to = 0 }]", "masking", "disruptive"),
        ("service_adds.tags = true", "masking", "disruptive"),
        ("service_raises.size = true", "masking", "disruptive"),
        ("stands_for.name = { field = 'other', pattern = '/(.*)' }", "masking", "disruptive"),
        ("refuse = [{ path = 'size', when = 'decreases', message = 'm' }]", "breaking", "safe"),
        ("refuse = [{ when = { size = 0 }, message = 'm' }]", "breaking", "safe"),
    ] {
        let rule = format!("[resources.acme_thing]\n{rule}");
        assert_eq!(changes([&schema; 2], ["", &rule], &["impact"]), [added], "{rule}");
        assert_eq!(changes([&schema; 2], [&rule, ""], &["impact"]), [removed], "{rule}");
        assert_eq!(
            changes([&schema; 2], [&rule, &rule.replace("'m'", "'n'")], &["impact"]),
            [""; 0],
            "{rule}"
        );
    }
}

#[test]
fn a_field_that_becomes_computed_hides_nothing_if_it_has_a_default() {
    let [old, new] = ["string", "string optional computed"].map(|field| thing(json!({"a": field})));
    assert_eq!(changes([&old, &new], ["", ""], &["impact"]), ["masking"]);
    let default = "resources.acme_thing.defaults.a = 'x'";
    assert_eq!(changes([&old, &new], [default, default], &["impact"]), ["safe"]);
}
