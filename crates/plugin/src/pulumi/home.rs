//! Where Pulumi keeps its plugins.

use std::env;
use std::path::{Path, PathBuf};

pub const VARIABLE: &str = "PULUMI_HOME";
pub const PLUGINS: &str = "plugins";
pub const PROGRAM_PREFIX: &str = "pulumi-resource-";
pub const LANGUAGE_PREFIX: &str = "pulumi-language-";
/// The plugin that runs any Terraform provider.
pub const DYNAMIC_BRIDGE: &str = "terraform-provider";
/// Where that plugin keeps them, in the home.
pub const BRIDGED_PROVIDERS: &str = "dynamic_tf_plugins";

/// One version of a resource plugin.
#[derive(Clone)]
pub struct Installed {
    pub name: String,
    pub version: String,
    /// One that runs from source lacks this file.
    pub program: PathBuf,
}

pub fn of_user() -> Option<PathBuf> {
    let stated = env::var_os(VARIABLE).filter(|path| !path.is_empty());
    std::path::absolute(
        stated.map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".pulumi")))?,
    )
    .ok()
}

/// What is in a folder, sorted. One that cannot be read is empty.
pub fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut all: Vec<_> =
        folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    all.sort();
    all
}

/// The folders of plugins of every kind, less those that are half installed.
pub fn plugin_folders(home: &Path) -> Vec<PathBuf> {
    let mut folders = entries(&home.join(PLUGINS));
    folders.retain(|folder| {
        folder.symlink_metadata().is_ok_and(|found| found.is_dir())
            && !folder.with_added_extension("partial").exists()
    });
    folders
}

impl Installed {
    pub fn all_in(home: &Path) -> Vec<Installed> {
        plugin_folders(home).iter().filter_map(|folder| Installed::at(folder)).collect()
    }

    /// The plugin in a folder called `resource-NAME-vVERSION`. As in the engine, the last `-v`
    /// counts.
    pub fn at(folder: &Path) -> Option<Installed> {
        let (name, version) =
            folder.file_name()?.to_str()?.strip_prefix("resource-")?.rsplit_once("-v")?;
        let program = folder.join(format!("{PROGRAM_PREFIX}{name}"));
        Some(Installed { name: name.to_owned(), version: version.to_owned(), program })
    }
}

/// The plugin's name in a program's.
pub fn plugin_name(program: &Path) -> Option<&str> {
    program.file_name()?.to_str()?.strip_prefix(PROGRAM_PREFIX)
}

/// Whether a program is a language's host. One with a further hyphen is a helper of that.
pub fn is_language_host(program: &Path) -> bool {
    let name = program.file_name().and_then(|name| name.to_str()?.strip_prefix(LANGUAGE_PREFIX));
    name.is_some_and(|language| !language.contains(['-', '.']))
}

/// As a shell finds a program.
pub fn is_executable(path: &Path) -> bool {
    path.is_file() && rustix::fs::access(path, rustix::fs::Access::EXEC_OK).is_ok()
}

/// The folders from which the engine takes a plugin before any that is installed, whatever its
/// version.
pub fn ambient_folders(path: &std::ffi::OsStr) -> Vec<PathBuf> {
    if is_switched_on("PULUMI_IGNORE_AMBIENT_PLUGINS") {
        return Vec::new();
    }
    env::split_paths(path).filter(|folder| folder.is_absolute()).collect()
}

/// As Pulumi reads a switch.
pub fn is_switched_on(variable: &str) -> bool {
    env::var(variable).is_ok_and(|value| value == "1" || value.eq_ignore_ascii_case("true"))
}
