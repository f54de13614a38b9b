//! Brings a folder of pages up to date. It touches only those that it has generated itself.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use schema_overlay::diagnostic::{Code, Diagnostic};

use super::{DATA_SOURCES, MARK, RESOURCES};
use crate::emit::Files;
use crate::output::{Staleness, commit, failed, stage};

/// The pages in `out` that are not the `wanted` ones.
pub(crate) fn compare(out: &Path, mut wanted: Files) -> Result<Vec<Staleness>, Diagnostic> {
    let mut paths = Vec::from_iter(wanted.keys().cloned());
    for folder in [RESOURCES, DATA_SOURCES] {
        let entries = out.join(folder).read_dir().into_iter().flatten().flatten();
        let files = entries.filter(|entry| entry.file_type().is_ok_and(|it| it.is_file()));
        paths.extend(files.map(|entry| PathBuf::from(folder).join(entry.file_name())));
    }
    paths.sort();
    paths.dedup();

    let mut stale = Vec::new();
    for relative in paths {
        let new = wanted.remove(&relative);
        let path = out.join(relative);
        let old = match fs::read(&path) {
            // A checkout may have changed the line ends.
            Ok(bytes) => Some(String::from_utf8_lossy(&bytes).replace("\r\n", "\n")),
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            Err(error) => return Err(failed("read", &path)(error)),
        };
        let is_by_hand = old.as_ref().is_some_and(|old| !old.starts_with(MARK));
        if is_by_hand && new.is_some() {
            let message = "`docs` did not write it, and will not overwrite it";
            let refusal = Diagnostic::error(Code::NotGenerated, message).in_file(&path);
            return Err(refusal.help("move it, or choose another `--out`"));
        }
        if !is_by_hand && old != new {
            stale.push(Staleness { path, old, new });
        }
    }
    Ok(stale)
}

/// Every page is staged before any is replaced.
pub(crate) fn write(stale: &[Staleness]) -> Result<(), Diagnostic> {
    let mut staged = Vec::new();
    for Staleness { path, new, .. } in stale {
        staged.push((path, new.as_ref().map(|page| stage(path, page)).transpose()?));
    }
    for (path, page) in staged {
        match page {
            Some(page) => commit(page, path)?,
            None => fs::remove_file(path).map_err(failed("remove", path))?,
        }
    }
    Ok(())
}
