//! The five founding cases: the damage plainly, none through `run`, and a real change of the same
//! field.

use serde_json::{Value, json};

use super::stack::{SETTLED, Stack, UP, store};
use super::under_pulumi;
use crate::google;
use crate::mock::Mock;
use crate::services::Realm;
use crate::stuck_keycloak::SCOPES;

/// The real provider, on the real server.
pub(super) fn real_keycloak() -> Stack {
    let stack = Stack::new(&[]);
    stack.bridge("keycloak-5.7.0").log_in("keycloak", &Realm::login());
    stack
}

pub(super) fn real_scopes(realm: &str, client: &str) -> Value {
    let properties = json!({"realmId": realm, "clientId": client, "defaultScopes": SCOPES});
    json!({"type": "keycloak:index/openidClientDefaultScopes:OpenidClientDefaultScopes", "properties": properties})
}

const OLD: &str = "tls-3.1.0";

/// The program for a release. In 4.0.4 the subject has another name and shape.
fn certificates(release: &str, key: &str, renewal: u32) -> Value {
    let key_of = |name: &str| format!("${{{name}.privateKeyPem}}");
    let mut root = json!({"privateKeyPem": key_of(key), "validityPeriodHours": 1000, "allowedUses": ["cert_signing"], "isCaCertificate": true});
    root["earlyRenewalHours"] = renewal.into();
    let mut request = json!({"privateKeyPem": key_of("key")});
    let mut leaf = json!({
        "caPrivateKeyPem": key_of(key), "caCertPem": "${root.certPem}", "certRequestPem": "${request.certRequestPem}",
        "validityPeriodHours": 1000, "allowedUses": ["server_auth"],
    });
    for (properties, name) in [(&mut root, "root"), (&mut request, "leaf")] {
        match release {
            "tls-4.0.4" => properties["subject"] = json!({"commonName": name}),
            _ => properties["subjects"] = json!([{"commonName": name}]),
        }
        if release == OLD {
            properties["keyAlgorithm"] = "ECDSA".into();
        }
    }
    if release == OLD {
        leaf["caKeyAlgorithm"] = "ECDSA".into();
    }
    let key = json!({"type": "tls:PrivateKey", "properties": {"algorithm": "ECDSA"}});
    json!({
        "key": key, "other": key, "root": {"type": "tls:SelfSignedCert", "properties": root},
        "request": {"type": "tls:CertRequest", "properties": request}, "leaf": {"type": "tls:LocallySignedCert", "properties": leaf},
    })
}

fn keeps_certificates(release: &str) {
    let stack = Stack::new(&[]);
    let products = || {
        let records = stack.records();
        let of = |name: &str, field: &str| {
            records.iter().find(|each| each["urn"].as_str().unwrap().ends_with(name)).unwrap()["outputs"][field].clone()
        };
        [of("::root", "certPem"), of("::request", "certRequestPem"), of("::leaf", "certPem")]
    };
    stack.bridge(OLD).write(certificates(OLD, "key", 0)).plain(UP).succeeds();
    let before = products();
    // The old release stores digests itself, and must go on getting them.
    stack.ruled(SETTLED).succeeds();
    stack
        .write(certificates(OLD, "key", 1))
        .ruled("preview")
        .succeeds()
        .says("1 to update")
        .omits("replace");

    stack
        .bridge(release)
        .write(certificates(release, "key", 0))
        .plain("preview")
        .succeeds()
        .says("root replace")
        .says("request replace");
    // Two records have outputs that the upgrades change.
    stack.ruled("preview").succeeds().says("2 to update").omits("replace");
    stack.write(certificates(release, "other", 0)).ruled("preview").succeeds().says("2 to replace");
    stack.write(certificates(release, "key", 0)).ruled(UP).succeeds().omits("replace");
    stack.ruled(SETTLED).succeeds();
    stack
        .write(certificates(release, "key", 24))
        .ruled(UP)
        .succeeds()
        .says("1 updated")
        .omits("replace");
    stack.ruled("refresh --yes --skip-preview").succeeds();
    stack.ruled(SETTLED).succeeds();
    assert_eq!(products(), before);
    assert!(!stack.export("").to_string().contains("PRIVATE KEY"));

    // The plain provider now only writes the texts in place of their digests.
    stack.plain(UP).succeeds().omits("replace");
    stack.plain(SETTLED).succeeds();
    assert_eq!(products(), before);
}

