//! Variable files that can be read only once, as `-var-file=<(sops -d secrets)` gives.
//!
//! A second step would find one empty, and plan with the defaults.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use schema_overlay::disk::LARGEST_DOCUMENT;

use super::command::{EngineCommand, Flag};
use crate::messages::{Failure, cannot};

/// The file that this flag names, if it is such a one. For a missing file the engine has its own
/// words.
pub(super) fn pipe_of(flag: &Flag, folder: &Path) -> Option<PathBuf> {
    let path = folder.join(flag.value().filter(|_| flag.name == "var-file")?);
    let kind = path.metadata().ok()?;
    // On some systems, all who open a descriptor's name share its position.
    let is_descriptor = path.starts_with("/dev/fd") || path == Path::new("/dev/stdin");
    (!kind.is_dir() && (is_descriptor || !kind.is_file())).then_some(path)
}

/// Reads each into `private_folder`, and has the command name that copy.
pub(super) fn replace_by_copies(
    command: &mut EngineCommand,
    private_folder: &Path,
) -> Result<(), Failure> {
    for (position, flag) in command.flags.iter_mut().enumerate() {
        let Some(pipe) = pipe_of(flag, &command.folder) else { continue };
        // The engine tells JSON by the end of the name.
        let mut name = OsString::from(format!("variables-{position}-"));
        name.push(pipe.file_name().unwrap_or(OsStr::new("")));
        let copy = private_folder.join(name);
        read_into(&pipe, &copy).map_err(cannot(format!("read {}", pipe.display())))?;
        flag.words = vec!["-var-file".into(), copy.into()];
        command.is_edited = true;
    }
    Ok(())
}

fn read_into(pipe: &Path, copy: &Path) -> io::Result<()> {
    let length =
        io::copy(&mut File::open(pipe)?.take(LARGEST_DOCUMENT + 1), &mut File::create_new(copy)?)?;
    if length > LARGEST_DOCUMENT {
        return Err(io::Error::other(format!("it has more than {} MiB", LARGEST_DOCUMENT >> 20)));
    }
    Ok(())
}
