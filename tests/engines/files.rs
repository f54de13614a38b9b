//! Projects whose objects are files. Their provider has no shipped rules, and its delete removes
//! whatever has the name.

use std::fmt::Display;

use crate::project::{Engine, Mirror, Project};

pub(crate) const RULES: &str =
    "[resources.local_file]\nidentity = ['filename']\nguard_deletes = true\n";
pub(crate) const UNGUARDED: &str = "[resources.local_file]\nidentity = ['filename']\n";
pub(crate) const CREATES_FIRST: &str = "lifecycle {\n create_before_destroy = true\n}";

pub(crate) fn mirror() -> Mirror {
    Mirror::plain("local-2.9.0")
}

/// The resource `name`, for the file at `out/PATH`.
pub(crate) fn file(name: &str, path: &str, more: impl Display) -> String {
    format!(
        "resource \"local_file\" \"{name}\" {{\n filename = \"out/{path}\"\n content = \"text\"\n {more}\n}}\n"
    )
}

pub(crate) fn project(engine: Engine, config: &str) -> Project {
    let project = Project::under(engine, &mirror(), config);
    project.write_rules("local", RULES);
    project
}

/// Plainly.
pub(crate) fn applied(engine: Engine, config: &str) -> Project {
    let project = project(engine, config);
    project.apply();
    project
}

/// The names in `out`, with spaces between them.
pub(crate) fn on_disk(project: &Project) -> String {
    let entries = project.path("out").read_dir().into_iter().flatten();
    let mut names: Vec<_> =
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names.join(" ")
}

/// A resource called `terraform_data.step`, whose create runs `script`.
pub(crate) fn step(script: &str) -> String {
    format!(
        "resource \"terraform_data\" \"step\" {{\n provisioner \"local-exec\" {{\n command = \"{script}\"\n }}\n}}\n"
    )
}
