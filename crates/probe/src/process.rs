//! One process of the provider. It is asked for its schemas, configured, and asked to validate and
//! plan: nothing else.

use std::time::Duration;

use bytes::Bytes;
use prost::Message;
use schema_engine::message::decode;
use schema_engine::terraform::Protocol;
use schema_engine::terraform::schema::messages::{IdentitySchemas, Schemas};
use schema_engine::terraform::value::DynamicValue;
use schema_plugin::child::Child;
use schema_plugin::error::cannot;
use schema_plugin::upstream::Upstream;
use schema_plugin::wire::messages::{
    ChangeRequest, ClientCapabilities, ConfigureRequest, Diagnostic, PlanResponse, Subject,
    ValidateRequest, ValidateResponse,
};
use schema_plugin::wire::{Call, Fault, edited};
use tempfile::TempDir;
use tokio::runtime::Runtime;

use crate::error::ProbeError;
use crate::panic::PanicWatch;
use crate::sandbox::Sandbox;

/// The largest real resource takes a second for a plan.
const LONGEST_CALL: Duration = Duration::from_secs(60);
/// The first that has write-only attributes.
const ENGINE_VERSION: &str = "1.11.0";

/// The fields are dropped in this order.
pub(crate) struct Process {
    upstream: Upstream,
    _child: Child,
    runtime: Runtime,
    panics: PanicWatch,
    _folder: TempDir,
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

impl Process {
    pub(crate) fn start(sandbox: &Sandbox) -> Result<Process, ProbeError> {
        let failed = || cannot("set up the provider's folder");
        // A socket's path has about a hundred bytes, which `TMPDIR` alone may take.
        let folder =
            tempfile::Builder::new().prefix("schema-probe-").tempdir_in("/tmp").map_err(failed())?;
        let mut command = sandbox.command(folder.path()).map_err(failed())?;
        let (panics, error_output) = PanicWatch::start().map_err(failed())?;
        command.stderr(error_output);
        let runtime =
            tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(failed())?;
        let started = runtime.block_on(async {
            let mut child = Child::spawn(command, folder.path())?;
            let (_, no_ending) = tokio::sync::watch::channel(None);
            let upstream = Upstream::connect(&child.handshake().await?, no_ending).await?;
            tokio::spawn(upstream.clone().discard_output());
            Ok::<_, ProbeError>((child, upstream))
        });
        let (child, upstream) =
            started.map_err(|cause| panics.panic().map_or(cause, ProbeError::Panicked))?;
        Ok(Process { upstream, _child: child, runtime, panics, _folder: folder })
    }

    pub(crate) fn protocol(&self) -> Protocol {
        self.upstream.protocol
    }

    pub(crate) fn schemas(&self) -> Result<Schemas, ProbeError> {
        let schemas: Schemas = self.wait_for(self.upstream.call(Call::Schema, Bytes::new()))?;
        let diagnostics: Result<Vec<_>, _> = schemas.diagnostics.iter().map(decode).collect();
        match errors(&diagnostics?) {
            Some(errors) => Err(ProbeError::NoSchema(errors)),
            None => Ok(schemas),
        }
    }

    pub(crate) fn identity_schemas(&self) -> Result<IdentitySchemas, ProbeError> {
        match self.wait_for(self.upstream.identity_schemas()) {
            Err(Fault::Provider(_)) => Ok(IdentitySchemas::default()),
            outcome => Ok(outcome?),
        }
    }

    pub(crate) fn configure(&self, config: Option<DynamicValue>) -> Result<(), ProbeError> {
        let request = ConfigureRequest {
            engine_version: ENGINE_VERSION.into(),
            config,
            client_capabilities: capabilities(),
        };
        let outcome = self.wait_for::<ValidateResponse>(
            self.upstream.call(Call::Configure, request.encode_to_vec().into()),
        );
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
        self.wait_for(self.upstream.call(Call::Plan, edited(&subject, change)))
    }

    fn wait_for<M: Message + Default>(
        &self,
        call: impl Future<Output = Result<Bytes, Fault>>,
    ) -> Result<M, Fault> {
        let too_late = |_| {
            Fault::Proxy(format!("the provider gave no answer within {} s", LONGEST_CALL.as_secs()))
        };
        match self
            .runtime
            .block_on(async { tokio::time::timeout(LONGEST_CALL, call).await })
            .map_err(too_late)?
        {
            Err(Fault::Proxy(cause)) => Err(Fault::Proxy(self.panics.panic().unwrap_or(cause))),
            answer => Ok(decode(&answer?)?),
        }
    }
}
