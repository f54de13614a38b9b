//! A folder that only the user can enter, for sockets and secrets.

use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use tempfile::TempDir;

/// A socket's whole path must fit in about a hundred bytes.
const LONGEST_TEMPORARY_FOLDER: usize = 56;
const PREFIX: &str = "schema-proxy-";

pub fn private_folder() -> io::Result<TempDir> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(PREFIX).permissions(std::fs::Permissions::from_mode(0o700));
    builder.tempdir_in(parent_folder())
}

fn parent_folder() -> PathBuf {
    let usual =
        std::env::var_os("PLUGIN_UNIX_SOCKET_DIR").map_or_else(std::env::temp_dir, PathBuf::from);
    let is_usable = usual.is_absolute()
        && usual
            .to_str()
            .is_some_and(|path| path.len() <= LONGEST_TEMPORARY_FOLDER && !path.contains('|'));
    if is_usable { usual } else { "/tmp".into() }
}

/// The private folders of all of the user's processes.
pub fn all_private_folders() -> Vec<PathBuf> {
    let user = rustix::process::geteuid().as_raw();
    let mut found = Vec::new();
    for entry in parent_folder().read_dir().into_iter().flatten().flatten() {
        let is_named = entry.file_name().as_encoded_bytes().starts_with(PREFIX.as_bytes());
        if is_named && entry.metadata().is_ok_and(|file| file.is_dir() && file.uid() == user) {
            found.push(entry.path());
        }
    }
    found
}

/// A file or a folder that is removed when this is dropped, and even if this process is killed.
pub struct Watched {
    path: PathBuf,
    watchdog: Child,
}

impl Watched {
    pub fn private_folder() -> io::Result<Watched> {
        let folder = private_folder()?;
        let watched = Watched::at(folder.path())?;
        _ = folder.keep();
        Ok(watched)
    }

    /// Watches what is, or is about to be, at `path`.
    pub fn at(path: &Path) -> io::Result<Watched> {
        let watchdog = watchdog(r#"read -r _ || rm -rf "$1""#).arg(path).spawn()?;
        Ok(Watched { path: path.to_owned(), watchdog })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }
}

impl Drop for Watched {
    fn drop(&mut self) {
        _ = std::fs::remove_file(&self.path).or_else(|_| std::fs::remove_dir_all(&self.path));
        _ = self.watchdog.stdin.as_mut().map(|pipe| pipe.write_all(b"\n"));
        _ = self.watchdog.wait();
    }
}

/// A killed program cannot clean up, so a `script` does that at the end of a pipe that the program
/// holds.
pub fn watchdog(script: &str) -> Command {
    let mut command = Command::new("/bin/sh");
    command.args(["-c", script, "watchdog"]).env("PATH", "/usr/bin:/bin");
    command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).process_group(0);
    command
}
