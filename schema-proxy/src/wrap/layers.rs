//! A user's layers inside a wrapped package, where the lock file's checksum covers them.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use schema_overlay::disk::{LARGEST_DOCUMENT, read_text, visible_entries};
use schema_plugin::folder::WatchedFolder;
use schema_plugin::package::{UPSTREAM, program_in};
use schema_plugin::relay::reattach::{Launcher, Pool};
use schema_runtime::Provider;

use super::files::{MOST_NESTED_FOLDERS, copy};
use super::mirror::Package;
use crate::messages::{Failure, show};
use crate::tables::{Compiled, Tables, printed_schema};

/// Has a folder for each layer, called by its height.
const LAYERS: &str = "overlays";
/// The provider's own, where the layers are held against that.
const SCHEMA: &str = "schema.json";

/// Checks the layers against the provider in `wrapped`, and copies them there.
pub(super) fn add(wrapped: &Path, package: &Package, tables: &Tables) -> Result<(), Failure> {
    let failed = |error: io::Error| format!("cannot add the overlays to {}: {error}", package.address);
    let schema = || {
        let schema = schema_of(&wrapped.join(UPSTREAM), &package.name)?;
        fs::write(wrapped.join(SCHEMA), &schema).map_err(failed)?;
        Ok(schema)
    };
    tables.layered(&package.name, &package.version, schema)?.warnings.iter().for_each(show);
    for (height, folder) in tables.folders(&package.name).enumerate() {
        let target = wrapped.join(LAYERS).join(height.to_string());
        fs::create_dir_all(&target).map_err(failed)?;
        for path in visible_entries(folder)? {
            let name = path.file_name().unwrap_or_default();
            let is_rules = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"));
            if is_rules || name == schema_overlay::folder::UPSTREAM || name == schema_overlay::probed::FOLDER {
                copy(&path, &target.join(name), MOST_NESTED_FOLDERS).map_err(failed)?;
            }
        }
    }
    Ok(())
}

/// The provider is not configured, and is asked nothing else.
fn schema_of(package: &Path, name: &str) -> Result<String, Failure> {
    let failed = |error: io::Error| format!("cannot start `{name}`: {error}");
    let (folder, program) = (WatchedFolder::new().map_err(failed)?, program_in(package, name).unwrap_or_default());
    let (alive, mut all_ended) = tokio::sync::mpsc::channel(1);
    let launcher =
        Launcher { program, working_folder: folder.path().into(), private_folder: folder.path().into(), alive };
    tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(failed)?.block_on(async {
        let schema = printed_schema(name, &Pool::start(launcher).await?);
        all_ended.recv().await;
        schema
    })
}

/// The tables for the proxy at `program`. Their warnings were shown by `wrap`.
pub(crate) fn tables_beside(
    program: &Path,
    name: &str,
    version: &str,
    shipped: Compiled,
) -> Result<&'static Provider<'static>, Failure> {
    let folder = |height: usize| program.with_file_name(LAYERS).join(height.to_string());
    let roots: Vec<PathBuf> = (0..).map(folder).take_while(|folder| folder.is_dir()).collect();
    let schema = || Ok(read_text(&program.with_file_name(SCHEMA), LARGEST_DOCUMENT)?);
    Ok(Tables::load(shipped, &roots)?.layered(name, version, schema)?.provider)
}
