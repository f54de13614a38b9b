//! What passes between an engine and a Pulumi plugin, and what must not pass unread.
#![cfg(unix)]

use std::convert::Infallible;
use std::sync::Arc;

use bytes::Bytes;
use schema_plugin::codec::Raw;
use schema_plugin::connection::Connection;
use schema_plugin::launch::listen;
use schema_plugin::pulumi::relay::{self, Handler};
use schema_plugin::pulumi::{Call, plugin};
use schema_plugin::wire::Fault;
use tokio::sync::watch;
use tonic::transport::server::TcpIncoming;
use tonic::{Code, Status};

struct Marking {
    plugin: Connection,
    has_rules: bool,
}

impl Handler for Marking {
    async fn answer(&self, call: Call, request: Bytes) -> Result<Bytes, Fault> {
        self.plugin.call(call.path(), [&request[..], b" read"].concat().into()).await
    }

    async fn insists_on(&self, _: Call) -> bool {
        self.has_rules
    }
}

/// The engine's end. The plugin echoes each request, but fails one that starts with `fail`, with it
/// as the details.
async fn connect(has_rules: bool) -> Connection {
    let (listener, port) = listen().await.unwrap();
    let service = tower::service_fn(|request: http::Request<tonic::body::Body>| async {
        let echo = tower::service_fn(|request: tonic::Request<Bytes>| async {
            match request.into_inner() {
                text if text.starts_with(b"fail") => {
                    Err(Status::with_details(Code::Aborted, "no", text))
                }
                text => Ok(tonic::Response::new(text)),
            }
        });
        Ok::<_, Infallible>(tonic::server::Grpc::new(Raw).unary(echo, request).await)
    });
    tokio::spawn(
        tonic::transport::Server::builder()
            .serve_with_incoming(service, TcpIncoming::from(listener)),
    );
    let plugin = plugin::connect(port, watch::channel(None).1).await.unwrap();
    let (listener, port) = listen().await.unwrap();
    tokio::spawn(relay::serve(listener, plugin.clone(), Arc::new(Marking { plugin, has_rules })));
    plugin::connect(port, watch::channel(None).1).await.unwrap()
}

async fn status(engine: &Connection, path: &'static str, request: Bytes) -> Status {
    match engine.call(path, request).await {
        Err(Fault::Provider(status)) => status,
        other => panic!("{path}: {other:?}"),
    }
}

#[tokio::test]
async fn only_the_known_calls_are_read() {
    let engine = connect(true).await;
    assert_eq!(engine.call(Call::Check.path(), "a".into()).await.unwrap(), "a read");
    for path in [
        "/grpc.health.v1.Health/Check",
        "/pulumirpc.ResourceProvider/CheckConfig2",
        "/pulumirpc.ResourceProvider/Sing",
    ] {
        assert_eq!(engine.call(path, "a".into()).await.unwrap(), "a");
    }
}

#[tokio::test]
async fn a_later_form_of_a_call_does_not_pass_the_rules_by() {
    let later = "/pulumirpc.ResourceProvider/Delete2";
    assert_eq!(status(&connect(true).await, later, "a".into()).await.code(), Code::Unimplemented);
    assert_eq!(connect(false).await.call(later, "a".into()).await.unwrap(), "a");
}

#[tokio::test]
async fn a_large_error_arrives_whole() {
    let engine = connect(true).await;
    let request = Bytes::from("fail".repeat(250_000));
    for path in [Call::Create.path(), "/pulumirpc.ResourceProvider/Construct"] {
        let status = status(&engine, path, request.clone()).await;
        assert!(status.code() == Code::Aborted && status.details().starts_with(&request), "{path}");
    }
}
