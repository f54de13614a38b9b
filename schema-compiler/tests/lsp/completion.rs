//! What is offered at the cursor, and what taking an offer does.

use serde_json::json;

use crate::editor::Editor;
use crate::schemas::{SITE, cloud, nestings, site, terraform};
use crate::support::{Json, Project, RULES, column};

fn labels(editor: &mut Editor, marked: &str) -> String {
    column(&editor.offers(marked).into(), "label").join(" ")
}

fn in_bucket(rules: &str) -> String {
    format!("[resources.acme_bucket]\n{rules}")
}

#[track_caller]
fn take(editor: &mut Editor, marked: &str, label: &str) -> String {
    let offers = editor.offers(marked);
    let offer = offers
        .iter()
        .find(|offer| offer["label"] == label)
        .unwrap_or_else(|| panic!("{marked}: {offers:?}"));
    editor.text_after(RULES, &offer["textEdit"])
}

#[test]
fn keys_come_with_their_meaning_and_only_once_in_a_table() {
    let mut editor = Editor::on_cloud();
    let offers = editor.offers(&in_bucket("identity = ['name']\n‸"));
    let offer = |label: &str| offers.iter().find(|offer| offer["label"] == label);
    assert!(
        offer("replace_on_change").unwrap()["documentation"].as_str().unwrap().contains("replace")
    );
    assert_eq!(offer("identity"), None);

    assert_eq!(labels(&mut editor, "[‸"), "resources");
    assert!(labels(&mut editor, &in_bucket("autoname.name = { max_l‸")).contains("max_length"));
    assert!(labels(&mut editor, "[[resources.acme_key.upgrades]]\n‸").contains("steps"));
    let at_top = editor.ask("completion", "overlays/acme/provider.toml", "name = 'acme'\nrel‸");
    assert!(column(&at_top["items"], "label").contains(&"release"));
}

#[test]
fn resources_and_releases_are_the_providers() {
    let mut editor = Editor::on_cloud();
    for marked in
        ["[resources.‸", "[resources.acme_‸]", "[[resources.ac‸.examples]]", "[resources]\n‸"]
    {
        assert_eq!(
            labels(&mut editor, marked),
            "acme_bucket acme_grant acme_key acme_queue",
            "{marked}"
        );
    }
    assert!(
        labels(&mut editor, "[resources.acme_grant]\nprevious_types = [\"‸").contains("acme_acl")
    );
    let releases =
        editor.ask("completion", "overlays/acme/provider.toml", "name = 'acme'\nrelease = \"‸\"");
    assert_eq!(column(&releases["items"], "label"), ["1.0.0", "2.0.0"]);
}

#[test]
fn a_path_is_offered_segment_by_segment_with_its_type() {
    let mut editor = Editor::on_cloud();
    let offers = Json::from(editor.offers(&in_bucket("replace_on_change = [\"rule.‸\"]")));
    assert_eq!(column(&offers, "label"), ["action", "days", "name"]);
    assert_eq!(column(&offers, "detail"), ["string", "number", "string"]);
    assert_eq!(labels(&mut editor, &in_bucket("defaults.rule.‸")), "action days name");
    assert!(
        labels(&mut editor, "[resources.'acme_*']\nreplace_on_change = ['**.‸']")
            .contains("country days fifo")
    );
}

#[test]
fn a_path_is_offered_only_where_its_type_suits_the_rule() {
    let mut editor = Editor::on_cloud();
    let names = labels(&mut editor, &in_bucket("autoname.‸"));
    assert!(
        names.contains("name")
            && ["size", "public", "tags"].iter().all(|other| !names.contains(other)),
        "{names}"
    );
    let inputs = labels(&mut editor, &in_bucket("replace_on_change = [\"‸"));
    assert!(
        inputs.starts_with("key_id key_version location name owner policy "),
        "no output, nothing write-only: {inputs}"
    );
}

