//! What `probe --from` finds of an upgrade, and what the other commands make of that.

use serde_json::json;

use crate::support::{Json, Project, RULES, column};
use crate::{errors, project};

const PROBE: &str = "probe overlays/acme --allow-host-network \
                     --binary terraform-provider-acme_v2.0.0 --from terraform-provider-acme_v1.0.0";
const FILE: &str = "overlays/acme/probed/2.0.0.json";
const HEADER: &str = "name = 'acme'\nrelease = '2.0.0'\n";
const SETTINGS: &str = "probe.settings = { project = 'own-project', endpoint = 'http://{http}' }\n";
const TYPES: &str = "image node plain pool queue route seal tag timer";

fn with_releases(protocol: u8, setup: &str) -> Project {
    let project = project(protocol);
    project.write("notes/releases", "");
    project.write("overlays/acme/provider.toml", format!("{HEADER}{setup}"));
    project
}

fn command(types: &str) -> String {
    let only: String = types.split(' ').map(|name| format!(" --only acme_{name}")).collect();
    format!("{PROBE}{only}")
}

/// Nothing where this machine cannot confine a provider.
fn probed(protocol: u8, types: &str) -> Option<Project> {
    let project = with_releases(protocol, SETTINGS);
    let report = project.json(&command(types));
    assert_eq!(errors(&report), [""; 0]);
    (!column(&report["diagnostics"], "code").contains(&"not-isolated")).then_some(project)
}

/// By type, without the records.
fn findings(project: &Project) -> Json {
    let mut all = serde_json::from_str::<Json>(&project.read(FILE)).unwrap()["resources"].take();
    for resource in all.as_object_mut().unwrap().values_mut() {
        *resource = resource["upgrades"].take();
        for finding in resource.as_array_mut().unwrap() {
            let members = finding.as_object_mut().unwrap();
            assert_eq!(members.remove("from").unwrap(), "1.0.0");
            members.remove("record");
        }
    }
    all
}

/// The types that `check` warns of.
fn damaged(project: &Project) -> Vec<String> {
    let mut found = project.json("check")["diagnostics"].take();
    found.as_array_mut().unwrap().retain(|each| each["code"] == "upgrade-damage");
    let messages = column(&found, "message");
    let mut names =
        Vec::from_iter(messages.iter().map(|text| text.split('`').nth(1).unwrap().into()));
    names.sort();
    names
}

#[test]
fn both_protocols_show_what_an_unchanged_program_meets() {
    let expected = json!({
        // Another default is a real difference, and is never repaired.
        "acme_image": [{"damage": "replaces", "paths": ["format"], "unexplained": ["format"]}],
        // What the service chose is made up, and may well be the new default.
        "acme_node": [{"damage": "none"}],
        "acme_plain": [{"damage": "none"}],
        "acme_pool": [{"damage": "replaces", "paths": ["mode"], "steps": [{"fill": "mode", "value": "shared"}]}],
        "acme_queue": [{"damage": "invalid", "paths": ["class"], "refused": ["legacy"]}],
        "acme_route": [{"damage": "unreadable", "paths": ["id"], "unexplained": ["id"]}],
        "acme_seal": [{
            "damage": "replaces",
            "paths": ["key", "note"],
            "steps": [{"hashed": "key", "digest": "sha1", "trim": false}, {"empty_to_null": "note"}],
        }],
        // A default that is sent in an update gets no `fill`, which would hide that.
        "acme_tag": [{"damage": "updates", "paths": ["policy"]}],
        "acme_timer": [{"damage": "unreadable", "paths": ["period"], "steps": [{"convert": "period"}]}],
    });
    for protocol in [5, 6] {
        let Some(project) = probed(protocol, TYPES) else { return };
        assert_eq!(findings(&project), expected);
    }
}

#[test]
fn the_file_has_no_secret_and_two_runs_agree() {
    let [Some(first), Some(second)] = [6, 6].map(|protocol| probed(protocol, "seal route")) else {
        return;
    };
    assert_eq!(first.files("overlays"), second.files("overlays"));
    assert!(!first.read(FILE).contains("secret-"));

    first.succeed(&format!("{} --upgrade-only", command("seal route")));
    assert_eq!(first.files("overlays"), second.files("overlays"));
}

#[test]
fn the_draft_ends_each_loss_that_a_step_explains_and_no_other() {
    let Some(project) = probed(6, TYPES) else { return };
    let all = ["acme_image", "acme_pool", "acme_route", "acme_seal", "acme_timer"];
    assert_eq!(damaged(&project), all);

    let draft = project.succeed("suggest").stdout;
    project.write(RULES, &draft).succeed("test");
    assert_eq!(damaged(&project), ["acme_image", "acme_route"], "{draft}");

    project
        .write(RULES, draft.replace("# allow =", "allow =").replace("# [resources", "[resources"));
    project.succeed("check --deny-warnings");
}

