//! Which record is which desired resource, and the order of the steps.

use schema_runtime::table::*;
use schema_runtime::{Desired, PlanOptions, Stored, plan};
use serde_json::json;

use crate::support::*;

static FIELDS: Block = Block::new(&[
    optional("fixed", Type::Number).replaces(),
    optional("key", Type::String).insensitive(&[Kind::Case]).replaces(),
    optional("size", Type::Number),
]);
static TABLE: Resource = Resource::new("t", &FIELDS).identity(&["key"]).replacement_known();
static SOFT: Resource = TABLE.soft_delete();

/// `a=x b=?` is a resource `a` with the key `x`, and one `b` whose key is unknown.
fn keyed(text: &str) -> impl Iterator<Item = (&str, Json)> {
    let pairs = text.split_whitespace().map(|pair| pair.split_once('=').unwrap());
    pairs.map(|(name, key)| (name, json!({"key": if key == "?" { unknown() } else { json!(key) }})))
}

fn old(text: &str) -> Vec<Stored> {
    keyed(text).map(|(name, values)| stored(name, values)).collect()
}

fn new(text: &str) -> Vec<Desired> {
    keyed(text).map(|(name, values)| desired(name, values)).collect()
}

fn first_is(text: &str, edit: fn(&mut Stored)) -> Vec<Stored> {
    with(old(text), |records| edit(&mut records[0]))
}

#[test]
fn records_pair_by_identity_and_then_by_name() {
    for (before, after, expected) in [
        ("a=x", "b=X", "same b from a"),
        ("a=x", "a=y", "replace a"),
        ("a=x", "b=y", "create b, delete a"),
        ("a=x b=y", "a=y b=x", "same b from a, same a from b"),
        ("a=x b=y", "b=x c=y", "same c from b, same b from a"),
        ("0=x 1=y 2=z", "0=y 1=z", "delete 0, same 0 from 1, same 1 from 2"),
        ("a=x", "a=y b=x", "same b from a, create a"),
        ("a=x b=x", "b=x", "forget a, same b"),
        ("a=x b=x", "a=x b=y", "forget b, same a, create b"),
        ("", "a=x b=X", "duplicate-identity"),
        ("", "a=x a=y", "duplicate-name"),
        ("a=x a=y", "", "duplicate-name"),
    ] {
        assert_plan(&TABLE, &old(before), &new(after), expected);
    }
}

#[test]
fn without_an_identity_a_new_name_is_a_new_object() {
    assert_plan(
        &Resource::new("t", &FIELDS),
        &old("a=x"),
        &new("b=x c=x"),
        "create b, create c, delete a",
    );
}

#[test]
fn an_unknown_key_puts_deletes_first() {
    let split = "delete a, delete b, create a, create b";
    for (before, after, expected) in [
        ("a=x", "a=?", "replace a delete-first, identity-unknown"),
        ("a=x", "b=?", "delete a, create b, identity-unknown"),
        ("a=x", "b=? a=y", "replace a, create b, identity-unknown"),
        ("", "a=? b=?", "create a, create b"),
        ("a=x b=y", "a=? b=?", &format!("{split}{}", ", identity-unknown".repeat(4))),
    ] {
        assert_plan(&TABLE, &old(before), &new(after), expected);
    }
}

#[test]
fn a_renamed_resource_is_diffed_as_usual() {
    assert_plan(
        &TABLE,
        &old("a=x"),
        &[desired("b", json!({"key": "x", "size": 1}))],
        "update b from a",
    );
    let replaced = [desired("b", json!({"key": "x", "fixed": 1}))];
    assert_plan(&TABLE, &old("a=x"), &replaced, "replace b from a delete-first");
}

#[test]
fn a_soft_deleted_identity_stays_taken() {
    assert_plan(
        &SOFT,
        &old("a=x"),
        &[desired("a", json!({"key": "x", "fixed": 1}))],
        "name-reserved",
    );
    assert_plan(
        &SOFT,
        &first_is("a=x", |record| record.deposed = true),
        &new("a=x"),
        "name-reserved",
    );
    for (after, expected) in [
        ("", "delete a, name-stays-reserved"),
        ("a=y", "replace a, name-stays-reserved"),
        ("a=?", "replace a delete-first, identity-unknown, name-stays-reserved"),
        ("b=x", "same b from a"),
    ] {
        assert_plan(&SOFT, &old("a=x"), &new(after), expected);
    }
    let split = plan_for(&SOFT, &old("a=x b=y"), &new("a=? b=?"));
    assert_eq!(outline(&split).matches("name-stays-reserved").count(), 2);
}

