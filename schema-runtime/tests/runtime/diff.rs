//! The diff by the schema, and which changes replace.

use schema_runtime::table::*;
use schema_runtime::{Stored, Value};
use serde_json::json;

use crate::support::{ADDED, DECREASES, REMOVED, *};

static DISK: Block = Block::new(&[
    computed("device", Type::String),
    output("id", Type::String),
    optional("label", Type::String),
    optional("zone", Type::String).replaces(),
]);
static FIELDS: Block = Block::new(&[
    computed("chosen", Type::String),
    optional("disks", Type::List(&Type::Block(&DISK))),
    output("id", Type::String),
    optional("labels", Type::Map(&Type::String)),
    optional("names", Type::Set(&Type::String)),
    optional("once", Type::Any).input_only(),
    optional("password", Type::String).write_only(),
    optional("pool", Type::Set(&Type::Block(&DISK))),
    optional("size", Type::Number),
    optional("steps", Type::List(&Type::String)),
]);
static TABLE: Resource = Resource::new("t", &FIELDS);

#[track_caller]
fn check(table: &Resource<'_>, rows: &[(Json, Json, &str)]) {
    for (state, inputs, expected) in rows {
        assert_eq!(changes(table, state.clone(), inputs.clone()), *expected, "{state} -> {inputs}");
    }
}

#[track_caller]
fn check_field(field: Field<'_>, rows: &[(Json, Json, &str)]) {
    let rows: Vec<_> = rows
        .iter()
        .map(|(old, new, expected)| (json!({"f": old}), json!({"f": new}), *expected))
        .collect();
    with_table(&[field], |table| check(table, &rows));
}

#[test]
fn what_is_unset() {
    let rows = [
        (json!({"size": null}), json!({}), ""),
        (json!({}), json!({"size": null}), ""),
        (json!({"disks": [], "pool": []}), json!({}), ""),
        (json!({}), json!({"disks": []}), ""),
        (json!({"labels": {"k": null}}), json!({"labels": {}}), ""),
        (json!({"steps": []}), json!({}), "steps"),
        (json!({"size": 0}), json!({}), "size"),
        (json!({}), json!({"disks": [{}]}), "disks"),
    ];
    check(&TABLE, &rows);
}

#[test]
fn what_the_service_owns() {
    let rows = [
        (json!({"id": "1", "not_in_the_schema": 1}), json!({}), ""),
        (json!({}), json!({"password": "p"}), ""),
        (json!({"chosen": "x"}), json!({}), ""),
        (json!({"chosen": "x"}), json!({"chosen": "y"}), "chosen"),
        (json!({"disks": [{"device": "d", "id": "1"}]}), json!({"disks": [{}]}), ""),
        (json!({"disks": [{"label": "l"}]}), json!({"disks": [{}]}), "disks[0].label"),
    ];
    check(&TABLE, &rows);
}

#[test]
fn collections() {
    let pool = json!({"pool": [{"device": "a", "label": "l"}, {"device": "b", "label": "l"}]});
    let rows = [
        (json!({"names": ["a", "b"]}), json!({"names": ["b", "a"]}), ""),
        (json!({"names": ["a", "b"]}), json!({"names": ["b", "c"]}), "names"),
        (json!({"steps": ["a", "b"]}), json!({"steps": ["b", "a"]}), "steps"),
        (
            json!({"labels": {"a": "1", "b.c": "2"}}),
            json!({"labels": {"a": "2"}}),
            r#"labels.a labels["b.c"]"#,
        ),
        // The first element fits either stored one, and must leave `a` to the second.
        (pool.clone(), json!({"pool": [{"label": "l"}, {"device": "a", "label": "l"}]}), ""),
        (
            pool,
            json!({"pool": [{"device": "b", "label": "m"}, {"device": "a", "label": "l"}]}),
            "pool[0].label",
        ),
    ];
    check(&TABLE, &rows);
}

#[test]
fn numbers_compare_by_value_with_every_digit() {
    let size = |text: &str| [("size".to_owned(), Value::from_json(text).unwrap())].into();
    for (old, new, expected) in
        [("1.0", "10e-1", "same a"), ("9007199254740993.5", "9007199254740993.6", "update a")]
    {
        let new = with(desired("a", json!({})), |wanted| wanted.values = size(new));
        assert_plan(
            &TABLE.replacement_known(),
            &[Stored::new("t", "a", size(old))],
            &[new],
            expected,
        );
    }
}

