//! What `audit` says of a preview is held against what `up` then does, and each cure is pasted.

use serde_json::{Value, json};

use super::founding::{real_keycloak, real_scopes};
use super::stack::{SCOPES, STORE, Stack, UP, scopes, store, urn};
use super::under_pulumi;
use crate::services::Realm;
use crate::support::Ran;

const HITS: &str = "error[rename-deletes-object]";

fn plain_scopes(client: &str) -> Value {
    scopes(client, json!({}))
}

fn with(resources: Value) -> Stack {
    let stack = Stack::new(&["keycloak-v6.0.0", "depot-v1.0.0"]);
    stack.switch("own-diff", true).write(resources).plain(UP).succeeds();
    stack
}

fn audit_with(stack: &Stack, flags: &str) -> Ran {
    stack.save_preview(&format!("--show-sames --show-replacement-steps {flags}"));
    stack.compiler("audit ../preview.json --deny-warnings --allow skipped:*depot*")
}

fn audit(stack: &Stack) -> Ran {
    audit_with(stack, "")
}

/// The line of a cure that starts with this option, as YAML reads it.
fn pasted(ran: &Ran, option: &str) -> Value {
    let line = ran
        .text
        .lines()
        .find_map(|line| line.trim().strip_prefix(&format!("{option}: ")))
        .expect(&ran.text);
    json!({option: serde_json::from_str::<Value>(line).unwrap()})
}

fn run_commands(stack: &Stack, ran: &Ran) {
    let commands: Vec<_> =
        ran.text.lines().map(str::trim).filter(|line| line.starts_with("pulumi state")).collect();
    assert!(!commands.is_empty(), "{}", ran.text);
    commands.iter().for_each(|line| {
        _ = Ran::of(stack.program("sh").args(["-c", &format!("{line} --yes")])).succeeds()
    });
}

/// The audit passes, and so does the update, after which the service has these clients' scopes.
#[track_caller]
fn is_cured(stack: &Stack, clients: &[&str]) {
    audit(stack).succeeds();
    stack.plain(UP).succeeds();
    assert!(clients.iter().all(|client| stack.has_object(&format!("r/{client}"))));
}

#[track_caller]
fn loses_the_object(stack: &Stack) {
    stack.plain(UP).succeeds();
    assert!(!stack.has_object("r/c"));
}

fn dependent_on(name: &str) -> Value {
    scopes("other", json!({"dependsOn": [format!("${{{name}}}")]}))
}