#[test]
fn tainted_and_requested_resources_are_replaced() {
    assert_plan(
        &TABLE,
        &first_is("a=x", |record| record.tainted = true),
        &new("a=x"),
        "replace a delete-first",
    );
    for (request, expected) in [
        ("a", "replace a delete-first"),
        ("t.a", "replace a delete-first"),
        ("b", "unknown-resource"),
    ] {
        assert_eq!(
            outline(&plan_replacing(&TABLE, &old("a=x"), &new("a=x"), &[request])),
            expected
        );
    }
}

#[test]
fn a_deposed_record_never_pairs() {
    for (before, after, expected) in [
        ("a=x", "a=x", "delete a, create a"),
        ("a=x a=y", "a=y", "delete a, same a"),
        ("a=x a=x", "a=x", "forget a, same a"),
    ] {
        assert_plan(
            &TABLE,
            &first_is(before, |record| record.deposed = true),
            &new(after),
            expected,
        );
    }
}

#[test]
fn a_retained_object_is_never_deleted() {
    for (after, expected) in [("", "forget a"), ("a=y", "forget a, create a"), ("a=x", "same a")] {
        assert_plan(
            &SOFT,
            &first_is("a=x", |record| record.retained = true),
            &new(after),
            expected,
        );
    }
}

#[test]
fn a_key_may_update_in_place() {
    with_table(&[optional("key", Type::String)], |table| {
        assert_plan(&table.identity(&["key"]), &old("a=x"), &new("a=y"), "update a");
    });
}

