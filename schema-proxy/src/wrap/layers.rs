//! A user's layers inside a wrapped package, where the lock file's checksum covers them.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use schema_overlay::disk::{LARGEST_DOCUMENT, read_text, visible_entries};
use schema_overlay::folder::UserFolder;
use schema_overlay::model::Version;
use schema_plugin::folder::Watched;
use schema_plugin::package::{UPSTREAM, program_in, version_in};
use schema_plugin::relay::reattach::{Launcher, Pool};

use super::files::{MOST_NESTED_FOLDERS, copy};
use super::mirror::Package;
use crate::catalog::Catalog;
use crate::messages::{Failure, cannot, show};
use crate::naming::Naming;
use crate::overlays::{Overlays, printed_schema};

/// Has a folder for each layer, called by its height.
const LAYERS: &str = "overlays";
/// The provider's own, where the layers are held against that.
const SCHEMA: &str = "schema.json";
/// What the provider's types start with, where that is not its name.
const PREFIX: &str = "prefix";

/// Checks the layers against the provider in `wrapped`, and copies them there.
pub(super) fn add(
    wrapped: &Path,
    package: &Package,
    naming: &Naming,
    overlays: &Overlays,
) -> Result<(), Failure> {
    let failed = || cannot(format!("add the overlays to {}", package.address));
    let schema = || {
        let schema = ask(&wrapped.join(UPSTREAM), &package.name, printed_schema)??;
        fs::write(wrapped.join(SCHEMA), &schema).map_err(failed())?;
        Ok(schema)
    };
    if naming.prefix != naming.name {
        fs::write(wrapped.join(PREFIX), &naming.prefix).map_err(failed())?;
    }
    overlays
        .layered(naming, &Version::parse(&package.version)?, schema)?
        .warnings
        .iter()
        .for_each(show);
    copy_into(wrapped, &overlays.layers_for(naming))
}

pub(super) fn copy_into(wrapped: &Path, layers: &[&UserFolder]) -> Result<(), Failure> {
    let failed = || cannot("add the overlays");
    let folders = layers.iter().filter_map(|layer| layer.name.span.source.path.parent());
    for (height, folder) in folders.enumerate() {
        let target = wrapped.join(LAYERS).join(height.to_string());
        fs::create_dir_all(&target).map_err(failed())?;
        for path in visible_entries(folder)? {
            let name = path.file_name().unwrap_or_default();
            let is_rules =
                path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"));
            if is_rules
                || name == schema_overlay::folder::UPSTREAM
                || name == schema_overlay::probed::FOLDER
            {
                copy(&path, &target.join(name), MOST_NESTED_FOLDERS).map_err(failed())?;
            }
        }
    }
    Ok(())
}

/// The names of the provider in `package`. One that cannot be started has only its own.
pub(super) fn naming_of(package: &Path, name: &str) -> Naming {
    ask(package, name, Naming::of_running).unwrap_or_else(|_| Naming::presumed(name))
}

/// Starts the provider for its schema. It is not configured, and is asked nothing else.
fn ask<T>(package: &Path, name: &str, read: fn(&str, &Pool) -> T) -> Result<T, Failure> {
    let failed = || cannot(format!("start `{name}`"));
    let folder = Watched::private_folder().map_err(failed())?;
    let program = program_in(package, name).unwrap_or_default();
    let (alive, mut all_ended) = tokio::sync::mpsc::channel(1);
    let launcher = Launcher {
        program,
        working_folder: folder.path().into(),
        private_folder: folder.path().into(),
        alive,
    };
    tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(failed())?.block_on(
        async {
            let answer = read(name, &Pool::start(launcher).await?);
            all_ended.recv().await;
            Ok(answer)
        },
    )
}

/// The lowest first.
pub(super) fn roots_in(wrapped: &Path) -> Vec<PathBuf> {
    let folder = |height: usize| wrapped.join(LAYERS).join(height.to_string());
    (0..).map(folder).take_while(|folder| folder.is_dir()).collect()
}

/// The tables for the proxy at `program`. Their warnings were shown by `wrap`.
pub(crate) fn tables_beside(program: &Path, name: &str) -> Result<Arc<dyn Catalog>, Failure> {
    let roots = roots_in(program.parent().unwrap_or(Path::new("")));
    let schema = || Ok(read_text(&program.with_file_name(SCHEMA), LARGEST_DOCUMENT)?);
    let prefix =
        fs::read_to_string(program.with_file_name(PREFIX)).unwrap_or_else(|_| name.to_owned());
    let naming = Naming { name: name.to_owned(), prefix };
    let version = version_in(program).unwrap_or_else(Version::unknown);
    Ok(Overlays::load(&roots)?.layered(&naming, &version, schema)?.catalog)
}
