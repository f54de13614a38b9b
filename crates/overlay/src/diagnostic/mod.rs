//! Errors and warnings, and the sink that gathers all of a run's.

mod code;
mod help;
mod render;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

pub use code::Code;
pub use help::{Help, Slip};
use schema_engine::ReadError;
pub use schema_runtime::wording::{counted, is_invisible, listed, printable};
use schema_runtime::{Problem, Severity};

use crate::source::{Span, SpanKey};

/// Finding the nearest name is slow, and a file with more is not an overlay with typos.
const MOST_MISTAKES: usize = 500;

#[derive(Clone, Debug)]
pub struct Diagnostic(Box<Details>);

#[derive(Clone, Debug)]
pub struct Details {
    pub severity: Severity,
    pub code: Code,
    pub message: String,
    pub help: Option<String>,
    pub slip: Option<Slip>,
    pub place: Place,
    /// Other text that bears on it, each with a label.
    pub related: Vec<(Span, &'static str)>,
}

#[derive(Clone, Debug)]
pub enum Place {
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
            slip: None,
            place: Place::Nowhere,
            related: Vec::new(),
        }))
    }

    pub fn error(code: Code, message: impl Into<String>) -> Self {
        Diagnostic::new(Severity::Error, code, message.into())
    }

    pub fn warning(code: Code, message: impl Into<String>) -> Self {
        Diagnostic::new(Severity::Warning, code, message.into())
    }

    pub fn into_warning(mut self) -> Self {
        self.0.severity = Severity::Warning;
        self
    }

    pub fn at(mut self, span: &Span) -> Self {
        self.0.place = Place::Text(span.clone());
        self
    }

    /// The message speaks of the file as "it", and gets its name in front.
    pub fn in_file(mut self, path: &Path) -> Self {
        let name = if path == Path::new("-") { Path::new("standard input") } else { path };
        self.0.message = format!("{}: {}", name.display(), self.message);
        self.0.place = Place::File(path.to_owned());
        self
    }

    pub fn also(mut self, span: &Span, label: &'static str) -> Self {
        self.0.related.push((span.clone(), label));
        self
    }

    pub fn help(self, help: impl Into<Help>) -> Self {
        self.maybe_help(Some(help))
    }

    pub fn maybe_help(mut self, help: Option<impl Into<Help>>) -> Self {
        (self.0.help, self.0.slip) =
            help.map(Into::into).map_or((None, None), |help| (Some(help.text), help.slip));
        self
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    pub fn span(&self) -> Option<&Span> {
        if let Place::Text(span) = &self.place { Some(span) } else { None }
    }

    pub fn file(&self) -> Option<&Path> {
        match &self.place {
            Place::Nowhere => None,
            Place::File(path) => Some(path),
            Place::Text(span) => Some(&span.source.path),
        }
    }
}

impl From<Problem> for Diagnostic {
    fn from(problem: Problem) -> Self {
        Diagnostic::new(problem.severity, Code::Runtime(problem.code), problem.message)
            .maybe_help(problem.help)
    }
}

impl From<ReadError> for Diagnostic {
    fn from(error: ReadError) -> Self {
        let (code, help) = match &error {
            ReadError::Io(_) => (Code::Io, None),
            ReadError::WrongFile { help, .. } => (Code::WrongFile, Some(*help)),
            ReadError::NewerFormat(_) => (Code::NewerFormat, Some("update this program")),
            ReadError::InvalidPlan(_) => {
                (Code::Runtime(schema_runtime::Code::InvalidDocument), None)
            }
            ReadError::InvalidMapping(_) => (Code::InvalidSchema, None),
        };
        Diagnostic::error(code, error.to_string()).maybe_help(help)
    }
}

/// Every diagnostic of a run.
#[derive(Debug, Default)]
pub struct Diagnostics {
    list: Vec<Diagnostic>,
    seen: HashSet<(Code, Option<SpanKey>, String)>,
    errors: usize,
    /// The errors that are in overlays.
    mistakes: usize,
}

impl Diagnostics {
    pub fn push(&mut self, diagnostic: Diagnostic) {
        self.push_unless_seen(
            diagnostic.span().map(Span::key),
            diagnostic.message.clone(),
            diagnostic,
        );
    }

    /// Keeps the first of those with one code and place: a wildcard rule would repeat its fault for
    /// each match.
    pub fn push_once(&mut self, diagnostic: Diagnostic) {
        self.push_unless_seen(diagnostic.span().map(Span::key), String::new(), diagnostic);
    }

    /// Keeps the first of those with one code in `area`.
    pub fn push_once_at(&mut self, diagnostic: Diagnostic, area: &Span) {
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
            self.push(Diagnostic::error(
                Code::TooLarge,
                format!("the check stops after {MOST_MISTAKES} mistakes"),
            ));
        }
    }

    /// Gives other help to those for which `advise` has some.
    pub(crate) fn revise_help(&mut self, advise: impl Fn(&Diagnostic) -> Option<String>) {
        for diagnostic in &mut self.list {
            if let Some(help) = advise(diagnostic) {
                *diagnostic = diagnostic.clone().help(help);
            }
        }
    }

    /// No more is taken about overlays, so nothing more need be looked for.
    pub fn is_full(&self) -> bool {
        self.mistakes >= MOST_MISTAKES
    }

    /// The value, or `None` with the failure recorded.
    pub fn keep<T>(&mut self, outcome: Result<T, Diagnostic>) -> Option<T> {
        outcome.map_err(|diagnostic| self.push(diagnostic)).ok()
    }

    pub fn error_count(&self) -> usize {
        self.errors
    }

    pub fn warning_count(&self) -> usize {
        self.list.len() - self.errors
    }

    /// By file and position, and otherwise in the order found.
    pub fn sorted(&self) -> Vec<&Diagnostic> {
        let mut sorted: Vec<_> = self.list.iter().collect();
        sorted.sort_by_key(|each| {
            (each.file().is_none(), each.file(), each.span().map(|span| span.range.start))
        });
        sorted
    }
}

impl<T: Into<Diagnostic>> Extend<T> for Diagnostics {
    fn extend<I: IntoIterator<Item = T>>(&mut self, found: I) {
        found.into_iter().for_each(|each| self.push(each.into()));
    }
}
