//! Each upgrade step and guard, and what they refuse.

use schema_runtime::table::Step::*;
use schema_runtime::table::*;
use schema_runtime::{Stored, Upgraded};
use serde_json::json;

use crate::support::*;

static INNER: Block = Block::new(&[optional("x", Type::Any), optional("y", Type::Any)]);
static FIELDS: Block =
    Block::new(&[optional("a", Type::Any), optional("each", Type::List(&Type::Block(&INNER)))]);
static TABLE: Resource = Resource::new("t", &FIELDS).schema_version(1);

const OLD: Guard = Guard::SchemaVersionAtMost(0);

fn run(upgrades: &[Upgrade<'_>], record: &Stored) -> Result<Upgraded, String> {
    TABLE.upgrades(upgrades).upgrade(record).map_err(|error| codes(&error.problems))
}

/// The upgraded state, or the code of the error.
fn outcome(guard: Guard<'_>, steps: &[Step<'_>], state: Json) -> Json {
    run(&[Upgrade::new(guard, steps)], &stored("a", state))
        .map_or_else(Json::String, |done| json_of(&done.state))
}

fn refused() -> Json {
    json!("upgrade-failed")
}

/// Each row is the value of `a` before and after.
#[track_caller]
fn check_value(step: Step<'_>, rows: &[(Json, Json)]) {
    for (before, after) in rows {
        let expected = if *after == refused() { refused() } else { json!({"a": after}) };
        assert_eq!(outcome(OLD, &[step], json!({"a": before})), expected, "{step:?} on {before}");
    }
}

#[test]
fn steps_that_move_values() {
    for (step, before, after) in [
        (Rename("old", "a"), json!({"old": 1}), json!({"a": 1})),
        (Rename("old", "a"), json!({"old": 1, "a": 1}), json!({"a": 1})),
        (Rename("old", "a"), json!({"old": null, "a": 2}), json!({"a": 2})),
        (Rename("old", "a"), json!({"old": 1, "a": 2}), refused()),
        (
            Rename("each.x", "each.y"),
            json!({"each": [{"x": 1}, {"x": 2}]}),
            json!({"each": [{"y": 1}, {"y": 2}]}),
        ),
        (Rename("a", "each.x"), json!({"a": 1}), json!({"each": [{"x": 1}]})),
        (Rename("a", "each.x"), json!({"a": 1, "each": [{}, {}]}), refused()),
        (Rename("each.x", "a"), json!({"each": [{"x": 1}]}), json!({"a": 1, "each": [{}]})),
        (Rename("each.x", "a"), json!({"each": [{"x": 1}, {"x": 2}]}), refused()),
        (Drop("each.x"), json!({"each": [{"x": 1, "y": 2}]}), json!({"each": [{"y": 2}]})),
        (Drop("by_key.*.x"), json!({"by_key": {"k": {"x": 1}}}), json!({"by_key": {"k": {}}})),
        (
            Fill("each.x", "0"),
            json!({"each": [{}, {"x": ""}]}),
            json!({"each": [{"x": 0}, {"x": ""}]}),
        ),
        (Fill("each.x", "0"), json!({}), json!({})),
        (
            Template("a", "{{{b}}}/{n}"),
            json!({"b": "r", "n": 1}),
            json!({"a": "{r}/1", "b": "r", "n": 1}),
        ),
        (Template("a", "{b}/{n}"), json!({"b": "r"}), refused()),
        (
            Template("each.y", "{a}/{each.x}"),
            json!({"a": 0, "each": [{"x": 1}, {"x": 2}]}),
            json!({"a": 0, "each": [{"x": 1, "y": "0/1"}, {"x": 2, "y": "0/2"}]}),
        ),
    ] {
        assert_eq!(outcome(OLD, &[step], before.clone()), after, "{step:?} on {before}");
    }
}

