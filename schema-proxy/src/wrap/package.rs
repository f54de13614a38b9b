//! What lies in a wrapped Pulumi plugin, and the proxy that reads it.
//!
//! The real plugin finds itself as it did: under its own name, in a folder of its own name.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, ExitCode};

use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use schema_overlay::shipped::{Content, Shipped};
use schema_plugin::launch::listen;
use schema_plugin::package::UPSTREAM;
use schema_plugin::pulumi::home::{self, Installed};
use schema_plugin::pulumi::{plugin, relay};
use schema_plugin::supervised::exit_code;
use schema_runtime::Provider;
use schema_runtime::fit::leak;
use tokio::sync::watch;

use super::layers;
use crate::cache::Cache;
use crate::messages::{Failure, cannot, refused};
use crate::overlays::Overlays;
use crate::pulumi::launching::{self, ACTION, Launched};
use crate::pulumi::{Package, Rules, TableCache};

/// Has the shipped overlay's files, each packed, under its path with this mark for a slash.
const SHIPPED: &str = "shipped";
const SLASH: &str = "+";

/// The plugin that the package in `folder` wraps, if it is such a package.
pub(super) fn plugin_in(folder: &Path) -> Option<Installed> {
    let inner = home::entries(&folder.join(UPSTREAM));
    inner.iter().filter_map(|inner| Installed::at(inner)).find(|own| own.program.is_file())
}

pub(super) fn add_shipped(folder: &Path, files: &[(&str, Content)]) -> io::Result<()> {
    for (path, text) in files {
        fs::create_dir_all(folder.join(SHIPPED))?;
        let file = File::create(folder.join(SHIPPED).join(path.replace('/', SLASH)))?;
        let mut packer = GzEncoder::new(file, Compression::default());
        packer.write_all(text().as_bytes())?;
        packer.finish()?;
    }
    Ok(())
}

/// All are unpacked at once, so that a damaged file is an error and never a missing rule.
fn shipped_in(folder: &Path) -> io::Result<Shipped> {
    let mut files: Vec<(&'static str, Content)> = Vec::new();
    for path in home::entries(&folder.join(SHIPPED)) {
        let name = path.file_name().unwrap_or_default().to_string_lossy().replace(SLASH, "/");
        let text: &'static str = io::read_to_string(GzDecoder::new(File::open(&path)?))?.leak();
        files.push((name.leak(), leak(move || text)));
    }
    Ok(Shipped(files.leak()))
}

/// The whole program, in a package that has overlays.
pub(crate) fn serve_overlays() -> Result<ExitCode, Failure> {
    serve(|folder| {
        let shipped = shipped_in(folder).map_err(cannot("read the package's rules"))?;
        Overlays::over(shipped, &layers::roots_in(folder))
    })
}

/// The whole program, for one that has tables of its own.
pub(crate) fn serve_tables(provider: &'static Provider<'static>) -> Result<ExitCode, Failure> {
    serve(|_| Ok(Overlays::of_tables(provider)))
}

fn serve(rules: impl FnOnce(&Path) -> Result<Overlays, Failure>) -> Result<ExitCode, Failure> {
    let own_file = std::env::current_exe().map_err(cannot("find this program's own file"))?;
    let folder = own_file.parent().unwrap_or(Path::new(""));
    let Installed { name, version, program } = plugin_in(folder)
        .ok_or_else(|| refused("only `wrap --plugin` and `run` set this program up as a plugin"))?;
    // It is asked for its version, and by no engine.
    if launching::engine_address().starts_with('-') {
        let error = Command::new(&program).args(std::env::args_os().skip(1)).exec();
        return Err(cannot(ACTION)(error));
    }
    let overlays = rules(folder)?;
    let package = Package { name, version: Some(version), program, parameter: None };
    let cache = Cache::in_home(&home::of_user().unwrap_or_else(|| folder.to_owned()));
    launching::block_on(stand_in_front(package, &overlays, &cache))
}

async fn stand_in_front(
    package: Package,
    overlays: &Overlays,
    cache: &Cache,
) -> Result<ExitCode, Failure> {
    let launched = Launched::start(&package.program).await?;
    let (mut table_cache, session) = TableCache::open(overlays, cache, &[]);
    let update = launched.update.clone();
    let _peers = session.stand_alone(update.clone()).map_err(cannot(ACTION))?;
    let connection = plugin::connect(launched.port(), watch::channel(None).1).await?;
    let environment = launched.environment.clone();
    let rules = Rules::new(session, update, connection.clone(), package, environment);
    let (listener, own_port) = listen().await.map_err(cannot(ACTION))?;
    tokio::spawn(relay::serve(listener, connection, rules.into()));

    let serving = async {
        table_cache.serve().await;
        std::future::pending().await
    };
    tokio::select! {
        status = launched.hand_over(own_port) => status.map(exit_code),
        never = serving => never,
    }
}
