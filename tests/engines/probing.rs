//! `probe` on real providers, which reach nothing but its stub.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

use crate::project::{compiler_program, installed, program_of};
use crate::support::Ran;

struct Probed {
    report: Value,
    resources: Value,
}

/// With no rule. `header` is the text of `provider.toml`.
fn probe(package: &str, header: &str, arguments: &[&str]) -> Probed {
    let (name, release) = package.split_once('-').unwrap();
    let program = program_of(package);
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path().join(name);
    fs::create_dir(&folder).unwrap();
    fs::write(
        folder.join("provider.toml"),
        format!("name = '{name}'\nrelease = '{release}'\n{header}"),
    )
    .unwrap();

    let mut command = Command::new(compiler_program());
    command
        .arg("probe")
        .arg(&folder)
        .args(["--json", "--release", release, "--binary"])
        .arg(program);
    let output = command.args(arguments).output().unwrap();
    let report = serde_json::from_slice(&output.stdout).unwrap();
    Ran::from(output).succeeds().omits("not-isolated");
    let file = fs::read(folder.join(format!("probed/{release}.json"))).unwrap();
    Probed {
        report,
        resources: serde_json::from_slice::<Value>(&file).unwrap()["resources"].take(),
    }
}

/// The shipped overlay's `[probe]`, which is the end of its file.
fn shipped_setup(name: &str) -> String {
    let overlays = Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("overlays");
    let text = fs::read_to_string(overlays.join(name).join("provider.toml")).unwrap();
    text[text.find("# How `probe`").unwrap()..].to_owned()
}

#[test]
#[ignore = "needs the provider: run scripts/engine-tests"]
fn a_provider_that_writes_files_writes_none_outside() {
    let outside = tempfile::tempdir().unwrap();
    let [first, second] = ["a", "b"].map(|name| outside.path().join(name));
    fs::write(&first, "kept").unwrap();
    let setup = format!("probe.values.'*.filename' = [{first:?}, {second:?}]");
    let Probed { report, resources } = probe("local-2.9.0", &setup, &[]);

    assert!(
        report["obstacles"]["local_file"].as_str().unwrap().contains("read-only file system"),
        "{report}"
    );
    assert_eq!(resources["local_file"]["identity"], Value::Null);
    assert_eq!(fs::read_to_string(first).unwrap(), "kept");
    assert!(!second.exists());
}

#[test]
#[ignore = "needs the provider: run scripts/engine-tests"]
fn the_founding_type_gets_its_keys_with_no_rule() {
    let only = ["--only=keycloak_openid_client_default_scopes", "--only=keycloak_group"];
    let resources = probe("keycloak-5.7.0", &shipped_setup("keycloak"), &only).resources;
    let keys = &resources["keycloak_openid_client_default_scopes"]["identity"];
    assert_eq!(keys, &json!(["client_id", "realm_id"]));
    assert_eq!(resources["keycloak_group"]["named_by"], "service");
}

#[test]
#[ignore = "needs the provider: run scripts/engine-tests"]
fn an_entry_in_a_list_gets_the_keys_that_upstream_lacks() {
    let types = ["bigquery_dataset_access", "workflows_workflow", "privateca_ca_pool_iam_policy"];
    let only = types.map(|name| format!("--only=google_{name}"));
    let only = only.each_ref().map(String::as_str);
    let resources = probe("google-7.33.0", &shipped_setup("google"), &only).resources;
    let keys = "condition dataset dataset_id domain group_by_email iam_member project role routine \
                special_group user_by_email view";
    let keys = Value::from_iter(keys.split(' '));
    assert_eq!(resources["google_bigquery_dataset_access"]["identity"], keys);
    assert_eq!(resources["google_workflows_workflow"]["scope"], json!(["project", "region"]));
    // The project counts only beside a short form, and the least configuration has a whole path.
    let of_policy = &resources["google_privateca_ca_pool_iam_policy"]["identity"];
    assert_eq!(of_policy, &json!(["ca_pool", "project"]));
}

#[test]
#[ignore = "needs the provider and moto: run scripts/engine-tests"]
fn calls_in_each_encoding_get_replies_of_their_models_shape() {
    let python = only_python(&installed("moto-5.1.22").join("lib"));
    let models = format!("--api-models={}", python.join("site-packages/botocore/data").display());
    let expected = [
        // A form and XML, and a name that the provider would generate.
        ("aws_iam_role_policy", json!(["name", "role"])),
        // JSON, and a key that upstream's identity lacks.
        ("aws_cloudwatch_event_permission", json!(["event_bus_name", "region", "statement_id"])),
        // CBOR.
        ("aws_cloudwatch_dashboard", json!(["dashboard_name", "region"])),
        // A route, with JSON and with XML.
        ("aws_amplify_branch", json!(["app_id", "branch_name", "region"])),
        ("aws_route53_key_signing_key", json!(["hosted_zone_id", "name"])),
        // The reply has the ID, or a number that is a part of it.
        ("aws_kms_key", Value::Null),
        ("aws_appconfig_hosted_configuration_version", Value::Null),
    ];
    let mut arguments = Vec::from_iter(expected.iter().map(|(name, _)| format!("--only={name}")));
    arguments.extend([models, "--jobs=1".to_owned()]);
    let arguments = Vec::from_iter(arguments.iter().map(String::as_str));
    let resources = probe("aws-6.46.0", &shipped_setup("aws"), &arguments).resources;
    for (name, keys) in expected {
        assert_eq!(resources[name]["identity"], keys, "{name}");
    }
    assert_eq!(resources["aws_kms_key"]["named_by"], "service");
}

fn only_python(libraries: &Path) -> PathBuf {
    let mut folders = libraries.read_dir().unwrap().map(|entry| entry.unwrap().path());
    folders.find(|folder| folder.join("site-packages/botocore").exists()).unwrap()
}

#[test]
#[ignore = "needs the provider: run scripts/engine-tests"]
fn a_provider_that_is_not_shipped_needs_only_made_up_credentials() {
    let setup =
        "probe.settings = { token = 'not-a-token', owner = 'own-owner', write_delay_ms = 1 }";
    let Probed { report, resources } = probe("github-5.45.0", setup, &[]);
    assert!(report["identities"].as_u64().unwrap() >= 20, "{report}");
    let file = &resources["github_repository_file"];
    assert_eq!(file["identity"], json!(["branch", "file", "repository"]));
    assert_eq!(file["scope"], json!(["owner"]));
    // Its ID has a number that the stub's reply lacks, and all of a repository's would be one.
    assert_eq!(resources["github_issue"]["identity"], Value::Null);
}
