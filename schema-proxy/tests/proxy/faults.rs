//! Children that misbehave, signals, and who may connect.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;
use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, STANDARD_NO_PAD};
use rcgen::{CertifiedKey, KeyPair};
use rustix::process::Signal;
use rustls::pki_types::PrivateKeyDer;
use tokio::io::AsyncReadExt;

use crate::session::Session;
use crate::support::fake::Fake;
use crate::support::toy::{self, SCHEMA};
use crate::support::wire::{field, last, text};
use crate::support::{Ran, eventually, example, is_running, send};

/// The child runs `script` in place of its handshake.
fn starting_with(script: &str, seconds: &str) -> Session {
    Session::start(
        Fake::new(toy::answer),
        "2.0.0",
        &[("FAKE_START", script), ("SCHEMA_PROXY_START_SECONDS", seconds)],
    )
}

#[track_caller]
fn fails_to_start(mut session: Session, cause: &str) -> Session {
    assert_eq!(session.first_line(), format!("schema-proxy: terraform-provider-toy {cause}"));
    assert_eq!(session.exit_code(), Some(1));
    session.leaves_nothing(&[]);
    session
}

#[test]
fn a_crash_at_the_start_shows_its_status_and_its_last_words() {
    let session = starting_with("echo 'panic: no luck' >&2; exit 2", "60");
    let session =
        fails_to_start(session, "ended (exit status: 2) before it answered the handshake");
    assert!(session.log().contains("panic: no luck"));
}

#[test]
fn a_silent_child_is_ended() {
    fails_to_start(starting_with(":", "1"), "did not answer the handshake within 1 s");
}

#[test]
fn a_wrong_handshake_is_refused_and_not_repeated() {
    for (line, cause) in [
        ("token=hunter2", "answered with something other than a gRPC plugin's handshake"),
        (
            "1|5|unix|$socket|netrpc|",
            "answered with something other than a gRPC plugin's handshake",
        ),
        ("1|7|unix|$socket|grpc|", "speaks neither plugin protocol 5 nor 6"),
        ("1|6|tcp|$socket|grpc|", "listens outside the private folder that it was given"),
        ("1|6|unix|$FAKE/socket|grpc|", "listens outside the private folder that it was given"),
        (
            "1|6|unix|$TMPDIR/../../socket|grpc|",
            "listens outside the private folder that it was given",
        ),
    ] {
        let session = fails_to_start(starting_with(&format!("echo \"{line}\""), "60"), cause);
        assert!(!session.log().contains("hunter2"));
    }
}

#[test]
fn a_proxy_that_is_terminated_while_it_waits_leaves_nothing() {
    let mut session = starting_with(":", "600");
    eventually("the child runs", || session.fake.pid().is_some());
    send(session.process.id(), Signal::TERM);
    assert_eq!(session.exit_code(), Some(1));
    session.leaves_nothing(&[]);
}

#[test]
fn a_later_crash_is_the_answer_to_every_call() {
    let mut session = Session::toy();
    session.call(SCHEMA, &[]).unwrap();
    let family = session.family();
    let child = session.fake.pid().unwrap();
    session.fake.crash(3);
    eventually("the child has ended", || !is_running(child));
    let cause = "terraform-provider-toy ended (exit status: 3)";
    eventually(cause, || {
        session.call("NotYetInvented", &[]).is_err_and(|status| status.message().ends_with(cause))
    });
    assert_eq!(session.call("NotYetInvented", &[]).unwrap_err().code(), tonic::Code::Unavailable);
    // Some engines take any other status for success, so the error is in the response, which holds
    // no state.
    for (method, tag) in [
        (SCHEMA, 4),
        ("ReadResource", 2),
        ("ImportResourceState", 2),
        (toy::PLAN, 4),
        (toy::APPLY, 3),
    ] {
        for type_name in ["toy_box", "toy_ball"] {
            let response = session.call(method, &field(1, type_name)).unwrap();
            let diagnostic = last(&response, tag);
            assert_eq!(
                (last(&diagnostic, 1), text(&diagnostic, 3)),
                (vec![1], cause.into()),
                "{method}"
            );
            assert_eq!(response, field(tag, diagnostic));
        }
    }
    assert!(text(&session.call("StopProvider", &[]).unwrap(), 1).ends_with(cause));
    assert!(text(&last(&session.call("CallFunction", &[]).unwrap(), 2), 1).ends_with(cause));
    _ = session.call_at("/plugin.GRPCController/Shutdown", &[]);
    assert_eq!(session.exit_code(), Some(0));
    session.leaves_nothing(&family);
}

#[test]
fn shutdown_reaches_the_child_and_leaves_nothing() {
    let mut session = Session::toy();
    let family = session.family();
    _ = session.call_at("/plugin.GRPCController/Shutdown", &[]);
    assert_eq!(session.exit_code(), Some(0));
    assert_eq!(session.fake.requests("Shutdown").len(), 1);
    session.leaves_nothing(&family);
}