#[test]
fn a_step_with_another_value_is_no_cure() {
    let Some(project) = probed(6, "pool") else { return };
    for (value, expected) in [("own", &["acme_pool"][..]), ("shared", &[])] {
        let upgrade = format!("steps = [{{ fill = 'mode', value = '{value}' }}]");
        project.write(RULES, format!("[[resources.acme_pool.upgrades]]\n{upgrade}"));
        assert_eq!(damaged(&project), expected);
    }
}

#[test]
fn a_later_probe_keeps_what_was_found() {
    let Some(project) = probed(6, "pool") else { return };
    let before = project.files("overlays");
    project.succeed("probe overlays/acme --binary terraform-provider-acme_v2.0.0");
    assert_eq!(project.files("overlays"), before);

    // With no settings, the older release cannot apply.
    project.write("overlays/acme/provider.toml", HEADER).succeed(&command("pool"));
    assert_eq!(project.read(FILE), before["acme/probed/2.0.0.json"]);
}

#[test]
fn with_plans_alone_no_upgrade_counts_as_harmless() {
    let project = with_releases(6, "");
    let warnings = project.succeed(&command("plain pool")).stderr;
    assert!(warnings.contains("most damage is missed"), "{warnings}");
    let found = findings(&project);
    assert_eq!(column(&found["acme_plain"], "damage"), ["not-tried"]);
    assert_eq!(column(&found["acme_pool"], "damage"), ["replaces", "not-tried"]);
}

#[test]
fn review_rates_what_was_seen() {
    let Some(project) = probed(6, TYPES) else { return };
    for (file, text) in project.files("overlays") {
        project
            .write(&format!("old/{file}"), text.replace("release = '2.0.0'", "release = '1.0.0'"));
    }
    for folder in ["upstream", "probed"] {
        std::fs::remove_file(project.path(&format!("old/acme/{folder}/2.0.0.json"))).unwrap();
    }
    let impacts = |kinds: &[&str]| {
        let changes = project.json("review old overlays")["changes"].take();
        let mut all = changes.as_array().unwrap().clone();
        all.retain(|change| kinds.iter().any(|kind| change["kind"] == *kind));
        let line =
            |change: &Json| ["type", "impact"].map(|key| change[key].as_str().unwrap()).join(" ");
        let mut lines = Vec::from_iter(all.iter().map(line));
        lines.dedup();
        lines
    };
    assert_eq!(impacts(&["value-refused"]), ["acme_queue breaking"]);
    assert_eq!(impacts(&["schema-version-changed"]), ["acme_plain safe"]);
    let damage = impacts(&["upgrade-damage"]);
    for line in ["acme_route breaking", "acme_image disruptive", "acme_pool disruptive"] {
        assert!(damage.contains(&line.to_owned()), "{damage:?}");
    }

    let opening = || {
        let markdown = project.run("review old overlays --markdown").stdout;
        let start = markdown.find("What will be replaced").unwrap();
        assert!(!markdown[..start].contains("acme_"), "{markdown}");
        markdown[start..].split("\n#").next().unwrap().to_owned()
    };
    let names = || ["image", "pool", "seal", "tag"].map(|name| opening().contains(name));
    assert_eq!(names(), [true, true, true, false]);
    project.write(RULES, project.succeed("suggest").stdout);
    assert_eq!(names(), [true, false, false, false]);
    assert!(impacts(&["upgrade-damage"]).contains(&"acme_pool safe".to_owned()));
}

#[test]
fn a_wrong_pair_of_programs_is_named_and_writes_nothing() {
    let project = with_releases(6, SETTINGS);
    let before = project.files("overlays");
    for (arguments, expected) in [
        (PROBE.replace("v1.0.0", "v2.0.0"), "usage `--from` has release 2.0.0, which is not older"),
        (PROBE.replace("v1.0.0", "v0.9.0"), "probe-failed"),
        (format!("{PROBE} --upgrade-only"), "usage"),
        (format!("{PROBE} --from-release 1.1.0"), "usage `--from-release` says 1.1.0"),
    ] {
        let found = errors(&project.json(&arguments));
        assert!(found.len() == 1 && found[0].starts_with(expected), "{found:?}");
        assert_eq!(project.files("overlays"), before);
    }
}

#[test]
fn a_folder_that_has_not_moved_to_the_new_release_is_pointed_out() {
    let project = with_releases(6, "");
    project.write("overlays/acme/provider.toml", HEADER.replace("2.0.0", "1.0.0"));
    assert!(project.codes(&command("pool")).contains("not-probed"));
}
