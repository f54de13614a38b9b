//! Identities that the inputs alone do not settle, and what the plan says of them.

use schema_runtime::table::*;
use schema_runtime::{Desired, PlanOptions, Stored, plan};
use serde_json::json;

use crate::support::*;

static FIELDS: Block = Block::new(&[
    optional("fixed", Type::Number).replaces(),
    computed("name", Type::String).replaces(),
    optional("parent", Type::String).replaces(),
    computed("prefix", Type::String).replaces(),
]);
static TABLE: Resource =
    Resource::new("t", &FIELDS).identity(&["name", "parent"]).replacement_known();

#[test]
fn a_replacement_cannot_keep_a_computed_key_whose_rival_is_written() {
    let table = TABLE.soft_delete().constraints(&[Constraint::Conflict("name", "prefix")]);
    let old = [stored("a", json!({"name": "a-2026", "prefix": "a-"}))];
    for (inputs, expected) in [
        (json!({"prefix": "a-"}), "same a"),
        (json!({"prefix": "b-"}), "replace a, name-stays-reserved"),
        (json!({"prefix": "a-", "fixed": 1}), "replace a, name-stays-reserved"),
        (json!({"name": "a-2026", "fixed": 1}), "name-reserved"),
        (json!({"fixed": 1}), "name-reserved"),
    ] {
        assert_plan(&table, &old, &[desired("a", inputs)], expected);
    }
    let both_are_keys = table.identity(&["name", "prefix"]);
    assert_plan(
        &both_are_keys,
        &old,
        &[desired("a", json!({"prefix": "a-", "fixed": 1}))],
        "name-reserved",
    );
}

#[test]
fn a_resource_of_a_previous_type_is_an_owner_too() {
    let current = TABLE.previous_types(&["former"]);
    let problems = |keys: &[&str], name: &str| {
        let former = Resource::new("former", &FIELDS).identity(keys);
        let wanted = [
            desired("a", json!({"name": "x"})),
            Desired::new("former", "b", map(&json!({"name": name}))),
        ];
        plan(
            &[&Provider::new("p", "1", &[&former, &current])],
            &[],
            &wanted,
            &PlanOptions::default(),
        )
        .problems
    };
    let found = problems(&["name", "parent"], "x");
    assert_eq!(codes(&found), "duplicate-identity");
    assert!(found[0].message.contains("the same object as former `b`"), "{found:?}");
    assert_eq!(problems(&["name", "parent"], "y"), []);
    assert_eq!(problems(&["prefix"], "x"), []);
}

#[test]
fn a_warning_names_exactly_what_is_in_doubt() {
    let table = TABLE.scope(&["account", "region"]);
    let known = json!({"name": "x", "parent": "p"});
    let record =
        with(stored("a", known.clone()), |record| record.scope = map(&json!({"account": "1"})));
    let reason = |record: &Stored, name: &str, values: &Json, scope: Json| {
        let wanted = with(desired(name, values.clone()), |wanted| wanted.scope = map(&scope));
        let plan = plan_for(&table, std::slice::from_ref(record), &[wanted]);
        assert_eq!(codes(&plan.problems), "identity-unknown");
        plan.problems[0].message.rsplit_once(": ").unwrap().1.to_owned()
    };
    for name in ["a", "b"] {
        let later = json!({"name": "x", "parent": unknown()});
        assert_eq!(reason(&record, name, &later, json!({"account": "1"})), "`parent` is unknown");
        let scope = json!({"account": "1", "region": "r"});
        assert_eq!(reason(&record, name, &known, scope), "only one side states `region`");
        let aliased = with(record.clone(), |record| record.alias = Some("east".into()));
        assert_eq!(
            reason(&aliased, name, &known, json!({"account": "1"})),
            "the provider configurations differ, and neither states `region`"
        );
    }
}

#[test]
fn a_partial_list_of_replacements_is_called_that() {
    static PARTIAL: Block =
        Block::new(&[optional("fixed", Type::Number).replaces(), optional("size", Type::Number)]);
    let plan = plan_for(
        &Resource::new("t", &PARTIAL),
        &[stored("a", json!({}))],
        &[desired("a", json!({"size": 1}))],
    );
    assert!(plan.problems[0].message.contains("no rule lists all the fields"));
    assert!(plan.problems[0].help.as_ref().unwrap().contains("must be complete"));
}

#[test]
fn only_a_prefixed_name_is_surely_a_new_object() {
    let old = [stored("a", json!({"name": "n", "parent": "p", "prefix": "one"}))];
    let renamed = |table: &Resource<'_>, inputs: Json| {
        outline(&plan_for(table, &old, &[desired("b", inputs)]))
    };
    let prefixed = TABLE.constraints(&[Constraint::Conflict("name", "prefix")]);
    assert_eq!(renamed(&prefixed, json!({"parent": "p", "prefix": "one"})), "create b, delete a");
    assert_eq!(renamed(&prefixed, json!({"parent": "p"})), "delete a, create b, identity-unknown");
    assert_eq!(renamed(&prefixed, json!({"parent": "q"})), "create b, delete a");

    // The table does not call the key computed, but the stored inputs show that it is.
    let served = with_inputs(json!({"name": "n", "parent": "p"}), json!({"name": "n"}));
    assert_plan(
        &TABLE,
        &[served],
        &[desired("b", json!({"name": "n"}))],
        "delete a, create b, identity-unknown",
    );
}

#[test]
fn a_key_that_is_written_through_another_field_still_deletes_first() {
    let table =
        TABLE.identity(&["name"]).constraints(&[Constraint::ExactlyOneOf(&["name", "parent"])]);
    let old = [stored("a", json!({"name": "ids/p", "parent": "p"}))];
    assert_plan(
        &table,
        &old,
        &[desired("a", json!({"parent": "p", "fixed": 1}))],
        "replace a delete-first",
    );
    assert_plan(
        &table,
        &old,
        &[desired("a", json!({"parent": "P"}))],
        "replace a delete-first, identity-unknown",
    );
}

#[test]
fn two_names_that_the_service_fills_in_are_not_known_to_be_equal() {
    static JOB: Block =
        Block::new(&[optional("job_id", Type::String), optional("site", Type::String)]);
    let table = Resource::new("cloud_job", &JOB).identity(&["job_id", "site"]).replacement_known();
    let twins = |values: Json| {
        let wanted = ["a", "b"].map(|name| Desired::new("cloud_job", name, map(&values)));
        codes(&plan_for(&table, &[], &wanted).problems)
    };
    assert_eq!(twins(json!({"site": "s"})), "");
    assert_eq!(twins(json!({"job_id": "j"})), "duplicate-identity");
}

#[test]
fn a_key_that_is_stored_as_an_empty_text_is_unset_whatever_the_provider() {
    let renamed = |table: &Resource<'_>, state: Json| {
        outline(&plan_for(table, &[stored("a", state)], &[desired("b", json!({"name": "n"}))]))
    };
    assert!(renamed(&TABLE, json!({"name": "n", "parent": ""})).contains(" b from a"));
    assert_eq!(renamed(&TABLE, json!({"name": "n", "parent": "p"})), "create b, delete a");
    let by_number = TABLE.identity(&["name", "fixed"]);
    assert_eq!(
        renamed(&by_number, json!({"name": "n", "fixed": 0})),
        "delete a, create b, identity-unknown"
    );
}
