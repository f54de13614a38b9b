//! Where a rule that excuses a difference must stop.

use schema_runtime::table::*;
use serde_json::json;

use crate::support::*;

static PART: Block = Block::new(&[
    optional("name", Type::String),
    optional("size", Type::Number).rules(&[Rule::ServiceRaises(&[], 0)]),
]);

static ELEMENT: Type = Type::Block(&PART);

/// What an update sends for the field `f`.
fn sent(field: Field<'_>, record: schema_runtime::Stored, wanted: Json) -> Json {
    with_table(&[field], |table| {
        let plan = plan_for(table, &[record], &[desired("a", json!({"f": wanted}))]);
        json_of(plan.steps[0].inputs.as_ref().unwrap())["f"].clone()
    })
}

#[test]
fn to_ignore_what_comes_or_goes_hides_no_other_edit() {
    for (motion, ty, old, only, beside) in [
        (
            Motion::Removed,
            Type::Map(&Type::Number),
            json!({"a": 1, "b": 1}),
            json!({"a": 1}),
            json!({"a": 2}),
        ),
        (
            Motion::Removed,
            Type::Map(&Type::Number),
            json!({"a": 1, "b": 1}),
            json!({}),
            json!({"a": 1, "c": 1}),
        ),
        (Motion::Added, Type::List(&Type::Number), json!([1]), json!([2, 1]), json!([2])),
        (
            Motion::Removed,
            Type::List(&Type::Number),
            json!([1, 2, 3]),
            json!([1, 3]),
            json!([3, 1]),
        ),
    ] {
        with_table(
            &[optional("f", ty).rules(&[Rule::IgnoreChange(Transition::new().moving(motion))])],
            |table| {
                assert_eq!(changes(table, json!({"f": old}), json!({"f": only})), "");
                assert_ne!(changes(table, json!({"f": old}), json!({"f": beside})), "", "{beside}");
            },
        );
    }
}

#[test]
fn an_element_never_gets_the_value_of_one_that_only_looks_like_it() {
    let field = optional("f", Type::Set(&ELEMENT));
    let state = || stored("a", json!({"f": [{"name": "a", "size": 90}]}));
    assert_eq!(sent(field, state(), json!([{"name": "a", "size": 1}]))[0]["size"], 90);
    assert_eq!(sent(field, state(), json!([{"name": "b", "size": 1}]))[0]["size"], 1);
}

#[test]
fn nothing_is_kept_beside_what_may_be_its_counterpart() {
    let list = Type::List(&ELEMENT);
    let state = || stored("a", json!({"f": [{"name": "own"}]}));
    let count = |field, wanted| sent(field, state(), wanted).as_array().unwrap().len();
    let any = optional("f", list)
        .insensitive(&[Kind::Keys(&["name"])])
        .rules(&[Rule::ServiceAdds(Addition::Any)]);
    assert_eq!(count(any, json!([{"name": "b", "size": unknown()}])), 2);
    assert_eq!(count(any, json!([{"name": unknown()}])), 1);
    let sole = optional("f", list).rules(&[Rule::ServiceAdds(Addition::SoleBlock(&[]))]);
    assert_eq!(count(sole, json!([{"name": "b"}])), 1);
    assert_eq!(sent(sole, state(), json!([])), json!([{"name": "own"}]));
}

#[test]
fn an_addition_is_kept_where_a_written_element_has_gone_missing() {
    let field = optional("f", Type::List(&Type::String)).rules(&[Rule::ServiceAdds(Addition::Any)]);
    let record = || with_inputs(json!({"f": ["own"]}), json!({"f": ["a"]}));
    assert_eq!(sent(field, record(), json!(["a"])), json!(["a", "own"]));
    // It may be what was written, in another spelling.
    assert_eq!(sent(field, record(), json!([])), json!([]));
}

#[test]
fn a_field_that_stands_for_another_replaces_with_it_and_holds_its_default_back() {
    let link = optional("link", Type::String).rules(&[Rule::StandsFor("name", "/([a-z]+)$")]);
    with_table(&[link, computed("name", Type::String).replaces().default("\"main\"")], |table| {
        assert_eq!(changes(table, json!({"name": "p"}), json!({"link": "a/p"})), "");
        assert_eq!(changes(table, json!({"link": "a/p"}), json!({"link": "b/p"})), "link");
        assert_eq!(changes(table, json!({"link": "a/p"}), json!({"link": "a/q"})), "link!");
        assert!(changes(table, json!({"name": "p"}), json!({"link": "a/q"})).starts_with("link!"));
    });
}
