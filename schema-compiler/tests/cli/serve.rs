//! Schemas that are written by hand, and what `serve` adds to their tables.

use serde_json::{Value as Json, json};

use crate::support::{Project, RULES};

const SNAPSHOT: &str = "overlays/acme/upstream/1.0.0.json";

fn project(serve: bool, settings: Json, resources: Json) -> Project {
    let snapshot = json!({"snapshot_format": 3, "engine": "terraform", "provider": "acme", "settings": settings, "resources": resources});
    let project = Project::empty();
    project.write(
        "overlays/acme/provider.toml",
        format!("name = 'acme'\nrelease = '1.0.0'\nserve = {serve}\n"),
    );
    project.write(SNAPSHOT, snapshot.to_string());
    project
}

fn optional(ty: Json) -> Json {
    json!({"type": ty, "presence": "optional"})
}

fn described(serve: bool) -> Project {
    let settings = json!({"key": {"type": "string", "presence": "required", "sensitive": true}});
    project(
        serve,
        settings,
        json!({"acme_box": {
            "version": 0,
            "description": "A \"box\".\n*/",
            "fields": {"lid": {"type": {"list": {"block": "lid"}}, "presence": "optional", "max_items": 1}},
            "blocks": {"lid": {"colour": {"type": "string", "presence": "optional", "description": "Any."}}},
        }}),
    )
}

