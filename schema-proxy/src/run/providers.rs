//! Starts the project's providers that have rules, and puts the rules in front of each.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::Arc;

use schema_engine::terraform::Protocol;
use schema_judge::Skips;
use schema_overlay::model::Version;
use schema_plugin::package::program_in;
use schema_plugin::relay::reattach::{self, Client, Host, Launcher, Pool};
use tokio::sync::mpsc;

use super::command::{Dialect, EngineCommand};
use super::engine::step;
use super::pipes::pipe_of;
use super::project::{Locked, Project, name_in};
use super::skips::Guarded;
use super::{constraints, overrides, verify};
use crate::messages::{Failure, cannot, refused, say, show};
use crate::naming::Naming;
use crate::overlays::{Layered, Overlays, printed_schema};
use crate::terraform::{Rules, Tables};

/// A provider that the engine may start. Only its types say whether it has rules.
#[derive(Clone)]
pub(super) struct Candidate {
    pub(super) address: String,
    origin: Origin,
}

#[derive(Clone)]
enum Origin {
    Locked(Locked),
    /// The folder that `dev_overrides` names. The engine checks neither its checksum nor its
    /// version.
    Overridden(PathBuf),
}

/// A provider that has rules, and is running.
struct Started<'c> {
    candidate: &'c Candidate,
    naming: Naming,
    pool: Pool,
}

impl Candidate {
    pub(super) fn all(project: &Project, dialect: Dialect) -> Result<Vec<Candidate>, Failure> {
        let overrides = overrides::all(dialect);
        let mut all = Vec::new();
        for locked in
            project.locked()?.into_iter().filter(|locked| !overrides.contains_key(&locked.address))
        {
            all.push(Candidate { address: locked.address.clone(), origin: Origin::Locked(locked) });
        }
        for (address, folder) in overrides {
            all.push(Candidate {
                address,
                origin: Origin::Overridden(project.folder.join(folder)),
            });
        }
        Ok(all)
    }

    fn name(&self) -> &str {
        name_in(&self.address)
    }

    fn locked(&self) -> Option<&Locked> {
        if let Origin::Locked(locked) = &self.origin { Some(locked) } else { None }
    }

    /// Its program, if that is the one that the engine would start.
    fn program(&self, project: &Project) -> Result<PathBuf, Failure> {
        match &self.origin {
            Origin::Locked(locked) => verify::program(locked, &project.package_of(locked)),
            Origin::Overridden(folder) => program_in(folder, self.name()).ok_or_else(|| {
                refused(format!(
                    "`dev_overrides` names {}, which has no {}",
                    folder.display(),
                    self.address
                ))
            }),
        }
    }
}

pub(super) struct Served {
    pub(super) address: String,
    pub(super) host: Host,
    pub(super) tables: Arc<Tables>,
    pub(super) protocol: Protocol,
}

/// What the providers of one run share.
pub(super) struct Setup<'s> {
    pub(super) command: &'s EngineCommand,
    pub(super) project: &'s Project,
    pub(super) overlays: &'s Overlays,
    pub(super) private_folder: &'s Path,
    pub(super) client: &'s Client,
    pub(super) skips: &'s Arc<Skips>,
    pub(super) alive: mpsc::Sender<()>,
}

