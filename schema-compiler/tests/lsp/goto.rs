//! Going to the snapshot, and to the rule that wins.

use serde_json::json;

use crate::editor::Editor;
use crate::schemas::{SITE, cloud, site, thing};
use crate::support::{Json, Project, RULES};

/// Each as its file's name, its line and its text.
fn places(editor: &mut Editor, method: &str, file: &str, marked: &str) -> Vec<String> {
    let answer = editor.ask(method, file, marked);
    let brief = |place: &Json| {
        let uri = place["uri"].as_str().unwrap();
        let range = &place["range"];
        let line = range["start"]["line"].as_u64().unwrap() + 1;
        format!("{}:{line} {}", uri.rsplit('/').next().unwrap(), editor.text_at(uri, range))
    };
    answer.as_array().into_iter().flatten().map(brief).collect()
}

/// The number of the first line that has each of `names` in turn.
fn line_of(text: &str, names: &[&str]) -> usize {
    let end = names
        .iter()
        .fold(0, |from, name| from + text[from..].find(&format!("\"{name}\"")).unwrap());
    text[..end].matches('\n').count() + 1
}

#[test]
fn a_field_is_found_under_its_own_resource_in_a_snapshot_and_in_a_raw_schema() {
    for is_imported in [true, false] {
        let project = Project::new(&cloud(), "");
        let snapshot = "overlays/acme/upstream/2.0.0.json";
        project.write(snapshot, format!("{:#}", cloud()[1]));
        if is_imported {
            project.write("raw.json", cloud()[1].to_string());
            std::fs::remove_file(project.path(snapshot)).unwrap();
            project.succeed("import raw.json --into overlays/acme --release 2.0.0");
        }
        let text = project.read(snapshot);
        let mut editor = Editor::start(project, "");
        for (marked, names) in [
            ("[resources.acme_qu‸eue]", &["acme_queue"][..]),
            ("[resources.acme_queue]\nidentity = ['na‸me']", &["acme_queue", "name"]),
            (
                "[resources.acme_bucket]\ninsensitive.'rule.na‸me' = 'case'",
                &["acme_bucket", "rule", "name"],
            ),
        ] {
            let expected =
                format!("2.0.0.json:{} \"{}\"", line_of(&text, names), names[names.len() - 1]);
            assert_eq!(places(&mut editor, "definition", RULES, marked), [expected]);
        }
    }
}

#[test]
fn a_pulumi_field_is_found_in_the_type_that_has_it() {
    let project = Project::new(&[site()], "");
    let text = format!("{:#}", site());
    project.write("overlays/acme/upstream/1.0.0.json", &text);
    let marked = format!("[resources.'{SITE}']\ninsensitive.'route.ho‸st' = 'case'");
    let found = places(&mut Editor::start(project, ""), "declaration", RULES, &marked);
    assert_eq!(found, [format!("1.0.0.json:{} \"host\"", line_of(&text, &["types", "host"]))]);
}

#[test]
fn the_snapshot_is_the_current_release_or_the_last_that_had_the_field() {
    let project = Project::new(&cloud(), "");
    project.write("overlays/acme/upstream/3.0.0.json", cloud()[1].to_string());
    let mut editor = Editor::start(project, "");
    let step = |step| format!("[[resources.acme_key.upgrades]]\nsteps = [{{ {step} }}]");
    let old =
        places(&mut editor, "declaration", RULES, &step("rename = 'al‸go', to = 'algorithm'"));
    let new =
        places(&mut editor, "declaration", RULES, &step("rename = 'algo', to = 'al‸gorithm'"));
    assert_eq!([old, new].concat(), ["1.0.0.json:1 \"algo\"", "2.0.0.json:1 \"algorithm\""]);
}

#[test]
fn a_rule_that_loses_leads_to_the_one_that_wins() {
    let project = Project::new(&[thing(json!({"name": "string"}))], "");
    project.write(
        "overlays/acme/exact.toml",
        "\n[resources.acme_thing]\ninsensitive.name = 'spaces'\n",
    );
    let mut editor = Editor::start(project, "");
    let marked = "[resources.'acme_*']\ninsensitive.na‸me = 'case'";
    let [winner] = &places(&mut editor, "implementation", RULES, marked)[..] else { panic!() };
    assert!(winner.starts_with("exact.toml:3 "), "{winner}");
    assert_eq!(places(&mut editor, "definition", RULES, marked), ["1.0.0.json:1 \"name\"", winner]);
}

#[test]
fn a_shipped_snapshot_opens_as_a_file_that_cannot_be_edited_and_is_gone_afterwards() {
    let project = Project::empty();
    project.write("mine/provider.toml", "name = 'tls'\n");
    let mut editor = Editor::start(project, "");
    let answer = editor.ask(
        "declaration",
        "mine/keys.toml",
        "[resources.tls_private_key]\nidentity = ['algo‸rithm']",
    );
    let uri = answer[0]["uri"].as_str().unwrap();
    assert_eq!(editor.text_at(uri, &answer[0]["range"]), "\"algorithm\"");
    let file = lsp_types::Uri::parse(uri).unwrap().to_file_path().unwrap();
    assert!(file.metadata().unwrap().permissions().readonly());
    drop(editor);
    assert!(!file.exists());
}
