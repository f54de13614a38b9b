//! Stands between Terraform or OpenTofu and an unmodified provider, and applies compiled tables to
//! its upgrade, plan and apply calls. Everything that no rule concerns passes through as it is.
//! Unix only.
//!
//! ```no_run
//! # static PROVIDER: schema_runtime::Provider = schema_runtime::Provider::new("cloud", "1.0.0", &[]);
//! fn main() {
//!     schema_proxy::serve(&PROVIDER)
//! }
//! ```
//!
//! The program takes the provider's place in a filesystem mirror, with the provider's own package
//! in the folder `upstream` beside it. `schema-proxy wrap --proxy NAME=PROGRAM` lays that out.
//! `schema-proxy wrap --plugin DIR --proxy PROGRAM` does the same for a Pulumi plugin.

#![cfg(unix)]

#[cfg(feature = "cli")]
mod cache;
mod catalog;
#[cfg(feature = "cli")]
mod cli;
#[cfg(feature = "cli")]
mod messages;
#[cfg(feature = "cli")]
mod naming;
#[cfg(feature = "cli")]
mod overlays;
#[cfg(feature = "cli")]
mod pulumi;
#[cfg(feature = "cli")]
mod run;
#[cfg(feature = "cli")]
mod shipped;
mod terraform;
#[cfg(feature = "cli")]
mod wrap;

use std::io::Write;
use std::sync::Arc;

use catalog::Catalog;
use schema_plugin::relay;
use schema_runtime::Provider;
use terraform::{Rules, Tables};

/// Serves the engine that started this process, and ends the process when the engine is done with
/// it.
pub fn serve(provider: &'static Provider<'static>) -> ! {
    if schema_plugin::pulumi::home::plugin_name(&schema_plugin::package::own_path()).is_some() {
        serve_pulumi(provider)
    }
    serve_catalog(provider.name(), Arc::new(provider))
}

#[cfg(feature = "cli")]
fn serve_pulumi(provider: &'static Provider<'static>) -> ! {
    match wrap::package::serve_tables(provider) {
        Ok(status) => std::process::exit(i32::from(status != std::process::ExitCode::SUCCESS)),
        Err(cause) => fail_to_serve(&cause.summary()),
    }
}

#[cfg(not(feature = "cli"))]
fn serve_pulumi(_: &Provider<'_>) -> ! {
    fail_to_serve("a proxy for a Pulumi plugin needs the default features of schema-proxy")
}

fn serve_catalog(name: &str, catalog: Arc<dyn Catalog>) -> ! {
    let rules =
        |started: relay::Started| Rules::new(Arc::new(Tables::new(catalog, started.version)));
    match relay::run(name, rules) {
        Ok(()) => std::process::exit(0),
        Err(cause) => fail_to_serve(&cause.to_string()),
    }
}

fn fail_to_serve(cause: &str) -> ! {
    // Before the handshake, the engine shows the first line of standard output.
    let line = format!("schema-proxy: {cause}\n");
    if schema_plugin::launch::is_started_by_terraform() {
        _ = std::io::stdout().write_all(line.as_bytes());
    }
    _ = std::io::stderr().write_all(line.as_bytes());
    std::process::exit(1)
}

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod internal;
