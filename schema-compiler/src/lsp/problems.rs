//! What `check` finds, file by file, and what the editor has been told of it.

use std::collections::{BTreeMap, BTreeSet};

use lsp_types::{
    DiagnosticRelatedInformation, DiagnosticSeverity, PublishDiagnosticsParams, Range, Uri,
};
use schema_overlay::diagnostic::{Diagnostic, Diagnostics, Place, printable};
use schema_overlay::disk::is_overlay_file;

use super::locations::{Locator, uri_of};
use super::positions;
use super::workspace::{Unit, Workspace};

pub(super) struct Problem {
    pub(super) found: Diagnostic,
    pub(super) shown: lsp_types::Diagnostic,
}

#[derive(Default)]
pub(super) struct Problems {
    by_unit: BTreeMap<Unit, BTreeMap<Uri, Vec<Problem>>>,
}

impl Problems {
    /// Gives the files that the editor must be told about: the unit's open ones, and those that
    /// have or had problems.
    pub(super) fn replace(
        &mut self,
        unit: &Unit,
        sink: &Diagnostics,
        workspace: &Workspace,
        locator: &mut Locator,
    ) -> BTreeSet<Uri> {
        let is_own = |file: &_| workspace.unit_of(file).as_ref() == Some(unit);
        let open: Vec<_> = workspace
            .documents
            .iter()
            .filter(|(file, _)| is_own(file))
            .map(|(_, open)| &open.uri)
            .collect();
        let mut by_file: BTreeMap<_, _> =
            open.iter().map(|uri| ((*uri).clone(), Vec::new())).collect();
        for found in sink.sorted() {
            let mut shown = show(found, workspace, locator);
            let files = match place(found, workspace) {
                Some((uri, range)) => {
                    shown.range = range;
                    vec![uri]
                }
                // It may be why nothing else is checked, so it shows where the user is looking.
                None => {
                    let elsewhere = found.span().and_then(|span| locator.locate(workspace, span));
                    let link = elsewhere.map(|location| DiagnosticRelatedInformation {
                        location,
                        message: "here".into(),
                    });
                    shown.related_information.get_or_insert_default().extend(link);
                    open.iter().copied().cloned().collect()
                }
            };
            for uri in files {
                by_file
                    .entry(uri)
                    .or_default()
                    .push(Problem { found: found.clone(), shown: shown.clone() });
            }
        }
        let mut affected = self.remove(unit);
        affected.extend(by_file.keys().cloned());
        self.by_unit.insert(unit.clone(), by_file);
        affected
    }

    /// Forgets the units that are not `open`, and gives the files that had their problems.
    pub(super) fn keep_only(&mut self, open: &BTreeSet<Unit>) -> BTreeSet<Uri> {
        self.by_unit
            .extract_if(.., |unit, _| !open.contains(unit))
            .flat_map(|(_, by_file)| by_file.into_keys())
            .collect()
    }

    /// A file under a layer is part of two units, and both find its mistakes.
    pub(super) fn in_file(&self, uri: &Uri) -> Vec<&Problem> {
        let mut problems: Vec<&Problem> = Vec::new();
        for problem in self.by_unit.values().filter_map(|by_file| by_file.get(uri)).flatten() {
            if problems.iter().all(|known| known.shown != problem.shown) {
                problems.push(problem);
            }
        }
        problems
    }

    pub(super) fn report(&self, uri: Uri, workspace: &Workspace) -> PublishDiagnosticsParams {
        let version =
            workspace.documents.values().find(|open| open.uri == uri).map(|open| open.version);
        let diagnostics =
            self.in_file(&uri).into_iter().map(|problem| problem.shown.clone()).collect();
        PublishDiagnosticsParams { uri, version, diagnostics }
    }

    fn remove(&mut self, unit: &Unit) -> BTreeSet<Uri> {
        self.by_unit.remove(unit).unwrap_or_default().into_keys().collect()
    }
}

/// Where a diagnostic is shown, if it is in a file that the user edits.
fn place(found: &Diagnostic, workspace: &Workspace) -> Option<(Uri, Range)> {
    let uri = uri_of(workspace, found.file().filter(|file| is_overlay_file(file))?)?;
    match &found.place {
        Place::Text(span) => Some((uri, positions::range(&span.source, &span.range))),
        Place::File(_) | Place::Nowhere => Some((uri, Range::default())),
    }
}

fn show(found: &Diagnostic, workspace: &Workspace, locator: &mut Locator) -> lsp_types::Diagnostic {
    let mut message = printable(&found.message);
    for line in found.help.iter().flat_map(|help| help.lines()) {
        message += &format!("\nhelp: {}", printable(line));
    }
    let related = found.related.iter().filter_map(|(span, label)| {
        Some(DiagnosticRelatedInformation {
            location: locator.locate(workspace, span)?,
            message: (*label).to_owned(),
        })
    });
    lsp_types::Diagnostic {
        range: Range::default(),
        severity: Some(if found.is_error() {
            DiagnosticSeverity::Error
        } else {
            DiagnosticSeverity::Warning
        }),
        code: Some(lsp_types::Code::String(found.code.as_str().to_owned())),
        code_description: None,
        source: Some(env!("CARGO_PKG_NAME").to_owned()),
        message: lsp_types::Message::String(message),
        tags: None,
        related_information: Some(related.collect()),
        data: None,
    }
}
