//! A case through Pulumi's protocol, with the calls that the engine would make.

use bytes::Bytes;
use prost::Message;
use schema_engine::message::{decode, encoded};
use schema_engine::pulumi::bridge::Mapping;
use schema_engine::pulumi::value;
use schema_plugin::pulumi::messages::{
    Changes, CheckRequest, CheckResponse, ConfigureRequest, CreateRequest, DeleteRequest,
    DiffRequest, DiffResponse, GetSchemaResponse, UpdateRequest,
};
use schema_plugin::pulumi::relay::Handler;
use schema_plugin::pulumi::{Call, plugin};
use schema_runtime::Map;
use schema_tests::parity as ruled;

use crate::cases::{Case, Outcome, TYPE};
use crate::service::Service;

const ID: &str = "a";

struct Engine<H> {
    service: Service,
    proxy: Option<H>,
    mapping: Mapping,
}

/// What the stack has of a resource.
#[derive(Default)]
struct Record {
    outputs: Option<Bytes>,
    inputs: Option<Bytes>,
}

pub(crate) async fn run(case: &Case, service: Service, has_proxy: bool) -> Outcome {
    let json = plugin::mapping(&service.pulumi).await.unwrap();
    let mapping = || Mapping::read(str::from_utf8(&json).unwrap()).unwrap();
    let proxy = has_proxy.then(|| {
        schema_proxy::internal::pulumi_rules(&ruled::PROVIDER, mapping(), service.pulumi.clone())
    });
    Engine { service, proxy, mapping: mapping() }.run(case).await.unwrap_or_else(|early| early)
}

impl<H: Handler> Engine<H> {
    /// An `Err` is an outcome that is known before the service is asked.
    async fn run(&self, case: &Case) -> Result<Outcome, Outcome> {
        let settings = Some(value::write(&self.service.settings()));
        self.call::<()>(Call::Configure, &ConfigureRequest { settings, ..Default::default() })
            .await?;
        let Some(state) = &case.state else { return self.create(&case.written).await };
        if case.stored_type != TYPE && !self.has_aliases().await? {
            return Ok(Outcome::Replaced);
        }

        let mut outputs = state.clone();
        outputs.insert(
            "__meta".into(),
            format!(r#"{{"schema_version":"{}"}}"#, case.schema_version).into(),
        );
        let record = Record {
            outputs: self.properties(&outputs),
            inputs: self.properties(&case.last_inputs),
        };
        if !case.is_renamed {
            return self.change(&record, &case.written).await;
        }
        self.create(&case.written).await?;
        let request = DeleteRequest {
            timeout: 0.0,
            id: ID.into(),
            urn: self.urn("old"),
            old_outputs: record.outputs,
            old_inputs: record.inputs,
        };
        self.call::<()>(Call::Delete, &request).await?;
        Ok(self.service.after_rename())
    }

    /// Whether the schema makes the engine pair a record of an earlier type with this one.
    async fn has_aliases(&self) -> Result<bool, Outcome> {
        let response: GetSchemaResponse = self.call(Call::GetSchema, &()).await?;
        let schema: serde_json::Value = serde_json::from_str(&response.schema).unwrap();
        Ok(!schema["resources"][self.token()]["aliases"].as_array().unwrap().is_empty())
    }

    async fn create(&self, written: &Map) -> Result<Outcome, Outcome> {
        let inputs = self.check("new", &Record::default(), written).await?;
        self.call::<()>(
            Call::Create,
            &CreateRequest { timeout: 0.0, urn: self.urn("new"), inputs, preview: false },
        )
        .await?;
        Ok(self.service.last_call())
    }

    async fn change(&self, record: &Record, written: &Map) -> Result<Outcome, Outcome> {
        let inputs = self.check("old", record, written).await?;
        let request = DiffRequest {
            id: ID.into(),
            urn: self.urn("old"),
            old_outputs: record.outputs.clone(),
            old_inputs: record.inputs.clone(),
            inputs,
        };
        let diff: DiffResponse = self.call(Call::Diff, &request).await?;
        if diff.is_replacement() {
            return Ok(Outcome::Replaced);
        }
        if diff.changes() == Changes::Some {
            let DiffRequest { id, urn, old_outputs, old_inputs, inputs } = request;
            self.call::<()>(
                Call::Update,
                &UpdateRequest {
                    timeout: 0.0,
                    id,
                    urn,
                    old_outputs,
                    old_inputs,
                    inputs,
                    preview: false,
                },
            )
            .await?;
        }
        Ok(self.service.last_call())
    }

    async fn check(
        &self,
        name: &str,
        record: &Record,
        written: &Map,
    ) -> Result<Option<Bytes>, Outcome> {
        let request = CheckRequest {
            urn: self.urn(name),
            old_outputs: record.outputs.clone(),
            old_inputs: record.inputs.clone(),
            inputs: self.properties(written),
            ..CheckRequest::default()
        };
        let CheckResponse { inputs, failures } = self.call(Call::Check, &request).await?;
        if failures.is_empty() {
            return Ok(inputs);
        }
        Err(Outcome::Refused(failures.into_iter().map(|failure| failure.reason).collect()))
    }

    fn token(&self) -> &str {
        &self.mapping.types().next().unwrap().token
    }

    fn urn(&self, name: &str) -> String {
        format!("urn:pulumi:test::parity::{}::{name}", self.token())
    }

    fn properties(&self, values: &Map) -> Option<Bytes> {
        Some(value::write(&self.mapping.by_token(self.token()).unwrap().fields().to_pulumi(values)))
    }

    async fn call<M: Message + Default>(
        &self,
        call: Call,
        request: &impl Message,
    ) -> Result<M, Outcome> {
        let response = match &self.proxy {
            Some(proxy) => proxy.answer(call, encoded(request)).await,
            None => self.service.pulumi.call(call.path(), encoded(request)).await,
        };
        Ok(decode(&response.map_err(|fault| Outcome::Refused(fault.to_string()))?).unwrap())
    }
}