#[test]
fn tables_gain_what_serving_needs_only_where_it_is_asked_for() {
    let all = |project: Project| project.tables().into_values().collect::<String>();
    let served = all(described(true));
    let plain = all(described(false));
    for part in [
        r#".at_most(&[("lid", 1)])"#,
        r#"("", "A \"box\".\n*/")"#,
        r#"("lid.colour", "Any.")"#,
        r#"required("key", Type::String).sensitive()"#,
        ".served_with(&SETTINGS)",
    ] {
        assert!(served.contains(part) && !plain.contains(part), "{part} in {served}");
    }
    assert!(
        all(project(true, json!(["zone"]), json!({})))
            .contains(r#"optional("zone", Type::String)"#)
    );
}

#[test]
fn import_keeps_descriptions_and_typed_settings() {
    let project = described(true);
    let before = project.tables();
    project.write("given.json", project.read(SNAPSHOT));
    std::fs::remove_file(project.path(SNAPSHOT)).unwrap();
    project.succeed("import given.json --into overlays/acme --release 1.0.0");
    assert!(project.read(SNAPSHOT).contains(r#""snapshot_format": 3"#));
    assert_eq!(project.tables(), before);
}

#[test]
fn what_no_engine_could_take_is_refused_by_name() {
    let text = || optional(json!("string"));
    let secret = json!({"pin": {"type": "string", "presence": "optional", "write_only": true}});
    for (name, fields, block, cause) in [
        ("other_box", json!({}), json!({}), "must be `acme_`"),
        ("acme_box", json!({"Name": text()}), json!({}), "`Name` must be lower-case"),
        ("acme_box", json!({"count": text()}), json!({}), "`count` is a name that an engine keeps"),
        ("acme_box", json!({"id": text()}), json!({}), "`id` is the object's ID"),
        (
            "acme_box",
            json!({"a1": text(), "a_1": text()}),
            json!({}),
            "`a_1` has the same name as `a1`",
        ),
        ("acme_box", json!({"a": optional(json!({"list": "any"}))}), json!({}), "`a` has `any`"),
        (
            "acme_box",
            json!({"a": optional(json!({"list": {"list": {"block": "b"}}}))}),
            json!({}),
            "of collections",
        ),
        (
            "acme_box",
            json!({"a": optional(json!({"block": "b"}))}),
            json!({"a": optional(json!({"block": "b"}))}),
            "`a.a` holds itself",
        ),
        (
            "acme_box",
            json!({"a": optional(json!({"set": {"block": "b"}}))}),
            secret,
            "`a.pin` is write-only",
        ),
    ] {
        let resources = json!({name: {"version": 0, "fields": fields, "blocks": {"b": block}}});
        let outcome = project(true, json!([]), resources.clone()).run("check");
        assert!(outcome.status == 1 && outcome.stderr.contains(cause), "{}", outcome.stderr);
        project(false, json!([]), resources).succeed("check");
    }
    for (settings, cause) in [
        (json!(["version"]), "`version` is a name that an engine keeps"),
        (
            json!({"a": {"type": "string", "presence": "output"}}),
            "`a` must be `required` or `optional`",
        ),
        (json!({"a": optional(json!({"block": "b"}))}), "it has no block `b`"),
        (json!({"a": {"type": "string"}}), "missing field `presence`"),
    ] {
        let outcome = project(true, settings, json!({})).run("check");
        assert!(outcome.status == 1 && outcome.stderr.contains(cause), "{}", outcome.stderr);
    }
}

#[test]
fn a_release_that_loses_a_field_must_raise_the_version() {
    let boxes = |version: u8, lid: Json| {
        let fields = json!({"lid": optional(json!({"block": "lid"}))});
        json!({"acme_box": {"version": version, "fields": fields, "blocks": {"lid": lid}}})
    };
    let older = project(true, json!([]), boxes(0, json!({"hinge": optional(json!("bool"))})))
        .read(SNAPSHOT);
    for (version, is_refused) in [(0, true), (1, false)] {
        let project = project(true, json!([]), boxes(version, json!({})));
        let outcome = project.write("overlays/acme/upstream/0.9.0.json", &older).run("check");
        assert_eq!(
            outcome.stderr.contains("it lacks `hinge`, which 0.9.0 has"),
            is_refused,
            "{}",
            outcome.stderr
        );
    }
}

#[test]
fn a_release_that_loses_a_value_needs_a_step_for_it() {
    let boxes = |values: Json| {
        let tier = json!({"type": "string", "presence": "optional", "values": values});
        json!({"acme_box": {"version": 0, "fields": {"tier": tier}}})
    };
    let older = project(true, json!([]), boxes(json!(["hot", "warm"]))).read(SNAPSHOT);
    let step = "[[resources.acme_box.upgrades]]\nfrom = '0.9.0'\nwhen = { matches = 'tier', pattern = '^warm$' }\nsteps = [{ map_values = 'tier', values = { warm = 'hot' } }]";
    for (serve, values, rules, warns) in [
        (true, json!(["hot", "cold"]), "", true),
        (true, json!(["hot", "cold"]), step, false),
        (true, json!(["warm", "hot", "cold"]), "", false),
        (false, json!(["hot"]), "", false),
    ] {
        let project = project(serve, json!([]), boxes(values));
        project.write("overlays/acme/upstream/0.9.0.json", &older).write(RULES, rules);
        let outcome = project.run("check");
        let has_warned = outcome.stderr.contains("`tier` of `acme_box` has `values` in 0.9.0");
        assert_eq!((outcome.status, has_warned), (0, warns), "{}", outcome.stderr);
    }
}

#[test]
fn a_field_that_takes_a_secret_setting_must_be_secret() {
    let text =
        |sensitive: bool| json!({"type": "string", "presence": "optional", "sensitive": sensitive});
    for rule in ["defaults_from.key = { setting = 'key' }", "scope = ['key']"] {
        for is_secret in [false, true] {
            let resources = json!({"acme_box": {"version": 0, "fields": {"key": text(is_secret)}}});
            let project = project(true, json!({"key": text(true)}), resources);
            let outcome =
                project.write(RULES, format!("[resources.acme_box]\n{rule}")).run("check");
            assert_eq!(
                outcome.stderr.contains("takes the secret setting `key`"),
                !is_secret,
                "{}",
                outcome.stderr
            );
        }
    }
}

#[test]
fn a_key_for_serving_is_refused_where_it_makes_no_sense() {
    let field = |more: Json| {
        let mut row = optional(json!("string"));
        row.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        json!({"fields": {"a": row}})
    };
    for (schema, cause) in [
        (field(json!({"values": [1]})), "cannot have its `values`"),
        (field(json!({"values": ["x", "x"]})), "twice"),
        (field(json!({"type": "bool", "values": [true]})), "only strings and numbers"),
        (field(json!({"values": ["x"], "default": "y"})), "cannot have its `default`"),
        (field(json!({"environment": ["A"]})), "which only a setting can"),
        (field(json!({"always_set": true})), "must be `output` or `computed`"),
        (field(json!({"deprecated": 1})), "`true`, `false` or a message"),
        (json!({"fields": {}, "timeouts": {"craete": "1s"}}), "have `craete`"),
        (json!({"fields": {}, "timeouts": {"read": "0s"}}), "no duration"),
    ] {
        let outcome = project(true, json!([]), json!({"acme_box": schema})).run("check");
        assert!(outcome.status == 1 && outcome.stderr.contains(cause), "{}", outcome.stderr);
    }
    let setting =
        json!({"a": {"type": {"list": "string"}, "presence": "optional", "environment": ["A"]}});
    assert!(project(true, setting, json!({})).run("check").stderr.contains("holds only a string"));
}

#[test]
fn import_keeps_every_key_for_serving() {
    let project = project(true, json!([]), json!({}));
    let schema =
        include_str!("../../../tests/postgres-provider/overlays/postgres/upstream/1.0.0.json");
    let schema = schema.replace("postgres", "acme");
    let before = project.write(SNAPSHOT, &schema).write("given.json", &schema).tables();
    assert!(before.keys().any(|path| path.ends_with("data_sources/roles.rs")), "{before:?}");
    std::fs::remove_file(project.path(SNAPSHOT)).unwrap();
    project.succeed("import given.json --into overlays/acme --release 1.0.0");
    assert_eq!(project.tables(), before);
}

#[test]
fn the_guide_names_every_key_of_a_schema() {
    let guide = include_str!("../../../docs/providers.md");
    let wrong = json!({"wrong": 1});
    let whole = project(true, json!([]), json!({}));
    whole.write(SNAPSHOT, json!({"snapshot_format": 4, "wrong": 1}).to_string());
    let of_type = project(true, json!([]), json!({"acme_box": wrong}));
    let of_field = project(true, json!([]), json!({"acme_box": {"fields": {"a": wrong}}}));
    for project in [whole, of_type, of_field] {
        let stderr = project.run("check").stderr;
        let listed = stderr.split_once("expected one of").unwrap().1.lines().next().unwrap();
        let keys = Vec::from_iter(listed.split('`').skip(1).step_by(2));
        assert!(keys.len() > 5, "{stderr}");
        for key in keys {
            assert!(guide.contains(&format!("`{key}`")), "{key}");
        }
    }
}
