//! Terraform's plugin protocol 6, which OpenTofu speaks too.

mod apply;
mod diagnostics;
mod extras;
mod messages;
mod plan;
mod schema;
mod state;
mod value;

use std::sync::Arc;

use bytes::Bytes;
use diagnostics::Reply;
use extras::Extras;
use messages::{MoveRequest, OneValue};
use schema_engine::message::{decode, encoded};
use schema_engine::terraform::value::DynamicValue;
use schema_plugin::launch::SHUTDOWN;
use schema_plugin::unary::{Handler, Service};
use schema_plugin::wire::failure::ErrorField;
use schema_plugin::wire::messages::{ConfigureRequest, Subject};
use schema_runtime::Map;
use tokio::sync::Notify;

use crate::failure::{Error, Result, apart, remarks_in};
use crate::host::Host;
use crate::operation::Operation;

#[derive(Clone, Copy)]
enum Call {
    Schema,
    /// Lists a sort of thing that no provider here has.
    Nothing,
    ValidateSettings,
    Configure,
    Stop,
    ShutDown,
    Resource(Step),
    DataSource(Step),
}

#[derive(Clone, Copy, PartialEq)]
enum Step {
    Validate,
    Upgrade,
    Move,
    Read,
    Query,
    Import,
    Plan,
    Apply,
}

impl Call {
    fn at(path: &str) -> Option<Call> {
        if path == SHUTDOWN {
            return Some(Call::ShutDown);
        }
        Some(match path.strip_prefix("/tfplugin6.Provider/")? {
            "GetProviderSchema" => Call::Schema,
            "GetResourceIdentitySchemas" | "GetFunctions" => Call::Nothing,
            "ValidateProviderConfig" => Call::ValidateSettings,
            "ConfigureProvider" => Call::Configure,
            "StopProvider" => Call::Stop,
            "ValidateResourceConfig" => Call::Resource(Step::Validate),
            "UpgradeResourceState" => Call::Resource(Step::Upgrade),
            "MoveResourceState" => Call::Resource(Step::Move),
            "ReadResource" => Call::Resource(Step::Read),
            "ImportResourceState" => Call::Resource(Step::Import),
            "PlanResourceChange" => Call::Resource(Step::Plan),
            "ApplyResourceChange" => Call::Resource(Step::Apply),
            "ValidateDataResourceConfig" => Call::DataSource(Step::Validate),
            "ReadDataSource" => Call::DataSource(Step::Query),
            _ => return None,
        })
    }
}

impl Step {
    fn verb(self) -> &'static str {
        match self {
            Step::Validate => "accept",
            Step::Upgrade => "upgrade the state of",
            Step::Move => "move state to",
            Step::Read | Step::Query => "read",
            Step::Import => "import",
            Step::Plan => "plan",
            Step::Apply => "apply the change to",
        }
    }
}

/// The provider, as one connection sees it.
pub(crate) struct Plugin {
    pub(crate) host: Arc<Host>,
    /// Is notified when the engine is done with it.
    pub(crate) done: Arc<Notify>,
}

impl Service for Plugin {
    fn route(self: Arc<Self>, path: &str) -> Option<Handler> {
        let call = Call::at(path)?;
        let errors = ErrorField::of(path);
        Some(Box::new(move |request| {
            Box::pin(async move {
                let reply = apart(self.respond(call, request)).await.flatten();
                let reply = reply.unwrap_or_else(|error| Reply::failure(&error));
                Ok(reply.into_response(errors))
            })
        }))
    }
}

