//! Starts the project's providers that have rules, and puts the rules in front of each.

use std::path::Path;
use std::process::Stdio;
use std::sync::Arc;

use schema_plugin::package::series;
use schema_plugin::relay::reattach::{self, Client, Host, Launcher, Pool};
use schema_plugin::wire::Protocol;
use tokio::sync::mpsc;

use super::command::EngineCommand;
use super::engine::step;
use super::pipes::pipe_of;
use super::project::{Locked, Project};
use super::skips::{Guarded, Skips};
use super::verify;
use crate::messages::{Failure, say, show};
use crate::rules::{Book, Rules};
use crate::tables::{Layered, Tables, printed_schema};

pub(super) struct Served {
    pub(super) address: String,
    pub(super) host: Host,
    pub(super) book: Arc<Book>,
    pub(super) protocol: Protocol,
}

/// What the providers of one run share.
pub(super) struct Setup<'s> {
    pub(super) command: &'s EngineCommand,
    pub(super) project: &'s Project,
    pub(super) tables: &'s Tables,
    pub(super) private_folder: &'s Path,
    pub(super) client: &'s Client,
    pub(super) skips: &'s Arc<Skips>,
    pub(super) alive: mpsc::Sender<()>,
}

impl Setup<'_> {
    pub(super) async fn serve(self, providers: &[Locked]) -> Result<Vec<Served>, Failure> {
        if providers.is_empty() {
            return Ok(Vec::new());
        }
        let (requirements, pools) = tokio::join!(self.requirements(), self.start(providers));
        let mut served = Vec::new();
        for (provider, pool) in providers.iter().zip(pools?) {
            verify::constraints(provider, &requirements)?;
            let schema = || printed_schema(provider.name(), &pool);
            let Layered { provider: table, warnings } =
                self.tables.layered(provider.name(), &provider.version, schema)?;
            warnings.iter().for_each(show);

            let (book, protocol) = (Arc::new(Book::new(table, series(&provider.version))), pool.protocol());
            let (own_book, skips, knows_plan) = (book.clone(), self.skips.clone(), self.command.is_guarded());
            let handler = move || {
                let rules = Rules::new(own_book.clone());
                Guarded { rules: if knows_plan { rules.without_guard() } else { rules }, skips: skips.clone() }
            };
            let socket = self.private_folder.join(format!("provider-{}", served.len()));
            let host = Host::listen(pool, &socket, self.client.clone(), self.command.verb == "test", handler)?;
            served.push(Served { address: provider.address.clone(), host, book, protocol });
        }
        Ok(served)
    }

    /// None is started before all are verified.
    async fn start(&self, providers: &[Locked]) -> Result<Vec<Pool>, String> {
        let mut checks = Vec::new();
        for provider in providers {
            let (provider, package) = (provider.clone(), self.project.package_of(provider));
            checks.push(tokio::task::spawn_blocking(move || verify::program(&provider, &package)));
        }
        let mut programs = Vec::new();
        for check in checks {
            programs.push(check.await.map_err(|error| error.to_string())??);
        }
        let mut pools = Vec::new();
        for program in programs {
            let (working_folder, private_folder) = (self.project.folder.clone(), self.private_folder.to_owned());
            pools.push(
                Pool::start(Launcher { program, working_folder, private_folder, alive: self.alive.clone() }).await?,
            );
        }
        Ok(pools)
    }

    /// A saved plan was held against them already.
    async fn requirements(&self) -> String {
        let is_saved = self.command.verb == "apply" && !self.command.operands.is_empty();
        if !self.command.is_operation() || is_saved {
            return String::new();
        }
        let command = self.command;
        let variables =
            command.words_of(|flag| command.is_early_variable(flag) && pipe_of(flag, &command.folder).is_none());
        let mut listing = step(command, "providers", &variables);
        // It starts no provider, but would read the whole package of each that is not attached.
        let nowhere = reattach::entry(Protocol::Five, &self.private_folder.join("nowhere"));
        let all = self.project.locked().unwrap_or_default().into_iter().map(|each| (each.address, nowhere.clone()));
        listing.env(reattach::VARIABLE, all.collect::<serde_json::Value>().to_string());
        let output = listing.arg("-no-color").stdin(Stdio::null()).kill_on_drop(true).output().await;
        let Some(output) = output.ok().filter(|output| output.status.success()) else {
            // If the program is at fault, the command itself will say how.
            say("warning", "the engine's command `providers` fails, so no version constraint is checked");
            return String::new();
        };
        String::from_utf8_lossy(&output.stdout).into_owned()
    }
}
