//! The open files, and which of them are checked together.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use lsp_types::Uri;
use schema_overlay::diagnostic::Diagnostics;
use schema_overlay::disk::{Loader, is_overlay_file};
use schema_overlay::folder::{Folder, PROVIDER_FILE, UPSTREAM};
use schema_overlay::layers::{self, Base, Demand};
use schema_overlay::project::Project;
use schema_overlay::source::Source;

use super::outline::Outline;
use crate::SHIPPED;

pub(super) struct Document {
    /// As the editor spells it.
    pub(super) uri: Uri,
    pub(super) version: i32,
    /// The text, under its [`canonical`] path.
    pub(super) source: Arc<Source>,
}

/// The arguments of one `check`.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Unit {
    /// The folder that the layers lie on, unless they lie on the shipped overlays.
    pub(super) base: Option<PathBuf>,
    pub(super) layers: Vec<PathBuf>,
}

pub(super) struct Workspace {
    /// What the command line names.
    given: Unit,
    pub(super) documents: BTreeMap<PathBuf, Document>,
    loaders: BTreeMap<Unit, Loader>,
}

impl Unit {
    pub(super) fn reads(&self, file: &Path) -> bool {
        self.base.iter().chain(&self.layers).any(|root| file.starts_with(root))
    }
}

impl Workspace {
    pub(super) fn new(given: Unit) -> Self {
        Workspace { given, documents: BTreeMap::new(), loaders: BTreeMap::new() }
    }

    /// The unit that a file belongs to, unless it is no overlay, as any other TOML is not.
    pub(super) fn unit_of(&self, file: &Path) -> Option<Unit> {
        // In a subfolder it is not read, and is told so.
        let folder =
            file.ancestors().skip(1).take(2).find(|folder| folder.join(PROVIDER_FILE).exists())?;
        if !is_overlay_file(file) {
            None
        } else if self
            .given
            .layers
            .iter()
            .any(|root| folder == root || folder.parent() == Some(root))
        {
            Some(self.given.clone())
        } else if folder.join(UPSTREAM).exists() {
            Some(Unit { base: Some(folder.to_owned()), layers: Vec::new() })
        } else {
            Some(Unit { base: self.given.base.clone(), layers: vec![folder.to_owned()] })
        }
    }

    /// Those that have an open file. The schemas of the others are let go.
    pub(super) fn open_units(&mut self) -> BTreeSet<Unit> {
        let open: BTreeSet<_> =
            self.documents.keys().filter_map(|file| self.unit_of(file)).collect();
        self.loaders.retain(|unit, _| open.contains(unit));
        open
    }

    /// As `check` would read it if every file were saved.
    pub(super) fn project(&mut self, unit: &Unit, sink: &mut Diagnostics) -> Project {
        self.load(unit, str::to_owned, sink)
    }

    /// The provider that a file is part of, without the statements that are half typed.
    pub(super) fn folder_of(&mut self, file: &Path) -> Option<Folder> {
        let project = self.load(
            &self.unit_of(file)?,
            |text| Outline::of(text).repaired(),
            &mut Diagnostics::default(),
        );
        project
            .providers
            .into_iter()
            .chain(project.unbound)
            .find(|folder| folder.sources.iter().any(|source| source.path == file))
    }

    fn load(
        &mut self,
        unit: &Unit,
        prepare: fn(&str) -> String,
        sink: &mut Diagnostics,
    ) -> Project {
        let loader = self.loaders.entry(unit.clone()).or_default();
        let unsaved =
            self.documents.iter().filter(|(file, _)| unit.reads(file) && is_overlay_file(file));
        loader.unsaved = unsaved
            .map(|(file, document)| (file.clone(), prepare(&document.source.text).into()))
            .collect();
        let base = unit.base.as_deref().map_or(Base::Shipped(SHIPPED), Base::Folder);
        layers::project(
            loader,
            base,
            &unit.layers,
            Demand::Providers(&|_| false),
            &mut layers::NoPlugins,
            sink,
        )
    }
}

/// One spelling for a file, whichever links lead to its folder. It need not be saved yet.
pub(super) fn canonical(uri: &Uri) -> Option<PathBuf> {
    let path = uri.to_file_path().ok()?;
    let folder = path.parent()?;
    Some(folder.canonicalize().unwrap_or_else(|_| folder.to_owned()).join(path.file_name()?))
}
