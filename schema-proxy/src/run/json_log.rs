//! OpenTofu's `-json-into`. Each step of an apply would empty that file, so they write to a pipe
//! that is copied there.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Seek, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::thread::JoinHandle;

use super::command::EngineCommand;
use crate::messages::{Failure, cannot, refused};

pub(super) const FLAG: &str = "json-into";

/// The file that the user has named.
pub(super) struct JsonLog {
    target: File,
    pipe: PathBuf,
}

/// One step's log on its way to the file. It is all there once this is dropped.
pub(super) struct Recording {
    /// Keeps the pipe open, whether or not the engine ever opens it.
    writer: Option<File>,
    copier: Option<JoinHandle<()>>,
}

impl JsonLog {
    /// Opens the file as the engine would, if the command names one.
    pub(super) fn open(
        command: &EngineCommand,
        private_folder: &Path,
    ) -> Result<Option<JsonLog>, Failure> {
        let last = command.flags.iter().rfind(|flag| flag.name == FLAG);
        let Some(name) = last.and_then(|flag| flag.value()).filter(|name| !name.is_empty()) else {
            return Ok(None);
        };
        let path = command.folder.join(name);
        let target =
            File::options().write(true).create(true).truncate(true).mode(0o600).open(&path);
        let target = target.map_err(cannot(format!("write {}", path.display())))?;
        let pipe = private_folder.join("log");
        match std::process::Command::new("mkfifo").arg(&pipe).status() {
            Ok(status) if status.success() => Ok(Some(JsonLog { target, pipe })),
            _ => Err(refused(format!("cannot make a pipe for `-{FLAG}`"))),
        }
    }

    /// Has `step` write its log, less the lines that are `is_repeated`.
    pub(super) fn record(
        &mut self,
        step: &mut tokio::process::Command,
        is_repeated: fn(&[u8]) -> bool,
    ) -> Result<Recording, Failure> {
        let mut flag = OsString::from(format!("-{FLAG}="));
        flag.push(&self.pipe);
        step.arg(flag);
        self.start_copying(is_repeated).map_err(cannot(format!("read the pipe for `-{FLAG}`")))
    }

    /// Empties the file of a plan that is superseded. A pipe keeps both plans.
    pub(super) fn start_over(&mut self) {
        _ = self.target.set_len(0).and_then(|()| self.target.rewind());
    }

    fn start_copying(&self, is_repeated: fn(&[u8]) -> bool) -> io::Result<Recording> {
        // A pipe that is opened for both directions does not wait for its other end.
        let writer = File::options().read(true).write(true).open(&self.pipe)?;
        let lines = BufReader::new(File::open(&self.pipe)?).split(b'\n');
        let mut target = self.target.try_clone()?;
        let copier = std::thread::spawn(move || {
            for mut line in lines.map_while(Result::ok).filter(|line| !is_repeated(line)) {
                line.push(b'\n');
                _ = target.write_all(&line);
            }
        });
        Ok(Recording { writer: Some(writer), copier: Some(copier) })
    }
}

impl Drop for Recording {
    fn drop(&mut self) {
        self.writer = None;
        _ = self.copier.take().map(JoinHandle::join);
    }
}
