//! What a release has stored opens in every later one, and means the same.
//!
//! The files under `fixtures` are never edited. Their tables are output, and may be spelled anew,
//! but never say anything else.

use std::path::Path;

use crate::support::Project;

fn tables_of(fixture: &str) -> String {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cli/fixtures").join(fixture);
    let project = Project::empty();
    for folder_name in ["", "upstream", "probed"] {
        for entry in folder.join(folder_name).read_dir().into_iter().flatten() {
            let path = entry.unwrap().path();
            if path.is_file() {
                let inner = path.strip_prefix(&folder).unwrap().display();
                project.write(&format!("overlays/fixture/{inner}"), std::fs::read(&path).unwrap());
            }
        }
    }
    project.succeed("test");
    project.tables().into_values().collect()
}

#[test]
fn an_overlay_and_snapshots_of_format_1_mean_what_they_did() {
    insta::assert_snapshot!(tables_of("overlay-1"));
}

#[test]
fn a_snapshot_of_format_2_means_what_it_did() {
    insta::assert_snapshot!(tables_of("snapshot-2"));
}

#[test]
fn a_snapshot_of_format_3_and_probed_facts_of_format_1_mean_what_they_did() {
    insta::assert_snapshot!(tables_of("snapshot-3-probed-1"));
}

#[test]
fn probed_facts_of_format_2_mean_what_they_did() {
    insta::assert_snapshot!(tables_of("probed-2"));
}
