//! The one loader. Nothing else in this crate touches the disk.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::diagnostic::{Code, Diagnostic, Diagnostics};
use crate::folder::{Folder, PROVIDER_FILE, UPSTREAM, UserFolder};
use crate::model::{Blocks, Release, Version};
use crate::probed::{self, Probed};
use crate::project::{Project, same_name};
use crate::source::{Layer, Located, Source};
use crate::syntax::header;
use crate::upstream::{self, Wanted};

/// The most bytes in a schema, state or plan. The largest real schemas have about a third of it.
pub const LARGEST_DOCUMENT: u64 = 256 << 20;
const LARGEST_OVERLAY: u64 = 4 << 20;

/// Reads a text file of at most `limit` bytes. `-` is standard input.
pub fn read_text(path: &Path, limit: u64) -> Result<String, Diagnostic> {
    let unreadable = |error: io::Error| Diagnostic::error(Code::Io, format!("cannot read it: {error}")).in_file(path);
    let (reader, size): (Box<dyn Read>, u64) = if path == Path::new("-") {
        (Box::new(io::stdin()), 0)
    } else {
        let file = File::open(path).map_err(unreadable)?;
        let size = file.metadata().map_err(unreadable)?.len();
        (Box::new(file), size)
    };
    let mut bytes = Vec::new();
    if size <= limit {
        bytes.reserve(size as usize);
        reader.take(limit + 1).read_to_end(&mut bytes).map_err(unreadable)?;
    }
    if size.max(bytes.len() as u64) > limit {
        let message = format!("it is larger than the limit of {} MiB", limit >> 20);
        return Err(Diagnostic::error(Code::TooLarge, message).in_file(path));
    }
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    if malformed { Err(not_text(&bytes).in_file(path)) } else { Ok(text.into_owned()) }
}

fn not_text(bytes: &[u8]) -> Diagnostic {
    let (what, help) = match bytes {
        [b'P', b'K', ..] => ("a binary plan or a zip archive", "`tofu show -json PLAN` prints a saved plan as JSON"),
        [0x1f, 0x8b, ..] => ("compressed with gzip", "unpack it first"),
        _ => ("neither UTF-8 nor UTF-16 with a byte-order mark", "save it as UTF-8"),
    };
    Diagnostic::error(Code::WrongFile, format!("it is {what}")).help(help)
}

/// The entries of `folder`, sorted, less hidden files and editors' leftovers.
pub fn visible_entries(folder: &Path) -> Result<Vec<PathBuf>, Diagnostic> {
    let listed = folder.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = listed
        .map_err(|error| Diagnostic::error(Code::Io, format!("cannot read the folder: {error}")).in_file(folder))?;
    paths.retain(|path| !path.file_name().unwrap_or_default().to_string_lossy().starts_with(['.', '#', '~']));
    paths.sort();
    Ok(paths)
}

pub fn read_overlay(path: &Path) -> Result<Arc<Source>, Diagnostic> {
    read_source(path, Layer::Overlay)
}

fn read_source(path: &Path, layer: Layer) -> Result<Arc<Source>, Diagnostic> {
    Ok(Source::new(path.to_owned(), &read_text(path, LARGEST_OVERLAY)?, layer))
}

pub fn read_schema(path: &Path, wanted: Wanted<'_>, blocks: &mut Blocks) -> Result<Release, Diagnostic> {
    upstream::read(&read_text(path, LARGEST_DOCUMENT)?, wanted, blocks).map_err(|diagnostic| diagnostic.in_file(path))
}

pub fn read_probed(path: &Path) -> Result<Probed, Diagnostic> {
    probed::file::read(path, &read_text(path, LARGEST_DOCUMENT)?)
}

/// Reads one provider's folder, or a folder of them.
pub fn load(root: &Path, sink: &mut Diagnostics) -> Project {
    let (mut providers, mut inputs) = (Vec::new(), vec![root.to_owned()]);
    for folder in sink.keep(provider_folders(root)).unwrap_or_default() {
        providers.extend(load_provider(&folder, Layer::Overlay, &mut inputs, sink));
    }
    Project::new(root.to_owned(), providers, inputs, sink)
}

/// Whether `root` is one provider's own folder, so that other providers may share its output.
pub fn is_one_provider(root: &Path) -> bool {
    root.join(PROVIDER_FILE).exists()
}