fn keeps_the_location(has_own_diff: bool) {
    let stack = Stack::new(&["depot-v1.0.0"]);
    let program = |location: &str, note: &str| {
        let mut resource = store(json!({"name": "a", "location": location, "note": note}));
        resource["options"] = json!({"replaceOnChanges": if has_own_diff { json!([]) } else { json!(["location"]) }, "deleteBeforeReplace": true});
        json!({"a": resource})
    };
    stack
        .switch("own-diff", has_own_diff)
        .write_rules("depot", "[resources.'depot:*'.insensitive]\nlocation = ['case', 'spaces']");
    stack.write(program("westeurope", "one")).plain(UP).succeeds();
    stack.write(program("West Europe", "one")).plain("preview").succeeds().says("1 to replace");
    stack.ruled(UP).succeeds().says("2 unchanged").omits("schema-proxy");
    // Now the inputs that are stored have the other spelling.
    stack.write(program("westeurope", "one")).ruled(SETTLED).succeeds();
    stack.write(program("WEST EUROPE", "two")).ruled(UP).succeeds().says("1 updated");
    assert_eq!(stack.object("a"), json!({"name": "a", "location": "westeurope", "note": "two"}));
    stack.write(program("North Europe", "two")).ruled(UP).succeeds().says("1 replaced");
    assert_eq!(stack.object("a")["location"], "North Europe");
}

under_pulumi! {
    fn a_rename_keeps_the_scopes() {
        let stack = real_keycloak();
        let realm = Realm::with_clients(&["shop", "till", "desk"]);
        let real_scopes = |client: &str| real_scopes(&realm.name, &realm.id_of(client));
        stack.write(json!({"a": real_scopes("shop")})).plain(UP).succeeds();
        stack.write(json!({"b": real_scopes("shop")})).plain(UP).succeeds();
        assert_eq!(realm.count_of_scopes("shop"), 0);

        stack.write(json!({"c": real_scopes("till")})).ruled(UP).succeeds().omits("schema-proxy");
        stack.write(json!({"d": real_scopes("till")})).ruled("up --yes").succeeds().says("is moved");
        assert_eq!(realm.count_of_scopes("till"), 3);
        stack.plain(SETTLED).succeeds();
        stack.write(json!({"e": real_scopes("desk")})).ruled(UP).succeeds().omits("schema-proxy");
        assert_eq!(["till", "desk"].map(|client| realm.count_of_scopes(client)), [0, 3]);
    }

    fn up_destroy_up_succeeds_with_a_generated_id() {
        let stack = Stack::new(&[]);
        let mock = Mock::new(google::route);
        let endpoint = format!("http://{}/v1/", mock.address());
        stack.bridge("google-7.33.0");
        stack.configure(&[("google:project", "p"), ("google:accessToken", "token"), ("google:iamBetaCustomEndpoint", &endpoint)]);
        let pool = |properties| json!({"Build_Agents": {"type": "google:IamWorkloadIdentityPool", "properties": properties}});
        let id = || stack.record("Build_Agents")["inputs"]["workloadIdentityPoolId"].as_str().unwrap().to_owned();
        stack.write(pool(json!({"workloadIdentityPoolId": "fixed"}))).plain(UP).succeeds();
        stack.plain("destroy --yes --skip-preview").succeeds();
        stack.plain(UP).fails().says("Error 409");

        stack.write(pool(json!({}))).ruled(UP).succeeds().omits("schema-proxy");
        let first = id();
        stack.ruled("destroy --yes --skip-preview").succeeds();
        stack.ruled(UP).succeeds();
        let second = id();
        assert!(first != second && second.starts_with("build-agents-"), "{first}, {second}");
        stack.write(pool(json!({"description": "CI"}))).ruled(UP).succeeds().says("1 updated");
        assert_eq!(mock.state()[&second]["description"], "CI");
        stack.write(pool(json!({"description": "CI", "workloadIdentityPoolId": "another"}))).ruled("preview").says("1 to replace");
        // Leaving takes writing the name down. The plain run has no part in the proxy's copy of the schema.
        stack.write(pool(json!({"description": "CI"}))).plain("preview").says("Missing required property");
        stack.write(pool(json!({"description": "CI", "workloadIdentityPoolId": second}))).plain(SETTLED).succeeds();
    }

    fn a_location_is_kept_where_the_provider_has_a_diff() {
        keeps_the_location(true);
    }

    fn a_location_is_kept_where_the_engine_compares() {
        keeps_the_location(false);
    }

    fn certificates_of_3_1_0_are_kept_by_4_0_4() {
        keeps_certificates("tls-4.0.4");
    }

    fn certificates_of_3_1_0_are_kept_by_4_3_0() {
        keeps_certificates("tls-4.3.0");
    }

    fn a_default_is_not_what_the_user_wrote() {
        let stack = Stack::new(&["azuredevops-v3.9.0"]);
        let group = |variable| {
            let properties = json!({"name": "g", "variables": [variable], "keyVault": {"name": "vault"}});
            json!({"g": {"type": "azuredevops:VariableGroup", "properties": properties}})
        };
        stack.write(group(json!({"name": "token"}))).plain(UP).fails().says("cannot have a value");
        stack.ruled(UP).succeeds().omits("schema-proxy");
        assert_eq!(stack.object("g")["key_vault"][0]["search_depth"], 20);
        stack.ruled(SETTLED).succeeds();
        stack.plain(SETTLED).succeeds();
        stack.write(group(json!({"name": "other", "value": ""}))).ruled(UP).fails().says("cannot have a value");
    }
}
