//! A hidden file with a line for each planned or applied resource, from which an interrupted run goes on.

use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use schema_overlay::diagnostic::{Code, Diagnostic};
use schema_overlay::probed::ProbedResource;
use schema_overlay::probed::setup::Setup;

use super::{Facts, Request};

pub(super) struct Journal {
    /// The file, which is locked for as long as it is open.
    file: File,
    path: PathBuf,
}

impl Journal {
    /// Until it is dropped, no other run reads or writes what belongs to `probed_file`.
    pub(super) fn lock(probed_file: &Path) -> Result<Journal, Diagnostic> {
        let name = probed_file.file_stem().unwrap_or_default().to_string_lossy();
        let path = probed_file.with_file_name(format!(".{name}.partial"));
        let create = || {
            fs::create_dir_all(path.parent().unwrap_or(&path))?;
            File::options().read(true).append(true).create(true).open(&path)
        };
        loop {
            let file = create().map_err(|error| unwritable(&path, &error))?;
            if let Err(TryLockError::WouldBlock) = file.try_lock() {
                let error = Diagnostic::error(Code::Io, "another `probe` is writing it")
                    .in_file(probed_file);
                return Err(error.help("run this one once that has ended"));
            }
            // A run that has just ended has removed the file, and a lock on that keeps nobody out.
            if file.metadata().map_err(|error| unwritable(&path, &error))?.nlink() > 0 {
                return Ok(Journal { file, path });
            }
        }
    }

    /// Gives what an earlier run has finished, if that had the same program and the same set-up.
    pub(super) fn resume(
        &mut self,
        request: &Request<'_>,
        setup: &Setup,
    ) -> Result<Facts, Diagnostic> {
        let finished =
            fingerprint(request, setup).and_then(|fingerprint| self.read_after(&fingerprint));
        finished.map_err(|error| unwritable(&self.path, &error))
    }

    fn read_after(&mut self, fingerprint: &str) -> io::Result<Facts> {
        let mut bytes = Vec::new();
        self.file.read_to_end(&mut bytes)?;
        let Some(rest) = bytes.strip_prefix(fingerprint.as_bytes()) else {
            self.file.set_len(0)?;
            self.file.write_all(fingerprint.as_bytes())?;
            return Ok(Facts::new());
        };
        // A line that was cut short is passed over, and its resource is probed again.
        Ok(rest
            .split(|byte| *byte == b'\n')
            .filter_map(|line| serde_json::from_slice(line).ok())
            .collect())
    }

    pub(super) fn record(&mut self, name: &str, facts: &ProbedResource) -> Result<(), Diagnostic> {
        let line = serde_json::to_string(&(name, facts)).map_err(io::Error::from);
        let written = line.and_then(|line| self.file.write_all(format!("\n{line}").as_bytes()));
        written.map_err(|error| unwritable(&self.path, &error))
    }

    /// Leaves nothing to go on from.
    pub(super) fn discard(&mut self) {
        _ = self.file.set_len(0);
    }
}

impl Drop for Journal {
    fn drop(&mut self) {
        if self.file.metadata().is_ok_and(|file| file.len() == 0) {
            _ = fs::remove_file(&self.path);
            // `probed` and the provider's folder, if they were made for this file alone.
            for folder in self.path.ancestors().skip(1).take(2) {
                _ = fs::remove_dir(folder);
            }
        }
    }
}

/// One line, with all that a resource's facts depend on.
fn fingerprint(request: &Request<'_>, setup: &Setup) -> io::Result<String> {
    let stamp =
        |path: &Path| fs::metadata(path).and_then(|file| Ok((file.len(), file.modified()?)));
    let older = request.from.map(|old| stamp(old.path)).transpose()?;
    let programs = (stamp(request.binary.path)?, older, stamp(&std::env::current_exe()?)?);
    Ok(format!(
        "{:?}\n",
        (programs, request.is_upgrade_only, request.api_models, setup.fingerprint())
    ))
}

fn unwritable(path: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::error(Code::Io, format!("cannot write it: {error}")).in_file(path)
}
