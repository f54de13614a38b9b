//! One provider program, and several processes of it that study its resources side by side.

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock, PoisonError, mpsc};

use bytes::Bytes;
use schema_engine::message::decode;
use schema_engine::terraform::Protocol;
use schema_engine::terraform::schema::messages::{DataSources, IdentitySchemas, Schema, Schemas};
use schema_engine::terraform::schema::{Block, printed};
use schema_overlay::probed::ProbedResource;
use schema_overlay::probed::setup::Setup;
use schema_overlay::source::Located;
use schema_runtime::{Map, Value};
use tokio::net::TcpSocket;

use crate::encode::encode;
use crate::error::ProbeError;
use crate::interview::Interview;
use crate::process::Process;
use crate::sandbox::namespace::leave_network;
use crate::sandbox::{Purpose, Sandbox};
use crate::service::Models;
use crate::settings::{self, BadSetting};
use crate::study::upgrade::{self, Catalog, Makers, Releases, UpgradeFindings};
use crate::study::{self, Connection, Findings, ObjectFindings, Reach, Subject};

const MEMORY_FOR_APPLIES: u64 = 3 << 30;
const MOST_APPLYING: u64 = 12;

/// What the provider can reach.
#[derive(Clone, Copy, PartialEq)]
pub enum Network {
    /// Loopback alone.
    Own,
    /// All that this machine can.
    Host,
}

/// How the processes of a study are started.
#[derive(Clone, Copy)]
enum Start<'m> {
    Configured(Purpose<'m>),
    /// Unconfigured, if the provider refuses its settings.
    AnyhowForPlans,
}

/// A provider whose schemas have been read.
pub struct Prober<'s> {
    setup: &'s Setup,
    sandbox: Sandbox,
    protocol: Protocol,
    /// The bytes that a process has taken for its schemas, where the system says that.
    memory: Option<u64>,
    schemas: Schemas,
    data_sources: DataSources,
    identities: IdentitySchemas,
    settings: Block,
    /// The provider's settings, or null if it is not to be configured.
    configuration: Value,
    setting_texts: Vec<String>,
    /// Whether the provider takes an empty configuration. It is asked once, when a resource first
    /// needs one.
    takes_empty_configuration: OnceLock<bool>,
}

impl<'s> Prober<'s> {
    /// Starts `program` once, for its schemas.
    pub fn start(program: &Path, setup: &'s Setup, network: Network) -> Result<Self, ProbeError> {
        let sandbox = Sandbox::new(program, setup)?;
        let process = Process::start(&sandbox, Purpose::Plans)?;
        let protocol = process.protocol();
        let (schemas, data_sources) = process.schemas()?;
        let identities = process.identity_schemas()?;
        let own = schemas.provider.as_ref().and_then(|schema| schema.block.as_ref());
        let settings = Block::decode(own, protocol)?;
        let configuration = Value::Null;
        let setting_texts = Vec::new();
        // A provider with no settings looks for credentials, and on the host's network it might
        // find some.
        let may_try = network == Network::Own && setup.settings.is_none();
        let takes_empty_configuration =
            if may_try { OnceLock::new() } else { OnceLock::from(false) };
        Ok(Prober {
            setup,
            sandbox,
            protocol,
            memory: process.peak_memory(),
            schemas,
            data_sources,
            identities,
            settings,
            configuration,
            setting_texts,
            takes_empty_configuration,
        })
    }

    /// Holds the settings against the provider's schema, and has every later process configured
    /// with them.
    pub fn take_settings(&mut self) -> Result<(), BadSetting> {
        let Some(written) = &self.setup.settings else { return Ok(()) };
        self.configure_with(&written.value)
    }

    /// As [`Prober::take_settings`], for an older release. It gets the settings that it has too,
    /// and its own.
    pub fn take_earlier_settings(&mut self) -> Result<(), BadSetting> {
        let Setup { settings, earlier_settings, .. } = self.setup;
        if settings.is_none() && earlier_settings.is_none() {
            return Ok(());
        }
        let members = |written: &Option<Located<Value>>| {
            written.as_ref().and_then(|written| written.value.as_map()).cloned().unwrap_or_default()
        };
        let mut all = members(settings);
        all.retain(|name, value| {
            let alone = Value::Map(Map::from([(name.clone(), value.clone())]));
            settings::configuration(&alone, &self.settings, &self.sandbox).is_ok()
        });
        all.extend(members(earlier_settings));
        self.configure_with(&Value::Map(all))
    }

    fn configure_with(&mut self, written: &Value) -> Result<(), BadSetting> {
        self.configuration = settings::configuration(written, &self.settings, &self.sandbox)?;
        settings::texts(&self.configuration, &mut self.setting_texts);
        self.setting_texts.sort();
        self.setting_texts.dedup();
        Ok(())
    }

