//! The rules, call by call, against providers that no real one resembles closely enough.

use std::sync::{Arc, Barrier};

use serde_json::{Value, json};

use crate::session::{Session, change};
use crate::support::eventually;
use crate::support::fake::Fake;
use crate::support::toy::{self, APPLY, OPTIONAL, PLAN, SCHEMA, UPGRADE, VALIDATE, a_box};
use crate::support::wire::{UNKNOWN, all, dynamic, field, last, number, text, value};

/// The SHA-1 of `key`.
const DIGEST: &str = "a62f2225bf70bfaccbc7f1ef2a397836717377de";

fn named(mut members: Value) -> Value {
    members["name"] = "a".into();
    a_box(members)
}

/// The planned state, and the fields that force a replacement.
fn plan(session: &Session, prior: Value, config: Value) -> (Value, Vec<String>) {
    let response =
        session.call(PLAN, &change(&named(prior), &named(config.clone()), &named(config))).unwrap();
    let mut replacing: Vec<_> =
        all(&response, 2).iter().map(|path| text(&last(path, 1), 1)).collect();
    replacing.dedup();
    (value(&response, 1), replacing)
}

fn upgrade(session: &Session, version: u64, state: Value) -> Vec<u8> {
    session
        .call(
            UPGRADE,
            &[field(1, "toy_box"), number(2, version), field(3, field(1, state.to_string()))]
                .concat(),
        )
        .unwrap()
}

fn warnings(session: &Session) -> String {
    let response = session
        .call(VALIDATE, &[field(1, "toy_box"), dynamic(2, &named(json!({})))].concat())
        .unwrap();
    all(&response, 1).iter().map(|diagnostic| text(diagnostic, 3)).collect()
}

/// A provider that plans as the toy does, once `edit` has seen the proposed state.
fn planning(edit: fn(&mut Value)) -> Session {
    Session::of(move |method, request| match method {
        PLAN => {
            let mut planned = value(request, 3);
            edit(&mut planned);
            Ok(toy::planning(request, planned))
        }
        _ => toy::answer(method, request),
    })
}

#[test]
fn the_provider_is_asked_again_only_for_a_change_that_a_rule_says_is_none() {
    for (colour, planned, asked) in
        [("red", "red", 1), ("blue", "blue", 1), (UNKNOWN, UNKNOWN, 1), ("RED", "red", 2)]
    {
        let session = Session::toy();
        let (state, replacing) =
            plan(&session, json!({"colour": "red"}), json!({"colour": colour}));
        assert_eq!(
            (state["colour"].as_str(), replacing.is_empty()),
            (Some(planned), planned == "red")
        );
        assert_eq!(session.fake.requests(PLAN).len(), asked);
    }
}

#[test]
fn a_real_change_beside_a_respelling_shows() {
    let session = Session::toy();
    let parts =
        |label, count| json!([{"label": "lid", "count": 1}, {"label": label, "count": count}]);
    let (state, replacing) =
        plan(&session, json!({"parts": parts("nut", 1)}), json!({"parts": parts("NUT", 2)}));
    assert_eq!((&state["parts"], replacing), (&parts("nut", 2), vec!["parts".into()]));
    let (state, replacing) =
        plan(&session, json!({"spares": parts("nut", 1)}), json!({"spares": parts("NUT", 2)}));
    assert_eq!((&state["spares"], replacing), (&parts("nut", 2), vec!["spares".into()]));
    let (state, replacing) =
        plan(&session, json!({"spares": parts("nut", 1)}), json!({"spares": parts("NUT", 1)}));
    assert_eq!((&state["spares"], replacing), (&parts("nut", 1), vec![]));
}

#[test]
fn a_default_that_the_tables_do_not_know_is_neither_hidden_nor_forced() {
    let session = planning(|planned| {
        if planned["note"].is_null() {
            planned["note"] = "fragile".into();
        }
    });
    let note = |prior, config| {
        let (state, _) = plan(
            &session,
            json!({"note": prior, "colour": "red"}),
            json!({"note": config, "colour": "RED"}),
        );
        assert_eq!(state["colour"], "red");
        state["note"].clone()
    };
    assert_eq!(note(json!(""), json!(null)), "fragile");
    assert_eq!(note(json!(null), json!("")), "");
}

#[test]
fn a_provider_that_refuses_the_stored_spelling_gets_the_users() {
    let session = Session::of(|method, request| match method {
        PLAN if value(request, 4)["colour"] == "red" => Ok(toy::error(4, "Capitals only")),
        _ => toy::answer(method, request),
    });
    assert_eq!(
        plan(&session, json!({"colour": "red"}), json!({"colour": "RED"})).0["colour"],
        "RED"
    );
}

#[test]
fn a_digest_is_known_after_the_guard_of_its_upgrade_has_lapsed() {
    let session = Session::toy();
    assert_eq!(
        plan(&session, json!({"key": DIGEST}), json!({"key": "key"})),
        (named(json!({"key": DIGEST})), vec![])
    );
    for other in ["another key", UNKNOWN] {
        assert_eq!(plan(&session, json!({"key": DIGEST}), json!({"key": other})).1, ["key"]);
    }
}

#[test]
fn a_name_that_gives_way_to_a_conflicting_field_is_removed() {
    // The engine proposes the stored name, since the proxy has told it that the field is computed.
    let config = a_box(json!({"prefix": "p"}));
    let proposed = named(json!({"prefix": "p"}));
    let response =
        Session::toy().call(PLAN, &change(&named(json!({})), &proposed, &config)).unwrap();
    assert_eq!(value(&response, 1), config);
}

