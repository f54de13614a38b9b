//! Diagnostics and their quick fixes.

use serde_json::json;

use crate::editor::Editor;
use crate::schemas::{cloud, thing};
use crate::support::{Project, RULES};

const OTHER: &str = "overlays/acme/other.toml";
const PROVIDER: &str = "overlays/acme/provider.toml";
const MISSPELT: &str = "[resources.acme_bucket]\nreplace_on_change = [\"locaton\"]\n";
const NONE: [&str; 0] = [];

#[test]
fn unsaved_text_is_checked_unasked_and_says_what_check_says() {
    let mut editor = Editor::start(Project::new(&cloud()[1..], ""), "");
    editor.type_in(RULES, MISSPELT);
    let published = editor.wait_for_diagnostics();
    assert_eq!(published["uri"], editor.uri(RULES));
    assert_eq!(editor.project.read(RULES), "");

    let checked = &editor.project.write(RULES, MISSPELT).json("check")["diagnostics"][0];
    let [message, help] = ["message", "help"].map(|key| checked[key].as_str().unwrap());
    let shown = &published["diagnostics"][0];
    assert_eq!(shown["message"], format!("{message}\nhelp: {help}"));
    assert_eq!((&shown["code"], &shown["severity"]), (&checked["code"], &json!(1)));
}

#[test]
fn a_problem_goes_when_it_is_mended_or_its_text_is_thrown_away() {
    let mut editor = Editor::on_cloud();
    editor.type_in(RULES, MISSPELT);
    assert_eq!(editor.problems(RULES), ["unknown-field \"locaton\""]);
    editor.type_in(RULES, &MISSPELT.replace("locaton", "location"));
    assert_eq!(editor.problems(RULES), NONE);

    editor.type_in(RULES, MISSPELT);
    assert_eq!(editor.problems(RULES).len(), 1);
    editor.close(RULES);
    assert_eq!(editor.problems(RULES), NONE);
}

#[test]
fn an_edit_shows_in_the_other_files_that_it_breaks() {
    let releases =
        [thing(json!({"name": "string"})), thing(json!({"name": "string", "zone": "string"}))];
    let mut editor = Editor::start(
        Project::new(&releases, "[resources.acme_thing]\ninsensitive.zone = 'case'\n"),
        "",
    );
    editor.type_in(PROVIDER, "name = 'acme'\nrelease = '1.0.0'\n");
    assert_eq!(editor.problems(RULES), ["unknown-field zone"]);
    editor.type_in(PROVIDER, "name = 'acme'\nrelease = '2.0.0'\n");
    assert_eq!(editor.problems(RULES), NONE);
}

#[test]
fn a_file_that_was_never_saved_counts_and_a_clash_links_its_other_side() {
    let rule = |size| format!("[resources.acme_bucket]\ndefaults.size = {size}\n");
    let mut editor = Editor::start(Project::new(&cloud(), &rule(1)), "");
    editor.type_in(OTHER, &rule(2));
    let clashes = [editor.diagnostics(RULES), editor.diagnostics(OTHER)];
    let [clash] = &clashes.concat()[..] else { panic!("{clashes:?}") };
    assert_eq!(clash["code"], "ambiguous-rule");
    let other_side = if clashes[0].is_empty() { RULES } else { OTHER };
    assert_eq!(clash["relatedInformation"][0]["location"]["uri"], editor.uri(other_side));
}

#[test]
fn a_snapshot_that_changes_is_read_again() {
    let mut editor = Editor::start(Project::new(&[thing(json!({"name": "string"}))], ""), "");
    editor.type_in(RULES, "[resources.acme_thing]\ninsensitive.zone = 'case'\n");
    assert_eq!(editor.problems(RULES), ["unknown-field zone"]);

    let snapshot = "overlays/acme/upstream/1.0.0.json";
    let changed = json!({"changes": [{"uri": editor.uri(snapshot), "type": 2}]});
    editor.project.write(snapshot, thing(json!({"name": "string", "zone": "string"})).to_string());
    editor.notify("workspace/didChangeWatchedFiles", changed.clone());
    assert_eq!(editor.problems(RULES), NONE);

    // Nothing can be checked now, which must not look like a clean file.
    editor.project.write(snapshot, "{");
    editor.notify("workspace/didChangeWatchedFiles", changed);
    let shown = editor.diagnostics(RULES);
    assert_eq!(shown.len(), 1, "{shown:?}");
    assert!(shown[0].to_string().contains("1.0.0.json"), "{shown:?}");
}

