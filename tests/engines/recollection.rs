//! What the user wrote is kept in a record's private data, so that their own edit shows.

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;

use crate::moto::{Moto, USUAL_ACCOUNT, provider};
use crate::project::{Engine, Mirror, Project, under_both_engines};

const APPLY: &str = "apply -auto-approve";
const DOUBT: &str = "ignored-in-doubt";

/// This project's own member of the record's private data.
fn recalled(project: &Project, type_name: &str) -> String {
    let decoded =
        |text: &serde_json::Value| BASE64_STANDARD.decode(text.as_str().unwrap()).unwrap();
    let private: serde_json::Value =
        serde_json::from_slice(&decoded(&project.instance(type_name)["private"])).unwrap();
    String::from_utf8(decoded(&private["schema-proxy"])).unwrap().replace(' ', "")
}

under_both_engines! {
    fn a_lowered_number_shows_and_the_plain_provider_still_updates_the_record(engine) {
        let certificate = |hours: u8| format!(r#"
resource "tls_private_key" "a" {{
  algorithm = "ECDSA"
}}
resource "tls_self_signed_cert" "a" {{
  private_key_pem       = tls_private_key.a.private_key_pem
  validity_period_hours = 1000
  allowed_uses          = []
  early_renewal_hours   = {hours}
}}
"#);
        let project = Project::under(engine, &Mirror::plain("tls-4.3.0"), &certificate(5));
        let rules = "service_raises.early_renewal_hours = true\nignore_change = [{ path = 'private_key_pem', from = '***' }]";
        project.write_rules("tls", &format!("[resources.tls_self_signed_cert]\n{rules}")).ruled(APPLY).succeeds();
        assert_eq!(recalled(&project, "tls_self_signed_cert"), r#"{"format":1,"stored":{"early_renewal_hours":5},"written":{"early_renewal_hours":5}}"#);
        project.write(&certificate(3)).ruled(APPLY).succeeds().says("1 changed").omits(DOUBT);

        // The plain provider leaves the private data as it was, which is then stale.
        project.write(&certificate(9)).apply().says("1 changed");
        project.write(&certificate(3)).ruled("plan").succeeds().says("No changes").says(DOUBT);
    }

    fn a_served_provider_removes_a_label_that_the_service_might_have_added(engine) {
        let mirror = Mirror::served("vault");
        let project = Project::under(engine, &mirror, "");
        std::fs::create_dir(project.path("service")).unwrap();
        let safe = |labels: &str| format!("provider \"vault\" {{\n folder = \"service\"\n}}\nresource \"vault_safe\" \"a\" {{\n name = \"s\"\n labels = {{ {labels} }}\n}}\n");
        project.write(&safe("team = \"a\", service-mine = \"b\"")).apply();
        project.is_settled().omits(DOUBT);
        project.write(&safe("team = \"a\"")).apply().says("1 changed");
        let object = std::fs::read_to_string(project.path("service/s")).unwrap();
        assert!(object.contains("service-zone") && !object.contains("service-mine"), "{object}");
        project.is_settled().omits(DOUBT);
    }
}

#[test]
#[ignore = "needs OpenTofu: run scripts/engine-tests"]
fn a_removed_tag_shows_under_the_older_sdk() {
    let moto = Moto::start();
    let user = |tags: &str| {
        provider("")
            + &format!(
                "resource \"aws_iam_user\" \"a\" {{\n name = \"ann\"\n tags = {{ {tags} }}\n}}\n"
            )
    };
    let project = moto.project(Engine::OpenTofu, &user("one = 1, two = 2"));
    project
        .write_rules("aws", "resources.aws_iam_user.service_adds.tags = true")
        .ruled(APPLY)
        .succeeds();
    project.write(&user("one = 1")).ruled(APPLY).succeeds().says("1 changed");
    assert!(
        !moto.get(USUAL_ACCOUNT, "iam", "/?Action=ListUserTags&UserName=ann").contains(">two<")
    );
    project.write(&user("one = 1, three = 3")).apply().says("1 changed");
    project.write(&user("one = 1")).ruled("plan").succeeds().says("No changes").says(DOUBT);
}
