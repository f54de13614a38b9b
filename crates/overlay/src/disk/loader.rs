//! The one loader of providers' folders.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;
use std::time::SystemTime;

use super::layout::{provider_folders, warn_of_nested_rules};
use super::{
    LARGEST_DOCUMENT, LARGEST_OVERLAY, files_with, is_overlay_file, read_probed, read_source,
    read_text, schema_files, too_large, with_version,
};
use crate::diagnostic::{Code, Diagnostic, Diagnostics};
use crate::folder::{Folder, Nameplate, PROVIDER_FILE, Schemas, UPSTREAM, UserFolder};
use crate::model::Version;
use crate::probed::{self, Probed};
use crate::project::{Project, same_name};
use crate::shipped::Shipped;
use crate::source::{Layer, Located, Source};

/// An editor keeps one from edit to edit, and then the large files are read again only once they
/// have changed.
#[derive(Default)]
pub struct Loader {
    /// Text that stands in for a file, which need not exist.
    pub unsaved: BTreeMap<PathBuf, Rc<str>>,
    /// By provider's folder.
    schemas: BTreeMap<PathBuf, KeptSchemas>,
    /// By the folder that has them.
    probed: BTreeMap<PathBuf, (Stamp, Result<Rc<Probed>, Diagnostic>)>,
    shipped: BTreeMap<String, Folder>,
}

struct KeptSchemas {
    stamps: Vec<Stamp>,
    /// The name that chooses among the providers in one raw schema.
    provider: String,
    schemas: Schemas,
}

/// Tells a file from its earlier contents.
#[derive(PartialEq)]
struct Stamp {
    path: PathBuf,
    modified: Option<SystemTime>,
    length: Option<u64>,
}

impl Stamp {
    fn of(path: &Path) -> Stamp {
        let file = path.metadata().ok();
        let modified = file.as_ref().and_then(|file| file.modified().ok());
        Stamp { path: path.to_owned(), modified, length: file.map(|file| file.len()) }
    }
}

impl Loader {
    /// Reads one provider's folder, or a folder of them.
    pub fn project(&mut self, root: &Path, sink: &mut Diagnostics) -> Project {
        let mut providers = Vec::new();
        let mut inputs = vec![root.to_owned()];
        for folder in provider_folders(root, sink) {
            providers.extend(self.provider(&folder, Layer::Overlay, &mut inputs, sink));
        }
        Project::new(root.to_owned(), providers, inputs, sink)
    }

    /// Reads a user's folders. Each root is one provider's folder or a folder of them, and lies
    /// over those before it.
    pub(crate) fn layers(&mut self, roots: &[PathBuf], sink: &mut Diagnostics) -> Vec<UserFolder> {
        let mut all: Vec<UserFolder> = Vec::new();
        for (height, root) in roots.iter().enumerate() {
            let layer = Layer::User(height);
            let start = all.len();
            for folder in provider_folders(root, sink) {
                let Some(loaded) = self.layer(&folder, layer, sink) else { continue };
                if let Some(twin) =
                    all[start..].iter().find(|other| other.name.value == loaded.name.value)
                {
                    sink.push(same_name(&twin.name, &loaded.name));
                }
                all.push(loaded);
            }
        }
        all
    }

    pub(crate) fn shipped(
        &mut self,
        shipped: Shipped,
        name: &str,
        sink: &mut Diagnostics,
    ) -> Option<Folder> {
        if !self.shipped.contains_key(name) {
            self.shipped.insert(name.to_owned(), shipped.folder(name, sink)?);
        }
        self.shipped.get(name).cloned()
    }

    fn layer(&mut self, folder: &Path, layer: Layer, sink: &mut Diagnostics) -> Option<UserFolder> {
        if folder.join(UPSTREAM).exists() {
            return self.provider(folder, layer, &mut Vec::new(), sink).map(UserFolder::from);
        }
        let sources = self.sources(folder, layer, sink)?;
        let own_file = sources.first().filter(|own| own.path.ends_with(PROVIDER_FILE))?;
        let name = Nameplate::read(own_file, sink)?.name;
        for path in files_with("json", &folder.join(probed::FOLDER)).unwrap_or_default() {
            let error = Diagnostic::error(
                Code::InvalidProbed,
                "these facts have no snapshot of their release beside them",
            );
            sink.push(error.in_file(&path).help(probed::file::HOW_TO_RENEW));
        }
        Some(UserFolder { name, sources, whole: None })
    }

