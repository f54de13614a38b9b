//! The shipped identities and spellings, on a real Keycloak.

use std::collections::BTreeSet;

use crate::project::{Mirror, Project};
use crate::services::{Realm, unique};

fn config(text: &str, realm: &str) -> String {
    Realm::provider() + &text.replace("NAME", realm)
}

/// The server keeps much of a realm in one document, which writes side by side would spoil.
const APPLY: &str = "apply -auto-approve -parallelism=1";

#[test]
#[ignore = "needs OpenTofu: run scripts/engine-tests"]
fn each_type_with_an_identity_is_renamed_with_no_change() {
    let realm = unique();
    let labelled =
        |label| config(include_str!("keycloak_identities.tf"), &realm).replace("LABEL", label);
    let project = Project::new(&Mirror::plain("keycloak-5.7.0"), &labelled("a"));
    project.run(APPLY).succeeds();
    project.ruled(APPLY).succeeds();
    let records = || {
        let line = |each: &serde_json::Value| {
            format!("{} {}", each["type"], each["instances"][0]["attributes"]["id"])
        };
        BTreeSet::from_iter(project.resources().iter().map(line))
    };
    let before = records();
    for table in schema_generated::keycloak::PROVIDER.resources() {
        let start = format!("{:?} ", table.name());
        let is_there = before.iter().any(|line| line.starts_with(&start));
        assert!(is_there || table.identity_keys().is_empty(), "{start}");
    }

    project.write(&labelled("b")).ruled(APPLY).succeeds().says("0 added, 0 changed, 0 destroyed");
    assert_eq!(records(), before);
    // A plain plan reads each object.
    project.is_settled();
}

#[test]
#[ignore = "needs OpenTofu: run scripts/engine-tests"]
fn each_spelling_rule_ends_a_perpetual_diff_and_hides_no_change() {
    let written = config(include_str!("keycloak_spellings.tf"), &unique());
    let project = Project::new(&Mirror::plain("keycloak-5.7.0"), &written);
    project.run(APPLY).succeeds();
    let respelled = [
        "realm_client_policy_profile",
        "realm_client_policy_profile_policy",
        "realm_events",
        "realm_user_profile",
        "user",
    ];
    assert_eq!(project.changes(), respelled.map(|name| format!("keycloak_{name}.a update")));
    project.ruled("plan -detailed-exitcode").succeeds();

    let mut edited = written
        .replace("events_enabled = true", "events_enabled = true\n events_listeners = [\"email\"]");
    for (old, new) in [
        ("Ann@", "Anna@"),
        ("client-jwt", "client-x509"),
        ("writer", "owner"),
        ("blue", "green"),
        ("MIIB", "MIIC"),
    ] {
        edited = edited.replace(old, new);
    }
    project.write(&edited).ruled("plan").succeeds().says("0 to add, 6 to change, 0 to destroy");
}
