//! The engine's processes, of which one command may take several.

use std::ffi::OsString;
use std::process::{ExitStatus, Output, Stdio};

use schema_plugin::relay::reattach::{self, Client};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};

use super::child::{print, supervise};
use super::command::{EngineCommand, MORE_ARGUMENTS};
use super::signals::Signals;
use crate::messages::Failure;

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
                        print([&line[..], b"\n"].concat()).await;
                    }
                }
            }
            child.wait().await
        };
        self.supervise(command, filter).await
    }

    pub(super) async fn supervise<T>(
        &mut self,
        mut command: Command,
        finish: impl AsyncFnOnce(Child) -> std::io::Result<T>,
    ) -> Result<T, Failure> {
        self.client.expect_another();
        command.env(reattach::VARIABLE, &self.providers);
        supervise(&mut self.signals, command, finish).await
    }
}
