//! Plugins that `wrap --plugin` has made, under an engine with no `run`.

use std::fs;

use serde_json::json;

use super::native::{AZURE, account};
use super::stack::{SETTLED, Stack, UP, built, scopes, store};
use super::under_pulumi;
use crate::support::{Ran, example, own_platform, proxy_program};

const KEYCLOAK: &str = "keycloak-v6.0.0";

/// Installs the package in the place of the plain plugin, as its users would.
fn wrap(stack: &Stack, plugin: &str, options: &str) -> Ran {
    let mut command = stack.program(proxy_program());
    command.args(["wrap", "--into", "../out", "--plugin"]);
    command.arg(stack.path(&format!("home/plugins/resource-{plugin}")));
    let ran = Ran::of(command.args(options.split_whitespace())).succeeds();
    let (name, version) = plugin.rsplit_once("-v").unwrap();
    let file =
        format!("../out/pulumi-resource-{plugin}-{}.tar.gz", own_platform().replace('_', "-"));
    stack
        .plain(&format!("plugin install resource {name} {version} --reinstall --file {file}"))
        .succeeds();
    ran
}

fn wrapped(plugins: &[&str]) -> Stack {
    let stack = Stack::new(plugins);
    plugins.iter().for_each(|plugin| _ = wrap(&stack, plugin, "").omits("warning"));
    stack
}

under_pulumi! {
    fn a_rename_keeps_the_scopes() {
        let stack = wrapped(&[KEYCLOAK]);
        stack.write(json!({"a": scopes("shop", json!({}))})).plain(UP).succeeds();
        stack.write(json!({"b": scopes("shop", json!({}))})).plain(UP).succeeds().says("skips a delete");
        assert!(stack.has_object("r/shop"));
        // `run` can still stand in front of it.
        stack.write(json!({"c": scopes("shop", json!({}))})).ruled("up --yes").succeeds().says("is moved");
        stack.write(json!({"d": scopes("till", json!({}))})).plain(UP).succeeds();
        assert_eq!(["r/shop", "r/till"].map(|id| stack.has_object(id)), [false, true]);
        stack.plain("destroy --yes --skip-preview").succeeds();
        assert!(!stack.has_object("r/till") && stack.processes().is_empty());
    }

    fn a_rename_beside_an_upgrade_keeps_them_too() {
        let stack = wrapped(&[KEYCLOAK, "keycloak-v6.1.0"]);
        stack.write(json!({"a": scopes("shop", json!({"version": "6.0.0"}))})).plain(UP).succeeds();
        stack.write(json!({"b": scopes("shop", json!({"version": "6.1.0"}))})).plain(UP).succeeds();
        assert!(stack.has_object("r/shop"));
    }

    fn a_python_program_on_its_schema_leaves_the_pools_id_out() {
        let stack = wrapped(&["gcp-v9.0.0"]);
        Ran::of(stack.program(built("stand-ins/plugin")).args(["../out/schema.json", "../sdk"])).succeeds();
        // An installer would write this.
        stack.write_file("sdk/pulumi_gcp-9.0.0.dist-info/METADATA", "Name: pulumi_gcp\nVersion: 9.0.0\n");
        let program = concat!(env!("CARGO_MANIFEST_DIR"), "/engines/pulumi/pool.py");
        let mut python = stack.program(built("python/bin/python"));
        Ran::of(python.args([program, "../sdk"])).succeeds().says("pool: agents-");

        let pool = json!({"agents": {"type": "gcp:iam:WorkloadIdentityPool"}});
        let id = || stack.record("agents")["id"].clone();
        stack.write(pool).plain(UP).succeeds();
        let first = id();
        stack.plain(SETTLED).succeeds();
        stack.plain("destroy --yes --skip-preview").succeeds();
        stack.plain(UP).succeeds();
        assert_ne!(id(), first);
    }

    fn a_location_is_kept_by_a_plugin_that_finds_its_own_files() {
        let stack = wrapped(&[AZURE]);
        stack.write(json!({"a": account("westeurope")})).plain(UP).succeeds();
        stack.write(json!({"a": account("West Europe")})).plain(SETTLED).succeeds().omits("schema-proxy");
        stack.write(json!({"a": account("North Europe")})).plain(UP).succeeds().says("1 replaced");

        let whereabouts = stack.object("whereabouts");
        let own_place = format!("/resource-{AZURE}/pulumi-resource-azure-native");
        assert!(whereabouts["program"].as_str().unwrap().ends_with(&own_place), "{whereabouts}");
        assert_eq!(whereabouts["told"], whereabouts["folder"]);
    }

    fn a_default_is_not_what_the_user_wrote() {
        let stack = wrapped(&["azuredevops-v3.9.0"]);
        let properties = json!({"name": "g", "variables": [{"name": "token"}], "keyVault": {"name": "vault"}});
        stack.write(json!({"g": {"type": "azuredevops:VariableGroup", "properties": properties}}));
        stack.plain(UP).succeeds().omits("schema-proxy");
        stack.plain(SETTLED).succeeds();
    }

    fn a_proxy_with_tables_of_its_own_serves_pulumi_too() {
        let stack = Stack::new(&[AZURE]);
        wrap(&stack, AZURE, &format!("--proxy {}", example("empty_tables").display()));
        // They take the place of the shipped rules.
        stack.write(json!({"a": account("westeurope")})).plain(UP).succeeds();
        stack.write(json!({"a": account("West Europe")})).plain("preview").succeeds().says("1 to replace");
    }

    fn a_package_has_its_own_rules_and_no_others() {
        let stack = Stack::new(&["depot-v1.0.0"]);
        let refusal = |options: &[&str]| {
            let mut command = stack.program(proxy_program());
            command.args(["wrap", "--into", "../out", "--plugin", "../home/plugins/resource-depot-v1.0.0"]);
            let ran = Ran::of(command.args(options)).fails();
            assert!(!stack.path("out").exists());
            ran
        };
        refusal(&[]).says("no overlay is for `depot`");
        stack.write_rules("tls", "resources.tls_private_key.insensitive.algorithm = 'case'");
        refusal(&["--overlays", "../rules"]).says("no folder in `--overlays` is for `depot`");
        stack.write_rules("depot", "[resources.'depot:*'.insensitive]\nlocation = 'case'\nplace = 'case'");
        refusal(&["--overlays", "../rules"]).says("`place`").says("not every rule of yours fits");

        stack.write_rules("depot", "resources.'depot:*'.insensitive.location = 'case'");
        // The second time, the plugin is wrapped already.
        for _ in 0..2 {
            wrap(&stack, "depot-v1.0.0", "--overlays ../rules");
        }
        let listed = |folder: &str| {
            let entries = stack.path(&format!("home/plugins/resource-depot-v1.0.0/{folder}")).read_dir().unwrap();
            let mut names = Vec::from_iter(entries.map(|entry| entry.unwrap().file_name()));
            names.sort();
            names
        };
        assert_eq!(listed(""), ["overlays", "pulumi-resource-depot", "upstream"]);
        assert_eq!(listed("overlays"), ["0"]);
        assert_eq!(listed("upstream/resource-depot-v1.0.0"), ["pulumi-resource-depot"]);

        fs::remove_dir_all(stack.path("rules")).unwrap();
        let program = |location: &str| json!({"a": store(json!({"name": "a", "location": location}))});
        stack.write(program("north")).plain(UP).succeeds();
        stack.write(program("North")).plain(SETTLED).succeeds().omits("schema-proxy");
    }
}
