//! One provider's processes. All connections that are not configured share one, which the next to
//! be configured takes.

use std::fs::File;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;

use bytes::Bytes;
use schema_engine::message::decode;
use schema_engine::terraform::schema::messages::Capabilities;
use tokio::sync::{Mutex, mpsc, oneshot, watch};

use super::logs;
use crate::child::Child;
use crate::error::{StartError, cannot};
use crate::launch::MAGIC_COOKIE;
use crate::upstream::Upstream;
use crate::wire::{Call, Fault};

/// What every provider looks for in that variable.
const COOKIE: &str = "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2";

/// How to start a provider.
#[derive(Clone)]
pub struct Launcher {
    /// Absolute.
    pub program: PathBuf,
    /// Where its relative paths start.
    pub working_folder: PathBuf,
    pub private_folder: PathBuf,
    /// Each process holds a copy until it has ended.
    pub alive: mpsc::Sender<()>,
}

/// A provider's process, which ends when this is dropped.
pub(super) struct Process {
    pub(super) upstream: Upstream,
    _life: oneshot::Sender<()>,
}

pub struct Pool {
    launcher: Launcher,
    /// The provider's schema, which takes a large one a second to give, and is the same in each
    /// process.
    schema: Bytes,
    /// A process fails unless it has been asked for the schema.
    must_ask_each: bool,
    spare: Mutex<Option<Arc<Process>>>,
    protocol: schema_engine::terraform::Protocol,
}

impl Pool {
    pub async fn start(launcher: Launcher) -> Result<Pool, StartError> {
        let mut process = launcher.launch().await?;
        let schema = ask_for_schema(&process).await?;
        let can = decode::<Capabilities>(&schema).map_err(Fault::from)?.capabilities;
        process.upstream.remember_schema(schema.clone());
        Ok(Pool {
            launcher,
            schema,
            must_ask_each: !can.is_some_and(|can| can.get_provider_schema_optional),
            protocol: process.upstream.protocol,
            spare: Mutex::new(Some(Arc::new(process))),
        })
    }

    pub fn protocol(&self) -> schema_engine::terraform::Protocol {
        self.protocol
    }

    /// The provider's own response.
    pub fn schema(&self) -> &Bytes {
        &self.schema
    }

    pub(super) async fn share(&self) -> Result<Arc<Process>, StartError> {
        let mut spare = self.spare.lock().await;
        let process = self.spare_or_new(spare.take()).await?;
        Ok(spare.insert(process).clone())
    }

    pub(super) async fn take(&self) -> Result<Arc<Process>, StartError> {
        let spare = self.spare.lock().await.take();
        self.spare_or_new(spare).await
    }

    async fn spare_or_new(&self, spare: Option<Arc<Process>>) -> Result<Arc<Process>, StartError> {
        if let Some(spare) = spare.filter(|spare| !spare.upstream.has_ended()) {
            return Ok(spare);
        }
        let mut process = self.launcher.launch().await?;
        if self.must_ask_each {
            ask_for_schema(&process).await?;
        }
        process.upstream.remember_schema(self.schema.clone());
        Ok(Arc::new(process))
    }
}

async fn ask_for_schema(process: &Process) -> Result<Bytes, StartError> {
    Ok(process.upstream.call(Call::Schema, Bytes::new()).await?)
}

/// Whether this process has a terminal to itself. A provider may ask for a password there, but only
/// from the same group.
fn is_in_foreground() -> bool {
    let Ok(terminal) = File::open("/dev/tty") else { return false };
    rustix::termios::tcgetpgrp(terminal).is_ok_and(|group| group == rustix::process::getpgrp())
}

impl Launcher {
    async fn launch(&self) -> Result<Process, StartError> {
        let (errors, their_end) = std::io::pipe().map_err(cannot("make a pipe"))?;
        let mut command = Command::new(&self.program);
        command.current_dir(&self.working_folder).stderr(their_end);
        command.env(MAGIC_COOKIE, COOKIE).env("PLUGIN_PROTOCOL_VERSIONS", "5,6");
        // What is sent to the whole group must not end it before the engine has stored its state.
        if !is_in_foreground() {
            command.process_group(0);
        }
        let mut child = Child::spawn(command, &self.private_folder)?;
        std::thread::spawn(move || logs::relay(errors));

        let (ending, watched_ending) = watch::channel(None);
        let upstream = Upstream::connect(&child.handshake().await?, watched_ending).await?;
        child.relay_output(tokio::io::sink());
        tokio::spawn(upstream.clone().discard_output());
        let (life, death) = oneshot::channel();
        let connection = upstream.clone();
        let alive = self.alive.clone();
        tokio::spawn(async move {
            tokio::select! {
                status = child.wait() => drop(ending.send_replace(Some(status))),
                _ = death => {}
            }
            child.stop(connection.shut_down()).await;
            drop(alive);
        });
        Ok(Process { upstream, _life: life })
    }
}
