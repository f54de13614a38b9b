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
let bridged = Stack::new(&["gcp-v9.0.0"]);
let native = depot("autoname.name = { charset = 'a-z0-9-', min_length = 4 }");
        for (stack, token) in [(bridged, POOL), (native, STORE)] {
            let name_of = |name: &str| {
                stack.write(json!({name: {"type": token}})).ruled_with("--allow likely-rename:*", UP).succeeds();
                text(&stack.record(name)["id"])
            };
            stack.configure(&[("pulumi:autonaming.mode", "verbatim")]);
            assert_eq!(name_of("build"), "build");
            stack.write(json!({"Bad_Name": {"type": token}})).ruled("preview").fails().says("does not allow");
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
        stack.write_file("service/a", r#"{"name": "a", "size": 8, "tags": {"team": "red", "owner": "service"}}"#);
        stack.ruled("refresh --yes").succeeds();
        stack.ruled(SETTLED).succeeds();
        // Real drift beside what the service has added is still mended.
        stack.write_file("service/a", r#"{"name": "a", "size": 8, "tags": {"team": "green", "owner": "service"}}"#);
        stack.ruled("up --yes --refresh").succeeds();
        assert_eq!(stack.object("a")["tags"], json!({"team": "red", "owner": "service"}));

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
        stack.write(json!({"b": scopes("shop", json!({}))})).ruled(UP).succeeds().says("is moved");

        stack.write_rules("keycloak", &format!("[resources.'{SCOPES}']\ninsensitive.clientIt = 'case'"));
        stack.ruled("preview").succeeds().says("names `clientIt`").says("this rule is not applied");
        stack.write_rules("keycloak", &format!("[resources.'{SCOPES}']\ninsensitive.clientId = 'kase'"));
        stack.ruled("preview").fails().says("'kase'");
    }

    fn a_secret_that_an_upgrade_renames_stays_secret() {
        let stack = Stack::new(&["legacy-v1.0.0", "legacy-v2.0.0"]);
        let login = |version: &str, field: &str, secret: &str| {
            let properties = json!({"user": "ann", field: {"fn::secret": secret}, "note": "plain"});
            json!({"a": {"type": "legacy:Login", "properties": properties, "options": {"version": version}}})
        };
        stack.write(login("1.0.0", "pass", "v1:open-sesame")).plain(UP).succeeds();
        let steps = "[{ rename = 'pass', to = 'pass_phrase' }, { regex_replace = 'pass_phrase', pattern = '^v1:', with = '' }]";
        stack.write_rules("legacy", &format!("[[resources.legacy_login.upgrades]]\nwhen = {{ missing = 'pass_phrase' }}\nsteps = {steps}"));
        // The old release lacks the field, and still has to serve.
        stack.ruled("refresh --yes").succeeds().says("this rule is not applied");
        stack.write(login("2.0.0", "passPhrase", "open-sesame")).plain("preview").says("1 to replace");
        stack.ruled("up --yes --diff").succeeds().says("1 updated").omits("replace").omits("open-sesame");
        stack.ruled("refresh --yes --diff").succeeds().omits("open-sesame");
        let record = stack.record("a");
        assert!(record["outputs"]["passPhrase"].is_object() && record["outputs"]["note"] == "plain", "{record:#}");
        assert!(!stack.export("").to_string().contains("open-sesame"));
        stack.plain(SETTLED).succeeds();
    }

    fn a_reference_to_a_renamed_field_has_its_value() {
        let stack = Stack::new(&["legacy-v1.0.0", "legacy-v2.0.0"]);
        let login = |version: &str, properties| json!({"type": "legacy:Login", "properties": properties, "options": {"version": version}});
        stack.write(json!({"a": login("1.0.0", json!({"user": "ann", "pass": "phrase"}))})).plain(UP).succeeds();
        stack.write_rules("legacy", "[[resources.legacy_login.upgrades]]\nwhen = { missing = 'pass_phrase' }\nsteps = [{ rename = 'pass', to = 'pass_phrase' }]");
        stack.write(json!({
            "a": login("2.0.0", json!({"user": "ann", "passPhrase": "phrase"})),
            "b": login("2.0.0", json!({"user": "bob", "passPhrase": "${a.passPhrase}"})),
        }));
        stack.ruled("up --yes").succeeds().omits("replace");
        assert!(stack.export("--show-secrets")["deployment"]["resources"].as_array().unwrap().last().unwrap()["inputs"]["passPhrase"].to_string().contains("phrase"));
        stack.ruled(SETTLED).succeeds();
    }

    fn a_secret_keeps_its_mark_through_a_respelling() {
        let stack = depot("insensitive.note = 'case'");
        let program = |note: &str, size: u32| one_store(json!({"name": "a", "note": {"fn::secret": note}, "size": size}));
        stack.write(program("open-sesame", 1)).ruled(UP).succeeds();
        stack.write(program("OPEN-SESAME", 2)).ruled("up --yes --diff").succeeds().omits("open-sesame").omits("OPEN-SESAME");
        assert_eq!(stack.object("a")["note"]["value"], "open-sesame");
        assert!(!stack.export("").to_string().to_lowercase().contains("open-sesame"));
    }

    fn a_secret_that_a_rule_brings_back_stays_secret() {
        let stack = Stack::new(&["legacy-v1.0.0"]);
        let login = |properties| json!({"a": {"type": "legacy:Login", "properties": properties}});
        stack.write_rules("legacy", "[resources.legacy_login]\nautoname.pass = true");
        stack.write(login(json!({"user": "ann", "pass": {"fn::secret": "open-sesame"}}))).ruled(UP).succeeds();
        for note in ["one", "two"] {
            stack.write(login(json!({"user": "ann", "note": note}))).ruled("up --yes --diff").succeeds().says("1 updated").omits("open-sesame");
            assert!(!stack.export("").to_string().contains("open-sesame"));
        }

        let request = |mut properties: Value| {
            properties["privateKeyPem"] = "${key.privateKeyPem}".into();
properties["validityPeriodHours"] = 100.into();
properties["allowedUses"] = json!([]);
            json!({"key": {"type": "tls:PrivateKey", "properties": {"algorithm": "ECDSA"}}, "a": {"type": "tls:SelfSignedCert", "properties": properties}})
        };
        let stack = Stack::new(&[]);
        stack.bridge("tls-4.3.0").write_rules("tls", "resources.tls_self_signed_cert.ignore_change = [{ path = 'dns_names', when = 'removed' }]");
        stack.write(request(json!({"dnsNames": {"fn::secret": ["hidden.example"]}}))).ruled(UP).succeeds();
        stack.write(request(json!({}))).ruled("up --yes --expect-no-changes").succeeds();
        stack.write(request(json!({"earlyRenewalHours": 2}))).ruled("up --yes --diff").succeeds().says("1 updated").omits("hidden.example");
        assert!(!stack.export("").to_string().contains("hidden.example"));
    }

    fn a_generated_name_is_no_secret() {
        let stack = Stack::new(&[]);
        stack.bridge("random-3.9.0").write_rules("random", "resources.random_string.autoname.override_special = true");
        stack.write(json!({"a": {"type": "random:String", "properties": {"length": 4}}})).ruled("up --yes").succeeds();
        stack.ruled("up --yes --expect-no-changes").succeeds();
        assert!(text(&stack.record("a")["inputs"]["overrideSpecial"]).starts_with("a-"));
    }

    fn a_change_that_was_ignored_shows_once_no_rule_ignores_it() {
        for has_own_diff in [true, false] {
            let stack = depot("ignore_change = [{ path = 'size', when = { note = 'cold' } }]\nrefuse = [{ path = 'location', message = 'no' }]");
            let program = |size: u32, note: &str| one_store(json!({"name": "a", "size": size, "note": note}));
            stack.switch("own-diff", has_own_diff).write(program(10, "cold")).ruled(UP).succeeds();
            stack.write(program(5, "cold")).ruled("up --yes --expect-no-changes").succeeds();
            stack.plain("preview").succeeds().says("~size");
            stack.write(program(5, "hot")).ruled(UP).succeeds().says("~note,size");

            // The service stores another spelling, and the engine finds no change.
            stack.write(one_store(json!({"name": "a", "location": "West Europe"}))).plain(UP).succeeds();
            stack.ruled(SETTLED).succeeds();
        }
    }

    fn a_shipped_rule_that_does_not_fit_is_left_out() {
        let stack = Stack::new(&["azuredevops-v3.9.0"]);
        stack.write_rules("azuredevops", "resources.azuredevops_variable_group.service_raises.'key_vault.search_depth' = true");
        let properties = json!({"name": "g", "variables": [], "keyVault": {"name": "vault", "searchDepth": 5}});
        stack.write(json!({"g": {"type": "azuredevops:VariableGroup", "properties": properties}})).ruled(UP).succeeds().says("(shipped)");
        stack.write_file("service/g", r#"{"name": "g", "key_vault": [{"name": "vault", "search_depth": 50}]}"#);
        stack.ruled("refresh --yes").succeeds();
        stack.ruled(SETTLED).succeeds();

        // The other shipped rules still hold.
        let group = |names: [&str; 2]| {
            let properties = json!({"name": "g", "variables": names.map(|name| json!({"name": name}))});
            json!({"g": {"type": "azuredevops:VariableGroup", "properties": properties}})
        };
        stack.write(group(["a", "b"])).ruled(UP).succeeds();
        stack.write(group(["b", "a"])).plain("preview").succeeds().says("1 to update");
        stack.ruled(SETTLED).succeeds();
    }

    fn a_half_created_object_is_recorded() {
        let stack = depot("identity = ['name']\nguard_deletes = true");
        stack.switch("fail-half-way", true).write(one_store(json!({"name": "a"}))).ruled(UP).fails().says("never became ready");
        assert_eq!(stack.record("a")["initErrors"], json!(["it never became ready"]));
    }
}
