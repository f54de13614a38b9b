//! The verdicts on an overlay's examples.

use schema_runtime::table::*;
use schema_runtime::{Action, Example, Verdict};

static FIELDS: Block = Block::new(&[
    optional("hooked", Type::String).insensitive(&[Kind::Rust(Hook::unlinked("crate::hooks::f"))]),
    required("left_out", Type::String),
    optional("name", Type::String).insensitive(&[Kind::Case]).replaces(),
]);
static TABLE: Resource = Resource::new("t", &FIELDS)
    .identity(&["name"])
    .allow(&[Code::HookNotLinked])
    .upgrades(&[Upgrade::new(Guard::Always, &[Step::Rename("title", "name")])]);

fn respelled(action: Action) -> Example<'static> {
    Example::action(action).state(r#"{"title": "a"}"#).inputs(r#"{"name": "A"}"#)
}

#[test]
fn an_example_passes_where_the_plan_agrees() {
    for example in [
        respelled(Action::Same).upgraded(r#"{"name": "a"}"#),
        respelled(Action::Same).renamed(),
        Example::action(Action::Create).inputs("{}"),
        Example::action(Action::Delete).state("{}"),
        Example::error(Code::WrongType).inputs(r#"{"name": 1}"#),
    ] {
        assert_eq!(example.run(&TABLE), Verdict::Passed, "{example:?}");
    }
}

#[test]
fn a_failure_says_what_happened_instead() {
    for (example, reason) in [
        (
            respelled(Action::Same).inputs(r#"{"name": "b"}"#),
            r#"the plan is `replace`; `name`: "a" -> "b""#,
        ),
        (
            respelled(Action::Same).upgraded(r#"{"name": "A"}"#),
            r#"the upgraded `name` is "a", but "A" is expected"#,
        ),
        (respelled(Action::Same).inputs(r#"{"name": 1}"#), "fails with wrong-type"),
        (
            Example::error(Code::Conflict).inputs("{}"),
            "expected `conflict`, but the plan is `create`",
        ),
        (Example::action(Action::Same), "neither `state` nor `inputs`"),
    ] {
        let verdict = example.run(&TABLE);
        assert!(matches!(&verdict, Verdict::Failed(text) if text.contains(reason)), "{verdict:?}");
    }
}

#[test]
fn an_example_that_needs_a_missing_hook_is_skipped() {
    let example =
        Example::action(Action::Same).state(r#"{"hooked": "a"}"#).inputs(r#"{"hooked": "b"}"#);
    assert!(matches!(example.run(&TABLE), Verdict::Skipped(_)));
}

#[test]
fn a_failure_shows_no_secret() {
    static FIELDS: Block =
        Block::new(&[optional("plain", Type::String), optional("token", Type::String).sensitive()]);
    for (state, upgraded) in [
        ("{}", r#"{"token": "hush"}"#),
        (r#"{"plain": {"$secret": "hush"}}"#, r#"{"plain": "hush!"}"#),
        (r#"{"plain": "hush"}"#, r#"{"plain": {"$secret": "hush!"}}"#),
    ] {
        let verdict = Example::action(Action::Delete)
            .state(state)
            .upgraded(upgraded)
            .run(&Resource::new("t", &FIELDS));
        let is_discreet =
            |text: &str| text.ends_with(r#""[secret]" is expected"#) && !text.contains("hush");
        assert!(matches!(&verdict, Verdict::Failed(text) if is_discreet(text)), "{verdict:?}");
    }
}

#[test]
fn a_state_need_not_list_the_defaults() {
    static FIELDS: Block = Block::new(&[
        optional("size", Type::Number),
        optional("tier", Type::String).default(r#""hot""#),
    ]);
    let table = Resource::new("t", &FIELDS).replacement_known();
    for example in [
        Example::action(Action::Same).state(r#"{"size": 1}"#).inputs(r#"{"size": 1}"#),
        Example::action(Action::Update)
            .state(r#"{"size": 1}"#)
            .inputs(r#"{"size": 2}"#)
            .changes(&["size"]),
        Example::action(Action::Update).state("{}").inputs(r#"{"tier": "cool"}"#),
        // These two are about state that lacks it.
        Example::action(Action::Update).state("{}").inputs("{}"),
        Example::action(Action::Update)
            .state("{}")
            .inputs(r#"{"size": 2}"#)
            .changes(&["size", "tier"]),
    ] {
        assert_eq!(example.run(&table), Verdict::Passed, "{example:?}");
    }
}
