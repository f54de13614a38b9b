//! The language server with the largest provider open, from an edit to its answer, against a whole
//! `check`.

use std::cell::RefCell;
use std::fs;
use std::io::BufReader;
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::time::Instant;

use lsp_server::{Message, Notification, Request};
use lsp_types::Uri;
use serde_json::{Value as Json, json};

use crate::measure::{Cost, in_turns, process};
use crate::{Result, Setup, row, whole};

/// Each is typed at the end of the provider's own file, and must get this offer.
const HALF_TYPED: [(&str, &str); 3] = [
    ("[resources.aws_", "aws_vpc"),
    ("[resources.aws_instance]\nreplace_on_change = [\"", "ami"),
    ("[resources.\"aws*\"]\nreplace_on_change = [\"**.", "name"),
];
const MISSPELT: &str = "[resources.aws_ami]\nreplace_on_change = [\"nme\"]\n";

struct Editor {
    server: Child,
    to_server: ChildStdin,
    from_server: BufReader<ChildStdout>,
    uri: Uri,
    saved: String,
    version: i32,
}

pub(crate) fn run(setup: &Setup) -> Result<()> {
    measure(setup, "the raw schema", &whole::overlay(setup)?)?;
    measure(setup, "the shipped overlay", Path::new("overlays/aws"))
}

fn measure(setup: &Setup, input: &str, folder: &Path) -> Result<()> {
    let editor =
        RefCell::new(Editor::open(&setup.compiler, &folder.canonicalize()?.join("provider.toml"))?);
    let complete = |case: usize| editor.borrow_mut().complete(HALF_TYPED[case]);
    let [check, diagnostics, resources, fields, all_fields] = in_turns([
        &|| process(&[&setup.compiler, &"check", &folder]),
        &|| editor.borrow_mut().diagnose(),
        &|| complete(0),
        &|| complete(1),
        &|| complete(2),
    ])?;
    row(&format!("baseline: `check` of {input}"), format!("{:.0} ms", check.seconds * 1000.0), "");
    for (work, cost, target) in [
        ("diagnostics after an edit", diagnostics, "0.5"),
        ("completion of a resource", resources, "0.1"),
        ("completion of a path", fields, "0.1"),
        ("completion after `**.` under every resource", all_fields, "0.1"),
    ] {
        row(work, format!("{:.3} times the baseline", cost.seconds / check.seconds), target);
    }
    editor.into_inner().close()
}

impl Editor {
    fn open(compiler: &Path, file: &Path) -> Result<Editor> {
        let mut server = Command::new(compiler)
            .arg("lsp")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let to_server = server.stdin.take().ok_or("no pipe")?;
        let from_server = BufReader::new(server.stdout.take().ok_or("no pipe")?);
        let uri = Uri::from_file_path(file).map_err(|()| "no URI")?;
        let saved = fs::read_to_string(file)?;
        let document = json!({"uri": uri, "languageId": "toml", "version": 0, "text": saved});
        let mut editor = Editor { server, to_server, from_server, uri, saved, version: 0 };
        editor.request("initialize", json!({"capabilities": {}}))?;
        editor.notify("initialized", json!({}))?;
        editor.notify("textDocument/didOpen", json!({"textDocument": document}))?;
        editor.diagnostics()?;
        Ok(editor)
    }

    fn diagnose(&mut self) -> Result<Cost> {
        let start = Instant::now();
        self.append(MISSPELT)?;
        let is_right = self.diagnostics()?[0]["code"] == "unknown-field";
        let cost = Cost::since(start, is_right)?;
        self.rest()?;
        Ok(cost)
    }

    /// The edit counts too, as it does for the user.
    fn complete(&mut self, (typed, offer): (&str, &str)) -> Result<Cost> {
        let start = Instant::now();
        let text = self.append(typed)?;
        let position = json!({"line": text.matches('\n').count(), "character": text.lines().last().map(str::len)});
        let list = self.request(
            "textDocument/completion",
            json!({"textDocument": {"uri": self.uri}, "position": position}),
        )?;
        let is_cut_short = list["isIncomplete"] == true;
        let is_right = list["items"]
            .as_array()
            .into_iter()
            .flatten()
            .any(|item| is_cut_short || item["label"] == offer);
        let cost = Cost::since(start, is_right)?;
        self.rest()?;
        Ok(cost)
    }

    /// Goes back to the saved text, and waits until the server has nothing left to do.
    fn rest(&mut self) -> Result<()> {
        self.append("")?;
        self.diagnostics()?;
        self.request(
            "textDocument/hover",
            json!({"textDocument": {"uri": self.uri}, "position": {"line": 0, "character": 0}}),
        )?;
        Ok(())
    }

    fn append(&mut self, typed: &str) -> Result<String> {
        self.version += 1;
        let text = format!("{}\n{typed}", self.saved);
        let document = json!({"uri": self.uri, "version": self.version});
        self.notify(
            "textDocument/didChange",
            json!({"textDocument": document, "contentChanges": [{"text": text}]}),
        )?;
        Ok(text)
    }

    /// Those of the latest text.
    fn diagnostics(&mut self) -> Result<Json> {
        loop {
            if let Message::Notification(mut note) = self.receive()?
                && note.params["version"] == self.version
            {
                return Ok(note.params["diagnostics"].take());
            }
        }
    }

    fn request(&mut self, method: &str, params: Json) -> Result<Json> {
        Message::from(Request::new(self.version.into(), method.to_owned(), params))
            .write(&mut self.to_server)?;
        loop {
            if let Message::Response(response) = self.receive()? {
                return Ok(response.response_result.map_err(|error| error.message)?);
            }
        }
    }

    fn notify(&mut self, method: &str, params: Json) -> Result<()> {
        Ok(Message::from(Notification::new(method.to_owned(), params))
            .write(&mut self.to_server)?)
    }

    fn receive(&mut self) -> Result<Message> {
        Ok(Message::read(&mut self.from_server)?.ok_or("the server has gone")?)
    }

    fn close(mut self) -> Result<()> {
        self.request("shutdown", Json::Null)?;
        self.notify("exit", Json::Null)?;
        self.server.wait()?;
        Ok(())
    }
}
