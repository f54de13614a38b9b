//! The maintainer's own functions, linked and not.

use schema_runtime::table::*;
use schema_runtime::{Map, Value};
use serde_json::json;

use crate::support::*;

fn major_version(value: &Value) -> Value {
    value.as_str().unwrap().split('.').next().unwrap().into()
}

fn gets_shorter(old: &Value, new: &Value) -> bool {
    new.as_str().map(str::len) < old.as_str().map(str::len)
}

fn same_as_name(raw_inputs: &Map) -> Value {
    raw_inputs.get("name").cloned().unwrap_or_default()
}

fn split_address(state: &mut Map) -> Result<(), String> {
    let address = state.remove("address").unwrap_or_default();
    let text = address.as_str().unwrap_or_default();
    let (host, _) = text.split_once(':').ok_or(format!("{text} has no port"))?;
    state.insert("host".into(), host.into());
    Ok(())
}

fn plan_field(field: Field<'_>, old: Json, new: Json) -> String {
    with_table(&[field], |table| {
        outline(&plan_for(
            table,
            &[stored("a", json!({"f": old}))],
            &[desired("a", json!({"f": new}))],
        ))
    })
}

#[test]
fn a_normaliser_sees_only_known_values() {
    let linked = [Kind::Rust(Hook::linked("major_version", major_version))];
    let field = optional("f", Type::String).insensitive(&linked);
    for (new, expected) in [
        (json!("1.9"), "same a"),
        (json!("2.2"), "update a"),
        (json!(null), "update a"),
        (unknown(), "update a"),
    ] {
        assert_eq!(plan_field(field, json!("1.2"), new), expected);
    }
    let set = optional("f", Type::String).insensitive(&linked).replaces();
    with_table(&[set], |table| {
        let old = stored("a", json!({"f": "1.2"}));
        let new = desired("b", json!({"f": "1.9"}));
        assert_plan(&table.identity(&["f"]), &[old], &[new], "same b from a");
    });
}

#[test]
fn without_its_normaliser_a_field_is_compared_exactly() {
    static FIELD: Field =
        optional("f", Type::String).insensitive(&[Kind::Rust(Hook::unlinked("major_version"))]);
    assert_eq!(plan_field(FIELD, json!("1.2"), json!("1.9")), "update a, hook-not-linked");
    assert_eq!(plan_field(FIELD, json!("1.2"), json!("1.2")), "same a");
    with_table(&[FIELD], |table| {
        let old = stored("a", json!({"f": "1.2"}));
        let new = desired("b", json!({"f": "1.9"}));
        assert_plan(
            &table.identity(&["f"]),
            &[old],
            &[new],
            "delete a, create b, identity-unknown",
        );
    });
}

#[test]
fn a_function_decides_on_replacement() {
    for (hook, new, expected) in [
        (Hook::linked("gets_shorter", gets_shorter as ReplaceHook), json!("a"), "replace a"),
        (Hook::linked("gets_shorter", gets_shorter), json!("abc"), "update a"),
        (Hook::linked("gets_shorter", gets_shorter), unknown(), "replace a"),
        (Hook::unlinked("gets_shorter"), json!("abc"), "replace a, hook-not-linked"),
        (Hook::unlinked("gets_shorter"), json!("ab"), "same a"),
    ] {
        let conditions = [Condition::Rust(hook)];
        assert_eq!(
            plan_field(optional("f", Type::String).replaces_when(&conditions), json!("ab"), new),
            expected
        );
    }
}

fn titled(hook: Hook<'static, DefaultHook>) -> [Field<'static>; 3] {
    [
        optional("name", Type::String),
        optional("source", Type::String),
        optional("title", Type::String).default_by(DefaultValue::Rust(hook)),
    ]
}

#[test]
fn a_function_gives_a_default() {
    for (hook, title, warnings) in [
        (Hook::linked("same_as_name", same_as_name as DefaultHook), json!("n"), ""),
        (Hook::unlinked("same_as_name"), unknown(), "hook-not-linked"),
    ] {
        let prepared =
            with_table(&titled(hook), |table| prepare(table, json!({"name": "n"})).unwrap());
        assert_eq!(json_of(&prepared.inputs), json!({"name": "n", "title": title}));
        assert_eq!(
            (json_of(&prepared.raw_inputs), codes(&prepared.warnings).as_str()),
            (json!({"name": "n"}), warnings)
        );
    }
}

#[test]
fn the_service_owns_a_field_whose_function_default_is_withheld() {
    with_table(&titled(Hook::linked("same_as_name", same_as_name)), |table| {
        let table = table.constraints(&[Constraint::Conflict("title", "source")]);
        assert_eq!(
            changes(&table, json!({"source": "s", "title": "served"}), json!({"source": "s"})),
            ""
        );
        assert_eq!(
            changes(&table, json!({"title": "mine"}), json!({"source": "s"})),
            "source title"
        );
    });
}

static SERVER: Resource =
    Resource::new("t", &Block::new(&[optional("host", Type::String)])).schema_version(1);

#[test]
fn a_function_upgrades_state_or_refuses() {
    static STEPS: [Step; 1] = [Step::Rust(Hook::linked("split_address", split_address))];
    let upgrades = [Upgrade::new(Guard::Present("address"), &STEPS)];
    let upgrade = |address: Json| {
        SERVER.upgrades(&upgrades).upgrade(&stored("a", json!({"address": address})))
    };
    assert_eq!(json_of(&upgrade(json!("h:1")).unwrap().state), json!({"host": "h"}));
    assert_eq!(
        json_of(&upgrade(json!({"$secret": "h:1"})).unwrap().state),
        json!({"host": {"$secret": "h"}})
    );
    assert_eq!(
        upgrade(json!("h")).unwrap_err().to_string(),
        "upgrade-failed: `split_address` refuses: h has no port"
    );
    assert!(!upgrade(json!({"$secret": "hunter2"})).unwrap_err().to_string().contains("hunter2"));
}

#[test]
fn without_its_function_old_state_stays_old() {
    static TABLE: Resource = SERVER.upgrades(&[
        Upgrade::new(
            Guard::SchemaVersionAtMost(0),
            &[Step::Drop("a"), Step::Rust(Hook::unlinked("split_address"))],
        ),
        Upgrade::new(Guard::Always, &[Step::Drop("address")]),
    ]);
    let record = stored("a", json!({"a": 1, "address": "h:1"}));
    let upgraded = TABLE.upgrade(&record).unwrap();
    assert_eq!((upgraded.state, upgraded.schema_version), (record.values, 0));
    assert_eq!(codes(&upgraded.warnings), "hook-not-linked");
}
