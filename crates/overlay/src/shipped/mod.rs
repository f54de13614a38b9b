//! The overlays that are built into a program.

mod excerpt;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use schema_engine::pulumi::bridge::is_token;

use crate::diagnostic::Diagnostics;
use crate::folder::{Folder, Nameplate, PROVIDER_FILE, Schemas, UPSTREAM, UserFolder};
use crate::headings::{self, Headed};
use crate::model::Version;
use crate::probed;
use crate::source::{Layer, SHIPPED_ROOT as ROOT, Source};

/// Gives a file's content.
pub type Content = &'static (dyn Fn() -> &'static str + Sync);

/// Each file's path, which starts with its provider's name, and its content.
#[derive(Clone, Copy)]
pub struct Shipped(pub &'static [(&'static str, Content)]);

/// One shipped provider, of which as little is read as each question needs.
#[derive(Clone)]
pub struct ShippedOverlay {
    files: Shipped,
    name: &'static str,
    /// Each file of rules, with its sections.
    sources: Vec<(Arc<Source>, Vec<Headed>)>,
}

impl Shipped {
    fn folder_names(self) -> impl Iterator<Item = &'static str> + Clone {
        self.0.iter().filter_map(|(path, _)| path.strip_suffix(PROVIDER_FILE)?.strip_suffix('/'))
    }

    fn has_snapshot(self, folder: &str) -> bool {
        self.snapshots(folder).next().is_some()
    }

    /// The providers that have a snapshot.
    pub fn names(self) -> impl Iterator<Item = &'static str> + Clone {
        self.folder_names().filter(move |folder| self.has_snapshot(folder))
    }

    /// The overlays with no snapshot, each of which is for a native Pulumi package. That may be
    /// called like a provider that has one, so its folder need not have its name.
    pub fn natives(self) -> Vec<UserFolder> {
        let mut all = Vec::new();
        for folder in self.folder_names().filter(|folder| !self.has_snapshot(folder)) {
            let sources = self.sources(folder);
            let own = sources.iter().find(|source| source.path.ends_with(PROVIDER_FILE));
            let nameplate = own.and_then(|own| Nameplate::read(own, &mut Diagnostics::default()));
            all.extend(nameplate.map(|own| UserFolder { name: own.name, sources, whole: None }));
        }
        all
    }

    /// Every file of the overlay that has this source.
    pub fn files_beside(self, source: &Source) -> Vec<(&'static str, Content)> {
        let folder = source.path.parent().and_then(|folder| folder.strip_prefix(ROOT).ok());
        let is_inside = |path: &str| folder.is_some_and(|own| Path::new(path).starts_with(own));
        self.0.iter().filter(|(path, _)| is_inside(path)).copied().collect()
    }

    /// The file that messages call `path`: its own path, and its content.
    pub fn file(self, path: &Path) -> Option<(&'static str, &'static str)> {
        let inner = path.strip_prefix(ROOT).ok()?;
        self.0.iter().find(|(own, _)| Path::new(own) == inner).map(|(own, text)| (*own, text()))
    }

    /// The whole of one provider.
    pub fn folder(self, name: &str, sink: &mut Diagnostics) -> Option<Folder> {
        self.read(name, self.sources(name), &|text| text.to_owned(), sink)
    }

    /// Whether a provider's rules are in Pulumi's names, as its first section's are.
    pub fn is_for_pulumi(self, name: &str) -> bool {
        let first = self
            .sources(name)
            .iter()
            .find_map(|source| headings::sections_of(source).into_iter().next());
        first.is_some_and(|section| is_token(section.heading.as_str()))
    }

    pub fn overlay(self, name: &str) -> Option<ShippedOverlay> {
        let name = self.names().find(|own| *own == name)?;
        let mut sources = Vec::new();
        for source in self.sources(name) {
            let sections = headings::sections_of(&source);
            sources.push((source, sections));
        }
        Some(ShippedOverlay { files: self, name, sources })
    }

    /// The files that lie directly in `folder`, by their paths in messages.
    fn files_in(self, folder: &Path) -> Vec<(PathBuf, Content)> {
        let inside = self.0.iter().filter(|(path, _)| Path::new(path).parent() == Some(folder));
        inside.map(|(path, text)| (Path::new(ROOT).join(path), *text)).collect()
    }

    /// The files of rules of one provider.
    pub fn sources(self, name: &str) -> Vec<Arc<Source>> {
        let files = self.files_in(Path::new(name));
        files.into_iter().map(|(path, text)| Source::new(path, text(), Layer::Overlay)).collect()
    }

    fn snapshots(self, name: &str) -> impl Iterator<Item = (Version, PathBuf, Content)> {
        let files = self.files_in(&Path::new(name).join(UPSTREAM));
        files.into_iter().filter_map(|(path, text)| {
            Some((Version::parse(path.file_stem()?.to_str()?).ok()?, path, text))
        })
    }

    /// Reads `sources`, and what `cut` leaves of each JSON file.
    fn read(
        self,
        name: &str,
        sources: Vec<Arc<Source>>,
        cut: &dyn Fn(&str) -> String,
        sink: &mut Diagnostics,
    ) -> Option<Folder> {
        let text_of = |path: &Path| self.file(path).map(|(_, text)| cut(text));
        let schemas = self.snapshots(name).map(|(version, path, _)| (version, path)).collect();
        let read_schemas = |files: &_, name: &str| {
            Schemas::read(files, name, &|path| Ok(text_of(path).unwrap_or_default()))
        };
        let mut folder = Folder::read(sources, Some(&schemas), read_schemas, sink)?;

        let release = &folder.header.release.value;
        let path = Path::new(ROOT).join(name).join(probed::FOLDER).join(format!("{release}.json"));
        if let Some(text) = text_of(&path) {
            folder.probed.extend(sink.keep(probed::file::read(&path, &text)).map(Rc::new));
        }
        Some(folder)
    }
}

