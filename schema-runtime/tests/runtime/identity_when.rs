//! Keys that name one object only under a condition.

use schema_runtime::table::*;
use schema_runtime::{Desired, Stored};
use serde_json::json;

use crate::support::*;

static FIELDS: Block = Block::new(&[
    optional("items", Type::Number),
    optional("owner", Type::String).replaces(),
    optional("whole", Type::Bool).default("true"),
]);
static TABLE: Resource = Resource::new("t", &FIELDS)
    .identity(&["owner"])
    .identity_when(&[("whole", Test::Equals("true"))])
    .replacement_known();

/// `a=x1+` is a resource `a` of the owner `x` with 1 item. `whole` is true (`+`), false (`-`),
/// unknown (`?`) or unset.
fn each(text: &str) -> impl Iterator<Item = (&str, Json)> {
    text.split_whitespace().map(|pair| {
        let (name, rest) = pair.split_once('=').unwrap();
        let whole = match &rest[2..] {
            "" => Json::Null,
            "?" => unknown(),
            sign => json!(sign == "+"),
        };
        (
            name,
            json!({"owner": rest[..1], "items": rest[1..2].parse::<u8>().unwrap(), "whole": whole}),
        )
    })
}

fn old(text: &str) -> Vec<Stored> {
    each(text).map(|(name, values)| stored(name, values)).collect()
}

fn new(text: &str) -> Vec<Desired> {
    each(text).map(|(name, values)| desired(name, values)).collect()
}

#[track_caller]
fn assert_plans(cases: &[(&str, &str, &str)]) {
    for (before, after, expected) in cases {
        assert_eq!(
            outline(&plan_for(&TABLE, &old(before), &new(after))),
            *expected,
            "{before} -> {after}"
        );
    }
}

#[test]
fn where_both_sides_meet_it_after_defaults_the_identity_holds() {
    assert_plans(&[
        ("a=x1+", "b=x2", "update b from a"),
        ("a=x1", "b=x1+", "update b from a"),
        ("", "a=x1 b=x2+", "duplicate-identity"),
        ("a=x1+ b=x1+", "b=x1", "forget a, same b"),
    ]);
}

#[test]
fn elsewhere_equal_keys_may_be_one_object() {
    assert_plans(&[
        ("", "a=x1- b=x2-", "create a, create b"),
        ("", "a=x1 b=x2- c=x3?", "create a, create b, create c"),
        ("a=x1- b=x2-", "b=x2-", "delete a, same b, identity-unknown"),
        ("a=x1- b=x2+", "b=x2+", "delete a, same b, identity-unknown"),
        ("a=x1-", "b=x1-", "delete a, create b, identity-unknown"),
        ("a=x1+", "b=x1-", "delete a, create b, identity-unknown"),
        ("a=x1+", "b=x1?", "delete a, create b, identity-unknown"),
        ("a=x1-", "b=y1-", "create b, delete a"),
    ]);
}

#[test]
fn a_resource_pairs_with_its_namesake_without_a_warning() {
    assert_plans(&[
        ("a=x1- b=x2-", "a=x1- b=x3-", "same a, update b"),
        ("a=x1- b=x2-", "a=x3- b=x4-", "update a, update b"),
        ("a=x1+", "a=x1-", "update a"),
        ("a=x1-", "a=x1", "update a"),
        ("a=x1-", "a=y1-", "replace a"),
    ]);
}

#[test]
fn what_a_resource_gives_up_goes_before_another_takes_it() {
    assert_plans(&[
        ("a=x1-", "b=x1- a=x2-", "update a, create b"),
        ("a=x1-", "b=x1- a=y1-", "replace a, create b, identity-unknown"),
    ]);
    let plan = plan_replacing(&TABLE, &old("a=x1-"), &new("a=x1-"), &["a"]);
    assert_eq!(outline(&plan), "replace a delete-first, identity-unknown");
    assert!(
        plan.problems[0].message.ends_with("only where both sides have `whole = true`"),
        "{:?}",
        plan.problems
    );
}

#[test]
fn an_encrypted_condition_is_an_error() {
    let record = stored("a", json!({"owner": "x", "whole": {"$encrypted": "v1:abc"}}));
    assert_plan(&TABLE, &[record], &[], "secret-encrypted");
}
