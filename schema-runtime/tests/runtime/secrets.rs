//! Secrets compare by content, and appear in no output, error or `Debug` text.

use proptest::prelude::*;
use proptest::sample::select;
use schema_runtime::table::*;
use schema_runtime::{Document, Occasion};
use serde_json::json;

use crate::support::*;

const CANARY: &str = "hunter2";

static LOGIN: Block =
    Block::new(&[optional("password", Type::String).sensitive(), optional("user", Type::String)]);
static FIELDS: Block = Block::new(&[
    optional("built", Type::String),
    optional("free", Type::Any).insensitive(&[Kind::KeyCase]),
    optional("key", Type::String).replaces(),
    optional("logins", Type::Set(&Type::Block(&LOGIN))),
    optional("once", Type::String).write_only(),
    optional("token", Type::String).sensitive().insensitive(&[Kind::Json]).replaces(),
    optional("unmarked_now", Type::String),
]);
static TABLE: Resource = Resource::new("t", &FIELDS)
    .identity(&["key"])
    .replacement_known()
    .also_secret(&["old_pin", "unmarked_now"])
    .constraints(&[Constraint::Conflict("once", "unmarked_now")])
    .upgrades(&[
        Upgrade::new(Guard::Always, &[Step::Convert("old_pin", Type::Number)]),
        Upgrade::new(
            Guard::Present("old_token"),
            &[Step::Rename("old_token", "token"), Step::Template("built", "{token}")],
        ),
    ]);

#[track_caller]
fn assert_hidden(printed: &impl std::fmt::Debug) {
    let text = format!("{printed:?}");
    assert!(!text.to_lowercase().contains(CANARY), "{text}");
}

/// One member that holds the canary where it is secret, well typed or not.
fn member() -> impl Strategy<Value = (&'static str, Json)> {
    select(&["", "-other"]).prop_flat_map(|ending| {
        let text = format!("{CANARY}{ending}");
        select(vec![
            ("token", json!(text)),
            ("token", json!([text])),
            ("once", json!(text)),
            ("unmarked_now", json!(text)),
            ("old_pin", json!(text)),
            ("key", json!({"$secret": text})),
            ("free", json!({"$secret": {&text: text}})),
            ("free", json!({"k": [{"$secret": text}]})),
            ("logins", json!([{"user": "u", "password": text}])),
            ("logins", json!({"password": text})),
            ("logins", json!({"$secret": [{"user": text}]})),
            ("logins", json!({"$secret": [{&text: 1}]})),
        ])
    })
}

fn members() -> impl Strategy<Value = Json> {
    prop::collection::vec(member(), 0..3).prop_map(|members| members.into_iter().collect())
}

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn nothing_prints_a_secret(state in members(), inputs in members(), name in select(&["a", "b"]), tainted: bool) {
        let settings = map(&json!({"credentials": CANARY}));
        let old = with(stored("a", state), |old| (old.tainted, old.scope) = (tainted, settings.clone()));
        let new = with(desired(name, inputs), |new| new.scope = settings);
let upgraded = TABLE.upgrade(&old);
let prepared = TABLE.prepare(&new, Occasion::Create, &seed());
        assert_hidden(&(&old, &new, &upgraded, &prepared));
        if let (Ok(upgraded), Ok(prepared)) = (upgraded, prepared) {
            assert_hidden(&(TABLE.diff(&upgraded, &prepared), TABLE.stored_identity(&upgraded)));
        }
        assert_hidden(&plan_for(&TABLE.soft_delete(), &[old], std::slice::from_ref(&new)));
        assert_hidden(&plan_for(&TABLE, &[], &[new.clone(), with(new, |twin| twin.name = "twin".into())]));
    }
}

#[test]
fn a_secret_compares_by_content() {
    for (old, new, expected) in [
        (json!({"$secret": "a"}), json!("a"), ""),
        (json!({"$secret": "a"}), json!({"$secret": "b"}), "free"),
        (json!({"$secret": {"k": 1}}), json!({"k": 2}), "free"),
        (json!({"$encrypted": "c"}), json!("a"), "secret-encrypted"),
        (json!({"$encrypted": "c"}), json!({"$encrypted": "c"}), "secret-encrypted"),
        (json!({"$encrypted": "c"}), json!(null), "free"),
    ] {
        assert_eq!(
            changes(&TABLE, json!({"free": old}), json!({"free": new})),
            expected,
            "{old} -> {new}"
        );
    }
    let plan = plan_for(&TABLE, &[stored("a", json!({"key": {"$encrypted": "c"}}))], &[]);
    assert!(plan.failed() && plan.problems[0].to_string().contains("--show-secrets"));
}

