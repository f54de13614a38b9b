//! The two connections: TLS to the engine and plain text to the provider, each on a socket in a
//! private folder.

mod answer;
pub mod reattach;

use std::io::Write;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use rustix::process::Signal;
use tokio::net::UnixListener;
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::{Notify, watch};

use crate::child::Child;
use crate::error::{StartError, cannot};
use crate::folder::private_folder;
use crate::launch::{SHUTDOWN, is_started_by_terraform};
use crate::package;
use crate::tls::Identity;
use crate::upstream::Upstream;
use crate::wire::{Call, Fault};

const ORPHAN_CHECK: Duration = Duration::from_millis(500);

/// What stands between the engine and the provider.
pub trait Handler: Send + Sync + 'static {
    /// If not, every call passes through unread.
    fn wants_calls(&self) -> bool;

    fn answer(
        &self,
        upstream: &Upstream,
        call: Call,
        request: Bytes,
    ) -> impl Future<Output = Result<Bytes, Fault>> + Send;
}

/// The provider that has been started.
pub struct Started {
    /// Its version, if a program's name says.
    pub version: Option<schema_engine::Version>,
}

/// Serves the engine that has started this process, until that is done with it.
pub fn run<H: Handler>(
    provider: &str,
    handler: impl FnOnce(Started) -> H,
) -> Result<(), StartError> {
    if !is_started_by_terraform() {
        return Err(StartError::NoEngine(provider.to_owned()));
    }
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    runtime.map_err(cannot("start"))?.block_on(serve(provider, handler))
}

async fn serve<H: Handler>(
    provider: &str,
    handler: impl FnOnce(Started) -> H,
) -> Result<(), StartError> {
    let engine = rustix::process::getppid();
    let listen_for = |kind| signal(kind).map_err(cannot("handle signals"));
    let mut interrupts = listen_for(SignalKind::interrupt())?;
    let mut terminations = listen_for(SignalKind::terminate())?;
    let own_path = package::own_path();
    let package = own_path.with_file_name(package::UPSTREAM);
    let name = package::split_program_name(&own_path).map_or(provider, |(name, _)| name);
    let program = package::program_in(&package, name).ok_or_else(|| StartError::NoProvider {
        package: package.clone(),
        name: name.to_owned(),
    })?;
    let folder = private_folder().map_err(cannot("make a folder for the sockets"))?;

    // Its standard error is the proxy's own, from which the engine reads logs and crashes.
    let mut child = Child::spawn(std::process::Command::new(&program), folder.path())?;
    let identity = Identity::for_engine()?;
    let handshake = tokio::select! {
        handshake = child.handshake() => handshake?,
        _ = terminations.recv() => return Err(StartError::Terminated),
    };
    let (ending, watched_ending) = watch::channel(None);
    let upstream = Upstream::connect(&handshake, watched_ending).await?;
    let socket = folder.path().join("proxy");
    let listener =
        UnixListener::bind(&socket).map_err(cannot(format!("listen on {}", socket.display())))?;

    // `wrap` puts the version in the proxy's name, and the provider's may lack it.
    let version = package::version_in(&own_path).or_else(|| package::version_in(&program));
    let handler = Arc::new(handler(Started { version }));
    let done = Arc::new(Notify::new());
    let line = identity.handshake_line(handshake.protocol, &socket);
    tokio::spawn(accept(listener, identity, handler, upstream.clone(), done.clone()));
    std::io::stdout().write_all(line.as_bytes()).map_err(cannot("answer the engine"))?;
    child.relay_output(tokio::io::stdout());

    let mut is_ending = false;
    while !(is_ending && ending.borrow().is_some()) {
        let is_alive = ending.borrow().is_none();
        tokio::select! {
            () = done.notified() => break,
            // The proxy stays, to tell the engine what became of each call.
            status = child.wait(), if is_alive => drop(ending.send_replace(Some(status))),
            _ = interrupts.recv() => child.signal(Signal::INT),
            _ = terminations.recv() => {
                is_ending = true;
                child.signal(Signal::TERM);
            }
            () = tokio::time::sleep(ORPHAN_CHECK) => if rustix::process::getppid() != engine { break },
        }
    }
    child.stop(upstream.shut_down()).await;
    Ok(())
}

async fn accept(
    listener: UnixListener,
    identity: Identity,
    handler: Arc<impl Handler>,
    upstream: Upstream,
    done: Arc<Notify>,
) {
    let answer = move |request: http::Request<tonic::body::Body>| {
        let handler = handler.clone();
        let upstream = upstream.clone();
        let done = done.clone();
        async move {
            if request.uri().path() == SHUTDOWN {
                done.notify_one();
                return answer::respond(Ok(Bytes::new())).await;
            }
            answer::answer(request, handler, upstream).await
        }
    };
    identity.serve(listener, answer).await;
}
