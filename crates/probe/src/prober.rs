//! One provider program, and several processes of it that study its resources side by side.

use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::{Mutex, OnceLock, PoisonError, mpsc};

use bytes::Bytes;
use schema_engine::message::decode;
use schema_engine::terraform::Protocol;
use schema_engine::terraform::schema::messages::{IdentitySchemas, Schema, Schemas};
use schema_engine::terraform::schema::{Block, printed};
use schema_engine::terraform::value::DynamicValue;
use schema_overlay::probed::setup::Setup;
use schema_runtime::{Map, Value};

use crate::encode::encode;
use crate::error::ProbeError;
use crate::process::Process;
use crate::sandbox::Sandbox;
use crate::settings::{self, BadSetting};
use crate::study::{self, Connection, Findings, Subject};

/// What the provider can reach.
#[derive(Clone, Copy, PartialEq)]
pub enum Network {
    /// Loopback alone.
    Own,
    /// All that this machine can.
    Host,
}

/// A provider whose schemas have been read.
pub struct Prober<'s> {
    setup: &'s Setup,
    sandbox: Sandbox,
    protocol: Protocol,
    schemas: Schemas,
    identities: IdentitySchemas,
    settings: Block,
    /// The provider's settings, if it is to be configured.
    configuration: Option<DynamicValue>,
    setting_texts: Vec<String>,
    /// Whether the provider takes an empty configuration. It is asked once, when a resource first
    /// needs one.
    takes_empty_configuration: OnceLock<bool>,
}

impl<'s> Prober<'s> {
    /// Starts `program` once, for its schemas.
    pub fn start(program: &Path, setup: &'s Setup, network: Network) -> Result<Self, ProbeError> {
        let sandbox = Sandbox::new(program, setup)?;
        let process = Process::start(&sandbox)?;
        let protocol = process.protocol();
        let schemas = process.schemas()?;
        let identities = process.identity_schemas()?;
        let own = schemas.provider.as_ref().and_then(|schema| schema.block.as_ref());
        let settings = Block::decode(own, protocol)?;
        let configuration = None;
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
            schemas,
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
        let configuration = settings::configuration(&written.value, &self.settings, &self.sandbox)?;
        self.configuration = encode(&configuration, &self.settings);
        settings::texts(&configuration, &mut self.setting_texts);
        self.setting_texts.sort();
        self.setting_texts.dedup();
        Ok(())
    }

    /// What `tofu providers schema -json` would print.
    pub fn printed_schema(&self, provider: &str) -> Result<String, ProbeError> {
        Ok(printed(provider, &self.schemas, self.protocol)?)
    }

    /// Studies each of `types`, and gives it to `done` as soon as it is finished, in any order.
    pub fn run(
        &self,
        types: &[&str],
        jobs: NonZeroUsize,
        mut done: impl FnMut(&str, Findings) -> ControlFlow<()>,
    ) -> Result<(), ProbeError> {
        // The largest go first, so that no process is left alone with one at the end.
        let mut waiting = types.to_vec();
        waiting.sort_by_key(|name| self.schemas.resources.get(*name).map(Vec::len));
        let waiting = Mutex::new(waiting);
        let next = || waiting.lock().unwrap_or_else(PoisonError::into_inner).pop();

        std::thread::scope(|scope| {
            let (sender, finished) = mpsc::channel();
            for _ in 0..jobs.get().min(types.len()) {
                let sender = sender.clone();
                scope.spawn(move || {
                    let start = || self.process_with(self.configuration.clone());
                    let mut connection = Connection::new(&start);
                    while let Some(name) = next() {
                        if sender
                            .send(self.study(name, &mut connection).map(|found| (name, found)))
                            .is_err()
                        {
                            break;
                        }
                    }
                });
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
        let bytes = self
            .schemas
            .resources
            .get(name)
            .ok_or_else(|| ProbeError::UnknownType(name.to_owned()))?;
        let schema: Schema = decode(&Bytes::copy_from_slice(bytes))?;
        Ok(Block::decode(schema.block.as_ref(), self.protocol)?)
    }

    fn process_with(&self, configuration: Option<DynamicValue>) -> Result<Process, ProbeError> {
        let process = Process::start(&self.sandbox)?;
        if !self.schemas.capabilities.as_ref().is_some_and(|can| can.get_provider_schema_optional) {
            process.schemas()?;
        }
        if configuration.is_some() {
            process.configure(configuration)?;
        }
        Ok(process)
    }

    fn study(&self, name: &str, connection: &mut Connection<'_>) -> Result<Findings, ProbeError> {
        let subject = Subject {
            name,
            block: &self.resource(name)?,
            identity: self.identities.resources.get(name),
            settings: &self.settings,
            setting_texts: &self.setting_texts,
            setup: self.setup,
        };
        let plain = study::run(&subject, connection)?;
        let lacks_verdicts = plain.facts.count_of_verdicts() == 0 && !plain.facts.fields.is_empty();
        if plain.crash.is_none() && !lacks_verdicts {
            return Ok(plain);
        }

        // Many a provider needs a client in order to plan, and no setting in order to have one.
        let start = || self.process_with(encode(&Value::Map(Map::new()), &self.settings));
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
