//! A plugin's process, which never outlives the program that started it, however that ends.

use std::io::{self, Write};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{ExitCode, ExitStatus, Stdio};

use rustix::process::{Pid, Signal, kill_process, kill_process_group};
use tokio::io::BufReader;
use tokio::process::{Child, ChildStdout, Command};

use crate::error::{StartError, cannot};
use crate::folder::watchdog;

/// The first line says that the plugin has ended, and its ID may be another's. The second says that
/// the folder is taken care of.
const WATCHDOG: &str = r#"read -r _ || kill -9 "$1"; read -r _ || [ -z "$2" ] || rm -rf "$2""#;

/// What ends with a plugin.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    /// Its own process, which is left to end what it has started.
    Process,
    /// A process group of its own.
    Group,
}

/// A running plugin, which is killed when this is dropped.
pub struct Supervised {
    process: Child,
    reach: Reach,
    watchdog: std::process::Child,
    /// The name of its program.
    pub name: String,
}

impl Supervised {
    /// Starts `command`, and gives its standard output too. If this process is killed, `scratch` is
    /// removed.
    pub fn spawn(
        mut command: std::process::Command,
        reach: Reach,
        scratch: Option<&Path>,
    ) -> Result<(Supervised, BufReader<ChildStdout>), StartError> {
        if reach == Reach::Group {
            command.process_group(0);
        }
        let program = Path::new(command.get_program()).to_owned();
        let failed = || cannot(format!("start {}", program.display()));
        let mut process = Command::from(command)
            .stdout(Stdio::piped())
            .kill_on_drop(true)
            .spawn()
            .map_err(failed())?;
        let started = process.id().zip(process.stdout.take());
        let (id, output) =
            started.ok_or(io::Error::from(io::ErrorKind::BrokenPipe)).map_err(failed())?;

        let target = if reach == Reach::Group { format!("-{id}") } else { id.to_string() };
        let watchdog = watchdog(WATCHDOG)
            .arg(target)
            .args(scratch)
            .spawn()
            .map_err(cannot("start /bin/sh"))?;
        let name = program.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Ok((Supervised { process, reach, watchdog, name }, BufReader::new(output)))
    }

    pub async fn wait(&mut self) -> io::Result<ExitStatus> {
        let was_running = self.process.id().is_some();
        let status = self.process.wait().await;
        if was_running {
            self.tell_watchdog(b"\n");
        }
        status
    }

    pub(crate) fn id(&self) -> Option<u32> {
        self.process.id()
    }

    /// Sends `signal`, unless the plugin has been seen to end.
    pub fn signal(&self, signal: Signal) {
        let Some(pid) = pid_of(&self.process) else { return };
        _ = match self.reach {
            Reach::Process => kill_process(pid, signal),
            Reach::Group => kill_process_group(pid, signal),
        };
    }

    /// Kills it, and waits until it is gone.
    pub async fn kill(&mut self) {
        self.signal(Signal::KILL);
        _ = self.wait().await;
    }

    fn tell_watchdog(&mut self, lines: &[u8]) {
        _ = self.watchdog.stdin.as_mut().map(|pipe| pipe.write_all(lines));
    }
}

impl Drop for Supervised {
    fn drop(&mut self) {
        self.signal(Signal::KILL);
        self.tell_watchdog(b"\n\n");
        _ = self.watchdog.wait();
    }
}

/// The ID of a process that has not been seen to end.
pub fn pid_of(process: &Child) -> Option<Pid> {
    Pid::from_raw(process.id()?.try_into().ok()?)
}

/// The same status for this process, as a shell gives it.
pub fn exit_code(status: ExitStatus) -> ExitCode {
    const BY_SIGNAL: i32 = 128;
    let code = status.code().or(status.signal().map(|signal| BY_SIGNAL + signal));
    code.and_then(|code| u8::try_from(code).ok()).map_or(ExitCode::FAILURE, ExitCode::from)
}
