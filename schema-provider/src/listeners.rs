//! Where each engine reaches the provider.

use std::sync::Arc;

use schema_plugin::launch::listen;
use schema_plugin::pulumi::engine::Engine;
use schema_plugin::tls::Identity;
use schema_plugin::unary;
use tokio::net::UnixListener;
use tokio::sync::Notify;

use crate::failure::Result;
use crate::host::Host;
use crate::{pulumi, terraform};

/// Gives the provider for a new connection.
pub(crate) type Hosts = Arc<dyn Fn() -> Arc<Host> + Send + Sync>;

pub(crate) fn only(host: &Arc<Host>) -> Hosts {
    let host = host.clone();
    Arc::new(move || host.clone())
}

/// Gives what is notified when the engine is done with the provider.
pub(crate) fn for_terraform(hosts: Hosts, identity: Identity, socket: UnixListener) -> Arc<Notify> {
    let done = Arc::new(Notify::new());
    let notified = done.clone();
    let service = move || Arc::new(terraform::Plugin { host: hosts(), done: done.clone() }) as _;
    tokio::spawn(identity.serve_unary(socket, service));
    notified
}

/// Answers on a port of loopback, which it gives. With no `engine`, each one says where it is.
pub(crate) async fn for_pulumi(hosts: Hosts, engine: Option<Arc<Engine>>) -> Result<u16> {
    let (listener, port) = listen().await?;
    tokio::spawn(async move {
        while let Ok((stream, _)) = listener.accept().await {
            _ = stream.set_nodelay(true);
            let plugin = pulumi::Plugin::new(hosts(), engine.clone());
            tokio::spawn(unary::serve(Box::new(stream), Arc::new(plugin)));
        }
    });
    Ok(port)
}

/// Answers both protocols in the current runtime, with no handshake: Terraform's on `socket`, and
/// Pulumi's on the port that it gives.
pub(crate) async fn for_both(host: Host, socket: UnixListener) -> Result<u16> {
    let hosts = only(&Arc::new(host));
    for_terraform(hosts.clone(), Identity::default(), socket);
    for_pulumi(hosts, None).await
}
