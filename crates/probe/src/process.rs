//! One process of the provider, and the calls that it is asked.

use std::cell::{Cell, OnceCell};
use std::time::Duration;

use bytes::Bytes;
use prost::Message;
use schema_engine::message::decode;
use schema_engine::terraform::Protocol;
use schema_engine::terraform::schema::messages::{DataSources, IdentitySchemas, Schemas};
use schema_engine::terraform::value::{DynamicValue, pack};
use schema_plugin::child::Child;
use schema_plugin::error::cannot;
use schema_plugin::upstream::Upstream;
use schema_plugin::wire::messages::{
    AppliedPrivate, ApplyResponse, CarriedPrivate, ChangeRequest, ClientCapabilities,
    ConfigureRequest, Diagnostic, GivenMeta, GivenPrivate, PlanResponse, RawState, ReadRequest,
    ReadResponse, Subject, UpgradeRequest, UpgradeResponse, ValidateRequest, ValidateResponse,
};
use schema_plugin::wire::{Call, Fault, edited};
use tempfile::TempDir;
use tokio::runtime::Runtime;

use crate::error::ProbeError;
use crate::naps::NapWatch;
use crate::panic::PanicWatch;
use crate::sandbox::{Purpose, Sandbox};
use crate::service::{Scene, SharedService, Stage};

const LONGEST_CALL: Duration = Duration::from_secs(60);
/// The newer SDK walks a resource's whole schema for each value, so a call may last that long again
/// for each so many fields.
const FIELDS_A_MINUTE: usize = 2_000;
/// A provider that cannot be stopped may pause this often between requests, and for this long.
const MOST_NAPS: usize = 4;
const LONGEST_NAP: Duration = Duration::from_secs(7);
/// The first that has write-only attributes.
const ENGINE_VERSION: &str = "1.11.0";

/// The fields are dropped in this order.
pub(crate) struct Process {
    upstream: Upstream,
    child: Child,
    runtime: Runtime,
    panics: PanicWatch,
    _folder: TempDir,
    /// Its own, if it is confined.
    service: Option<SharedService>,
    configuration: OnceCell<DynamicValue>,
    was_stopped: Cell<bool>,
    patience: Cell<Duration>,
}

/// The errors among `diagnostics`, as one text.
pub(crate) fn errors(diagnostics: &[Diagnostic]) -> Option<String> {
    let mut errors: Vec<_> =
        diagnostics.iter().filter(|each| each.is_error()).map(text_of).collect();
    // A provider lists them in any order.
    errors.sort();
    (!errors.is_empty()).then(|| errors.join("\n"))
}

pub(crate) fn text_of(diagnostic: &Diagnostic) -> String {
    format!("{}\n{}", diagnostic.summary, diagnostic.detail).trim().to_owned()
}

fn capabilities() -> Bytes {
    ClientCapabilities { write_only_attributes_allowed: true }.encode_to_vec().into()
}

fn no_meta() -> Option<DynamicValue> {
    pack(&rmpv::Value::Nil)
}

fn whole_request(type_name: &str, change: &ChangeRequest, private: Bytes) -> Bytes {
    let subject = Subject { type_name: type_name.to_owned() }.encode_to_vec().into();
    let with_private = edited(&edited(&subject, change), &GivenPrivate { private });
    edited(&with_private, &GivenMeta { provider_meta: no_meta() })
}

