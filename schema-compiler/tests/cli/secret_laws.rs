//! A secret is planted through each source, and every command is run on it. None prints it.

use serde_json::json;

use crate::schemas::thing;
use crate::support::{Json, Project, RULES};

const SECRET: &str = "hunter2";
const TYPE: &str = "acme_thing";

/// `pin` is sensitive now, and `was` was in the older release.
fn project(rules: &str) -> Project {
    let fields = |was: &str| {
        json!({
            "id": "string computed", "name": "string", "note": "string", "project": "string", "tags": "map(string)",
            "pin": "string sensitive", "once": "string write_only", "was": was,
        })
    };
    let project =
        Project::new(&[thing(fields("string sensitive")), thing(fields("string"))], rules);
    for (path, content) in project.files("overlays") {
        project.write(
            &format!("before/{path}"),
            if path.ends_with("rules.toml") { String::new() } else { content },
        );
    }
    project
}

/// All that every command prints, as text and as JSON.
fn everything(project: &Project) -> String {
    let stack = "--state state.json --desired desired.json";
    let mut printed = String::new();
    for command in [
        "check".to_owned(),
        "test".into(),
        "suggest".into(),
        "build --check".into(),
        format!("explain overlays {TYPE}"),
        format!("plan {stack}"),
        format!("plan {stack} --replace a"),
        format!("review before overlays {stack}"),
        format!("review overlays before --markdown {stack}"),
        "audit overlays state.json".into(),
        "import state.json --into other --release 1".into(),
    ] {
        printed +=
            &format!("{:?}", [project.run(&command), project.run(&format!("{command} --json"))]);
    }
    printed
}

fn plain(name: &str, values: &Json, scope: Json) -> Json {
    json!({"resources": [{"type": TYPE, "name": name, "values": values, "scope": scope}]})
}

fn wrapped(text: &str) -> Json {
    json!({"4dabf18193072939515e22adb298388d": "1b47061264138c4ac30d75fd1eb44270", "plaintext": json!(text).to_string()})
}

fn export(mut members: Json, settings: Json) -> Json {
    let provider = "urn:pulumi:s::p::pulumi:providers:acme::default";
    members["urn"] = format!("urn:pulumi:s::p::{TYPE}::a").into();
    members["type"] = json!(TYPE);
    members["custom"] = json!(true);
    members["provider"] = json!(format!("{provider}::1"));
    let provider =
        json!({"urn": provider, "type": "pulumi:providers:acme", "id": "1", "inputs": settings});
    json!({"version": 3, "deployment": {"resources": [provider, members]}})
}

fn terraform_state(attributes: Json, sensitive: &str) -> Json {
    let instance = json!({"attributes": attributes, "sensitive_attributes": [[{"type": "get_attr", "value": sensitive}]]});
    json!({"version": 4, "resources": [{"type": TYPE, "name": "a", "instances": [instance]}]})
}

/// Documents that each say in another way that this field is secret. Each holds `text` there, and
/// copies of it.
fn sources(text: &str) -> Vec<(&'static str, Json)> {
    let holding = |field: &str, value: Json| json!({"name": "n", "tags": {format!("of-{text}"): format!("x/{text}")}, field: value});
    let none = json!({});
    let id = format!("things/{text}");
    let open = holding("note", json!(text));
    vec![
        ("pin", plain("a", &holding("pin", json!(text)), none.clone())),
        ("once", plain("a", &holding("once", json!(text)), none.clone())),
        ("was", plain("a", &holding("was", json!(text)), none.clone())),
        ("note", plain("a", &holding("note", json!({"$secret": text})), none.clone())),
        ("note", plain("a", &holding("note", wrapped(text)), none.clone())),
        ("note", terraform_state(open.clone(), "note")),
        ("note", terraform_state(json!({"name": "n", "note": null}), "note")),
        (
            "note",
            export(
                json!({"id": id, "inputs": holding("note", wrapped(text)), "outputs": open}),
                none.clone(),
            ),
        ),
        (
            "note",
            export(
                json!({"id": id, "inputs": open, "outputs": holding("note", wrapped(text))}),
                none.clone(),
            ),
        ),
        (
            "note",
            export(
                json!({"inputs": {"name": "n"}, "additionalSecretOutputs": ["note"]}),
                none.clone(),
            ),
        ),
        (
            "project",
            plain("a", &holding("project", json!(text)), json!({"project": {"$secret": text}})),
        ),
        (
            "project",
            export(
                json!({"id": id, "outputs": holding("project", json!(text))}),
                json!({"project": wrapped(text)}),
            ),
        ),
    ]
}

