//! `probe`, run as a user runs it, on the provider in `provider/`.

#![cfg(all(feature = "cli", unix))]

#[allow(dead_code)]
#[path = "../cli/support.rs"]
mod support;

#[cfg(target_os = "linux")]
mod identities;
#[cfg(target_os = "linux")]
mod upgrades;

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use serde_json::json;
use support::{Json, Project, column};

const COMPILER: &str = env!("CARGO_BIN_EXE_schema-compiler");
/// The flag lets the tests run on a machine that has no namespaces.
const PROBE: &str =
    "probe overlays/acme --allow-host-network --binary terraform-provider-acme_v1.0.0";
const FILE: &str = "overlays/acme/probed/1.0.0.json";
const HEADER: &str = "name = 'acme'\nrelease = '1.0.0'\n";

/// A project that has nothing but the programs of two releases.
fn project(protocol: u8) -> Project {
    let fake = Path::new(COMPILER).with_file_name("examples").join("fake_provider");
    assert!(fake.exists(), "`cargo build -p schema-compiler --examples` builds the provider");
    let project = Project::empty();
    fs::create_dir(project.path("notes")).unwrap();
    for release in [1, 2] {
        let name = format!("terraform-provider-acme_v{release}.0.0");
        let notes = project.path("notes");
        project.write(&name, format!("#!/bin/sh\nexec {fake:?} {notes:?} {protocol} {release}\n"));
        fs::set_permissions(project.path(&name), fs::Permissions::from_mode(0o755)).unwrap();
    }
    project
}

fn facts(project: &Project) -> Json {
    serde_json::from_str::<Json>(&project.read(FILE)).unwrap()["resources"].take()
}

fn errors(report: &Json) -> Vec<String> {
    let errors =
        report["diagnostics"].as_array().unwrap().iter().filter(|each| each["severity"] == "error");
    errors
        .map(|each| {
            format!("{} {}", each["code"].as_str().unwrap(), each["message"].as_str().unwrap())
        })
        .collect()
}

#[test]
fn both_protocols_give_the_providers_facts() {
    let expected = json!({
        "identity": ["name"],
        "constraints": [{"conflicts_with": ["key", "key_file"]}],
        "fields": {
            "key": {"change": "in-place"},
            "key_file": {"change": "in-place"},
            "label": {"change": "in-place", "kinds": ["case"]},
            "locked": {"change": "undecided", "reason": "plan-failed"},
            "name": {"change": "replaces", "name": {"min_length": 3, "max_length": 24, "charset": "a-z0-9"}, "drawn": "valid"},
            "network": {"change": "in-place"},
            "network.speed": {"change": "in-place"},
            "network.subnet": {"change": "replaces"},
            // What it makes of another input is no constant.
            "owner": {"change": "in-place"},
            "size": {"change": "conditional", "when": ["decreases"]},
            "tier": {"change": "in-place", "default": "hot", "values": ["archive", "cool", "hot"]},
        },
    });
    for protocol in [5, 6] {
        let project = project(protocol);
        let report = project.json(&format!("{PROBE} --only acme_disk"));
        assert_eq!(facts(&project), json!({"acme_disk": expected}), "{report}");
        assert_eq!(
            (&report["decided"], &report["undecided"]),
            (&json!(10), &json!({"plan-failed": 1}))
        );
        assert_eq!(report["complaints"]["acme_disk"], "locked: Invalid\nit cannot be changed");

        let is_harmless = |call: &str| {
            call.starts_with("Validate") || call.contains("Schema") || call == "PlanResourceChange"
        };
        assert_eq!(project.read("notes/calls").lines().find(|call| !is_harmless(call)), None);
    }
}

#[test]
fn from_nothing_it_gives_a_folder_that_checks_and_plans() {
    let project = project(6);
    project.succeed(PROBE);
    project.succeed("check --deny-warnings");
    let outcome = |inputs: Json| {
        let mut desired = json!({"name": "logs", "size": 10});
        desired.as_object_mut().unwrap().extend(inputs.as_object().unwrap().clone());
        let plan = project.json(project.stack(
            "acme_disk",
            json!({"name": "logs", "size": 10, "tier": "hot"}),
            desired,
        ));
        format!(
            "{} {}",
            plan["steps"][0]["action"].as_str().unwrap_or("refused"),
            column(&plan["diagnostics"], "code").join(" ")
        )
    };
    for (inputs, expected) in [
        (json!({}), "same "),
        (json!({"name": "other"}), "replace "),
        (json!({"size": 20}), "update "),
        (json!({"size": 5}), "replace "),
        (json!({"network": {"speed": "fast"}}), "update "),
        (json!({"network": {"subnet": "a"}}), "replace "),
        (json!({"locked": "yes"}), "update replacement-unknown"),
        (json!({"key": "a", "key_file": "b"}), "refused conflict"),
    ] {
        assert_eq!(outcome(inputs.clone()), expected, "{inputs}");
    }
    let suggested = project.succeed("suggest").stdout;
    assert!(
        suggested.contains("autoname.name = true") && !suggested.contains("label"),
        "{suggested}"
    );
    assert_eq!(outcome(json!({"name": null})), "refused missing-required");
    project.write(support::RULES, "resources.'acme_*'.autoname.name = true");
    project.succeed("check --deny-warnings");
    let step = project.step("acme_disk", Json::Null, json!({}));
    assert!(
        step["raw_inputs"]["name"].as_str().unwrap().chars().all(char::is_alphanumeric),
        "{step}"
    );
}

