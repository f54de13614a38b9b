//! A folder in which an engine runs, with nothing of the user's environment.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

use crate::support::{Ran, example, own_platform, proxy_program, wrap};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Engine {
    OpenTofu,
    Terraform,
}

impl Engine {
    pub(crate) fn program(self) -> PathBuf {
        match self {
            Engine::OpenTofu => installed("opentofu-1.11.5").join("bin/tofu"),
            Engine::Terraform => installed("terraform-1.15.5").join("bin/terraform"),
        }
    }
}

/// Makes two tests of each function that takes an engine.
macro_rules! under_both_engines {
    ($(fn $name:ident($engine:ident) $body:block)*) => {$(
        mod $name {
            use super::*;

            fn test($engine: crate::project::Engine) $body

            #[test]
            #[ignore = "needs OpenTofu: run scripts/engine-tests"]
            fn opentofu() {
                test(crate::project::Engine::OpenTofu);
            }

            #[test]
            #[ignore = "needs Terraform: run scripts/engine-tests"]
            fn terraform() {
                test(crate::project::Engine::Terraform);
            }
        }
    )*};
}
pub(crate) use under_both_engines;

pub(crate) fn installed(package: &str) -> PathBuf {
    let path = Path::new(env!("CARGO_MANIFEST_DIR"))
        .with_file_name("target")
        .join("engines")
        .join(package);
    assert!(path.exists(), "{package} is not installed: run scripts/engine-tests");
    path
}

pub(crate) fn compiler_program() -> PathBuf {
    Path::new(proxy_program()).with_file_name("schema-compiler")
}

/// `package` is as in `tls-4.3.0`.
pub(crate) fn program_of(package: &str) -> PathBuf {
    let (_, release) = package.split_once('-').unwrap();
    let mirror = Mirror::plain(package);
    let folder = mirror.path.join(&mirror.address).join(release).join(own_platform());
    folder.read_dir().unwrap().next().unwrap().unwrap().path()
}

pub(crate) struct Mirror {
    pub(crate) path: PathBuf,
    /// Of its one provider.
    pub(crate) address: String,
    _scratch: Option<TempDir>,
}

impl Mirror {
    /// `package` is as in `tls-4.3.0`.
    pub(crate) fn plain(package: &str) -> Mirror {
        Mirror::at(installed(package).join("plugins"))
    }

    pub(crate) fn at(path: PathBuf) -> Mirror {
        let only_entry = |folder: PathBuf, _| {
            folder
                .read_dir()
                .unwrap()
                .map(|entry| entry.unwrap().path())
                .find(|path| path.is_dir())
                .unwrap()
        };
        let address = (0..3)
            .fold(path.clone(), only_entry)
            .strip_prefix(&path)
            .unwrap()
            .display()
            .to_string();
        Mirror { path, address, _scratch: None }
    }

    /// With the program `NAME-provider` of this workspace.
    pub(crate) fn served(name: &str) -> Mirror {
        let scratch = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        let address = format!("example.com/test/{name}");
        let folder = scratch.path().join(&address).join("1.0.0").join(own_platform());
        fs::create_dir_all(&folder).unwrap();
        let program = Path::new(proxy_program()).with_file_name(format!("{name}-provider"));
        std::os::unix::fs::symlink(
            program,
            folder.join(format!("terraform-provider-{name}_v1.0.0")),
        )
        .unwrap();
        Mirror { path: scratch.path().into(), address, _scratch: Some(scratch) }
    }

    fn name(&self) -> &str {
        self.address.rsplit('/').next().unwrap()
    }

    /// With the shipped tables.
    pub(crate) fn wrapped(&self) -> Mirror {
        self.wrap(None)
    }

    pub(crate) fn wrapped_by(&self, program: &str) -> Mirror {
        self.wrap(Some((self.name(), &example(program))))
    }

    fn wrap(&self, proxy: Option<(&str, &Path)>) -> Mirror {
        let scratch = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        wrap(&self.path, scratch.path(), proxy).succeeds().says("): wrapped");
        Mirror {
            path: scratch.path().into(),
            address: self.address.clone(),
            _scratch: Some(scratch),
        }
    }
}

pub(crate) struct Project {
    engine: Engine,
    folder: TempDir,
    environment: Vec<(&'static str, String)>,
}

impl Project {
    pub(crate) fn new(mirror: &Mirror, config: &str) -> Project {
        Project::under(Engine::OpenTofu, mirror, config)
    }

    pub(crate) fn under(engine: Engine, mirror: &Mirror, config: &str) -> Project {
        // A socket's path must be short.
        let project = Project {
            engine,
            folder: tempfile::tempdir_in("/tmp").unwrap(),
            environment: Vec::new(),
        };
        let name = mirror.name();
        let source = &mirror.address;
        let providers = format!(
            "terraform {{\n required_providers {{\n {name} = {{ source = \"{source}\" }}\n }}\n}}\n"
        );
        fs::write(project.path("providers.tf"), providers).unwrap();
        fs::write(project.path("empty.tfrc"), "").unwrap();
        fs::create_dir(project.path("tmp")).unwrap();
        project.write(config).switch_to(mirror);
        project
    }

