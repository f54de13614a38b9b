//! Finds providers' folders and reads their files.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bumpalo::Bump;

use crate::check::{self, Checked};
use crate::diagnostic::{Code, Diagnostic, Diagnostics, listed};
use crate::model::{BlockId, Blocks, Release, Version};
use crate::overlay::{Header, PROVIDER_FILE};
use crate::source::{Source, visible_entries};
use crate::upstream::{self, Wanted};

pub(crate) const UPSTREAM: &str = "upstream";

/// One provider's folder, or a folder of them.
pub(crate) struct Project {
    pub(crate) root: PathBuf,
    pub(crate) providers: Vec<Folder>,
    /// Where the tables are built.
    arena: Bump,
}

/// One provider's files.
pub(crate) struct Folder {
    pub(crate) header: Header,
    pub(crate) sources: Vec<Arc<Source>>,
    pub(crate) blocks: Blocks,
    pub(crate) releases: BTreeMap<Version, Release>,
    inputs: Vec<PathBuf>,
}

impl Project {
    /// Leaves out a provider whose schemas cannot be read.
    pub(crate) fn load(root: &Path, sink: &mut Diagnostics) -> Project {
        let folders = sink.keep(provider_folders(root)).unwrap_or_default();
        let mut providers: Vec<_> = folders.iter().filter_map(|folder| Folder::load(folder, sink)).collect();
        providers.sort_by(|a, b| a.header.name.value.cmp(&b.header.name.value));
        for [a, b] in providers.array_windows().map(|pair| pair.each_ref().map(|folder| &folder.header.name)) {
            if a.value == b.value {
                let message = format!("two providers are called `{}`", a.value);
                sink.push(Diagnostic::error(Code::AmbiguousRule, message).at(&b.span).also(&a.span, "the other"));
            }
        }
        Project { root: root.to_owned(), providers, arena: Bump::new() }
    }

    /// Every folder and file that was read.
    pub(crate) fn inputs(&self) -> impl Iterator<Item = &Path> {
        std::iter::once(&self.root).chain(self.providers.iter().flat_map(|folder| &folder.inputs)).map(PathBuf::as_path)
    }

    /// Whether the root is one provider's own folder, so that other providers may share its output.
    pub(crate) fn is_one_provider(&self) -> bool {
        self.root.join(PROVIDER_FILE).exists()
    }

    /// The one gate: there are tables only if nothing at all is wrong.
    pub(crate) fn check(&self, sink: &mut Diagnostics) -> Option<Vec<Checked<'_>>> {
        let checked = self.providers.iter().map(|folder| check::provider(folder, &self.arena, sink)).collect();
        (sink.error_count() == 0).then_some(checked)
    }
}

fn provider_folders(root: &Path) -> Result<Vec<PathBuf>, Diagnostic> {
    let is_provider = |path: &PathBuf| path.join(PROVIDER_FILE).exists() || path.join(UPSTREAM).is_dir();
    let mut folders = visible_entries(root)?;
    folders.retain(is_provider);
    if is_provider(&root.to_owned()) {
        return Ok(vec![root.to_owned()]);
    }
    if folders.is_empty() {
        let message = format!("neither it nor a folder in it has a `{PROVIDER_FILE}`");
        return Err(Diagnostic::error(Code::WrongFile, message)
            .in_file(root)
            .help("`schema-compiler import` starts a provider's folder"));
    }
    Ok(folders)
}

fn files_with(extension: &str, folder: &Path) -> Result<Vec<PathBuf>, Diagnostic> {
    let mut files = visible_entries(folder)?;
    files.retain(|path| path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension)));
    Ok(files)
}

/// Rules that are never read must not look as if they held.
fn warn_of_nested_rules(folder: &Path, sink: &mut Diagnostics) {
    let inner = visible_entries(folder).unwrap_or_default().into_iter().filter(|path| path.is_dir());
    for path in inner.flat_map(|inner| files_with("toml", &inner).unwrap_or_default()) {
        let warning = Diagnostic::warning(Code::Runtime(schema_runtime::Code::Skipped), "it is not read");
        sink.push(warning.in_file(&path).help(format!("rules go in the folder that has `{PROVIDER_FILE}`")));
    }
}

/// The files under a provider's `upstream/`, by release.
pub(crate) fn release_files(folder: &Path) -> Result<BTreeMap<Version, PathBuf>, Diagnostic> {
    let upstream = folder.join(UPSTREAM);
    let files = if upstream.exists() { files_with("json", &upstream)? } else { Vec::new() };
    let versioned = |path: PathBuf| match Version::parse(&path.file_stem().unwrap_or_default().to_string_lossy()) {
        Ok(version) => Ok((version, path)),
        Err(cause) => Err(Diagnostic::error(Code::UnknownRelease, cause).in_file(&path)),
    };
    files.into_iter().map(versioned).collect()
}

impl Folder {
    fn load(folder: &Path, sink: &mut Diagnostics) -> Option<Folder> {
        let own = sink.keep(Source::read(&folder.join(PROVIDER_FILE)))?;
        let header = Header::read(&own, sink)?;
        let others = sink.keep(files_with("toml", folder))?.into_iter().filter(|path| *path != own.path);
        let mut sources: Vec<_> = others.filter_map(|path| sink.keep(Source::read(&path))).collect();
        sources.insert(0, own);
        warn_of_nested_rules(folder, sink);

        let files = sink.keep(release_files(folder))?;
        if !files.contains_key(&header.release.value) {
            sink.push(unknown_release(header.release.value.as_str(), files.keys()).at(&header.release.span));
            return None;
        }
        let mut blocks = Blocks::default();
        let mut read = |path| sink.keep(upstream::read(path, Wanted::Likely(&header.name.value), &mut blocks));
        let releases: Vec<_> = files.iter().map(|(version, path)| Some((version.clone(), read(path)?))).collect();
        let releases = releases.into_iter().collect::<Option<_>>()?;
        let overlays = sources.iter().map(|source| source.path.clone());
        let inputs =
            [folder.to_owned(), folder.join(UPSTREAM)].into_iter().chain(overlays).chain(files.into_values()).collect();
        Some(Folder { header, sources, blocks, releases, inputs })
    }

    pub(crate) fn current(&self) -> &Release {
        &self.releases[&self.header.release.value]
    }

    /// The fields of a resource that the current release has.
    pub(crate) fn root_of(&self, resource: &str) -> BlockId {
        self.current().resources[resource].block
    }

    pub(crate) fn older(&self) -> impl DoubleEndedIterator<Item = (&Version, &Release)> {
        self.releases.range(..&self.header.release.value)
    }
}

pub(crate) fn unknown_release<'v>(wanted: &str, known: impl Iterator<Item = &'v Version>) -> Diagnostic {
    let known =
        Some(listed(known)).filter(|names| !names.is_empty()).map_or(String::new(), |names| format!(", only {names}"));
    Diagnostic::error(Code::UnknownRelease, format!("there is no `{UPSTREAM}/{wanted}.json`{known}"))
        .help(format!("add it with `schema-compiler import SCHEMA --into DIR --release {wanted}`"))
}