#[test]
fn defaults_are_found_although_every_create_is_refused() {
    let project = project(6);
    project.write("notes/refuse_creates", "").succeed(&format!("{PROBE} --only acme_disk"));
    let fields = &facts(&project)["acme_disk"]["fields"];
    assert_eq!(
        [&fields["tier"]["default"], &fields["owner"]["default"]],
        [&json!("hot"), &Json::Null]
    );
}

#[test]
fn a_crash_costs_only_the_field_that_causes_it() {
    let project = project(6);
    project.succeed(&format!("{PROBE} --only acme_fragile"));
    let fields = json!({"a_fuse": {"change": "undecided", "reason": "crashed"}, "note": {"change": "in-place"}});
    // An identity by an output is none.
    assert_eq!(facts(&project)["acme_fragile"], json!({"fields": fields}));
}

#[test]
fn a_first_look_is_not_trusted() {
    let project = project(6);
    let report = project.write("notes/mounts", "").json(&format!("{PROBE} --only acme_mount"));
    let fields = &facts(&project)["acme_mount"]["fields"];
    for beside_others in ["route", "sight"] {
        assert_eq!(fields[beside_others]["change"], "undecided", "{fields}");
        assert_eq!(fields[beside_others]["reason"], "depends-on-others");
    }
    let doubts = json!({
        "acme_mount.route": "it replaces where `pinned` is true",
        "acme_mount.sight": r#"the provider would not plan "hidden" after "public""#,
    });
    assert_eq!(report["doubts"], doubts);
    assert_eq!(fields["grade"]["when"], json!([{"between": ["a", "j"]}]));
    // The first has no respelling that it ignores, and the others have no default.
    for plain in ["parent", "port", "initial"] {
        assert_eq!(fields[plain], json!({"change": "in-place"}), "{plain}");
    }
}

#[test]
fn a_respelling_and_a_name_hold_only_once_they_are_proved() {
    let project = project(6);
    project.write("notes/mounts", "").succeed(&format!("{PROBE} --only acme_mount"));
    let fields = &facts(&project)["acme_mount"]["fields"];
    for (name, kinds) in [
        ("shouted", json!(["case"])),
        ("document", json!(["json"])),
        ("folded_unless_pinned", Json::Null),
        ("folded_one_way", Json::Null),
        ("continued", Json::Null),
    ] {
        assert_eq!(
            [&fields[name]["kinds"], &fields[name]["ignores"]],
            [&kinds, &Json::Null],
            "{name}"
        );
    }
    let limits = json!({
        "min_length": 1, "max_length": 20, "charset": "a-z0-9-", "first_charset": "a-z", "last_charset": "a-z0-9",
        "forbidden": ["--"], "reserved_prefixes": ["acme-"],
    });
    assert_eq!([&fields["name"]["name"], &fields["name"]["drawn"]], [&limits, &json!("valid")]);
    assert_eq!(
        [&fields["mount_id"]["drawn"], &fields["mount_name"]["drawn"]],
        ["fixed-form", "refused"]
    );
}

#[test]
fn a_run_with_no_verdict_fails_and_shows_the_panic() {
    let project = project(6);
    let report = project.write("notes/needs_client", "").json(&format!("{PROBE} --only acme_slow"));
    let [error] = &errors(&report)[..] else { panic!("{report}") };
    assert!(
        error.starts_with("probe-failed")
            && error.ends_with("panic: there is no client, at plan.go:7"),
        "{error}"
    );
    assert!(!report.to_string().contains("hunter2"));
    assert!(!project.path("overlays/acme/probed").exists());
}

#[test]
fn an_empty_configuration_is_tried_where_no_network_can_be_reached() {
    let project = project(6);
    project.write("notes/needs_client", "").write("notes/takes_no_settings", "");
    let report = project.json(&format!("{PROBE} --only acme_slow"));
    if column(&report["diagnostics"], "code").contains(&"not-isolated") {
        assert!(!project.read("notes/calls").contains("Configure"));
    } else {
        assert_eq!(facts(&project)["acme_slow"]["fields"]["note"]["change"], "in-place");
    }
}

