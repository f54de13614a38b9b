//! What `probe` learns from applies, and how it confines them.

use std::net::TcpListener;
use std::os::unix::net::UnixListener;

use serde_json::json;

use crate::support::{Json, Project, RULES, column};
use crate::{FILE, HEADER, PROBE, errors, facts, project};

const SETTINGS: &str = "probe.settings = { project = 'own-project', endpoint = 'http://{http}' }\n";
const TYPES: [&str; 12] = [
    "bucket", "grant", "job", "key", "label", "policy", "quota", "record", "room", "roster",
    "ticket", "vault",
];

fn with_objects(protocol: u8, setup: &str) -> Project {
    let project = project(protocol);
    project
        .write("notes/objects", "")
        .write("overlays/acme/provider.toml", format!("{HEADER}{SETTINGS}{setup}"));
    project
}

/// The report, unless this machine cannot confine a provider. Then the command must say so.
fn probe(project: &Project, types: &[&str]) -> Option<Json> {
    let only: String = types.iter().map(|name| format!(" --only acme_{name}")).collect();
    let report = project.json(&format!("{PROBE}{only}"));
    assert_eq!(errors(&report), [""; 0]);
    if column(&report["diagnostics"], "code").contains(&"not-isolated") {
        assert!(!project.read(FILE).contains("named_by"));
        return None;
    }
    Some(report)
}

fn learned(project: &Project) -> Json {
    let mut all = facts(project);
    for resource in all.as_object_mut().unwrap().values_mut() {
        resource.as_object_mut().unwrap().remove("fields");
    }
    all
}

#[test]
fn both_protocols_show_what_names_each_object() {
    let expected = json!({
        // An optional input is a key too, and one that only replaces is none.
        "acme_bucket": {"named_by": "inputs", "identity": ["name", "zone"], "scope": ["project"], "second_create": "refuses"},
        // Its address is the bucket's, and upstream's identity has no more.
        "acme_grant": {"named_by": "inputs", "identity": ["bucket", "member"], "second_create": "overwrites"},
        "acme_job": {"named_by": "inputs", "identity": ["name"], "second_create": "left-to-service"},
        // Its update is a rename, and its document keeps the name's case.
        "acme_label": {"named_by": "inputs", "identity": ["name"], "second_create": "left-to-service"},
        "acme_policy": {"named_by": "inputs", "identity": ["bucket"], "relocated_by": ["bucket"], "second_create": "overwrites"},
        "acme_record": {"named_by": "inputs", "identity": ["name"], "key_kinds": {"name": ["case"]}, "second_create": "left-to-service"},
        // Its tenant is in a header alone.
        "acme_key": {"named_by": "inputs", "identity": ["name", "tenant"], "second_create": "left-to-service"},
        // A project has one.
        "acme_quota": {"named_by": "inputs", "identity": ["project"], "scope": ["project"], "second_create": "overwrites"},
        // Its second write has the name's case.
        "acme_room": {"named_by": "inputs", "identity": ["name"], "second_create": "left-to-service"},
        "acme_roster": {"named_by": "several", "second_create": "adds", "shared": {"keys": ["bucket"], "unless": ["exhaustive", true]}},
        "acme_ticket": {"named_by": "service"},
        "acme_vault": {"named_by": "inputs", "identity": ["name"], "second_create": "left-to-service", "soft_delete": "deleted-state"},
    });
    let mut files = Vec::new();
    for protocol in [5, 6] {
        let project = with_objects(protocol, "");
        let Some(report) = probe(&project, &TYPES) else { return };
        assert_eq!(learned(&project), expected, "{report}");
        assert_eq!(report["identities"], 10);
        assert_eq!(report["no_identity"], json!({"service": 1, "several": 1}));
        files.push(project.read(FILE));
    }
    assert_eq!(files[0], files[1]);
}