/// Whatever `check` accepts is offered. What is offered is accepted, unless the rule here is the
/// wrong one of its sort.
#[test]
fn the_offered_paths_agree_with_check() {
    for (resource, schemas) in [("acme_bucket", cloud().to_vec()), ("acme_thing", vec![nestings()])]
    {
        let mut editor = Editor::start(Project::new(&schemas, ""), "");
        let written =
            |rule: &str, path: &str| format!("[resources.{resource}]\n{}", rule.replace('@', path));
        let example = "examples = [{ state = { \"@\" = 1 } }]";
        let fields = labels(&mut editor, &written(example, "‸"));
        let blocks = labels(&mut editor, &written(example, "*.‸"));
        assert!(fields.contains("password") && !blocks.is_empty());
        for (rule, is_the_only_sort) in [
            ("replace_on_change = ['@']", true),
            ("identity = ['@']", true),
            ("computed = ['@']", true),
            ("autoname.'@' = { max_length = 40 }", true),
            ("defaults.'@' = 'text'", false),
            ("insensitive.'@' = 'case'", false),
            ("insensitive.'@' = 'order'", false),
            ("insensitive.'@' = 'empty'", false),
        ] {
            let offers = labels(&mut editor, &written(rule, "‸"));
            for field in fields.split(' ') {
                let is_offered = offers.split(' ').any(|offer| offer == field);
                let leads_on =
                    !labels(&mut editor, &written(rule, &format!("{field}.‸"))).is_empty();
                editor.type_in(RULES, &written(rule, field));
                let errors: Vec<_> = editor
                    .diagnostics(RULES)
                    .into_iter()
                    .filter(|each| each["severity"] == 1)
                    .collect();
                assert!(is_offered || !errors.is_empty(), "{rule} takes {field}");
                assert!(
                    !is_offered || errors.is_empty() || leads_on || !is_the_only_sort,
                    "{rule}: {errors:?}"
                );
            }
        }
    }
}

#[test]
fn kinds_suit_their_field() {
    let mut editor = Editor::on_cloud();
    let has = |kinds: &str, kind| kinds.split(' ').any(|each| each == kind);
    let of_text = labels(&mut editor, &in_bucket("insensitive.name = [\"spaces\", \"‸"));
    assert!(has(&of_text, "case") && !has(&of_text, "order"), "{of_text}");
    let of_blocks = labels(&mut editor, &in_bucket("insensitive = { rule = \"‸\" }"));
    assert!(has(&of_blocks, "order") && !has(&of_blocks, "case"), "{of_blocks}");
    assert!(
        editor
            .offers(&in_bucket("insensitive.name = \"‸\""))
            .iter()
            .all(|kind| kind["documentation"].is_string())
    );
}

#[test]
fn values_are_an_enums_members_from_the_schema_or_the_probe() {
    let mut editor = Editor::start(Project::new(&[site()], ""), "");
    for rule in [
        "defaults.tier = \"‸",
        "refuse = [{ path = 'tier', to = \"‸",
        "replace_on_change = [{ path = 'name', when = { tier = \"‸",
    ] {
        assert_eq!(
            labels(&mut editor, &format!("[resources.'{SITE}']\n{rule}")),
            "Free Paid",
            "{rule}"
        );
    }

    let project = Project::new(&cloud(), "");
    let fields = json!({"rule.action": {"change": "in-place", "values": ["keep", "drop"]}});
    let probed = json!({"probed_format": 1, "provider": "acme", "resources": {"acme_bucket": {"fields": fields}}});
    project.write("overlays/acme/probed/2.0.0.json", probed.to_string());
    let mut editor = Editor::start(project, "");
    assert_eq!(labels(&mut editor, &in_bucket("defaults.'rule.action' = ‸")), "drop keep");
    assert_eq!(labels(&mut editor, &in_bucket("defaults.public = ‸")), "false true");
}

#[test]
fn older_fields_are_offered_for_stored_state_alone() {
    let mut editor = Editor::on_cloud();
    assert!(
        labels(&mut editor, "[[resources.acme_key.upgrades]]\nsteps = [{ rename = \"‸")
            .contains("legacy")
    );
    assert!(
        !labels(&mut editor, "[resources.acme_key]\nreplace_on_change = [\"‸").contains("legacy")
    );
}

