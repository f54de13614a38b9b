//! One process of an engine, which gets the signals that are meant for `run`.

use std::io::Write;

pub(super) use schema_plugin::supervised::exit_code;
use schema_plugin::supervised::pid_of;
use tokio::process::{Child, Command};

use super::signals::Signals;
use crate::messages::{Failure, cannot};

/// Starts `command`, unless a signal has come, and waits for `finish` to see it through.
pub(super) async fn supervise<T>(
    signals: &mut Signals,
    mut command: Command,
    finish: impl AsyncFnOnce(Child) -> std::io::Result<T>,
) -> Result<T, Failure> {
    if signals.has_come().await {
        return Err(Failure::Interrupted);
    }
    let action = format!("run {}", command.as_std().get_program().display());
    let child = command.spawn().map_err(cannot(&action))?;
    let pid = pid_of(&child);
    tokio::select! {
        biased;
        outcome = finish(child) => outcome.map_err(cannot(action)),
        never = signals.relay_to(pid) => match never {},
    }
}

/// Writes to standard output. A slow reader must not hold up the providers, which this thread
/// serves.
pub(super) async fn print(bytes: Vec<u8>) {
    let write = move || {
        let mut output = std::io::stdout();
        output.write_all(&bytes).and_then(|()| output.flush())
    };
    _ = tokio::task::spawn_blocking(write).await;
}
