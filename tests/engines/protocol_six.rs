//! Every sort of rule over protocol 6, with nested attributes and under the engine's strict checks.

use serde_json::json;

use crate::project::{Mirror, Project};
use crate::support::fake::{Answer, Fake};
use crate::support::toy;
use crate::support::wire::{dynamic, value};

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
        config(&format!(
            "name = \"a\"\n colour = \"{lid}\"\n parts = {parts}\n spares = {parts}\n size = {size}"
        ))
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
    assert!(
        first.as_str().is_some_and(|name| name.starts_with("toy-") && name.len() <= 12),
        "{first}"
    );
    assert_eq!(name_after("size = 2"), first);
    let second = name_after("colour = \"red\"");
    assert!(second.is_string() && second != first);
    assert_eq!(name_after("prefix = \"p\""), json!(null));
}

/// As the toy, but a box changes its spares in place, and is read with a size of at least 10 and
/// with a gift.
fn generous(method: &str, request: &[u8]) -> Answer {
    match method {
        toy::PLAN if !value(request, 2).is_null() => Ok(dynamic(1, &value(request, 3))),
        "ReadResource" => {
            let mut state = value(request, 2);
            let gift = json!({"label": "gift", "count": 1});
            state["size"] = json!(state["size"].as_i64().max(Some(10)));
            let spares = state["spares"].as_array_mut().unwrap();
            spares.extend((!spares.contains(&gift)).then_some(gift));
            Ok(dynamic(1, &state))
        }
        _ => toy::answer(method, request),
    }
}

#[test]
#[ignore = "needs OpenTofu: run scripts/engine-tests"]
fn what_the_service_adds_or_raises_ends_a_perpetual_diff_and_is_kept() {
    let program = |spare: &str, size: u8| {
        config(&format!(
            "name = \"a\"\n note = \"grows\"\n size = {size}\n spares = [{{ label = \"{spare}\" }}]"
        ))
    };
    let fake = Fake::new(generous);
    let plain = Mirror::at(fake.mirror());
    let project = project(&fake, &plain, &program("nut", 2)).with("TF_DISABLE_PLUGIN_TLS", 1);
    project.apply();
    project.apply();
    assert_eq!(project.changes(), ["toy_box.a update"]);

    let wrapped = plain.wrapped_by("toy_tables");
    project.switch_to(&wrapped).is_settled();
    assert_eq!(project.write(&program("bolt", 2)).changes(), ["toy_box.a update"]);
    project.apply_saved();
    let sent = project.instance("toy_box")["attributes"].clone();
    assert_eq!(sent["size"], 10);
    assert_eq!(sent["spares"].as_array().unwrap().len(), 2);
    assert!(
        ["bolt", "gift"].iter().all(|label| sent["spares"].to_string().contains(label)),
        "{sent}"
    );
    project.is_settled();
    assert_eq!(project.write(&program("bolt", 11)).changes(), ["toy_box.a update"]);
}

#[test]
#[ignore = "needs OpenTofu: run scripts/engine-tests"]
fn a_refusal_stops_a_plan() {
    let fake = Fake::new(toy::answer);
    let wrapped = Mirror::at(fake.mirror()).wrapped_by("toy_tables");
    let project = project(&fake, &wrapped, &config("note = \"forbidden\""));
    project.run("plan").fails().says("schema-proxy refuses the plan").says("no box may say that");

    let sized = |size: u8, colour: &str| {
        config(&format!("note = \"fixed\"\n size = {size}\n colour = \"{colour}\""))
    };
    project.write(&sized(5, "red")).apply();
    project.write(&sized(4, "red")).run("plan").fails().says("it cannot shrink");
    assert_eq!(project.write(&sized(6, "red")).changes(), ["toy_box.a update"]);
    assert_eq!(project.write(&sized(4, "blue")).changes(), ["toy_box.a delete create"]);
}