    pub(crate) fn with(mut self, variable: &'static str, value: impl ToString) -> Project {
        self.environment.push((variable, value.to_string()));
        self
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub(crate) fn write(&self, config: &str) -> &Project {
        self.write_file("main.tf", config)
    }

    pub(crate) fn write_file(&self, name: &str, content: &str) -> &Project {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
        self
    }

    /// A layer in the folder `rules`, which `ruled` applies from then on.
    pub(crate) fn write_rules(&self, provider: &str, rules: &str) -> &Project {
        self.write_file(
            &format!("rules/{provider}/provider.toml"),
            &format!("name = '{provider}'\n{rules}"),
        )
    }

    pub(crate) fn init(&self, mirror: &Mirror) -> Ran {
        Ran::of(self.command("init").arg(format!("-plugin-dir={}", mirror.path.display())))
    }

    /// The two steps that `wrap` prints.
    pub(crate) fn switch_to(&self, mirror: &Mirror) -> &Project {
        _ = fs::remove_file(self.path(".terraform.lock.hcl"));
        self.init(mirror).succeeds();
        self
    }

    pub(crate) fn command(&self, arguments: &str) -> Command {
        let mut command = self.program(self.engine.program());
        command.args(arguments.split_whitespace()).arg("-no-color");
        command
    }

    /// The same through `schema-proxy run`, which gets the `options`.
    pub(crate) fn ruled_command(&self, options: &str, arguments: &str) -> Command {
        let mut command = self.program(proxy_program());
        command.arg("run").args(self.path("rules").exists().then_some("--overlays=rules"));
        command.args(options.split_whitespace()).arg("--").arg(self.engine.program());
        command.args(arguments.split_whitespace()).arg("-no-color");
        command
    }

    pub(crate) fn ruled(&self, arguments: &str) -> Ran {
        Ran::of(&mut self.ruled_command("", arguments))
    }

    pub(crate) fn program(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.current_dir(self.folder.path()).env_clear();
        command
            .env("PATH", "/usr/bin:/bin")
            .env("HOME", self.folder.path())
            .env("TMPDIR", self.path("tmp"));
        command
            .env("CHECKPOINT_DISABLE", "1")
            .env("TF_INPUT", "0")
            .env("TF_CLI_CONFIG_FILE", self.path("empty.tfrc"));
        command.envs(self.environment.iter().cloned());
        command
    }

    pub(crate) fn run(&self, arguments: &str) -> Ran {
        Ran::of(&mut self.command(arguments))
    }

    #[track_caller]
    pub(crate) fn apply(&self) -> Ran {
        self.run("apply -auto-approve").succeeds()
    }

    #[track_caller]
    pub(crate) fn destroy(&self) -> Ran {
        self.run("destroy -auto-approve").succeeds()
    }

    #[track_caller]
    pub(crate) fn is_settled(&self) -> Ran {
        self.run("plan -detailed-exitcode").succeeds().says("No changes")
    }

    /// Also saves it, for `apply_saved`.
    #[track_caller]
    pub(crate) fn plan(&self) -> Value {
        self.run("plan -out=saved").succeeds();
        serde_json::from_slice(&self.command("show -json saved").output().unwrap().stdout).unwrap()
    }

    /// Each change in a new plan, as in `tls_private_key.a delete create`.
    #[track_caller]
    pub(crate) fn changes(&self) -> Vec<String> {
        let line = |resource: &Value| {
            let words = [&resource["address"]]
                .into_iter()
                .chain(resource["change"]["actions"].as_array().unwrap());
            words.map(|word| word.as_str().unwrap()).collect::<Vec<_>>().join(" ")
        };
        let plan = self.plan();
        plan["resource_changes"]
            .as_array()
            .unwrap()
            .iter()
            .map(line)
            .filter(|line| !line.ends_with("no-op"))
            .collect()
    }

    #[track_caller]
    pub(crate) fn apply_saved(&self) -> Ran {
        Ran::of(self.command("apply").arg("saved")).succeeds()
    }

    pub(crate) fn resources(&self) -> Vec<Value> {
        let state: Value =
            serde_json::from_slice(&fs::read(self.path("terraform.tfstate")).unwrap()).unwrap();
        state["resources"].as_array().unwrap().clone()
    }

    /// The first instance of this type.
    pub(crate) fn instance(&self, ty: &str) -> Value {
        self.resources().iter().find(|resource| resource["type"] == ty).unwrap()["instances"][0]
            .clone()
    }

    pub(crate) fn stored(&self, ty: &str, attribute: &str) -> String {
        self.instance(ty)["attributes"][attribute].as_str().unwrap().to_owned()
    }

    /// What the proxy has left in the temporary folder.
    pub(crate) fn leftovers(&self) -> Vec<PathBuf> {
        let paths = self.path("tmp").read_dir().unwrap().map(|entry| entry.unwrap().path());
        paths
            .filter(|path| path.file_name().unwrap().to_string_lossy().starts_with("schema-proxy"))
            .collect()
    }
}