#[test]
fn an_unknown_differs_from_everything() {
    let rows = [
        (json!({"size": unknown()}), json!({"size": unknown()}), "size"),
        (json!({}), json!({"chosen": unknown()}), "chosen"),
        (json!({"names": ["a"]}), json!({"names": [unknown()]}), "names"),
        (json!({"disks": []}), json!({"disks": unknown()}), "disks!"),
    ];
    check(&TABLE, &rows);
}

#[test]
fn stored_inputs_tell_what_the_user_removed() {
    let pool = json!({"pool": [{"zone": "a", "label": "served"}, {"zone": "b", "label": "mine"}]});
    let pool_inputs = json!({"pool": [{"zone": "b", "label": "mine"}, {"zone": "a"}]});
    for (state, last_inputs, inputs, expected) in [
        (json!({"size": 1}), json!({}), json!({}), ""),
        (json!({"size": 1}), json!({"size": 1}), json!({}), "size"),
        (json!({}), json!({"size": 1}), json!({}), "size"),
        (json!({"chosen": "x"}), json!({"chosen": "x"}), json!({}), "chosen"),
        (json!({"chosen": "x"}), json!({"chosen": "x", "__defaults": ["chosen"]}), json!({}), ""),
        (pool.clone(), pool_inputs.clone(), pool_inputs.clone(), ""),
        (pool, pool_inputs, json!({"pool": [{"zone": "a"}, {"zone": "b"}]}), "pool[1].label"),
    ] {
        assert_eq!(
            changes_to(&TABLE, &with_inputs(state.clone(), last_inputs), inputs),
            expected,
            "{state}"
        );
    }
}

#[test]
fn an_input_only_field_is_compared_with_the_stored_inputs() {
    for (state, last_input, input, expected) in [
        (json!(null), json!(1), json!(1), ""),
        (json!(null), json!(1), json!(2), "once"),
        // A `fill` puts such a field in the state, where it says nothing of what was sent.
        (json!(false), json!(true), json!(false), "once"),
        (json!(false), json!(true), json!(true), ""),
        (json!(null), json!({"k": 1, "__defaults": []}), json!({"k": 1}), ""),
    ] {
        let record = with_inputs(json!({"once": state}), json!({"once": last_input}));
        assert_eq!(
            changes_to(&TABLE, &record, json!({"once": input})),
            expected,
            "{last_input} -> {input}"
        );
    }
}

#[test]
fn a_field_that_replaces_does_so_when_its_block_comes_or_goes() {
    let rows = [
        (json!({"disks": [{"zone": "a"}]}), json!({"disks": [{"zone": "b"}]}), "disks[0].zone!"),
        (json!({"disks": [{"zone": "a"}]}), json!({}), "disks!"),
        (json!({"disks": [{}]}), json!({"disks": [{}, {"zone": "a"}]}), "disks[1]!"),
        (json!({"disks": [{}]}), json!({"disks": [{}, {"label": "l"}]}), "disks[1]"),
        (json!({"pool": [{"zone": "a"}]}), json!({"pool": [{"zone": "b"}]}), "pool[0]! pool[0]!"),
        (
            json!({"pool": [{"zone": "a"}]}),
            json!({"pool": [{"zone": "a", "label": "l"}]}),
            "pool[0].label",
        ),
    ];
    check(&TABLE, &rows);
}

#[test]
fn a_block_that_replaces_can_spare_a_field() {
    static INNER: Block =
        Block::new(&[optional("a", Type::Number), optional("b", Type::Number).in_place()]);
    let rows = [(json!({"a": 1, "b": 1}), json!({"a": 2, "b": 2}), "f.a! f.b")];
    check_field(optional("f", Type::Block(&INNER)).replaces(), &rows);
}

#[test]
fn conditional_replacement() {
    let rows =
        [(json!(10), json!(9), "f!"), (json!(9), json!(10), "f"), (json!(9), unknown(), "f!")];
    check_field(optional("f", Type::Number).replaces_when(&[DECREASES]), &rows);

    for (ty, smaller, larger) in [
        (Type::String, json!(null), json!("a")),
        (Type::List(&Type::String), json!(["a"]), json!(["b", "a"])),
        (Type::Set(&Type::String), json!(null), json!(["a"])),
    ] {
        for (condition, on_growth, on_loss) in [(ADDED, "f!", "f"), (REMOVED, "f", "f!")] {
            let rows = [
                (smaller.clone(), larger.clone(), on_growth),
                (larger.clone(), smaller.clone(), on_loss),
            ];
            check_field(optional("f", ty).replaces_when(&[condition]), &rows);
        }
    }
    let rows = [
        (json!({"a": 1}), json!({"a": 2}), "f.a"),
        (json!({"a": 1, "b": 1}), json!({"a": 1}), "f.b!"),
    ];
    check_field(optional("f", Type::Map(&Type::Number)).replaces_when(&[REMOVED]), &rows);
}