#[test]
fn keys_compare_after_defaults_and_may_be_blocks_or_unset() {
    static PART: Block = Block::new(&[optional("name", Type::String).replaces()]);
    static FIELDS: Block = Block::new(&[
        optional("kind", Type::String).default(r#""A""#).replaces(),
        optional("parts", Type::Set(&Type::Block(&PART))).replaces(),
    ]);
    let x = json!({"name": "x"});
    let y = json!({"name": "y"});
    for keys in [["kind", "parts"], ["kind", "parts.name"]] {
        for (before, after, expected) in [
            (json!([]), json!(null), "same b from a"),
            (json!([x, y]), json!([y, x]), "same b from a"),
            (json!([x]), json!([y]), "create b, delete a"),
            (json!([x]), json!(null), "create b, delete a"),
        ] {
            let old = stored("a", json!({"kind": "A", "parts": before}));
            let new = desired("b", json!({"parts": after}));
            assert_plan(&Resource::new("t", &FIELDS).identity(&keys), &[old], &[new], expected);
        }
    }
}

#[test]
fn a_computed_key_is_kept_under_its_own_name_alone() {
    with_table(&[computed("key", Type::String).replaces()], |table| {
        let table = table.identity(&["key"]);
        let a = [desired("a", json!({}))];
        let b = [desired("b", json!({}))];
        assert_plan(&table, &old("a=x"), &a, "same a");
        assert_plan(&table, &old("a=x"), &b, "delete a, create b, identity-unknown");
        assert_plan(
            &table,
            &[with_inputs(json!({"key": "x"}), json!({"key": "x"}))],
            &a,
            "replace a delete-first, identity-unknown",
        );
        assert_plan(&table, &[], &[a, b].concat(), "create a, create b");
    });
}

#[test]
fn a_replacement_keeps_a_key_that_the_diff_finds_unchanged() {
    let served = with_inputs(json!({"key": "served"}), json!({}));
    assert_plan(&TABLE, &[served], &[desired("a", json!({"fixed": 1}))], "replace a delete-first");

    static HASHED: Resource =
        TABLE.upgrades(&[Upgrade::new(Guard::Always, &[Step::Hashed("key", Digest::Sha1)])]);
    let digest =
        first_is("a=a9993e364706816aba3e25717850c26c9cd0d89d", |record| record.tainted = true);
    assert_plan(&HASHED, &digest, &new("a=abc"), "replace a delete-first");
}

#[test]
fn records_of_a_previous_type_move_unless_they_are_still_desired() {
    static FORMER: Resource = Resource::new("former", &FIELDS).identity(&["key"]).schema_version(2);
    static CURRENT: Resource = TABLE.previous_types(&["former"]);
    let both = Provider::new("p", "1", const { &[&FORMER, &CURRENT] });
    let wanted = with(new("a=x b=y"), |wanted| wanted[0].type_name = "former".into());
    for retained in [false, true] {
        let mut records = old("a=x b=y");
        for record in &mut records {
            record.type_name = "former".into();
            record.schema_version = 2;
            record.retained = retained;
        }
        let plan = plan(&[&both], &records, &wanted, &PlanOptions::default());
        assert_eq!(outline(&plan), "same a, same b");
        assert_eq!([&plan.steps[0].type_name, &plan.steps[1].type_name], ["former", "t"]);
        assert_plan(&CURRENT, &records, &new("a=x b=y"), "same a, same b");
        assert_eq!(CURRENT.upgrade(&records[0]).unwrap().schema_version, 0);
    }
}

#[test]
fn a_type_without_a_table_is_reported() {
    let table = Resource::new("cloud_disk", &FIELDS);
    assert_plan(&table, &[Stored::new("other_disk", "a", map(&json!({})))], &[], "skipped");
    assert_plan(
        &table,
        &[],
        &[Desired::new("cloud_dsk", "a", map(&json!({})))],
        "unknown-resource",
    );
}

#[test]
fn thousands_of_shifted_records_pair_up() {
    let shifted =
        |by: usize| (by..3000).map(|key| format!("{}=k{key} ", key - by)).collect::<String>();
    let plan = plan_for(&TABLE, &old(&shifted(0)), &new(&shifted(1)));
    assert_eq!(plan.steps.iter().filter(|step| step.renamed_from.is_some()).count(), 2999);
}

#[test]
fn a_record_follows_any_chain_of_types_through_each_upgrade() {
    static EMPTY: Block = Block::new(&[optional("key", Type::String).replaces()]);
    const fn renaming(steps: &'static [Step<'static>]) -> Upgrade<'static> {
        Upgrade::new(Guard::Always, steps)
    }
    for [first, second, third] in
        [["a", "b", "c"], ["c", "b", "a"], ["b", "c", "a"], ["b", "a", "c"]]
    {
        let previous = [[first], [second]];
        let upgrades =
            [[renaming(&[Step::Rename("id", "name")])], [renaming(&[Step::Rename("name", "key")])]];
        let middle =
            Resource::new(second, &EMPTY).previous_types(&previous[0]).upgrades(&upgrades[0]);
        let last = Resource::new(third, &EMPTY)
            .identity(&["key"])
            .previous_types(&previous[1])
            .upgrades(&upgrades[1]);
        let tables = with([&middle, &last], |tables| tables.sort_by_key(|table| table.name()));
        let record = Stored::new(first, "a", map(&json!({"id": "x"})));
        let wanted = Desired::new(third, "b", map(&json!({"key": "x"})));
        let plan = plan(
            &[&Provider::new("p", "1", &tables)],
            &[record],
            &[wanted],
            &PlanOptions::default(),
        );
        assert_eq!(outline(&plan), "same b from a", "{first} {second} {third}");
    }
}

#[test]
fn of_types_that_read_each_other_the_one_that_wants_a_record_gets_it() {
    static ONE: Resource =
        Resource::new("one", &FIELDS).identity(&["key"]).previous_types(&["three", "two"]);
    static THREE: Resource =
        Resource::new("three", &FIELDS).identity(&["key"]).previous_types(&["one", "two"]);
    static TWO: Resource =
        Resource::new("two", &FIELDS).identity(&["key"]).previous_types(&["one", "three"]);
    let planned = |wanted: &[(&str, &str)]| {
        let retyped = |(type_name, text): &(&str, &str)| {
            with(new(text).remove(0), |each| each.type_name = type_name.to_string())
        };
        let records = with(old("a=x"), |records| records[0].type_name = "one".into());
        let provider = Provider::new("p", "1", const { &[&ONE, &THREE, &TWO] });
        let plan = plan(
            &[&provider],
            &records,
            &Vec::from_iter(wanted.iter().map(retyped)),
            &PlanOptions::default(),
        );
        (
            outline(&plan),
            plan.steps.iter().find(|step| step.record.is_some()).map(|step| step.type_name.clone()),
        )
    };
    assert_eq!(
        planned(&[("two", "a=x"), ("three", "b=y")]),
        ("same a, create b".into(), Some("two".into()))
    );
    // An identity outweighs a name.
    assert_eq!(
        planned(&[("one", "a=y"), ("two", "b=x")]),
        ("create a, same b from a".into(), Some("two".into()))
    );
    assert_eq!(planned(&[("two", "b=y")]), ("create b, delete a".into(), Some("one".into())));
    assert_eq!(planned(&[("one", "a=x"), ("two", "b=x")]).0, "duplicate-identity");
}

