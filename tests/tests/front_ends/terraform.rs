//! A case through Terraform's protocol, with the calls that the engine would make.

use bytes::Bytes;
use prost::Message;
use rmpv::Value as Packed;
use schema_engine::message::{decode, encoded};
use schema_engine::terraform::private::with_recollection;
use schema_engine::terraform::value::{members, pack, unpack};
use schema_plugin::relay::Handler;
use schema_plugin::wire::messages::{
    ApplyResponse, CarriedPrivate, ChangeRequest, ConfigureRequest, Diagnostic, GivenPrivate,
    PlanResponse, RawState, Subject, UpgradeRequest, UpgradeResponse, ValidateRequest,
    ValidateResponse,
};
use schema_plugin::wire::{Call, Fault, edited};
use schema_runtime::table::{Presence, Type};
use schema_runtime::{Map, Resource, Value};
use schema_tests::parity as ruled;
use schema_tests::unruled::parity as plain;

use crate::cases::{Case, Outcome, TYPE};
use crate::service::Service;

#[derive(Message)]
struct MoveRequest {
    #[prost(string, tag = "2")]
    source_type: String,
    #[prost(uint64, tag = "3")]
    source_version: u64,
    #[prost(message, tag = "4")]
    source_state: Option<RawState>,
    #[prost(string, tag = "5")]
    target_type: String,
}

struct Engine<H> {
    service: Service,
    proxy: Option<H>,
    /// The type as the provider has it.
    table: &'static Resource<'static>,
}

pub(crate) async fn run(case: &Case, service: Service, has_proxy: bool) -> Outcome {
    let proxy = has_proxy.then(|| schema_proxy::internal::terraform_rules(&ruled::PROVIDER));
    let table = if has_proxy { &plain::thing::RESOURCE } else { &ruled::thing::RESOURCE };
    Engine { service, proxy, table }.run(case).await.unwrap_or_else(|early| early)
}

/// Fails with the errors among `diagnostics`.
fn gate(diagnostics: &[Diagnostic]) -> Result<(), Outcome> {
    let errors: String = diagnostics
        .iter()
        .filter(|each| each.is_error())
        .map(|each| each.detail.as_str())
        .collect();
    if errors.is_empty() { Ok(()) } else { Err(Outcome::Refused(errors)) }
}

/// `value` as the engine sends it, with every member of every object, and an empty collection for
/// no block.
fn packed(value: &Value, ty: Type<'_>) -> Packed {
    match (ty, value) {
        (Type::Block(block), Value::Map(_)) => {
            let member = |field: &schema_runtime::table::Field<'_>| {
                (field.name().into(), packed(value.get(field.name()), field.ty()))
            };
            Packed::Map(block.fields().iter().map(member).collect())
        }
        (Type::List(Type::Block(_)) | Type::Set(Type::Block(_)), Value::Null) => {
            Packed::Array(Vec::new())
        }
        (Type::List(inner) | Type::Set(inner), Value::List(items)) => {
            Packed::Array(items.iter().map(|item| packed(item, *inner)).collect())
        }
        (Type::Map(inner), Value::Map(entries)) => Packed::Map(
            entries
                .iter()
                .map(|(key, entry)| (key.as_str().into(), packed(entry, *inner)))
                .collect(),
        ),
        (_, Value::String(text)) => text.as_str().into(),
        (_, Value::Number(number)) => number.to_i64().unwrap().into(),
        (_, Value::Bool(flag)) => (*flag).into(),
        _ => Packed::Nil,
    }
}

fn object(values: &Map, table: &Resource<'_>) -> Packed {
    packed(&Value::Map(values.clone()), Type::Block(table.block()))
}

impl<H: Handler> Engine<H> {
    /// An `Err` is an outcome that is known before the service is asked.
    async fn run(&self, case: &Case) -> Result<Outcome, Outcome> {
        let settings = object(&self.service.settings(), &ruled::SETTINGS);
        let request = ConfigureRequest { config: pack(&settings), ..ConfigureRequest::default() };
        gate(&self.call::<ValidateResponse>(Call::Configure, encoded(&request)).await.diagnostics)?;
        let config = object(&case.written, self.table);
        let request = ValidateRequest {
            type_name: TYPE.into(),
            config: pack(&config),
            ..ValidateRequest::default()
        };
        gate(&self.call::<ValidateResponse>(Call::Validate, encoded(&request)).await.diagnostics)?;

        let Some(state) = &case.state else {
            return self.converge(&Packed::Nil, &config, Bytes::new()).await;
        };
        let prior = self.upgrade(case, state).await?;
        if !case.is_renamed {
            let recalled = ruled::thing::RESOURCE.recollection(&case.last_inputs, state);
            return self
                .converge(&prior, &config, with_recollection(&Bytes::new(), &recalled))
                .await;
        }
        self.converge(&Packed::Nil, &config, Bytes::new()).await?;
        self.apply(&prior, &Packed::Nil, &Packed::Nil, Bytes::new()).await?;
        Ok(self.service.after_rename())
    }

