//! `--overlays`: a user's folders over the shipped overlays, or over another folder.

use serde_json::json;

use crate::schemas::terraform;
use crate::support::Project;

fn layer(project: &Project, root: &str, provider: &str, rules: &str) {
    project.write(
        &format!("{root}/{provider}/provider.toml"),
        format!("name = '{provider}'\n{rules}"),
    );
}

#[test]
fn a_higher_layer_wins_whatever_its_wildcards_and_leaves_the_other_rules() {
    let rules = "resources.acme_a.insensitive = { zone = 'case', name = 'case' }";
    let project =
        Project::new(&[terraform(json!({"acme_a": {"name": "string", "zone": "string"}}))], rules);
    layer(&project, "team", "acme", "resources.'*'.insensitive.zone = false");
    layer(&project, "mine", "acme", "resources.'*'.insensitive.'z*' = 'case'");
    let action = |inputs, layers: &str| {
        let plan = project.stack("acme_a", json!({"name": "n", "zone": "z"}), inputs);
        project.json(&format!("{plan} {layers}"))["steps"][0]["action"].clone()
    };
    assert_eq!(action(json!({"name": "N", "zone": "z"}), "--overlays team"), "same");
    let by_order = [
        "",
        "--overlays team",
        "--overlays team --overlays mine",
        "--overlays mine --overlays team",
    ];
    assert_eq!(
        by_order.map(|layers| action(json!({"name": "n", "zone": "Z"}), layers)),
        ["same", "update", "same", "update"]
    );
}

#[test]
fn a_layer_over_a_shipped_overlay_needs_only_its_name_and_rules() {
    let project = Project::empty();
    let example = "[[resources.random_pet.examples]]\nstate = { prefix = 'a', length = 2, separator = '-' }\ninputs.prefix = 'A'\naction = 'same'";
    layer(
        &project,
        "mine",
        "random",
        &format!("[resources.random_pet]\ninsensitive.prefix = 'case'\n{example}"),
    );
    project.succeed("check --overlays mine --deny-warnings");
    assert_eq!(
        project.succeed("test --overlays mine").stdout,
        "Examples: 1 passed, 0 failed, 0 skipped.\n"
    );
    assert!(
        project
            .succeed("explain --overlays mine random_pet prefix")
            .stdout
            .contains("random/provider.toml:3")
    );

    layer(&project, "mine", "random", "resources.random_pet.insensitive.prefx = 'case'");
    assert_eq!(project.codes("check --overlays mine"), "unknown-field");
    layer(
        &project,
        "mine",
        "random",
        "resources.random_pet.insensitive.prefix = { rust = 'crate::same' }",
    );
    assert_eq!(project.codes("check --overlays mine"), "hook-not-linked");
}

#[test]
fn a_layer_with_nothing_below_says_how_to_import_a_snapshot() {
    let project = Project::empty();
    layer(&project, "mine", "acme", "resources.acme_a.identity = ['name']");
    assert!(project.succeed("check --overlays mine").stdout.contains("only the form"));
    let outcome = project.run("explain acme_a --overlays mine");
    assert!(outcome.status == 1 && outcome.stderr.contains("`import`"), "{outcome:?}");
    assert_eq!(project.run("check --overlays missing").status, 1);
}

/// Under a layer, the proxy reads the shipped overlay as text, and could not call them.
#[test]
fn no_shipped_overlay_has_a_hook() {
    let rules = schema_shipped::FILES.iter().filter(|(path, _)| path.ends_with(".toml"));
    let with_hooks = rules.clone().filter(|(_, text)| text().contains("rust ="));
    assert!(rules.count() > 20);
    assert_eq!(with_hooks.map(|(path, _)| *path).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn rules_that_would_not_be_read_are_an_error() {
    let rule = "resources.random_pet.insensitive.prefix = 'case'";
    for (path, content, expected) in [
        ("mine/tls/rules.toml", rule, "wrong-file"),
        ("mine/loose.toml", rule, "wrong-file"),
        ("mine/team/tls/provider.toml", "name = 'tls'", "wrong-file"),
        ("mine/tls/provider.toml", "name = 'tsl'", "unknown-release"),
        ("mine/random/probed/3.9.0.json", "{}", "invalid-probed"),
        ("mine/tls/rules.toml", "[resource.tls_private_key]", "wrong-file"),
        ("mine/tls/probed/4.3.0.json", "{}", "wrong-file"),
        ("mine/random/a/b/rules.toml", rule, "skipped"),
        ("mine/formatter.toml", "width = 100", ""),
    ] {
        let project = Project::empty();
        layer(&project, "mine", "random", rule);
        assert_eq!(project.write(path, content).codes("check --overlays mine"), expected, "{path}");
    }
}

#[test]
fn a_layer_takes_an_imported_snapshot_and_its_probed_facts() {
    let schema = terraform(json!({"acme_a": {"name": "string"}, "acme_b": {"name": "string"}}));
    let project = Project::new(&[terraform(json!({"acme_a": {"name": "string"}}))], "");
    layer(&project, "mine", "acme", "");
    project
        .write("schema.json", schema.to_string())
        .succeed("import schema.json --into mine/acme --release 2.0.0");
    let facts = json!({"acme_b": {"fields": {"name": {"change": "replaces"}}}});
    let file = json!({"probed_format": 1, "provider": "acme", "resources": facts});
    project.write("mine/acme/probed/2.0.0.json", file.to_string());
    let plan = project.stack("acme_b", json!({"name": "a"}), json!({"name": "b"}));
    assert_eq!(project.json(&format!("{plan} --overlays mine"))["steps"][0]["action"], "replace");

    project.write("mine/acme/provider.toml", "name = 'amce'");
    assert!(project.codes("check overlays --overlays mine").contains("wrong-file"));
}
