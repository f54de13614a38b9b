//! Hands the calls that rules may concern to the rules, and every other, streams too, straight to the provider.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use http::uri::PathAndQuery;
use tokio::sync::{Notify, watch};
use tonic::Status;
use tonic::body::Body;
use tonic::transport::{Channel, Endpoint};
use tower::ServiceExt;

use super::child::Handshake;
use super::codec::Raw;
use crate::rules::Rules;
use crate::wire::{Call, Protocol};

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

    pub(crate) async fn call(&self, call: Call, request: Bytes) -> Result<Bytes, Status> {
        match self.unary(call.path(self.protocol), request).await {
            // Only a status that the provider did not send has a source.
            Err(status) if std::error::Error::source(&status).is_some() => Err(self.lost(status.message()).await),
            outcome => outcome,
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

    /// The engine shows the message of this code, and hides that of `unavailable`.
    async fn lost(&self, cause: &str) -> Status {
        let mut fate = self.fate.clone();
        _ = tokio::time::timeout(LAST_WORDS, async { fate.wait_for(Option::is_some).await.is_ok() }).await;
        let fate = fate.borrow().clone().unwrap_or_else(|| format!("the provider does not answer: {cause}"));
        Status::internal(format!("schema-proxy: {fate}"))
    }
}

pub(super) async fn answer(
    request: http::Request<Body>,
    rules: Arc<Rules>,
    upstream: Upstream,
    done: Arc<Notify>,
) -> Result<http::Response<Body>, Infallible> {
    let path = request.uri().path();
    let call = Call::at(path, upstream.protocol).filter(|_| rules.has_any());
    if call.is_none() && path != SHUTDOWN {
        return Ok(match upstream.channel.clone().oneshot(request).await {
            Ok(response) => response,
            Err(error) => upstream.lost(&error.to_string()).await.into_http(),
        });
    }
    let handler = tower::service_fn(move |request: tonic::Request<Bytes>| {
        let (rules, done) = (rules.clone(), done.clone());
        async move {
            let Some(call) = call else {
                done.notify_one();
                return Ok(tonic::Response::new(Bytes::new()));
            };
            rules.answer(call, request.into_inner()).await.map(tonic::Response::new)
        }
    });
    Ok(tonic::server::Grpc::new(Raw).max_decoding_message_size(LARGEST_MESSAGE).unary(handler, request).await)
}
