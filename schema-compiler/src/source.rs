//! Input files, and places in them.

use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use crate::diagnostic::{Code, Diagnostic};

/// The most bytes in a schema, state or plan. The largest real schemas have about a third of it.
pub(crate) const LARGEST_DOCUMENT: u64 = 256 << 20;
const LARGEST_OVERLAY: u64 = 4 << 20;

/// Reads a text file of at most `limit` bytes. `-` is standard input.
pub(crate) fn read_text(path: &Path, limit: u64) -> Result<String, Diagnostic> {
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
pub(crate) fn visible_entries(folder: &Path) -> Result<Vec<PathBuf>, Diagnostic> {
    let listed = folder.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = listed
        .map_err(|error| Diagnostic::error(Code::Io, format!("cannot read the folder: {error}")).in_file(folder))?;
    paths.retain(|path| !path.file_name().unwrap_or_default().to_string_lossy().starts_with(['.', '#', '~']));
    paths.sort();
    Ok(paths)
}

/// One overlay file.
#[derive(Debug)]
pub(crate) struct Source {
    pub(crate) path: PathBuf,
    pub(crate) text: String,
    line_starts: Vec<usize>,
    /// The text with its secrets starred out, each byte where it was.
    masked: OnceLock<String>,
}

impl Source {
    pub(crate) fn new(path: PathBuf, text: &str) -> Arc<Source> {
        // A multi-line string must mean the same however the file was checked out.
        let text = text.replace("\r\n", "\n");
        let line_starts = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        Arc::new(Source { path, text, line_starts, masked: OnceLock::new() })
    }

    pub(crate) fn read(path: &Path) -> Result<Arc<Source>, Diagnostic> {
        Ok(Source::new(path.to_owned(), &read_text(path, LARGEST_OVERLAY)?))
    }

    /// Keeps these bytes out of [`Source::quotable`].
    pub(crate) fn mask(&self, secrets: &[Range<usize>]) {
        let mut bytes = self.text.clone().into_bytes();
        for range in secrets {
            let secret = bytes.get_mut(range.clone()).unwrap_or_default();
            secret.iter_mut().filter(|byte| !b"\n\"'".contains(byte)).for_each(|byte| *byte = b'*');
        }
        _ = self.masked.set(String::from_utf8_lossy(&bytes).into_owned());
    }

    /// The text as a message may show it.
    pub(crate) fn quotable(&self) -> &str {
        self.masked.get().unwrap_or(&self.text)
    }

    /// The bytes of the line on which `offset` lies, and its number from 1.
    pub(crate) fn line_at(&self, offset: usize) -> (Range<usize>, usize) {
        let number = self.line_starts.partition_point(|start| *start <= offset);
        (self.line_starts[number - 1]..self.line_starts.get(number).copied().unwrap_or(self.text.len()), number)
    }
}

/// Some text in an overlay file.
#[derive(Clone, Debug)]
pub(crate) struct Span {
    pub(crate) source: Arc<Source>,
    pub(crate) range: Range<usize>,
}

/// Tells apart the spans of one run.
pub(crate) type SpanKey = (*const Source, usize, usize);

impl Span {
    pub(crate) fn new(source: &Arc<Source>, range: Range<usize>) -> Self {
        let range = source.text.floor_char_boundary(range.start)..source.text.ceil_char_boundary(range.end);
        Span { source: source.clone(), range }
    }

    pub(crate) fn key(&self) -> SpanKey {
        (Arc::as_ptr(&self.source), self.range.start, self.range.end)
    }

    /// Orders spans as a reader meets them.
    pub(crate) fn position(&self) -> (&std::ffi::OsStr, usize) {
        (self.source.path.as_os_str(), self.range.start)
    }

    pub(crate) fn line(&self) -> usize {
        self.source.line_at(self.range.start).1
    }

    pub(crate) fn column(&self) -> usize {
        self.source.text[self.source.line_at(self.range.start).0.start..self.range.start].chars().count() + 1
    }
}