    async fn upgrade(&self, case: &Case, state: &Map) -> Result<Packed, Outcome> {
        let raw_state = Some(RawState { json: Value::Map(state.clone()).to_json().into() });
        let response: UpgradeResponse = if case.stored_type == TYPE {
            let request = UpgradeRequest { version: Some(case.schema_version), raw_state };
            self.call(Call::Upgrade, about_thing(&request)).await
        } else {
            self.move_state(case, raw_state).await?
        };
        gate(&response.diagnostics)?;
        Ok(unpack(&response.upgraded_state).unwrap().unwrap())
    }

    /// No proxy reads this call. Where the provider refuses it, the user is left with a delete and
    /// a create.
    async fn move_state(
        &self,
        case: &Case,
        source_state: Option<RawState>,
    ) -> Result<UpgradeResponse, Outcome> {
        let request = MoveRequest {
            source_type: case.stored_type.into(),
            source_version: case.schema_version,
            source_state,
            target_type: TYPE.into(),
        };
        let response = self
            .service
            .raw_terraform
            .call("/tfplugin6.Provider/MoveResourceState", encoded(&request))
            .await;
        let response: UpgradeResponse = decode(&response.unwrap()).unwrap();
        gate(&response.diagnostics).map_err(|_| Outcome::Replaced)?;
        Ok(response)
    }

    async fn converge(
        &self,
        prior: &Packed,
        config: &Packed,
        private: Bytes,
    ) -> Result<Outcome, Outcome> {
        let proposed = self.proposed(prior, config);
        let request = ChangeRequest {
            prior_state: pack(prior),
            next_state: pack(&proposed),
            config: pack(config),
        };
        let request = edited(&about_thing(&request), &GivenPrivate { private });
        let response = self.answer(Call::Plan, request).await;
        let plan: PlanResponse = decode(&response).unwrap();
        gate(&plan.diagnostics)?;
        let planned = unpack(&plan.planned_state).unwrap().unwrap();
        if !plan.requires_replace.is_empty() {
            return Ok(Outcome::Replaced);
        }
        if members(&planned, self.table.block()) != members(prior, self.table.block()) {
            let CarriedPrivate { private } = decode(&response).unwrap();
            self.apply(prior, &planned, config, private).await?;
        }
        Ok(self.service.last_call())
    }

    /// The configuration, with the stored value of each top-level field that it leaves to the
    /// provider.
    fn proposed(&self, prior: &Packed, config: &Packed) -> Packed {
        let mut proposed = config.as_map().unwrap().clone();
        for (name, value) in proposed.iter_mut().filter(|(_, value)| value.is_nil()) {
            let name = name.as_str().unwrap();
            let presence = self.table.field(name).unwrap().presence();
            if name == "name" || matches!(presence, Presence::Computed | Presence::Output) {
                *value = prior[name].clone();
            }
        }
        Packed::Map(proposed)
    }

    async fn apply(
        &self,
        prior: &Packed,
        planned: &Packed,
        config: &Packed,
        private: Bytes,
    ) -> Result<(), Outcome> {
        let request = ChangeRequest {
            prior_state: pack(prior),
            next_state: pack(planned),
            config: pack(config),
        };
        let request = edited(&about_thing(&request), &GivenPrivate { private });
        gate(&self.call::<ApplyResponse>(Call::Apply, request).await.diagnostics)
    }

    async fn call<M: Message + Default>(&self, call: Call, request: Bytes) -> M {
        decode(&self.answer(call, request).await).unwrap()
    }

    async fn answer(&self, call: Call, request: Bytes) -> Bytes {
        let response = match &self.proxy {
            Some(proxy) => proxy.answer(&self.service.terraform, call, request).await,
            None => self.service.terraform.call(call, request).await,
        };
        // The relay gives the engine a fault as a diagnostic.
        let refusal = |fault: Fault| {
            let diagnostics = vec![Diagnostic::error("fails", fault.to_string())];
            encoded(&ApplyResponse { new_state: None, diagnostics })
        };
        match response {
            Err(fault) if call == Call::Apply => refusal(fault),
            other => other.unwrap(),
        }
    }
}

fn about_thing(request: &impl Message) -> Bytes {
    edited(&encoded(&Subject { type_name: TYPE.into() }), request)
}