#[test]
fn an_element_that_the_service_filled_in_has_not_been_removed() {
    let field = optional("f", Type::List(const { &Type::Block(&DISK) })).replaces_when(&[REMOVED]);
    let record = with_inputs(
        json!({"f": [{"device": "a", "label": "served"}]}),
        json!({"f": [{"device": "a"}]}),
    );
    let inputs = json!({"f": [{"device": "a"}, {"device": "b"}]});
    assert_eq!(with_table(&[field], |table| changes_to(table, &record, inputs)), "f[1]");
}

#[test]
fn alternatives_are_read_by_their_shape() {
    let either = Type::OneOf(&[Type::String, Type::List(&Type::String)]);
    let rows = [
        (json!("A"), json!("a"), ""),
        (json!(["A"]), json!(["a"]), ""),
        (json!("a"), json!(["a"]), "f"),
        (json!(["a"]), json!([unknown()]), "f"),
        (json!("a"), json!(1), "wrong-type"),
    ];
    check_field(optional("f", either).insensitive(&[Kind::Case]), &rows);
}

#[test]
fn rules_hold_at_every_depth_of_a_recursive_block() {
    static NODE: Block = Block::new(&[
        optional("children", Type::List(&Type::Recursive("node"))),
        optional("name", Type::String).insensitive(&[Kind::Case]).replaces(),
        optional("weight", Type::Number).default("1"),
    ]);
    static TREE: Resource = Resource::new("t", &NODE).recursive(&[("node", &NODE)]);
    let state =
        json!({"weight": 1, "children": [{"weight": 1, "children": [{"weight": 1, "name": "a"}]}]});
    let leaf = |name: &str| json!({"children": [{"children": [{"name": name}]}]});
    check(
        &TREE,
        &[(state.clone(), leaf("A"), ""), (state, leaf("b"), "children[0].children[0].name!")],
    );
}

#[test]
fn an_update_warns_where_nothing_says_what_replaces() {
    let old = [stored("a", json!({"size": 1}))];
    let new = [desired("a", json!({"size": 2}))];
    assert_plan(&TABLE, &old, &new, "update a, replacement-unknown");
    assert_plan(&TABLE.replacement_known(), &old, &new, "update a");
    assert_plan(&TABLE.allow(&[Code::ReplacementUnknown]), &old, &new, "update a");
}

#[test]
fn an_empty_collection_has_nothing_to_gain_or_lose() {
    for (ty, empty) in
        [(Type::List(&Type::String), json!([])), (Type::Map(&Type::String), json!({}))]
    {
        let rows = [(empty.clone(), json!(null), "f"), (json!(null), empty, "f")];
        check_field(optional("f", ty).replaces_when(&[ADDED, REMOVED]), &rows);
    }
}

#[test]
fn a_constant_tells_alternatives_apart_and_need_not_be_stored() {
    static DISK: Block = Block::new(&[
        optional("kind", Type::String).default(r#""disk""#).constant(),
        optional("size", Type::Number),
    ]);
    static TAPE: Block = Block::new(&[
        optional("kind", Type::String).default(r#""tape""#).constant(),
        optional("size", Type::Number).replaces(),
    ]);
    let sized = |kind: &str, size: u8| json!({"kind": kind, "size": size});
    let rows = [
        (sized("disk", 1), sized("disk", 2), "f.size"),
        (sized("tape", 1), sized("tape", 2), "f.size!"),
    ];
    check_field(optional("f", Type::OneOf(&[Type::Block(&DISK), Type::Block(&TAPE)])), &rows);
    check_field(optional("f", Type::Block(&DISK)), &[(json!({"size": 1}), json!({"size": 1}), "")]);
}

#[test]
fn elements_that_each_leave_other_computed_fields_unset_find_their_own() {
    static PORT: Block = Block::new(&[
        computed("a", Type::Number),
        computed("b", Type::Number),
        computed("c", Type::Number),
    ]);
    let state: Json = (0..300).map(|n| json!({"a": n, "b": n, "c": n % 2})).collect();
    let wanted = |last: i32| -> Json {
        let partial = |n: i32| {
            [json!({"a": n}), json!({"b": n}), json!({"c": n % 2}), json!({})][n as usize % 4]
                .clone()
        };
        (0..299).rev().map(partial).chain([json!({"a": last})]).collect()
    };
    let rows = [(state.clone(), wanted(299), ""), (state, wanted(300), "f[299].a")];
    check_field(optional("f", Type::Set(const { &Type::Block(&PORT) })), &rows);
}
