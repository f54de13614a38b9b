//! The reference's examples are real overlays.

use crate::schemas::cloud;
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
        assert_eq!(report["diagnostics"], serde_json::json!([]), "{block}");
        assert_eq!(report["examples"]["passed"], block.matches(".examples]]").count(), "{block}");
    }
}
