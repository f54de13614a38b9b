//! The engine's processes, of which one command may take several.

use std::ffi::OsString;
use std::io::Write;
use std::os::unix::process::ExitStatusExt;
use std::process::{ExitCode, ExitStatus, Output, Stdio};

use schema_plugin::relay::reattach::{self, Client};
use schema_plugin::supervised::pid_of;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};

use super::command::{EngineCommand, MORE_ARGUMENTS};
use super::signals::Signals;
use crate::messages::{Failure, cannot};

pub(super) struct Engine<'c> {
    pub(super) command: &'c EngineCommand,
    /// The value of [`reattach::VARIABLE`].
    pub(super) providers: String,
    pub(super) client: Client,
    pub(super) signals: Signals,
}

/// A command of `run`'s own making. What the environment adds has been read, and would be added
/// twice.
pub(super) fn step(command: &EngineCommand, verb: &str, words: &[OsString]) -> Command {
    let mut step = Command::new(&command.program);
    step.args(&command.globals).arg(verb).args(words);
    step.env_remove(MORE_ARGUMENTS).env_remove(format!("{MORE_ARGUMENTS}_{verb}"));
    step
}

pub(super) fn exit_code(status: ExitStatus) -> ExitCode {
    const BY_SIGNAL: i32 = 128;
    let code = status.code().or(status.signal().map(|signal| BY_SIGNAL + signal));
    code.and_then(|code| u8::try_from(code).ok()).map_or(ExitCode::FAILURE, ExitCode::from)
}

impl Engine<'_> {
    pub(super) fn as_typed(&self) -> Command {
        if self.command.is_edited {
            let words = [self.command.words_of(|_| true), self.command.operands.clone()].concat();
            return step(self.command, &self.command.verb, &words);
        }
        let mut command = Command::new(&self.command.program);
        command.args(&self.command.arguments);
        command
    }

    pub(super) async fn run(&mut self, command: Command) -> Result<ExitStatus, Failure> {
        self.supervise(command, async |mut child| child.wait().await).await
    }

    /// What it says on standard error is kept too.
    pub(super) async fn capture(&mut self, mut command: Command) -> Result<Output, Failure> {
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        self.supervise(command, async |child| child.wait_with_output().await).await
    }

    /// Leaves out the lines of its output that are `is_repeated`.
    pub(super) async fn run_filtered(
        &mut self,
        mut command: Command,
        is_repeated: fn(&[u8]) -> bool,
    ) -> Result<ExitStatus, Failure> {
        command.stdout(Stdio::piped());
        let filter = async |mut child: Child| {
            if let Some(output) = child.stdout.take() {
                let mut lines = BufReader::new(output).split(b'\n');
                while let Ok(Some(line)) = lines.next_segment().await {
                    if !is_repeated(&line) {
                        // A slow reader must not hold up the providers, which this thread serves.
                        _ = tokio::task::spawn_blocking(move || {
                            std::io::stdout().write_all(&[&line[..], b"\n"].concat())
                        })
                        .await;
                    }
                }
            }
            child.wait().await
        };
        self.supervise(command, filter).await
    }

    async fn supervise<T>(
        &mut self,
        mut command: Command,
        finish: impl AsyncFnOnce(Child) -> std::io::Result<T>,
    ) -> Result<T, Failure> {
        if self.signals.has_come().await {
            return Err(Failure::Interrupted);
        }
        self.client.expect_another();
        let failed = || cannot(format!("run {}", self.command.program.display()));
        let child = command.env(reattach::VARIABLE, &self.providers).spawn().map_err(failed())?;
        let pid = pid_of(&child);
        tokio::select! {
            biased;
            outcome = finish(child) => outcome.map_err(failed()),
            never = self.signals.relay_to(pid) => match never {},
        }
    }
}
