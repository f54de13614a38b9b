//! Every sort of rule over protocol 6, with nested attributes and under the engine's strict checks.

use serde_json::json;

use crate::project::{Mirror, Project};
use crate::support::fake::Fake;
use crate::support::toy;

fn config(lines: &str) -> String {
    format!("resource \"toy_box\" \"a\" {{\n{lines}\n}}\n")
}

fn project(fake: &Fake, mirror: &Mirror, config: &str) -> Project {
    Project::new(mirror, config).with("FAKE", fake.folder().display())
}

#[test]
#[ignore = "needs OpenTofu: run scripts/engine-tests"]
fn nested_attributes_keep_their_stored_spelling() {
    let spelled = |lid: &str, size: u8| {
        let parts = format!("[{{ label = \"{lid}\", count = 1 }}, {{ label = \"nut\" }}]");
        config(&format!("name = \"a\"\n colour = \"{lid}\"\n parts = {parts}\n spares = {parts}\n size = {size}"))
    };
    let fake = Fake::new(toy::answer);
    let plain = Mirror::at(fake.mirror());
    let wrapped = plain.wrapped_by("toy_tables");
    // The fake has no TLS of its own.
    let project = project(&fake, &plain, &spelled("lid", 1)).with("TF_DISABLE_PLUGIN_TLS", 1);
    project.apply();
    assert_eq!(project.write(&spelled("LID", 1)).changes(), ["toy_box.a delete create"]);

    project.switch_to(&wrapped).is_settled();
    assert_eq!(project.write(&spelled("LID", 2)).changes(), ["toy_box.a update"]);
    project.apply_saved();
    project.is_settled();
    assert_eq!(project.write(&spelled("cap", 2)).changes(), ["toy_box.a delete create"]);
    project.write(&spelled("lid", 2)).switch_to(&plain).is_settled();
}

#[test]
#[ignore = "needs OpenTofu: run scripts/engine-tests"]
fn a_generated_name_lasts_until_a_replacement() {
    let fake = Fake::new(toy::answer);
    let wrapped = Mirror::at(fake.mirror()).wrapped_by("toy_tables");
    let project = project(&fake, &wrapped, &config(""));
    let name_after = |lines| {
        project.write(&config(lines)).apply();
        project.is_settled();
        project.instance("toy_box")["attributes"]["name"].clone()
    };
    let first = name_after("");
    assert!(first.as_str().is_some_and(|name| name.starts_with("toy-") && name.len() <= 12), "{first}");
    assert_eq!(name_after("size = 2"), first);
    let second = name_after("colour = \"red\"");
    assert!(second.is_string() && second != first);
    assert_eq!(name_after("prefix = \"p\""), json!(null));
}
