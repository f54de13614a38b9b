//! Terraform's plugin protocol 6, which OpenTofu speaks too.

mod apply;
mod messages;
mod plan;
mod schema;
mod state;
mod value;

use std::sync::Arc;

use bytes::Bytes;
use messages::{MoveRequest, OneValue};
use schema_engine::message::{decode, encoded};
use schema_engine::terraform::value::DynamicValue;
use schema_plugin::codec::unary;
use schema_plugin::upstream::SHUTDOWN;
use schema_plugin::wire::failure::ErrorField;
use schema_plugin::wire::messages::{ConfigureRequest, Diagnostic, Subject};
use schema_runtime::Map;
use tonic::Status;
use tonic::body::Body;

use crate::failure::{Error, Result, apart, with_sources};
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
    Resource(Step),
}

#[derive(Clone, Copy, PartialEq)]
enum Step {
    Validate,
    Upgrade,
    Move,
    Read,
    Import,
    Plan,
    Apply,
}

impl Call {
    fn at(path: &str) -> Option<Call> {
        if path == SHUTDOWN {
            return Some(Call::Nothing);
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
            Step::Read => "read",
            Step::Import => "import",
            Step::Plan => "plan",
            Step::Apply => "apply the change to",
        }
    }
}

pub(crate) async fn answer(host: Arc<Host>, request: http::Request<Body>) -> http::Response<Body> {
    let path = request.uri().path();
    let call = Call::at(path);
    let errors = ErrorField::of(path);
    let Some(call) = call else { return Status::unimplemented(path).into_http() };
    unary(request, |request| {
        let outcome = apart(respond(host.clone(), call, request));
        async move {
            let (response, diagnostics) = outcome.await.flatten().unwrap_or_else(|error| {
                (
                    Bytes::new(),
                    vec![
                        Diagnostic::error("", with_sources(&error)).titled("Provider error".into()),
                    ],
                )
            });
            let diagnostics =
                diagnostics.iter().filter_map(|diagnostic| Some(errors?.holding(diagnostic)));
            Ok([response].into_iter().chain(diagnostics).collect::<Vec<_>>().concat().into())
        }
    })
    .await
}

async fn respond(host: Arc<Host>, call: Call, request: Bytes) -> Result<(Bytes, Vec<Diagnostic>)> {
    let settings = |config| -> Result<Map> {
        Ok(value::read(host.settings, &host.settings_layout, &config)?.unwrap_or_default())
    };
    match call {
        Call::Schema => return Ok((encoded(&schema::response(&host)), Vec::new())),
        Call::Resource(step) => return about_resource(&host, step, request).await,
        Call::ValidateSettings => {
            _ = host.check_settings(settings(decode::<OneValue>(&request)?.value)?)?
        }
        Call::Configure => {
            host.configure(settings(decode::<ConfigureRequest>(&request)?.config)?).await?
        }
        Call::Stop => host.cancel(),
        Call::Nothing => {}
    }
    Ok(Default::default())
}

/// One call about one resource.
struct Exchange<'h> {
    operation: Operation<'h>,
    request: Bytes,
    /// The engine tells a provider no resource's name, so generated names start with the type's.
    stem: &'static str,
    /// Goes to the engine beside the response.
    error: Option<Error>,
}

async fn about_resource(
    host: &Host,
    step: Step,
    request: Bytes,
) -> Result<(Bytes, Vec<Diagnostic>)> {
    let type_name = match step {
        Step::Move => decode::<MoveRequest>(&request)?.target_type,
        _ => decode::<Subject>(&request)?.type_name,
    };
    let operation = Operation::new(host, host.served(&type_name)?);
    let mut exchange =
        Exchange { stem: host.short_name(operation.table.name()), operation, request, error: None };
    let outcome = match step {
        Step::Validate => exchange.validate(),
        Step::Upgrade => exchange.upgrade(),
        Step::Move => exchange.move_state(),
        Step::Read => exchange.read().await,
        Step::Import => exchange.import().await,
        Step::Plan => exchange.plan().await,
        Step::Apply => exchange.apply().await,
    };
    let Exchange { mut operation, error, .. } = exchange;
    let (response, error) =
        outcome.map_or_else(|error| (Bytes::new(), Some(error)), |response| (response, error));
    let mut diagnostics = Vec::new();
    // A plan gives the same warnings again.
    for warning in operation.take_warnings().into_iter().filter(|_| step != Step::Validate) {
        diagnostics
            .push(Diagnostic::warning("", warning).titled(format!("About this {type_name}")));
    }
    let title = format!("Cannot {} this {type_name}", step.verb());
    diagnostics
        .extend(error.map(|error| Diagnostic::error("", operation.explain(&error)).titled(title)));
    Ok((response, diagnostics))
}

impl Exchange<'_> {
    fn decoded<M: prost::Message + Default>(&self) -> Result<M> {
        Ok(decode(&self.request)?)
    }

    fn values(&mut self, value: &Option<DynamicValue>) -> Result<Option<Map>> {
        let values = value::read(self.operation.table, self.operation.layout, value)?;
        Ok(values.map(|values| self.operation.reveal(&values)))
    }

    fn packed(&self, state: Option<&Map>) -> Option<DynamicValue> {
        value::write(self.operation.layout, state)
    }
}
