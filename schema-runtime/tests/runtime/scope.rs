//! Provider settings that separate objects.

use schema_runtime::table::*;
use schema_runtime::{Desired, Stored};
use serde_json::json;

use crate::support::*;

const KEY: Field = required("key", Type::String).replaces();
static BARE: Resource =
    Resource::new("t", &Block::new(&[KEY])).identity(&["key"]).scope(&["project"]);
static WITH_FIELD: Resource =
    Resource::new("t", &Block::new(&[KEY, computed("project", Type::String).replaces()]))
        .identity(&["key"])
        .scope(&["project"]);

fn old(field: Option<&str>, setting: Option<&str>) -> Stored {
    with(stored("a", json!({"key": "x", "project": field})), |old| {
        old.scope = map(&json!({"project": setting}))
    })
}

fn new(name: &str, field: Option<&str>, setting: Option<&str>) -> Desired {
    let values =
        field.map_or(json!({"key": "x"}), |project| json!({"key": "x", "project": project}));
    with(desired(name, values), |new| new.scope = map(&json!({"project": setting})))
}

const P: Option<&str> = Some("p");
const Q: Option<&str> = Some("q");

#[test]
fn a_setting_without_a_field() {
    for (before, name, after, expected) in [
        (P, "b", P, "same b from a"),
        (None, "b", None, "same b from a"),
        (P, "b", Q, "create b, delete a"),
        (None, "b", P, "same b from a, identity-unknown"),
        (P, "a", None, "same a, identity-unknown"),
        (P, "a", Q, "scope-changed"),
    ] {
        assert_plan(&BARE, &[old(None, before)], &[new(name, None, after)], expected);
    }
    assert_eq!(
        outline(&plan_replacing(&BARE, &[old(None, P)], &[new("a", None, Q)], &["a"])),
        "replace a"
    );
    assert_plan(&BARE, &[], &[new("a", None, P), new("b", None, Q)], "create a, create b");
    assert_plan(&BARE, &[], &[new("a", None, P), new("b", None, P)], "duplicate-identity");
}

#[test]
fn a_field_takes_the_setting_when_unset_and_stands_in_for_it_when_set() {
    for (before, after, expected) in [
        (old(P, None), new("b", None, P), "same b from a"),
        (old(P, P), new("a", P, Q), "same a"),
        (old(P, None), new("a", None, Q), "replace a"),
        (old(P, None), new("a", None, None), "same a"),
        (old(P, None), new("b", None, None), "same b from a, identity-unknown"),
        (old(None, P), new("a", None, P), "same a"),
        (old(None, P), new("a", P, Q), "same a"),
        (old(None, P), new("a", None, Q), "replace a"),
        (old(None, None), new("a", None, P), "same a, identity-unknown"),
        (old(None, None), new("a", P, None), "replace a delete-first, identity-unknown"),
    ] {
        assert_plan(&WITH_FIELD, &[before], &[after], expected);
    }
}

#[test]
fn a_setting_is_an_input_but_no_raw_one() {
    let step = plan_for(&WITH_FIELD, &[], &[new("a", None, P)]).steps.remove(0);
    assert_eq!(step.inputs, Some(map(&json!({"key": "x", "project": "p"}))));
    assert_eq!(step.raw_inputs, Some(map(&json!({"key": "x"}))));
}

#[test]
fn a_setting_supplies_a_field_that_the_user_no_longer_writes() {
    let values = json!({"key": "x", "project": "p"});
    assert_plan(
        &WITH_FIELD,
        &[with_inputs(values.clone(), values)],
        &[new("a", None, P)],
        "same a",
    );
}

#[test]
fn under_another_alias_an_absent_setting_is_unknown() {
    let east =
        |name, setting| with(new(name, None, setting), |new| new.alias = Some("east".into()));
    assert_plan(
        &BARE,
        &[old(None, None)],
        &[east("b", None)],
        "delete a, create b, identity-unknown",
    );
    assert_plan(&BARE, &[old(None, None)], &[east("a", None)], "same a, identity-unknown");
    assert_plan(&BARE, &[old(None, P)], &[east("b", P)], "same b from a");
    assert_plan(&BARE, &[], &[new("a", None, None), east("b", None)], "create a, create b");
}
