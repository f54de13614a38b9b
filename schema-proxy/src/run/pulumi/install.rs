//! Plugins for a machine that has none. Under `run` the engine downloads nothing, and stops at a
//! plugin that is missing.
//!
//! Asking what is needed takes about as long as a small preview, so it is not done where some are
//! installed.

use std::collections::BTreeSet;
use std::process::{Command, Stdio};

use schema_plugin::pulumi::home::Installed;
use schema_runtime::Document;

use super::command::PulumiCommand;
use super::home::Surroundings;
use crate::messages::say;

/// What fails here is left for the engine to name.
pub(super) fn on_fresh_machine(command: &PulumiCommand, user: &Surroundings) {
    if !user.allows_downloads
        || !command.is_operation()
        || !Installed::all_in(&user.home).is_empty()
    {
        return;
    }
    say(
        "note",
        "no resource plugin is installed, so those of the program and of the stack are installed first",
    );
    let pulumi = |words: &[&str]| {
        let mut step: Command = user.command(&command.program);
        step.arg("--non-interactive")
            .arg("--cwd")
            .arg(command.folder())
            .args(words)
            .stdin(Stdio::null());
        step
    };
    // Standard output is the engine's alone.
    _ = pulumi(&["plugin", "install"]).stdout(std::io::stderr()).status();

    let mut export = pulumi(&["stack", "export"]);
    export.args(command.value("stack").into_iter().flat_map(|stack| ["--stack".into(), stack]));
    let printed = export.output().map(|output| output.stdout).unwrap_or_default();
    let Ok(stack) = Document::parse(&String::from_utf8_lossy(&printed)) else { return };
    for (name, version, server) in plugins_of(&stack) {
        let mut install = pulumi(&["plugin", "install"]);
        install.args(server.iter().flat_map(|server| ["--server", server]));
        _ = install.args(["--", "resource", name, version]).stdout(std::io::stderr()).status();
    }
}

/// The name, version and server of each plugin that a stack's providers have.
fn plugins_of(stack: &Document) -> BTreeSet<(&str, &str, Option<&str>)> {
    let mut all = BTreeSet::new();
    for (package, inputs) in &stack.providers {
        // A parameterised package has its plugin's name and version among the engine's own inputs.
        let input = |name: &str| inputs.get("__internal")?.get(name).as_str();
        let either = |name: &str| input(name).or_else(|| inputs.get(name)?.as_str());
        all.extend(either("version").map(|version| {
            (input("name").unwrap_or(package), version, either("pluginDownloadURL"))
        }));
    }
    all
}
