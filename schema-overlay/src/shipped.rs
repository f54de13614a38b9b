//! The overlays that are built into a program.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::diagnostic::Diagnostics;
use crate::folder::{Folder, PROVIDER_FILE, Schemas, UPSTREAM};
use crate::model::Version;
use crate::probed;
use crate::source::{Layer, Source};

/// What their paths start with in messages.
const ROOT: &str = "(shipped)";

/// Each file's path, which starts with its provider's name, and its content.
#[derive(Clone, Copy)]
pub struct Shipped(pub &'static [(&'static str, &'static [u8])]);

impl Shipped {
    pub fn names(self) -> impl Iterator<Item = &'static str> {
        self.0.iter().filter_map(|(path, _)| path.strip_suffix(PROVIDER_FILE)?.strip_suffix('/'))
    }

    /// The file that messages call `path`: its own path, and its content.
    pub fn file(self, path: &Path) -> Option<(&'static str, &'static [u8])> {
        let inner = path.strip_prefix(ROOT).ok()?;
        self.0.iter().find(|(own, _)| Path::new(own) == inner).copied()
    }

    pub fn folder(self, name: &str, sink: &mut Diagnostics) -> Option<Folder> {
        let own = Path::new(ROOT).join(name);
        let files: BTreeMap<_, _> = self.0.iter().map(|(path, bytes)| (Path::new(ROOT).join(path), *bytes)).collect();
        let text = |path: &Path| String::from_utf8_lossy(files[path]).into_owned();
        let inside = |folder: PathBuf| files.keys().filter(move |path| path.parent() == Some(&folder));

        let sources = inside(own.clone()).map(|path| Source::new(path.clone(), &text(path), Layer::Overlay)).collect();
        let with_version = |path: &PathBuf| Some((Version::parse(path.file_stem()?.to_str()?).ok()?, path.clone()));
        let schemas = inside(own.join(UPSTREAM)).filter_map(with_version).collect();
        let read_schemas = |files: &_, name: &str| Schemas::read(files, name, &|path| Ok(text(path)));
        let mut folder = Folder::read(sources, Some(&schemas), read_schemas, sink)?;
        let probed = own.join(probed::FOLDER).join(format!("{}.json", folder.header.release.value));
        if files.contains_key(&probed) {
            folder.probed.extend(sink.keep(probed::file::read(&probed, &text(&probed))).map(Rc::new));
        }
        Some(folder)
    }
}
