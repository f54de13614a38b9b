//! The plugins that `Pulumi.yaml` takes from folders of its own. The engine looks nowhere else for those, so no
//! launcher can take their place.

use std::path::{Path, PathBuf, absolute};

use schema_audit::Allow;
use schema_overlay::bridge::Mapping;
use schema_overlay::diagnostic::{Code, Diagnostic};
use schema_overlay::disk::{LARGEST_DOCUMENT, read_text};
use schema_plugin::pulumi::home::{DYNAMIC_BRIDGE, PROGRAM_PREFIX, is_executable};
use schema_plugin::pulumi::plugin::ask_for_mapping;
use yaml_rust2::{Yaml, YamlLoader};

use crate::messages::Failure;
use crate::tables::Tables;

const FILES: [&str; 3] = ["Pulumi.json", "Pulumi.yaml", "Pulumi.yml"];
const SKIPPED: Code = Code::Runtime(schema_runtime::Code::Skipped);

/// Stops at one that may have rules.
pub(super) fn refuse_own_plugins(folder: &Path, tables: &Tables, allowed: &[Allow]) -> Result<(), Failure> {
    let folder = absolute(folder).unwrap_or_default();
    let mut candidates = folder.ancestors().flat_map(|folder| FILES.map(|name| folder.join(name)));
    let Some(file) = candidates.find(|file| file.is_file()) else { return Ok(()) };
    let text = read_text(&file, LARGEST_DOCUMENT)?;
    if !text.contains("plugins") && !text.contains("packages") {
        return Ok(());
    }
    let unreadable = |error: yaml_rust2::ScanError| {
        Diagnostic::error(Code::Syntax, format!("it is not valid YAML, at line {}", error.marker().line()))
            .in_file(&file)
    };
    for (name, path) in YamlLoader::load_from_str(&text).map_err(unreadable)?.first().map_or(Vec::new(), own_plugins) {
        let path = file.with_file_name(path);
        if !allowed.iter().any(|allow| allow.covers(SKIPPED, name)) && may_have_rules(name, &path, tables) {
            let message = format!(
                "it takes the plugin `{name}` from {}, where no rule can be put in front of it",
                path.display()
            );
            let help = format!(
                "remove that entry, and install the plugin or put its folder on the PATH. To do without its rules, give \
                 `run` the flag --allow skipped:{name}"
            );
            return Err(Diagnostic::error(SKIPPED, message).in_file(&file).help(help).into());
        }
    }
    Ok(())
}

/// Each one's name and path.
fn own_plugins(project: &Yaml) -> Vec<(&str, &str)> {
    let providers = member(member(project, "plugins"), "providers").as_vec().into_iter().flatten();
    let mut all: Vec<_> =
        providers.filter_map(|entry| member(entry, "name").as_str().zip(member(entry, "path").as_str())).collect();
    for (name, entry) in members(member(project, "packages")) {
        let source = entry.as_str().or(member(entry, "source").as_str());
        all.extend(source.filter(|source| source.starts_with(['.', '/'])).map(|source| (name, source)));
    }
    all
}

/// Those that `<<` merges in come last.
fn members(table: &Yaml) -> Vec<(&str, &Yaml)> {
    let own = table.as_hash().into_iter().flatten().filter_map(|(key, value)| Some((key.as_str()?, value)));
    let merged = table["<<"].as_vec().map_or(std::slice::from_ref(&table["<<"]), Vec::as_slice);
    own.filter(|(key, _)| *key != "<<").chain(merged.iter().filter(|each| each.is_hash()).flat_map(members)).collect()
}

fn member<'y>(table: &'y Yaml, name: &str) -> &'y Yaml {
    members(table).into_iter().find(|(key, _)| *key == name).map_or(&Yaml::BadValue, |(_, value)| value)
}

fn may_have_rules(name: &str, path: &Path, tables: &Tables) -> bool {
    let program: PathBuf = if path.is_dir() { path.join(format!("{PROGRAM_PREFIX}{name}")) } else { path.to_owned() };
    let is_bridge_with_rules = || match ask_for_mapping(&program, None) {
        Ok(json) => Mapping::read(&String::from_utf8_lossy(&json))
            .is_ok_and(|mapping| mapping.names().iter().any(|name| tables.knows(name))),
        Err(_) => true,
    };
    tables.knows(name) || name == DYNAMIC_BRIDGE || is_executable(&program) && is_bridge_with_rules()
}
