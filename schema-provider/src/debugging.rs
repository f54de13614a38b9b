//! `-debug`: the provider is started by hand or by a debugger, and engines attach to it.

use std::io::Write;
use std::sync::Arc;

use schema_engine::terraform::Protocol;
use schema_judge::in_shell;
use schema_plugin::folder::private_folder;
use schema_plugin::tls::Identity;
use schema_runtime::table::About;
use serde_json::json;
use tokio::net::UnixListener;
use tokio::signal::unix::{SignalKind, signal};

use crate::failure::Result;
use crate::host::Host;
use crate::listeners::{self, Hosts};
use crate::logging;

/// Serves until Ctrl-C.
pub(crate) async fn serve(host: Host) -> Result<()> {
    let mut interrupts = signal(SignalKind::interrupt())?;
    let mut terminations = signal(SignalKind::terminate())?;
    logging::start_for_terminal();
    let name = host.tables.name();
    let source = host.tables.about(About::Source).unwrap_or(name);
    // An engine connects once where it would start a process, so two configurations stay apart.
    let hosts: Hosts = Arc::new(move || Arc::new(host.afresh()));

    let folder = private_folder()?;
    let socket = folder.path().join("provider");
    listeners::for_terraform(hosts.clone(), Identity::default(), UnixListener::bind(&socket)?);
    let port = listeners::for_pulumi(hosts, None).await?;
    let reattach = json!({source: {
        "Protocol": "grpc",
        "ProtocolVersion": Protocol::Six.number(),
        "Pid": std::process::id(),
        "Test": true,
        "Addr": {"Network": "unix", "String": socket.to_string_lossy()},
    }});
    let lines = format!(
        "# For an engine in another shell. Ctrl-C ends the provider.\n\
         export TF_REATTACH_PROVIDERS={}\n\
         export PULUMI_DEBUG_PROVIDERS={name}:{port}\n",
        in_shell(&reattach.to_string()),
    );
    std::io::stdout().write_all(lines.as_bytes())?;
    tokio::select! {
        _ = interrupts.recv() => Ok(()),
        _ = terminations.recv() => Ok(()),
    }
}
