//! The start, the end, and messages that make no sense.

use std::io::Write;

use serde_json::json;

use crate::editor::Editor;
use crate::schemas::cloud;
use crate::support::{Json, Project, RULES};

#[test]
fn it_announces_each_feature_and_leaves_when_told() {
    let mut editor = Editor::start(Project::empty(), "--stdio");
    for feature in
        ["completion", "hover", "definition", "declaration", "implementation", "codeAction"]
    {
        assert!(!editor.capabilities[format!("{feature}Provider")].is_null(), "{feature}");
    }
    editor.request("shutdown", Json::Null);
    assert_eq!(editor.try_request("textDocument/hover", json!({})).unwrap_err().code, -32600);
    editor.notify("exit", Json::Null);
    assert_eq!(editor.exit_status(), Some(0));
}

#[test]
fn an_exit_without_shutdown_and_a_broken_stream_are_failures_and_no_panic() {
    let mut editor = Editor::on_cloud();
    editor.notify("exit", Json::Null);
    assert_eq!(editor.exit_status(), Some(1));

    let mut editor = Editor::on_cloud();
    editor.to_server.write_all(b"Content-Length: 3\r\n\r\n{{{").unwrap();
    assert_eq!(editor.exit_status(), Some(1));

    for (arguments, cause) in
        [("lsp", "cannot talk to the editor"), ("lsp missing", "cannot read the folder")]
    {
        let outcome = Project::empty().run(arguments);
        assert!(
            outcome.status == 1 && outcome.stdout.is_empty() && outcome.stderr.contains(cause),
            "{outcome:?}"
        );
    }
}

#[test]
fn it_goes_on_after_messages_that_make_no_sense() {
    let mut editor = Editor::on_cloud();
    assert_eq!(editor.try_request("textDocument/rename", json!({})).unwrap_err().code, -32601);
    assert_eq!(
        editor.try_request("textDocument/hover", json!({"position": 1})).unwrap_err().code,
        -32602
    );
    editor.notify("textDocument/didOpen", json!({"textDocument": 1}));
    let far = json!({"line": u32::MAX, "character": u32::MAX});
    editor.type_in(RULES, "[resources.acme_bucket]");
    for uri in [
        "untitled:Untitled-1".to_owned(),
        editor.uri("overlays/acme/closed.toml"),
        editor.uri(RULES),
    ] {
        assert!(
            editor
                .request(
                    "textDocument/hover",
                    json!({"textDocument": {"uri": uri}, "position": far})
                )
                .is_null()
        );
    }
    assert!(!editor.offers("[resources.‸").is_empty());
}

#[test]
fn it_asks_to_hear_of_changed_files_only_where_the_editor_can_tell() {
    for can_watch in [true, false] {
        let capabilities =
            json!({"workspace": {"didChangeWatchedFiles": {"dynamicRegistration": can_watch}}});
        let mut editor = Editor::start_with(Project::empty(), "", capabilities);
        editor.fixes(RULES);
        assert_eq!(
            editor.asked.iter().any(|request| request.method == "client/registerCapability"),
            can_watch
        );
    }
}

#[cfg(unix)]
#[test]
fn a_file_is_answered_for_by_the_name_that_the_editor_has_for_it() {
    let project = Project::new(&cloud(), "");
    std::os::unix::fs::symlink(project.path("overlays"), project.path("my règles #1")).unwrap();
    let mut editor = Editor::start(project, "");
    let file = "my règles #1/acme/rules.toml";
    editor.type_in(file, "[resources.acme_buckt]");
    assert_eq!(editor.problems(file), ["unknown-resource acme_buckt"]);
    assert_eq!(editor.fixes(file).len(), 1);
}
