//! The overlays as a commit has them, read from git's objects so that the work tree and the index
//! stay untouched.

use std::fs;
use std::path::{Component, Path, PathBuf};
use std::process::Command;

use schema_overlay::diagnostic::{Code, Diagnostic};
use tempfile::TempDir;

/// A provider's folder, `upstream`, and a file.
const MOST_NESTED_FOLDERS: usize = 3;
const SYMBOLIC_LINK: &str = "120000";

pub(crate) struct Checkout {
    _holder: TempDir,
    root: PathBuf,
}

impl Checkout {
    /// The folder of the commit's overlays, if it has any there.
    pub(crate) fn root(&self) -> Option<&Path> {
        Some(self.root.as_path()).filter(|root| root.exists())
    }
}

fn git(folder: &Path, arguments: &[&str]) -> Result<Vec<u8>, Diagnostic> {
    let output = Command::new("git").arg("-C").arg(folder).args(arguments).output();
    let output =
        output.map_err(|error| Diagnostic::error(Code::Io, format!("cannot run git: {error}")))?;
    let cause =
        || String::from_utf8_lossy(&output.stderr).trim().trim_start_matches("fatal: ").to_owned();
    if output.status.success() {
        Ok(output.stdout)
    } else {
        Err(Diagnostic::error(Code::Io, format!("git says: {}", cause())))
    }
}

pub(crate) fn check_out(folder: &Path, reference: &str) -> Result<Checkout, Diagnostic> {
    git(folder, &["rev-parse", "--git-dir"])?;
    let tree = git(
        folder,
        &["rev-parse", "--verify", "--end-of-options", &format!("{reference}^{{tree}}")],
    )
    .map_err(|_| {
        Diagnostic::error(Code::Io, format!("git knows no commit `{reference}`"))
            .help("in a shallow clone, fetch it first")
    })?;
    let listing = git(folder, &["ls-tree", "-r", "-z", String::from_utf8_lossy(&tree).trim()])?;
    let failed = |error| {
        Diagnostic::error(Code::Io, format!("cannot copy the overlays at `{reference}`: {error}"))
    };
    let holder = tempfile::tempdir().map_err(failed)?;
    let root = holder.path().join("base");
    for entry in String::from_utf8_lossy(&listing).split('\0') {
        let Some((facts, name)) = entry.split_once('\t') else { continue };
        let [mode, "blob", object] = facts.split(' ').collect::<Vec<_>>()[..] else { continue };
        let path = Path::new(name);
        let is_visible = |part| matches!(part, Component::Normal(name) if !name.as_encoded_bytes().starts_with(b"."));
        let is_input = path.extension().is_some_and(|extension| {
            ["toml", "json"].iter().any(|known| extension.eq_ignore_ascii_case(known))
        });
        if path.components().count() > MOST_NESTED_FOLDERS || !path.components().all(is_visible) {
            continue;
        }
        if mode == SYMBOLIC_LINK && (is_input || folder.join(path).is_dir()) {
            let message = format!("`{name}` is a symbolic link at `{reference}`");
            return Err(Diagnostic::error(Code::Io, message)
                .help("check that commit out, and give `review` both folders"));
        }
        if is_input {
            let target = root.join(path);
            let content = git(folder, &["cat-file", "blob", object])?;
            target
                .parent()
                .map_or(Ok(()), fs::create_dir_all)
                .and_then(|()| fs::write(&target, content))
                .map_err(failed)?;
        }
    }
    Ok(Checkout { _holder: holder, root })
}
