//! Serves one engine in a plugin's place. Calls that the handler has no use for go straight to the
//! plugin, streams too.

use std::convert::Infallible;
use std::sync::Arc;

use bytes::Bytes;
use tokio::net::TcpListener;
use tonic::Status;
use tonic::body::Body;
use tonic::transport::server::TcpIncoming;

use super::Call;
use crate::codec::unary;
use crate::connection::Connection;
use crate::wire::Fault;

/// What stands between the engine and the plugin.
pub trait Handler: Send + Sync + 'static {
    fn answer(
        &self,
        call: Call,
        request: Bytes,
    ) -> impl Future<Output = Result<Bytes, Fault>> + Send;

    /// Whether a later form of `call` must not pass unread.
    fn insists_on(&self, call: Call) -> impl Future<Output = bool> + Send;
}

pub async fn serve(listener: TcpListener, plugin: Connection, handler: Arc<impl Handler>) {
    let service = tower::service_fn(move |request| {
        let plugin = plugin.clone();
        let handler = handler.clone();
        async move { Ok::<_, Infallible>(answer(request, plugin, handler).await) }
    });
    let incoming = TcpIncoming::from(listener).with_nodelay(Some(true));
    _ = tonic::transport::Server::builder().serve_with_incoming(service, incoming).await;
}

async fn answer(
    request: http::Request<Body>,
    plugin: Connection,
    handler: Arc<impl Handler>,
) -> http::Response<Body> {
    let path = request.uri().path();
    if let Some(call) = Call::at(path) {
        let handler = &handler;
        return unary(request, |request| async move {
            handler.answer(call, request).await.map_err(status)
        })
        .await;
    }
    // An engine falls back on the earlier call, or else shows this.
    if let Some(call) = Call::succeeded_by(path)
        && handler.insists_on(call).await
    {
        return Status::unimplemented(format!(
            "schema-proxy has rules for {call:?}, and cannot read {path}"
        ))
        .into_http();
    }
    plugin
        .forward(request, false)
        .await
        .unwrap_or_else(|cause| status(Fault::Proxy(cause.to_string())).into_http())
}

/// After `Unknown`, the engine keeps its record of the resource.
fn status(fault: Fault) -> Status {
    match fault {
        Fault::Provider(status) => status,
        Fault::Proxy(cause) => Status::unknown(format!("schema-proxy: {cause}")),
    }
}
