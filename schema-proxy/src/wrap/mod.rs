//! `wrap`: packages in which the proxy has a provider's place.

mod archives;
mod files;
pub(crate) mod layers;
mod mirror;
pub(crate) mod package;
mod plugin;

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
use crate::overlays::Overlays;

#[derive(clap::Args)]
pub(crate) struct Options {
    #[command(flatten)]
    source: Source,
    /// The new mirror, or the folder for a plugin's package
    #[arg(long, value_name = "DST")]
    into: PathBuf,
    /// Rules of your own, as a layer over the shipped ones. They are copied into the package
    #[arg(long, value_name = "DIR")]
    overlays: Vec<PathBuf>,
    /// Wrap with a program of your own, whose `main` calls `schema_proxy::serve`. In a mirror, NAME
    /// is the provider
    #[arg(long, value_name = "[NAME=]PROGRAM")]
    proxy: Vec<String>,
}

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
struct Source {
    /// A filesystem mirror, such as `tofu providers mirror` makes. It is only read
    #[arg(long, value_name = "SRC")]
    mirror: Option<PathBuf>,
    /// An installed Pulumi plugin, such as ~/.pulumi/plugins/resource-NAME-vVERSION. It is only read
    #[arg(long, value_name = "DIR")]
    plugin: Option<PathBuf>,
}

pub(crate) fn run(options: &Options) -> Result<(), Failure> {
    let overlays = Overlays::load(&options.overlays)?;
    let report = match &options.source {
        Source { plugin: Some(source), .. } => wrap_plugin(source, options, &overlays)?,
        Source { mirror, .. } => {
            wrap_mirror(&mirror.clone().unwrap_or_default(), options, &overlays)?
        }
    };
    _ = std::io::stdout().write_all(report.as_bytes());
    Ok(())
}

fn own_program(text: &str) -> Result<PathBuf, Failure> {
    let program = PathBuf::from(text);
    let is_there = program.is_file().then_some(program);
    is_there.ok_or_else(|| refused(format!("`--proxy` names {text}, which is no file")))
}

fn wrap_plugin(source: &Path, options: &Options, overlays: &Overlays) -> Result<String, Failure> {
    let own = match &options.proxy[..] {
        [] => None,
        [program] => Some(own_program(program)?),
        _ => return Err(refused("a plugin takes one `--proxy`")),
    };
    if own.is_some() && !options.overlays.is_empty() {
        return Err(refused("`--overlays` has rules, which a program from `--proxy` cannot read"));
    }
    plugin::wrap(source, &options.into, overlays, own.as_deref())
}

fn wrap_mirror(source: &Path, options: &Options, overlays: &Overlays) -> Result<String, Failure> {
    let program = std::env::current_exe().map_err(cannot("find this program's own file"))?;
    let mut own = Vec::new();
    for text in &options.proxy {
        let (name, program) =
            text.split_once('=').ok_or_else(|| refused("write `--proxy NAME=PROGRAM`"))?;
        own.push((name.to_owned(), own_program(program)?));
    }
    let packages = mirror::packages(source)?;
    if let Some((name, _)) =
        own.iter().find(|(name, _)| packages.iter().all(|package| package.name != *name))
    {
        return Err(refused(format!(
            "`--proxy` names `{name}`, and {} has no such provider",
            source.display()
        )));
    }
    if let Some((name, _)) = own.iter().find(|(name, _)| overlays.has_layers(name)) {
        return Err(refused(format!(
            "`--overlays` has rules for `{name}`, which a program from `--proxy` cannot read"
        )));
    }
    let proxies = Proxies { general: program, own: own.iter().cloned().collect() };
    wrap(&packages, &files::claim(source, &options.into)?, &proxies, overlays)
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
        let mut naming = Naming::presumed(&package.name);
        let is_native = *platform == own_platform();
        if !is_native && files::is_wrapped_in(target, package) {
            _ = writeln!(report, "{address} {version} ({platform}): kept as it was wrapped there");
            namings.push(naming);
            continue;
        }
        let staged = files::stage(package, target)?;
        let own_proxy = proxies.own.get(&package.name);
        if is_native
            && own_proxy.is_none()
            && overlays.shipped_name(&package.name, Engine::Terraform).is_none()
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
        archives::add(target, package).map_err(cannot(format!("pack {address}")))?;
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
