//! `wrap`: a filesystem mirror in which the proxy has each provider's place.

mod files;
pub(crate) mod layers;
mod mirror;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write as _;
use std::io::Write as _;
use std::path::{Path, PathBuf};

use mirror::Package;
use schema_engine::Engine;
use schema_judge::in_shell;
use schema_plugin::package::own_platform;

use crate::messages::{Failure, cannot, refused};
use crate::naming::Naming;
use crate::overlays::{Overlays, shipped_name};

#[derive(clap::Args)]
pub(crate) struct Options {
    /// A filesystem mirror, such as `tofu providers mirror` makes. It is only read
    #[arg(long, value_name = "SRC")]
    mirror: PathBuf,
    /// The new mirror
    #[arg(long, value_name = "DST")]
    into: PathBuf,
    /// Rules of your own, as a layer over the shipped ones. They are copied into the mirror
    #[arg(long, value_name = "DIR")]
    overlays: Vec<PathBuf>,
    /// Wrap this provider with a program of your own, whose `main` calls `schema_proxy::serve`
    #[arg(long, value_name = "NAME=PROGRAM", value_parser = assignment)]
    proxy: Vec<(String, PathBuf)>,
}

fn assignment(text: &str) -> Result<(String, PathBuf), Failure> {
    text.split_once('=')
        .map(|(name, program)| (name.to_owned(), program.into()))
        .ok_or_else(|| refused("write NAME=PROGRAM"))
}

pub(crate) fn run(options: &Options) -> Result<(), Failure> {
    let Options { mirror: source, into: target, overlays: roots, proxy: own } = options;
    let program = std::env::current_exe().map_err(cannot("find this program's own file"))?;
    let overlays = Overlays::load(roots)?;
    let packages = mirror::packages(source)?;
    if let Some((name, _)) =
        own.iter().find(|(name, _)| packages.iter().all(|package| package.name != *name))
    {
        return Err(refused(format!(
            "`--proxy` names `{name}`, and {} has no such provider",
            source.display()
        )));
    }
    if let Some((_, program)) = own.iter().find(|(_, program)| !program.is_file()) {
        return Err(refused(format!("`--proxy` names {}, which is no file", program.display())));
    }
    if let Some((name, _)) = own.iter().find(|(name, _)| overlays.has_layers(name)) {
        return Err(refused(format!(
            "`--overlays` has rules for `{name}`, which a program from `--proxy` cannot read"
        )));
    }
    let proxies = Proxies { general: program, own: own.iter().cloned().collect() };
    let report = wrap(&packages, &files::claim(source, target)?, &proxies, &overlays)?;
    _ = std::io::stdout().write_all(report.as_bytes());
    Ok(())
}

/// The programs that take providers' places.
struct Proxies {
    /// This one, for each provider that has rules.
    general: PathBuf,
    /// From `--proxy`, by the provider's name.
    own: BTreeMap<String, PathBuf>,
}

fn wrap(
    packages: &[Package],
    target: &Path,
    proxies: &Proxies,
    overlays: &Overlays,
) -> Result<String, Failure> {
    let mut report = String::new();
    let mut wrapped = BTreeSet::new();
    let mut namings = Vec::new();
    for package in packages {
        let Package { address, version, platform, .. } = package;
        let staged = files::stage(package, target)?;
        let own_proxy = proxies.own.get(&package.name);
        let mut naming = Naming::presumed(&package.name);
        let is_native = *platform == own_platform();
        if is_native
            && own_proxy.is_none()
            && shipped_name(&package.name, Engine::Terraform).is_none()
        {
            naming = layers::naming_of(&staged.package(), &package.name);
        }
        let (proxy, note) =
            match own_proxy.or(overlays.has_rules_for(&naming).then_some(&proxies.general)) {
                None => (None, "copied: it has no tables"),
                Some(_) if !is_native => (None, "copied, NOT wrapped: run `wrap` on that platform"),
                Some(proxy) => (Some(proxy.as_path()), "wrapped"),
            };
        if let Some(proxy) = proxy {
            staged.put_in_front(proxy, package)?;
        }
        if proxy.is_some() && own_proxy.is_none() {
            layers::add(&staged.package(), package, &naming, overlays)?;
        }
        staged.install()?;
        namings.push(naming);
        wrapped.extend(proxy.map(|_| address));
        _ = writeln!(report, "{address} {version} ({platform}): {note}");
    }
    overlays.warn_of_unused(&namings);
    if !wrapped.is_empty() {
        report += "\nIn each project that is to use the new mirror:\n\n1. Remove these entries from .terraform.lock.hcl, or `init` will keep the plain provider:\n";
        wrapped.iter().for_each(|address| _ = writeln!(report, "     provider \"{address}\""));
        _ = writeln!(
            report,
            "2. Run: tofu init -plugin-dir={}",
            in_shell(&target.to_string_lossy())
        );
    }
    Ok(report)
}