#[test]
fn other_toml_is_left_alone() {
    let mut editor = Editor::on_cloud();
    editor.project.write("upstream/notes.txt", "");
    for file in ["Cargo.toml", "overlays/settings.toml", "elsewhere/deep/rules.toml"] {
        assert!(editor.ask("completion", file, "[resources.‸").is_null());
        assert_eq!(editor.problems(file), NONE);
    }
}

#[test]
fn a_folder_with_no_snapshot_is_a_layer_over_the_shipped_overlays_or_over_the_named_ones() {
    let project = Project::empty();
    project.write("mine/provider.toml", "name = 'tls'\n");
    let mut editor = Editor::start(project, "");
    editor
        .type_in("mine/keys.toml", "[resources.tls_private_key]\ninsensitive.algoritm = 'case'\n");
    assert_eq!(editor.problems("mine/keys.toml"), ["unknown-field algoritm"]);

    let project = Project::new(&cloud(), "");
    project.write("mine/provider.toml", "name = 'acme'\n");
    let mut editor = Editor::start(project, "overlays");
    editor.type_in("mine/buckets.toml", MISSPELT);
    assert_eq!(editor.problems("mine/buckets.toml"), ["unknown-field \"locaton\""]);
}

#[test]
fn a_quick_fix_puts_in_the_nearest_name_and_nothing_else() {
    let mut editor = Editor::on_cloud();
    for (slip, name, text) in [
        ("locaton", "location", "[resources.acme_bucket]\nreplace_on_change = ['name', \"@\"]"),
        ("acme_buckt", "acme_bucket", "[resources.@]\nreplace_on_change = ['name']"),
        ("replace_on_chnge", "replace_on_change", "[resources.acme_bucket]\n@ = ['name']"),
        ("csae", "case", "[resources.acme_bucket]\ninsensitive.name = ['spaces', '@']"),
        ("acton", "action", "[resources.acme_bucket]\ninsensitive.'rule.@' = 'case'"),
        ("rul", "rule", "[resources.acme_bucket]\ninsensitive.'@.action' = 'case'"),
        ("acton", "action", "[resources.acme_bucket]\ninsensitive.rule.@ = 'case'"),
        ("rul", "rule", "[resources.acme_bucket]\ninsensitive.@.action = 'case'"),
        ("ownr", "owner", "[resources.acme_bucket.insensitive]\n@ = 'case' # ownr"),
        ("resorces", "resources", "[@.acme_bucket]\nreplace_on_change = ['name']"),
    ] {
        editor.type_in(RULES, &text.replace('@', slip));
        let [fix] = &editor.fixes(RULES)[..] else {
            panic!("{text}: {:?}", editor.diagnostics(RULES))
        };
        assert_eq!(
            (&fix["title"], &fix["kind"]),
            (&json!(format!("Change `{slip}` to `{name}`")), &json!("quickfix"))
        );
        let mended = editor.text_after(RULES, &fix["edit"]["changes"][editor.uri(RULES)][0]);
        assert_eq!(mended, text.replace('@', name));
        editor.type_in(RULES, &mended);
        assert_eq!(editor.problems(RULES), NONE);
    }
}

#[test]
fn a_fix_is_preferred_only_for_a_slip_and_never_makes_another_rule() {
    let mut editor = Editor::on_cloud();
    for (rule, preferred) in [
        ("replace_on_change = ['locaton']", &[true][..]),
        ("replace_on_change = ['locality']", &[false]),
        ("replace_on_change = ['id']", &[]),
        ("replace_on_change = ['*_fil']", &[]),
        ("force_new = ['name']", &[]),
        ("insensitive.name = ''", &[]),
    ] {
        editor.type_in(RULES, &format!("[resources.acme_bucket]\n{rule}"));
        assert_eq!(editor.problems(RULES).len(), 1, "{rule}");
        assert_eq!(
            Vec::from_iter(editor.fixes(RULES).iter().map(|fix| fix["isPreferred"] == true)),
            preferred,
            "{rule}"
        );
    }
}

#[test]
fn a_slip_in_a_layers_name_has_a_fix() {
    let project = Project::empty();
    project.write("mine/provider.toml", "");
    let mut editor = Editor::start(project, "");
    editor.type_in("mine/provider.toml", "name = 'keycloack'");
    assert_eq!(editor.fixes("mine/provider.toml")[0]["title"], "Change `keycloack` to `keycloak`");
}
