//! `wrap --plugin`: one package that has a Pulumi plugin, its rules and the proxy.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use flate2::Compression;
use flate2::write::GzEncoder;
use schema_engine::pulumi::bridge::Mapping;
use schema_judge::in_shell;
use schema_overlay::layers::is_users_misfit;
use schema_plugin::connection::Connection;
use schema_plugin::error::StartError;
use schema_plugin::package::{UPSTREAM, own_platform};
use schema_plugin::pulumi::home::{self, DYNAMIC_BRIDGE, Installed, PROGRAM_PREFIX};
use schema_plugin::pulumi::messages::GetSchemaRequest;
use schema_plugin::pulumi::plugin;

use super::files::{self, MOST_NESTED_FOLDERS, copy, make_executable, write_whole};
use super::{layers, package};
use crate::cache::Cache;
use crate::messages::{Failure, cannot, refused, show};
use crate::overlays::Overlays;
use crate::pulumi::{Package, TableCache};

/// It is installed beside this program, and has no overlay built in.
const SMALL_PROXY: &str = "schema-proxy-plugin";
const SCHEMA: &str = "schema.json";

/// Gives the report. `own_proxy` is a program with tables of its own.
pub(super) fn wrap(
    source: &Path,
    target: &Path,
    overlays: &Overlays,
    own_proxy: Option<&Path>,
) -> Result<String, Failure> {
    let installed = installed_at(source)?;
    let Installed { name, version, program } = &installed;
    let failed = || cannot(format!("make the package in {}", target.display()));
    let scratch = tempfile::tempdir().map_err(failed())?;
    let stage = scratch.path().join(format!("resource-{name}-v{version}"));
    let inner = stage.join(UPSTREAM).join(stage.file_name().unwrap_or_default());
    let front = stage.join(format!("{PROGRAM_PREFIX}{name}"));
    let proxy = own_proxy.map_or_else(general_proxy, |own| Ok(own.to_owned()))?;
    let assemble = || {
        fs::create_dir_all(stage.join(UPSTREAM))?;
        copy(program.parent().unwrap_or(source), &inner, MOST_NESTED_FOLDERS)?;
        fs::copy(&proxy, &front)?;
        make_executable(&front)
    };
    assemble().map_err(failed())?;
    if own_proxy.is_none() {
        add_rules(&stage, &installed, overlays, &Cache::in_home(scratch.path()))?;
    }

    // The package itself is asked, which also shows that it works.
    let ask = async |wrapped: &Connection| {
        Ok::<_, StartError>(plugin::schema(wrapped, GetSchemaRequest::default()).await?)
    };
    let schema = plugin::question(&front, None, ask)?;

    let target = files::claim(source, target)?;
    let platform = own_platform().replace('_', "-");
    let archive = target.join(format!("{PROGRAM_PREFIX}{name}-v{version}-{platform}.tar.gz"));
    write_whole(&archive, |file| pack(&stage, file)).map_err(failed())?;
    let schema_file = target.join(SCHEMA);
    write_whole(&schema_file, |file| io::Write::write_all(file, schema.as_bytes()))
        .map_err(failed())?;
    Ok(format!(
        "Wrote {}, and for SDKs {}.\nTo try it:\n  pulumi plugin install resource {} {} --reinstall --file {}\n",
        archive.display(),
        schema_file.display(),
        in_shell(name),
        in_shell(version),
        in_shell(&archive.to_string_lossy()),
    ))
}

/// A plugin that is wrapped already gives the one inside it.
fn installed_at(source: &Path) -> Result<Installed, Failure> {
    let folder = std::path::absolute(source).and_then(|folder| folder.canonicalize());
    let folder = folder.map_err(cannot(format!("read {}", source.display())))?;
    let Some(installed) = package::plugin_in(&folder).or_else(|| Installed::at(&folder)) else {
        return Err(refused(format!(
            "{} is no installed plugin; give a folder that is called resource-NAME-vVERSION, as in ~/.pulumi/plugins",
            source.display()
        )));
    };
    if !home::is_executable(&installed.program) {
        let program = installed.program.display();
        return Err(refused(format!(
            "{program} is no program, and a plugin that runs from source cannot be wrapped"
        )));
    }
    if installed.name == DYNAMIC_BRIDGE {
        return Err(refused("the dynamic bridge serves many providers; put `run` in front of it"));
    }
    Ok(installed)
}

/// This program can do the same, in a larger package.
fn general_proxy() -> Result<PathBuf, Failure> {
    let own_file = std::env::current_exe().map_err(cannot("find this program's own file"))?;
    let small = own_file.with_file_name(SMALL_PROXY);
    Ok(if small.is_file() { small } else { own_file })
}

/// Holds the rules against the plugin, and copies those that are about it.
fn add_rules(
    stage: &Path,
    Installed { name, version, program }: &Installed,
    overlays: &Overlays,
    cache: &Cache,
) -> Result<(), Failure> {
    let version = Some(version.clone());
    let package =
        Package { name: name.clone(), version, program: program.clone(), parameter: None };
    let (mut tables, _session) = TableCache::open(overlays, cache, &[]);
    let (warnings, mapping) = plugin::question(program, None, async |plugin: &Connection| {
        let warnings = tables.warnings(&package, plugin).await?;
        Ok::<_, Failure>((warnings, plugin::mapping(plugin).await.unwrap_or_default()))
    })?;
    warnings.iter().for_each(show);
    overlays.warn_of_strangers(tables.names.iter().map(String::as_str));
    // Its users would never learn that the rule is missing.
    if warnings.iter().any(is_users_misfit) {
        return Err(refused(format!("not every rule of yours fits this release of `{name}`")));
    }

    let mapping = Mapping::of_answer(&mapping).ok().flatten();
    let (shipped, own) = overlays.about_package(name, mapping.as_ref());
    if own.is_empty() && overlays.has_any_layers() {
        return Err(refused(format!("no folder in `--overlays` is for `{name}`")));
    }
    if shipped.is_empty() && own.is_empty() {
        return Err(refused(format!("no overlay is for `{name}`; give yours as `--overlays DIR`")));
    }
    package::add_shipped(stage, &shipped).map_err(cannot("add the rules"))?;
    layers::copy_into(stage, &own)
}

/// The same files give the same bytes.
fn pack(stage: &Path, file: &mut File) -> io::Result<()> {
    let mut archive = tar::Builder::new(GzEncoder::new(file, Compression::default()));
    archive.mode(tar::HeaderMode::Deterministic);
    archive.sparse(false);
    for (name, path) in files::all_below(stage)? {
        archive.append_path_with_name(path, name)?;
    }
    archive.into_inner()?.finish().map(drop)
}
