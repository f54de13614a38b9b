//! `build`, and what it may touch.

use std::fs::File;
use std::time::SystemTime;

use serde_json::json;

use crate::schemas::{cloud, terraform};
use crate::support::{Project, RULES};

const QUEUE: &str = "generated/src/acme/queue.rs";
const RULE: &str = "resources.acme_queue.insensitive.location = 'case'";

fn built() -> Project {
    let project = Project::new(&cloud()[1..], "");
    project.succeed("build");
    project
}

fn add_provider(project: &Project) {
    project.write("overlays/other/provider.toml", "name = 'other'\nrelease = '1'");
    project.write("overlays/other/upstream/1.json", terraform(json!({"acme_x": {}})).to_string());
}

#[test]
fn one_rule_changes_one_line_and_other_files_keep_their_time() {
    let project = built();
    let before = project.read(QUEUE);
    let paths = project.files("generated/src").into_keys().collect::<Vec<_>>();
    let open = |path: &String| {
        File::options().write(true).open(project.path("generated/src").join(path)).unwrap()
    };
    paths.iter().for_each(|path| open(path).set_modified(SystemTime::UNIX_EPOCH).unwrap());

    project.write(RULES, RULE).succeed("build");
    let is_touched = |path: &&String| {
        open(path).metadata().unwrap().modified().unwrap() != SystemTime::UNIX_EPOCH
    };
    assert_eq!(paths.iter().filter(is_touched).collect::<Vec<_>>(), ["acme/queue.rs"]);
    let row = r#"optional("location", Type::String)"#;
    assert_eq!(
        project.read(QUEUE),
        before.replace(row, &format!("{row}.insensitive(&[Kind::Case])"))
    );
}

#[test]
fn it_removes_what_it_generated_and_nothing_else() {
    let project = built();
    let own = ["hooks.rs", "lib.rs", "acme/notes.md", "acme/mine.rs", "other/mine.rs"];
    add_provider(&project);
    project.succeed("build");
    own.iter().for_each(|path| _ = project.write(&format!("generated/src/{path}"), "// Mine.\n"));
    std::fs::remove_dir_all(project.path("overlays/other")).unwrap();
    project.write(
        "overlays/acme/upstream/1.0.0.json",
        terraform(json!({"acme_queue": {}})).to_string(),
    );

    let (mine, generated): (Vec<_>, Vec<_>) =
        project.tables().into_iter().partition(|(_, text)| text == "// Mine.\n");
    assert_eq!(mine.len(), own.len());
    assert_eq!(
        generated.iter().map(|(path, _)| path).collect::<Vec<_>>(),
        ["acme/mod.rs", "acme/queue.rs", "mod.rs"]
    );
}

#[test]
fn one_providers_build_keeps_the_others() {
    let project = built();
    add_provider(&project);
    let all = project.tables();
    project.succeed("build overlays/acme");
    assert_eq!(project.files("generated/src"), all);
}

#[test]
fn the_output_of_another_build_below_the_folder_is_kept() {
    let project = built();
    let before = project.files("generated/src");
    project.succeed("build --out generated");
    assert_eq!(project.files("generated/src"), before);
}

#[test]
fn an_error_writes_nothing() {
    let project = built();
    let before = project.files("generated");
    project.write(RULES, format!("{RULE}\nresources.acme_bucket.identity = ['nope']"));
    assert_eq!([project.run("build").status, project.run("build --out new").status], [1, 1]);
    assert_eq!((project.files("generated"), project.path("new").exists()), (before, false));
}

#[test]
fn a_file_that_is_not_its_own_or_has_a_newer_format_stops_the_whole_build() {
    let project = built();
    let bucket = "generated/src/acme/bucket.rs";
    let newer = project.read(bucket).replacen("table format ", "table format 9", 1);
    for (content, code) in [("// Mine.\n", "not-generated"), (newer.as_str(), "newer-format")] {
        let before = project.write(RULES, RULE).write(bucket, content).files("generated");
        assert_eq!([project.codes("build"), project.codes("build --check")], [code; 2]);
        assert_eq!(project.files("generated"), before);
    }
}

#[cfg(unix)]
#[test]
fn a_file_behind_a_link_is_judged_like_any_other() {
    let project = Project::new(&cloud()[1..], "");
    project.write("elsewhere/mod.rs", "// Mine.\n").write("generated/src/lib.rs", "");
    std::os::unix::fs::symlink(project.path("elsewhere"), project.path("generated/src/acme"))
        .unwrap();
    assert_eq!(project.codes("build"), "not-generated");
    assert_eq!(project.files("elsewhere").into_values().collect::<Vec<_>>(), ["// Mine.\n"]);

    std::fs::remove_file(project.path("elsewhere/mod.rs")).unwrap();
    assert_eq!([project.codes("build"), project.codes("build --check")], [""; 2]);
}

#[test]
fn check_shows_what_is_stale_and_writes_nothing() {
    let project = built();
    project.write(QUEUE, project.read(QUEUE).replace('\n', "\r\n")).succeed("build --check");
    std::fs::rename(
        project.path("generated/src/acme/key.rs"),
        project.path("generated/src/acme/old.rs"),
    )
    .unwrap();
    let before = project.write(RULES, RULE).files("generated");
    let outcome = project.run("build --check");
    assert_eq!((outcome.status, project.files("generated")), (1, before));
    insta::assert_snapshot!((outcome.stdout + &outcome.stderr).replace('\\', "/"));

    assert_eq!(
        (project.codes("build --check --out new").as_str(), project.path("new").exists()),
        ("stale", false)
    );
}

#[test]
fn each_provider_is_behind_the_feature_that_the_crate_has_for_it() {
    let project = built();
    add_provider(&project);
    project.write("generated/Cargo.toml", "[features]\nacme = []");
    assert_eq!(project.codes("build"), "missing-feature");
    let list = project.read("generated/src/mod.rs");
    assert!(list.contains("#[cfg(feature = \"acme\")]") && !list.contains("feature = \"other\""));
}
