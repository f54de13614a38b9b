//! The real provider's process, which never outlives the program that started it.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWrite, BufReader};
use tokio::process::{ChildStdout, Command};
use tokio::time::timeout;

use crate::folder::watchdog;
use crate::wire::Protocol;

/// The variable by which a plugin knows that an engine has started it.
pub const MAGIC_COOKIE: &str = "TF_PLUGIN_MAGIC_COOKIE";
const TIMEOUT_VARIABLE: &str = "SCHEMA_PROXY_START_SECONDS";
/// The engine waits a minute, and would then have no cause to show.
const START_SECONDS: u64 = 50;
/// The engine kills the proxy after two seconds.
const GRACE: Duration = Duration::from_millis(1500);
const LONGEST_HANDSHAKE: u64 = 8192;
/// The first line says that the provider has ended, and its ID may be another's. The second says that the proxy removes
/// the folder itself.
const WATCHDOG: &str = r#"read -r _ || kill -9 "$1"; read -r _ || rm -rf "$2""#;

pub struct Handshake {
    pub protocol: Protocol,
    pub socket: PathBuf,
}

pub struct Child {
    process: tokio::process::Child,
    output: Option<BufReader<ChildStdout>>,
    watchdog: std::process::Child,
    name: String,
    folder: PathBuf,
}

impl Child {
    /// Its standard error is the proxy's own, from which the engine reads logs and crashes.
    pub fn start(program: &Path, folder: &Path) -> Result<Child, String> {
        Child::spawn(std::process::Command::new(program), folder)
    }

    /// Starts a `command` that has its environment and its standard error set.
    pub fn spawn(command: std::process::Command, folder: &Path) -> Result<Child, String> {
        let program = PathBuf::from(command.get_program());
        let mut command = Command::from(command);
        // Older providers know only `TMPDIR`.
        command.env("PLUGIN_UNIX_SOCKET_DIR", folder).env("TMPDIR", folder);
        command
            .env_remove("PLUGIN_CLIENT_CERT")
            .env_remove("PLUGIN_MULTIPLEX_GRPC")
            .env_remove("PLUGIN_UNIX_SOCKET_GROUP");
        let started = command.stdout(Stdio::piped()).kill_on_drop(true).spawn();
        let mut process = started.map_err(|error| format!("cannot start {}: {error}", program.display()))?;

        let pid = process.id().ok_or_else(|| format!("{} has no process ID", program.display()))?;
        let watchdog = watchdog(WATCHDOG).arg(pid.to_string()).arg(folder).spawn();
        let watchdog = watchdog.map_err(|error| format!("cannot start /bin/sh: {error}"))?;
        let name = program.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Ok(Child {
            output: process.stdout.take().map(BufReader::new),
            process,
            watchdog,
            name,
            folder: folder.to_owned(),
        })
    }

    pub async fn handshake(&mut self) -> Result<Handshake, String> {
        let seconds = std::env::var(TIMEOUT_VARIABLE).ok().and_then(|text| text.parse().ok()).unwrap_or(START_SECONDS);
        let mut line = Vec::new();
        if let Some(output) = &mut self.output {
            let read =
                timeout(Duration::from_secs(seconds), output.take(LONGEST_HANDSHAKE).read_until(b'\n', &mut line))
                    .await;
            if read.is_err() {
                _ = self.process.kill().await;
                return Err(format!("{} did not answer the handshake within {seconds} s", self.name));
            }
        }
        if line.is_empty() {
            let ending =
                timeout(GRACE, self.wait()).await.unwrap_or_else(|_| format!("{} closed its output", self.name));
            return Err(format!("{ending} before it answered the handshake"));
        }
        // The line is not quoted, since nothing says what a broken program prints.
        self.parse(&String::from_utf8_lossy(&line)).map_err(|fault| format!("{} {fault}", self.name))
    }

    fn parse(&self, line: &str) -> Result<Handshake, &'static str> {
        let ["1", version, network, address, "grpc", ..] = line.trim().split('|').collect::<Vec<_>>()[..] else {
            return Err("answered with something other than a gRPC plugin's handshake");
        };
        let protocol = [Protocol::Five, Protocol::Six].into_iter().find(|known| known.number().to_string() == version);
        let inner = Path::new(address).strip_prefix(&self.folder);
        if network != "unix" || !inner.is_ok_and(|inner| inner.iter().all(|part| part != "..")) {
            return Err("listens outside the private folder that it was given");
        }
        Ok(Handshake { protocol: protocol.ok_or("speaks neither plugin protocol 5 nor 6")?, socket: address.into() })
    }

    pub fn relay_output(&mut self, mut target: impl AsyncWrite + Send + Unpin + 'static) {
        if let Some(mut output) = self.output.take() {
            tokio::spawn(async move { tokio::io::copy_buf(&mut output, &mut target).await });
        }
    }

    /// Says how it ended.
    pub async fn wait(&mut self) -> String {
        let status = self.process.wait().await.map_or_else(|error| error.to_string(), |status| status.to_string());
        self.tell_watchdog(b"\n");
        format!("{} ended ({status})", self.name)
    }

    fn tell_watchdog(&mut self, lines: &[u8]) {
        _ = self.watchdog.stdin.as_mut().map(|pipe| pipe.write_all(lines));
    }

    pub fn signal(&self, signal: Signal) {
        if let Some(pid) = self.process.id().and_then(|id| Pid::from_raw(id.try_into().ok()?)) {
            _ = kill_process(pid, signal);
        }
    }

    /// Kills it, unless it ends soon after the `request` to.
    pub async fn stop(mut self, request: impl Future<Output = ()>) {
        _ = timeout(GRACE, async { tokio::join!(request, self.process.wait()) }).await;
        _ = self.process.kill().await;
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        self.tell_watchdog(b"\n\n");
        _ = self.watchdog.wait();
    }
}
