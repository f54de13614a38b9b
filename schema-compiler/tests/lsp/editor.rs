//! A small editor. It counts positions by itself, and shares no such code with the server.

use std::collections::BTreeMap;
use std::fs;
use std::io::BufReader;
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use lsp_server::{Message, Notification, Request, ResponseError};
use lsp_types::Uri;
use serde_json::json;

use crate::schemas::cloud;
use crate::support::{Json, Project, RULES};

/// Stands for the cursor in a text.
pub(crate) const CURSOR: char = '‸';

/// Only so that a server which hangs fails its test.
const PATIENCE: Duration = Duration::from_secs(120);

pub(crate) struct Editor {
    pub(crate) project: Project,
    pub(crate) capabilities: Json,
    /// What the server has asked of the editor.
    pub(crate) asked: Vec<Request>,
    server: Child,
    pub(crate) to_server: ChildStdin,
    from_server: Receiver<Message>,
    /// Both by URI.
    texts: BTreeMap<String, String>,
    published: BTreeMap<String, Json>,
    counter: i32,
}

impl Editor {
    pub(crate) fn on_cloud() -> Editor {
        Editor::start(Project::new(&cloud(), ""), "")
    }

    pub(crate) fn start(project: Project, arguments: &str) -> Editor {
        Editor::start_with(project, arguments, json!({}))
    }

    pub(crate) fn start_with(project: Project, arguments: &str, capabilities: Json) -> Editor {
        let mut command = Command::new(env!("CARGO_BIN_EXE_schema-compiler"));
        command.arg("lsp").args(arguments.split_whitespace()).current_dir(project.path(""));
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let to_server = server.stdin.take().unwrap();
        let mut output = BufReader::new(server.stdout.take().unwrap());
        let (sender, from_server) = mpsc::channel();
        std::thread::spawn(move || {
            while let Some(message) = Message::read(&mut output).unwrap() {
                _ = sender.send(message);
            }
        });
        let (texts, published, asked) = Default::default();
        let mut editor = Editor {
            project,
            capabilities: Json::Null,
            asked,
            server,
            to_server,
            from_server,
            texts,
            published,
            counter: 0,
        };
        editor.capabilities =
            editor.request("initialize", json!({"capabilities": capabilities}))["capabilities"]
                .take();
        editor.notify("initialized", json!({}));
        editor
    }

    pub(crate) fn uri(&self, file: &str) -> String {
        Uri::from_file_path(self.project.path(file)).unwrap().to_string()
    }

    pub(crate) fn notify(&mut self, method: &str, params: Json) {
        Message::from(Notification::new(method.to_owned(), params))
            .write(&mut self.to_server)
            .unwrap();
    }

    #[track_caller]
    pub(crate) fn request(&mut self, method: &str, params: Json) -> Json {
        self.try_request(method, params).unwrap()
    }

    #[track_caller]
    pub(crate) fn try_request(
        &mut self,
        method: &str,
        params: Json,
    ) -> Result<Json, ResponseError> {
        self.counter += 1;
        Message::from(Request::new(self.counter.into(), method.to_owned(), params))
            .write(&mut self.to_server)
            .unwrap();
        loop {
            match self.from_server.recv_timeout(PATIENCE).expect("the server answers") {
                Message::Response(response) => return response.response_result,
                Message::Request(request) => self.asked.push(request),
                Message::Notification(note) => self.take_note(note),
            }
        }
    }

    fn take_note(&mut self, mut note: Notification) {
        assert_eq!(note.method, "textDocument/publishDiagnostics");
        self.published.insert(
            note.params["uri"].as_str().unwrap().to_owned(),
            note.params["diagnostics"].take(),
        );
    }

    /// Without asking for anything.
    pub(crate) fn wait_for_diagnostics(&mut self) -> Json {
        match self.from_server.recv_timeout(PATIENCE).unwrap() {
            Message::Notification(note) => note.params,
            other => panic!("{other:?}"),
        }
    }

