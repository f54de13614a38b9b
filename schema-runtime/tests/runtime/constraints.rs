//! Constraints, types, and the defaults that give way to them.

use schema_runtime::table::Constraint::*;
use schema_runtime::table::*;
use serde_json::json;

use crate::support::*;

static INNER: Block = Block::new(&[optional("x", Type::Any), optional("y", Type::Any)]);
static PLAIN: Resource = Resource::new(
    "t",
    &Block::new(&[
        optional("a", Type::Any),
        optional("b", Type::Any),
        optional("each", Type::List(&Type::Block(&INNER))),
    ]),
);

static VARIABLE: Block = Block::new(&[
    optional("is_secret", Type::Bool).default("false"),
    required("name", Type::String),
    optional("value", Type::String).default(r#""""#),
]);
static GROUP_FIELDS: Block = Block::new(&[
    optional("variable", Type::Set(&Type::Block(&VARIABLE))),
    optional("vault", Type::List(&Type::Block(&INNER))),
]);
static GROUP: Resource =
    Resource::new("t", &GROUP_FIELDS).constraints(&[Conflict("variable.value", "vault")]);

fn errors(table: &Resource<'_>, values: Json) -> String {
    prepare(table, values).map_or_else(|error| codes(&error.problems), |_| String::new())
}

#[test]
fn constraints_judge_what_is_written() {
    for (constraint, values, expected) in [
        (Conflict("a", "b"), json!({"a": 1, "b": null}), ""),
        (Conflict("a", "b"), json!({"a": false, "b": ""}), "conflict"),
        (Conflict("a", "b"), json!({"a": 0, "b": unknown()}), "conflict"),
        (Conflict("a", "each"), json!({"a": 1, "each": []}), ""),
        (Conflict("a", "each.x"), json!({"a": 1, "each": [{}, {"x": 1}]}), "conflict"),
        (Conflict("a", "each.x"), json!({"a": 1, "each": unknown()}), ""),
        (Conflict("each.x", "each.y"), json!({"each": [{"x": 1}, {"y": 1}]}), ""),
        (Conflict("each.x", "each.y"), json!({"each": [{"x": 1, "y": 1}]}), "conflict"),
        (ExactlyOneOf(&["a", "b"]), json!({}), "exactly-one-of"),
        (ExactlyOneOf(&["a", "b"]), json!({"b": false}), ""),
        (ExactlyOneOf(&["a", "b"]), json!({"a": 1, "b": 1}), "exactly-one-of"),
        (ExactlyOneOf(&["each.x", "each.y"]), json!({}), ""),
        (ExactlyOneOf(&["each.x", "each.y"]), json!({"each": [{"x": 1}, {}]}), "exactly-one-of"),
        (AtLeastOneOf(&["a", "b"]), json!({}), "at-least-one-of"),
        (AtLeastOneOf(&["a", "b"]), json!({"a": 1, "b": 1}), ""),
        (AtLeastOneOf(&["a", "each.x"]), json!({"each": unknown()}), ""),
        (Requires("a", "b"), json!({"a": 0}), "required-with"),
        (Requires("a", "b"), json!({"b": 0}), ""),
        (Requires("a", "b"), json!({"a": 0, "b": 0}), ""),
    ] {
        assert_eq!(
            errors(&PLAIN.constraints(&[constraint]), values.clone()),
            expected,
            "{constraint:?} on {values}"
        );
    }
}

#[test]
fn values_are_held_against_the_fields() {
    static FIELDS: Block = Block::new(&[
        optional("count", Type::Integer),
        output("id", Type::String),
        optional("pair", Type::Tuple(&[Type::String, Type::Bool])),
        optional("tags", Type::Map(&Type::String)),
        optional("variable", Type::List(&Type::Block(&VARIABLE))),
    ]);
    let table = Resource::new("t", &FIELDS);
    for (values, expected) in [
        (
            json!({"count": 2.0, "id": null, "pair": ["a", true], "variable": [{"name": unknown()}]}),
            "",
        ),
        (json!({"count": 1.5}), "wrong-type"),
        (json!({"count": {"$secret": "1"}}), "wrong-type"),
        (json!({"pair": ["a"]}), "wrong-type"),
        (json!({"tags": {"k": 1}}), "wrong-type"),
        (json!({"id": "1"}), "unknown-field"),
        (json!({"variable": [{"nmae": "n"}]}), "unknown-field missing-required"),
    ] {
        assert_eq!(errors(&table, values.clone()), expected, "{values}");
    }
    let problem =
        prepare(&table, json!({"variable": [{"nmae": "n"}]})).unwrap_err().problems.remove(0);
    assert_eq!(problem.message, "`variable[0].nmae` is not a field");
    assert_eq!(problem.help.as_deref(), Some("did you mean `name`?"));
}

#[test]
fn defaults_fill_the_blocks_that_are_present() {
    for (written, inputs) in [
        (json!({}), json!({})),
        (
            json!({"variable": [{"name": "n"}]}),
            json!({"variable": [{"name": "n", "is_secret": false, "value": ""}]}),
        ),
        (
            json!({"variable": [{"name": "n"}], "vault": [{}]}),
            json!({"variable": [{"name": "n", "is_secret": false}], "vault": [{}]}),
        ),
    ] {
        let prepared = prepare(&GROUP, written.clone()).unwrap();
        assert_eq!((json_of(&prepared.raw_inputs), json_of(&prepared.inputs)), (written, inputs));
    }
}

#[test]
fn a_default_is_withheld_where_it_would_break_a_constraint() {
    static FIELDS: Block = Block::new(&[
        optional("a", Type::Number).default("1"),
        optional("b", Type::Number),
        optional("c", Type::Number).default("3"),
    ]);
    for (constraint, written, inputs) in [
        (Conflict("b", "a"), json!({}), json!({"a": 1, "c": 3})),
        (Conflict("b", "a"), json!({"b": 2}), json!({"b": 2, "c": 3})),
        (ExactlyOneOf(&["a", "b"]), json!({"b": 2}), json!({"b": 2, "c": 3})),
        (Conflict("a", "c"), json!({}), json!({})),
        (Requires("a", "b"), json!({}), json!({"c": 3})),
        (Requires("a", "b"), json!({"b": 2}), json!({"a": 1, "b": 2, "c": 3})),
    ] {
        let prepared =
            prepare(&Resource::new("t", &FIELDS).constraints(&[constraint]), written).unwrap();
        assert_eq!(json_of(&prepared.inputs), inputs, "{constraint:?}");
    }
}

#[test]
fn a_withheld_default_differs_only_where_a_value_was_removed() {
    for (value, vault, expected) in [
        (json!(null), json!([]), "vault[0]"),
        (json!(""), json!([]), "vault[0]"),
        (json!("from the vault"), json!([{}]), ""),
        (json!("removed"), json!([]), "variable[0].value vault[0]"),
    ] {
        let state = json!({"variable": [{"name": "n", "is_secret": false, "value": value}], "vault": vault});
        assert_eq!(
            changes(&GROUP, state, json!({"variable": [{"name": "n"}], "vault": [{}]})),
            expected,
            "{value}"
        );
    }
}

#[test]
fn a_stored_value_returns_to_its_default() {
    with_table(&[computed("f", Type::Number).default("1")], |table| {
        assert_eq!(changes(table, json!({"f": 1}), json!({})), "");
        assert_eq!(changes(table, json!({"f": 2}), json!({})), "f");
    });
}
