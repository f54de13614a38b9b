//! Under `run`, a rename gets its alias, and what no alias can cure stops the update.

use serde_json::{Value, json};

use super::stack::{SETTLED, STORE, Stack, UP, built, store, urn};
use super::under_pulumi;
use crate::support::Ran;

const IDENTITY: &str = "resources.'depot:index:Store'.identity = ['name']";

fn named(name: &str, note: &str, options: Value) -> Value {
    let mut resource = store(json!({"name": name, "note": note}));
    resource["options"] = options;
    resource
}

fn plain(name: &str, note: &str) -> Value {
    named(name, note, json!({}))
}

fn with(resources: Value) -> Stack {
    let stack = Stack::new(&["depot-v1.0.0"]);
    stack.switch("own-diff", true).write(resources).plain(UP).succeeds();
    stack
}

under_pulumi! {
    fn a_renamed_and_edited_resource_is_one_update() {
        let protected = || json!({"protect": true});
        let stack = with(json!({"a": named("x", "one", protected())}));
        stack.write_rules("depot", IDENTITY).write(json!({"b": named("x", "two", protected())}));
        let before = stack.export("");
        stack.ruled("up").fails().says("--yes");
        stack.ruled("preview").succeeds().says("1 to update").says("is moved to").omits("to delete");
        assert_eq!(stack.export(""), before);
        stack.ruled("up --yes").succeeds().says("1 updated").omits("deleted");
        assert_eq!([&stack.object("x")["note"], &stack.object("creates")["count"]], [&json!("two"), &json!(1)]);
        stack.plain(SETTLED).succeeds();
    }

    fn a_move_that_would_ignore_an_edit_is_withdrawn() {
        let stack = with(json!({"a": plain("x", "one")}));
        stack.write_rules("depot", IDENTITY).write(json!({"b": named("x", "two", json!({"ignoreChanges": ["note"]}))}));
        stack.ruled(UP).fails().says("would then ignore what it writes for `note`");
        assert!(stack.record("a")["id"] == "x" && stack.records().len() == 1);
    }

    fn what_a_target_leaves_out_and_what_is_read_still_hold_the_object() {
        let stack = with(json!({"a": plain("x", "one")}));
        let [old, new] = ["a", "b"].map(|name| urn(STORE, name));
        stack.write_rules("depot", IDENTITY).write(json!({"b": plain("x", "one")}));
        stack.ruled(&format!("{UP} --target {old}")).fails().says("rename-deletes-object");
        stack.ruled(&format!("preview --exclude {new}")).fails().says("rename-deletes-object");
        stack.write(json!({"b": {"type": STORE, "get": {"id": "x"}}})).ruled(UP).fails().says("reads, by the same ID");
        stack.write(json!({"a": plain("x", "one"), "b": plain("x", "one")})).plain(UP).succeeds();
        stack.ruled(&format!("destroy --yes --target {old}")).fails().says("rename-deletes-object");
        assert!(stack.has_object("x") && stack.records().len() == 2);
    }

    fn with_no_rule_a_likely_rename_stops_and_a_shared_id_fails_its_delete() {
        let stack = with(json!({"a": plain("x", "one")}));
        stack.write(json!({"b": plain("x", "one")})).ruled("up --yes").fails().says("likely-rename");
        assert_eq!(stack.records().len(), 1);
        stack.write(json!({"b": plain("x", "two")}));
        stack.ruled_with("--strict", UP).fails().says("no `identity` rule tells them apart");
        for _ in 0..2 {
            stack.ruled(UP).fails().says("has the same ID").says("pulumi state delete");
            assert!(stack.has_object("x") && stack.records().len() == 2);
        }
    }

    fn a_component_of_an_inline_program_is_renamed_and_edited() {
        let stack = Stack::new(&["depot-v1.0.0"]);
        stack.switch("own-diff", true).write_rules("depot", IDENTITY).write_file("project/main.py", include_str!("component.py"));
        let mut command = stack.run_command("--engine pulumi");
        Ran::of(command.arg(built("python/bin/python")).arg("main.py")).succeeds().says("[('same', 4), ('update', 1)]");
        assert_eq!([&stack.object("table")["note"], &stack.object("creates")["count"]], [&json!("two"), &json!(3)]);
    }
}