impl ShippedOverlay {
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The types of its newest release, sorted. There are none if its schema is no snapshot.
    pub fn types(&self) -> Vec<&'static str> {
        let newest = self.files.snapshots(self.name).max_by(|a, b| a.0.cmp(&b.0));
        newest.map(|(_, _, text)| excerpt::names(text())).unwrap_or_default()
    }

    pub fn sections(&self) -> impl Iterator<Item = &Headed> {
        self.sources.iter().flat_map(|(_, sections)| sections)
    }

    /// The types that some section with an `autoname` matches.
    pub fn types_with_autonames(&self) -> BTreeSet<String> {
        self.matches_of(self.sections().filter(|section| section.has_autoname))
    }

    /// A folder whose tables for `types`, and for the types that share their objects, are those of
    /// the whole overlay.
    ///
    /// The lines of probed facts are not those of their file, so it is not for a command that shows
    /// them.
    pub fn excerpt(&self, types: &BTreeSet<String>, sink: &mut Diagnostics) -> Option<Folder> {
        let types = self.with_relatives(types);
        let stays_whole =
            self.files.snapshots(self.name).any(|(_, _, text)| !excerpt::can_cut(text()));
        let mut sources = Vec::new();
        for (source, sections) in &self.sources {
            let applies = |section: &Headed| types.iter().any(|name| section.heading.matches(name));
            if source.path.ends_with(PROVIDER_FILE) || stays_whole || sections.iter().any(applies) {
                sources.push(source.clone());
            }
        }
        let folder =
            self.files.read(self.name, sources, &|text| excerpt::cut(text, &types), sink)?;
        Some(Folder { is_excerpt: true, ..folder })
    }

    /// `types`, and all that `previous_types` links them to, however indirectly.
    fn with_relatives(&self, types: &BTreeSet<String>) -> BTreeSet<String> {
        let mut families = Vec::new();
        for section in self.sections().filter(|section| !section.previous_types.is_empty()) {
            let mut family = self.matches_of([section]);
            family.extend(section.previous_types.iter().cloned());
            families.push(family);
        }
        let mut all = types.clone();
        while let Some(position) = families.iter().position(|family| !family.is_disjoint(&all)) {
            all.extend(families.swap_remove(position));
        }
        all
    }

    fn matches_of<'s>(&self, sections: impl IntoIterator<Item = &'s Headed>) -> BTreeSet<String> {
        let mut found = BTreeSet::new();
        for Headed { heading, .. } in sections {
            if heading.is_exact() {
                found.insert(heading.as_str().to_owned());
            } else {
                found.extend(
                    self.types()
                        .into_iter()
                        .filter(|name| heading.matches(name))
                        .map(str::to_owned),
                );
            }
        }
        found
    }
}
