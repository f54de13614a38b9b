//! What the server says of the word at the cursor.

use serde_json::json;

use crate::editor::Editor;
use crate::schemas::{cloud, terraform};
use crate::support::{Json, Project, RULES};

fn hover(editor: &mut Editor, file: &str, marked: &str) -> String {
    editor.ask("hover", file, marked)["contents"]["value"]
        .as_str()
        .unwrap_or_default()
        .trim_end()
        .to_owned()
}

#[test]
fn a_field_has_its_type_presence_and_rules_with_their_layers() {
    let project = Project::new(&cloud(), "[resources.'acme_*']\ninsensitive.location = 'case'\n");
    let fields = json!({"location": {"change": "replaces"}});
    let probed = json!({"probed_format": 1, "provider": "acme", "resources": {"acme_bucket": {"fields": fields}}});
    project.write("overlays/acme/probed/2.0.0.json", probed.to_string());
    project.write("mine/acme/provider.toml", "name = 'acme'\n");
    let mut editor = Editor::start(project, "overlays");
    let text = hover(
        &mut editor,
        "mine/acme/own.toml",
        "[resources.acme_bucket]\ninsensitive.loc‸ation = 'spaces'\n",
    );
    insta::assert_snapshot!(text, @r#"
    `location`: `string`, required

    - `replace_on_change = true` (probed, `overlays/acme/probed/2.0.0.json:1`)
    - `insensitive = "spaces"` (user, `mine/acme/own.toml:2`)
      - over `"case"` (overlay, `overlays/acme/rules.toml:2`)
    "#);
}

#[test]
fn each_segment_of_a_path_is_a_field() {
    let mut editor = Editor::on_cloud();
    for (path, covered, start) in [
        ("ru‸le.days", "rule", "`rule`: `list("),
        ("rule.da‸ys", "rule.days", "`rule.days`: `number`, optional"),
    ] {
        let answer = editor.ask(
            "hover",
            RULES,
            &format!("[resources.acme_bucket]\nreplace_on_change = ['{path}']"),
        );
        assert!(answer["contents"]["value"].as_str().unwrap().starts_with(start), "{answer}");
        assert_eq!(editor.text_at(&editor.uri(RULES), &answer["range"]), covered);
    }
}

#[test]
fn a_wildcard_says_how_many_it_matches_and_where_it_holds() {
    let mut editor = Editor::on_cloud();
    let rules = "[resources.'acme_*']\ninsensitive.'**.na‸me' = 'case'\n[resources.acme_queue]\ninsensitive.name = 'spaces'";
    insta::assert_snapshot!(hover(&mut editor, RULES, rules), @r"
    Matches 3 fields in 2 resources. This rule holds for 2, another wins for 1.

    - `acme_bucket.name`: `string`
    - `acme_bucket.rule.name`: `string`
    - `acme_queue.name`: `string`
    ");

    let resources: Json =
        (10..30).map(|number| (format!("acme_r{number}"), json!({"name": "string"}))).collect();
    let mut editor = Editor::start(Project::new(&[terraform(resources)], ""), "");
    let text = hover(&mut editor, RULES, "[resources.'acme_r1‸*']");
    assert!(
        text.starts_with("Matches 10 resources.\n\n- `acme_r10`")
            && text.ends_with("`acme_r17`\n- and 2 more"),
        "{text}"
    );
}

#[test]
fn a_resource_a_key_and_a_kind_have_their_own() {
    let mut editor = Editor::on_cloud();
    insta::assert_snapshot!(hover(&mut editor, RULES, "[resources.acme_qu‸eue]\nidentity = ['name']"), @r#"
    `acme_queue`: 4 fields in `acme 2.0.0`, schema version 0

    - `identity = ["name"]` (overlay, `rules.toml:2`)
    "#);
    assert!(
        hover(&mut editor, RULES, "[resources.acme_queue]\niden‸tity = ['name']")
            .contains("object")
    );
    assert!(
        hover(&mut editor, RULES, "[resources.acme_queue]\ninsensitive.name = 'ca‸se'")
            .contains("case")
    );
    assert_eq!(hover(&mut editor, RULES, "[resources.acme_queue]\nidentity = ['no‸ne']"), "");
}

#[test]
fn a_field_that_only_stored_state_has_says_when_it_went() {
    let marked =
        "[[resources.acme_key.upgrades]]\nsteps = [{ rename = 'al‸go', to = 'algorithm' }]";
    assert_eq!(
        hover(&mut Editor::on_cloud(), RULES, marked),
        "`algo`: `string`, last in release `1.0.0`"
    );
}

#[test]
fn rules_still_show_beside_a_half_typed_line() {
    let marked = "[resources.acme_queue]\nidentity = [\"na\ninsensitive.na‸me = 'case'\n";
    assert!(hover(&mut Editor::on_cloud(), RULES, marked).contains("(overlay, `rules.toml:3`)"));
}

#[test]
fn a_secret_is_masked_and_a_users_text_is_no_markup() {
    let mut editor = Editor::on_cloud();
    let secret = hover(&mut editor, RULES, "[resources.acme_key]\ndefaults.key_‸pem = 'hunter2'");
    assert!(secret.contains("sensitive") && !secret.contains("hunter2"), "{secret}");
    let markup =
        hover(&mut editor, RULES, "[resources.acme_bucket]\ndefaults.ti‸er = \"` ![a](b)\\n# c\"");
    assert!(markup.contains("- ``") && !markup.contains("\n# c"), "{markup}");
}

#[test]
fn a_wildcard_is_counted_alike_however_it_is_spelled() {
    let mut editor = Editor::on_cloud();
    for rules in [
        "[resources.acme_key.insensitive]\n'subject.c‸*' = 'case'\n'subject.city' = 'trim'",
        "[resources.acme_key.insensitive]\nsubject.'c‸*' = 'case'\nsubject.city = 'trim'",
        "[resources.acme_key.insensitive]\n'*‸*'.'c*y' = 'case'\nsubject.city = 'trim'",
        "[resources.acme_key.insensitive]\nsubject = { 'c‸*' = 'case', city = 'trim' }",
        "[resources.acme_key.insensitive.subject]\n'c‸*' = 'case'\ncity = 'trim'",
    ] {
        let text = hover(&mut editor, RULES, rules);
        assert!(
            text.starts_with(
                "Matches 2 fields in 1 resource. This rule holds for 1, another wins for 1."
            ),
            "{rules}: {text}"
        );
        let places = editor.ask("definition", RULES, rules);
        assert_eq!(
            (places.as_array().unwrap().len(), &places[2]["uri"]),
            (3, &json!(editor.uri(RULES))),
            "{rules}"
        );
    }
}