impl Process {
    pub(crate) fn start(sandbox: &Sandbox, purpose: Purpose<'_>) -> Result<Process, ProbeError> {
        let failed = || cannot("set up the provider's folder");
        // A socket's path has about a hundred bytes, which `TMPDIR` alone may take.
        let folder =
            tempfile::Builder::new().prefix("schema-probe-").tempdir_in("/tmp").map_err(failed())?;
        let mut command = sandbox.command(folder.path(), purpose).map_err(failed())?;
        let (panics, error_output) = PanicWatch::start().map_err(failed())?;
        command.stderr(error_output);
        let runtime =
            tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(failed())?;
        let service = match purpose {
            Purpose::Plans => None,
            Purpose::Applies(models) => {
                Some(sandbox.own_stub(&runtime, models).map_err(cannot("start the stub"))?)
            }
        };
        let started = runtime.block_on(async {
            let mut child = Child::spawn(command, folder.path())?;
            let (_, no_ending) = tokio::sync::watch::channel(None);
            let upstream = Upstream::connect(&child.handshake().await?, no_ending).await?;
            tokio::spawn(upstream.clone().discard_output());
            Ok::<_, ProbeError>((child, upstream))
        });
        let (child, upstream) =
            started.map_err(|cause| panics.panic().map_or(cause, ProbeError::Panicked))?;
        Ok(Process {
            patience: LONGEST_CALL.into(),
            upstream,
            child,
            runtime,
            panics,
            _folder: folder,
            service,
            configuration: OnceCell::new(),
            was_stopped: Cell::new(false),
        })
    }

    /// Its own service, once it is ready for another call. A provider that has been told to stop
    /// may give up each later call too, until it is configured again.
    pub(crate) fn service(&self) -> Option<SharedService> {
        if self.was_stopped.take()
            && let Some(config) = self.configuration.get()
        {
            self.configure(config.clone()).ok()?;
        }
        self.service.clone()
    }

