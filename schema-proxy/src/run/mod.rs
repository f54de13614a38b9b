//! `run`: the engine in an ordinary project, told to use providers that this process serves. Pulumi
//! has a module of its own.

mod approval;
mod child;
mod command;
mod constraints;
mod engine;
mod json_log;
mod more_arguments;
mod moves_file;
mod operation;
mod options;
mod overrides;
mod pipes;
mod project;
mod providers;
mod pulumi;
mod reading;
mod rendering;
mod ruling;
mod signals;
mod skips;
mod verify;

use std::os::unix::process::CommandExt;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use child::exit_code;
use command::EngineCommand;
use engine::Engine;
use operation::Operation;
pub(crate) use options::Options;
use project::Project;
use providers::{Candidate, Setup};
pub(crate) use pulumi::launcher::{is_launcher, launch};
use ruling::Policy;
use schema_plugin::folder::Watched;
use schema_plugin::relay::reattach::{self, Client};
use signals::Signals;
use tokio::sync::mpsc;

use crate::messages::{Failure, cannot, refused, say};
use crate::overlays::Overlays;

/// How long the providers have to end by themselves, once the engine has.
const LAST_WORDS: Duration = Duration::from_secs(3);

/// What `TF_REATTACH_PROVIDERS` holds.
type Attached = serde_json::Map<String, serde_json::Value>;

struct Run<'r> {
    command: EngineCommand,
    project: Project,
    overlays: Overlays,
    providers: Vec<Candidate>,
    /// The providers that the user runs by hand.
    attached: Attached,
    policy: Policy<'r>,
}

pub(crate) fn run(options: &Options) -> Result<ExitCode, Failure> {
    if options.engine.is_some() || pulumi::is_pulumi(&options.command[0]) {
        return pulumi::run(options);
    }
    let mut command = EngineCommand::parse(&options.command[0], &options.command[1..])?;
    let overlays = Overlays::load(&options.overlays)?;
    let project = Project::at(&command.folder)?;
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
        say(
            "warning",
            &format!("{} names {}, so no rule applies to it", reattach::VARIABLE, provider.address),
        );
    }
    if providers.is_empty() && attached.is_empty() && !options.strict {
        overlays.warn_of_unused(&[]);
        return Err(become_engine(&command));
    }

    let failed = || cannot("start");
    let folder = Watched::private_folder().map_err(failed())?;
    if command.is_judged() {
        pipes::replace_by_copies(&mut command, folder.path())?;
    }
    let policy = options.policy();
    let run = Run { command, project, overlays, providers, attached, policy };
    tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(failed())?.block_on(
        async {
            let (alive, mut all_ended) = mpsc::channel(1);
            let outcome =
                run.serve(folder.path(), Signals::listen().map_err(failed())?, alive).await;
            _ = tokio::time::timeout(LAST_WORDS, all_ended.recv()).await;
            outcome
        },
    )
}

/// Replaces this process by the engine. It returns only if that fails.
fn become_engine(command: &EngineCommand) -> Failure {
    let error = std::process::Command::new(&command.program).args(&command.arguments).exec();
    cannot(format!("run {}", command.program.display()))(error)
}

fn attached_already() -> Result<Attached, Failure> {
    match std::env::var(reattach::VARIABLE).ok().filter(|text| !text.is_empty()) {
        Some(text) => serde_json::from_str(&text)
            .map_err(|_| refused(format!("{} is no JSON object", reattach::VARIABLE))),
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
        let Run { command, project, overlays, policy, .. } = self;
        let client = Client::default();
        let skips = Arc::default();
        let setup = Setup {
            command,
            project,
            overlays,
            private_folder,
            client: &client,
            skips: &skips,
            alive,
        };
        let served = tokio::select! {
            served = setup.serve(&self.providers) => served?,
            _ = signals.next() => return Err(Failure::Interrupted),
        };
        let mut attached = self.attached.clone();
        attached.extend(served.iter().map(|each| (each.address.clone(), each.host.entry.clone())));
        let providers = serde_json::Value::Object(attached).to_string();
        let mut engine = Engine { command, providers, client, signals };

        if command.is_judged() {
            let operation = Operation {
                engine,
                project,
                private_folder,
                served: &served,
                skips: &skips,
                policy: *policy,
                log: None,
                providers: Vec::new(),
                version: None,
                has_saved: false,
            };
            return operation.run().await;
        }
        Ok(exit_code(engine.run(engine.as_typed()).await?))
    }
}
