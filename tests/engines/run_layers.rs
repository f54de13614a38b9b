//! A user's own rules, which take effect with no build.

use std::process::Command;

use crate::files::{CREATES_FIRST, applied, file, mirror, on_disk};
use crate::project::{Engine, Mirror, Project, under_both_engines};
use crate::support::{Ran, proxy_program};

const REFUSAL: &str = "[[resources.tls_private_key.refuse]]\nwhen = { algorithm = 'RSA' }\nmessage = 'we use curves'\n";

fn request(algorithm: &str, name: &str) -> String {
    format!(
        r#"
resource "tls_private_key" "a" {{
  algorithm = "{algorithm}"
}}
resource "tls_cert_request" "a" {{
  private_key_pem = tls_private_key.a.private_key_pem
  uris            = ["{name}"]
}}
"#
    )
}

under_both_engines! {
    fn a_layer_lies_over_the_shipped_rules_of_any_release(engine) {
        for release in ["tls-4.0.4", "tls-4.3.0"] {
            let project = Project::under(engine, &Mirror::plain(release), &request("ECDSA", "urn:a"));
            project.apply();
            assert_eq!(project.write(&request("ECDSA", "urn:A")).ruled("plan -detailed-exitcode").code, Some(2));

            project.write_rules("tls", &format!("{REFUSAL}[resources.tls_cert_request.insensitive]\nuris = 'case'"));
            project.ruled("plan -detailed-exitcode").succeeds();
            assert_eq!(project.write(&request("ECDSA", "urn:b")).ruled("plan -detailed-exitcode").code, Some(2));
            project.write(&request("RSA", "urn:a")).ruled("plan").fails().says("we use curves");
        }
    }

    fn a_name_within_a_block_is_announced_drawn_and_kept(engine) {
        let config = request("ECDSA", "urn:a").replace("uris ", "subject {\n organization = \"o\"\n}\n uris ");
        let project = Project::under(engine, &Mirror::plain("tls-4.3.0"), &config);
        let rules = "[resources.tls_cert_request]\nautoname.'subject.common_name' = true\nallow = ['already-optional']";
        project.write_rules("tls", rules).ruled("plan").succeeds().says("will generate a name").omits("do not fit");
        project.ruled("apply -auto-approve").succeeds();
        let name = project.instance("tls_cert_request")["attributes"]["subject"][0]["common_name"].clone();
        assert!(name.as_str().unwrap().starts_with("tls_cert_request-"), "{name}");
        project.ruled("plan -detailed-exitcode").succeeds().omits("will generate");
    }

    fn a_value_that_a_rule_keeps_is_not_stored_without_its_mark(engine) {
        let with = |content: &str| format!("resource \"local_file\" \"a\" {{\n filename = \"a\"\n file_permission = \"0600\"\n content = {content}\n}}\n");
        let project = applied(engine, &with("sensitive(\"hunter2\")"));
        project.write_rules("local", "resources.local_file.ignore_change = [{ path = 'content', when.file_permission = '0600' }]");
        project.write(&with("sensitive(\"other\")")).ruled("apply -auto-approve").succeeds().omits("hunter2");

        let ran = project.write(&with("\"plain\"")).ruled("apply -auto-approve").omits("hunter2");
        assert!(ran.code == Some(0) || ran.says("secret-unmarked").code == Some(1));
        project.run("show").succeeds().omits("hunter2");

        project.write_rules("local", "resources.local_file.insensitive.content = { ignore = '[a-z]+2$' }");
        project.write(&with("sensitive(\"a hunter2\")")).apply();
        project.write(&with("\"a other2\"")).ruled("apply -auto-approve").omits("hunter2");
        project.run("show").succeeds().omits("hunter2");

        // The user may well make a value public.
        project.write(&(with("var.text") + "variable \"text\" {\n default = \"a hunter2\"\n}\n")).ruled("apply -auto-approve").succeeds();
    }
}

#[test]
#[ignore = "needs OpenTofu: run scripts/engine-tests"]
fn a_mistake_is_held_against_the_running_provider_before_the_engine_starts() {
    let project = applied(Engine::OpenTofu, &file("a", "x", ""));
    project.write("").write_rules("local", "resources.local_file.identity = ['filenam']");
    project
        .ruled("apply -auto-approve")
        .fails()
        .says("unknown-field")
        .says("`filename`")
        .says("provider.toml:2");
    assert_eq!(on_disk(&project), "x");

    let older = Project::new(&Mirror::plain("tls-4.0.4"), "");
    older.write_rules("tls", "resources.tls_self_signed_cert.defaults.max_path_length = 1");
    older.ruled("plan").fails().says("unknown-field");
}

#[test]
#[ignore = "needs OpenTofu: run scripts/engine-tests"]
fn rules_that_cannot_apply_are_named() {
    let project = applied(Engine::OpenTofu, &file("a", "x", ""));
    project.write_rules(
        "local",
        "resources.local_file.insensitive.content = { rust = 'crate::same_text' }",
    );
    project
        .write_rules("locale", "")
        .ruled("plan")
        .succeeds()
        .says("hook-not-linked")
        .says("no provider here is called `locale`");
}

#[test]
#[ignore = "needs OpenTofu: run scripts/engine-tests"]
fn wrap_takes_the_same_layers() {
    let project = applied(Engine::OpenTofu, &file("a", "x", CREATES_FIRST));
    let target = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let mut wrap = Command::new(proxy_program());
    wrap.args(["wrap", "--mirror"]).arg(mirror().path).arg("--into").arg(target.path());
    Ran::of(wrap.arg("--overlays").arg(project.path("rules"))).succeeds().says("): wrapped");
    std::fs::remove_dir_all(project.path("rules")).unwrap();

    project
        .switch_to(&Mirror::at(target.path().into()))
        .run("apply -auto-approve -replace=local_file.a")
        .succeeds();
    assert_eq!(on_disk(&project), "x");
}