#[test]
fn a_drawn_name_that_the_provider_refuses_creates_nothing() {
    let session = Session::of(|method, request| match method {
        VALIDATE => Ok(toy::error(1, "Bad name")),
        _ => toy::answer(method, request),
    });
    let response = session
        .call(APPLY, &change(&json!(null), &a_box(json!({"name": UNKNOWN})), &a_box(json!({}))))
        .unwrap();
    assert_eq!(
        (value(&response, 1), text(&last(&response, 3), 2)),
        (json!(null), "Bad name".into())
    );
    assert!(session.fake.requests(APPLY).is_empty());
}

#[test]
fn the_providers_upgrader_sees_the_stored_state_and_the_steps_follow() {
    let session = Session::toy();
    let stored = json!({"name": "a", "color": "red"});
    assert_eq!(value(&upgrade(&session, 0, stored.clone()), 1), named(json!({"colour": "red"})));
    let requests = session.fake.requests(UPGRADE);
    assert_eq!(requests.iter().map(|request| last(request, 2)).collect::<Vec<_>>(), [[0], [1]]);
    assert_eq!(text(&last(&requests[0], 3), 1), stored.to_string());
}

#[test]
fn a_refused_upgrade_gives_no_state_and_shows_no_secret() {
    let session = Session::toy();
    let response = upgrade(&session, 1, json!({"password": "hunter2", "key": "hunter3"}));
    assert!(all(&response, 1).is_empty());
    assert_eq!(text(&last(&response, 2), 2), "schema-proxy cannot upgrade the stored state");
    assert!(!String::from_utf8_lossy(&response).contains("hunter") && session.log().is_empty());
}

#[test]
fn a_rule_for_a_field_of_another_type_is_skipped_with_a_warning() {
    assert_eq!(warnings(&Session::toy()), "");
    let session = Session::of(|method, request| match method {
        SCHEMA => {
            let mut attributes = toy::attributes();
            attributes[0] = toy::attribute("colour", "dynamic", OPTIONAL);
            Ok(toy::schema(&toy::block(&attributes)))
        }
        _ => toy::answer(method, request),
    });
    assert!(warnings(&session).contains("those on colour"));
    assert_eq!(plan(&session, json!({"colour": "red"}), json!({"colour": "RED"})).1, ["colour"]);
}

#[test]
fn a_release_of_an_earlier_series_is_not_upgraded() {
    let session = Session::start(Fake::new(toy::answer), "1.9.0", &[]);
    assert!(warnings(&session).contains("an upgrade"));
    assert_eq!(value(&upgrade(&session, 1, json!({"password": "p"})), 1)["key"], json!(null));
}

fn create(name: &str) -> Vec<u8> {
    change(&json!(null), &a_box(json!({"name": name})), &a_box(json!({"name": name})))
}

fn delete(name: &str) -> Vec<u8> {
    change(&a_box(json!({"name": name})), &json!(null), &json!(null))
}

#[test]
fn only_the_delete_of_what_was_written_is_skipped() {
    let session = Session::of(|method, request| match method {
        APPLY if value(request, 3)["name"] == "failed" => {
            Ok([dynamic(1, &value(request, 3)), toy::error(3, "No")].concat())
        }
        _ => toy::answer(method, request),
    });
    for request in [delete("a"), create("a"), create("failed"), delete("A")] {
        session.call(APPLY, &request).unwrap();
        assert_eq!(session.fake.requests(APPLY).pop().unwrap(), request);
    }
    let response = session.call(APPLY, &delete("a")).unwrap();
    assert_eq!(
        (value(&response, 1), text(&last(&response, 3), 2)),
        (json!(null), "schema-proxy skips a delete".into())
    );
    // That create may have got half-way.
    let response = session.call(APPLY, &delete("failed")).unwrap();
    assert!(text(&last(&response, 3), 3).contains("this delete may hit the toy_box"));
    assert_eq!(session.fake.requests(APPLY).len(), 4);
}

#[test]
fn a_delete_waits_for_a_write_that_is_under_way() {
    let gate = Arc::new(Barrier::new(2));
    let held = gate.clone();
    let session = Session::of(move |method, request| {
        if method == APPLY && !value(request, 3).is_null() {
            held.wait();
        }
        toy::answer(method, request)
    });
    std::thread::scope(|scope| {
        scope.spawn(|| session.call(APPLY, &create("a")).unwrap());
        eventually("the create is under way", || session.fake.requests(APPLY).len() == 1);
        scope.spawn(|| session.call(APPLY, &delete("a")).unwrap());
        // Other calls go on meanwhile, and give the delete time to arrive.
        (0..20).for_each(|_| drop(session.call("StopProvider", &[]).unwrap()));
        gate.wait();
    });
    assert_eq!(session.fake.requests(APPLY), [create("a")]);
}

#[test]
fn a_drawn_name_is_validated_with_the_engines_own_capabilities() {
    let session = Session::toy();
    let capabilities = [number(2, 1), number(4, 1), number(900, 1)].concat();
    let config = a_box(json!({}));
    session
        .call(
            VALIDATE,
            &[field(1, "toy_box"), dynamic(2, &config), field(3, &capabilities)].concat(),
        )
        .unwrap();
    session.call(APPLY, &change(&json!(null), &a_box(json!({"name": UNKNOWN})), &config)).unwrap();
    let sent: Vec<_> =
        session.fake.requests(VALIDATE).iter().map(|request| last(request, 3)).collect();
    assert_eq!(sent, [capabilities.clone(), capabilities]);
}
