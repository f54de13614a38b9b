//! The message loop. Files are checked whenever the editor has nothing more to say.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::path::Path;

use bumpalo::Bump;
use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use lsp_types::{
    CodeActionRequest, CompletionRequest, DeclarationRequest, DefinitionRequest,
    DidChangeTextDocumentNotification, DidChangeTextDocumentParams,
    DidChangeWatchedFilesNotification, DidCloseTextDocumentNotification,
    DidOpenTextDocumentNotification, DidSaveTextDocumentNotification, ExitNotification,
    HoverRequest, ImplementationRequest, Notification as _, PublishDiagnosticsNotification,
    Request as _, ShutdownRequest, TextDocumentContentChangeEvent as Change, Uri,
};
use schema_overlay::diagnostic::Diagnostics;
use schema_overlay::project;
use schema_overlay::source::{Layer, Source};
use serde_json::Value as Json;

use super::locations::Locator;
use super::problems::Problems;
use super::workspace::{Document, Unit, Workspace, canonical};
use super::{answers, goto, positions};

pub(super) struct Server<'c> {
    connection: &'c Connection,
    workspace: Workspace,
    locator: Locator,
    problems: Problems,
    /// Those with a change since their last check.
    stale: BTreeSet<Unit>,
    /// The message that came during a check, and cut it short.
    waiting: RefCell<Option<Message>>,
    is_shut_down: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Patience {
    /// Any message comes first.
    GiveWay,
    Finish,
}

impl<'c> Server<'c> {
    pub(super) fn new(connection: &'c Connection, given: Unit) -> Self {
        Server {
            connection,
            workspace: Workspace::new(given),
            locator: Locator::default(),
            problems: Problems::default(),
            stale: BTreeSet::new(),
            waiting: RefCell::default(),
            is_shut_down: false,
        }
    }

    /// Says whether the editor asked for `shutdown` before it left.
    pub(super) fn run(mut self) -> bool {
        loop {
            self.check_stale(Patience::GiveWay);
            match self.waiting.take().or_else(|| self.connection.receiver.recv().ok()) {
                None => return self.is_shut_down,
                Some(Message::Notification(note))
                    if note.method == ExitNotification::METHOD.as_str() =>
                {
                    return self.is_shut_down;
                }
                Some(Message::Notification(note)) => self.heed(&note),
                Some(Message::Request(request)) => {
                    let response = self.answer(request);
                    self.send(response);
                }
                Some(Message::Response(_)) => {}
            }
        }
    }

    fn answer(&mut self, request: Request) -> Response {
        let refuse = |code: ErrorCode, message: String| {
            Response::new_err(request.id.clone(), code as i32, message)
        };
        if self.is_shut_down {
            return refuse(ErrorCode::InvalidRequest, "the server is shut down".to_owned());
        }
        let is = |method: lsp_types::LspRequestMethod<'_>| request.method == method.as_str();
        if is(CodeActionRequest::METHOD) {
            // A fix from an older text would edit the wrong place.
            self.check_stale(Patience::Finish);
        }
        let workspace = &mut self.workspace;
        let locator = &mut self.locator;
        let params = &request.params;
        let outcome = if is(CompletionRequest::METHOD) {
            call(params, |at| answers::completion(workspace, &at))
        } else if is(HoverRequest::METHOD) {
            call(params, |at| answers::hover(workspace, &at))
        } else if is(DefinitionRequest::METHOD) {
            call(params, |at| answers::places(workspace, locator, &at, goto::definition))
        } else if is(DeclarationRequest::METHOD) {
            call(params, |at| answers::places(workspace, locator, &at, goto::declaration))
        } else if is(ImplementationRequest::METHOD) {
            call(params, |at| answers::places(workspace, locator, &at, goto::winners))
        } else if is(CodeActionRequest::METHOD) {
            call(params, |asked| answers::quick_fixes(&self.problems, &asked))
        } else if is(ShutdownRequest::METHOD) {
            self.is_shut_down = true;
            self.stale.clear();
            Ok(Json::Null)
        } else {
            return refuse(
                ErrorCode::MethodNotFound,
                format!("`{}` is not served", request.method),
            );
        };
        match outcome {
            Ok(result) => Response { id: request.id, response_result: Ok(result) },
            Err(error) => refuse(ErrorCode::InvalidParams, error.to_string()),
        }
    }