    /// Opens the file if need be, and saves nothing. Gives the place of the cursor.
    pub(crate) fn type_in(&mut self, file: &str, marked: &str) -> Json {
        let uri = self.uri(file);
        let text = marked.replace(CURSOR, "");
        self.counter += 1;
        let version = self.counter;
        if self.texts.insert(uri.clone(), text.clone()).is_some() {
            let document = json!({"uri": uri, "version": version});
            self.notify(
                "textDocument/didChange",
                json!({"textDocument": document, "contentChanges": [{"text": text}]}),
            );
        } else {
            let document =
                json!({"uri": uri, "version": version, "languageId": "toml", "text": text});
            self.notify("textDocument/didOpen", json!({"textDocument": document}));
        }
        let before = marked.split(CURSOR).next().unwrap();
        let column = before.rsplit('\n').next().unwrap().encode_utf16().count();
        json!({"textDocument": {"uri": uri}, "position": {"line": before.matches('\n').count(), "character": column}})
    }

    pub(crate) fn close(&mut self, file: &str) {
        self.texts.remove(&self.uri(file));
        self.notify("textDocument/didClose", json!({"textDocument": {"uri": self.uri(file)}}));
    }

    /// A request about the cursor.
    #[track_caller]
    pub(crate) fn ask(&mut self, method: &str, file: &str, marked: &str) -> Json {
        let at = self.type_in(file, marked);
        self.request(&format!("textDocument/{method}"), at)
    }

    /// All those of a file. The server answers this only once it has checked every edit.
    pub(crate) fn fixes(&mut self, file: &str) -> Vec<Json> {
        let range =
            json!({"start": {"line": 0, "character": 0}, "end": {"line": 9999, "character": 0}});
        let params = json!({"textDocument": {"uri": self.uri(file)}, "range": range, "context": {"diagnostics": []}});
        serde_json::from_value(self.request("textDocument/codeAction", params)).unwrap()
    }

    pub(crate) fn diagnostics(&mut self, file: &str) -> Vec<Json> {
        self.fixes(file);
        self.published
            .get(&self.uri(file))
            .map(|all| all.as_array().unwrap().clone())
            .unwrap_or_default()
    }

    /// Each code, with the text that it underlines.
    pub(crate) fn problems(&mut self, file: &str) -> Vec<String> {
        let diagnostics = self.diagnostics(file);
        let uri = self.uri(file);
        let brief = |each: &Json| {
            format!("{} {}", each["code"].as_str().unwrap(), self.text_at(&uri, &each["range"]))
        };
        diagnostics.iter().map(brief).collect()
    }

    pub(crate) fn offers(&mut self, marked: &str) -> Vec<Json> {
        self.ask("completion", RULES, marked)["items"].as_array().cloned().unwrap_or_default()
    }

    /// As it is open, or else as it is saved.
    pub(crate) fn text(&self, uri: &str) -> String {
        let saved =
            || fs::read_to_string(Uri::parse(uri).unwrap().to_file_path().unwrap()).unwrap();
        self.texts
            .get(uri)
            .cloned()
            .unwrap_or_else(|| saved().trim_start_matches('\u{feff}').to_owned())
    }

    pub(crate) fn text_at(&self, uri: &str, range: &Json) -> String {
        let text = self.text(uri);
        text[offset(&text, &range["start"])..offset(&text, &range["end"])].to_owned()
    }

    pub(crate) fn text_after(&self, file: &str, edit: &Json) -> String {
        let mut text = self.text(&self.uri(file));
        let range = &edit["range"];
        let bytes = offset(&text, &range["start"])..offset(&text, &range["end"]);
        text.replace_range(bytes, edit["newText"].as_str().unwrap());
        text
    }

    pub(crate) fn exit_status(&mut self) -> Option<i32> {
        self.server.wait().unwrap().code()
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        // A server that is told to leave removes its temporary files.
        let shutdown = Message::from(Request::new(0.into(), "shutdown".to_owned(), ()));
        for message in [shutdown, Notification::new("exit".to_owned(), ()).into()] {
            _ = message.write(&mut self.to_server);
        }
        if std::thread::panicking() {
            _ = self.server.kill();
        }
        _ = self.server.wait();
    }
}

/// It panics at a position that is past its line, or inside a character.
fn offset(text: &str, position: &Json) -> usize {
    let [line, column] = ["line", "character"].map(|key| position[key].as_u64().unwrap() as usize);
    let start: usize = text.split_inclusive('\n').take(line).map(str::len).sum();
    let units: Vec<_> = text[start..].lines().next().unwrap_or_default().encode_utf16().collect();
    start + String::from_utf16(&units[..column]).unwrap().len()
}
