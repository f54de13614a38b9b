//! What `audit` gives a CI job: the shipped rules, its exit status, a comment and a file of moves.

use serde_json::json;

use crate::plans::{create, delete, keep, plan, project};
use crate::support::Project;

const AUDIT: &str = "audit overlays plan.json";

/// A rename that is sure, and one that is a guess.
fn two_renames() -> Project {
    project(&plan(&[
        delete("module.m.acme_file.a[0]", "n"),
        create("acme_file.b[\"```\"]", "n"),
        delete("acme_vault.a", "/zones/n"),
        create("acme_vault.b", "?"),
    ]))
}

#[test]
fn with_no_folder_the_shipped_rules_hold() {
    let client = |address: &str, action: &str, side: &str| {
        let change = json!({"actions": [action], side: {"realm_id": "r", "client_id": "c", "default_scopes": []}});
        json!({"address": address, "mode": "managed", "type": "keycloak_openid_client_default_scopes", "change": change})
    };
    let project = Project::empty();
    project.write(
        "plan.json",
        plan(&[client("x.a", "delete", "before"), client("x.b", "create", "after")]).to_string(),
    );
    assert_eq!(project.codes("audit plan.json"), "rename-deletes-object");
    assert_eq!(project.write("overlays/.keep", "").codes("audit overlays"), "usage");
}

#[test]
fn only_what_is_allowed_by_code_and_address_passes() {
    let project = two_renames();
    let status = |options: &str| project.run(&format!("{AUDIT} {options}")).status;
    for address in
        ["module.m", "module.m.acme_file.a", "module.m.acme_file.a[0]", "acme_file.b", "*.a[*]"]
    {
        assert_eq!(status(&format!("--allow rename-deletes-object:{address}")), 0, "{address}");
    }
    for wrong in [
        "rename-deletes-object:module.m.acme_file.a[1]",
        "rename-deletes-object:acme_fil",
        "identity-unknown:*",
    ] {
        assert_eq!(status(&format!("--allow {wrong}")), 1, "{wrong}");
    }
    assert_eq!(status("--allow rename-deletes-object:* --deny-warnings"), 1);
    assert_eq!(
        status(
            "--allow rename-deletes-object:* --allow identity-unknown:acme_vault.a --deny-warnings"
        ),
        0
    );
    assert_eq!(
        [status("--allow rename-deletes-objects:*"), status("--allow rename-deletes-object")],
        [2, 2]
    );
}

#[test]
fn a_gap_or_a_deferred_step_is_a_warning() {
    let strict = format!("{AUDIT} --deny-warnings");
    let uncovered = project(&plan(&[keep("acme_other.a", "n")]));
    assert_eq!([uncovered.run(AUDIT).status, uncovered.run(&strict).status], [0, 1]);
    uncovered.succeed(&format!("{strict} --allow skipped:acme_other.*"));

    let mut deferred = plan(&[delete("acme_file.a", "n")]);
    deferred["deferred_changes"] = json!([{"resource_change": create("acme_file.b", "n")}]);
    assert_eq!(project(&deferred).codes(AUDIT), "skipped rename-deletes-object");
}

#[test]
fn fix_writes_a_new_file_and_comments_out_guesses() {
    let project = two_renames();
    assert_eq!(project.run(&format!("{AUDIT} --fix moved.tf")).status, 1);
    let expected = r#"# A guess. Use it only if the two are one object.
# moved {
#   from = acme_vault.a
#   to   = acme_vault.b
# }

moved {
  from = module.m.acme_file.a[0]
  to   = acme_file.b["```"]
}
"#;
    assert_eq!(project.read("moved.tf"), expected);
    assert!(
        project
            .write("moved.tf", "mine")
            .run(&format!("{AUDIT} --fix moved.tf"))
            .stderr
            .contains("overwrites nothing")
    );
    assert_eq!(project.read("moved.tf"), "mine");
}

#[test]
fn the_comment_keeps_an_address_as_text_and_says_when_nothing_was_audited() {
    let project = two_renames();
    let outcome = project.run(&format!("{AUDIT} --markdown"));
    assert!(
        outcome.stdout.starts_with("## Plan audit\n\n**1 error, 1 warning.** 4 resources"),
        "{}",
        outcome.stdout
    );
    assert!(
        outcome.stdout.contains("### Error: `rename-deletes-object`\n\n````"),
        "{}",
        outcome.stdout
    );
    assert_eq!(outcome.status, 1);
    assert!(
        project
            .write("plan.json", "{")
            .run(&format!("{AUDIT} --markdown"))
            .stdout
            .contains("was not audited")
    );
}

#[test]
fn the_allow_for_a_key_with_a_star_allows_no_other() {
    let rename = |key: &str| {
        [
            delete(&format!("acme_file.a[\"{key}\"]"), key),
            create(&format!("acme_file.b[\"{key}\"]"), key),
        ]
    };
    let project = project(&plan(&[rename("*.example.com"), rename("www.example.com")].concat()));
    let left =
        |address: &str| project.codes(&format!("{AUDIT} --allow rename-deletes-object:{address}"));
    assert_eq!(left("acme_file.a[\"*.example.com\"]"), "rename-deletes-object");
    assert_eq!(left("acme_file.a[*.example.com*]"), "");
}

#[test]
fn a_plan_of_a_later_format_is_refused() {
    let of_format = |version: &str| {
        let mut plan = plan(&[keep("acme_file.a", "n")]);
        plan["format_version"] = version.into();
        project(&plan).codes(AUDIT)
    };
    assert_eq!(["1.9", "2.0", "10.1"].map(of_format), ["", "newer-format", "newer-format"]);
}

#[cfg(unix)]
#[test]
fn fix_leaves_no_half_of_a_file() {
    let rename = |n| {
        [
            delete(&format!("acme_file.a{n}"), &format!("n{n}")),
            create(&format!("acme_file.b{n}"), &format!("n{n}")),
        ]
    };
    let project = project(&plan(&Vec::from_iter((0..100).flat_map(rename))));
    let before = project.files("");
    let script = format!(r#"trap '' XFSZ; ulimit -f 1; exec "$0" {AUDIT} --fix moved.tf"#);
    let mut command = std::process::Command::new("sh");
    let output = command
        .args(["-c", &script, env!("CARGO_BIN_EXE_schema-compiler")])
        .current_dir(project.path(""))
        .output();
    assert!(String::from_utf8_lossy(&output.unwrap().stderr).contains("moved.tf: cannot"));
    assert_eq!(project.files(""), before);
}
