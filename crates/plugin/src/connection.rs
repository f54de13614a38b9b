//! A gRPC connection to a process that may die.

use std::time::Duration;

use bytes::Bytes;
use http::uri::PathAndQuery;
use http_body::Body as _;
use http_body_util::{BodyExt, Full};
use tokio::sync::watch;
use tonic::Status;
use tonic::body::Body;
use tonic::transport::{Channel, Endpoint};
use tower::{BoxError, ServiceExt};

use crate::codec::{LARGEST_MESSAGE, Raw};
use crate::error::{StartError, cannot};
use crate::wire::Fault;

/// An error travels in headers, and under Pulumi it may hold all of a half-created object.
const LARGEST_HEADERS: u32 = 1 << 28;
/// How long after a broken connection the provider's exit may still be on its way.
const LAST_WORDS: Duration = Duration::from_millis(500);

/// How the process ended, once it has.
pub type Ending = watch::Receiver<Option<String>>;

/// What has become of a provider that gives no answer.
#[derive(Debug, thiserror::Error)]
pub enum Lost {
    #[error("{0}")]
    Ended(String),
    #[error("the provider does not answer: {0}")]
    Silent(String),
}

#[derive(Clone)]
pub struct Connection {
    channel: Channel,
    ending: Ending,
}

impl Connection {
    pub async fn open(address: String, ending: Ending) -> Result<Connection, StartError> {
        let failed = || cannot("connect to the provider");
        let endpoint = Endpoint::from_shared(address)
            .map_err(failed())?
            .http2_max_header_list_size(LARGEST_HEADERS);
        Ok(Connection { channel: endpoint.connect().await.map_err(failed())?, ending })
    }

    pub fn has_ended(&self) -> bool {
        self.ending.borrow().is_some()
    }

    pub async fn call(&self, path: &'static str, request: Bytes) -> Result<Bytes, Fault> {
        match self.unary(path, request).await {
            Ok(response) => Ok(response),
            // Only a status that the provider did not send has a source.
            Err(status) if std::error::Error::source(&status).is_some() => {
                Err(Fault::Proxy(self.why_lost(status.message()).await.to_string()))
            }
            Err(status) => Err(Fault::Provider(status)),
        }
    }

    /// Passes a call on as it is.
    ///
    /// The provider may die half-way through a response, so one that `is_single` is read to its end
    /// first.
    pub async fn forward(
        &self,
        request: http::Request<Body>,
        is_single: bool,
    ) -> Result<http::Response<Body>, Lost> {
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

    pub(crate) async fn unary(&self, path: &'static str, request: Bytes) -> Result<Bytes, Status> {
        let service = tower::service_fn(|request| send_whole(self.channel.clone(), request));
        let mut client =
            tonic::client::Grpc::new(service).max_decoding_message_size(LARGEST_MESSAGE);
        Ok(client
            .unary(tonic::Request::new(request), PathAndQuery::from_static(path), Raw)
            .await?
            .into_inner())
    }

    /// Reads a stream to its end, and drops it.
    pub(crate) async fn drain(self, path: &'static str) -> Result<(), Status> {
        let mut client = tonic::client::Grpc::new(self.channel);
        client.ready().await.map_err(|error| Status::from_error(error.into()))?;
        let path = PathAndQuery::from_static(path);
        let mut output = client
            .server_streaming(tonic::Request::new(Bytes::new()), path, Raw)
            .await?
            .into_inner();
        while output.message().await?.is_some() {}
        Ok(())
    }

    async fn why_lost(&self, cause: &str) -> Lost {
        let mut ending = self.ending.clone();
        _ = tokio::time::timeout(LAST_WORDS, async {
            ending.wait_for(Option::is_some).await.is_ok()
        })
        .await;
        ending.borrow().clone().map_or_else(|| Lost::Silent(cause.to_owned()), Lost::Ended)
    }
}

/// A body of known length ends with its data. A stream's end takes another write, which wakes the
/// provider once more.
async fn send_whole(
    channel: Channel,
    request: http::Request<Body>,
) -> Result<http::Response<Body>, BoxError> {
    let (head, body) = request.into_parts();
    let whole = Full::new(body.collect().await?.to_bytes());
    Ok(channel.oneshot(http::Request::from_parts(head, Body::new(whole))).await?)
}
