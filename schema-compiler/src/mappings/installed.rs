//! Asks the plugin that Pulumi would start for a package.

use std::env;
use std::path::{Path, PathBuf};

use schema_engine::pulumi::bridge::Mapping;
use schema_overlay::diagnostic::{Code, Diagnostic, Diagnostics};
use schema_overlay::model::Version;
use schema_plugin::connection::Connection;
use schema_plugin::error::StartError;
use schema_plugin::package::own_platform;
use schema_plugin::pulumi::home::{self, Installed, entries};
use schema_plugin::pulumi::messages::{GetSchemaRequest, Parameter};
use schema_plugin::pulumi::plugin;
use schema_plugin::wire::Fault;

const BRIDGE_CACHE_VARIABLE: &str = "PULUMI_DYNAMIC_TF_PLUGIN_CACHE_DIR";

struct Candidate {
    version: String,
    program: PathBuf,
    /// What makes the dynamic bridge this package.
    parameter: Option<Parameter>,
}

/// The mapping of a package, if a plugin for it is installed and bridges something.
pub(super) fn ask(package: &str, versions: &[String], sink: &mut Diagnostics) -> Option<Mapping> {
    let json = answer(package, versions, "mapping", plugin::mapping, sink)?;
    Mapping::of_answer(&json).ok().flatten()
}

/// The schema of a package, if a plugin for it is installed.
pub(super) fn schema(package: &str, versions: &[String], sink: &mut Diagnostics) -> Option<String> {
    let ask = async |plugin: &Connection| plugin::schema(plugin, GetSchemaRequest::default()).await;
    answer(package, versions, "schema", ask, sink)
}

fn answer<T>(
    package: &str,
    versions: &[String],
    what: &str,
    ask: impl AsyncFnOnce(&Connection) -> Result<T, Fault>,
    sink: &mut Diagnostics,
) -> Option<T> {
    let Candidate { program, parameter, .. } = choose(package, versions)?;
    let warn = |cause| {
        let message = format!("{} gives no {what} for `{package}`: {cause}", program.display());
        Diagnostic::warning(Code::Runtime(schema_runtime::Code::Skipped), message)
    };
    let asking = async |plugin: &Connection| Ok::<_, StartError>(ask(plugin).await?);
    sink.keep(plugin::question(&program, parameter, asking).map_err(warn))
}

fn choose(package: &str, versions: &[String]) -> Option<Candidate> {
    if let Some(program) = on_path(package) {
        return Some(Candidate { version: String::new(), program, parameter: None });
    }
    let home = home::of_user()?;
    let mut installed = Installed::all_in(&home);
    installed.retain(|plugin| home::is_executable(&plugin.program));
    installed.sort_by_cached_key(|plugin| Version::parse(&plugin.version).ok());
    let newest_bridge = installed.iter().rfind(|plugin| plugin.name == home::DYNAMIC_BRIDGE);
    let bridge =
        on_path(home::DYNAMIC_BRIDGE).or(newest_bridge.map(|plugin| plugin.program.clone()));

    let mut all = bridge.map_or(Vec::new(), |bridge| bridged(&home, &bridge, package));
    let own = installed.into_iter().filter(|plugin| plugin.name == package);
    all.extend(own.map(|plugin| Candidate {
        version: plugin.version,
        program: plugin.program,
        parameter: None,
    }));
    if versions.is_empty() {
        return all.into_iter().max_by_key(|each| Version::parse(&each.version).ok());
    }
    let position = versions
        .iter()
        .find_map(|version| all.iter().rposition(|each| each.version == *version))?;
    Some(all.swap_remove(position))
}

fn on_path(package: &str) -> Option<PathBuf> {
    let folders = home::ambient_folders(&env::var_os("PATH")?);
    let mut programs = folders.iter().flat_map(|folder| entries(folder));
    programs
        .find(|program| home::plugin_name(program) == Some(package) && home::is_executable(program))
}

/// The releases in the dynamic bridge's cache, at `HOST/NAMESPACE/NAME/VERSION/PLATFORM`. It would
/// download any other.
fn bridged(home: &Path, bridge: &Path, package: &str) -> Vec<Candidate> {
    let stated = env::var_os(BRIDGE_CACHE_VARIABLE).filter(|path| !path.is_empty());
    let cache = stated.map_or_else(|| home.join(home::BRIDGED_PROVIDERS), PathBuf::from);
    let providers = entries(&cache)
        .into_iter()
        .flat_map(|host| entries(&host))
        .flat_map(|namespace| entries(&namespace));
    let mut all = Vec::new();
    for provider in
        providers.filter(|provider| provider.file_name().is_some_and(|name| name == package))
    {
        let url = provider.strip_prefix(&cache).unwrap_or(&provider).to_string_lossy();
        for release in
            entries(&provider).iter().filter(|release| release.join(own_platform()).is_dir())
        {
            let version = release.file_name().unwrap_or_default().to_string_lossy().into_owned();
            let value =
                serde_json::json!({"remote": {"url": url, "version": version}}).to_string().into();
            let parameter =
                Some(Parameter { name: package.to_owned(), version: version.clone(), value });
            all.push(Candidate { version, program: bridge.to_owned(), parameter });
        }
    }
    all
}
