//! `docs`: a provider's pages for the registries.

use serde_json::json;

use crate::support::Project;

const SNAPSHOT: &str = "overlays/acme/upstream/1.0.0.json";
const DOCS: &str = "docs overlays --out pages";

fn project(resources: serde_json::Value, rules: &str) -> Project {
    let key = json!({"type": "string", "presence": "optional", "sensitive": true, "default": "hunter2", "environment": ["ACME_KEY"]});
    let found = json!({"fields": {"id": {"type": "string", "presence": "required"}}});
    let snapshot = json!({
        "snapshot_format": 4, "engine": "terraform", "provider": "acme",
        "settings": {"key": key, "zone": {"type": "string", "presence": "required"}},
        "resources": resources, "data_sources": {"acme_box": found},
    });
    let project = Project::empty();
    project.write(SNAPSHOT, snapshot.to_string());
    let header = "name = 'acme'\nrelease = '1.0.0'\nserve = true\npublish.source = 'me/acme'";
    project.write("overlays/acme/provider.toml", format!("{header}\n{rules}"));
    project
}

fn boxes(description: &str) -> serde_json::Value {
    let text = |presence: &str| json!({"type": "string", "presence": presence});
    json!({"acme_box": {
        "description": description,
        "deprecated": "use a crate",
        "timeouts": {"create": "5m"},
        "fields": {
            "name": text("required"), "shelf": text("required"), "zone": text("optional"),
            "colour": text("optional"), "pattern": text("optional"), "size": text("computed"),
            "serial": {"type": "integer", "presence": "output", "description": description},
            "lid": {"type": {"list": {"block": "lid"}}, "presence": "required", "max_items": 1},
            "sides": {"type": {"set": "string"}, "presence": "optional", "values": ["left", "right"]},
            "spares": {"type": {"map": {"block": "lid"}}, "presence": "optional"},
        },
        "blocks": {"lid": {"shape": {"type": "string", "presence": "required", "values": ["${flat}", "round"]}}},
    }})
}

const RULES: &str = "scope = ['zone']
    [resources.acme_box]
    identity = ['shelf', 'name']
    autoname.name = {}
    insensitive = { colour = 'case', pattern = 'json' }
    defaults.size = 'small'
    conflicts_with.colour = ['pattern']";

#[test]
fn a_page_has_the_descriptions_the_rules_and_the_import_id() {
    let project = project(boxes("A box"), RULES);
    project.succeed(DOCS);
    let pages = project.files("pages");
    assert_eq!(
        Vec::from_iter(pages.keys()),
        ["data-sources/box.md", "index.md", "resources/box.md"]
    );
    insta::assert_snapshot!(String::from_iter(pages.into_values()));
}

#[test]
fn a_description_stays_text() {
    let project = project(boxes("1. <b>\n---\n[a](b) `c` {{d}}"), "");
    project.succeed(DOCS);
    let page = project.read("pages/resources/box.md");
    assert!(page.contains(r"1\. \<b\> --- \[a\](b) \`c\` \{\{d\}\}."), "{page}");
    assert_eq!(page.lines().filter(|line| *line == "---").count(), 2, "{page}");
}

#[test]
fn only_its_own_pages_are_replaced_or_removed() {
    let project = project(boxes("A box"), "");
    project.write("pages/resources/mine.md", "mine").succeed(DOCS);
    project.succeed(&format!("{DOCS} --check"));
    project.write(SNAPSHOT, self::project(json!({}), "").read(SNAPSHOT));
    assert_eq!(project.codes(&format!("{DOCS} --check")), "stale");
    project.succeed(DOCS);
    let pages = project.files("pages");
    assert_eq!(
        Vec::from_iter(pages.keys()),
        ["data-sources/box.md", "index.md", "resources/mine.md"]
    );

    assert_eq!(project.write("pages/index.md", "mine").codes(DOCS), "not-generated");
    assert_eq!(project.read("pages/index.md"), "mine");
}

#[test]
fn no_name_leads_out_of_the_folder() {
    let project = project(json!({"acme_../../x": {"fields": {}}}), "");
    project.write("overlays/acme/provider.toml", "name = 'acme'\nrelease = '1.0.0'");
    assert_eq!(project.codes(DOCS), "invalid-schema");
    assert!(!project.path("pages").exists());
}