    /// The types of its resources, in any order.
    pub fn types(&self) -> impl Iterator<Item = &str> {
        self.schemas.resources.keys().map(String::as_str)
    }

    /// Whether it has a resource of this type.
    pub fn has(&self, name: &str) -> bool {
        self.schemas.resources.contains_key(name)
    }

    /// What `tofu providers schema -json` would print.
    pub fn printed_schema(&self, provider: &str) -> Result<String, ProbeError> {
        Ok(printed(provider, &self.schemas, &self.data_sources, self.protocol)?)
    }

    /// Studies each of `types` by its plans, and gives it to `done` as soon as it is finished, in
    /// any order.
    pub fn plan(
        &self,
        types: &[&str],
        jobs: NonZeroUsize,
        done: impl FnMut(&str, Findings) -> ControlFlow<()>,
    ) -> Result<(), ProbeError> {
        let study =
            |name: &str, [connection]: &mut [Connection<'_>; 1]| self.study(name, connection);
        self.side_by_side([self], types, jobs, Start::Configured(Purpose::Plans), study, done)
    }

    /// As [`Prober::plan`], with questions of the caller's own.
    pub fn interview<T: Send>(
        &self,
        types: &[&str],
        jobs: NonZeroUsize,
        ask: impl Fn(&str, &mut Interview<'_, '_>) -> T + Sync,
        done: impl FnMut(&str, T) -> ControlFlow<()>,
    ) -> Result<(), ProbeError> {
        let study = |name: &str, [connection]: &mut [Connection<'_>; 1]| {
            Ok(ask(name, &mut Interview::new(connection, name, &self.resource(name)?)))
        };
        self.side_by_side([self], types, jobs, Start::Configured(Purpose::Plans), study, done)
    }

    /// How many processes can apply side by side. They mostly sleep, so memory is the limit.
    pub fn room_for_applies(&self) -> NonZeroUsize {
        // A process grows by about half while it works.
        let each = self.memory.map(|bytes| bytes + bytes / 2);
        let fitting = each.and_then(|bytes| MEMORY_FOR_APPLIES.checked_div(bytes)).unwrap_or(0);
        NonZeroUsize::new(fitting.min(MOST_APPLYING) as usize).unwrap_or(NonZeroUsize::MIN)
    }

    /// As [`Prober::plan`], by confined applies. It goes on from what was `planned`.
    pub fn apply(
        &self,
        planned: &BTreeMap<String, ProbedResource>,
        jobs: NonZeroUsize,
        models: Option<&Arc<Models>>,
        done: impl FnMut(&str, ObjectFindings) -> ControlFlow<()>,
    ) -> Result<(), ProbeError> {
        let types: Vec<_> = planned.keys().map(String::as_str).collect();
        let study = |name: &str, [connection]: &mut [Connection<'_>; 1]| {
            study::learn(&self.subject(name, &self.resource(name)?), &planned[name], connection)
        };
        let start = Start::Configured(Purpose::Applies(models));
        self.side_by_side([self], &types, jobs, start, study, done)
    }

    /// Gives this release the state that `old` has made, for each type that was `planned`.
    pub fn upgrade_from(
        &self,
        old: &Prober<'_>,
        planned: &BTreeMap<String, ProbedResource>,
        jobs: NonZeroUsize,
        reach: Reach,
        models: Option<&Arc<Models>>,
        done: impl FnMut(&str, UpgradeFindings) -> ControlFlow<()>,
    ) -> Result<(), ProbeError> {
        let mut makers = Makers::default();
        for name in BTreeSet::from_iter(old.schemas.resources.keys().filter(|name| self.has(name)))
        {
            makers.add(name, &old.resource(name)?);
        }
        let releases = Releases { old, new: self, makers: &makers, reach };
        let types: Vec<_> = planned.keys().map(String::as_str).collect();
        let start = match reach {
            Reach::Plans => Start::AnyhowForPlans,
            Reach::Applies => Start::Configured(Purpose::Applies(models)),
        };
        let study = |name: &str, connections: &mut [Connection<'_>; 2]| {
            upgrade::learn(&releases, name, &planned[name], connections.each_mut())
        };
        self.side_by_side([old, self], &types, jobs, start, study, done)
    }

    /// Each job has one process of each of the `programs`.
    fn side_by_side<T: Send, const N: usize>(
        &self,
        programs: [&Prober<'_>; N],
        types: &[&str],
        jobs: NonZeroUsize,
        start: Start<'_>,
        study: impl Fn(&str, &mut [Connection<'_>; N]) -> Result<T, ProbeError> + Sync,
        mut done: impl FnMut(&str, T) -> ControlFlow<()>,
    ) -> Result<(), ProbeError> {
        // The largest go first, so that no process is left alone with one at the end.
        let mut waiting = types.to_vec();
        waiting.sort_by_key(|name| self.schemas.resources.get(*name).map(Vec::len));
        let waiting = Mutex::new(waiting);
        let next = || waiting.lock().unwrap_or_else(PoisonError::into_inner).pop();

        let work = |sender: mpsc::Sender<_>| {
            let _reserved = match enter_network(&programs, start) {
                Ok(reserved) => reserved,
                Err(cause) => return drop(sender.send(Err(cause))),
            };
            let starts = programs.map(|program| move || program.process(start));
            let mut connections = starts.each_ref().map(|start| Connection::new(start));
            while let Some(name) = next() {
                if sender.send(study(name, &mut connections).map(|found| (name, found))).is_err() {
                    break;
                }
            }
        };

        std::thread::scope(|scope| {
            let (sender, finished) = mpsc::channel();
            for _ in 0..jobs.get().min(types.len()) {
                let sender = sender.clone();
                scope.spawn(|| work(sender));
            }
            drop(sender);
            for outcome in finished {
                let (name, findings) = outcome?;
                if done(name, findings).is_break() {
                    break;
                }
            }
            Ok(())
        })
    }

    fn resource(&self, name: &str) -> Result<Block, ProbeError> {
        Ok(self.schema(name)?.1)
    }

    fn process(&self, start: Start<'_>) -> Result<Process, ProbeError> {
        match start {
            Start::Configured(purpose) => self.process_for(purpose),
            Start::AnyhowForPlans => self
                .process_for(Purpose::Plans)
                .or_else(|_| self.process_with(&Value::Null, Purpose::Plans)),
        }
    }

    fn process_for(&self, purpose: Purpose<'_>) -> Result<Process, ProbeError> {
        if matches!(purpose, Purpose::Plans) || !self.configuration.is_null() {
            return self.process_with(&self.configuration, purpose);
        }
        // No provider applies unless it is configured, and here it can find no credentials.
        self.process_with(&Value::Map(Map::new()), purpose)
    }

    fn process_with(
        &self,
        configuration: &Value,
        purpose: Purpose<'_>,
    ) -> Result<Process, ProbeError> {
        let process = Process::start(&self.sandbox, purpose)?;
        if !self.schemas.capabilities.as_ref().is_some_and(|can| can.get_provider_schema_optional) {
            process.schemas()?;
        }
        if let Some(encoded) =
            encode(configuration, &self.settings).filter(|_| !configuration.is_null())
        {
            process.configure(encoded)?;
        }
        Ok(process)
    }

    fn study(&self, name: &str, connection: &mut Connection<'_>) -> Result<Findings, ProbeError> {
        let block = self.resource(name)?;
        let subject = self.subject(name, &block);
        let plain = study::run(&subject, connection)?;
        let lacks_verdicts = plain.facts.count_of_verdicts() == 0 && !plain.facts.fields.is_empty();
        if plain.crash.is_none() && !lacks_verdicts {
            return Ok(plain);
        }

        // Many a provider needs a client in order to plan, and no setting in order to have one.
        let start = || self.process_with(&Value::Map(Map::new()), Purpose::Plans);
        if !*self.takes_empty_configuration.get_or_init(|| start().is_ok()) {
            return Ok(plain);
        }
        let configured = study::run(&subject, &mut Connection::new(&start))?;
        Ok(if configured.facts.count_of_verdicts() >= plain.facts.count_of_verdicts() {
            configured
        } else {
            plain
        })
    }
}

impl Catalog for Prober<'_> {
    fn schema(&self, name: &str) -> Result<(u64, Block), ProbeError> {
        let bytes = self
            .schemas
            .resources
            .get(name)
            .ok_or_else(|| ProbeError::UnknownType(name.to_owned()))?;
        let schema: Schema = decode(&Bytes::copy_from_slice(bytes))?;
        Ok((schema.version, Block::decode(schema.block.as_ref(), self.protocol)?))
    }

    fn subject<'p>(&'p self, name: &'p str, block: &'p Block) -> Subject<'p> {
        Subject {
            name,
            block,
            identity: self.identities.resources.get(name),
            settings: &self.settings,
            configuration: &self.configuration,
            setting_texts: &self.setting_texts,
            setup: self.setup,
        }
    }
}

/// Gives a thread that applies a network of its own, with the stubs' ports reserved in it.
fn enter_network(programs: &[&Prober<'_>], start: Start<'_>) -> Result<Vec<TcpSocket>, ProbeError> {
    let mut reserved = Vec::new();
    if matches!(start, Start::Configured(Purpose::Applies(_))) {
        leave_network()?;
        for program in programs {
            reserved.extend(program.sandbox.reserve_ports()?);
        }
    }
    Ok(reserved)
}
