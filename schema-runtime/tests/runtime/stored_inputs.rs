//! What an engine's stored inputs excuse in the state, and what they never do.

use proptest::prelude::*;
use proptest::sample::subsequence;
use schema_runtime::table::*;
use serde_json::json;

use crate::support::{REMOVED, *};

static RULE: Block = Block::new(&[
    optional("from", Type::String),
    optional("ports", Type::List(&Type::Number)),
    optional("sent", Type::String).input_only(),
    optional("user", Type::String),
]);
static FIELDS: Block = Block::new(&[
    optional("any", Type::Any),
    optional("folded", Type::Map(&Type::String)).insensitive(&[Kind::KeyCase]),
    optional("kept", Type::List(&Type::String)).replaces_when(&[REMOVED]),
    optional("labels", Type::Map(&Type::String)),
    optional("names", Type::List(&Type::String)),
    optional("pool", Type::Set(&Type::Block(&RULE))),
    optional("rule", Type::Block(&RULE)),
    optional("rules", Type::List(&Type::Block(&RULE))),
    optional("text", Type::String),
]);
static TABLE: Resource = Resource::new("t", &FIELDS);

/// Each row has what was written, what is stored, what is wanted now, and the changes.
#[track_caller]
fn check(field: &str, rows: Json) {
    for row in rows.as_array().unwrap() {
        let record = with_inputs(json!({field: row[1]}), json!({field: row[0]}));
        assert_eq!(changes_to(&TABLE, &record, json!({field: row[2]})), row[3], "{row}");
    }
}

#[test]
fn a_key_that_the_service_added_is_no_change() {
    let rows = json!([
        [{"a": "1"}, {"a": "1", "own": "x"}, {"a": "1"}, ""],
        [{"a": "1", "__defaults": []}, {"a": "1", "own": "x"}, {"a": "1"}, ""],
        [{}, {"own": "x"}, null, ""],
        [{}, null, {}, ""],
        [{"a": "1"}, {"a": "1", "own": "x"}, {}, "labels.a"],
        [{"a": "1"}, {"a": "1", "own": "x"}, {"a": "1", "own": "y"}, "labels.own"],
        // The service changed or dropped what was written.
        [{"a": "1"}, {"a": "2"}, {"a": "1"}, "labels.a"],
        [{"a": "1"}, null, {"a": "1"}, "labels"],
        [{"A": "1"}, {"a": "1"}, {}, "labels.a"],
        // A map that is written for the first time is wanted exactly.
        [null, {"own": "x"}, {}, "labels.own"],
    ]);
    check("labels", rows);
    check("folded", json!([[{"A": "1"}, {"a": "1", "own": "x"}, {}, "folded.a"]]));
}

#[test]
fn an_element_that_the_service_added_moved_or_merged_is_no_change() {
    let rows = json!([
        [["a"], ["own", "a"], ["a"], ""],
        [["a"], ["own", "a", "more"], ["own", "a"], ""],
        [["b", "a"], ["a", "b"], ["b", "a"], ""],
        [["b", "a"], ["a", "b"], ["a", "b"], ""],
        [["a", "b", "a"], ["a", "b"], ["a", "b", "a"], ""],
        [["a", "b"], ["a", "b"], ["b", "a"], "names"],
        [["a", "b"], ["a", "b", "own"], ["a"], "names"],
        [["a", "b"], ["a", "own"], ["a", "b"], "names"],
        [["a", "b"], ["a", "respelled"], ["a"], "names"],
        [null, ["own"], [], "names"],
    ]);
    check("names", rows);
    check(
        "kept",
        json!([[["a"], ["a", "own"], ["a", "b"], "kept"], [["a"], ["a", "own"], ["b"], "kept!"]]),
    );
}

#[test]
fn a_removed_member_shows_wherever_its_element_is_stored() {
    let open = json!({"user": "u", "from": "any"});
    let plain = json!({"user": "u"});
    let other = json!({"user": "b"});
    check("rules", json!([[[open, other], [other, open], [plain, other], "rules[0].from"]]));
    check("rules", json!([[[plain, other], [other, open], [plain, other], ""]]));
    // Nothing says which stored element each input became.
    let written = json!([{"user": "B"}, {"user": "U", "from": "any"}]);
    check("pool", json!([[written, [open, other], [plain, other], "pool[0].from pool[1].from"]]));
}

#[test]
fn a_member_that_only_the_inputs_hold_is_compared_with_them() {
    let sent = |user: &str, sent: &str| json!({"user": user, "sent": sent});
    let written = json!([sent("a", "1"), sent("b", "2")]);
    let state = json!([{"user": "b"}, {"user": "a"}]);
    check("pool", json!([[written, state, written, ""]]));
    check("pool", json!([[written, state, [sent("a", "2"), sent("b", "2")], "pool[0].sent"]]));
    check("rule", json!([[sent("a", "1"), {"user": "a"}, {"user": "a"}, "rule.sent"]]));
    // Outputs that an older release wrote lack the field, and say nothing about it.
    for (wanted, expected) in [(json!("a"), ""), (json!("b"), "text"), (json!(null), "text")] {
        assert_eq!(
            changes_to(
                &TABLE,
                &with_inputs(json!({}), json!({"text": "a"})),
                json!({"text": wanted})
            ),
            expected
        );
    }
}

