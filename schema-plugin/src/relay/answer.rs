//! Hands the calls that a handler may want to it, and every other, streams too, straight to the provider.

use std::convert::Infallible;
use std::sync::Arc;

use bytes::Bytes;
use tokio::sync::Notify;
use tonic::Status;
use tonic::body::Body;

use super::Handler;
use crate::codec::Raw;
use crate::upstream::{LARGEST_MESSAGE, SHUTDOWN, Upstream};
use crate::wire::failure::ErrorField;
use crate::wire::{Call, Fault};

pub(super) async fn answer(
    request: http::Request<Body>,
    handler: Arc<impl Handler>,
    upstream: Upstream,
    done: Arc<Notify>,
) -> Result<http::Response<Body>, Infallible> {
    let path = request.uri().path();
    let errors = ErrorField::of(path);
    if path == SHUTDOWN {
        done.notify_one();
        return Ok(respond(Ok(Bytes::new())).await);
    }
    let Some(call) = Call::at(path, upstream.protocol).filter(|_| handler.wants_calls()) else {
        return Ok(match upstream.forward(request, errors.is_some()).await {
            Ok(response) => response,
            Err(cause) => respond(failure(errors, &cause)).await,
        });
    };
    let service = tower::service_fn(move |request: tonic::Request<Bytes>| {
        let handler = handler.clone();
        async move {
            let response = match handler.answer(call, request.into_inner()).await {
                Ok(response) => response,
                Err(Fault::Provider(status)) => return Err(status),
                Err(Fault::Proxy(cause)) => failure(errors, &cause)?,
            };
            Ok(tonic::Response::new(response))
        }
    });
    Ok(tonic::server::Grpc::new(Raw).max_decoding_message_size(LARGEST_MESSAGE).unary(service, request).await)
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
