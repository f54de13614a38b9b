//! Overlays that have no snapshot, and are held against the provider's own schema.

use serde_json::json;

use crate::schemas::{SITE, pulumi, thing};
use crate::support::{Json, Project, column};

const FILE: &str = "overlays/acme/provider.toml";

fn project(rules: &str) -> Project {
    let text = json!({"type": "string"});
    let schema =
        pulumi(json!({"name": text, "place": text, "tier": text, "mode": text}), json!({}));
    let project = Project::empty();
    project.write("schema.json", schema.to_string());
    project.write(FILE, format!("name = 'acme'\n[resources.'{SITE}']\n{rules}"));
    project
}

/// The action, and the code of each warning or error.
fn outcome(project: &Project, state: Json, inputs: Json) -> String {
    let plan =
        project.json(&format!("{} --schema schema.json", project.stack(SITE, state, inputs)));
    let action = plan["steps"][0]["action"].as_str();
    Vec::from_iter(action.into_iter().chain(column(&plan["diagnostics"], "code"))).join(" ")
}

#[test]
fn check_judges_the_form_alone_and_says_so() {
    let project = project("insensitive.plaec = 'case'");
    assert!(project.succeed("check --deny-warnings").stdout.contains("only the form"));
    assert_eq!(project.json("check")["without_schema"], json!(["acme"]));
    assert_eq!(project.codes("check --schema schema.json"), "unknown-field");
    assert_eq!(self::project("insensitive.place = 'cse'").codes("check"), "invalid-value");
}

#[test]
fn examples_run_once_there_is_a_schema() {
    let example = "examples = [{ state.place = 'a', inputs.place = 'A', action = 'same' }]";
    let project = project(&format!("insensitive.place = 'case'\n{example}"));
    assert!(project.succeed("test").stdout.contains("its examples are not run"));
    assert_eq!(project.json("test --schema schema.json")["examples"]["passed"], 1);
}

#[test]
fn a_command_that_needs_tables_says_what_it_lacks() {
    let project = project("insensitive.place = 'case'");
    for command in ["build", "suggest", "review overlays overlays"] {
        assert_eq!(project.codes(command), "unknown-release", "{command}");
    }
    let plan = project.stack(SITE, json!({"place": "a"}), json!({"place": "A"}));
    assert!(project.codes(plan).contains("unknown-release"));
    assert_eq!(project.run(&plan.replace("plan overlays", "plan --overlays overlays")).status, 1);

    project.write("other.json", thing(json!({})).to_string());
    assert_eq!(project.codes("check --schema other.json"), "skipped");
    assert_eq!(project.write("other.json", "[]").codes("check --schema other.json"), "wrong-file");
}

#[test]
fn a_terraform_overlay_takes_a_schema_too() {
    let project = Project::empty();
    project.write("schema.json", thing(json!({"place": "string"})).to_string());
    project.write(FILE, "name = 'acme'\nresources.acme_thing.insensitive.place = 'case'");
    let plan = project.stack("acme_thing", json!({"place": "a"}), json!({"place": "A"}));
    assert_eq!(project.json(&format!("{plan} --schema schema.json"))["steps"][0]["action"], "same");
}

#[test]
fn a_rule_that_does_not_fit_is_left_out_by_itself() {
    for rules in [
        "insensitive = { gone = 'case', place = 'case' }",
        "insensitive.gone.deep = 'case'\ninsensitive.place = 'case'",
        "insensitive.place = 'case'\nautoname.gone = { max_length = 9 }",
        "insensitive.place = 'case'\nupgrades = [{ steps = [{ convert = 'gone' }] }]",
    ] {
        let project = project(&format!("replace_on_change = ['tier', 'lost']\n{rules}"));
        let edit = |name: &str| outcome(&project, json!({name: "a"}), json!({name: "A"}));
        assert_eq!(edit("place"), "same unknown-field unknown-field", "{rules}");
        assert_eq!(edit("tier"), "replace unknown-field unknown-field", "{rules}");
    }
}

/// What becomes of a renamed record, whose type has these rules beside a wider identity.
fn explained(rules: &str) -> String {
    let wider = "[resources.'acme:*']\nidentity = ['place']\nguard_deletes = true";
    let project = project(&format!("insensitive.tier = 'case'\n{rules}\n{wider}"));
    let explained =
        project.succeed(&format!("explain overlays {SITE} --schema schema.json")).stdout;
    assert!(explained.contains("insensitive"), "{explained}");
    explained
}

#[test]
fn no_wider_identity_takes_the_place_of_one_that_does_not_fit() {
    assert!(explained("identity = ['name']").contains(r#"identity = ["name"]"#));
    for rules in ["identity = ['name', 'gone']", "identity = ['name']\nidentity_when.gone = 'all'"]
    {
        let explained = explained(rules);
        assert!(!explained.contains("identity = ["), "{explained}");
    }
}

#[test]
fn a_condition_that_does_not_fit_leaves_the_identity_and_errs_on_the_safe_side() {
    for rules in ["guard_deletes.gone = 'all'", "takeover.gone = 'all'"] {
        let explained = explained(&format!("identity = ['name']\n{rules}"));
        assert!(explained.contains(r#"identity = ["name"]"#), "{explained}");
        assert!(!explained.contains("guard_deletes = true"), "{explained}");
    }
    assert!(explained("soft_delete.gone = 'all'").contains("soft_delete = true"));
}

#[test]
fn a_shipped_native_overlay_fits_any_release_in_silence() {
    let text = json!({"type": "string"});
    let token = "azure-native:storage:StorageAccount";
    let resource = json!({"inputProperties": {"location": text}, "properties": {"location": text}});
    let project = Project::empty();
    project.write(
        "schema.json",
        json!({"name": "azure-native", "resources": {token: resource}}).to_string(),
    );
    let explained = project.succeed(&format!("explain {token} --schema schema.json"));
    assert!(
        explained.stdout.contains(r#"["case", "spaces"]"#) && explained.stderr.is_empty(),
        "{explained:?}"
    );
    assert!(project.run(&format!("explain {token}")).stderr.contains("no schema was found"));
}
