//! The `schema-proxy` program: its commands, and under a provider's name the proxy itself.

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use clap_complete::Shell;
use schema_plugin::package::{self, split_program_name};
use schema_plugin::pulumi::home;

use crate::{run, wrap};

/// Applies schema-compiler's rules to unmodified Terraform and Pulumi providers.
#[derive(Parser)]
#[command(name = "schema-proxy", version)]
enum Command {
    /// Run OpenTofu, Terraform or Pulumi with the rules in front of its providers
    Run(run::Options),
    /// Put the rules into the packages of a filesystem mirror, or into that of a Pulumi plugin
    Wrap(wrap::Options),
    /// Print the script that completes this program's arguments in a shell
    Completions { shell: Shell },
}

/// The whole program.
pub fn main() -> ExitCode {
    let own_path = package::own_path();
    if let Some((name, _)) = split_program_name(&own_path) {
        match wrap::layers::tables_beside(&own_path, name) {
            Ok(catalog) => crate::serve_catalog(name, catalog),
            Err(failure) => crate::fail_to_serve(&failure.summary()),
        }
    }
    if run::is_launcher(&own_path) || home::is_language_host(&own_path) {
        return run::launch(&own_path)
            .unwrap_or_else(|cause| crate::fail_to_serve(&cause.summary()));
    }
    if home::plugin_name(&own_path).is_some() {
        return plugin_main();
    }
    let outcome = match Command::parse() {
        Command::Run(options) => run::run(&options),
        Command::Wrap(options) => wrap::run(&options).map(|()| ExitCode::SUCCESS),
        Command::Completions { shell } => Ok(print_completions(shell)),
    };
    outcome.unwrap_or_else(|failure| {
        failure.print();
        ExitCode::FAILURE
    })
}

/// The whole program in a wrapped Pulumi plugin.
pub fn plugin_main() -> ExitCode {
    wrap::package::serve_overlays().unwrap_or_else(|cause| crate::fail_to_serve(&cause.summary()))
}

fn print_completions(shell: Shell) -> ExitCode {
    // The generator panics where it cannot write.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Command::command(), "schema-proxy", &mut script);
    // For bash, clap_complete 4.6 spells a name with a hyphen in two ways, and then finds no
    // command's options.
    let script = String::from_utf8_lossy(&script).replace("schema__subcmd__proxy", "schema__proxy");
    if io::stdout().write_all(script.as_bytes()).is_ok() {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    }
}
