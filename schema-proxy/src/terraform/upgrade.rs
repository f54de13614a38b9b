//! `UpgradeResourceState`: the table's upgrades, beside the provider's own.

use bytes::Bytes;
use prost::Message;
use schema_engine::message::decode;
use schema_engine::terraform::value::unpack;
use schema_plugin::wire::messages::{Diagnostic, RawState, UpgradeRequest, UpgradeResponse};
use schema_plugin::wire::{Call, Fault, edited};
use schema_runtime::{Map, Stored, Value};

use super::Exchange;

impl Exchange<'_> {
    pub(super) async fn upgrade(&self) -> Result<Bytes, Fault> {
        let request: UpgradeRequest = decode(&self.request)?;
        let version = request.version();
        let current = self.fitted.table.version();
        let stored = request
            .raw_state
            .and_then(|raw| Value::from_literal_json(str::from_utf8(&raw.json).ok()?).ok());
        let (Some(Value::Map(stored)), true) = (stored, version <= current) else {
            return self.upstream.call(Call::Upgrade, self.request.clone()).await;
        };
        if version < current {
            // The provider's upgraders expect the state as it was stored, so they go first where
            // they can read it.
            let response = self.upstream.call(Call::Upgrade, self.request.clone()).await?;
            let UpgradeResponse { upgraded_state, diagnostics } = decode(&response)?;
            if !diagnostics.iter().any(Diagnostic::is_error) {
                let Some(upgraded) = unpack(&upgraded_state)? else { return Ok(response) };
                return self
                    .after_upstream(stored, self.members(&upgraded), version, response, diagnostics)
                    .await;
            }
        }
        match self.repaired(&stored, version) {
            Ok(None) => self.upstream.call(Call::Upgrade, self.request.clone()).await,
            Ok(Some(state)) => self.hand_over(state, version).await,
            Err(refusal) => Ok(refusal),
        }
    }

    async fn after_upstream(
        &self,
        stored: Map,
        upgraded: Map,
        version: u64,
        response: Bytes,
        diagnostics: Vec<Diagnostic>,
    ) -> Result<Bytes, Fault> {
        // The provider has dropped the fields that it no longer has, and a step may still want
        // them.
        let mut state = stored;
        state.extend(upgraded);
        match self.repaired(&state, version) {
            Ok(None) => Ok(response),
            Ok(Some(mut state)) => {
                state.retain(|name, _| self.fitted.table.block().field(name).is_some());
                let response = self.hand_over(state, self.fitted.table.version()).await?;
                Ok(edited(&response, &UpgradeResponse { upgraded_state: None, diagnostics }))
            }
            Err(refusal) => Ok(refusal),
        }
    }

    /// The state after the steps, if any changes it. The error is the response that refuses, and
    /// leaves the state as it was.
    fn repaired(&self, state: &Map, version: u64) -> Result<Option<Map>, Bytes> {
        let table = &self.fitted.table;
        let mut stored = Stored::new(table.name(), "", state.clone());
        stored.schema_version = version;
        stored.wraps_dynamic = true;
        let upgraded = table.upgrade(&stored).map_err(|error| {
            let diagnostics = vec![Diagnostic::error(
                "cannot upgrade the stored state",
                format!("{}: {error}", table.name()),
            )];
            UpgradeResponse { upgraded_state: None, diagnostics }.encode_to_vec()
        })?;
        let repaired: Map = upgraded
            .state
            .iter()
            .map(|(name, value)| (name.clone(), value.without_marks()))
            .collect();
        Ok((repaired != *state).then_some(repaired))
    }

    async fn hand_over(&self, state: Map, version: u64) -> Result<Bytes, Fault> {
        let edit = UpgradeRequest {
            version: Some(version),
            raw_state: Some(RawState { json: Value::Map(state).to_json().into() }),
        };
        self.upstream.call(Call::Upgrade, edited(&self.request, &edit)).await
    }
}