#[test]
fn a_crash_costs_nothing_that_an_earlier_run_has_learned() {
    let project = project(6);
    project.succeed(PROBE);
    let before = project.read(FILE);
    assert!(
        !project.succeed(PROBE).stderr.contains("the earlier facts stay"),
        "a crash that comes each time is no loss"
    );

    let warnings = project.write("notes/short_of_memory", "").succeed(PROBE).stderr;
    assert!(
        warnings.contains("the earlier facts stay for 1 resource, such as `acme_disk`"),
        "{warnings}"
    );
    assert_eq!(project.read(FILE), before);
}

#[test]
fn a_run_keeps_what_another_has_added_since_it_started() {
    let project = project(6);
    let program = project.read("terraform-provider-acme_v1.0.0");
    let waiting = program.replace(
        "exec",
        &format!(
            "touch {0:?}/started; until [ -e {0:?}/go ]; do sleep 0.01; done; exec",
            project.path("notes")
        ),
    );
    project.write("slow/terraform-provider-acme_v1.0.0", waiting);
    fs::set_permissions(
        project.path("slow/terraform-provider-acme_v1.0.0"),
        fs::Permissions::from_mode(0o755),
    )
    .unwrap();
    let mut command = Command::new(COMPILER);
    command
        .args(PROBE.replace("--binary ", "--binary slow/").split(' '))
        .args(["--only", "acme_slow"]);
    let mut late = command.current_dir(project.path("")).stdout(Stdio::null()).spawn().unwrap();
    while !project.path("notes/started").exists() {
        assert_eq!(late.try_wait().unwrap(), None);
        std::thread::sleep(Duration::from_millis(10));
    }

    project.succeed(&format!("{PROBE} --only acme_disk"));
    project.write("notes/go", "");
    assert!(late.wait().unwrap().success());
    assert_eq!(
        Vec::from_iter(facts(&project).as_object().unwrap().keys()),
        ["acme_disk", "acme_slow"]
    );
    project.succeed("check --deny-warnings");
}

#[test]
fn an_interrupted_run_resumes_and_any_run_gives_the_same_bytes() {
    let whole = project(6);
    whole.succeed(&format!("{PROBE} --jobs 3"));

    let project = project(6);
    project.write("notes/hold", "");
    let mut command = Command::new(COMPILER);
    command
        .args(PROBE.split(' '))
        .args(["--jobs", "1"])
        .current_dir(project.path(""))
        .stderr(Stdio::null());
    let mut first = command.spawn().unwrap();
    let journal = project.path("overlays/acme/probed/.1.0.0.partial");
    while !fs::read_to_string(&journal).is_ok_and(|text| text.contains("acme_fragile")) {
        assert_eq!(first.try_wait().unwrap(), None);
        std::thread::sleep(Duration::from_millis(10));
    }
    assert_eq!(errors(&project.json(PROBE)), [format!("io {FILE}: another `probe` is writing it")]);
    first.kill().and_then(|()| first.wait()).unwrap();
    assert!(!project.path(FILE).exists());

    fs::remove_file(project.path("notes/hold")).unwrap();
    assert_eq!(project.json(PROBE)["resumed"], 2);
    assert_eq!(project.files("overlays"), whole.files("overlays"));
}

#[test]
fn only_adds_to_what_is_there() {
    let project = project(6);
    project.succeed(&format!("{PROBE} --only acme_slow"));
    project.succeed(&format!("{PROBE} --only acme_d*"));
    assert_eq!(
        Vec::from_iter(facts(&project).as_object().unwrap().keys()),
        ["acme_disk", "acme_slow"]
    );
    project.succeed("explain overlays acme_slow");

    let before = project.files("overlays");
    assert_eq!(
        errors(&project.json(&format!("{PROBE} --only acme_dsk"))),
        ["unknown-resource `--only acme_dsk` matches no resource"]
    );
    assert_eq!(project.files("overlays"), before);
}