    /// The protocol has no way to refuse a notification, so one that is unknown or malformed is
    /// passed over.
    fn heed(&mut self, note: &Notification) {
        if let Some(opened) = params::<DidOpenTextDocumentNotification>(note) {
            let item = opened.text_document;
            self.set_text(item.uri, item.version, &item.text);
        } else if let Some(changed) = params::<DidChangeTextDocumentNotification>(note) {
            self.change(changed);
        } else if let Some(closed) = params::<DidCloseTextDocumentNotification>(note) {
            if let Some(file) = canonical(&closed.text_document.uri) {
                self.workspace.documents.remove(&file);
                self.mark_stale(Some(&file));
            }
        } else if params::<DidSaveTextDocumentNotification>(note).is_some()
            || params::<DidChangeWatchedFilesNotification>(note).is_some()
        {
            self.mark_stale(None);
        }
    }

    fn change(
        &mut self,
        DidChangeTextDocumentParams { text_document, content_changes }: DidChangeTextDocumentParams,
    ) {
        let uri = text_document.text_document_identifier.uri;
        for change in content_changes {
            let Some(open) = canonical(&uri).and_then(|file| self.workspace.documents.get(&file))
            else {
                return;
            };
            let text = match change {
                Change::TextDocumentContentChangeWholeDocument(whole) => whole.text,
                Change::TextDocumentContentChangePartial(part) => {
                    let mut text = open.source.text.clone();
                    text.replace_range(positions::bytes(&open.source, part.range), &part.text);
                    text
                }
            };
            self.set_text(uri.clone(), text_document.version, &text);
        }
    }

    fn set_text(&mut self, uri: Uri, version: i32, text: &str) {
        let Some(file) = canonical(&uri).filter(|file| !self.locator.has_written(file)) else {
            return;
        };
        let source = Source::new(file.clone(), text, Layer::Overlay);
        self.workspace.documents.insert(file.clone(), Document { uri, version, source });
        self.mark_stale(Some(&file));
    }

    /// With no file, any may have changed.
    fn mark_stale(&mut self, file: Option<&Path>) {
        let open = self.workspace.open_units();
        let left = self.problems.keep_only(&open);
        self.publish(left);
        self.stale.retain(|unit| open.contains(unit));
        self.stale.extend(open.into_iter().filter(|unit| file.is_none_or(|file| unit.reads(file))));
    }

    fn check_stale(&mut self, patience: Patience) {
        let gives_way = |waiting: &RefCell<Option<Message>>| {
            let mut waiting = waiting.borrow_mut();
            if patience == Patience::GiveWay && waiting.is_none() {
                *waiting = self.connection.receiver.try_recv().ok();
            }
            waiting.is_some()
        };
        while let Some(unit) = self.stale.first().cloned().filter(|_| !gives_way(&self.waiting)) {
            let mut sink = Diagnostics::default();
            let arena = Bump::new();
            let project = self.workspace.project(&unit, &mut sink);
            // Once a message has come, no further resource is chosen, and what was found is
            // dropped.
            let goes_on = |_: &str| !gives_way(&self.waiting);
            // Freeing the tables takes time, so they are held until the editor has its answer.
            let _resolved: Vec<_> = project
                .providers
                .iter()
                .chain(&project.unbound)
                .map(|folder| project::resolve(folder, &arena, &goes_on, &mut sink))
                .collect();
            if self.waiting.borrow().is_none() {
                self.stale.remove(&unit);
                let affected =
                    self.problems.replace(&unit, &sink, &self.workspace, &mut self.locator);
                self.publish(affected);
            }
        }
    }

    fn publish(&self, files: BTreeSet<Uri>) {
        for uri in files {
            let method = PublishDiagnosticsNotification::METHOD.as_str().to_owned();
            self.send(Notification::new(method, self.problems.report(uri, &self.workspace)));
        }
    }

    /// If the editor has gone, the next read says so.
    fn send(&self, message: impl Into<Message>) {
        _ = self.connection.sender.send(message.into());
    }
}

fn call<P: serde::de::DeserializeOwned, R: serde::Serialize>(
    params: &Json,
    answer: impl FnOnce(P) -> R,
) -> serde_json::Result<Json> {
    serde_json::to_value(answer(P::deserialize(params)?))
}

fn params<N: lsp_types::Notification>(note: &Notification) -> Option<N::Params> {
    (note.method == N::METHOD.as_str())
        .then(|| serde::Deserialize::deserialize(&note.params).ok())?
}
