//! The program's life: which engine has started it, and when it ends.

use std::io::Write;
use std::net::SocketAddr;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use schema_engine::terraform::Protocol;
use schema_plugin::folder::private_folder;
use schema_plugin::launch::is_started_by_terraform;
use schema_plugin::pulumi::engine::Engine;
use schema_plugin::pulumi::home::PROGRAM_PREFIX;
use schema_plugin::tls::Identity;
use tokio::net::UnixListener;
use tokio::signal::unix::{SignalKind, signal};

use crate::failure::Result;
use crate::host::Host;
use crate::{debugging, listeners, logging, peers};

const ORPHAN_CHECK: Duration = Duration::from_millis(500);
/// How long the calls under way have to end, once the engine is gone or has told the program to go.
const GRACE: Duration = Duration::from_secs(5);

/// Whether OpenTofu, Terraform or Pulumi has started this program. For a program that does
/// something else by hand.
pub fn is_started_by_engine() -> bool {
    is_started_by_terraform() || pulumi_address().is_some()
}

/// Pulumi finds a plugin by its file's name, and gives it an address as the last argument.
fn pulumi_address() -> Option<String> {
    let mut arguments = std::env::args_os();
    let is_plugin =
        Path::new(&arguments.next()?).file_name()?.to_str()?.starts_with(PROGRAM_PREFIX);
    let last = arguments.next_back()?.into_string().ok()?;
    (is_plugin || last.parse::<SocketAddr>().is_ok()).then_some(last)
}

/// Whether the program's one argument is this flag, with one dash or two.
fn has_flag(name: &str) -> bool {
    let arguments = Vec::from_iter(std::env::args_os().skip(1));
    let [only] = &arguments[..] else { return false };
    only.to_str().is_some_and(|flag| flag.starts_with('-') && flag.trim_start_matches('-') == name)
}

pub(crate) fn run(host: Host) -> Result<()> {
    if has_flag("version") {
        return Ok(writeln!(std::io::stdout(), "{}", host.tables.release())?);
    }
    let is_debugged = has_flag("debug");
    if !is_debugged && (has_flag("help") || has_flag("h") || !is_started_by_engine()) {
        return Err("it is a plugin, for OpenTofu, Terraform or Pulumi to start. \
                    By hand it takes `--version` or `-debug`"
            .into());
    }
    // A panic's message may hold a secret, so only the call that fails shows it.
    std::panic::set_hook(Box::new(|panic| {
        _ = panic
            .location()
            .map(|place| writeln!(std::io::stderr(), "the provider has panicked at {place}"));
    }));
    let runtime = tokio::runtime::Builder::new_multi_thread().enable_all().build()?;
    // A Terraform provisioner may start Pulumi, whose plugins then have both signs.
    let outcome = match pulumi_address() {
        _ if is_debugged => runtime.block_on(debugging::serve(host)),
        Some(address) => runtime.block_on(serve_pulumi(host.into(), &address)),
        None => runtime.block_on(serve_terraform(host.into())),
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
    logging::start_for_terraform();
    let socket = folder.path().join("provider");
    let listener = UnixListener::bind(&socket)?;
    let line = identity.handshake_line(Protocol::Six, &socket);
    let done = listeners::for_terraform(listeners::only(&host), identity, listener);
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
    let engine = Arc::new(Engine::at(address));
    logging::start_for_pulumi(engine.clone());
    let port = listeners::for_pulumi(listeners::only(&host), Some(engine)).await?;
    writeln!(std::io::stdout(), "{port}")?;
    tokio::select! {
        () = interrupted => {}
        () = terminated => {}
    }
    wind_down(&host).await;
    Ok(())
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