#[test]
fn a_mark_on_one_side_hides_the_other() {
    let plain = json!({"key": "x", "free": {"K": CANARY}});
    let marked = json!({"key": "x", "free": {"k": {"$secret": "b"}}});
    assert_hidden(&plan_for(
        &TABLE,
        &[stored("a", plain.clone())],
        &[desired("a", marked.clone())],
    ));
    assert_hidden(&plan_for(
        &TABLE,
        &[stored("a", marked.clone())],
        &[desired("b", plain.clone())],
    ));
    assert_hidden(&plan_for(&TABLE, &[with_inputs(plain, marked)], &[]));
}

#[test]
fn a_record_that_makes_way_hides_what_its_successor_marks() {
    let new = [desired("a", json!({"key": "x", "free": {"$secret": CANARY}}))];
    let old = stored("a", json!({"key": "x", "free": CANARY}));
    let retained = with(old.clone(), |old| (old.retained, old.tainted) = (true, true));
    for (old, expected) in [
        (retained, "forget a, create a"),
        (with(old, |old| old.deposed = true), "delete a, create a"),
    ] {
        let plan = plan_for(&TABLE, &[old], &new);
        assert_eq!(outline(&plan), expected);
        assert_hidden(&plan);
    }
}

#[test]
fn what_a_step_builds_from_a_secret_is_secret() {
    let upgraded = TABLE.upgrade(&stored("a", json!({"old_token": CANARY}))).unwrap();
    assert_eq!(
        json_of(&upgraded.state),
        json!({"built": {"$secret": CANARY}, "token": {"$secret": CANARY}})
    );

    static COPYING: Resource =
        TABLE.upgrades(&[Upgrade::new(Guard::Always, &[Step::Template("built", "{free}")])]);
    assert_hidden(
        &COPYING
            .upgrade(&with_inputs(json!({"free": CANARY}), json!({"free": {"$secret": CANARY}})))
            .unwrap(),
    );
}

#[test]
fn a_document_error_quotes_no_value() {
    for text in [
        r#"{"resources": "hunter2"}"#,
        r#"{"resources": [{"type": "t", "name": "a", "values": "hunter2"}]}"#,
        r#"{"resources": [{"type": "t", "name": "a", "schema_version": "hunter2"}]}"#,
        r#"{"resources": [hunter2]}"#,
        r#"{"resources": ["hunter2\ud800"]}"#,
    ] {
        assert_hidden(&Document::parse(text).unwrap_err());
    }
}

#[test]
fn a_name_that_is_kept_from_a_secret_block_stays_secret() {
    static PART: Block = Block::new(&[optional("name", Type::String).autoname(&[])]);
    with_table(&[optional("parts", Type::List(&Type::Block(&PART)))], |table| {
        for parts in
            [json!({"$secret": [{"name": "hush"}]}), json!([{"$secret": {"name": "hush"}}])]
        {
            let state = table.upgrade(&stored("a", json!({"parts": parts}))).unwrap();
            let occasion = schema_runtime::Occasion::Update(&state);
            let prepared =
                table.prepare(&desired("a", json!({"parts": [{}]})), occasion, &seed()).unwrap();
            assert_eq!(
                json_of(&prepared.inputs),
                json!({"parts": [{"name": {"$secret": "hush"}}]})
            );
            assert!(!format!("{prepared:?}").contains("hush"));
        }
    });
}

#[test]
fn an_escaped_copy_is_hidden_in_its_own_resource_and_in_any_other() {
    let secret = format!("{CANARY} \"<a>\"\nand more");
    let in_json = json!({"key": secret}).to_string();
    let in_url = format!("db://user:{CANARY}%20%22%3Ca%3E%22%0Aand%20more@host");
    let for_html = in_json.replace('<', "\\u003c").replace('>', "\\u003e");
    with_table(&[optional("note", Type::String), optional("word", Type::String)], |table| {
        for copy in [&in_json, &json!([in_json]).to_string(), &in_url, &for_html] {
            let own = vec![stored("a", json!({"note": copy, "word": {"$secret": secret}}))];
            let skipped = schema_runtime::Stored::new(
                "other",
                "b",
                map(&json!({"word": {"$secret": secret}})),
            );
            for records in [own, vec![stored("a", json!({"note": copy})), skipped]] {
                let provider = Provider::new("p", "1", std::slice::from_ref(&table));
                let plan = schema_runtime::plan(&[&provider], &records, &[], &Default::default());
                assert_eq!(plan.steps.len(), 1);
                assert_hidden(&plan);
            }
        }
    });
}
