//! Pulumi's processes, of which one command may take several.

use std::ffi::OsString;
use std::process::{ExitStatus, Output, Stdio};

use schema_judge::Move;
use tokio::process::Command;

use super::command::PulumiCommand;
use super::home::{Home, Surroundings};
use crate::messages::{Failure, cannot};
use crate::pulumi::Session;
use crate::run::child::supervise;
use crate::run::signals::Signals;

pub(super) struct Engine<'e> {
    pub(super) command: &'e PulumiCommand,
    pub(super) session: &'e Session,
    pub(super) signals: &'e mut Signals,
    pub(super) home: &'e Home,
    pub(super) user: &'e Surroundings,
    /// The flag that names the relay in front of an inline program, once there are moves.
    pub(super) relayed_client: Option<String>,
}

impl Engine<'_> {
    /// Has each later step make these moves.
    pub(super) async fn make_moves(&mut self, moves: &[Move]) -> Result<(), Failure> {
        let aliases = &self.session.aliases;
        aliases.set(moves.iter().map(|each| [each.from.as_str(), each.to.as_str()]));
        let action = "stand in front of the program";
        match self.command.value("client") {
            _ if moves.is_empty() || self.relayed_client.is_some() => {}
            Some(address) => {
                let port = aliases.relay_language_host(&address.to_string_lossy()).await;
                self.relayed_client =
                    Some(format!("--client=127.0.0.1:{}", port.map_err(cannot(action))?));
            }
            None => self
                .home
                .add_language_hosts(&self.command.program, self.user)
                .map_err(cannot(action))?,
        }
        Ok(())
    }

    pub(super) fn as_typed(&self) -> Result<Command, Failure> {
        self.with_arguments(self.command.arguments.clone())
    }

    /// The command `verb`, with those of the user's flags whose name `is_wanted`.
    pub(super) fn step(
        &self,
        verb: &[&str],
        is_wanted: impl Fn(&str) -> bool,
    ) -> Result<Command, Failure> {
        let mut arguments: Vec<_> = verb.iter().map(OsString::from).collect();
        let flags = self.command.flags.iter().filter(|flag| is_wanted(&flag.name));
        arguments.extend(flags.map(|flag| flag.word()));
        self.with_arguments(arguments)
    }

    fn with_arguments(&self, arguments: Vec<OsString>) -> Result<Command, Failure> {
        let command = self.home.command(&self.command.program, self.user);
        let mut command = Command::from(command.map_err(cannot("start"))?);
        // Of two values for one flag, the last counts.
        command.args(arguments).args(&self.relayed_client);
        Ok(command)
    }

    pub(super) async fn run(&mut self, command: Command) -> Result<ExitStatus, Failure> {
        supervise(self.signals, command, async |mut child| child.wait().await).await
    }

    /// Keeps its standard output.
    pub(super) async fn capture(&mut self, mut command: Command) -> Result<Output, Failure> {
        command.stdout(Stdio::piped());
        supervise(self.signals, command, async |child| child.wait_with_output().await).await
    }
}