#[test]
fn review_shows_a_default_that_a_release_changes() {
    let project = project(6);
    for (folder, release) in [("old", 1), ("new", 2)] {
        project.succeed(&format!(
            "probe {folder}/acme --allow-host-network --binary terraform-provider-acme_v{release}.0.0"
        ));
    }
    let changes = project.json("review old new")["changes"].take();
    let shown: Vec<_> = ["path", "impact", "old", "new"]
        .iter()
        .map(|key| column(&changes, key).join(" "))
        .collect();
    assert_eq!(shown, ["tier", "disruptive", r#""hot""#, r#""cool""#]);
}

#[test]
fn the_provider_sees_only_the_stub() {
    let project = project(6);
    let setup = r#"
        [probe]
        settings = { project = "made-up", "end*" = "http://{http}" }
        environment = { ACME_METADATA = "{http}", HOME = "/", NO_PROXY = "*" }
        replies = [{ path = "/tok*", body = "canned" }]
    "#;
    project.write("overlays/acme/provider.toml", format!("{HEADER}{setup}"));
    let mut command = Command::new(COMPILER);
    command
        .args(PROBE.split(' '))
        .args(["--only", "acme_slow"])
        .current_dir(project.path(""))
        .env("ACME_TOKEN", "real");
    let output = command.output().unwrap();
    assert!(output.status.success(), "{output:?}");

    let world: Json = serde_json::from_str(&project.read("notes/world")).unwrap();
    let text = |pointer: &str| world.pointer(pointer).and_then(Json::as_str);
    assert_eq!((text("/project"), &world["files_at_home"]), (Some("made-up"), &json!(0)));
    assert_eq!([text("/environment/ACME_TOKEN"), text("/environment/NO_PROXY")], [None, None]);
    assert!(text("/environment/ACME_METADATA").unwrap().starts_with("127.0.0.1:"));
    assert!(text("/token").unwrap().ends_with("canned"));
    assert!(
        [text("/other"), text("/by_proxy")]
            .iter()
            .all(|reply| reply.unwrap().starts_with("HTTP/1.1 400"))
    );

    // Where there is no namespace, it says so, and needs the flag.
    if String::from_utf8_lossy(&output.stderr).contains("not-isolated") {
        assert_eq!(project.codes(&PROBE.replace("--allow-host-network", "")), "not-isolated");
    } else {
        let own = fs::read_link("/proc/self/ns/net").unwrap();
        assert!(
            world["network"].is_string() && world["network"] != own.to_str().unwrap(),
            "{world}"
        );
    }
}

#[test]
fn a_mistake_is_named_and_writes_no_facts() {
    let other =
        json!({"provider_schemas": {"acme": {"resource_schemas": {"acme_disk": {"block": {}}}}}})
            .to_string();
    let newer = r#"{"probed_format": 99}"#.to_owned();
    let settings = |table: &str| format!("{HEADER}probe.settings = {table}");
    for (file, content, arguments, expected) in [
        (
            "provider.toml",
            settings("{ projet = 'a' }"),
            PROBE,
            "invalid-value the provider has no setting `projet`",
        ),
        (
            "provider.toml",
            settings("{ project = 1 }"),
            PROBE,
            "invalid-value `project`: the value is not of the type",
        ),
        ("provider.toml", settings("{}"), PROBE, "probe-failed the provider cannot be configured"),
        ("provider.toml", format!("{HEADER}probe.setings = {{}}"), PROBE, "unknown-key"),
        ("upstream/1.0.0.json", other, PROBE, "wrong-file it does not describe this program"),
        ("probed/1.0.0.json", newer, PROBE, "newer-format"),
        (
            "a.txt",
            String::new(),
            "probe overlays/acme --binary /bin/sh",
            "usage the program's name does not say",
        ),
        (
            "a.txt",
            String::new(),
            "probe overlays/acme --allow-host-network --release 1 --binary missing",
            "probe-failed there is no such program",
        ),
    ] {
        let project = project(6);
        project.write(&format!("overlays/acme/{file}"), &content);
        let errors = errors(&project.json(arguments));
        let (code, message) = expected.split_once(' ').unwrap_or((expected, ""));
        assert!(
            errors.len() == 1 && errors[0].starts_with(code) && errors[0].contains(message),
            "{errors:?}"
        );
        assert_eq!(project.read(&format!("overlays/acme/{file}")), content);
        assert_eq!(project.path(FILE).exists(), FILE.ends_with(file));
    }
}

#[test]
fn another_release_or_provider_never_overwrites_the_facts() {
    let project = project(6);
    let refusal = |arguments: &str| errors(&project.json(&format!("{PROBE} {arguments}"))).concat();
    assert!(refusal("--release 2.0.0").starts_with("usage `--release` says 2.0.0"));
    project.write("overlays/acme/provider.toml", format!("{HEADER}[prob.settings]"));
    assert!(refusal("").starts_with("unknown-key"));
    let other =
        json!({"provider_schemas": {"acme": {"resource_schemas": {"other_thing": {"block": {}}}}}});
    project
        .write("overlays/acme/provider.toml", HEADER)
        .write("overlays/acme/upstream/0.9.0.json", other.to_string());
    assert!(refusal("").ends_with("it has no resource that this program has"));
    assert!(!project.path(FILE).exists());
}
