//! A Terraform provider's process, and its handshake.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use rustix::process::Signal;
use schema_engine::terraform::Protocol;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWrite, BufReader};
use tokio::process::ChildStdout;
use tokio::time::timeout;

use crate::error::{HandshakeFault, StartError};
use crate::supervised::{Reach, Supervised};

const TIMEOUT_VARIABLE: &str = "SCHEMA_PROXY_START_SECONDS";
/// The engine waits a minute, and would then have no cause to show.
const START_SECONDS: u64 = 50;
/// The engine kills the proxy after two seconds.
const GRACE: Duration = Duration::from_millis(1500);
const LONGEST_HANDSHAKE: u64 = 8192;

pub struct Handshake {
    pub protocol: Protocol,
    pub socket: PathBuf,
}

pub struct Child {
    process: Supervised,
    output: Option<BufReader<ChildStdout>>,
    folder: PathBuf,
}

impl Child {
    /// Starts a `command` that has its environment and its standard error set. Its socket will lie
    /// in `folder`.
    pub fn spawn(mut command: Command, folder: &Path) -> Result<Child, StartError> {
        // Older providers know only `TMPDIR`.
        command.env("PLUGIN_UNIX_SOCKET_DIR", folder).env("TMPDIR", folder);
        for name in ["PLUGIN_CLIENT_CERT", "PLUGIN_MULTIPLEX_GRPC", "PLUGIN_UNIX_SOCKET_GROUP"] {
            command.env_remove(name);
        }
        let (process, output) = Supervised::spawn(command, Reach::Process, Some(folder))?;
        Ok(Child { process, output: Some(output), folder: folder.to_owned() })
    }

    pub async fn handshake(&mut self) -> Result<Handshake, StartError> {
        let handshake = self.first_line().await.and_then(|line| self.parse(&line));
        handshake
            .map_err(|fault| StartError::Handshake { program: self.process.name.clone(), fault })
    }

    async fn first_line(&mut self) -> Result<String, HandshakeFault> {
        let seconds = std::env::var(TIMEOUT_VARIABLE)
            .ok()
            .and_then(|text| text.parse().ok())
            .unwrap_or(START_SECONDS);
        let mut line = Vec::new();
        if let Some(output) = &mut self.output {
            let mut limited = output.take(LONGEST_HANDSHAKE);
            if timeout(Duration::from_secs(seconds), limited.read_until(b'\n', &mut line))
                .await
                .is_err()
            {
                self.process.kill().await;
                return Err(HandshakeFault::Silent(seconds));
            }
        }
        if line.is_empty() {
            return Err(timeout(GRACE, self.status())
                .await
                .map_or(HandshakeFault::ClosedOutput, HandshakeFault::Ended));
        }
        Ok(String::from_utf8_lossy(&line).into_owned())
    }

    fn parse(&self, line: &str) -> Result<Handshake, HandshakeFault> {
        let ["1", version, network, address, "grpc", ..] =
            line.trim().split('|').collect::<Vec<_>>()[..]
        else {
            return Err(HandshakeFault::Garbled);
        };
        let protocol = [Protocol::Five, Protocol::Six]
            .into_iter()
            .find(|known| known.number().to_string() == version);
        let inner = Path::new(address).strip_prefix(&self.folder);
        if network != "unix" || !inner.is_ok_and(|inner| inner.iter().all(|part| part != "..")) {
            return Err(HandshakeFault::Exposed);
        }
        Ok(Handshake {
            protocol: protocol.ok_or(HandshakeFault::UnknownProtocol)?,
            socket: address.into(),
        })
    }

    pub fn relay_output(&mut self, mut target: impl AsyncWrite + Send + Unpin + 'static) {
        if let Some(mut output) = self.output.take() {
            tokio::spawn(async move { tokio::io::copy_buf(&mut output, &mut target).await });
        }
    }

    /// Waits for its end, and gives a sentence about that.
    pub async fn wait(&mut self) -> String {
        let status = self.status().await;
        format!("{} ended ({status})", self.process.name)
    }

    async fn status(&mut self) -> String {
        self.process
            .wait()
            .await
            .map_or_else(|error| error.to_string(), |status| status.to_string())
    }

    /// The process's ID, unless it has been seen to end.
    pub fn id(&self) -> Option<u32> {
        self.process.id()
    }

    pub fn signal(&self, signal: Signal) {
        self.process.signal(signal);
    }

    /// Kills it, unless it ends soon after the `request` to.
    pub async fn stop(mut self, request: impl Future<Output = ()>) {
        _ = timeout(GRACE, async { tokio::join!(request, self.process.wait()) }).await;
        self.process.kill().await;
    }
}
