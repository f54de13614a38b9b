//! The language server for overlays. It has no checks of its own: it asks the compiler, with
//! unsaved text in place.

mod answers;
mod completion;
mod contest;
mod fixes;
mod goto;
mod grammar;
mod hover;
mod locations;
mod outline;
mod positions;
mod problems;
mod reach;
mod rewrite;
mod server;
mod spot;
mod subject;
mod workspace;

use std::path::{Path, PathBuf};

use lsp_server::{Connection, ProtocolError, Request};
use lsp_types::{
    CodeActionProvider, CompletionOptions, DeclarationProvider, DefinitionProvider,
    DidChangeWatchedFilesNotification, DidChangeWatchedFilesRegistrationOptions, FileSystemWatcher,
    GlobPattern, HoverProvider, ImplementationProvider, Notification as _, Registration,
    RegistrationParams, RegistrationRequest, Request as _, Save, ServerCapabilities, ServerInfo,
    TextDocumentSync, TextDocumentSyncKind, TextDocumentSyncOptions,
};
use schema_overlay::diagnostic::{Code, Diagnostic};
use serde_json::json;
use server::Server;
use workspace::Unit;

/// What a check reads.
const WATCHED: [&str; 3] = ["**/*.toml", "**/upstream/*.json", "**/probed/*.json"];

/// Serves one editor on standard input and output, until it leaves.
pub(crate) fn serve(dir: Option<&Path>, layers: &[PathBuf]) -> Result<(), Diagnostic> {
    let layers = layers.iter().map(|layer| existing(layer)).collect::<Result<_, _>>()?;
    let given = Unit { base: dir.map(existing).transpose()?, layers };
    let failed = |cause: &dyn std::fmt::Display| {
        Diagnostic::error(Code::Io, format!("cannot talk to the editor: {cause}"))
            .help("an editor starts this command, and speaks the Language Server Protocol to it")
    };

    let (connection, threads) = Connection::stdio();
    greet(&connection).map_err(|error| failed(&error))?;
    let is_shut_down = Server::new(&connection, given).run();
    drop(connection);
    threads.join().map_err(|error| failed(&error))?;
    if is_shut_down { Ok(()) } else { Err(failed(&"it left without `shutdown`")) }
}

fn existing(folder: &Path) -> Result<PathBuf, Diagnostic> {
    let unreadable = |error| {
        Diagnostic::error(Code::Io, format!("cannot read the folder: {error}")).in_file(folder)
    };
    folder.canonicalize().map_err(unreadable)
}

fn greet(connection: &Connection) -> Result<(), ProtocolError> {
    let (id, editor) = connection.initialize_start()?;
    let info = ServerInfo {
        name: env!("CARGO_PKG_NAME").into(),
        version: Some(env!("CARGO_PKG_VERSION").into()),
    };
    connection
        .initialize_finish(id, json!({ "capabilities": capabilities(), "serverInfo": info }))?;
    if editor["capabilities"]["workspace"]["didChangeWatchedFiles"]["dynamicRegistration"] == true {
        _ = connection.sender.send(watch_files().into());
    }
    Ok(())
}

fn capabilities() -> ServerCapabilities {
    let sync = TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(TextDocumentSyncKind::Full),
        save: Some(Save::Bool(true)),
        ..TextDocumentSyncOptions::default()
    };
    let trigger_characters = Some([".", "\""].map(str::to_owned).into());
    ServerCapabilities {
        text_document_sync: Some(TextDocumentSync::Options(sync)),
        completion_provider: Some(CompletionOptions {
            trigger_characters,
            ..CompletionOptions::default()
        }),
        hover_provider: Some(HoverProvider::Bool(true)),
        definition_provider: Some(DefinitionProvider::Bool(true)),
        declaration_provider: Some(DeclarationProvider::Bool(true)),
        implementation_provider: Some(ImplementationProvider::Bool(true)),
        code_action_provider: Some(CodeActionProvider::Bool(true)),
        ..ServerCapabilities::default()
    }
}

/// So that a `probe` or a `git switch` shows without an edit.
fn watch_files() -> Request {
    let watcher = |pattern: &str| FileSystemWatcher {
        glob_pattern: GlobPattern::Pattern(pattern.into()),
        kind: None,
    };
    let options =
        DidChangeWatchedFilesRegistrationOptions { watchers: WATCHED.map(watcher).into() };
    let method = DidChangeWatchedFilesNotification::METHOD.as_str().to_owned();
    let registration =
        Registration { id: method.clone(), method, register_options: Some(json!(options)) };
    let params = RegistrationParams { registrations: vec![registration] };
    Request::new(1.into(), RegistrationRequest::METHOD.as_str().to_owned(), params)
}
