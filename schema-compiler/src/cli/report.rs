//! What a command has to say, printed at the end as text or as one JSON document.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;

use anstyle::{AnsiColor, Style};
use schema_overlay::diagnostic::{Diagnostic, Diagnostics, counted, printable};
use schema_overlay::source::Span;
use schema_runtime::Value;
use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};

pub(super) const PLAIN: Style = Style::new();
pub(super) const BOLD: Style = Style::new().bold();
pub(super) const FAINT: Style = Style::new().dimmed();
pub(super) const GREEN: Style = AnsiColor::Green.on_default();
pub(super) const YELLOW: Style = AnsiColor::Yellow.on_default();
pub(super) const RED: Style = AnsiColor::Red.on_default();

#[derive(Default)]
pub(super) struct Report {
    pub(super) sink: Diagnostics,
    /// The command fails, although it reports no error.
    pub(super) has_findings: bool,
    /// The output is one JSON document, and no text.
    pub(super) is_json: bool,
    members: BTreeMap<&'static str, Member>,
    text: String,
}

/// A long list is kept as its items, which spares a copy of it.
#[derive(Serialize)]
#[serde(untagged)]
enum Member {
    Value(Box<RawValue>),
    List(Vec<Box<RawValue>>),
}

pub(super) fn raw(value: &impl Serialize) -> Box<RawValue> {
    to_raw_value(value).expect("reports hold no map with other keys than strings")
}

#[derive(Serialize)]
struct JsonDiagnostic<'d> {
    severity: &'static str,
    code: &'static str,
    message: &'d str,
    #[serde(skip_serializing_if = "Option::is_none")]
    help: Option<&'d str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    column: Option<usize>,
}

impl<'d> From<&'d Diagnostic> for JsonDiagnostic<'d> {
    fn from(diagnostic: &'d Diagnostic) -> Self {
        JsonDiagnostic {
            severity: if diagnostic.is_error() { "error" } else { "warning" },
            code: diagnostic.code.as_str(),
            message: &diagnostic.message,
            help: diagnostic.help.as_deref(),
            file: diagnostic.file().map(|path| path.display().to_string()),
            line: diagnostic.span().map(Span::line),
            column: diagnostic.span().map(Span::column),
        }
    }
}

/// Where a rule is written, relative to the folder that the command was given.
#[derive(Clone, Default, Serialize)]
pub(super) struct Origin {
    file: Option<String>,
    line: Option<usize>,
}

impl Origin {
    pub(super) fn new(span: Option<&Span>, root: &Path) -> Self {
        let file = |span: &Span| {
            span.source.path.strip_prefix(root).unwrap_or(&span.source.path).display().to_string()
        };
        Origin { file: span.map(file), line: span.map(Span::line) }
    }
}

impl Display for Origin {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.file.as_ref().zip(self.line) {
            Some((file, line)) => write!(f, "{file}:{line}"),
            None => f.write_str("upstream"),
        }
    }
}

/// A value with its secrets hidden, and every digit kept.
pub(super) fn redacted(value: &Value) -> Box<RawValue> {
    RawValue::from_string(value.to_string()).expect("a value prints as JSON")
}

impl Report {
    /// Sets a member of the JSON document.
    pub(super) fn member(&mut self, name: &'static str, value: &impl Serialize) {
        self.members.insert(name, Member::Value(raw(value)));
    }

    pub(super) fn list(&mut self, name: &'static str, items: Vec<Box<RawValue>>) {
        self.members.insert(name, Member::List(items));
    }

    /// Adds a line to the text.
    pub(super) fn line(&mut self, style: Style, text: impl Display) {
        self.text += &format!("{style}{}{style:#}\n", printable(&text.to_string()));
    }

    /// Adds text of the program's own, with its tabs.
    pub(super) fn verbatim(&mut self, text: &str) {
        self.text += text;
    }

    /// Says whether the command went well.
    pub(super) fn print(&mut self) -> bool {
        let printed = if self.is_json { self.print_json() } else { self.print_text() };
        // A reader that has seen enough is no failure.
        let failure = printed.err().filter(|error| error.kind() != io::ErrorKind::BrokenPipe);
        if let Some(error) = &failure {
            _ = writeln!(io::stderr(), "error: cannot write the output: {error}");
        }
        failure.is_none() && self.sink.error_count() == 0 && !self.has_findings
    }

    fn print_json(&mut self) -> io::Result<()> {
        let diagnostics =
            self.sink.sorted().into_iter().map(|each| raw(&JsonDiagnostic::from(each))).collect();
        self.list("diagnostics", diagnostics);
        let mut output = io::BufWriter::new(io::stdout().lock());
        serde_json::to_writer(&mut output, &self.members)?;
        writeln!(output)?;
        output.flush()
    }

    fn print_text(&self) -> io::Result<()> {
        let printed = anstream::stdout().write_all(self.text.as_bytes());
        let mut errors = anstream::stderr();
        for diagnostic in self.sink.sorted() {
            writeln!(errors, "{}\n", diagnostic.render(true))?;
        }
        let counts = [(self.sink.error_count(), "error"), (self.sink.warning_count(), "warning")];
        let counts: Vec<_> = counts
            .into_iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, noun)| counted(count, noun))
            .collect();
        if !counts.is_empty() {
            writeln!(errors, "{BOLD}{}{BOLD:#}", counts.join(", "))?;
        }
        printed
    }
}