under_pulumi! {
    fn an_installed_plugin_is_asked_for_its_mapping() {
        let stack = real_keycloak();
        let realm = Realm::with_clients(&["shop"]);
        let real_scopes = |client: &str| real_scopes(&realm.name, &realm.id_of(client));
        stack.write(json!({"a": real_scopes("shop")})).plain(UP).succeeds();
        stack.write_file("old.json", &stack.export("--show-secrets").to_string());
        audit(stack.write(json!({"b": real_scopes("shop")}))).fails().says(HITS).says("the same `clientId`, `realmId`");
        let token = real_scopes("")["type"].as_str().unwrap().to_owned();
        stack.compiler(&format!("explain {token} realmId")).succeeds().says("realmId: string, required").says("guard_deletes = true");
        let overlays = concat!(env!("CARGO_MANIFEST_DIR"), "/../overlays/keycloak");
        stack.compiler(&format!("plan {overlays} --state ../old.json --desired ../old.json")).succeeds().says(&format!("same {token} a"));

        // It would download a release that it lacks.
        std::fs::remove_dir_all(stack.path("home/dynamic_tf_plugins")).unwrap();
        stack.compiler("audit ../preview.json").succeeds().says("pulumi package get-mapping terraform keycloak");
    }

    fn a_mapping_may_come_from_a_file() {
        let stack = with(json!({"a": plain_scopes("c")}));
        let mapping = stack.program("pulumi").args(["package", "get-mapping", "terraform", "keycloak"]).output().unwrap().stdout;
        stack.write_file("mapping.json", str::from_utf8(&mapping).unwrap()).write(json!({"b": plain_scopes("c")})).save_preview("--show-sames");
        std::fs::remove_dir_all(stack.path("home/plugins")).unwrap();
        stack.compiler("audit ../preview.json --mapping ../mapping.json").fails().says(HITS);
    }

    fn an_alias_cures_a_rename_beside_dependents_and_other_aliases() {
        let stack = with(json!({"a": plain_scopes("c"), "user": dependent_on("a")}));
        let earlier = urn(SCOPES, "long-gone");
        let found = audit(stack.write(json!({"b": scopes("c", json!({"aliases": [earlier]})), "user": dependent_on("b")}))).fails().says(HITS);
        let aliases = json!({"aliases": [earlier, pasted(&found, "aliases")["aliases"][0]]});
        is_cured(stack.write(json!({"b": scopes("c", aliases), "user": dependent_on("b")})), &["c"]);
    }

    fn an_alias_takes_the_place_of_an_import() {
        let stack = with(json!({"a": plain_scopes("c")}));
        let found = audit(stack.write(json!({"b": scopes("c", json!({"import": "r/c"}))}))).fails().says("remove its option `import`");
        is_cured(stack.write(json!({"b": scopes("c", pasted(&found, "aliases"))})), &["c"]);
    }

    fn an_alias_cures_a_rename_under_target() {
        let stack = with(json!({"a": plain_scopes("c")}));
        let [old, new] = ["a", "b"].map(|name| format!("--target {}", urn(SCOPES, name)));
        stack.write(json!({"b": plain_scopes("c")}));
        // The create is left out, so the delete hits nothing that the stack will have.
        audit_with(&stack, &old).succeeds();
        let found = audit_with(&stack, &new).fails().says("only `--target` keeps it");
        stack.write(json!({"b": scopes("c", pasted(&found, "aliases"))}));
        audit_with(&stack, &new).succeeds();
        stack.plain(&format!("{UP} {new}")).succeeds();
        is_cured(&stack, &["c"]);
    }

    fn a_record_is_let_go_of_with_and_without_dependents() {
        let stack = with(json!({"a": plain_scopes("c"), "b": plain_scopes("c")}));
        run_commands(&stack, &audit(stack.write(json!({"b": plain_scopes("c")}))).fails().says(HITS));
        is_cured(&stack, &["c"]);

        let before = |options| json!({"a": scopes("c", options), "b": plain_scopes("c"), "user": dependent_on("a")});
        let after = json!({"b": plain_scopes("c"), "user": dependent_on("b")});
        stack.write(before(json!({}))).plain(UP).succeeds();
        let found = audit(stack.write(after.clone())).fails().omits("state delete");
        stack.write(before(pasted(&found, "retainOnDelete"))).plain(UP).succeeds();
        is_cured(stack.write(after), &["c", "other"]);
    }

    fn names_that_swap_are_moved_in_the_state() {
        let stack = with(json!({"a": plain_scopes("c"), "b": plain_scopes("d"), "user": dependent_on("a")}));
        let found = audit(stack.write(json!({"a": plain_scopes("d"), "b": plain_scopes("c"), "user": dependent_on("b")}))).fails();
        run_commands(&stack, &found);
        is_cured(&stack, &["c", "d"]);
    }

    fn a_name_that_an_alias_has_taken_is_moved_in_the_state() {
        let stack = with(json!({"a": plain_scopes("c"), "b": plain_scopes("d")}));
        let found = audit(stack.write(json!({"new": scopes("c", json!({"aliases": [urn(SCOPES, "b")]}))}))).fails();
        run_commands(&stack, &found);
        is_cured(&stack, &["c"]);
        assert!(!stack.has_object("r/d"));
    }

    fn a_replacement_is_cured_by_deleting_first() {
        let stack = with(json!({"a": plain_scopes("c")}));
        let replace = format!("--replace {}", urn(SCOPES, "a"));
        audit_with(&stack, &replace).fails().says("`deleteBeforeReplace: true`");
        stack.write(json!({"a": scopes("c", json!({"deleteBeforeReplace": true}))}));
        audit_with(&stack, &replace).succeeds();
        stack.plain(&format!("{UP} {replace}")).succeeds();
        assert!(stack.has_object("r/c"));
    }

    fn a_needless_replacement_is_cured_by_ignoring_it() {
        let stack = with(json!({"a": store(json!({"name": "a", "location": "westeurope"}))}));
        stack.write_file("schema.json", &stack.plain("package get-schema depot").succeeds().text);
        stack.compiler("import ../schema.json --into ../depot --release 1.0.0").succeeds();
        stack.write_file("depot/rules.toml", &format!("[resources.'{STORE}']\ninsensitive.location = ['case', 'spaces']"));
        let mut respelled = store(json!({"name": "a", "location": "West Europe"}));
        stack.write(json!({"a": respelled})).save_preview("--show-sames --show-replacement-steps");
        respelled["options"] = pasted(&stack.compiler("audit ../depot ../preview.json").fails().says("needless-replace"), "ignoreChanges");
        stack.write(json!({"a": respelled})).plain("preview --expect-no-changes").succeeds();
    }

    fn a_pending_delete_is_found_and_taken_out() {
        let stack = with(json!({"a": plain_scopes("c")}));
        stack.switch("fail-delete", true).write(json!({"a": plain_scopes("d")})).plain(UP).fails();
        audit(stack.switch("fail-delete", false).write(json!({"a": plain_scopes("c")}))).fails().says("once replaced").says("`\"delete\": true`");
        stack.save_preview("--show-sames");
        stack.compiler("audit ../preview.json --deny-warnings").fails().says("--show-replacement-steps");

let whole = stack.export("");
let mut edited = stack.export("");
        edited["deployment"]["resources"].as_array_mut().unwrap().retain(|record| record["delete"] != true);
        stack.write_file("state.json", &edited.to_string()).plain("stack import --file ../state.json").succeeds();
        is_cured(&stack, &["c"]);
        stack.write_file("state.json", &whole.to_string()).plain("stack import --file ../state.json").succeeds();
        loses_the_object(&stack);
    }

    fn a_provider_that_is_updated_in_place_deletes_with_its_new_settings() {
        let program = |url: &str, name: &str| {
            json!({"p": {"type": "pulumi:providers:keycloak", "properties": {"url": url}}, name: scopes("c", json!({"provider": "${p}"}))})
        };
        let stack = with(program("one", "a"));
        audit(stack.write(program("two", "b"))).fails().says(HITS);
        loses_the_object(&stack);
    }

    fn a_twin_under_hidden_settings_is_not_passed() {
        let provider = json!({"type": "pulumi:providers:keycloak", "properties": {"url": "one"}});
        let stack = with(json!({"a": plain_scopes("c"), "p": provider, "b": scopes("c", json!({"provider": "${p}"}))}));
        audit(stack.write(json!({"a": plain_scopes("c")}))).fails().says("warning[identity-unknown]");
        loses_the_object(&stack);
    }

    fn a_delete_of_what_is_read_is_found() {
        let stack = with(json!({"a": plain_scopes("c")}));
        let found = audit(stack.write(json!({"b": {"type": SCOPES, "get": {"id": "r/c"}}}))).fails().says("reads, by the same ID");
        run_commands(&stack, &found);
        is_cured(&stack, &["c"]);
    }

    fn a_delete_that_runs_first_or_is_never_sent_is_no_finding() {
        let parent = |location: &str| {
            let mut resource = store(json!({"name": "g", "location": location}));
            resource["options"] = json!({"deleteBeforeReplace": true});
            resource
        };
        let child = json!({"type": SCOPES, "properties": {"realmId": "r", "clientId": "${g.name}", "defaultScopes": ["email"]}});
        let stack = with(json!({"g": parent("north"), "a": child}));
        is_cured(stack.write(json!({"g": parent("south"), "b": child})), &["g"]);

        let stack = with(json!({"g": parent("north"), "a": scopes("c", json!({"deletedWith": "${g}", "dependsOn": ["${g}"]})), "kept": scopes("d", json!({"retainOnDelete": true}))}));
        is_cured(stack.write(json!({"b": plain_scopes("c"), "again": plain_scopes("d")})), &["c", "d"]);
    }

    fn a_preview_that_fails_does_not_pass() {
        let stack = with(json!({"a": plain_scopes("c")}));
        audit(stack.write(json!({"a": {"type": SCOPES}}))).fails().says("failed part-way");
    }
}
