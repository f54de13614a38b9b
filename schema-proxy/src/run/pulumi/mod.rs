//! `run` under Pulumi: the engine gets a home in which each plugin is a launcher, and this process
//! serves them all.

mod command;
mod engine;
mod home;
mod install;
mod judging;
pub(crate) mod launcher;
mod operation;
mod project;
mod shim;

use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::process::ExitCode;

use command::PulumiCommand;
pub(super) use command::is_pulumi;
use engine::Engine;
use home::{Home, Surroundings};
use operation::Operation;
use schema_plugin::folder::Watched;
use schema_plugin::pulumi::home::Installed;
use tokio::net::UnixListener;

use super::child::{exit_code, supervise};
use super::options::Options;
use super::signals::Signals;
use crate::cache::Cache;
use crate::messages::{Failure, cannot, refused, say};
use crate::overlays::Overlays;
use crate::pulumi::TableCache;

const ATTACHED_VARIABLE: &str = "PULUMI_DEBUG_PROVIDERS";

pub(super) fn run(options: &Options) -> Result<ExitCode, Failure> {
    let overlays = Overlays::load(&options.overlays)?;
    let surroundings = Surroundings::find()?;
    let program = &options.command[0];
    let arguments = &options.command[1..];
    let direct = is_pulumi(program).then(|| PulumiCommand::parse(program, arguments));
    if let Some(command) = &direct {
        if command.needs_no_rules() {
            return Err(cannot_run(program, surroundings.command(program).args(arguments).exec()));
        }
        if command.is_remote() {
            return Err(refused(
                "a remote deployment runs its providers elsewhere, where no rule applies",
            ));
        }
        project::refuse_own_plugins(&command.folder(), &overlays, &options.allow)?;
        install::on_fresh_machine(command, &surroundings);
    }
    if let Some(attached) = std::env::var(ATTACHED_VARIABLE).ok().filter(|text| !text.is_empty()) {
        say(
            "warning",
            &format!("{ATTACHED_VARIABLE} is `{attached}`, so no rule applies to those providers"),
        );
    }

    let failed = || cannot("start");
    let folder = Watched::private_folder().map_err(failed())?;
    let cache = Cache::in_home(&surroundings.home);
    let home = Home::build(folder.path(), &surroundings, &overlays, &cache).map_err(failed())?;
    if direct.is_none() {
        shim::add(&home, &surroundings, options).map_err(failed())?;
    }

    let (mut table_cache, session) = TableCache::open(&overlays, &cache, &options.allow);
    let runtime =
        tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(failed())?;
    let status = runtime.block_on(async {
        let listener = UnixListener::bind(home.socket()).map_err(failed())?;
        tokio::spawn(launcher::serve_all(listener, session.clone()));
        let signals = &mut Signals::listen().map_err(failed())?;
        let running = async {
            let judged =
                direct.as_ref().and_then(|command| Some((command, command.judged_verb()?)));
            let Some((command, verb)) = judged else {
                let mut command = home.command(program, &surroundings).map_err(failed())?;
                command.args(arguments);
                return supervise(signals, command.into(), async |mut child| child.wait().await)
                    .await;
            };
            let engine = Engine {
                command,
                session: &session,
                signals,
                home: &home,
                user: &surroundings,
                relayed_client: None,
            };
            Operation { engine, verb, policy: options.policy(), private_folder: folder.path() }
                .run()
                .await
        };
        let serving = async {
            table_cache.serve().await;
            std::future::pending().await
        };
        tokio::select! {
            status = running => status,
            never = serving => never,
        }
    });

    home.hand_back(&surroundings);
    let status = status?;
    if !table_cache.names.is_empty() {
        table_cache
            .names
            .extend(Installed::all_in(&surroundings.home).into_iter().map(|plugin| plugin.name));
        overlays.warn_of_strangers(table_cache.names.iter().map(String::as_str));
    } else if direct.is_none() && !shim::was_used(&home) {
        say(
            "warning",
            "the command started neither `pulumi` from the PATH nor a plugin from PULUMI_HOME, so no rule was applied",
        );
    }
    Ok(exit_code(status))
}

fn cannot_run(program: &OsString, error: std::io::Error) -> Failure {
    cannot(format!("run {}", program.display()))(error)
}
