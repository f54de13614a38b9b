//! Each request, from the protocol's types to a cursor and back.

use std::collections::HashMap;
use std::sync::Arc;

use lsp_types::{
    CodeAction, CodeActionKind, CodeActionParams, CompletionList, Contents, Hover, Location,
    MarkupContent, MarkupKind, TextDocumentPositionParams, TextEdit, WorkspaceEdit,
};
use schema_overlay::diagnostic::printable;
use schema_overlay::folder::Folder;
use schema_overlay::source::{Source, Span};

use super::locations::Locator;
use super::problems::{Problem, Problems};
use super::subject::{self, Subject};
use super::workspace::{Workspace, canonical};
use super::{completion, fixes, hover, positions};

struct Cursor {
    folder: Folder,
    source: Arc<Source>,
    offset: usize,
}

impl Cursor {
    /// What is at a position, if that is in an open overlay.
    fn at(workspace: &mut Workspace, at: &TextDocumentPositionParams) -> Option<Cursor> {
        let source = workspace.documents.get(&canonical(&at.text_document.uri)?)?.source.clone();
        let offset = positions::offset(&source, at.position);
        Some(Cursor { folder: workspace.folder_of(&source.path)?, source, offset })
    }

    fn subject(&self) -> Option<Subject<'_>> {
        subject::at(&self.folder, &self.source, self.offset)
    }
}

pub(super) fn completion(
    workspace: &mut Workspace,
    at: &TextDocumentPositionParams,
) -> Option<CompletionList> {
    let cursor = Cursor::at(workspace, at)?;
    completion::complete(&cursor.folder, &cursor.source, cursor.offset)
}

pub(super) fn hover(workspace: &mut Workspace, at: &TextDocumentPositionParams) -> Option<Hover> {
    let cursor = Cursor::at(workspace, at)?;
    let subject = cursor.subject()?;
    let contents = Contents::MarkupContent(MarkupContent {
        kind: MarkupKind::Markdown,
        value: hover::hover(&subject)?,
    });
    Some(Hover { contents, range: Some(positions::range(&cursor.source, &subject.bytes)) })
}

pub(super) fn places(
    workspace: &mut Workspace,
    locator: &mut Locator,
    at: &TextDocumentPositionParams,
    find: fn(&Subject<'_>) -> Vec<Span>,
) -> Option<Vec<Location>> {
    let spans = find(&Cursor::at(workspace, at)?.subject()?);
    Some(spans.iter().filter_map(|span| locator.locate(workspace, span)).collect())
}

/// For the problems on the lines that are asked about.
pub(super) fn quick_fixes(problems: &Problems, asked: &CodeActionParams) -> Vec<CodeAction> {
    let uri = &asked.text_document.uri;
    let lines = asked.range;
    let is_near = |problem: &&Problem| {
        problem.shown.range.start.line <= lines.end.line
            && lines.start.line <= problem.shown.range.end.line
    };
    let action = |Problem { found, shown }: &Problem| {
        let span =
            found.span().filter(|span| Some(&span.source.path) == canonical(uri).as_ref())?;
        let slip = found.slip.as_ref()?;
        let fix = fixes::fix(span, slip).filter(|_| fixes::is_worth_offering(slip, found.code))?;
        let edit =
            TextEdit { range: positions::range(&span.source, &fix.bytes), new_text: fix.text };
        Some(CodeAction {
            title: printable(&format!("Change `{}` to `{}`", slip.written, slip.nearest)),
            kind: Some(CodeActionKind::QuickFix),
            is_preferred: Some(slip.is_close()),
            diagnostics: Some(vec![shown.clone()]),
            edit: Some(WorkspaceEdit {
                changes: Some(HashMap::from([(uri.clone(), vec![edit])])),
                ..WorkspaceEdit::default()
            }),
            ..CodeAction::default()
        })
    };
    problems.in_file(uri).into_iter().filter(is_near).filter_map(action).collect()
}