#[test]
fn a_slip_in_a_type_never_plans_the_delete_of_what_was_meant() {
    let table = Resource::new("cloud_disk", &FIELDS);
    let planned = |type_name: &str, stored: &[Stored]| {
        outline(&plan_for(&table, stored, &[Desired::new(type_name, "b", map(&json!({})))]))
    };
    let stored = [Stored::new("cloud_disk", "a", map(&json!({})))];
    for slip in ["clod_disk", "Cloud_disk", "cloud-disk", "clouddisk", "sky_disk", "disk"] {
        assert_eq!(planned(slip, &stored), "unknown-resource", "{slip}");
    }
    assert_eq!(planned("sky_disk", &[]), "skipped");
    assert_eq!(planned("sky_monitor", &stored), "delete a, skipped");
}

#[test]
fn no_delete_hits_the_object_of_a_related_type() {
    let planned = |tables: &[&Resource<'_>], stored: &[(&str, &str)], wanted: &[(&str, &str)]| {
        let record = |(type_name, text): &(&str, &str)| {
            with(old(text).remove(0), |each| each.type_name = type_name.to_string())
        };
        let resource = |(type_name, text): &(&str, &str)| {
            with(new(text).remove(0), |each| each.type_name = type_name.to_string())
        };
        let stored = Vec::from_iter(stored.iter().map(record));
        let wanted = Vec::from_iter(wanted.iter().map(resource));
        outline(&plan(
            &[&Provider::new("p", "1", tables)],
            &stored,
            &wanted,
            &PlanOptions::default(),
        ))
    };
    let heir = Resource::new("heir", &FIELDS).previous_types(&["first"]);
    let first = Resource::new("first", &FIELDS);
    let keyed_first = first.identity(&["key"]);
    let keyed_heir = heir.identity(&["key"]);
    for tables in [[&keyed_first, &keyed_heir], [&keyed_first, &heir], [&first, &keyed_heir]] {
        let both = [("first", "a=x"), ("heir", "b=x")];
        assert_eq!(planned(&tables, &both, &[("first", "a=x")]), "forget b, same a");
    }
    // A move back to the previous type keeps the object, where that type's keys can tell.
    for tables in [[&keyed_first, &keyed_heir], [&keyed_first, &heir]] {
        assert_eq!(planned(&tables, &[("heir", "a=x")], &[("first", "b=x")]), "same b from a");
    }
    assert_eq!(
        planned(&[&first, &keyed_heir], &[("heir", "a=x")], &[("first", "b=x")]),
        "delete a, create b"
    );
    assert_eq!(
        planned(&[&keyed_first, &heir], &[("first", "a=x")], &[("heir", "b=x")]),
        "delete a, create b"
    );
    // The previous type has no table, and is still desired.
    assert!(!planned(&[&keyed_heir], &[("first", "a=x")], &[("first", "b=x")]).contains("delete"));
    assert_eq!(
        planned(&[&keyed_heir], &[("heir", "a=x")], &[("first", "a=x")]),
        "unknown-resource"
    );
}

#[test]
fn a_namesake_with_a_deleted_records_values_is_a_slip_whatever_its_type() {
    let table = Resource::new("cloud_disk", &FIELDS);
    let planned = |type_name: &str, text: &str| {
        let stored = with(old("a=x"), |records| records[0].type_name = "cloud_disk".into());
        let wanted = with(new(text), |resources| resources[0].type_name = type_name.into());
        plan(&[&Provider::new("p", "1", &[&table])], &stored, &wanted, &PlanOptions::default())
            .failed()
    };
    assert!(planned("disk", "a=x") && planned("clod_volumes", "a=x"));
    assert!(!planned("other_volume", "a=y"));
}
