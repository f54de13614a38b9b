//! A temporary project, and what the program makes of it.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::json;
use tempfile::TempDir;

pub(crate) type Json = serde_json::Value;

pub(crate) const RULES: &str = "overlays/acme/rules.toml";

pub(crate) struct Project(TempDir);

#[derive(Debug)]
pub(crate) struct Outcome {
    pub(crate) status: i32,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Project {
    pub(crate) fn empty() -> Self {
        Project(TempDir::new().unwrap())
    }

    /// The provider `acme`. Its releases are 1.0.0, 2.0.0 and so on, and the last is the current
    /// one.
    pub(crate) fn new(releases: &[Json], rules: &str) -> Self {
        let project = Project::empty();
        for (schema, major) in releases.iter().zip(1..) {
            project.write(&format!("overlays/acme/upstream/{major}.0.0.json"), schema.to_string());
        }
        project.write(
            "overlays/acme/provider.toml",
            format!("name = 'acme'\nrelease = '{}.0.0'\n", releases.len()),
        );
        project.write(RULES, rules);
        project
    }

    pub(crate) fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    pub(crate) fn write(&self, path: &str, content: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), content).unwrap();
        self
    }

    pub(crate) fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    /// Every file below `folder`, by its path there.
    pub(crate) fn files(&self, folder: &str) -> BTreeMap<String, String> {
        let root = self.path(folder);
        let mut files = BTreeMap::new();
        let mut pending = vec![root.clone()];
        while let Some(path) = pending.pop() {
            if path.is_dir() {
                pending.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
            } else if let Ok(content) = fs::read_to_string(&path) {
                files.insert(slashed(path.strip_prefix(&root).unwrap()), content);
            }
        }
        files
    }

    pub(crate) fn run(&self, arguments: &str) -> Outcome {
        self.run_with(arguments, Stdio::null())
    }

    pub(crate) fn run_with(&self, arguments: &str, stdin: impl Into<Stdio>) -> Outcome {
        let mut command = Command::new(env!("CARGO_BIN_EXE_schema-compiler"));
        command
            .args(arguments.split_whitespace())
            .current_dir(self.0.path())
            .env("NO_COLOR", "1")
            .stdin(stdin);
        // No plugin of the user's own is to be asked for a mapping.
        command
            .env("PULUMI_HOME", self.path(".pulumi"))
            .env("PULUMI_IGNORE_AMBIENT_PLUGINS", "true");
        let output = command.output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Outcome { status: output.status.code().unwrap_or(-1), stdout, stderr }
    }

    #[track_caller]
    pub(crate) fn succeed(&self, arguments: &str) -> Outcome {
        let outcome = self.run(arguments);
        assert_eq!(outcome.status, 0, "{}", outcome.stderr);
        outcome
    }

    #[track_caller]
    pub(crate) fn json(&self, arguments: &str) -> Json {
        let outcome = self.run(&format!("{arguments} --json"));
        assert_eq!(outcome.stderr, "");
        serde_json::from_str(&outcome.stdout).unwrap()
    }

    /// The codes that a command reports, in order, with spaces between them.
    #[track_caller]
    pub(crate) fn codes(&self, arguments: &str) -> String {
        let document = self.json(arguments);
        let each = document["diagnostics"].as_array().unwrap().iter();
        each.map(|diagnostic| diagnostic["code"].as_str().unwrap()).collect::<Vec<_>>().join(" ")
    }

    #[track_caller]
    pub(crate) fn tables(&self) -> BTreeMap<String, String> {
        self.succeed("build");
        self.files("generated/src")
    }

    /// The generated source of one resource, less its header.
    #[track_caller]
    pub(crate) fn table(&self, module: &str) -> String {
        let source = &self.tables()[&format!("acme/{module}.rs")];
        source[source.find("pub static").unwrap()..].to_owned()
    }

    /// The generated lines of the fields that are called `field`.
    #[track_caller]
    pub(crate) fn rows(&self, module: &str, field: &str) -> String {
        let starts = ["required", "optional", "computed", "output"]
            .map(|word| format!("{word}(\"{field}\","));
        let table = self.table(module);
        let rows = table
            .lines()
            .map(str::trim)
            .filter(|line| starts.iter().any(|start| line.starts_with(start)));
        rows.map(|row| row.trim_end_matches(',')).collect::<Vec<_>>().join("\n")
    }

    /// Writes one resource's two sides, and gives the command that plans them.
    pub(crate) fn stack(&self, resource: &str, state: Json, inputs: Json) -> &'static str {
        for (file, values) in [("state.json", state), ("desired.json", inputs)] {
            let resources = if values.is_null() {
                json!([])
            } else {
                json!([{"type": resource, "name": "a", "values": values}])
            };
            self.write(file, json!({"resources": resources}).to_string());
        }
        "plan overlays --state state.json --desired desired.json --seed s"
    }

    /// The one step of the plan for one resource.
    #[track_caller]
    pub(crate) fn step(&self, resource: &str, state: Json, inputs: Json) -> Json {
        let plan = self.json(self.stack(resource, state, inputs));
        assert_eq!(plan["steps"].as_array().unwrap().len(), 1, "{plan}");
        plan["steps"][0].clone()
    }
}

fn slashed(path: &Path) -> String {
    path.to_string_lossy().replace('\\', "/")
}

/// The members of an array, by one of their keys.
pub(crate) fn column<'j>(rows: &'j Json, key: &str) -> Vec<&'j str> {
    rows.as_array().unwrap().iter().map(|row| row[key].as_str().unwrap()).collect()
}