#[test]
fn an_offer_brings_the_quotes_that_it_needs() {
    let mut editor = Editor::on_cloud();
    for (marked, label, taken) in [
        ("identity = [‸]", "name", "identity = [\"name\"]"),
        ("identity = [na‸]", "name", "identity = [\"name\"]"),
        ("identity = [\"na‸]", "name", "identity = [\"name\"]"),
        ("identity = ['n‸me']", "name", "identity = ['name']"),
        ("replace_on_change = [\"ru‸", "rule", "replace_on_change = [\"rule"),
        ("replace_on_change = [\"rule.d‸", "days", "replace_on_change = [\"rule.days\""),
        ("replace_on_change = [\"r‸.days\"]", "rule", "replace_on_change = [\"rule.days\"]"),
        ("insensitive.loc‸ = 'case'", "location", "insensitive.location = 'case'"),
        ("identity = [\"‸, \"id\"]", "name", "identity = [\"name\", \"id\"]"),
        ("identity = [\"na‸] # the \"key\"", "name", "identity = [\"name\"] # the \"key\""),
        ("insensitive.\"rule.a‸ = \"case\"", "action", "insensitive.\"rule.action\" = \"case\""),
        (
            "refuse = [{ path = 'si‸, when = 'added' }]",
            "size",
            "refuse = [{ path = 'size', when = 'added' }]",
        ),
        ("defaults.public = t‸", "true", "defaults.public = true"),
    ] {
        assert_eq!(take(&mut editor, &in_bucket(marked), label), in_bucket(taken));
    }
    let mut editor = Editor::start(Project::new(&[site()], ""), "");
    assert_eq!(take(&mut editor, "[resources.ac‸]", SITE), format!("[resources.\"{SITE}\"]"));
}

#[test]
fn broken_lines_elsewhere_change_nothing() {
    let mut editor = Editor::on_cloud();
    for broken in [
        "identity = [\"name\"",
        "identity = [\"na",
        "defaults = { size = ",
        "= = ]",
        "autoname.",
        "'",
    ] {
        let marked = format!(
            "[resources.acme_queue]\n{broken}\n{}\n{broken}\n",
            in_bucket("identity = ['rule.‸']")
        );
        assert_eq!(labels(&mut editor, &marked), "action days name", "{broken}");
    }
    editor.type_in("overlays/acme/provider.toml", "name = 'acme'\nscope = [\nrelease = '2.0.0'\n");
    assert_eq!(labels(&mut editor, &in_bucket("identity = ['rule.‸']")), "action days name");
}

#[test]
fn nothing_is_offered_in_a_comment_beside_a_string_or_under_an_unknown_resource() {
    let mut editor = Editor::on_cloud();
    for beside in ["\"id\"‸", "‸\"id\"", "na‸'id'"] {
        assert_eq!(
            labels(&mut editor, &in_bucket(&format!("identity = [{beside}]"))),
            "",
            "{beside}"
        );
    }
    assert_eq!(labels(&mut editor, &in_bucket("# identity = [\"‸")), "");
    assert_eq!(labels(&mut editor, "[resources.acme_none]\nidentity = [\"‸"), "");
}

#[test]
fn a_long_list_is_narrowed_by_what_is_typed_and_says_so() {
    let resources: Json =
        (0..2500).map(|number| (format!("acme_r{number}"), json!({"name": "string"}))).collect();
    let mut editor = Editor::start(Project::new(&[terraform(resources)], ""), "");
    let list = editor.ask("completion", RULES, "[resources.acme_r999‸");
    assert_eq!(
        (column(&list["items"], "label"), &list["isIncomplete"]),
        (vec!["acme_r999"], &json!(true))
    );
}

#[test]
fn a_heading_or_key_that_repeats_one_so_far_changes_nothing() {
    let mut editor = Editor::on_cloud();
    let saved = "name = 'acme'\nrelease = '2.0.0'\n[resources.acme_key]\ncomputed = ['hours']\n";
    for (typed, offer) in
        [("[resources.acme_key‸]\nstructs = true", "acme_queue"), ("computed = ['‸']", "is_ca")]
    {
        let list =
            editor.ask("completion", "overlays/acme/provider.toml", &format!("{saved}{typed}"));
        assert!(column(&list["items"], "label").contains(&offer), "{typed}");
    }
}