impl Setup<'_> {
    /// Gives those that have rules, the ones with the most layers first.
    pub(super) async fn serve(self, providers: &[Candidate]) -> Result<Vec<Served>, Failure> {
        if providers.is_empty() {
            return Ok(Vec::new());
        }
        let providers = self.in_use(providers).await;
        let (requirements, started) = tokio::join!(self.requirements(), self.start(&providers));
        let mut started = started?;
        // Two providers may have one type, and the first one's table judges the plan.
        started.sort_by_key(|each| Reverse(self.overlays.layers_for(&each.naming).len()));
        let mut served = Vec::new();
        for Started { candidate, naming, pool } in started {
            let locked = candidate.locked();
            let version =
                locked.map_or(Ok(Version::unknown()), |locked| Version::parse(&locked.version))?;
            let schema = || printed_schema(candidate.name(), &pool);
            let Layered { catalog, warnings } = self.overlays.layered(&naming, &version, schema)?;
            warnings.iter().for_each(show);
            if !catalog.has_rules() && self.overlays.layers_for(&naming).is_empty() {
                continue;
            }
            match (locked, &requirements) {
                (Some(locked), Some(requirements)) => constraints::check(locked, requirements)?,
                // If the program is at fault, the command itself will say how.
                (Some(_), None) if served.is_empty() => {
                    say(
                        "warning",
                        "the engine's command `providers` fails, so no version constraint is checked",
                    );
                }
                _ => {}
            }

            let tables = Arc::new(Tables::new(catalog, Some(version)));
            let protocol = pool.protocol();
            let host = self.listen(pool, tables.clone(), served.len())?;
            served.push(Served { address: candidate.address.clone(), host, tables, protocol });
        }
        Ok(served)
    }

    fn listen(&self, pool: Pool, tables: Arc<Tables>, number: usize) -> Result<Host, Failure> {
        let skips = self.skips.clone();
        let knows_plan = self.command.is_judged();
        let handler = move || {
            let rules = Rules::new(tables.clone());
            Guarded {
                rules: if knows_plan { rules.without_guard() } else { rules },
                skips: skips.clone(),
            }
        };
        let socket = self.private_folder.join(format!("provider-{number}"));
        Ok(Host::listen(pool, &socket, self.client.clone(), self.command.verb == "test", handler)?)
    }

    /// Starts each provider, once all are verified, and keeps those that have rules.
    async fn start<'c>(&self, providers: &'c [Candidate]) -> Result<Vec<Started<'c>>, Failure> {
        let mut checks = Vec::new();
        for provider in providers {
            let provider = provider.clone();
            let project = self.project.clone();
            checks.push(tokio::task::spawn_blocking(move || provider.program(&project)));
        }
        let mut programs = Vec::new();
        for (provider, check) in providers.iter().zip(checks) {
            let program = check.await.map_err(cannot("verify a provider"))?;
            programs.push(self.unless_needed(provider, program)?);
        }
        let mut started = Vec::new();
        let mut namings = Vec::new();
        for (candidate, program) in providers.iter().zip(programs) {
            let pool = match program {
                Some(program) => self.unless_needed(
                    candidate,
                    Pool::start(self.launcher(program)).await.map_err(Failure::from),
                )?,
                None => None,
            };
            let Some(pool) = pool else {
                namings.push(Naming::presumed(candidate.name()));
                continue;
            };
            let naming = Naming::of_running(candidate.name(), &pool);
            namings.push(naming.clone());
            if self.overlays.has_rules_for(&naming) {
                started.push(Started { candidate, naming, pool });
            }
        }
        self.overlays.warn_of_unused(&namings);
        Ok(started)
    }

    /// Drops the error about a provider that may well have no rules, or be unused. The engine will
    /// say what is wrong.
    fn unless_needed<T>(
        &self,
        provider: &Candidate,
        outcome: Result<T, Failure>,
    ) -> Result<Option<T>, Failure> {
        let is_needed = provider.locked().is_some()
            && self.overlays.has_rules_for(&Naming::presumed(provider.name()));
        if is_needed { outcome.map(Some) } else { Ok(outcome.ok()) }
    }

    fn launcher(&self, program: PathBuf) -> Launcher {
        let working_folder = self.project.folder.clone();
        Launcher {
            program,
            working_folder,
            private_folder: self.private_folder.to_owned(),
            alive: self.alive.clone(),
        }
    }

    /// `all`, less those of `dev_overrides` that belong to other projects.
    async fn in_use(&self, all: &[Candidate]) -> Vec<Candidate> {
        let mut in_use = all.to_vec();
        if all.iter().any(|each| each.locked().is_none())
            && let Some(listing) = self.listing().await
        {
            in_use.retain(|each| {
                each.locked().is_some() || listing.contains(&format!("[{}]", each.address))
            });
        }
        in_use
    }

    /// The listing that has the version constraints. A saved plan was held against those already.
    async fn requirements(&self) -> Option<String> {
        let command = self.command;
        let is_saved = command.verb == "apply" && !command.operands.is_empty();
        if !command.is_operation() || is_saved {
            return Some(String::new());
        }
        self.listing().await
    }

    /// What the engine's command `providers` prints, unless it fails.
    async fn listing(&self) -> Option<String> {
        let command = self.command;
        // It starts no provider, but would read the whole package of each that is not attached.
        let nowhere = reattach::entry(Protocol::Five, &self.private_folder.join("nowhere"));
        let all = self
            .project
            .locked()
            .unwrap_or_default()
            .into_iter()
            .map(|each| (each.address, nowhere.clone()));
        let attached = all.collect::<serde_json::Value>().to_string();
        let variables =
            command.words_of(|flag| flag.is_variable() && pipe_of(flag, &command.folder).is_none());
        for words in command.ways_to_give(variables) {
            let mut listing = step(command, "providers", &words);
            listing
                .env(reattach::VARIABLE, &attached)
                .arg("-no-color")
                .stdin(Stdio::null())
                .kill_on_drop(true);
            if let Some(output) =
                listing.output().await.ok().filter(|output| output.status.success())
            {
                return Some(String::from_utf8_lossy(&output.stdout).into_owned());
            }
        }
        None
    }
}