    /// In bytes.
    pub(crate) fn peak_memory(&self) -> Option<u64> {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.child.id()?)).ok()?;
        let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
        let kibibytes: u64 = line.trim_end_matches("kB").trim().parse().ok()?;
        Some(kibibytes << 10)
    }

    pub(crate) fn protocol(&self) -> Protocol {
        self.upstream.protocol
    }

    pub(crate) fn schemas(&self) -> Result<(Schemas, DataSources), ProbeError> {
        let response = self.answer_to(self.upstream.call(Call::Schema, Bytes::new()))?;
        let schemas: Schemas = decode(&response)?;
        let diagnostics: Result<Vec<_>, _> = schemas.diagnostics.iter().map(decode).collect();
        match errors(&diagnostics?) {
            Some(errors) => Err(ProbeError::NoSchema(errors)),
            None => Ok((schemas, decode(&response)?)),
        }
    }

    pub(crate) fn identity_schemas(&self) -> Result<IdentitySchemas, ProbeError> {
        match self.wait_for(self.upstream.identity_schemas()) {
            Err(Fault::Provider(_)) => Ok(IdentitySchemas::default()),
            outcome => Ok(outcome?),
        }
    }

    pub(crate) fn configure(&self, config: DynamicValue) -> Result<(), ProbeError> {
        let request = ConfigureRequest {
            engine_version: ENGINE_VERSION.into(),
            config: Some(self.configuration.get_or_init(|| config).clone()),
            client_capabilities: capabilities(),
        };
        if let Some(service) = &self.service {
            service.lock().begin(Stage::Configuring, Scene::default());
        }
        let outcome = self.wait_for::<ValidateResponse>(
            self.upstream.call(Call::Configure, request.encode_to_vec().into()),
        );
        if let Some(service) = &self.service {
            service.lock().end();
        }
        let complaint = outcome
            .map_or_else(|fault| Some(fault.to_string()), |response| errors(&response.diagnostics));
        complaint.map_or(Ok(()), |cause| Err(ProbeError::NotConfigured(cause)))
    }

    pub(crate) fn validate(
        &self,
        type_name: &str,
        config: Option<DynamicValue>,
    ) -> Result<ValidateResponse, Fault> {
        let request = ValidateRequest {
            type_name: type_name.to_owned(),
            config,
            client_capabilities: capabilities(),
        };
        self.wait_for(self.upstream.call(Call::Validate, request.encode_to_vec().into()))
    }

    pub(crate) fn plan(
        &self,
        type_name: &str,
        change: &ChangeRequest,
    ) -> Result<PlanResponse, Fault> {
        let subject = Subject { type_name: type_name.to_owned() }.encode_to_vec().into();
        self.wait_for(self.unless_asleep(self.upstream.call(Call::Plan, edited(&subject, change))))
    }

    /// As [`Process::plan`], with the private data of the record and of the plan.
    pub(crate) fn plan_to_apply(
        &self,
        type_name: &str,
        change: &ChangeRequest,
        private: Bytes,
    ) -> Result<(PlanResponse, Bytes), Fault> {
        let call = self.upstream.call(Call::Plan, whole_request(type_name, change, private));
        let response = self.answer_to(self.unless_asleep(call))?;
        Ok((decode(&response)?, decode::<CarriedPrivate>(&response)?.private))
    }

    /// Only a confined process is ever asked to apply.
    pub(crate) fn apply(
        &self,
        type_name: &str,
        change: &ChangeRequest,
        private: Bytes,
    ) -> Result<(ApplyResponse, Bytes), Fault> {
        if self.service.is_none() {
            return Err(Fault::Proxy("the provider is not confined".to_owned()));
        }
        let call = self.upstream.call(Call::Apply, whole_request(type_name, change, private));
        let response = self.answer_to(self.unless_asleep(call))?;
        Ok((decode(&response)?, decode::<AppliedPrivate>(&response)?.private))
    }

    pub(crate) fn upgrade(
        &self,
        type_name: &str,
        json: String,
        version: u64,
    ) -> Result<UpgradeResponse, Fault> {
        let subject = Subject { type_name: type_name.to_owned() }.encode_to_vec().into();
        let request = UpgradeRequest {
            version: Some(version),
            raw_state: Some(RawState { json: json.into() }),
        };
        self.wait_for(
            self.unless_asleep(self.upstream.call(Call::Upgrade, edited(&subject, &request))),
        )
    }

    pub(crate) fn read(
        &self,
        type_name: &str,
        state: Option<DynamicValue>,
        private: Bytes,
    ) -> Result<ReadResponse, Fault> {
        let request = ReadRequest {
            type_name: type_name.to_owned(),
            current_state: state,
            private,
            provider_meta: no_meta(),
        };
        self.wait_for(
            self.unless_asleep(self.upstream.read_resource(request.encode_to_vec().into())),
        )
    }

    /// A confined provider that sleeps is told to stop, and then answers with what it has so far.
    async fn unless_asleep(
        &self,
        call: impl Future<Output = Result<Bytes, Fault>>,
    ) -> Result<Bytes, Fault> {
        let Some((service, process)) = self.service.as_ref().zip(self.child.id()) else {
            return call.await;
        };
        let watch = NapWatch { process, service };
        let sleeps_on = async {
            for nap in 0..=MOST_NAPS + 1 {
                watch.nap().await;
                if nap == 0 {
                    self.was_stopped.set(true);
                    _ = self.upstream.stop().await;
                } else if nap == MOST_NAPS {
                    service.lock().refuse_the_rest();
                }
                if !watch.wakes_within(LONGEST_NAP).await {
                    break;
                }
            }
        };
        tokio::select! {
            biased;
            answer = call => answer,
            () = sleeps_on => Err(Fault::Proxy("the provider sleeps, and does not stop".to_owned())),
        }
    }

    fn wait_for<M: Message + Default>(
        &self,
        call: impl Future<Output = Result<Bytes, Fault>>,
    ) -> Result<M, Fault> {
        Ok(decode(&self.answer_to(call)?)?)
    }

    /// The next calls are about a resource of this many fields.
    pub(crate) fn expect_size(&self, fields: usize) {
        self.patience.set(LONGEST_CALL * (1 + fields / FIELDS_A_MINUTE) as u32);
    }

    fn answer_to(&self, call: impl Future<Output = Result<Bytes, Fault>>) -> Result<Bytes, Fault> {
        let patience = self.patience.get();
        let too_late = |_| {
            Fault::Proxy(format!("the provider gave no answer within {} s", patience.as_secs()))
        };
        match self
            .runtime
            .block_on(async { tokio::time::timeout(patience, call).await })
            .map_err(too_late)?
        {
            Err(Fault::Proxy(cause)) => Err(Fault::Proxy(self.panics.panic().unwrap_or(cause))),
            answer => answer,
        }
    }
}
