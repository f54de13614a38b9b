//! How an engine starts, finds and ends a plugin.

use tokio::net::TcpListener;

/// The variable by which a plugin knows that OpenTofu or Terraform has started it.
pub const MAGIC_COOKIE: &str = "TF_PLUGIN_MAGIC_COOKIE";
/// Their last call.
pub const SHUTDOWN: &str = "/plugin.GRPCController/Shutdown";

pub fn is_started_by_terraform() -> bool {
    std::env::var_os(MAGIC_COOKIE).is_some()
}

/// A port for Pulumi, which only this machine can reach.
pub async fn listen() -> std::io::Result<(TcpListener, u16)> {
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let port = listener.local_addr()?.port();
    Ok((listener, port))
}
