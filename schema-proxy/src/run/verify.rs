//! A provider's checksum, which an engine does not check for one that is reattached.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use aws_lc_rs::digest::{Context, SHA256};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use schema_plugin::package::program_in;

use super::project::{LOCK_FILE, Locked, name_in};
use crate::messages::{Failure, cannot, refused};

const READ_AT_ONCE: usize = 1 << 18;

/// The provider's program, if its `package` is the one that the lock file vouches for.
pub(super) fn program(provider: &Locked, package: &Path) -> Result<PathBuf, Failure> {
    let Locked { address, version, hashes } = provider;
    let program = program_in(package, name_in(address));
    let program = program.ok_or_else(|| {
        refused(format!(
            "{address} {version} is not installed in {}; run `init`",
            package.display()
        ))
    })?;
    let found = checksum(package).map_err(cannot(format!("read {}", package.display())))?;
    // An engine takes any package for an entry that has no hashes.
    if hashes.is_empty() || hashes.contains(&found) {
        return Ok(program);
    }
    Err(refused(format!(
        "the package of {address} {version} in {} matches none of the checksums in {LOCK_FILE}",
        package.display()
    )))
}

/// Go's `h1` hash of a folder. The other kind, `zh`, is of a zip file.
fn checksum(package: &Path) -> io::Result<String> {
    let mut files = Vec::new();
    let mut folders = vec![PathBuf::new()];
    while let Some(folder) = folders.pop() {
        for entry in package.join(&folder).read_dir()? {
            let entry = entry?;
            let path = folder.join(entry.file_name());
            if entry.file_type()?.is_dir() {
                folders.push(path);
            } else {
                files.push(path);
            }
        }
    }
    files.sort_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
    let mut whole = Context::new(&SHA256);
    for file in files {
        let name = file.as_os_str().as_bytes();
        if name.contains(&b'\n') {
            return Err(io::Error::other("a file's name has a line break"));
        }
        whole.update(&[hash_of(&package.join(&file))?.as_bytes(), b"  ", name, b"\n"].concat());
    }
    Ok(format!("h1:{}", STANDARD.encode(whole.finish())))
}

fn hash_of(file: &Path) -> io::Result<String> {
    let mut reader = BufReader::with_capacity(READ_AT_ONCE, File::open(file)?);
    let mut hash = Context::new(&SHA256);
    while let piece @ [_, ..] = reader.fill_buf()? {
        hash.update(piece);
        let length = piece.len();
        reader.consume(length);
    }
    Ok(hex::encode(hash.finish()))
}