#[test]
fn a_killed_proxy_leaves_nothing() {
    for signal in [Signal::KILL, Signal::TERM] {
        let mut session = Session::toy();
        let family = session.family();
        assert!(session.socket().exists());
        send(session.process.id(), signal);
        session.exit_code();
        session.leaves_nothing(&family);
    }
}

#[test]
fn a_proxy_that_is_killed_after_its_child_has_ended_leaves_nothing() {
    let mut session = Session::toy();
    let family = session.family();
    session.fake.crash(3);
    eventually("the proxy knows", || {
        text(&last(&session.call(SCHEMA, &[]).unwrap(), 4), 3).contains("ended")
    });
    session.process.kill().unwrap();
    session.leaves_nothing(&family);
}

#[test]
fn an_interrupt_reaches_the_child_and_ends_neither() {
    let session = Session::toy();
    session.call(SCHEMA, &[]).unwrap();
    // A shell misses a signal that comes just before its `read`.
    eventually("the child is interrupted", || {
        send(session.process.id(), Signal::INT);
        session.log().contains("the child is interrupted")
    });
    session.call("StopProvider", &[]).unwrap();
    assert_eq!(session.fake.requests("StopProvider").len(), 1);
}

#[test]
fn the_childs_output_and_log_are_passed_on() {
    let session = starting_with(
        "echo \"1|6|unix|$socket|grpc|\"; echo '[WARN] a log line' >&2; echo more",
        "60",
    );
    assert!(session.first_line().starts_with("1|6|unix|"));
    assert_eq!(session.next_line(), "more");
    assert_eq!(session.log(), "[WARN] a log line\n");
}

#[test]
fn both_sockets_are_in_a_private_folder() {
    let session = Session::toy();
    let folder = session.socket().parent().unwrap().to_owned();
    assert_eq!(folder.metadata().unwrap().permissions().mode() & 0o777, 0o700);
    assert!(folder.join("child").exists());
}

#[test]
fn only_the_engines_certificate_is_admitted() {
    let [engine, other] =
        [(); 2].map(|()| rcgen::generate_simple_self_signed(["localhost".to_owned()]).unwrap());
    let pem = format!(
        "-----BEGIN CERTIFICATE-----\n{}\n-----END CERTIFICATE-----\n",
        STANDARD.encode(engine.cert.der())
    );
    let session = Session::start(Fake::new(toy::answer), "2.0.0", &[("PLUGIN_CLIENT_CERT", &pem)]);
    let mut roots = rustls::RootCertStore::empty();
    roots
        .add(
            STANDARD_NO_PAD
                .decode(session.first_line().rsplit('|').next().unwrap())
                .unwrap()
                .into(),
        )
        .unwrap();

    let is_admitted = |identity: Option<&CertifiedKey<KeyPair>>| {
        let config = rustls::ClientConfig::builder_with_provider(
            rustls::crypto::aws_lc_rs::default_provider().into(),
        );
        let config = config
            .with_safe_default_protocol_versions()
            .unwrap()
            .with_root_certificates(roots.clone());
        let config = match identity {
            None => config.with_no_client_auth(),
            Some(CertifiedKey { cert, signing_key }) => {
                let key = PrivateKeyDer::Pkcs8(signing_key.serialize_der().into());
                config.with_client_auth_cert(vec![cert.der().clone()], key).unwrap()
            }
        };
        session
            .runtime
            .block_on(async {
                let stream = tokio::net::UnixStream::connect(session.socket()).await?;
                let connector = tokio_rustls::TlsConnector::from(Arc::new(config));
                // An HTTP/2 server speaks first.
                connector.connect("localhost".try_into().unwrap(), stream).await?.read_u8().await
            })
            .is_ok()
    };
    assert_eq!([Some(&other), None, Some(&engine)].map(is_admitted), [false, false, true]);
    assert_eq!(fs::read_to_string(session.fake.folder().join("certificate")).unwrap(), "\n");
}

#[test]
fn an_unreadable_certificate_never_means_plain_text() {
    let mut session =
        Session::start(Fake::new(toy::answer), "2.0.0", &[("PLUGIN_CLIENT_CERT", "nonsense")]);
    assert!(session.first_line().starts_with("schema-proxy: cannot read the engine's certificate"));
    assert_eq!(session.exit_code(), Some(1));
    session.leaves_nothing(&[]);
}

#[test]
fn a_proxy_out_of_its_place_says_so() {
    let program = || Command::new(example("toy_tables"));
    Ran::of(program().env_clear()).fails().says("this program is a plugin");
    Ran::of(program().env("TF_PLUGIN_MAGIC_COOKIE", "any")).fails().says("there is no provider in");
}
