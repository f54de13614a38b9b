//! The `schema-proxy` program: a command that wraps a mirror, and under a provider's name the proxy itself.

mod files;
mod mirror;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write as _;
use std::io::Write as _;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Parser;
use mirror::Package;
use schema_plugin::package::{self, split_program_name};
use schema_runtime::Provider;

/// Applies schema-compiler's tables to unmodified Terraform providers.
#[derive(Parser)]
#[command(name = "schema-proxy", version)]
enum Command {
    /// Make a filesystem mirror in which each provider that has tables is wrapped
    Wrap {
        /// A filesystem mirror, such as `tofu providers mirror` makes. It is only read
        #[arg(long, value_name = "SRC")]
        mirror: PathBuf,
        /// The new mirror
        #[arg(long, value_name = "DST")]
        into: PathBuf,
        /// Wrap this provider with a program of your own, whose `main` calls `schema_proxy::serve`
        #[arg(long, value_name = "NAME=PROGRAM", value_parser = assignment)]
        proxy: Vec<(String, PathBuf)>,
    },
}

fn assignment(text: &str) -> Result<(String, PathBuf), &'static str> {
    text.split_once('=').map(|(name, program)| (name.to_owned(), program.into())).ok_or("write NAME=PROGRAM")
}

/// The whole program, with these tables.
pub fn main(providers: &'static [&'static Provider<'static>]) -> ExitCode {
    // A Pulumi type has colons, and no Terraform provider would ever be asked about one.
    let mut providers =
        providers.iter().filter(|provider| provider.resources().iter().all(|table| !table.name().contains(':')));
    if let Some((name, _)) = split_program_name(&package::own_path()) {
        static NO_TABLES: Provider = Provider::new("this provider", "", &[]);
        crate::serve(providers.find(|provider| provider.name() == name).map_or(&NO_TABLES, |provider| provider));
    }
    let Command::Wrap { mirror, into, proxy } = Command::parse();
    let own = std::env::current_exe().map_err(|error| format!("cannot find this program's own file: {error}"));
    let outcome = own.and_then(|own| {
        let shipped = providers.map(|provider| (provider.name().to_owned(), own.clone()));
        wrap(&mirror, &into, &shipped.chain(proxy.iter().cloned()).collect(), &proxy)
    });
    match outcome {
        Ok(report) => _ = std::io::stdout().write_all(report.as_bytes()),
        Err(cause) => {
            _ = writeln!(std::io::stderr(), "error: {cause}");
            return ExitCode::FAILURE;
        }
    }
    ExitCode::SUCCESS
}

fn wrap(
    source: &Path,
    target: &Path,
    proxies: &BTreeMap<String, PathBuf>,
    own: &[(String, PathBuf)],
) -> Result<String, String> {
    let packages = mirror::packages(source)?;
    if let Some((name, _)) = own.iter().find(|(name, _)| packages.iter().all(|package| package.name != *name)) {
        return Err(format!("`--proxy` names `{name}`, and {} has no such provider", source.display()));
    }
    if let Some((_, program)) = own.iter().find(|(_, program)| !program.is_file()) {
        return Err(format!("`--proxy` names {}, which is no file", program.display()));
    }
    let target = files::claim(source, target)?;
    let (mut report, mut wrapped) = (String::new(), BTreeSet::new());
    for package in &packages {
        let Package { address, version, platform, .. } = package;
        let proxy = proxies.get(&package.name);
        let (proxy, note) = match proxy {
            None => (None, "copied: it has no tables"),
            Some(_) if *platform != mirror::own_platform() => {
                (None, "copied, NOT wrapped: run `wrap` on that platform")
            }
            Some(proxy) => (Some(proxy.as_path()), "wrapped"),
        };
        files::install(package, proxy, &target)?;
        wrapped.extend(proxy.map(|_| address));
        _ = writeln!(report, "{address} {version} ({platform}): {note}");
    }
    if !wrapped.is_empty() {
        report += "\nIn each project that is to use the new mirror:\n\n1. Remove these entries from .terraform.lock.hcl, or `init` will keep the plain provider:\n";
        wrapped.iter().for_each(|address| _ = writeln!(report, "     provider \"{address}\""));
        _ = writeln!(report, "2. Run: tofu init -plugin-dir={}", in_shell(&target.to_string_lossy()));
    }
    Ok(report)
}

fn in_shell(text: &str) -> String {
    let is_plain = text.chars().all(|c| c.is_ascii_alphanumeric() || "/._-".contains(c));
    if is_plain { text.to_owned() } else { format!("'{}'", text.replace('\'', r"'\''")) }
}