#[test]
fn what_is_learned_holds_as_rules_and_the_evidence_is_suggested() {
    let project = with_objects(6, "");
    if probe(&project, &TYPES).is_none() {
        return;
    }
    project.succeed("check --deny-warnings");
    let action = |name: &str, state: Json, inputs: Json| {
        project.json(project.stack(name, state, inputs))["steps"][0]["action"].take()
    };
    assert_eq!(action("acme_record", json!({"name": "www"}), json!({"name": "WWW"})), "same");
    assert_eq!(action("acme_label", json!({"name": "a"}), json!({"name": "b"})), "update");
    let policy = |bucket| json!({"bucket": bucket, "text": "t"});
    assert_eq!(action("acme_policy", policy("a"), policy("b")), "replace");

    assert!(project.succeed("explain overlays acme_ticket").stdout.contains("assigned"));
    let explained = project.succeed("explain overlays acme_bucket").stdout;
    assert!(
        explained.contains(r#"["name", "zone"]"#) && explained.contains(r#"["project"]"#),
        "{explained}"
    );

    let report = project.json("suggest");
    let mut drafts = Vec::new();
    for (name, toml) in column(&report["suggestions"], "type")
        .into_iter()
        .zip(column(&report["suggestions"], "toml"))
    {
        drafts.push(format!("{name} {toml}"));
    }
    drafts.retain(|draft| !draft.contains("autoname"));
    let expected = [
        "acme_grant guard_deletes = true",
        "acme_policy guard_deletes = true",
        "acme_quota guard_deletes = true",
        r#"acme_roster identity = ["bucket"]"#,
        "acme_roster identity_when = { exhaustive = true }",
        "acme_vault soft_delete = true",
    ];
    assert_eq!(drafts, expected);
    project.write(RULES, report["toml"].as_str().unwrap()).succeed("check --deny-warnings");
}

#[test]
fn a_path_is_a_key_although_only_its_parent_is_in_the_address() {
    let ports = "probe.values.'*.port' = ['/routers/edge/ports/one', '/routers/edge/ports/two']";
    let project = with_objects(6, ports);
    if probe(&project, &["link"]).is_some() {
        assert_eq!(facts(&project)["acme_link"]["identity"], json!(["name", "port"]));
    }
}

#[test]
fn an_apply_writes_nowhere_else_and_reaches_no_other_socket() {
    let outside = Project::empty();
    outside.write("file", "kept");
    let socket = UnixListener::bind(outside.path("socket")).unwrap();
    let port = TcpListener::bind("127.0.0.1:0").unwrap();
    let setup = format!(
        "probe.environment = {{ OUTSIDE = {:?}, OUTSIDE_PORT = '{}' }}",
        outside.path(""),
        port.local_addr().unwrap().port()
    );
    let project = with_objects(6, &setup);
    if let Some(report) = probe(&project, &["leak"]) {
        assert_eq!(report["obstacles"]["acme_leak"], "Invalid\nreads writes-at-home");
    }
    socket.set_nonblocking(true).unwrap();
    assert!(socket.accept().is_err());
    assert_eq!(outside.read("file"), "kept");
    assert!(!outside.path("new").exists());
}

#[test]
fn a_run_that_cannot_apply_says_so_and_keeps_the_identities() {
    let project = with_objects(6, "");
    if probe(&project, &["bucket", "ticket"]).is_none() {
        return;
    }
    let before = project.read(FILE);
    // This program starts only where it can write to its notes.
    let name = "terraform-provider-acme_v1.0.0";
    let needy = format!("touch {:?} || exit 1; exec", project.path("notes/started"));
    project.write(name, project.read(name).replace("exec", &needy));
    let warnings = project.succeed(PROBE).stderr;
    assert!(
        warnings.contains("not-isolated") && warnings.contains("has only planned"),
        "{warnings}"
    );
    assert_eq!(project.read(FILE), before);
}

#[test]
fn a_study_that_comes_to_no_end_costs_no_identity() {
    let project = with_objects(6, "");
    if probe(&project, &["record"]).is_none() {
        return;
    }
    let before = project.read(FILE);
    let broken = "probe.replies = [{ path = '/records/*', status = 500, body = '' }]";
    project.write("overlays/acme/provider.toml", format!("{HEADER}{SETTINGS}{broken}"));
    let warnings = project.succeed(PROBE).stderr;
    assert!(
        warnings.contains("the earlier verdict on the identity stays for 1 resource"),
        "{warnings}"
    );
    assert_eq!(project.read(FILE), before);
}

#[test]
fn a_folder_with_no_models_is_named() {
    let report = project(6).json(&format!("{PROBE} --api-models notes"));
    assert!(errors(&report).concat().starts_with("wrong-file notes: it has no `SERVICE/VERSION/"));
}
