//! Errors and warnings, and the sink that gathers all of a run's.

mod code;
mod render;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

pub(crate) use code::Code;
pub(crate) use render::{is_invisible, printable};
pub(crate) use schema_runtime::internal::listed;
use schema_runtime::{Problem, Severity};

use crate::source::{Span, SpanKey};

/// Finding the nearest name is slow, and a file with more is not an overlay with typos.
const MOST_MISTAKES: usize = 500;

#[derive(Clone, Debug)]
pub(crate) struct Diagnostic(Box<Details>);

#[derive(Clone, Debug)]
pub(crate) struct Details {
    pub(crate) severity: Severity,
    pub(crate) code: Code,
    pub(crate) message: String,
    pub(crate) help: Option<String>,
    pub(crate) place: Place,
    /// Other text that bears on it, each with a label.
    related: Vec<(Span, &'static str)>,
}

#[derive(Clone, Debug)]
pub(crate) enum Place {
    Nowhere,
    File(PathBuf),
    Text(Span),
}

impl std::ops::Deref for Diagnostic {
    type Target = Details;

    fn deref(&self) -> &Details {
        &self.0
    }
}

impl Diagnostic {
    fn new(severity: Severity, code: Code, message: String) -> Self {
        Diagnostic(Box::new(Details {
            severity,
            code,
            message,
            help: None,
            place: Place::Nowhere,
            related: Vec::new(),
        }))
    }

    pub(crate) fn error(code: Code, message: impl Into<String>) -> Self {
        Diagnostic::new(Severity::Error, code, message.into())
    }

    pub(crate) fn warning(code: Code, message: impl Into<String>) -> Self {
        Diagnostic::new(Severity::Warning, code, message.into())
    }

    pub(crate) fn at(mut self, span: &Span) -> Self {
        self.0.place = Place::Text(span.clone());
        self
    }

    /// The message speaks of the file as "it", and gets its name in front.
    pub(crate) fn in_file(mut self, path: &Path) -> Self {
        let name = if path == Path::new("-") { Path::new("standard input") } else { path };
        self.0.message = format!("{}: {}", name.display(), self.message);
        self.0.place = Place::File(path.to_owned());
        self
    }

    pub(crate) fn also(mut self, span: &Span, label: &'static str) -> Self {
        self.0.related.push((span.clone(), label));
        self
    }

    pub(crate) fn help(self, help: impl Into<String>) -> Self {
        self.maybe_help(Some(help.into()))
    }

    pub(crate) fn maybe_help(mut self, help: Option<String>) -> Self {
        self.0.help = help;
        self
    }

    pub(crate) fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    pub(crate) fn span(&self) -> Option<&Span> {
        if let Place::Text(span) = &self.place { Some(span) } else { None }
    }

    pub(crate) fn file(&self) -> Option<&Path> {
        match &self.place {
            Place::Nowhere => None,
            Place::File(path) => Some(path),
            Place::Text(span) => Some(&span.source.path),
        }
    }
}

impl From<Problem> for Diagnostic {
    fn from(problem: Problem) -> Self {
        Diagnostic::new(problem.severity, Code::Runtime(problem.code), problem.message).maybe_help(problem.help)
    }
}

/// Every diagnostic of a run.
#[derive(Debug, Default)]
pub(crate) struct Diagnostics {
    list: Vec<Diagnostic>,
    seen: HashSet<(Code, Option<SpanKey>, String)>,
    errors: usize,
    /// The errors that are in overlays.
    mistakes: usize,
}

impl Diagnostics {
    pub(crate) fn push(&mut self, diagnostic: Diagnostic) {
        self.push_unless_seen(diagnostic.span().map(Span::key), diagnostic.message.clone(), diagnostic);
    }

    /// Keeps the first of those with one code and place: a wildcard rule would repeat its fault for each match.
    pub(crate) fn push_once(&mut self, diagnostic: Diagnostic) {
        self.push_unless_seen(diagnostic.span().map(Span::key), String::new(), diagnostic);
    }

    /// Keeps the first of those with one code in `area`.
    pub(crate) fn push_once_at(&mut self, diagnostic: Diagnostic, area: &Span) {
        self.push_unless_seen(Some(area.key()), String::new(), diagnostic);
    }

    fn push_unless_seen(&mut self, place: Option<SpanKey>, topic: String, diagnostic: Diagnostic) {
        if place.is_some() && self.is_full() || !self.seen.insert((diagnostic.code, place, topic)) {
            return;
        }
        self.errors += usize::from(diagnostic.is_error());
        self.mistakes += usize::from(diagnostic.is_error() && place.is_some());
        self.list.push(diagnostic);
        if place.is_some() && self.is_full() {
            self.push(Diagnostic::error(Code::TooLarge, format!("the check stops after {MOST_MISTAKES} mistakes")));
        }
    }

    /// No more is taken about overlays, so nothing more need be looked for.
    pub(crate) fn is_full(&self) -> bool {
        self.mistakes >= MOST_MISTAKES
    }

    /// The value, or `None` with the failure recorded.
    pub(crate) fn keep<T>(&mut self, outcome: Result<T, Diagnostic>) -> Option<T> {
        outcome.map_err(|diagnostic| self.push(diagnostic)).ok()
    }

    pub(crate) fn error_count(&self) -> usize {
        self.errors
    }

    pub(crate) fn warning_count(&self) -> usize {
        self.list.len() - self.errors
    }

    /// By file and position, and otherwise in the order found.
    pub(crate) fn sorted(&self) -> Vec<&Diagnostic> {
        let mut sorted: Vec<_> = self.list.iter().collect();
        sorted.sort_by_key(|each| (each.file().is_none(), each.file(), each.span().map(|span| span.range.start)));
        sorted
    }
}

impl<T: Into<Diagnostic>> Extend<T> for Diagnostics {
    fn extend<I: IntoIterator<Item = T>>(&mut self, found: I) {
        found.into_iter().for_each(|each| self.push(each.into()));
    }
}

/// `1 file`, `2 files`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
