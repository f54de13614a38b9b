//! What the program itself says. It all goes to standard error, since standard output is the
//! engine's.

use std::error::Error;
use std::io::Write;

use schema_engine::NoVersion;
use schema_overlay::diagnostic::{Diagnostic, Diagnostics, printable};
use schema_plugin::error::StartError;

/// Why a command has stopped.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Failure {
    /// The system has refused something, or a plugin cannot be started.
    #[error(transparent)]
    Start(#[from] StartError),
    #[error(transparent)]
    NoVersion(#[from] NoVersion),
    /// The command cannot be carried out as it is, for the reason given.
    #[error("{0}")]
    Refused(String),
    #[error("interrupted; nothing was changed")]
    Interrupted,
    /// The findings that stop it, with the warnings beside them.
    #[error("{}", .0.iter().map(|each| each.render(false)).collect::<Vec<_>>().join("\n\n"))]
    Found(Vec<Diagnostic>),
}

pub(crate) fn refused(reason: impl Into<String>) -> Failure {
    Failure::Refused(reason.into())
}

/// Makes the failure for an `action` that the system has refused, such as `read the plan`.
pub(crate) fn cannot<E: Into<Box<dyn Error + Send + Sync>>>(
    action: impl Into<String>,
) -> impl FnOnce(E) -> Failure {
    |cause| schema_plugin::error::cannot(action)(cause).into()
}

impl From<Diagnostic> for Failure {
    fn from(diagnostic: Diagnostic) -> Self {
        Failure::Found(vec![diagnostic])
    }
}

impl Failure {
    pub(crate) fn print(&self) {
        match self {
            Failure::Found(all) => all.iter().for_each(show),
            other => say("error", &other.to_string()),
        }
    }

    /// The failure in one line.
    pub(crate) fn summary(&self) -> String {
        let Failure::Found(all) = self else { return self.to_string() };
        all.iter()
            .find(|each| each.is_error())
            .map(|first| printable(&first.message))
            .unwrap_or_default()
    }
}

/// The warnings in `sink`, unless it has an error.
pub(crate) fn gate(sink: &Diagnostics) -> Result<Vec<Diagnostic>, Failure> {
    let all = sink.sorted().into_iter().cloned().collect();
    if sink.error_count() > 0 { Err(Failure::Found(all)) } else { Ok(all) }
}

pub(crate) fn show(diagnostic: &Diagnostic) {
    _ = writeln!(anstream::stderr(), "{}\n", diagnostic.render(true));
}

pub(crate) fn say(label: &str, text: &str) {
    _ = writeln!(
        std::io::stderr(),
        "{label}: {}",
        text.lines().map(printable).collect::<Vec<_>>().join("\n")
    );
}
