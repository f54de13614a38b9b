//! The reference's examples are real overlays.

use serde_json::json;

use crate::schemas::thing;
use crate::support::{Project, RULES};

const REFERENCE: &str = include_str!("../../../docs/overlays.md");
const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/acme");
const PROVIDER_FILE: &str = "overlays/acme/provider.toml";

#[test]
fn each_toml_block_is_free_of_mistakes_and_its_examples_pass() {
    let blocks: Vec<_> = REFERENCE
        .split("```toml\n")
        .skip(1)
        .map(|rest| rest.split("```").next().unwrap())
        .collect();
    assert!(blocks.len() > 10);
    for block in blocks {
        let project = Project::empty();
        for name in ["provider.toml", "upstream/1.0.0.json", "upstream/2.0.0.json"] {
            let content = std::fs::read(format!("{FOLDER}/{name}")).unwrap();
            project.write(&format!("overlays/acme/{name}"), content);
        }
        // A block that takes the place of `provider.toml` takes that file's `allow` away.
        if block.starts_with("name = \"acme\"") {
            project.write(RULES, "resources.acme_key.allow = ['unhandled-change']");
        }
        let (file, command) = match block.lines().next().unwrap() {
            "name = \"tls\"" => ("rules/tls/provider.toml", "test --overlays rules"),
            "name = \"google\"" => ("rules/google/provider.toml", "test --overlays rules"),
            first if first.starts_with("name = ") => (PROVIDER_FILE, "test"),
            _ => (RULES, "test"),
        };
        let report = project.write(file, block).json(command);
        assert_eq!(report["diagnostics"], json!([]), "{block}");
        assert_eq!(report["examples"]["passed"], block.matches(".examples]]").count(), "{block}");
    }
}

/// The code in each row of the table that has this head.
fn rows<const N: usize>(head: &str) -> Vec<[&'static str; N]> {
    let lines = REFERENCE
        .lines()
        .skip_while(|line| *line != head)
        .skip(2)
        .take_while(|line| line.starts_with('|'));
    let rows: Vec<_> = lines
        .map(|row| Vec::from_iter(row.split('`').skip(1).step_by(2)).try_into().unwrap())
        .collect();
    assert!(rows.len() > 5, "{head}");
    rows
}

#[test]
fn each_sample_of_a_kind_is_equal_and_unequal_as_its_row_says() {
    for [kind, this, equal, other] in rows("| `insensitive` | This | Equals | And not |") {
        let rules =
            format!("[resources.acme_thing]\nreplace_on_change = []\ninsensitive.text = {kind}");
        let project = Project::new(&[thing(json!({"text": "string"}))], &rules);
        let action = |text| {
            project.step("acme_thing", json!({"text": this}), json!({"text": text}))["action"]
                .take()
        };
        assert_eq!([equal, other].map(action), ["same", "update"], "{kind}");
    }
}

#[test]
fn each_sample_of_a_step_reads_as_its_row_says() {
    for [step, stored, read] in rows("| Step | Stored | Reads as |") {
        let rules = format!(
            "[resources.acme_thing]
            upgrades = [{{ when = {{ schema_version_at_most = 0 }}, steps = [{step}] }}]
            examples = [{{ state = {stored}, inputs = {read}, action = 'same' }}]"
        );
        let schema = thing(json!({"$": 1, "a": "string", "b": "string", "list": "list(string)"}));
        assert_eq!(Project::new(&[schema], &rules).json("test")["examples"]["passed"], 1, "{step}");
    }
}