/// Reads a user's folders. Each root is one provider's folder or a folder of them, and lies over those before it.
pub fn load_layers(roots: &[PathBuf], sink: &mut Diagnostics) -> Vec<UserFolder> {
    let mut all: Vec<UserFolder> = Vec::new();
    for (height, root) in roots.iter().enumerate() {
        let (layer, start) = (Layer::User(height), all.len());
        for folder in sink.keep(provider_folders(root)).unwrap_or_default() {
            let Some(loaded) = load_layer(&folder, layer, sink) else { continue };
            if let Some(twin) = all[start..].iter().find(|other| other.name.value == loaded.name.value) {
                sink.push(same_name(&twin.name, &loaded.name));
            }
            all.push(loaded);
        }
    }
    all
}

fn load_layer(folder: &Path, layer: Layer, sink: &mut Diagnostics) -> Option<UserFolder> {
    if folder.join(UPSTREAM).exists() {
        return load_provider(folder, layer, &mut Vec::new(), sink).map(UserFolder::from);
    }
    let sources = load_sources(folder, layer, sink)?;
    let name = header::read_name(sources.first().filter(|own| own.path.ends_with(PROVIDER_FILE))?, sink)?;
    Some(UserFolder { name, sources, whole: None })
}

/// The provider's own file first.
fn load_sources(folder: &Path, layer: Layer, sink: &mut Diagnostics) -> Option<Vec<Arc<Source>>> {
    let own_path = folder.join(PROVIDER_FILE);
    let mut sources = Vec::from_iter(sink.keep(read_source(&own_path, layer)));
    for path in sink.keep(files_with("toml", folder))?.iter().filter(|path| **path != own_path) {
        sources.extend(sink.keep(read_source(path, layer)));
    }
    warn_of_nested_rules(folder, sink);
    Some(sources)
}

fn load_provider(folder: &Path, layer: Layer, inputs: &mut Vec<PathBuf>, sink: &mut Diagnostics) -> Option<Folder> {
    let sources = load_sources(folder, layer, sink)?;
    let files = sink
        .keep(schema_files(folder))
        .map(|paths| BTreeMap::from_iter(paths.into_iter().filter_map(|path| sink.keep(with_version(path)))));

    inputs.extend([folder.to_owned(), folder.join(UPSTREAM)]);
    inputs.extend(sources.iter().map(|source| source.path.clone()));
    inputs.extend(files.iter().flat_map(BTreeMap::values).cloned());
    let mut provider = Folder::read(sources, files.as_ref(), &|path| read_text(path, LARGEST_DOCUMENT), sink)?;
    if provider.has_schema() {
        let probed = load_probed(&folder.join(probed::FOLDER), &provider, inputs, sink);
        provider.probed = sink.keep(probed).flatten();
    }
    Some(provider)
}

fn load_probed(
    folder: &Path,
    provider: &Folder,
    inputs: &mut Vec<PathBuf>,
    sink: &mut Diagnostics,
) -> Result<Option<Probed>, Diagnostic> {
    if !folder.exists() {
        return Ok(None);
    }
    inputs.push(folder.to_owned());
    let files: BTreeMap<_, _> = files_with("json", folder)?.into_iter().map(with_version).collect::<Result<_, _>>()?;
    let Located { value: release, span } = &provider.header.release;
    let Some(path) = files.get(release) else {
        if let Some(other) = files.keys().next_back() {
            let message = format!("{other} has been probed and {release} has not, so no probed fact holds");
            let help = format!("run `schema-compiler probe DIR --binary PROVIDER`, with the program of {release}");
            sink.push(Diagnostic::warning(Code::NotProbed, message).at(span).help(help));
        }
        return Ok(None);
    };
    inputs.push(path.clone());
    let probed = read_probed(path)?;
    if ![&provider.current().provider, &provider.header.name.value].contains(&&probed.provider) {
        let message = format!("it has facts about `{}`, not `{}`", probed.provider, provider.header.name.value);
        return Err(Diagnostic::error(Code::WrongFile, message).in_file(path).help(probed::file::HOW_TO_RENEW));
    }
    Ok(Some(probed))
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
pub fn release_files(folder: &Path) -> Result<BTreeMap<Version, PathBuf>, Diagnostic> {
    schema_files(folder)?.into_iter().map(with_version).collect()
}

fn schema_files(folder: &Path) -> Result<Vec<PathBuf>, Diagnostic> {
    let upstream = folder.join(UPSTREAM);
    if upstream.exists() { files_with("json", &upstream) } else { Ok(Vec::new()) }
}

fn with_version(path: PathBuf) -> Result<(Version, PathBuf), Diagnostic> {
    match Version::parse(&path.file_stem().unwrap_or_default().to_string_lossy()) {
        Ok(version) => Ok((version, path)),
        Err(cause) => Err(Diagnostic::error(Code::UnknownRelease, cause).in_file(&path)),
    }
}
