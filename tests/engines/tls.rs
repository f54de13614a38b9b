//! Upgrades, digests and insensitive fields.

use serde_json::json;

use crate::project::{Mirror, Project, compiler_program, program_of};
use crate::support::Ran;

const OLD: &str = r#"
resource "tls_private_key" "a" {
  algorithm = "ECDSA"
}
resource "tls_self_signed_cert" "a" {
  key_algorithm         = "ECDSA"
  private_key_pem       = tls_private_key.a.private_key_pem # root
  validity_period_hours = 1000
  allowed_uses          = ["cert_signing"]
  is_ca_certificate     = true
  subject {
    common_name = "root"
  }
}
resource "tls_cert_request" "a" {
  key_algorithm   = "ECDSA"
  private_key_pem = tls_private_key.a.private_key_pem
  subject {
    common_name  = "leaf"
    organization = "Toys"
  }
}
resource "tls_locally_signed_cert" "a" {
  ca_key_algorithm      = "ECDSA"
  ca_private_key_pem    = tls_private_key.a.private_key_pem # root
  ca_cert_pem           = tls_self_signed_cert.a.cert_pem
  cert_request_pem      = tls_cert_request.a.cert_request_pem
  validity_period_hours = 1000
  allowed_uses          = ["server_auth"]
}
"#;
const OTHER_KEY: &str = "resource \"tls_private_key\" \"other\" {\n algorithm = \"ECDSA\"\n}\n";

/// 4.x refuses the algorithms.
fn current() -> String {
    OLD.lines()
        .filter(|line| !line.contains("key_algorithm"))
        .map(|line| format!("{line}\n"))
        .collect()
}

/// State that 3.1.0 has written, beside the configuration for 4.x.
fn inherited(extra: &str) -> Project {
    let project = Project::new(&Mirror::plain("tls-3.1.0"), &[OLD, extra].concat());
    project.apply();
    project.write(&(current() + extra));
    project
}

fn products(project: &Project) -> [String; 4] {
    [
        project.stored("tls_private_key", "private_key_pem"),
        project.stored("tls_self_signed_cert", "cert_pem"),
        project.stored("tls_cert_request", "cert_request_pem"),
        project.stored("tls_locally_signed_cert", "cert_pem"),
    ]
}

/// Gives the first plan through the proxy.
fn keeps_old_state(release: &str) -> Ran {
    let project = inherited("");
    let plain = Mirror::plain(release);
    let before = products(&project);
    let wrapped = plain.wrapped();
    let replaced = ["cert_request", "locally_signed_cert", "self_signed_cert"]
        .map(|ty| format!("tls_{ty}.a delete create"));
    let damage = project.switch_to(&plain).changes();
    // Whether the signed certificate follows its request depends on the release.
    assert_eq!([&damage[0], &damage[2]], [&replaced[0], &replaced[2]]);

    let plan = project.switch_to(&wrapped).is_settled();
    project.apply().says("0 added, 0 changed, 0 destroyed");
    project.is_settled();
    // The provider's own upgrader has run.
    assert_eq!(project.instance("tls_private_key")["schema_version"], 1);
    assert!(
        project.stored("tls_private_key", "private_key_pem_pkcs8").contains("BEGIN PRIVATE KEY")
    );

    // The plain provider now only writes the texts in place of their digests.
    assert_eq!(
        project.switch_to(&plain).changes(),
        replaced.map(|line| line.replace("delete create", "update"))
    );
    project.apply_saved();
    project.is_settled();
    assert_eq!(products(&project), before);
    assert!(project.leftovers().is_empty());
    plan
}

#[test]
#[ignore = "needs OpenTofu: run scripts/engine-tests"]
fn state_of_3_1_0_is_kept_by_4_3_0() {
    keeps_old_state("tls-4.3.0").omits("schema-proxy");
}

#[test]
#[ignore = "needs OpenTofu: run scripts/engine-tests"]
fn state_of_3_1_0_is_kept_by_4_0_4() {
    keeps_old_state("tls-4.0.4").says("are not applied: the upgrade of max_path_length.");
}

#[test]
#[ignore = "needs OpenTofu: run scripts/engine-tests"]
fn state_of_3_1_0_is_kept_by_4_2_0() {
    keeps_old_state("tls-4.2.0").omits("schema-proxy");
}

