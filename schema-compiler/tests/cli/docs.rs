//! The reference's examples are real overlays.

use serde_json::json;

use crate::schemas::{cloud, thing};
use crate::support::{Project, RULES};

const REFERENCE: &str = include_str!("../../../docs/overlays.md");
const PROVIDER_FILE: &str = "overlays/acme/provider.toml";

#[test]
fn each_toml_block_is_free_of_mistakes_and_its_examples_pass() {
    let blocks: Vec<_> = REFERENCE.split("```toml\n").skip(1).map(|rest| rest.split("```").next().unwrap()).collect();
    assert!(blocks.len() > 10);
    for block in blocks {
        let project = Project::new(&cloud(), "");
        // One type changes between the releases, which only the block about upgrades deals with.
        if !block.contains(".upgrades]]") {
            project.write("overlays/acme/other.toml", "resources.acme_key.allow = ['unhandled-change']");
        }
        project.write(if block.starts_with("name = ") { PROVIDER_FILE } else { RULES }, block);
        let report = project.json("test");
        assert_eq!(report["diagnostics"], json!([]), "{block}");
        assert_eq!(report["examples"]["passed"], block.matches(".examples]]").count(), "{block}");
    }
}

#[test]
fn each_sample_of_a_kind_is_equal_and_unequal_as_its_row_says() {
    let table = REFERENCE.split("| `insensitive` | This | Equals | And not |\n").nth(1).unwrap();
    let rows: Vec<_> = table.lines().skip(1).take_while(|line| line.starts_with('|')).collect();
    assert!(rows.len() > 5);
    for row in rows {
        let [kind, this, equal, other] = row.split('`').skip(1).step_by(2).collect::<Vec<_>>()[..] else {
            panic!("{row}")
        };
        let rules = format!("[resources.acme_thing]\nreplace_on_change = []\ninsensitive.text = {kind}");
        let project = Project::new(&[thing(json!({"text": "string"}))], &rules);
        let action = |text| project.step("acme_thing", json!({"text": this}), json!({"text": text}))["action"].take();
        assert_eq!([equal, other].map(action), ["same", "update"], "{row}");
    }
}
