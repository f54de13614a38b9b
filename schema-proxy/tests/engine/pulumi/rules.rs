//! Each rule in front of a plugin, and what must come through it whole.

use serde_json::{Value, json};

use super::stack::{SCOPES, SETTLED, STORE, Stack, UP, scopes, store, urn};
use super::under_pulumi;

const POOL: &str = "gcp:iam/workloadIdentityPool:WorkloadIdentityPool";

fn depot(rules: &str) -> Stack {
    let stack = Stack::new(&["depot-v1.0.0"]);
    stack.switch("own-diff", true).write_rules("depot", &format!("[resources.'{STORE}']\n{rules}"));
    stack
}

fn one_store(properties: Value) -> Value {
    json!({"a": store(properties)})
}

fn text(value: &Value) -> String {
    value.as_str().unwrap().to_owned()
}

under_pulumi! {
    fn a_package_of_another_name_gets_its_providers_rules() {
        let stack = Stack::new(&["gcp-v9.0.0"]);
        stack.write(json!({"ci": {"type": POOL}})).ruled("up --yes").succeeds();
        let first = stack.record("ci");
        assert!(text(&first["id"]).starts_with("ci-"));
        assert_eq!(first["inputs"]["__defaults"], json!(["workloadIdentityPoolId"]));
        stack.ruled(SETTLED).succeeds();
        stack.ruled(&format!("{UP} --replace {}", urn(POOL, "ci"))).succeeds();
        assert!(!stack.has_object(&text(&first["id"])) && stack.has_object(&text(&stack.record("ci")["id"])));

        stack.plain("package get-schema gcp").succeeds().says("requiredInputs");
        stack.ruled("package get-schema gcp").succeeds().omits("requiredInputs");
        stack.write(json!({"a-name-that-is-far-too-long-for-it": {"type": POOL}})).ruled("preview").fails().says("cut the logical name");
    }

    fn the_stacks_settings_for_names_are_obeyed() {
        let (bridged, native) = (Stack::new(&["gcp-v9.0.0"]), depot("autoname.name = { charset = 'a-z0-9-', min_length = 4 }"));
        for (stack, token) in [(bridged, POOL), (native, STORE)] {
            let name_of = |name: &str| {
                stack.write(json!({name: {"type": token}})).ruled(UP).succeeds();
                text(&stack.record(name)["id"])
            };
            stack.configure(&[("pulumi:autonaming.mode", "verbatim")]);
            assert_eq!(name_of("build"), "build");
            stack.write(json!({"Bad_Name": {"type": token}})).ruled("preview").fails().says("which the rule does not allow");
            stack.configure(&[("pulumi:autonaming.mode", "disabled")]);
            stack.write(json!({"other": {"type": token}})).ruled("preview").fails().says("switched automatic names off");
            stack.plain("config rm pulumi:autonaming").succeeds();
            stack.configure(&[("pulumi:autonaming.pattern", "${stack}-${name}")]);
            assert_eq!(name_of("test"), "dev-test");
            assert!(name_of("Bad_Name").starts_with("dev-bad-name-"));
        }
    }

    fn a_name_that_the_user_once_wrote_stays() {
        let stack = depot("autoname.name = true");
        stack.write(one_store(json!({"name": "mine"}))).plain(UP).succeeds();
        stack.write(one_store(json!({}))).ruled(SETTLED).succeeds();
    }

    fn a_refusal_stops_an_update_but_neither_a_refresh_nor_a_replacement() {
        let stack = depot(
            "refuse = [{ path = 'size', when = 'decreases', message = 'it cannot shrink' }, { when = { note = 'x' }, message = 'no x' }]",
        );
        stack.write(one_store(json!({"name": "a", "note": "x"}))).ruled("preview").fails().says("no x");
        stack.write(one_store(json!({"name": "a", "size": 5}))).ruled(UP).succeeds();
        stack.write(one_store(json!({"name": "a", "size": 4}))).ruled(UP).fails().says("it cannot shrink");
        stack.write_file("service/a", r#"{"name": "a", "size": 9}"#).ruled("refresh --yes").succeeds();
        stack.write(one_store(json!({"name": "b", "size": 4}))).ruled(UP).succeeds().says("1 replaced");
    }

    fn what_the_service_did_is_kept_and_what_the_user_takes_back_shows() {
        let stack = depot("service_adds.tags = { key = { matches = '^own' } }\nservice_raises.size = true");
        let program = |size: u32, team: &str| one_store(json!({"name": "a", "size": size, "tags": {"team": team}}));
        stack.write(program(5, "red")).ruled(UP).succeeds();
        let mut state = stack.export("");
        let outputs = &mut state["deployment"]["resources"][2]["outputs"];
        (outputs["size"], outputs["tags"]["owner"]) = (8.into(), "service".into());
        stack.write_file("state.json", &state.to_string()).plain("stack import --file ../state.json").succeeds();

        stack.write(program(4, "red")).ruled("preview").says("1 to update");
        stack.write(program(6, "red")).ruled(SETTLED).succeeds();
        stack.write(program(5, "blue")).ruled(UP).succeeds().says("1 updated");
        assert_eq!(stack.object("a"), json!({"name": "a", "size": 8, "tags": {"team": "blue", "owner": "service"}}));
    }

    fn a_rule_in_tokens_leaves_the_others_in_place() {
        let stack = Stack::new(&["keycloak-v6.0.0"]);
        stack.write_rules("keycloak", &format!("[resources.'{SCOPES}']\ninsensitive.clientId = 'case'\n[resources.'keycloak:index/gone:Gone']"));
        stack.write(json!({"a": scopes("shop", json!({}))})).plain(UP).succeeds();
        let ran = stack.write(json!({"a": scopes("SHOP", json!({}))})).ruled("up --yes --expect-no-changes").succeeds();
        assert_eq!(ran.text.matches("provider.toml:4").count(), 1, "{}", ran.text);
        stack.write(json!({"b": scopes("shop", json!({}))})).ruled(UP).succeeds().says("skips a delete");

        stack.write_rules("keycloak", &format!("[resources.'{SCOPES}']\ninsensitive.clientIt = 'case'"));
        stack.ruled("preview").fails().says("insensitive.clientIt").says("unknown-field");
    }

    fn a_secret_that_an_upgrade_renames_stays_secret() {
        let stack = Stack::new(&["legacy-v1.0.0", "legacy-v2.0.0"]);
        let login = |version: &str, field: &str| {
            let properties = json!({"user": "ann", field: {"fn::secret": "open-sesame"}, "note": "plain"});
            json!({"a": {"type": "legacy:Login", "properties": properties, "options": {"version": version}}})
        };
        stack.write(login("1.0.0", "pass")).plain(UP).succeeds();
        stack.write_rules("legacy", "[[resources.legacy_login.upgrades]]\nsteps = [{ rename = 'pass', to = 'pass_phrase' }]");
        stack.write(login("2.0.0", "passPhrase")).plain("preview").says("1 to replace");
        stack.ruled("up --yes --diff --expect-no-changes").succeeds().omits("open-sesame");
        stack.ruled("refresh --yes --diff").succeeds().omits("open-sesame");
        let record = stack.record("a");
        assert!(record["outputs"]["passPhrase"].is_object() && record["outputs"]["note"] == "plain", "{record:#}");
        assert!(!stack.export("").to_string().contains("open-sesame"));
        stack.plain(SETTLED).succeeds();
    }

    fn a_secret_keeps_its_mark_through_a_respelling() {
        let stack = depot("insensitive.note = 'case'");
        let program = |note: &str, size: u32| one_store(json!({"name": "a", "note": {"fn::secret": note}, "size": size}));
        stack.write(program("open-sesame", 1)).ruled(UP).succeeds();
        stack.write(program("OPEN-SESAME", 2)).ruled("up --yes --diff").succeeds().omits("open-sesame").omits("OPEN-SESAME");
        assert_eq!(stack.object("a")["note"]["value"], "open-sesame");
        assert!(!stack.export("").to_string().to_lowercase().contains("open-sesame"));
    }

    fn a_half_created_object_is_recorded() {
        let stack = depot("identity = ['name']\nguard_deletes = true");
        stack.switch("fail-half-way", true).write(one_store(json!({"name": "a"}))).ruled(UP).fails().says("never became ready");
        assert_eq!(stack.record("a")["initErrors"], json!(["it never became ready"]));
    }
}