    /// The provider's own file first.
    fn sources(
        &self,
        folder: &Path,
        layer: Layer,
        sink: &mut Diagnostics,
    ) -> Option<Vec<Arc<Source>>> {
        let own_path = folder.join(PROVIDER_FILE);
        let mut sources = Vec::from_iter(sink.keep(self.source(&own_path, layer)));
        let mut paths = sink.keep(files_with("toml", folder))?;
        paths.extend(
            self.unsaved
                .keys()
                .filter(|path| path.parent() == Some(folder) && is_overlay_file(path))
                .cloned(),
        );
        paths.sort();
        paths.dedup();
        for path in paths.iter().filter(|path| **path != own_path) {
            sources.extend(sink.keep(self.source(path, layer)));
        }
        warn_of_nested_rules(folder, sink);
        Some(sources)
    }

    fn source(&self, path: &Path, layer: Layer) -> Result<Arc<Source>, Diagnostic> {
        match self.unsaved.get(path) {
            None => read_source(path, layer),
            Some(text) if text.len() as u64 > LARGEST_OVERLAY => {
                Err(too_large(path, LARGEST_OVERLAY))
            }
            Some(text) => Ok(Source::new(path.to_owned(), text, layer)),
        }
    }

    fn provider(
        &mut self,
        folder: &Path,
        layer: Layer,
        inputs: &mut Vec<PathBuf>,
        sink: &mut Diagnostics,
    ) -> Option<Folder> {
        let sources = self.sources(folder, layer, sink)?;
        let files = sink.keep(schema_files(folder)).map(|paths| {
            BTreeMap::from_iter(paths.into_iter().filter_map(|path| sink.keep(with_version(path))))
        });

        inputs.extend([folder.to_owned(), folder.join(UPSTREAM)]);
        inputs.extend(sources.iter().map(|source| source.path.clone()));
        inputs.extend(files.iter().flat_map(BTreeMap::values).cloned());
        let mut provider = Folder::read(
            sources,
            files.as_ref(),
            |files, name| self.schemas(folder, files, name),
            sink,
        )?;
        if provider.has_schema() {
            let probed = self.probed(&folder.join(probed::FOLDER), &provider, inputs, sink);
            provider.probed.extend(sink.keep(probed).flatten());
        }
        Some(provider)
    }

    fn schemas(
        &mut self,
        folder: &Path,
        files: &BTreeMap<Version, PathBuf>,
        name: &str,
    ) -> Schemas {
        let stamps: Vec<_> = files.values().map(|path| Stamp::of(path)).collect();
        // The name is missing whenever a line of the provider's own file is half typed.
        if let Some(kept) = self.schemas.get(folder)
            && kept.stamps == stamps
            && (kept.provider == name || name.is_empty())
        {
            return kept.schemas.clone();
        }
        let schemas = Schemas::read(files, name, &|path| read_text(path, LARGEST_DOCUMENT));
        self.schemas.insert(
            folder.to_owned(),
            KeptSchemas { stamps, provider: name.to_owned(), schemas: schemas.clone() },
        );
        schemas
    }

    fn probed(
        &mut self,
        folder: &Path,
        provider: &Folder,
        inputs: &mut Vec<PathBuf>,
        sink: &mut Diagnostics,
    ) -> Result<Option<Rc<Probed>>, Diagnostic> {
        if !folder.exists() {
            return Ok(None);
        }
        inputs.push(folder.to_owned());
        let files: BTreeMap<_, _> =
            files_with("json", folder)?.into_iter().map(with_version).collect::<Result<_, _>>()?;
        let Located { value: release, span } = &provider.header.release;
        let Some(path) = files.get(release) else {
            if let Some(other) = files.keys().next_back() {
                let message = format!(
                    "{other} has been probed and {release} has not, so no probed fact holds"
                );
                let help = format!(
                    "run `schema-compiler probe DIR --binary PROVIDER`, with the program of {release}"
                );
                sink.push(Diagnostic::warning(Code::NotProbed, message).at(span).help(help));
            }
            return Ok(None);
        };
        inputs.push(path.clone());
        let stamp = Stamp::of(path);
        if self.probed.get(folder).is_none_or(|(old, _)| *old != stamp) {
            self.probed.insert(folder.to_owned(), (stamp, read_probed(path).map(Rc::new)));
        }
        let probed = self.probed[folder].1.clone()?;
        if ![&provider.current().provider, &provider.header.name.value].contains(&&probed.provider)
        {
            let message = format!(
                "it has facts about `{}`, not `{}`",
                probed.provider, provider.header.name.value
            );
            return Err(Diagnostic::error(Code::WrongFile, message)
                .in_file(path)
                .help(probed::file::HOW_TO_RENEW));
        }
        Ok(Some(probed))
    }
}
