//! The delete guard, with a stand-in for the published keycloak package and the shipped rules in
//! Terraform's names.

use serde_json::{Value, json};

use super::stack::{SCOPES, SETTLED, Stack, UP, scopes, urn};
use super::under_pulumi;

const SKIPS: &str = "schema-proxy: skips a delete";

fn plain_scopes(client: &str) -> Value {
    scopes(client, json!({}))
}

fn with(resources: Value) -> Stack {
    let stack = Stack::new(&["keycloak-v6.0.0", "keycloak-v6.1.0"]);
    stack.write(resources).plain(UP).succeeds();
    stack
}

fn under(provider: &str, settings: Value, name: &str) -> Value {
    json!({provider: {"type": "pulumi:providers:keycloak", "properties": settings}, name: scopes("c", json!({"provider": format!("${{{provider}}}")}))})
}

under_pulumi! {
    fn a_rename_beside_an_upgrade_is_a_move() {
        let stack = with(json!({"a": scopes("c", json!({"version": "6.0.0"}))}));
        stack.write(json!({"b": scopes("c", json!({"version": "6.1.0"}))})).ruled(UP).succeeds().says("is moved");
        assert!(stack.has_object("r/c") && stack.records().len() == 1);
    }

    fn one_of_two_records_goes_and_then_the_other() {
        let stack = with(json!({"a": plain_scopes("c"), "b": plain_scopes("c")}));
        stack.write(json!({"b": plain_scopes("c")})).ruled(UP).succeeds().says(SKIPS);
        assert!(stack.has_object("r/c"));
        stack.write(json!({})).ruled(UP).succeeds().omits(SKIPS);
        assert!(!stack.has_object("r/c"));
    }

    fn a_replacement_that_deletes_first_and_a_targeted_destroy_spare_a_second_record() {
        let first = scopes("c", json!({"deleteBeforeReplace": true}));
        let stack = with(json!({"a": first, "b": scopes("c", json!({"dependsOn": ["${a}"]}))}));
        let moved_on = scopes("d", json!({"deleteBeforeReplace": true}));
        stack.write(json!({"a": moved_on, "b": scopes("c", json!({"dependsOn": ["${a}"]})), "c": plain_scopes("c")}));
        stack.ruled(UP).succeeds().says(SKIPS);
        stack.ruled(&format!("destroy --yes --target {}", urn(SCOPES, "c"))).succeeds().says(SKIPS);
        assert!(stack.has_object("r/c") && stack.has_object("r/d"));
    }

    fn a_replacement_keeps_the_object_unless_it_deletes_first() {
        let stack = with(json!({"a": plain_scopes("c")}));
        let replace = format!("{UP} --replace {}", urn(SCOPES, "a"));
        stack.plain(&replace).succeeds();
        assert!(!stack.has_object("r/c"));
        stack.ruled(&replace).succeeds().says(SKIPS);
        assert!(stack.has_object("r/c"));
        stack.write(json!({"a": scopes("c", json!({"deleteBeforeReplace": true}))})).ruled(&replace).succeeds().omits(SKIPS);
        stack.write(json!({"a": plain_scopes("d")})).ruled(UP).succeeds().omits(SKIPS);
        assert_eq!(["r/c", "r/d"].map(|id| stack.has_object(id)), [false, true]);
    }

    fn a_rerun_after_a_failed_delete_keeps_the_object() {
        let stack = with(json!({"a": plain_scopes("c"), "x": plain_scopes("y")}));
        stack.switch("fail-delete", true).write(json!({"b": plain_scopes("c"), "x": plain_scopes("y")}));
        stack.plain(&format!("{UP} --replace {}", urn(SCOPES, "x"))).fails();
        assert_eq!(stack.records().len(), 4);
        stack.switch("fail-delete", false).ruled(UP).succeeds().says(SKIPS);
        assert!(stack.has_object("r/c") && stack.has_object("r/y") && stack.records().len() == 2);
    }

    fn a_destroy_deletes_whatever_came_before_it() {
        for flags in ["", "--refresh", "--run-program", "--refresh --run-program"] {
            let stack = with(json!({"a": plain_scopes("c"), "b": plain_scopes("c"), "x": plain_scopes("y")}));
            stack.ruled(&format!("destroy --yes {flags}")).succeeds().omits(SKIPS);
            assert!(!stack.has_object("r/c") && !stack.has_object("r/y"), "{flags}");
        }
    }

    fn a_refresh_does_not_speak_for_a_resource_that_has_left() {
        let stack = with(json!({"a": plain_scopes("c"), "b": plain_scopes("c")}));
        stack.write(json!({})).ruled("up --yes --refresh").succeeds().omits(SKIPS);
        assert!(!stack.has_object("r/c"));
    }

    fn an_import_takes_the_object_over() {
        let stack = with(json!({"a": plain_scopes("c")}));
        stack.write(json!({"b": scopes("c", json!({"import": "r/c"}))})).ruled(UP).succeeds().says("1 imported").says(SKIPS);
        assert!(stack.has_object("r/c"));
        stack.write_file("service/r-d", r#"{"realm_id": "r", "client_id": "d", "default_scopes": ["email"]}"#);
        stack.ruled(&format!("import --yes --generate-code=false --protect=false {SCOPES} d r/d")).succeeds();
        stack.write(json!({"b": plain_scopes("c"), "d": plain_scopes("d")})).ruled(SETTLED).succeeds();
    }

    fn another_server_is_another_object() {
        let stack = with(under("p", json!({"url": "one"}), "a"));
        stack.write(under("q", json!({"url": "two"}), "b")).ruled(UP).succeeds().omits("schema-proxy");
        assert!(!stack.has_object("r/c"));
    }

    fn another_server_in_the_stacks_settings_is_another_object() {
        let stack = Stack::new(&["keycloak-v6.0.0", "keycloak-v6.1.0"]);
        stack.configure(&[("keycloak:url", "one")]).write(json!({"a": scopes("c", json!({"version": "6.0.0"}))})).plain(UP).succeeds();
        stack.configure(&[("keycloak:url", "two")]).write(json!({"b": scopes("c", json!({"version": "6.1.0"}))}));
        stack.ruled(UP).succeeds().says("1 deleted").omits("is moved").omits(SKIPS);
    }

    fn in_doubt_the_update_stops() {
        let stack = with(under("p", json!({"url": "one", "clientId": "ann"}), "a"));
        stack.write(under("q", json!({"url": "one", "clientId": "ben"}), "b"));
        let flag = format!("--allow identity-unknown:{}", urn(SCOPES, "a"));
        stack.ruled(UP).fails().says("nothing was changed").says("--allow identity-unknown:urn:").omits("ann");
        assert!(stack.has_object("r/c") && stack.records().len() == 1);
        stack.ruled_with(&flag, UP).succeeds();
        assert!(!stack.has_object("r/c"));
    }

    fn a_failed_create_keeps_the_old_record() {
        let stack = with(json!({"a": plain_scopes("c")}));
        stack.switch("fail-write", true).write(json!({"a": plain_scopes("d"), "b": plain_scopes("c")}));
        stack.ruled(&format!("{UP} --continue-on-error")).fails();
        assert!(stack.has_object("r/c") && stack.records().len() == 1);
    }
}
