//! A YAML project with a stack, a home and a backend of its own, and nothing of the user's
//! environment.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use base64::Engine;
use heck::ToLowerCamelCase;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::mock::Mock;
use crate::project::{Mirror, compiler_program};
use crate::support::{Ran, own_platform, proxy_program};

pub(super) const UP: &str = "up --yes --skip-preview";
pub(super) const SETTLED: &str = "preview --expect-no-changes";
pub(super) const SCOPES: &str = "keycloak:openid/clientDefaultScopes:ClientDefaultScopes";
pub(super) const STORE: &str = "depot:index:Store";

/// What `scripts/install-pulumi` has built.
pub(super) fn built(name: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("SCHEMA_TEST_PULUMI").expect("run scripts/engine-tests"))
        .join(name)
}

pub(super) fn urn(token: &str, name: &str) -> String {
    format!("urn:pulumi:dev::p::{token}::{name}")
}

/// The scopes of one client, for the stand-in.
pub(super) fn scopes(client: &str, options: Value) -> Value {
    json!({"type": SCOPES, "properties": {"realmId": "r", "clientId": client, "defaultScopes": ["email"]}, "options": options})
}

pub(super) fn store(properties: Value) -> Value {
    json!({"type": STORE, "properties": properties})
}

pub(super) struct Stack {
    folder: TempDir,
    /// Gets whatever is meant for another host.
    nowhere: Mock<()>,
}

impl Stack {
    /// Each of the `stand_ins` is as in `keycloak-v6.0.0`.
    pub(super) fn new(stand_ins: &[&str]) -> Stack {
        let nowhere = Mock::new(|_, _, _, _| Some((404, json!({}))));
        let stack = Stack { folder: tempfile::tempdir_in("/tmp").unwrap(), nowhere };
        ["tmp", "service", "backend", "home/plugins"]
            .iter()
            .for_each(|name| fs::create_dir_all(stack.path(name)).unwrap());
        stand_ins.iter().for_each(|plugin| stack.install(plugin, &built("stand-ins/plugin")));
        stack
            .write(json!({}))
            .plain(&format!("login file://{}", stack.path("backend").display()))
            .succeeds();
        stack.plain("stack init dev").succeeds();
        stack
    }

    pub(super) fn install(&self, plugin: &str, program: &Path) {
        let folder = self.path(&format!("home/plugins/resource-{plugin}"));
        fs::create_dir_all(&folder).unwrap();
        symlink(
            program,
            folder.join(format!("pulumi-resource-{}", plugin.rsplit_once("-v").unwrap().0)),
        )
        .unwrap();
    }

    /// Makes a real provider, as in `tls-4.3.0`, the project's package of that name.
    pub(super) fn bridge(&self, package: &str) -> &Stack {
        if !self.path("home/plugins/resource-terraform-provider-v1.0.0").exists() {
            self.install(
                "terraform-provider-v1.0.0",
                &built("bin/pulumi-resource-terraform-provider"),
            );
        }
        let Mirror { path, address, .. } = Mirror::plain(package);
        let (name, version) = package.split_once('-').unwrap();
        let cached = self.path(&format!("home/dynamic_tf_plugins/{address}/{version}"));
        fs::create_dir_all(&cached).unwrap();
        _ = symlink(
            path.join(&address).join(version).join(own_platform()),
            cached.join(own_platform()),
        );
        let value = base64::prelude::BASE64_STANDARD
            .encode(json!({"remote": {"url": address, "version": version}}).to_string());
        let declaration = json!({
            "packageDeclarationVersion": 1, "name": "terraform-provider", "version": "1.0.0",
            "parameterization": {"name": name, "version": version, "value": value},
        });
        self.write_file(&format!("project/sdks/{name}.yaml"), &declaration.to_string())
    }

    pub(super) fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub(super) fn write_file(&self, name: &str, content: &str) -> &Stack {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
        self
    }

    pub(super) fn write(&self, resources: Value) -> &Stack {
        self.write_project(json!({"resources": resources}))
    }

    pub(super) fn write_project(&self, mut project: Value) -> &Stack {
        project["name"] = "p".into();
        project["runtime"] = "yaml".into();
        self.write_file("project/Pulumi.yaml", &format!("{project:#}"))
    }

    /// A layer, which `ruled` applies from then on.
    pub(super) fn write_rules(&self, provider: &str, rules: &str) -> &Stack {
        self.write_file(
            &format!("rules/{provider}/provider.toml"),
            &format!("name = '{provider}'\n{rules}"),
        )
    }

    pub(super) fn configure(&self, settings: &[(&str, &str)]) -> &Stack {
        let mut command = self.program(built("bin/pulumi"));
        command
            .args(["config", "set-all", "--path"])
            .args(settings.iter().map(|(key, value)| format!("--plaintext={key}={value}")));
        Ran::of(&mut command).succeeds();
        self
    }

    /// Configures a bridged provider with settings in Terraform's names.
    pub(super) fn log_in(&self, package: &str, settings: &[(&str, String)]) -> &Stack {
        let key = |name: &str| format!("{package}:{}", name.to_lower_camel_case());
        let keys = Vec::from_iter(settings.iter().map(|(name, _)| key(name)));
        let pairs = keys.iter().zip(settings).map(|(key, (_, value))| (&**key, &**value));
        self.configure(&Vec::from_iter(pairs))
    }

