//! Places in files, as the editor names them.

use std::fs;
use std::path::{Path, PathBuf};

use lsp_types::{Location, Uri};
use schema_overlay::source::Span;
use tempfile::TempDir;

use super::positions;
use super::workspace::Workspace;
use crate::SHIPPED;

/// An editor can open only a file, so a shipped one is written out when it is first pointed at.
#[derive(Default)]
pub(super) struct Locator {
    shipped: Option<TempDir>,
}

impl Locator {
    pub(super) fn locate(&mut self, workspace: &Workspace, span: &Span) -> Option<Location> {
        let uri = match SHIPPED.file(&span.source.path) {
            Some((name, content)) => {
                Uri::from_file_path(self.write_out(name, content).ok()?).ok()?
            }
            None => uri_of(workspace, &span.source.path)?,
        };
        Some(Location { uri, range: positions::range(&span.source, &span.range) })
    }

    /// Whether a file is such a copy, which is no overlay of the user's.
    pub(super) fn has_written(&self, file: &Path) -> bool {
        let folder = self.shipped.as_ref().and_then(|folder| folder.path().canonicalize().ok());
        folder.is_some_and(|folder| file.starts_with(folder))
    }

    fn write_out(&mut self, name: &str, content: &str) -> std::io::Result<PathBuf> {
        let folder = match &mut self.shipped {
            Some(folder) => folder,
            none => none.insert(TempDir::with_prefix("shipped-overlays-")?),
        };
        let path = folder.path().join(name);
        if !path.exists() {
            fs::create_dir_all(path.parent().unwrap_or(folder.path()))?;
            fs::write(&path, content)?;
            // An edit to the copy would change no rule, and be lost.
            let mut permissions = fs::metadata(&path)?.permissions();
            permissions.set_readonly(true);
            fs::set_permissions(&path, permissions)?;
        }
        Ok(path)
    }
}

/// The address of a file, unless it is a shipped one.
pub(super) fn uri_of(workspace: &Workspace, file: &Path) -> Option<Uri> {
    let open = workspace.documents.get(file).map(|document| document.uri.clone());
    open.or_else(|| Uri::from_file_path(file).ok())
}