#[test]
fn steps_that_edit_values() {
    let null = || json!(null);
    check_value(Fill("a", "true"), &[(null(), json!(true)), (json!(false), json!(false))]);
    let blanks =
        [(json!(""), null()), (json!([]), null()), (json!({}), null()), (json!(0), json!(0))];
    check_value(EmptyToNull("a"), &blanks);
    let swaps =
        [(json!("x"), json!("y")), (json!(["y", "z"]), json!(["x", "z"])), (json!(true), json!(1))];
    check_value(MapValues("a", &[("x", r#""y""#), ("y", r#""x""#), ("true", "1")]), &swaps);
    check_value(
        RecaseValues("a", &["Hot"]),
        &[(json!("HOT"), json!("Hot")), (json!("COOL"), json!("COOL"))],
    );
    check_value(
        RegexReplace("a", "(.+):(.+)", "$2/$1"),
        &[(json!("a:b"), json!("b/a")), (json!(1), json!(1))],
    );
    let ids = [
        (json!("/X/Ab/KEYS/Cd"), json!("/x/Ab/keys/Cd")),
        (json!("/x/a/other/b"), refused()),
        (json!("/x/a/keys/b/more"), refused()),
        (json!("/x//keys/b"), refused()),
    ];
    check_value(RecaseLike("a", "/x/{}/keys/{}"), &ids);
}

#[test]
fn conversions() {
    let either = Type::OneOf(&[Type::Number, Type::List(&Type::String)]);
    let pair = Type::Tuple(&[Type::String, Type::Number]);
    for (ty, before, after) in [
        (Type::String, json!(1.5), json!("1.5")),
        (Type::String, json!(true), json!("true")),
        (Type::String, json!(""), json!("")),
        (Type::String, json!({"k": 1}), refused()),
        (Type::Number, json!("1.50"), json!(1.5)),
        (Type::Number, json!(""), json!(null)),
        (Type::Number, json!("abc"), refused()),
        (Type::Number, json!({"$secret": "1"}), json!({"$secret": 1})),
        (Type::Integer, json!("1.5"), refused()),
        (Type::Bool, json!("false"), json!(false)),
        (Type::Bool, json!("yes"), refused()),
        (Type::List(&Type::Number), json!("1"), json!([1])),
        (Type::List(&Type::String), json!(""), json!(null)),
        (Type::Map(&Type::Number), json!({"k": "1"}), json!({"k": 1})),
        (Type::String, json!(["a"]), json!("a")),
        (Type::String, json!([]), json!(null)),
        (Type::String, json!(["a", "b"]), refused()),
        (Type::Block(&INNER), json!([{"x": 1}]), json!({"x": 1})),
        (either, json!(["1"]), json!(["1"])),
        (either, json!("1"), json!(1)),
        (pair, json!(["a", "1"]), json!(["a", 1])),
        (pair, json!(["a"]), refused()),
    ] {
        check_value(Convert("a", ty), &[(before, after)]);
    }
}

#[test]
fn guards_recognise_old_state() {
    for (guard, state, holds) in [
        (Guard::Missing("a"), json!({"a": null}), true),
        (Guard::Missing("a"), json!({"a": ""}), false),
        (Guard::Present("a"), json!({"a": false}), true),
        (Guard::Present("each.x"), json!({"each": [{}, {"x": 1}]}), true),
        (Guard::Present("each.x"), json!({"each": [{}]}), false),
        (Guard::Matches("a", "^v1"), json!({"a": {"$secret": "v1.0"}}), true),
        (Guard::Matches("a", "^v1"), json!({"a": "v2"}), false),
        (Guard::Matches("a", "^v1"), json!({}), false),
    ] {
        assert_eq!(
            outcome(guard, &[Fill("ran", "true")], state)["ran"] == true,
            holds,
            "{guard:?}"
        );
    }
}

#[test]
fn what_is_encrypted_is_carried_through_or_refused() {
    let cipher = json!({"$encrypted": "c"});
    assert_eq!(outcome(OLD, &[Rename("old", "a")], json!({"old": cipher})), json!({"a": cipher}));
    for (guard, step) in [
        (OLD, Convert("a", Type::Number)),
        (OLD, Drop("a.x")),
        (OLD, Template("b", "{a}")),
        (Guard::Matches("a", "."), Drop("b")),
        (Guard::Present("a.x"), Drop("b")),
        (Guard::Missing("a.x"), Drop("b")),
    ] {
        assert_eq!(
            outcome(guard, &[step], json!({"a": cipher})),
            "secret-encrypted",
            "{guard:?} {step:?}"
        );
    }
}

#[test]
fn upgrades_run_oldest_first_and_give_the_current_version() {
    let upgrades = [
        Upgrade::new(OLD, &[Rename("first", "second")]),
        Upgrade::new(OLD, &[Rename("second", "a")]),
    ];
    for (version, state, version_after, warnings) in [
        (0, json!({"a": 1}), 1, ""),
        (1, json!({"first": 1}), 1, ""),
        (2, json!({"first": 1}), 2, "newer-state"),
    ] {
        let done = run(
            &upgrades,
            &with(stored("a", json!({"first": 1})), |old| old.schema_version = version),
        )
        .unwrap();
        assert_eq!((json_of(&done.state), done.schema_version), (state, version_after));
        assert_eq!(codes(&done.warnings), warnings);
    }
}

#[test]
fn an_upgrade_that_does_not_settle_is_refused() {
    let steps = [RegexReplace("a", "^", "x/")];
    assert_eq!(outcome(Guard::Present("a"), &steps, json!({"a": "b"})), refused());
    assert_eq!(
        outcome(Guard::Matches("a", "^[^/]*$"), &steps, json!({"a": "b"})),
        json!({"a": "x/b"})
    );

    let chain = [
        Upgrade::new(Guard::Always, &[Drop("a")]),
        Upgrade::new(Guard::Always, &[Rename("b", "a")]),
    ];
    assert_eq!(run(&chain, &stored("a", json!({"b": 1}))).unwrap_err(), "upgrade-failed");

    // The chain as a whole gives one result every time, but the next run would stop at its first
    // link.
    let chain = [
        Upgrade::new(Guard::Present("a"), &steps),
        Upgrade::new(Guard::Always, &[Drop("a"), Fill("a", r#""b""#)]),
    ];
    assert_eq!(run(&chain, &stored("a", json!({}))).unwrap_err(), "upgrade-failed");
}

#[test]
fn steps_touch_only_the_stored_inputs_that_are_there() {
    let steps = [Rename("old", "a"), Fill("filled", "1"), Template("built", "{a}")];
    let record = with_inputs(json!({"old": "v"}), json!({"old": "v", "__defaults": ["old"]}));
    let done = run(&[Upgrade::new(Guard::Missing("filled"), &steps)], &record).unwrap();
    assert_eq!(json_of(&done.state), json!({"a": "v", "built": "v", "filled": 1}));
    assert_eq!(json_of(&done.inputs.unwrap()), json!({"a": "v", "__defaults": ["a"]}));
}

#[test]
fn a_stored_digest_equals_its_text_and_no_other() {
    const SHA1: &str = "a9993e364706816aba3e25717850c26c9cd0d89d";
    const SHA256: &str = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
    for (step, digest, input, expected) in [
        (Hashed("old", Digest::Sha1), SHA1, "abc", ""),
        (Hashed("old", Digest::Sha1), SHA1, SHA1, ""),
        (Hashed("old", Digest::Sha1), SHA1, "abd", "a"),
        (Hashed("old", Digest::Sha1), SHA1, "abc\n", "a"),
        (HashedTrimmed("old", Digest::Sha1), SHA1, "abc\n", ""),
        (Hashed("old", Digest::Sha256), SHA256, "abc", ""),
        (Hashed("old", Digest::Sha256), SHA1, "abc", "a"),
    ] {
        let steps = [step, Rename("old", "a")];
        let upgrades = [Upgrade::new(OLD, &steps)];
        assert_eq!(
            changes(&TABLE.upgrades(&upgrades), json!({"old": digest}), json!({"a": input})),
            expected
        );
    }
}

#[test]
fn a_refusal_leaves_a_plan_without_steps() {
    static STRICT: Resource = TABLE.upgrades(&[Upgrade::new(OLD, &[Convert("a", Type::Number)])]);
    assert_plan(
        &STRICT,
        &[stored("bad", json!({"a": "abc"})), stored("good", json!({"a": "1"}))],
        &[],
        "upgrade-failed",
    );
}

#[test]
fn what_the_older_sdk_stores_for_unset_is_unset_to_a_step() {
    let fill = [Fill("each", r#"[{"x": 1}]"#)];
    assert_eq!(outcome(OLD, &fill, json!({"each": []})), json!({"each": [{"x": 1}]}));
    assert_eq!(outcome(OLD, &fill, json!({"each": [{"x": 2}]})), json!({"each": [{"x": 2}]}));

    let rename = [Rename("b", "a")];
    assert_eq!(outcome(OLD, &rename, json!({"a": "", "b": "kept"})), json!({"a": "kept"}));
    assert_eq!(outcome(OLD, &rename, json!({"a": "kept", "b": ""})), json!({"a": "kept"}));
    assert_eq!(outcome(OLD, &rename, json!({"a": "one", "b": "two"})), refused());

    // Only there is a zero no value.
    assert_eq!(outcome(OLD, &rename, json!({"a": 0, "b": 5})), refused());
    let upgrades = [Upgrade::new(OLD, &rename)];
    let upgraded =
        TABLE.legacy_types().upgrades(&upgrades).upgrade(&stored("a", json!({"a": 0, "b": 5})));
    assert_eq!(json_of(&upgraded.unwrap().state), json!({"a": 5}));
}
