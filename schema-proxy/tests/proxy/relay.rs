//! What no rule concerns comes out as it went in.

use bytes::Bytes;
use serde_json::json;
use tokio_stream::wrappers::UnboundedReceiverStream;
use tonic::{Code, Status};

use crate::session::{Session, change};
use crate::support::fake::{self, Fake};
use crate::support::toy::{
    self, APPLY, COMPUTED, OPTIONAL, PLAN, REQUIRED, SCHEMA, UPGRADE, VALIDATE, a_box,
};
use crate::support::wire::{all, field, last, number, text, value};

fn echo() -> Session {
    Session::of(|_, request| Ok(request.to_vec()))
}

#[test]
fn unknown_calls_and_resources_without_rules_pass_byte_for_byte() {
    let session = echo();
    let request = [field(1, "toy_ball"), field(2, "no value"), number(900, 7)].concat();
    for method in ["NotYetInvented", "ReadResource", VALIDATE, UPGRADE, PLAN, APPLY] {
        assert_eq!(session.call(method, &request).unwrap(), request, "{method}");
    }
    assert_eq!(session.call_at("/tfplugin7.Provider/Plan", b"\xff").unwrap(), b"\xff");
    assert!(session.fake.requests(SCHEMA).is_empty());
}

#[test]
fn large_messages_pass() {
    let session = echo();
    let request = [field(1, "toy_ball"), field(2, vec![7; 9 << 20])].concat();
    for method in ["ReadResource", PLAN] {
        assert!(session.call(method, &request).unwrap() == request, "{method}");
    }
}

#[test]
fn the_providers_status_passes() {
    let session = Session::of(|_, _| Err(Status::resource_exhausted("no more boxes")));
    for method in ["ReadResource", SCHEMA, PLAN] {
        let status = session.call(method, &field(1, "toy_box")).unwrap_err();
        assert_eq!((status.code(), status.message()), (Code::ResourceExhausted, "no more boxes"));
    }
}

#[test]
fn a_stream_passes_one_message_at_a_time_in_both_directions() {
    let session = echo();
    let channel = session.channel();
    let (sender, receiver) = tokio::sync::mpsc::unbounded_channel();
    session.runtime.block_on(async {
        let path = "/tfplugin6.Provider/WriteStateBytes";
        let mut answers =
            fake::open(channel, path, UnboundedReceiverStream::new(receiver)).await.unwrap();
        for word in ["one", "two", "three"] {
            sender.send(Bytes::from(word)).unwrap();
            assert_eq!(answers.message().await.unwrap().unwrap(), word);
        }
        drop(sender);
        assert_eq!(answers.message().await.unwrap(), None);
    });
}

#[test]
fn unknown_fields_survive_in_messages_that_a_rule_edits() {
    let session = Session::of(|method, request| {
        Ok([field(900, "answer"), toy::answer(method, request)?].concat())
    });
    let request =
        [field(901, "question"), change(&json!(null), &a_box(json!({})), &a_box(json!({})))]
            .concat();
    for method in [PLAN, APPLY] {
        let response = session.call(method, &request).unwrap();
        let sent = session.fake.requests(method).pop().unwrap();
        assert!(value(&sent, 4)["name"].is_string(), "{method} was not edited");
        assert_eq!((text(&sent, 901), text(&response, 900)), ("question".into(), "answer".into()));
    }
}

#[test]
fn the_schema_changes_only_in_the_field_that_may_now_be_left_out() {
    let name = [toy::attribute("name", "string", REQUIRED), field(900, "attribute")].concat();
    let size = toy::attribute("size", "number", REQUIRED);
    let block = [toy::block(&[name, size.clone()]), field(901, "block")].concat();
    let session =
        Session::of(move |_, _| Ok([toy::schema(&block), field(902, "response")].concat()));

    let response = session.call(SCHEMA, &[]).unwrap();
    let block = last(&last(&last(&response, 2), 2), 2);
    let [name, other] = &all(&block, 2)[..] else { panic!("not two attributes") };
    assert_eq!([REQUIRED, OPTIONAL, COMPUTED].map(|flag| last(name, flag)), [[0], [1], [1]]);
    assert_eq!(*other, size);
    assert_eq!(
        [text(name, 900), text(&block, 901), text(&response, 902)],
        ["attribute", "block", "response"]
    );
}

#[test]
fn the_proxy_speaks_the_childs_protocol() {
    let start = [("FAKE_START", "echo \"1|5|unix|$socket|grpc|\"")];
    assert!(
        Session::start(Fake::new(toy::answer), "2.0.0", &start)
            .first_line()
            .starts_with("1|5|unix|")
    );
    assert!(Session::toy().first_line().starts_with("1|6|unix|"));
}
