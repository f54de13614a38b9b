//! What the program itself says. It all goes to standard error, since standard output is the engine's.

use std::io::Write;

use schema_overlay::diagnostic::{Diagnostic, Diagnostics, printable};

/// Why a command has stopped.
pub(crate) enum Failure {
    Plain(String),
    Found(Vec<Diagnostic>),
}

impl From<String> for Failure {
    fn from(cause: String) -> Self {
        Failure::Plain(cause)
    }
}

impl From<Diagnostic> for Failure {
    fn from(diagnostic: Diagnostic) -> Self {
        Failure::Found(vec![diagnostic])
    }
}

impl Failure {
    pub(crate) fn print(&self) {
        match self {
            Failure::Plain(cause) => say("error", cause),
            Failure::Found(all) => all.iter().for_each(show),
        }
    }

    /// As it would be printed, with no colour.
    pub(crate) fn in_full(&self) -> String {
        match self {
            Failure::Plain(cause) => cause.clone(),
            Failure::Found(all) => all.iter().map(|each| each.render(false)).collect::<Vec<_>>().join("\n\n"),
        }
    }

    /// In one line.
    pub(crate) fn summary(&self) -> String {
        match self {
            Failure::Plain(cause) => cause.clone(),
            Failure::Found(all) => {
                all.iter().filter(|each| each.is_error()).take(1).map(|each| printable(&each.message)).collect()
            }
        }
    }
}

/// `Err` if there is an error. Otherwise it gives the warnings.
pub(crate) fn gate(sink: &Diagnostics) -> Result<Vec<Diagnostic>, Failure> {
    let all = sink.sorted().into_iter().cloned().collect();
    if sink.error_count() > 0 { Err(Failure::Found(all)) } else { Ok(all) }
}

pub(crate) fn show(diagnostic: &Diagnostic) {
    _ = writeln!(anstream::stderr(), "{}\n", diagnostic.render(true));
}

pub(crate) fn say(label: &str, text: &str) {
    _ = writeln!(std::io::stderr(), "{label}: {}", text.lines().map(printable).collect::<Vec<_>>().join("\n"));
}
