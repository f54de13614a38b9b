//! The guard where the plan is known: it skips the deletes that were judged beforehand, and makes
//! nothing wait.

use std::sync::Arc;

use bytes::Bytes;
use schema_engine::message::{Malformed, decode};
use schema_engine::terraform::value::{DynamicValue, read, unpack};
use schema_judge::{KeptObject, Skips};
use schema_plugin::relay::Handler;
use schema_plugin::upstream::Upstream;
use schema_plugin::wire::messages::{ApplyResponse, ChangeRequest, Subject};
use schema_plugin::wire::{Call, Fault};
use schema_runtime::Map;
use schema_runtime::table::Type;

use crate::terraform::{Rules, skipped_delete};

/// One connection's rules, behind the guard.
pub(super) struct Guarded {
    pub(super) rules: Rules,
    pub(super) skips: Arc<Skips>,
}

impl Handler for Guarded {
    fn wants_calls(&self) -> bool {
        true
    }

    async fn answer(
        &self,
        upstream: &Upstream,
        call: Call,
        request: Bytes,
    ) -> Result<Bytes, Fault> {
        let type_name = if call == Call::Apply {
            decode::<Subject>(&request)?.type_name
        } else {
            String::new()
        };
        if !self.skips.concern(&type_name) {
            return self.rules.answer(upstream, call, request).await;
        }
        let ChangeRequest { prior_state, next_state, .. } = decode(&request)?;
        let prior = object(&prior_state)?;
        if let (Some(prior), None) = (&prior, object(&next_state)?)
            && let Some(KeptObject { address, heir, .. }) = self.skips.skip(&type_name, prior)
        {
            let holder = if heir == address { "its replacement" } else { heir };
            return Ok(skipped_delete(&format!("{address} has the same object as {holder}")));
        }

        let response = self.rules.answer(upstream, call, request).await?;
        // The object exists now, so nothing here may keep the response from the engine. It records
        // a partial one too.
        let written =
            decode::<ApplyResponse>(&response).and_then(|written| object(&written.new_state));
        if let (None, Ok(Some(state))) = (prior, written) {
            self.skips.note_created(&type_name, state);
        }
        Ok(response)
    }
}

fn object(value: &Option<DynamicValue>) -> Result<Option<Map>, Malformed> {
    Ok(unpack(value)?.and_then(|packed| read(&packed, Type::Any).as_map().cloned()))
}
