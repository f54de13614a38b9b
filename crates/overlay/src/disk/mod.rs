//! Files and folders. Nothing else in this crate touches the disk.

mod layout;
mod loader;

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use loader::Loader;
pub use schema_engine::LARGEST_DOCUMENT;

use crate::diagnostic::{Code, Diagnostic, Diagnostics};
use crate::folder::{PROVIDER_FILE, UPSTREAM};
use crate::model::{Blocks, Release, Version};
use crate::probed::{self, Probed};
use crate::project::Project;
use crate::source::{Layer, Source};
use crate::upstream::{self, Wanted};
const LARGEST_OVERLAY: u64 = 4 << 20;

/// Reads a text file of at most `limit` bytes. `-` is standard input.
pub fn read_text(path: &Path, limit: u64) -> Result<String, Diagnostic> {
    let unreadable = |error: io::Error| {
        Diagnostic::error(Code::Io, format!("cannot read it: {error}")).in_file(path)
    };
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
        return Err(too_large(path, limit));
    }
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    if malformed { Err(not_text(&bytes).in_file(path)) } else { Ok(text.into_owned()) }
}

fn too_large(path: &Path, limit: u64) -> Diagnostic {
    Diagnostic::error(Code::TooLarge, format!("it is larger than the limit of {} MiB", limit >> 20))
        .in_file(path)
}

fn not_text(bytes: &[u8]) -> Diagnostic {
    let (what, help) = match bytes {
        [b'P', b'K', ..] => {
            ("a binary plan or a zip archive", "`tofu show -json PLAN` prints a saved plan as JSON")
        }
        [0x1f, 0x8b, ..] => ("compressed with gzip", "unpack it first"),
        _ => ("neither UTF-8 nor UTF-16 with a byte-order mark", "save it as UTF-8"),
    };
    Diagnostic::error(Code::WrongFile, format!("it is {what}")).help(help)
}

/// The entries of `folder`, sorted, less hidden files and editors' leftovers.
pub fn visible_entries(folder: &Path) -> Result<Vec<PathBuf>, Diagnostic> {
    let listed =
        folder.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = listed.map_err(|error| {
        Diagnostic::error(Code::Io, format!("cannot read the folder: {error}")).in_file(folder)
    })?;
    paths.retain(|path| is_visible(path));
    paths.sort();
    Ok(paths)
}

fn is_visible(path: &Path) -> bool {
    !path.file_name().unwrap_or_default().to_string_lossy().starts_with(['.', '#', '~'])
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

/// Whether a file of this name is read, if it is in a provider's folder.
pub fn is_overlay_file(path: &Path) -> bool {
    is_visible(path) && has_extension(path, "toml")
}

pub fn is_provider_folder(folder: &Path) -> bool {
    folder.join(PROVIDER_FILE).exists() || folder.join(UPSTREAM).is_dir()
}

pub fn read_overlay(path: &Path) -> Result<Arc<Source>, Diagnostic> {
    read_source(path, Layer::Overlay)
}

fn read_source(path: &Path, layer: Layer) -> Result<Arc<Source>, Diagnostic> {
    Ok(Source::new(path.to_owned(), &read_text(path, LARGEST_OVERLAY)?, layer))
}

pub fn read_schema(
    path: &Path,
    wanted: Wanted<'_>,
    blocks: &mut Blocks,
) -> Result<Release, Diagnostic> {
    upstream::read(&read_text(path, LARGEST_DOCUMENT)?, wanted, blocks)
        .map_err(|diagnostic| diagnostic.in_file(path))
}

pub fn read_probed(path: &Path) -> Result<Probed, Diagnostic> {
    probed::file::read(path, &read_text(path, LARGEST_DOCUMENT)?)
}

/// Reads one provider's folder, or a folder of them.
pub fn load(root: &Path, sink: &mut Diagnostics) -> Project {
    Loader::default().project(root, sink)
}

/// Whether `root` is one provider's own folder, so that other providers may share its output.
pub fn is_one_provider(root: &Path) -> bool {
    root.join(PROVIDER_FILE).exists()
}

fn files_with(extension: &str, folder: &Path) -> Result<Vec<PathBuf>, Diagnostic> {
    let mut files = visible_entries(folder)?;
    files.retain(|path| has_extension(path, extension));
    Ok(files)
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
        Err(cause) => {
            Err(Diagnostic::error(Code::UnknownRelease, cause.to_string()).in_file(&path))
        }
    }
}
