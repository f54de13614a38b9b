//! The plugins that `Pulumi.yaml` takes from folders of its own. The engine looks nowhere else for
//! those, so no launcher can take their place.

use std::path::{Path, PathBuf, absolute};

use schema_engine::pulumi::bridge::Mapping;
use schema_judge::Allow;
use schema_overlay::diagnostic::{Code, Diagnostic};
use schema_overlay::disk::{LARGEST_DOCUMENT, read_text};
use schema_plugin::connection::Connection;
use schema_plugin::error::StartError;
use schema_plugin::pulumi::home::{DYNAMIC_BRIDGE, PROGRAM_PREFIX, is_executable};
use schema_plugin::pulumi::plugin;
use serde::Deserialize;
use yaml_serde::Value as Yaml;

use crate::messages::Failure;
use crate::overlays::Overlays;

const FILES: [&str; 3] = ["Pulumi.json", "Pulumi.yaml", "Pulumi.yml"];
const SKIPPED: Code = Code::Runtime(schema_runtime::Code::Skipped);

/// Stops at one that may have rules.
pub(super) fn refuse_own_plugins(
    folder: &Path,
    overlays: &Overlays,
    allowed: &[Allow],
) -> Result<(), Failure> {
    let folder = absolute(folder).unwrap_or_default();
    let mut candidates = folder.ancestors().flat_map(|folder| FILES.map(|name| folder.join(name)));
    let Some(file) = candidates.find(|file| file.is_file()) else { return Ok(()) };
    let text = read_text(&file, LARGEST_DOCUMENT)?;
    if !text.contains("plugins") && !text.contains("packages") {
        return Ok(());
    }
    let project = read(&text).map_err(|error| {
        let line = error.location().map_or(1, |place| place.line());
        Diagnostic::error(Code::Syntax, format!("it is not valid YAML, at line {line}"))
            .in_file(&file)
    })?;
    for (name, path) in own_plugins(&project) {
        let path = file.with_file_name(path);
        if !allowed.iter().any(|allow| allow.covers(schema_runtime::Code::Skipped, name))
            && may_have_rules(name, &path, overlays)
        {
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

/// The file's first document, with what `<<` merges in.
fn read(text: &str) -> Result<Yaml, yaml_serde::Error> {
    let first = yaml_serde::Deserializer::from_str(text).next();
    let mut project = first.map(Yaml::deserialize).transpose()?.unwrap_or_default();
    // What is merged in may have a `<<` of its own, which the next pass takes.
    loop {
        let before = project.clone();
        project.apply_merge()?;
        if project == before {
            return Ok(project);
        }
    }
}

/// Each one's name and path.
fn own_plugins(project: &Yaml) -> Vec<(&str, &str)> {
    let mut all = Vec::new();
    for entry in project["plugins"]["providers"].as_sequence().into_iter().flatten() {
        all.extend(entry["name"].as_str().zip(entry["path"].as_str()));
    }
    for (name, entry) in project["packages"].as_mapping().into_iter().flatten() {
        let source = entry.as_str().or(entry["source"].as_str());
        all.extend(name.as_str().zip(source.filter(|source| source.starts_with(['.', '/']))));
    }
    all
}

fn may_have_rules(name: &str, path: &Path, overlays: &Overlays) -> bool {
    let program: PathBuf =
        if path.is_dir() { path.join(format!("{PROGRAM_PREFIX}{name}")) } else { path.to_owned() };
    let ask = async |own: &Connection| Ok::<_, StartError>(plugin::mapping(own).await?);
    let is_bridge_with_rules = || match plugin::question(&program, None, ask) {
        Ok(json) => Mapping::read(&String::from_utf8_lossy(&json))
            .is_ok_and(|mapping| mapping.names().iter().any(|name| overlays.knows(name))),
        Err(_) => true,
    };
    overlays.knows(name)
        || name == DYNAMIC_BRIDGE
        || is_executable(&program) && is_bridge_with_rules()
}

#[cfg(test)]
mod tests {
    use super::{own_plugins, read};

    #[test]
    fn the_file_is_read_as_pulumi_reads_it() {
        for text in [
            "plugins:\n  providers: [\n    {name: tls, path: bin}\n  ]\n",
            "tags: [\n  a,\n]\nplugins:\n  providers:\n  - {name: tls, path: bin}\n",
            "x: &x {path: bin}\ny: &y {<<: *x}\nplugins:\n  providers:\n  - {<<: *y, name: tls}\n---\nother: 1\n",
            "{\n\t\"plugins\": {\"providers\": [{\"name\": \"tls\", \"path\": \"bin\"}]}\n}",
        ] {
            assert_eq!(own_plugins(&read(text).unwrap()), [("tls", "bin")], "{text}");
        }
    }
}
