//! Pulumi's provider protocol.

mod check;
mod functions;
mod mapping;
mod messages;
mod names;
mod records;
mod schema;
mod settings;
mod steps;

use std::sync::{Arc, OnceLock};

use bytes::Bytes;
use messages::{HalfMade, PluginAttach, PluginInfo};
use schema_engine::message::{decode, encoded};
use schema_engine::pulumi::bridge::Fields;
use schema_plugin::pulumi::Call as Shared;
use schema_plugin::pulumi::engine::Engine;
use schema_plugin::pulumi::messages::{
    GetMappingRequest, GetMappingResponse, GetSchemaResponse, urn_in,
};
use schema_plugin::unary::{Code, Handler, Service, Status};
use schema_runtime::document::pulumi::Urn;

use crate::failure::{Remark, Result, apart, with_sources};
use crate::host::Host;
use crate::layout::Layout;
use crate::logging;
use crate::operation::Operation;

#[derive(Clone, Copy)]
enum Call {
    Info,
    Schema,
    Mapping,
    CheckSettings,
    Configure,
    Cancel,
    Attach,
    Invoke,
    Resource(Shared),
}

impl Call {
    /// An engine has its own way for each call that is left out, such as to compare two sets of
    /// settings.
    fn at(path: &str) -> Option<Call> {
        Some(match (Shared::at(path), path.strip_prefix("/pulumirpc.ResourceProvider/")?) {
            (Some(Shared::Handshake | Shared::Parameterize | Shared::Construct), _) => return None,
            (Some(Shared::GetSchema), _) => Call::Schema,
            (Some(Shared::Configure), _) => Call::Configure,
            (Some(call), _) => Call::Resource(call),
            (None, "GetPluginInfo") => Call::Info,
            (None, "GetMapping") => Call::Mapping,
            (None, "CheckConfig") => Call::CheckSettings,
            (None, "Cancel") => Call::Cancel,
            (None, "Attach") => Call::Attach,
            (None, "Invoke") => Call::Invoke,
            (None, _) => return None,
        })
    }
}

/// The provider, as one connection sees it.
pub(crate) struct Plugin {
    host: Arc<Host>,
    /// An engine that has not started the provider says later where it is.
    engine: OnceLock<Arc<Engine>>,
}

type Answer = std::result::Result<Bytes, Status>;

/// After this error, the engine keeps its record of the resource.
fn failed(message: String) -> Status {
    Status::new(Code::Unknown, message)
}

impl Service for Plugin {
    fn route(self: Arc<Self>, path: &str) -> Option<Handler> {
        let call = Call::at(path)?;
        Some(Box::new(move |request| {
            Box::pin(async move {
                let outcome = apart(self.clone().respond(call, request)).await.flatten();
                logging::flush().await;
                outcome.unwrap_or_else(|error| {
                    Err(failed(names::in_message(
                        &self.host.settings_layout,
                        &with_sources(&error),
                    )))
                })
            })
        }))
    }
}

impl Plugin {
    pub(crate) fn new(host: Arc<Host>, engine: Option<Arc<Engine>>) -> Plugin {
        Plugin { host, engine: engine.map(OnceLock::from).unwrap_or_default() }
    }

    async fn respond(self: Arc<Self>, call: Call, request: Bytes) -> Result<Answer> {
        let host = &self.host;
        Ok(Ok(match call {
            Call::Resource(call) => return about_resource(&self, call, request).await,
            Call::Invoke => return functions::invoke(&self, &request).await,
            Call::Info => encoded(&PluginInfo { version: host.tables.release().into() }),
            Call::Schema => {
                encoded(&GetSchemaResponse { schema: schema::package(host).to_string() })
            }
            Call::Mapping => {
                let GetMappingRequest { key } = decode(&request)?;
                if !mapping::KEYS.contains(&key.as_str()) {
                    return Ok(Ok(Bytes::new()));
                }
                encoded(&GetMappingResponse {
                    provider: host.tables.name().into(),
                    data: mapping::document(host).to_string().into(),
                })
            }
            Call::CheckSettings => settings::check(&self, &request).await?,
            Call::Configure => settings::configure(host, &request).await?,
            Call::Attach => {
                let PluginAttach { address } = decode(&request)?;
                self.engine.get_or_init(|| Engine::at(&address).into());
                Bytes::new()
            }
            Call::Cancel => {
                host.cancel();
                Bytes::new()
            }
        }))
    }

    async fn warn(&self, urn: &str, layout: &Layout, warnings: Vec<Remark>) {
        let Some(engine) = self.engine.get() else { return };
        for warning in warnings {
            engine.warn(urn, &names::in_message(layout, &warning.text)).await;
        }
    }
}

/// One call about one resource.
struct Exchange<'h> {
    operation: Operation<'h>,
    fields: Fields,
    request: Bytes,
    /// The resource's own, with which generated names start.
    name: &'h str,
    /// What is to be recorded although the call fails.
    half_made: Option<HalfMade>,
    /// The stored outputs are an earlier release's, from which a reference would read something
    /// else.
    has_stale_outputs: bool,
    /// The last write has failed half way, so the engine asks for an update to finish it.
    is_unfinished: bool,
}

async fn about_resource(plugin: &Plugin, call: Shared, request: Bytes) -> Result<Answer> {
    let host = &*plugin.host;
    let urn = urn_in(call, &request)?;
    let Urn { type_name, name, .. } = Urn::parse(&urn).ok_or("the engine has sent no URN")?;
    let is_called = |name: &str| names::token(host, name) == type_name;
    let served = host.types.values().find(|served| is_called(served.table.name()));
    // The record of a former type is deleted under its old token.
    let successor = || {
        host.types
            .values()
            .find(|each| each.table.previous_type_names().iter().any(|old| is_called(old)))
    };
    let served = served
        .or_else(successor)
        .ok_or_else(|| format!("this provider has no resource type `{type_name}`"))?;
    let mut operation = Operation::new(host, served);
    operation.can_mark_values = true;
    operation.urn = Some(urn.clone());
    if call == Shared::Check {
        host.checks.note(&urn);
        operation.forget_standing();
    }
    let mut exchange = Exchange {
        operation,
        fields: names::fields(&served.layout),
        request,
        name,
        half_made: None,
        has_stale_outputs: false,
        is_unfinished: false,
    };
    let outcome = match call {
        Shared::Check => exchange.check().await,
        Shared::Diff => exchange.diff(host.checks.is_awaited(&urn)),
        Shared::Create => exchange.create().await,
        Shared::Read => exchange.read().await,
        Shared::Update => exchange.update().await,
        Shared::Delete => exchange.delete().await,
        Shared::Handshake
        | Shared::Parameterize
        | Shared::GetSchema
        | Shared::Configure
        | Shared::Construct => Ok(Bytes::new()),
    };
    plugin.warn(&urn, &served.layout, exchange.operation.take_warnings()).await;
    Ok(outcome.map_err(|error| {
        let reason = exchange.explain(&error);
        match exchange.half_made {
            Some(half_made) => HalfMade { reasons: vec![reason], ..half_made }.into_status(),
            None => failed(reason),
        }
    }))
}

impl Exchange<'_> {
    fn decoded<M: prost::Message + Default>(&self) -> Result<M> {
        Ok(decode(&self.request)?)
    }

    fn explain(&self, error: &crate::Error) -> String {
        names::in_message(self.operation.layout, &self.operation.explain(error))
    }
}