    pub(super) fn save_preview(&self, flags: &str) {
        let mut command = self.program("pulumi");
        let output = command.args(["preview", "--json"]).args(flags.split_whitespace()).output();
        self.write_file("preview.json", &String::from_utf8(output.unwrap().stdout).unwrap());
    }

    pub(super) fn audit(&self, options: &str) -> Ran {
        self.save_preview("--show-sames --show-replacement-steps");
        self.compiler(&format!("audit ../preview.json --deny-warnings {options}"))
    }

    pub(super) fn program(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        let nowhere = self.nowhere.address();
        command.current_dir(self.path("project")).env_clear();
        command.env(
            "PATH",
            format!(
                "{}:{}:/usr/bin:/bin",
                self.path("bin").display(),
                self.engine_folder().display()
            ),
        );
        command
            .env("HOME", self.folder.path())
            .env("TMPDIR", self.path("tmp"))
            .env("PULUMI_HOME", self.path("home"));
        command
            .env("PULUMI_CONFIG_PASSPHRASE", "phrase")
            .env("STAND_IN_SERVICE", self.path("service"));
        for switch in [
            "SKIP_UPDATE_CHECK",
            "DISABLE_AUTOMATIC_PLUGIN_ACQUISITION",
            "DISABLE_REGISTRY_RESOLVE",
        ] {
            command.env(format!("PULUMI_{switch}"), "true");
        }
        command
            .env("HTTP_PROXY", format!("http://{nowhere}"))
            .env("HTTPS_PROXY", format!("http://{nowhere}"));
        command
            .env("GCE_METADATA_HOST", nowhere)
            .env("GOOGLE_APPLICATION_CREDENTIALS", self.path("no-credentials.json"));
        command.env("CHECKPOINT_DISABLE", "1");
        command
    }

    /// It has the engine and its language host, and no resource plugin.
    fn engine_folder(&self) -> PathBuf {
        let folder = self.path("engine");
        if fs::create_dir(&folder).is_ok() {
            ["pulumi", "pulumi-language-yaml"]
                .iter()
                .for_each(|name| symlink(built("bin").join(name), folder.join(name)).unwrap());
        }
        folder
    }

    pub(super) fn plain(&self, arguments: &str) -> Ran {
        Ran::of(self.program("pulumi").args(arguments.split_whitespace()))
    }

    /// `run`, up to its `--`.
    pub(super) fn run_command(&self, options: &str) -> Command {
        let mut command = self.program(proxy_program());
        command.arg("run").args(self.path("rules").exists().then_some("--overlays=../rules"));
        command.args(options.split_whitespace()).arg("--");
        command
    }

    pub(super) fn ruled_with(&self, options: &str, arguments: &str) -> Ran {
        Ran::of(self.run_command(options).arg("pulumi").args(arguments.split_whitespace()))
    }

    pub(super) fn ruled(&self, arguments: &str) -> Ran {
        self.ruled_with("", arguments)
    }

    pub(super) fn compiler(&self, arguments: &str) -> Ran {
        Ran::of(self.program(compiler_program()).args(arguments.split_whitespace()))
    }

    pub(super) fn export(&self, flags: &str) -> Value {
        let output = self
            .program("pulumi")
            .args(["stack", "export"])
            .args(flags.split_whitespace())
            .output()
            .unwrap();
        serde_json::from_slice(&output.stdout).unwrap()
    }

    /// Those of real objects.
    pub(super) fn records(&self) -> Vec<Value> {
        let mut all =
            self.export("")["deployment"]["resources"].as_array().cloned().unwrap_or_default();
        all.retain(|record| !record["type"].as_str().unwrap().starts_with("pulumi:"));
        all
    }

    pub(super) fn record(&self, name: &str) -> Value {
        self.records()
            .into_iter()
            .find(|record| record["urn"].as_str().unwrap().ends_with(&format!("::{name}")))
            .unwrap()
    }

    /// What a stand-in's service has under this ID, or null.
    pub(super) fn object(&self, id: &str) -> Value {
        fs::read(self.path("service").join(id.replace('/', "-")))
            .map_or(Value::Null, |json| serde_json::from_slice(&json).unwrap())
    }

    pub(super) fn has_object(&self, id: &str) -> bool {
        !self.object(id).is_null()
    }

    /// Switches one of the stand-ins' behaviours, such as `fail-delete`.
    pub(super) fn switch(&self, name: &str, is_on: bool) -> &Stack {
        let path = self.path("service").join(name);
        _ = if is_on { fs::write(path, "") } else { fs::remove_file(path) };
        self
    }

    /// Each process that was started for this stack, with its command line.
    pub(super) fn processes(&self) -> Vec<(Pid, String)> {
        let own = format!("STAND_IN_SERVICE={}\0", self.path("service").display());
        let read = |folder: &Path, name| {
            String::from_utf8_lossy(&fs::read(folder.join(name)).unwrap_or_default()).into_owned()
        };
        let folders = Path::new("/proc").read_dir().unwrap().flatten().map(|entry| entry.path());
        let pid = |folder: &Path| Pid::from_raw(folder.file_name()?.to_str()?.parse().ok()?);
        folders
            .filter(|folder| read(folder, "environ").contains(&own))
            .filter_map(|folder| Some((pid(&folder)?, read(&folder, "cmdline"))))
            .collect()
    }
}

/// The dynamic bridge leaves its Terraform providers running.
impl Drop for Stack {
    fn drop(&mut self) {
        self.processes().into_iter().for_each(|(pid, _)| _ = kill_process(pid, Signal::KILL));
    }
}
