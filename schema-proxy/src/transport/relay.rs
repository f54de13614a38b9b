//! Hands the calls that rules may concern to the rules, and every other, streams too, straight to the provider.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use http::uri::PathAndQuery;
use http_body::Body as _;
use http_body_util::BodyExt;
use tokio::sync::{Notify, watch};
use tonic::Status;
use tonic::body::Body;
use tonic::transport::{Channel, Endpoint};
use tower::ServiceExt;

use super::child::Handshake;
use super::codec::Raw;
use crate::rules::Rules;
use crate::wire::failure::ErrorField;
use crate::wire::{Call, Fault, Protocol};

const SHUTDOWN: &str = "/plugin.GRPCController/Shutdown";
/// The most that a gRPC message can have. The usual limit is less than a large provider's schema.
const LARGEST_MESSAGE: usize = i32::MAX as usize;
/// How long after a broken connection the provider's exit may still be on its way.
const LAST_WORDS: Duration = Duration::from_millis(500);

/// The real provider.
#[derive(Clone)]
pub(crate) struct Upstream {
    pub(crate) protocol: Protocol,
    channel: Channel,
    /// How it ended, once it has.
    fate: watch::Receiver<Option<String>>,
}

impl Upstream {
    pub(super) async fn connect(
        handshake: &Handshake,
        fate: watch::Receiver<Option<String>>,
    ) -> Result<Upstream, String> {
        let failed = |error| format!("cannot connect to the provider: {error}");
        let endpoint = Endpoint::from_shared(format!("unix://{}", handshake.socket.display())).map_err(failed)?;
        Ok(Upstream { protocol: handshake.protocol, channel: endpoint.connect().await.map_err(failed)?, fate })
    }

    pub(crate) async fn call(&self, call: Call, request: Bytes) -> Result<Bytes, Fault> {
        match self.unary(call.path(self.protocol), request).await {
            Ok(response) => Ok(response),
            // Only a status that the provider did not send has a source.
            Err(status) if std::error::Error::source(&status).is_some() => {
                Err(Fault::Proxy(self.why_lost(status.message()).await))
            }
            Err(status) => Err(Fault::Provider(status)),
        }
    }

    /// Passes a call on as it is. `Err` says what became of the provider.
    ///
    /// The provider may die half-way through a response, so one that `is_single` is read to its end first.
    async fn forward(&self, request: http::Request<Body>, is_single: bool) -> Result<http::Response<Body>, String> {
        let (head, body) = match self.channel.clone().oneshot(request).await {
            Ok(response) if !is_single || response.body().is_end_stream() => return Ok(response),
            Ok(response) => response.into_parts(),
            Err(error) => return Err(self.why_lost(&error.to_string()).await),
        };
        match body.collect().await {
            Ok(whole) => Ok(http::Response::from_parts(head, Body::new(whole))),
            Err(status) => Err(self.why_lost(status.message()).await),
        }
    }

    async fn unary(&self, path: &'static str, request: Bytes) -> Result<Bytes, Status> {
        let mut client = tonic::client::Grpc::new(self.channel.clone()).max_decoding_message_size(LARGEST_MESSAGE);
        client.ready().await.map_err(|error| Status::from_error(error.into()))?;
        Ok(client.unary(tonic::Request::new(request), PathAndQuery::from_static(path), Raw).await?.into_inner())
    }

    /// The provider may close the connection before it answers.
    pub(super) async fn shut_down(&self) {
        _ = self.unary(SHUTDOWN, Bytes::new()).await;
    }

    async fn why_lost(&self, cause: &str) -> String {
        let mut fate = self.fate.clone();
        _ = tokio::time::timeout(LAST_WORDS, async { fate.wait_for(Option::is_some).await.is_ok() }).await;
        fate.borrow().clone().unwrap_or_else(|| format!("the provider does not answer: {cause}"))
    }
}

pub(super) async fn answer(
    request: http::Request<Body>,
    rules: Arc<Rules>,
    upstream: Upstream,
    done: Arc<Notify>,
) -> Result<http::Response<Body>, Infallible> {
    let path = request.uri().path();
    let errors = ErrorField::of(path);
    if path == SHUTDOWN {
        done.notify_one();
        return Ok(respond(Ok(Bytes::new())).await);
    }
    let Some(call) = Call::at(path, upstream.protocol).filter(|_| rules.has_any()) else {
        return Ok(match upstream.forward(request, errors.is_some()).await {
            Ok(response) => response,
            Err(cause) => respond(failure(errors, &cause)).await,
        });
    };
    let handler = tower::service_fn(move |request: tonic::Request<Bytes>| {
        let rules = rules.clone();
        async move {
            let response = match rules.answer(call, request.into_inner()).await {
                Ok(response) => response,
                Err(Fault::Provider(status)) => return Err(status),
                Err(Fault::Proxy(cause)) => failure(errors, &cause)?,
            };
            Ok(tonic::Response::new(response))
        }
    });
    Ok(tonic::server::Grpc::new(Raw).max_decoding_message_size(LARGEST_MESSAGE).unary(handler, request).await)
}

/// Where the response's form is not known, this is the one status that no engine takes for success.
fn failure(errors: Option<ErrorField>, cause: &str) -> Result<Bytes, Status> {
    errors.map(|field| field.response(cause)).ok_or_else(|| Status::unavailable(format!("schema-proxy: {cause}")))
}

/// The response to a call whose request is of no more use.
async fn respond(outcome: Result<Bytes, Status>) -> http::Response<Body> {
    let handler = tower::service_fn(move |_| std::future::ready(outcome.clone().map(tonic::Response::new)));
    tonic::server::Grpc::new(Raw).client_streaming(handler, http::Request::new(Body::empty())).await
}
