//! The program's life: which engine has started it, and when it ends.

use std::io::Write;
use std::net::SocketAddr;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use schema_engine::terraform::Protocol;
use schema_plugin::folder::private_folder;
use schema_plugin::pulumi::engine::Engine;
use schema_plugin::pulumi::home::PROGRAM_PREFIX;
use schema_plugin::pulumi::relay::listen;
use schema_plugin::tls::Identity;
use schema_plugin::upstream::SHUTDOWN;
use tokio::net::UnixListener;
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::Notify;
use tonic::transport::server::TcpIncoming;

use crate::failure::Result;
use crate::host::Host;
use crate::{peers, pulumi, terraform};

const ORPHAN_CHECK: Duration = Duration::from_millis(500);
/// How long the calls under way have to end, once the engine is gone or has told the program to go.
const GRACE: Duration = Duration::from_secs(5);

/// Whether OpenTofu, Terraform or Pulumi has started this program. For a program that does
/// something else by hand.
pub fn is_started_by_engine() -> bool {
    schema_plugin::relay::is_started_by_engine() || pulumi_address().is_some()
}

/// Pulumi finds a plugin by its file's name, and gives it an address as the last argument.
fn pulumi_address() -> Option<String> {
    let mut arguments = std::env::args_os();
    let is_plugin =
        Path::new(&arguments.next()?).file_name()?.to_str()?.starts_with(PROGRAM_PREFIX);
    let last = arguments.next_back()?.into_string().ok()?;
    (is_plugin || last.parse::<SocketAddr>().is_ok()).then_some(last)
}

pub(crate) fn run(host: Host) -> Result<()> {
    if !is_started_by_engine() {
        return Err("it is a plugin, for OpenTofu, Terraform or Pulumi to start".into());
    }
    // A panic's message may hold a secret, so only the call that fails shows it.
    std::panic::set_hook(Box::new(|panic| {
        _ = panic
            .location()
            .map(|place| writeln!(std::io::stderr(), "the provider has panicked at {place}"));
    }));
    let runtime = tokio::runtime::Builder::new_multi_thread().enable_all().build()?;
    let host = Arc::new(host);
    // A Terraform provisioner may start Pulumi, whose plugins then have both signs.
    let outcome = match pulumi_address() {
        Some(address) => runtime.block_on(serve_pulumi(host, &address)),
        None => runtime.block_on(serve_terraform(host)),
    };
    runtime.shutdown_background();
    outcome
}

async fn serve_terraform(host: Arc<Host>) -> Result<()> {
    // Ctrl-C reaches the whole group, and the engine then asks to stop by itself.
    let _interrupts = signal(SignalKind::interrupt())?;
    let ending = ending(SignalKind::terminate())?;
    let folder = private_folder()?;
    let identity = Identity::for_engine()?;
    let done = Arc::new(Notify::new());
    let socket = folder.path().join("provider");
    let listener = UnixListener::bind(&socket)?;
    let line = identity.handshake_line(Protocol::Six, &socket);
    let own_host = host.clone();
    let own_done = done.clone();
    tokio::spawn(identity.serve(listener, move |request| {
        if request.uri().path() == SHUTDOWN {
            own_done.notify_one();
        }
        terraform::answer(own_host.clone(), request)
    }));
    std::io::stdout().write_all(line.as_bytes())?;
    tokio::select! {
        () = done.notified() => {}
        () = ending => wind_down(&host).await,
    }
    Ok(())
}

async fn serve_pulumi(host: Arc<Host>, address: &str) -> Result<()> {
    let interrupted = ending(SignalKind::interrupt())?;
    let terminated = ending(SignalKind::terminate())?;
    let _guard_folder = peers::listen(&host, address)?;
    let port = listen_for_pulumi(host.clone(), address).await?;
    writeln!(std::io::stdout(), "{port}")?;
    tokio::select! {
        () = interrupted => {}
        () = terminated => {}
    }
    wind_down(&host).await;
    Ok(())
}

/// Answers Pulumi on a port of loopback, which it gives. `address` is the engine's own.
async fn listen_for_pulumi(host: Arc<Host>, address: &str) -> Result<u16> {
    let (listener, port) = listen().await?;
    let engine = Arc::new(Engine::at(address));
    let service = tower::service_fn(move |request| {
        let response = pulumi::answer(host.clone(), engine.clone(), request);
        async move { Ok::<_, std::convert::Infallible>(response.await) }
    });
    let incoming = TcpIncoming::from(listener).with_nodelay(Some(true));
    tokio::spawn(tonic::transport::Server::builder().serve_with_incoming(service, incoming));
    Ok(port)
}

/// Answers both protocols in the current runtime, with no handshake: Terraform's on `socket`, and
/// Pulumi's on the port that it gives.
pub(crate) async fn listen_for_both(host: Host, socket: UnixListener) -> Result<u16> {
    let host = Arc::new(host);
    let own_host = host.clone();
    tokio::spawn(
        Identity::default()
            .serve(socket, move |request| terraform::answer(own_host.clone(), request)),
    );
    listen_for_pulumi(host, "").await
}

/// Waits for this signal, or for the engine's death.
fn ending(kind: SignalKind) -> Result<impl Future<Output = ()>> {
    let mut signals = signal(kind)?;
    let engine = rustix::process::getppid();
    Ok(async move {
        while tokio::time::timeout(ORPHAN_CHECK, signals.recv()).await.is_err()
            && rustix::process::getppid() == engine
        {}
    })
}

async fn wind_down(host: &Host) {
    const PAUSE: Duration = Duration::from_millis(50);
    host.cancel();
    let calls_end = async {
        // The pause after the last one lets its answer leave.
        while host.is_busy() {
            tokio::time::sleep(PAUSE).await;
            tokio::time::sleep(if host.is_busy() { Duration::ZERO } else { PAUSE }).await;
        }
    };
    _ = tokio::time::timeout(GRACE, calls_end).await;
}
