//! Gets each interrupt to the engine exactly once. At a second one it stops at once, and may lose
//! state.

use std::io;
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::process::{Child, Command};
use tokio::signal::unix::{self, SignalKind};

pub(super) struct Signals {
    interrupts: unix::Signal,
    terminations: unix::Signal,
    /// Not under `nohup`: to listen would take that protection away from the engine.
    hangups: Option<unix::Signal>,
    has_come: bool,
}

impl Signals {
    pub(super) fn listen() -> io::Result<Signals> {
        let interrupts = unix::signal(SignalKind::interrupt())?;
        let terminations = unix::signal(SignalKind::terminate())?;
        let hangups =
            if are_hangups_ignored() { None } else { Some(unix::signal(SignalKind::hangup())?) };
        Ok(Signals { interrupts, terminations, hangups, has_come: false })
    }

    pub(super) async fn next(&mut self) -> Signal {
        let signal = tokio::select! {
            _ = self.interrupts.recv() => Signal::INT,
            _ = self.terminations.recv() => Signal::TERM,
            Some(()) = async { self.hangups.as_mut()?.recv().await } => Signal::HUP,
        };
        self.has_come = true;
        signal
    }

    /// Whether any has come so far.
    pub(super) async fn has_come(&mut self) -> bool {
        tokio::select! {
            biased;
            _ = self.next() => {}
            // One that is on its way is delivered while this task gives way.
            () = tokio::task::yield_now() => {}
        }
        self.has_come
    }

    /// Passes on each signal that was meant for this process alone, for as long as it is awaited.
    pub(super) async fn relay_to(&mut self, engine: Option<Pid>) -> std::convert::Infallible {
        let mut witness = Witness::start();
        loop {
            let signal = self.next().await;
            if witness.is_hit().await {
                witness = Witness::start();
            } else if let Some(engine) = engine {
                _ = kill_process(engine, signal);
            }
        }
    }
}

/// Whether this process was started with `SIGHUP` ignored. A child inherits that, and so outlives
/// one.
fn are_hangups_ignored() -> bool {
    let mut child = std::process::Command::new("/bin/sh");
    child
        .args(["-c", "kill -HUP $$"])
        .stdin(Stdio::null())
        .status()
        .is_ok_and(|status| status.success())
}

/// A process in the same group, which dies of what a terminal or a job runner sends to the whole
/// group.
struct Witness(Option<Child>);

impl Witness {
    fn start() -> Witness {
        let mut command = Command::new("/bin/sh");
        command.args(["-c", "while read -r _; do echo; done", "witness"]).kill_on_drop(true);
        Witness(
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().ok(),
        )
    }

    /// With a signal pending, it ends before it can answer.
    async fn is_hit(&mut self) -> bool {
        let Some(Child { stdin: Some(input), stdout: Some(output), .. }) = &mut self.0 else {
            return false;
        };
        input.write_all(b"\n").await.is_err() || output.read_u8().await.is_err()
    }
}