#[test]
fn a_secret_from_any_source_is_hidden_on_both_sides() {
    let rules = "[resources.acme_thing]
        identity = ['name']
        scope = ['project']
        upgrades = [{ when = { matches = 'note', pattern = '^h' }, steps = [{ template = 'id', value = 'x/{note}' }] }]";
    let project = project(rules);
    let plans = |sides: [&Json; 2]| {
        project
            .write("state.json", sides[0].to_string())
            .write("desired.json", sides[1].to_string());
        let plan = "plan --state state.json --desired desired.json";
        format!("{:?}", [project.succeed(plan), project.succeed(&format!("{plan} --json"))])
    };
    for (field, marked) in sources(SECRET) {
        // The other side marks nothing, and has the resource under its own name, under another, or
        // not at all.
        let values = json!({"name": "n", field: format!("{SECRET}-other")});
        let renamed = plain("b", &json!({"name": "n", field: SECRET}), json!({}));
        for other in [plain("a", &values, json!({})), renamed, json!({"resources": []})] {
            for printed in [plans([&marked, &other]), plans([&other, &marked])] {
                assert!(!printed.contains(SECRET), "{marked}\n{other}\n{printed}");
            }
        }
        plans([&marked, &plain("a", &values, json!({}))]);
        let printed = everything(&project);
        assert!(!printed.contains(SECRET), "{marked}\n{printed}");
    }
    let public = plain("a", &json!({"name": "n", "note": SECRET}), json!({}));
    assert!(plans([&public, &public]).contains(&format!("x/{SECRET}")));
}

#[test]
fn a_value_that_a_rule_gives_a_secret_field_is_hidden() {
    let steps = |step: &str| {
        format!(
            "upgrades = [{{ from = '1.0.0', when = {{ missing = 'note' }}, steps = [{step}] }}]"
        )
    };
    for rule in [
        "defaults.FIELD = 'hunter2'".to_owned(),
        "defaults.FIELD = ['hunter2']".into(),
        "identity = ['name']\nidentity_when = { FIELD = 'hunter2' }".into(),
        "autoname.name = { suffix = '-x', suffix_when = { FIELD = 'hunter2' } }".into(),
        "autoname.FIELD = { prefix = 'hunter2' }".into(),
        "insensitive.FIELD = { aliases = { hunter2 = 'hunter2-new' }, ignore = '^hunter2$' }".into(),
        "examples = [{ state = { FIELD = 'hunter2' }, inputs = { FIELD = 'hunter2-new' }, action = 'same' }]".into(),
        "upgrades = [{ when = { matches = 'FIELD', pattern = 'hunter2' }, steps = [{ drop = 'note' }] }]".into(),
        steps("{ fill = 'FIELD', value = 'hunter2' }"),
        steps("{ map_values = 'FIELD', values = { hunter2 = 'hunter2-new' } }"),
        steps("{ recase = 'FIELD', values = ['hunter2'] }"),
        steps("{ regex_replace = 'FIELD', pattern = 'hunter2', with = 'hunter2-new' }"),
        steps("{ template = 'FIELD', value = 'hunter2/{name}' }"),
    ] {
        for (field, is_secret) in [("pin", true), ("was", true), ("project", false)] {
            let project = project("");
            project.succeed("build");
            project.write(RULES, format!("[resources.acme_thing]\n{}", rule.replace("FIELD", field)));
            project.stack(TYPE, json!({"name": "n"}), json!({"name": "n"}));
            let printed = everything(&project);
            assert_eq!(printed.contains(SECRET), !is_secret, "{field}: {rule}\n{printed}");
        }
    }
}
