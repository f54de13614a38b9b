//! A native package, whose shipped rules have no snapshot.

use serde_json::{Value, json};

use super::stack::{SETTLED, Stack, UP};
use super::under_pulumi;

pub(super) const AZURE: &str = "azure-native-v3.0.0";
const REFRESH: &str = "refresh --yes --skip-preview";

pub(super) fn account(location: &str) -> Value {
    let properties =
        json!({"resourceGroupName": "apps", "accountName": "logs", "location": location});
    json!({"type": "azure-native:storage:StorageAccount", "properties": properties})
}

/// A stack that an earlier release has made, under a type that this one no longer has.
fn with_an_old_type() -> Stack {
    let stack = Stack::new(&[AZURE]);
    let mut old = account("westeurope");
    old["type"] = "azure-native:storage/v20220901:StorageAccount".into();
    stack.switch("old-types", true).write(json!({"a": old})).plain(UP).succeeds();
    stack.switch("old-types", false);
    _ = std::fs::remove_dir_all(stack.path("home/schemas"));
    stack
}

under_pulumi! {
    fn an_account_is_kept_with_no_rule_of_the_users() {
        let stack = Stack::new(&[AZURE]);
        stack.write(json!({"a": account("westeurope")})).plain(UP).succeeds();
        stack.write(json!({"a": account("West Europe")})).plain("preview").succeeds().says("1 to replace");
        stack.audit("").fails().says("needless-replace").says("location");
        stack.ruled(UP).succeeds().says("2 unchanged").omits("schema-proxy");

        stack.write(json!({"b": account("West Europe")})).ruled("up --yes").succeeds().says("is moved");
        stack.write(json!({"b": account("North Europe")}));
        stack.audit("").succeeds();
        stack.ruled(UP).succeeds().says("1 replaced");
        assert_eq!(stack.object("logs")["location"], "northeurope");
    }

    fn a_generated_name_is_one_that_the_service_takes() {
        let stack = Stack::new(&[AZURE]);
        let mut unnamed = account("westeurope");
        unnamed["properties"].as_object_mut().unwrap().remove("accountName");
        stack.write(json!({"Build_Logs-of-the-whole-team": unnamed})).ruled(UP).succeeds();
        let name = stack.records()[0]["id"].as_str().unwrap().to_owned();
        assert!(name.len() == 24 && name.starts_with("buildlogsofthewh"), "{name}");
        stack.ruled(SETTLED).succeeds();
    }

    fn a_layer_with_no_snapshot_is_held_against_the_installed_plugin() {
        let stack = Stack::new(&["depot-v1.0.0"]);
        let program = |location: &str| json!({"a": super::stack::store(json!({"name": "a", "location": location}))});
        stack.switch("own-diff", true).write(program("westeurope")).plain(UP).succeeds();
        stack.write(program("West Europe"));
        stack.write_rules("depot", "[resources.'depot:*'.insensitive]\nlocation = ['case', 'spaces']\nplace = 'case'");
        stack.audit("--overlays ../rules").fails().says("needless-replace").says("this rule is not applied");
        stack.compiler("explain depot:index:Store --overlays ../rules").succeeds().says("spaces");
        stack.ruled(SETTLED).succeeds().says("this rule is not applied");
    }

    fn a_record_of_a_type_that_has_moved_is_refreshed_and_destroyed() {
        let stack = with_an_old_type();
        stack.plain(REFRESH).fails().says("not found");
        stack.ruled(REFRESH).succeeds().omits("schema-proxy");
        assert_eq!(stack.record("a")["outputs"]["name"], "logs");
        stack.ruled("destroy --yes --skip-preview").succeeds();
        assert!(!stack.has_object("logs"));
    }

    fn a_program_that_follows_a_moved_type_keeps_its_object() {
        let stack = with_an_old_type();
        stack.write(json!({"a": account("West Europe")})).ruled("up --yes").succeeds().omits("replace");
        assert_eq!(stack.record("a")["type"], "azure-native:storage:StorageAccount");
        assert!(stack.has_object("logs"));
    }
}