#[test]
fn inputs_that_cannot_be_read_excuse_nothing() {
    let cipher = json!({"$encrypted": "c"});
    for (field, state, wanted) in [
        ("rule", json!({"user": "u", "from": "any"}), json!({"user": "u"})),
        ("rules", json!([{"user": "u", "from": "any"}]), json!([{"user": "u"}])),
        ("labels", json!({"a": "1"}), json!({})),
        ("names", json!(["a"]), json!([])),
        ("text", json!("a"), json!(null)),
    ] {
        check(field, json!([[cipher, state, wanted, "secret-encrypted"]]));
        for unreadable in [unknown(), json!(7)] {
            let record = with_inputs(json!({field: state}), json!({field: unreadable}));
            assert_ne!(changes_to(&TABLE, &record, json!({field: wanted})), "", "{field}");
        }
    }
    check("rules", json!([[[cipher, {}], [{"from": "any"}, {}], [{}, {}], "secret-encrypted"]]));
}

#[test]
fn assets_references_and_bytes_compare_as_the_engine_compares_them() {
    let tagged = |tag: &str, members: Json| {
        with(members, |all| all["4dabf18193072939515e22adb298388d"] = json!(tag))
    };
    let asset = |members| tagged("c44067f5952c0a294b673a41bacd8c17", members);
    let reference = |id: Json, version: &str| {
        tagged(
            "5cf8f73096256a8f31e491e813e4eb8e",
            json!({"urn": "u", "id": id, "packageVersion": version}),
        )
    };
    let of_abc = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
    let stored = asset(json!({"hash": of_abc, "path": "a"}));
    for (old, new, expected) in [
        (stored.clone(), asset(json!({"hash": of_abc, "path": "b"})), ""),
        (stored.clone(), asset(json!({"text": "abc"})), ""),
        (stored.clone(), asset(json!({"hash": "0", "path": "a"})), "any"),
        (stored.clone(), asset(json!({"path": "a"})), "any"),
        (stored.clone(), json!({"hash": of_abc, "path": "a"}), "any"),
        (reference(json!("i"), "1"), reference(json!("i"), "2"), ""),
        (reference(json!("i"), "1"), reference(json!("j"), "1"), "any"),
        (reference(json!("i"), "1"), reference(unknown(), "1"), "any"),
    ] {
        assert_eq!(changes(&TABLE, json!({"any": old}), json!({"any": new})), expected, "{new}");
        let in_a_set = with_table(&[optional("any", Type::Set(&Type::Any))], |table| {
            changes(table, json!({"any": [old, 1]}), json!({"any": [1, new]}))
        });
        assert_eq!(in_a_set, expected, "{new}");
    }
    let bytes = |value: &str| tagged("803fd3297a5875dc03ca845dda5d2a98", json!({"value": value}));
    check(
        "text",
        json!([
            [bytes("/w=="), bytes("/w=="), bytes("/w=="), ""],
            [null, bytes("/w=="), bytes("/g=="), "text"]
        ]),
    );
}

fn rules() -> impl Strategy<Value = Vec<Json>> {
    let users = subsequence(Vec::from_iter(0..24), 1..24).prop_shuffle();
    let details = prop::collection::vec((any::<bool>(), subsequence(vec![1, 2, 3], 1..3)), 24);
    (users, details).prop_map(|(users, details)| {
        let rule = |(user, (is_open, ports)): (i32, (bool, Vec<i32>))| {
            json!({"user": format!("u{user}"), "from": is_open.then_some("any"), "ports": ports})
        };
        users.into_iter().zip(details).map(rule).collect()
    })
}

/// As a service stores them: backwards, with its own members and elements.
fn served(rules: &[Json]) -> Json {
    let serve = |rule: &Json| {
        let ports = [vec![json!(99)], rule["ports"].as_array().unwrap().clone()].concat();
        json!({"user": rule["user"], "from": rule["from"].as_str().unwrap_or("default"), "ports": ports})
    };
    rules.iter().rev().map(serve).chain([json!({"user": "own"})]).collect()
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn the_same_inputs_are_no_change_and_any_removal_is_one(rules in rules(), victim: prop::sample::Index) {
        for field in ["rules", "pool"] {
            let record = with_inputs(json!({field: served(&rules)}), json!({field: rules}));
            prop_assert_eq!(changes_to(&TABLE, &record, json!({field: rules})), "");

            let at = victim.index(rules.len());
            let edits = [
                with(rules.clone(), |rules| drop(rules.remove(at))),
                with(rules.clone(), |rules| rules[at]["from"] = json!(null)),
                with(rules.clone(), |rules| drop(rules[at]["ports"].as_array_mut().unwrap().pop())),
            ];
            for edited in edits.into_iter().filter(|edited| *edited != rules) {
                prop_assert_ne!(changes_to(&TABLE, &record, json!({field: edited})), "");
            }
        }
    }
}

#[test]
fn a_list_that_was_written_empty_excuses_nothing() {
    check("names", json!([[[], ["added"], [], "names"], [[], [], [], ""]]));
}
