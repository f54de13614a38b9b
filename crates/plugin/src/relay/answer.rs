//! Hands the calls that a handler may want to it, and every other, streams too, straight to the
//! provider.

use std::sync::Arc;

use bytes::Bytes;
use tonic::Status;
use tonic::body::Body;

use super::Handler;
use crate::codec::{LARGEST_MESSAGE, Raw};
use crate::upstream::Upstream;
use crate::wire::failure::ErrorField;
use crate::wire::{Call, Fault};

pub(super) async fn answer(
    request: http::Request<Body>,
    handler: Arc<impl Handler>,
    upstream: Upstream,
) -> http::Response<Body> {
    let path = request.uri().path();
    let errors = ErrorField::of(path);
    let Some(call) = Call::at(path, upstream.protocol).filter(|_| handler.wants_calls()) else {
        return match upstream.forward(request, errors.is_some()).await {
            Ok(response) => response,
            Err(cause) => respond(failure(errors, &cause.to_string())).await,
        };
    };
    let service = tower::service_fn(move |request: tonic::Request<Bytes>| {
        let handler = handler.clone();
        let upstream = upstream.clone();
        async move {
            let response = match handler.answer(&upstream, call, request.into_inner()).await {
                Ok(response) => response,
                Err(Fault::Provider(status)) => return Err(status),
                Err(Fault::Proxy(cause)) => failure(errors, &cause)?,
            };
            Ok(tonic::Response::new(response))
        }
    });
    tonic::server::Grpc::new(Raw)
        .max_decoding_message_size(LARGEST_MESSAGE)
        .unary(service, request)
        .await
}

pub(super) async fn refuse(path: &str, cause: &str) -> http::Response<Body> {
    respond(failure(ErrorField::of(path), cause)).await
}

/// Where the response's form is not known, this is the one status that no engine takes for success.
fn failure(errors: Option<ErrorField>, cause: &str) -> Result<Bytes, Status> {
    errors
        .map(|field| field.response(cause))
        .ok_or_else(|| Status::unavailable(format!("schema-proxy: {cause}")))
}

/// The response to a call whose request is of no more use.
pub(super) async fn respond(outcome: Result<Bytes, Status>) -> http::Response<Body> {
    let handler =
        tower::service_fn(move |_| std::future::ready(outcome.clone().map(tonic::Response::new)));
    tonic::server::Grpc::new(Raw).client_streaming(handler, http::Request::new(Body::empty())).await
}