#[test]
#[ignore = "needs OpenTofu: run scripts/engine-tests"]
fn state_that_3_1_0_has_refreshed_is_kept_too() {
    let project = inherited("");
    let wrapped = Mirror::plain("tls-4.3.0").wrapped();
    project.write(OLD).run("apply -refresh-only -auto-approve").succeeds();
    assert_eq!(
        project.instance("tls_cert_request")["attributes"]["subject"][0]["street_address"],
        json!([])
    );
    project.write(&current()).switch_to(&wrapped).is_settled();
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs OpenTofu: run scripts/engine-tests"]
fn the_two_programs_alone_give_the_cure() {
    let project = inherited(OTHER_KEY);
    let compiler =
        |arguments: &str| Ran::of(project.program(compiler_program()).args(arguments.split(' ')));
    let [old, new] =
        ["tls-3.1.0", "tls-4.0.4"].map(|package| program_of(package).display().to_string());
    compiler(&format!("probe rules/tls --binary {new} --from {old}")).succeeds();
    let named = compiler("check rules --deny-warnings").fails().omits("tls_private_key`");
    named
        .says("`tls_cert_request`")
        .says("`tls_self_signed_cert`")
        .says("`tls_locally_signed_cert`");

    compiler(&format!("probe old/tls --binary {old}")).succeeds();
    let review =
        project.program(compiler_program()).args(["review", "old", "rules", "--json"]).output();
    let review: serde_json::Value = serde_json::from_slice(&review.unwrap().stdout).unwrap();
    let replacing =
        review["changes"].as_array().unwrap().iter().filter(|each| each["replaces"] == true);
    let mut replaced = Vec::from_iter(replacing.map(|each| each["type"].as_str().unwrap()));
    replaced.dedup();
    assert_eq!(replaced, ["tls_cert_request", "tls_self_signed_cert"]);

    let draft = project.program(compiler_program()).args(["suggest", "rules"]).output().unwrap();
    project.write_file("rules/tls/draft.toml", &String::from_utf8(draft.stdout).unwrap());
    compiler("check rules --deny-warnings").succeeds();
    compiler("test rules").succeeds();

    // The folder alone, with no shipped rule, keeps what the engine has stored.
    let key = project.stored("tls_private_key", "private_key_pem");
    let subject = json!([{"common_name": "leaf", "organization": "Toys"}]);
    for (key, summary) in [(key.as_str(), "1 same"), ("another", "1 replace")] {
        let values = json!({"private_key_pem": key, "subject": subject});
        let request = json!({"type": "tls_cert_request", "name": "a", "values": values});
        project.write_file("desired.json", &json!({"resources": [request]}).to_string());
        compiler("plan rules --state terraform.tfstate --desired desired.json")
            .succeeds()
            .says(summary);
    }

    project.switch_to(&Mirror::plain("tls-4.0.4")).ruled("plan -detailed-exitcode").succeeds();
    let config = current().replace("a.private_key_pem # root", "other.private_key_pem") + OTHER_KEY;
    project.write(&config).ruled("plan").succeeds().says("2 to add, 0 to change, 2 to destroy");
}

#[test]
#[ignore = "needs OpenTofu: run scripts/engine-tests"]
fn the_zip_file_of_a_wrapped_provider_has_the_rules() {
    let project = inherited("");
    let wrapped = Mirror::plain("tls-4.3.0").wrapped();
    std::fs::remove_dir_all(wrapped.path.join(&wrapped.address).join("4.3.0")).unwrap();
    project.switch_to(&wrapped).is_settled();
}

fn replaces_for_another_key(release: &str) {
    let project = inherited(OTHER_KEY);
    let wrapped = Mirror::plain(release).wrapped();
    let before = products(&project);
    let config = current().replace("a.private_key_pem # root", "other.private_key_pem") + OTHER_KEY;
    let replaced =
        ["tls_locally_signed_cert.a delete create", "tls_self_signed_cert.a delete create"];
    assert_eq!(project.write(&config).switch_to(&wrapped).changes(), replaced);
    project.apply_saved();
    let after = products(&project);
    assert_eq!([0, 1, 2, 3].map(|index| after[index] == before[index]), [true, false, true, false]);
    project.is_settled();
}

#[test]
#[ignore = "needs OpenTofu: run scripts/engine-tests"]
fn another_key_still_replaces_the_certificate() {
    ["tls-4.0.4", "tls-4.3.0"].into_iter().for_each(replaces_for_another_key);
}

#[test]
#[ignore = "needs OpenTofu: run scripts/engine-tests"]
fn a_certificate_that_is_due_is_still_renewed() {
    let project = inherited("");
    let wrapped = Mirror::plain("tls-4.3.0").wrapped();
    project.write(
        &current().replace("[\"server_auth\"]", "[\"server_auth\"]\n early_renewal_hours = 2000"),
    );
    assert_eq!(project.switch_to(&wrapped).changes(), ["tls_locally_signed_cert.a delete create"]);
}

#[test]
#[ignore = "needs OpenTofu: run scripts/engine-tests"]
fn a_key_that_is_yet_to_be_made_replaces_the_certificate() {
    let project = inherited("");
    let wrapped = Mirror::plain("tls-4.3.0").wrapped();
    let config = current().replace("a.private_key_pem # root", "other.private_key_pem") + OTHER_KEY;
    project.write(&config).switch_to(&wrapped).apply().says("3 added, 0 changed, 2 destroyed");
}

#[test]
#[ignore = "needs OpenTofu: run scripts/engine-tests"]
fn a_certificate_with_a_digest_is_updated_in_place_from_a_saved_plan() {
    let project = inherited("");
    let wrapped = Mirror::plain("tls-4.3.0").wrapped();
    let before = products(&project);
    project
        .write(&current().replace("= 1000\n", "= 1000\n early_renewal_hours = 5\n"))
        .switch_to(&wrapped);
    assert_eq!(
        project.changes(),
        ["tls_locally_signed_cert.a update", "tls_self_signed_cert.a update"]
    );
    project.apply_saved().omits("PRIVATE KEY");
    assert_eq!(products(&project), before);
    assert_eq!(project.instance("tls_self_signed_cert")["attributes"]["early_renewal_hours"], 5);
    project.is_settled();
}

#[test]
#[ignore = "needs OpenTofu: run scripts/engine-tests"]
fn the_old_release_itself_is_not_upgraded() {
    let project = inherited("");
    let plain = Mirror::plain("tls-3.1.0");
    let wrapped = plain.wrapped();
    project.write(OLD).apply().omits("Warning");
    let before = project.resources();
    project
        .switch_to(&wrapped)
        .is_settled()
        .says("schema-proxy skips rules that do not fit")
        .says("an upgrade");
    project.apply();
    assert_eq!(project.resources(), before);
}

#[test]
#[ignore = "needs OpenTofu: run scripts/engine-tests"]
fn a_rule_of_ones_own_ignores_the_case_of_a_name() {
    let config = |names: &str| {
        let request = "resource \"tls_cert_request\" \"a\" {\n private_key_pem = tls_private_key.other.private_key_pem";
        format!("{OTHER_KEY}{request}\n dns_names = {names}\n}}\n")
    };
    let plain = Mirror::plain("tls-4.3.0");
    let project = Project::new(&plain, &config(r#"["a.test", "b.test"]"#));
    let wrapped = plain.wrapped_by("own_tables");
    project.apply();
    assert_eq!(
        project.write(&config(r#"["A.Test", "b.test"]"#)).changes(),
        ["tls_cert_request.a delete create"]
    );

    project.switch_to(&wrapped).is_settled();
    assert_eq!(
        project.write(&config(r#"["A.Test", "c.test"]"#)).changes(),
        ["tls_cert_request.a delete create"]
    );
    project.apply_saved();
    assert_eq!(
        project.instance("tls_cert_request")["attributes"]["dns_names"],
        json!(["A.Test", "c.test"])
    );
    project.switch_to(&plain).is_settled();
}

#[test]
#[ignore = "needs OpenTofu: run scripts/engine-tests"]
fn the_providers_diagnostics_and_logs_arrive_without_secrets() {
    let wrapped = Mirror::plain("tls-4.3.0").wrapped();
    let project = inherited("").with("TF_LOG_PROVIDER", "trace");
    let key = project.stored("tls_private_key", "private_key_pem");
    project
        .switch_to(&wrapped)
        .is_settled()
        .says("tf_rpc=PlanResourceChange")
        .omits(key.lines().nth(1).unwrap());
    project
        .write(&current().replace("cert_signing", "juggling"))
        .run("plan")
        .fails()
        .says("on main.tf")
        .says("juggling");
}