impl Plugin {
    async fn respond(self: Arc<Self>, call: Call, request: Bytes) -> Result<Reply> {
        let host = &self.host;
        let layout = &host.settings_layout;
        let settings = |config| -> Result<Map> {
            Ok(value::read(host.settings, layout, &config)?.unwrap_or_default())
        };
        let mut reply = Reply::default();
        match call {
            Call::Schema => reply.response = encoded(&schema::response(host)),
            Call::Resource(step) => return about_type(host, Sort::Resource, step, request).await,
            Call::DataSource(step) => {
                return about_type(host, Sort::DataSource, step, request).await;
            }
            Call::ValidateSettings => {
                match host.check_settings(settings(decode::<OneValue>(&request)?.value)?) {
                    Ok(warnings) => reply.warn("the provider's settings", layout, warnings),
                    Err(error) => reply.fail(
                        "Cannot accept the provider's settings",
                        layout,
                        remarks_in(&error),
                    ),
                }
            }
            Call::Configure => {
                let written = settings(decode::<ConfigureRequest>(&request)?.config)?;
                if let Err(error) = host.configure(written).await {
                    reply.fail("Cannot configure the provider", layout, remarks_in(&error));
                }
            }
            Call::Stop => host.cancel(),
            Call::ShutDown => self.done.notify_one(),
            Call::Nothing => {}
        }
        Ok(reply)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Sort {
    Resource,
    DataSource,
}

/// One call about one resource or data source.
struct Exchange<'h> {
    operation: Operation<'h>,
    sort: Sort,
    extras: Extras,
    request: Bytes,
    /// The engine tells a provider no resource's name, so generated names start with the type's.
    stem: &'static str,
    /// Goes to the engine beside the response.
    error: Option<Error>,
}

/// An object of the engine's, in its two parts.
#[derive(Default)]
struct Record {
    values: Map,
    /// Those that only [`Extras`] knows.
    extras: Map,
}

async fn about_type(host: &Host, sort: Sort, step: Step, request: Bytes) -> Result<Reply> {
    let type_name = match step {
        Step::Move => decode::<MoveRequest>(&request)?.target_type,
        _ => decode::<Subject>(&request)?.type_name,
    };
    let served = match sort {
        Sort::Resource => host.served(&type_name)?,
        Sort::DataSource => host.data_source(&type_name)?,
    };
    let mut exchange = Exchange {
        operation: Operation::new(host, served),
        sort,
        extras: Extras::of(host, served, sort),
        request,
        stem: host.short_name(served.table.name()),
        error: None,
    };
    let outcome = match step {
        Step::Validate => exchange.validate().await,
        Step::Upgrade => exchange.upgrade(),
        Step::Move => exchange.move_state(),
        Step::Read => exchange.read().await,
        Step::Query => exchange.query().await,
        Step::Import => exchange.import().await,
        Step::Plan => exchange.plan().await,
        Step::Apply => exchange.apply().await,
    };
    let Exchange { mut operation, mut error, .. } = exchange;
    let mut reply = Reply::default();
    match outcome {
        Ok(response) => reply.response = response,
        Err(cause) => error = Some(cause),
    }
    reply.warn(&format!("this {type_name}"), &served.layout, operation.take_warnings());
    if let Some(error) = error {
        let title = format!("Cannot {} this {type_name}", step.verb());
        reply.fail(&title, &served.layout, operation.errors_in(&error));
    }
    Ok(reply)
}

impl Exchange<'_> {
    fn decoded<M: prost::Message + Default>(&self) -> Result<M> {
        Ok(decode(&self.request)?)
    }

    fn record(&mut self, value: &Option<DynamicValue>) -> Result<Option<Record>> {
        let values = value::read(self.operation.table, self.operation.layout, value)?;
        Ok(values.map(|mut values| {
            let extras = self.extras.take_from(&mut values);
            Record { values: self.operation.reveal(&values), extras }
        }))
    }

    /// As [`Exchange::record`] for what is stored, of which the operation is told.
    fn stored_record(&mut self, value: &Option<DynamicValue>) -> Result<Option<Record>> {
        let record = self.record(value)?;
        self.operation.stored_scope = record.as_ref().and_then(|it| extras::scope_in(&it.extras));
        Ok(record)
    }

    /// Gives the calls the time limits that are in these `extras`.
    fn heed_timeouts(&mut self, extras: &Map) -> Result<()> {
        self.operation.limits.extend(extras::limits_in(extras)?);
        Ok(())
    }

    /// `extras`, for an object that is found or written now, with these `values`.
    fn in_this_scope(&self, values: &Map, extras: Map) -> Map {
        extras::with_scope(extras, self.operation.scope_digest(values))
    }

    fn packed(&self, values: &Map, extras: &Map) -> Option<DynamicValue> {
        value::write(&[(self.operation.layout, values), (&self.extras.layout, extras)])
    }
}
