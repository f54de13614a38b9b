//! The two connections: TLS to the engine and plain text to the provider, each on a socket in a private folder.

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
use crate::folder::private_folder;
use crate::package;
use crate::tls::Identity;
use crate::upstream::{SHUTDOWN, Upstream};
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
    /// Its major and minor version, if a program's name says.
    pub series: Option<(u64, u64)>,
}

pub fn is_started_by_engine() -> bool {
    std::env::var_os(crate::child::MAGIC_COOKIE).is_some()
}

/// `Err` says why the proxy could not start.
pub fn run<H: Handler>(provider: &str, handler: impl FnOnce(Started) -> H) -> Result<(), String> {
    if !is_started_by_engine() {
        return Err(format!("this program is a plugin, for Terraform or OpenTofu to start in place of `{}`", provider));
    }
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    runtime.map_err(|error| format!("cannot start: {error}"))?.block_on(serve(provider, handler))
}

async fn serve<H: Handler>(provider: &str, handler: impl FnOnce(Started) -> H) -> Result<(), String> {
    let engine = rustix::process::getppid();
    let listen_for = |kind| signal(kind).map_err(|error| format!("cannot handle signals: {error}"));
    let (mut interrupts, mut terminations) =
        (listen_for(SignalKind::interrupt())?, listen_for(SignalKind::terminate())?);
    let own_path = package::own_path();
    let package = own_path.with_file_name(package::UPSTREAM);
    let name = package::split_program_name(&own_path).map_or(provider, |(name, _)| name);
    let program = package::program_in(&package, name)
        .ok_or_else(|| format!("there is no provider in {} that is called `{name}`", package.display()))?;
    let folder = private_folder().map_err(|error| format!("cannot make a folder for the sockets: {error}"))?;

    let mut child = Child::start(&program, folder.path())?;
    let identity = Identity::for_engine()?;
    let handshake = tokio::select! {
        handshake = child.handshake() => handshake?,
        _ = terminations.recv() => return Err("terminated before the provider answered the handshake".into()),
    };
    let (ending, watched_ending) = watch::channel(None);
    let upstream = Upstream::connect(&handshake, watched_ending).await?;
    let socket = folder.path().join("proxy");
    let listener =
        UnixListener::bind(&socket).map_err(|error| format!("cannot listen on {}: {error}", socket.display()))?;

    // `wrap` puts the version in the proxy's name, and the provider's may lack it.
    let names = [&own_path, &program];
    let series = names.iter().find_map(|name| package::series(package::split_program_name(name)?.1));
    let (handler, done) = (Arc::new(handler(Started { series })), Arc::new(Notify::new()));
    let line = identity.handshake_line(handshake.protocol, &socket);
    tokio::spawn(accept(listener, identity, handler, upstream.clone(), done.clone()));
    std::io::stdout().write_all(line.as_bytes()).map_err(|error| format!("cannot answer the engine: {error}"))?;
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
        let (handler, upstream, done) = (handler.clone(), upstream.clone(), done.clone());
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
