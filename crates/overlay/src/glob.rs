//! Names and paths with wildcards, and how narrow each is.

use std::fmt;

use schema_engine::pulumi::bridge::{BridgedType, Mapping};
use schema_runtime::path::field_names;
use wildmatch::WildMatchPattern;

const LONGEST_PATH: usize = 63;
const ANY_DEPTH: &str = "**";

/// How much a pattern says. A greater one wins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Narrowness {
    exact: bool,
    literal_characters: usize,
}

impl Narrowness {
    fn of(pattern: &str) -> Self {
        let literal =
            pattern.split('.').filter(|segment| *segment != ANY_DEPTH).flat_map(str::chars);
        Narrowness {
            exact: !pattern.contains('*'),
            literal_characters: literal.filter(|c| *c != '*').count(),
        }
    }
}

/// A name in which `*` is any text.
#[derive(Clone, Debug)]
pub struct Glob {
    text: String,
    wildcard: Option<WildMatchPattern<'*', '\0'>>,
}

impl Glob {
    pub fn new(text: &str) -> Self {
        Glob {
            text: text.to_owned(),
            wildcard: text.contains('*').then(|| WildMatchPattern::new(text)),
        }
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub fn is_exact(&self) -> bool {
        self.wildcard.is_none()
    }

    pub fn narrowness(&self) -> Narrowness {
        Narrowness::of(&self.text)
    }

    /// The types of a Pulumi package whose token it matches.
    pub fn types_in<'m>(&self, mapping: &'m Mapping) -> Vec<&'m BridgedType> {
        mapping.matching(|token| self.matches(token))
    }

    pub fn matches(&self, name: &str) -> bool {
        self.wildcard.as_ref().map_or(self.text == name, |pattern| pattern.matches(name))
    }
}

/// A dotted path of [`Glob`]s, in which `**` is any number of segments.
#[derive(Clone, Debug)]
pub struct PathGlob {
    text: String,
    segments: Vec<Glob>,
}

/// How far a [`PathGlob`] can have got, as one bit for each position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Progress(u64);

/// Why a text is no path.
#[derive(Debug, thiserror::Error)]
pub enum NoPath {
    #[error("a path has at most {LONGEST_PATH} segments")]
    TooLong,
    #[error("the path `{0}` has an empty segment")]
    EmptySegment(String),
    #[error("the path `{0}` names one element; without the index it means every element")]
    HasIndex(String),
}

impl PathGlob {
    pub fn parse(text: &str) -> Result<Self, NoPath> {
        let segments: Vec<_> = text.split('.').take(LONGEST_PATH + 1).map(Glob::new).collect();
        if segments.len() > LONGEST_PATH {
            return Err(NoPath::TooLong);
        }
        if segments.iter().any(|segment| segment.text.is_empty()) {
            return Err(NoPath::EmptySegment(text.to_owned()));
        }
        if segments.iter().any(|segment| segment.text.ends_with(']')) {
            return Err(NoPath::HasIndex(text.to_owned()));
        }
        Ok(PathGlob { text: text.to_owned(), segments })
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub fn is_exact(&self) -> bool {
        self.segments.iter().all(Glob::is_exact)
    }

    pub fn narrowness(&self) -> Narrowness {
        Narrowness::of(&self.text)
    }

    /// Whether it matches a table's `path`.
    pub fn matches(&self, path: &str) -> bool {
        let mut names = field_names(path);
        names
            .try_fold(self.start(), |progress, name| self.step(progress, name))
            .is_some_and(|end| self.is_complete(end))
    }

    pub fn start(&self) -> Progress {
        self.closed(1)
    }

    /// The progress after the field `name`, unless the path cannot lead through it.
    pub fn step(&self, progress: Progress, name: &str) -> Option<Progress> {
        let next = self.awaited(progress).fold(0, |next, (at, segment)| {
            if segment.text == ANY_DEPTH {
                next | 1 << at
            } else if segment.matches(name) {
                next | 2 << at
            } else {
                next
            }
        });
        (next != 0).then(|| self.closed(next))
    }

    /// Whether the field that was just stepped through is a match.
    pub fn is_complete(&self, progress: Progress) -> bool {
        progress.0 >> self.segments.len() != 0
    }

    /// Whether a field further down can be a match.
    pub fn goes_on(&self, progress: Progress) -> bool {
        self.awaited(progress).next().is_some()
    }

    /// The furthest segment that the next field is held against, with its position.
    pub fn furthest(&self, progress: Progress) -> Option<(usize, &str)> {
        self.awaited(progress).last().map(|(at, segment)| (at, segment.as_str()))
    }

    fn awaited(&self, progress: Progress) -> impl Iterator<Item = (usize, &Glob)> {
        self.segments.iter().enumerate().filter(move |(at, _)| progress.0 & 1 << at != 0)
    }

    /// Adds the positions that `**` reaches by matching nothing.
    fn closed(&self, positions: u64) -> Progress {
        let skippable =
            self.segments.iter().enumerate().filter(|(_, segment)| segment.text == ANY_DEPTH);
        Progress(
            skippable.fold(positions, |positions, (at, _)| positions | (positions & 1 << at) << 1),
        )
    }
}

impl fmt::Display for PathGlob {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

/// A table's `path` as an overlay writes it, with no segment for the entries of a map.
pub fn without_entries(path: &str) -> String {
    path.replace(".*", "")
}

/// A table's `path`, and then that of each block around it.
pub fn outwards(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| path.rsplit_once('.').map(|(outer, _)| outer))
}
