//! `run`: the engine in an ordinary project, told to use providers that this process serves. Pulumi has a module of its own.

mod apply;
mod command;
mod constraints;
mod engine;
mod json_log;
mod more_arguments;
mod options;
mod overrides;
mod pipes;
mod project;
mod providers;
mod pulumi;
mod signals;
mod skips;
mod verify;

use std::os::unix::process::CommandExt;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use apply::{Apply, Policy};
use command::EngineCommand;
use engine::{Engine, INTERRUPTED, exit_code};
pub(crate) use options::Options;
use project::Project;
use providers::{Candidate, Setup};
pub(crate) use pulumi::launcher::launch;
use schema_audit::may_keep_stored_values;
use schema_plugin::folder::WatchedFolder;
use schema_plugin::relay::reattach::{self, Client};
use signals::Signals;
use tokio::sync::mpsc;

use crate::messages::{Failure, say};
use crate::tables::{Compiled, Tables};

/// How long the providers have to end by themselves, once the engine has.
const LAST_WORDS: Duration = Duration::from_secs(3);

/// What `TF_REATTACH_PROVIDERS` holds.
type Attached = serde_json::Map<String, serde_json::Value>;

struct Run<'r> {
    command: EngineCommand,
    project: Project,
    tables: Tables,
    providers: Vec<Candidate>,
    /// The providers that the user runs by hand.
    attached: Attached,
    policy: Policy<'r>,
}

pub(crate) fn run(options: &Options, shipped: Compiled) -> Result<ExitCode, Failure> {
    if options.engine.is_some() || pulumi::is_pulumi(&options.command[0]) {
        return pulumi::run(options, shipped);
    }
    let mut command = EngineCommand::parse(&options.command[0], &options.command[1..])?;
    let (tables, project) = (Tables::load(shipped, &options.overlays)?, Project::at(&command.folder)?);
    if command.needs_no_rules() {
        return Err(become_engine(&command));
    }
    if command.is_operation() {
        project.refuse_remote_backend()?;
    }
    let mut providers = Candidate::all(&project, command.dialect)?;
    let attached = attached_already()?;
    let is_attached = |provider: &mut Candidate| {
        attached.keys().any(|key| format!("/{}", provider.address).ends_with(&format!("/{key}")))
    };
    for provider in providers.extract_if(.., is_attached) {
        say("warning", &format!("{} names {}, so no rule applies to it", reattach::VARIABLE, provider.address));
    }
    if providers.is_empty() && !options.strict {
        tables.warn_of_unused(&[]);
        return Err(become_engine(&command));
    }

    let failed = |error| format!("cannot start: {error}");
    let folder = WatchedFolder::new().map_err(failed)?;
    if command.is_guarded() {
        pipes::replace_by_copies(&mut command, folder.path())?;
    }
    let policy = Policy { allowed: &options.allow, is_strict: options.strict };
    let run = Run { command, project, tables, providers, attached, policy };
    tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(failed)?.block_on(async {
        let (alive, mut all_ended) = mpsc::channel(1);
        let outcome = run.serve(folder.path(), Signals::listen().map_err(failed)?, alive).await;
        _ = tokio::time::timeout(LAST_WORDS, all_ended.recv()).await;
        outcome
    })
}

/// It returns only if that fails.
fn become_engine(command: &EngineCommand) -> Failure {
    let error = std::process::Command::new(&command.program).args(&command.arguments).exec();
    format!("cannot run {}: {error}", command.program.display()).into()
}

fn attached_already() -> Result<Attached, String> {
    match std::env::var(reattach::VARIABLE).ok().filter(|text| !text.is_empty()) {
        Some(text) => serde_json::from_str(&text).map_err(|_| format!("{} is no JSON object", reattach::VARIABLE)),
        None => Ok(Attached::new()),
    }
}

impl Run<'_> {
    async fn serve(
        &self,
        private_folder: &std::path::Path,
        mut signals: Signals,
        alive: mpsc::Sender<()>,
    ) -> Result<ExitCode, Failure> {
        let Run { command, project, tables, policy, .. } = self;
        let (client, skips) = (Client::default(), Arc::default());
        let setup = Setup { command, project, tables, private_folder, client: &client, skips: &skips, alive };
        let served = tokio::select! {
            served = setup.serve(&self.providers) => served?,
            _ = signals.next() => return Err(INTERRUPTED.to_owned().into()),
        };
        let mut attached = self.attached.clone();
        attached.extend(served.iter().map(|each| (each.address.clone(), each.host.entry.clone())));
        let providers = serde_json::Value::Object(attached).to_string();
        let mut engine = Engine { command, providers, client, signals };

        let mut all_tables = served.iter().flat_map(|each| each.book.provider.resources());
        let needs_judging = all_tables.any(|table| table.guards_deletes() || may_keep_stored_values(table));
        if (needs_judging || policy.is_strict) && command.is_guarded() {
            return Apply { engine, project, private_folder, served: &served, skips: &skips, policy }.run().await;
        }
        Ok(exit_code(engine.run(engine.as_typed()).await?))
    }
}
