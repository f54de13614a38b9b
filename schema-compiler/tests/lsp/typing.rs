//! Text as people type and save it: half done, with any character and either line ending.

use std::cell::RefCell;

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::json;

use crate::editor::{CURSOR, Editor};
use crate::schemas::cloud;
use crate::support::{Project, RULES};

const DECORATED: &str = "# Règles 🎉\n[resources]\nacme_bucket = { defaults.tier = \"é🎉e\u{301}\", identity = [\"@\"] }\n";

#[test]
fn positions_are_right_after_accents_and_emoji_with_either_line_ending() {
    let mut editor = Editor::on_cloud();
    for ending in ["\n", "\r\n"] {
        let with = |name: &str| DECORATED.replace('\n', ending).replace('@', name);
        editor.type_in(RULES, &with("nme"));
        assert_eq!(editor.problems(RULES), ["unknown-field \"nme\""]);
        let fix = editor.fixes(RULES).remove(0);
        assert_eq!(
            editor.text_after(RULES, &fix["edit"]["changes"][editor.uri(RULES)][0]),
            with("name")
        );

        let offer =
            editor.offers(&with("na‸")).into_iter().find(|offer| offer["label"] == "name").unwrap();
        assert_eq!(editor.text_after(RULES, &offer["textEdit"]), with("name"));
        let hover = editor.ask("hover", RULES, &with("‸name"));
        assert_eq!(editor.text_at(&editor.uri(RULES), &hover["range"]), "name");
    }
}

#[test]
fn a_byte_order_mark_counts_only_where_the_editor_has_it() {
    let marked = "\u{feff}[resources.acme_buckt]\r\n";
    let mut editor = Editor::start(Project::new(&cloud(), marked), "");
    editor.type_in("overlays/acme/other.toml", "");
    assert_eq!(editor.problems(RULES), ["unknown-resource acme_buckt"]);

    editor.type_in(RULES, marked);
    assert_eq!(editor.problems(RULES), ["unknown-resource acme_buckt"]);
    let offer = editor.offers("\u{feff}[resources.ac‸]").remove(0);
    assert_eq!(editor.text_after(RULES, &offer["textEdit"]), "\u{feff}[resources.acme_bucket]");
}

#[test]
fn a_change_to_a_range_is_applied_too() {
    let mut editor = Editor::on_cloud();
    let mut at = editor.type_in(RULES, &DECORATED.replace('\n', "\r\n").replace('@', "n‸me"));
    at["textDocument"]["version"] = 100.into();
    let change = json!({"range": {"start": at["position"], "end": at["position"]}, "text": "a"});
    editor.notify(
        "textDocument/didChange",
        json!({"textDocument": at["textDocument"], "contentChanges": [change]}),
    );
    assert_eq!(editor.diagnostics(RULES).len(), 0);
}

/// The editor here panics at a range that is not in the text, and when the server has gone.
#[test]
fn any_cut_or_slip_in_the_references_examples_gets_answers_within_the_text() {
    let reference = include_str!("../../../docs/overlays.md").replace("\r\n", "\n");
    let examples: Vec<_> = reference
        .split("```toml\n")
        .skip(1)
        .map(|rest| rest.split("```").next().unwrap())
        .collect();
    let editor = RefCell::new(Editor::on_cloud());
    let config = Config {
        cases: 400,
        rng_seed: RngSeed::Fixed(3),
        failure_persistence: None,
        ..Config::default()
    };
    let cases =
        (any::<[Index; 2]>(), 0..200usize, "[\\[\\]{}\"'.,=#*!\\\\ \né🎉a]{0,3}", any::<bool>());
    let outcome =
        TestRunner::new(config).run(&cases, |([example, place], dropped, typed, has_crlf)| {
            let characters: Vec<_> = example.get(&examples).chars().collect();
            let (before, after) = characters.split_at(place.index(characters.len()));
            let after = after.iter().skip(dropped.saturating_sub(100));
            let marked =
                format!("{}{typed}{CURSOR}{}", String::from_iter(before), String::from_iter(after));
            let marked = if has_crlf { marked.replace('\n', "\r\n") } else { marked };

            let editor = &mut *editor.borrow_mut();
            let at = editor.type_in(RULES, &marked);
            for offer in editor.offers(&marked) {
                let range = &offer["textEdit"]["range"];
                editor.text_after(RULES, &offer["textEdit"]);
                prop_assert_eq!(
                    [&range["start"]["line"], &range["end"]["line"]],
                    [&at["position"]["line"]; 2]
                );
                let [start, end] = ["start", "end"].map(|side| range[side]["character"].as_u64());
                prop_assert!((start..=end).contains(&at["position"]["character"].as_u64()));
            }
            editor.request("textDocument/hover", at.clone());
            for place in
                editor.request("textDocument/definition", at).as_array().into_iter().flatten()
            {
                prop_assert!(
                    !editor.text_at(place["uri"].as_str().unwrap(), &place["range"]).is_empty()
                );
            }
            editor.problems(RULES);
            Ok(())
        });
    outcome.unwrap();
}

#[test]
fn text_past_any_limit_is_refused_and_the_server_goes_on() {
    let mut editor = Editor::on_cloud();
    for opening in ["a = [", "a = { b = ", "a."] {
        let marked = format!("[resources.acme_bucket]\n{}‸", opening.repeat(20_000));
        editor.offers(&marked);
        assert!(!editor.diagnostics(RULES).is_empty());
    }
    editor.type_in(RULES, &format!("# {}\n", "a".repeat(1 << 10)).repeat(1 << 12));
    assert_eq!(editor.diagnostics(RULES)[0]["code"], "too-large");
}
