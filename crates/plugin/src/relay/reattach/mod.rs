//! Serves an engine that is told of running providers by `TF_REATTACH_PROVIDERS`, and starts none
//! itself.
//!
//! It speaks no TLS then, so the socket lies in a private folder.

mod connection;
mod logs;
mod pool;

use std::convert::Infallible;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use connection::Connection;
pub use pool::{Launcher, Pool};
use schema_engine::terraform::Protocol;
use serde_json::json;
use tokio::net::{UnixListener, UnixStream};
use tonic::body::Body;
use tonic::transport::Server;

use super::Handler;
use super::answer::refuse;
use crate::error::{StartError, cannot};

pub const VARIABLE: &str = "TF_REATTACH_PROVIDERS";
const INHERITED: &str = "this provider belongs to another run; unset TF_REATTACH_PROVIDERS for an engine that an engine starts";

/// The process that is being served. An engine that a provisioner starts inherits the variable, and
/// would get this run's folder, credentials and versions in place of its own.
#[derive(Clone, Default)]
pub struct Client(Arc<Mutex<Option<i32>>>);

impl Client {
    /// The next process to connect is the one. It need not be the one that was started, which may
    /// be a launcher.
    pub fn expect_another(&self) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = None;
    }

    fn admits(&self, stream: &UnixStream) -> bool {
        let Some(peer) = stream.peer_cred().ok().and_then(|peer| peer.pid()) else { return true };
        *self.0.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert(peer) == peer
    }
}

/// What [`VARIABLE`] has for a provider at this `socket`.
pub fn entry(protocol: Protocol, socket: &Path) -> serde_json::Value {
    // Without `Test`, the engine kills `Pid` when it is done.
    json!({
        "Protocol": "grpc", "ProtocolVersion": protocol.number(), "Pid": std::process::id(), "Test": true,
        "Addr": {"Network": "unix", "String": socket.to_string_lossy()},
    })
}

/// Serves one provider until it is dropped.
pub struct Host {
    /// What [`VARIABLE`] has for it.
    pub entry: serde_json::Value,
    _accepting: tokio::task::JoinSet<()>,
}

impl Host {
    /// Each connection gets a `handler` of its own. `has_many_phases` ends processes before the
    /// engine does.
    pub fn listen<H: Handler>(
        pool: Pool,
        socket: &Path,
        client: Client,
        has_many_phases: bool,
        handler: impl Fn() -> H + Send + 'static,
    ) -> Result<Host, StartError> {
        let listener = UnixListener::bind(socket)
            .map_err(cannot(format!("listen on {}", socket.display())))?;
        let entry = entry(pool.protocol(), socket);
        let pool = Arc::new(pool);
        let elders = has_many_phases.then(Arc::default);
        let mut accepting = tokio::task::JoinSet::new();
        accepting.spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                let connection = client
                    .admits(&stream)
                    .then(|| Arc::new(Connection::new(pool.clone(), handler(), elders.clone())));
                let service = tower::service_fn(move |request: http::Request<Body>| {
                    let connection = connection.clone();
                    async move {
                        match connection {
                            Some(connection) => connection.serve(request).await,
                            None => Ok(refuse(request.uri().clone().path(), INHERITED).await),
                        }
                    }
                });
                tokio::spawn(
                    Server::builder().serve_with_incoming(
                        service,
                        tokio_stream::once(Ok::<_, Infallible>(stream)),
                    ),
                );
            }
        });
        Ok(Host { entry, _accepting: accepting })
    }
}
