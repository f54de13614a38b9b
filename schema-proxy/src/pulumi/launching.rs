//! Starts the real plugin for a program that the engine has started in its place, so that the
//! engine's environment, signals and logs reach it as they would.

use std::env;
use std::io::Write;
use std::path::Path;
use std::process::{Command, ExitStatus};

use schema_plugin::pulumi::plugin::{self, Listening};
use schema_plugin::supervised::Reach;
use tokio::signal::unix::{Signal, SignalKind, signal};

use super::holders::Update;
use crate::cache::digest;
use crate::messages::{Failure, cannot};

pub(crate) const ACTION: &str = "launch the plugin";

pub(crate) struct Launched {
    listening: Listening,
    pub(crate) update: Update,
    /// A digest of its variables.
    pub(crate) environment: String,
    /// The engine sends one to the whole group, and then waits for this process.
    _interrupts: Signal,
}

/// Runs the whole of such a program.
pub(crate) fn block_on<T>(work: impl Future<Output = Result<T, Failure>>) -> Result<T, Failure> {
    let mut builder = tokio::runtime::Builder::new_current_thread();
    let runtime = builder.enable_all().build().map_err(cannot(ACTION))?;
    let outcome = runtime.block_on(work);
    // A write to standard output may still be blocked.
    runtime.shutdown_background();
    outcome
}

/// The last argument that a plugin gets.
pub(crate) fn engine_address() -> String {
    env::args_os().skip(1).next_back().unwrap_or_default().to_string_lossy().into_owned()
}

impl Launched {
    pub(crate) async fn start(program: &Path) -> Result<Launched, Failure> {
        let _interrupts = signal(SignalKind::interrupt()).map_err(cannot(ACTION))?;
        let mut command = Command::new(program);
        command.args(env::args_os().skip(1));
        let listening = plugin::start(command, Reach::Process, None).await?;
        let process = rustix::process::Pid::as_raw(rustix::process::getppid());
        let update = Update { process, address: engine_address() };
        Ok(Launched { listening, update, environment: environment_digest(), _interrupts })
    }

    pub(crate) fn port(&self) -> u16 {
        self.listening.port
    }

    /// Gives the engine the port that has the rules, and waits until the plugin has ended.
    pub(crate) async fn hand_over(self, own_port: u16) -> Result<ExitStatus, Failure> {
        let Listening { mut process, mut output, .. } = self.listening;
        writeln!(std::io::stdout(), "{own_port}").map_err(cannot("answer the engine"))?;
        tokio::spawn(
            async move { tokio::io::copy_buf(&mut output, &mut tokio::io::stdout()).await },
        );
        process.wait().await.map_err(cannot(ACTION))
    }
}

/// The engine's own variables differ from one process to the next, and say nothing of a login.
fn environment_digest() -> String {
    let mut variables: Vec<_> = env::vars_os()
        .filter(|(name, _)| !name.as_encoded_bytes().starts_with(b"PULUMI_"))
        .collect();
    variables.sort();
    digest(
        variables
            .iter()
            .flat_map(|(name, value)| [name.as_encoded_bytes(), value.as_encoded_bytes()]),
    )
}
