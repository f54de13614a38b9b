//! A folder that only the user can enter, for sockets and secrets.

use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use tempfile::TempDir;

/// A socket's whole path must fit in about a hundred bytes.
const LONGEST_TEMPORARY_FOLDER: usize = 56;

pub fn private_folder() -> io::Result<TempDir> {
    let usual =
        std::env::var_os("PLUGIN_UNIX_SOCKET_DIR").map_or_else(std::env::temp_dir, PathBuf::from);
    let is_usable = usual.is_absolute()
        && usual
            .to_str()
            .is_some_and(|path| path.len() <= LONGEST_TEMPORARY_FOLDER && !path.contains('|'));
    let mut builder = tempfile::Builder::new();
    builder.prefix("schema-proxy-").permissions(std::fs::Permissions::from_mode(0o700));
    builder.tempdir_in(if is_usable { usual } else { "/tmp".into() })
}

/// A private folder that is removed even if this process is killed.
pub struct WatchedFolder {
    folder: TempDir,
    watchdog: Child,
}

impl WatchedFolder {
    pub fn new() -> io::Result<WatchedFolder> {
        let folder = private_folder()?;
        let watchdog = watchdog(r#"read -r _ || rm -rf "$1""#).arg(folder.path()).spawn()?;
        Ok(WatchedFolder { folder, watchdog })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}

impl Drop for WatchedFolder {
    fn drop(&mut self) {
        _ = std::fs::remove_dir_all(self.path());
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
