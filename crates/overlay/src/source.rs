//! The text of overlay files, and places in them.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

/// What the paths of the shipped files start with.
pub(crate) const SHIPPED_ROOT: &str = "(shipped)";

/// Where a fact comes from. A higher layer wins key by key, even with a wildcard.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Layer {
    #[default]
    Schema,
    /// What running the provider has shown.
    Probed,
    Overlay,
    /// A user's own overlays, the later the higher.
    User(usize),
}

impl Layer {
    pub fn is_users(self) -> bool {
        matches!(self, Layer::User(_))
    }

    pub fn name(self) -> &'static str {
        match self {
            Layer::Schema => "schema",
            Layer::Probed => "probed",
            Layer::Overlay => "overlay",
            Layer::User(_) => "user",
        }
    }
}

/// One overlay file.
#[derive(Debug)]
pub struct Source {
    pub path: PathBuf,
    pub text: String,
    pub layer: Layer,
    line_starts: Vec<usize>,
    /// The text with its secrets starred out, each byte where it was.
    masked: OnceLock<String>,
}

impl Source {
    pub fn new(path: PathBuf, text: &str, layer: Layer) -> Arc<Source> {
        // A multi-line string must mean the same however the file was checked out.
        let text = text.replace("\r\n", "\n");
        let line_starts =
            [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        Arc::new(Source { path, text, layer, line_starts, masked: OnceLock::new() })
    }

    /// Whether it is built into the program, where no user can mend it.
    pub fn is_shipped(&self) -> bool {
        self.path.starts_with(SHIPPED_ROOT)
    }

    /// Keeps these bytes out of [`Source::quotable`].
    pub fn mask(&self, secrets: &[Range<usize>]) {
        let mut bytes = self.text.clone().into_bytes();
        for range in secrets {
            let secret = bytes.get_mut(range.clone()).unwrap_or_default();
            secret.iter_mut().filter(|byte| !b"\n\"'".contains(byte)).for_each(|byte| *byte = b'*');
        }
        _ = self.masked.set(String::from_utf8_lossy(&bytes).into_owned());
    }

    /// The text as a message may show it.
    pub fn quotable(&self) -> &str {
        self.masked.get().unwrap_or(&self.text)
    }

    /// The bytes of the line on which `offset` lies, and its number from 1.
    pub fn line_at(&self, offset: usize) -> (Range<usize>, usize) {
        let number = self.line_starts.partition_point(|start| *start <= offset);
        (self.line(number), number)
    }

    /// The bytes of the line with this number from 1. Past the last there are none.
    pub fn line(&self, number: usize) -> Range<usize> {
        let start_of =
            |index: usize| self.line_starts.get(index).copied().unwrap_or(self.text.len());
        start_of(number - 1)..start_of(number)
    }
}

/// Some text in an overlay file.
#[derive(Clone, Debug)]
pub struct Span {
    pub source: Arc<Source>,
    pub range: Range<usize>,
}

/// Tells apart the spans of one run.
pub type SpanKey = (*const Source, usize, usize);

impl Span {
    pub fn new(source: &Arc<Source>, range: Range<usize>) -> Self {
        let range =
            source.text.floor_char_boundary(range.start)..source.text.ceil_char_boundary(range.end);
        Span { source: source.clone(), range }
    }

    pub fn key(&self) -> SpanKey {
        (Arc::as_ptr(&self.source), self.range.start, self.range.end)
    }

    pub(crate) fn contains(&self, other: &Span) -> bool {
        Arc::ptr_eq(&self.source, &other.source) && self.range.contains(&other.range.start)
    }

    /// Orders spans as a reader meets them.
    pub fn position(&self) -> (&std::ffi::OsStr, usize) {
        (self.source.path.as_os_str(), self.range.start)
    }

    pub fn line(&self) -> usize {
        self.source.line_at(self.range.start).1
    }

    pub fn column(&self) -> usize {
        self.source.text[self.source.line_at(self.range.start).0.start..self.range.start]
            .chars()
            .count()
            + 1
    }
}

#[derive(Clone, Debug)]
pub struct Located<T> {
    pub value: T,
    pub span: Span,
}
