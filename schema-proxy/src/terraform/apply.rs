//! `ApplyResourceChange`: names are drawn, and guarded deletes are held against what this run has
//! written.

use bytes::Bytes;
use rmpv::Value as Packed;
use schema_engine::terraform::value::pack;
use schema_judge::{Activity, Decision, Record, Recourse, Standing, judge_call};
use schema_plugin::wire::messages::{ApplyResponse, Diagnostic};
use schema_plugin::wire::{Call, Fault, edited};

use super::Exchange;
use super::autoname::Names;
use super::sides::{Sides, written_state};
use super::splice::put;

impl Exchange<'_> {
    pub(super) async fn apply(&self) -> Result<Bytes, Fault> {
        let original = Sides::of(&self.request)?;
        let mut sides = original.clone();
        if !original.next.is_map() {
            return self.delete(&original.prior).await;
        }
        let names = if original.prior.is_map() {
            Ok(self.keep_names(&mut sides))
        } else {
            self.draw_names(&sides.config)
        };
        let objections = match names {
            Ok(names) => self.name(&names, &mut sides).await?,
            Err(refusal) => vec![refusal],
        };
        if !objections.is_empty() {
            let failure =
                ApplyResponse { new_state: pack(&original.prior), diagnostics: objections };
            return Ok(edited(&Bytes::new(), &failure));
        }
        if original.prior.is_map()
            && let Some(respeller) = self.respeller(&sides)
        {
            respeller.for_apply(&mut sides);
        }
        let response = self.write(&sides.next, sides.put_in(&self.request, &original)).await?;
        // The object exists now, so nothing here may keep the response from the engine.
        Ok(self.recalling_write(&original.config, &response).unwrap_or(response))
    }

    /// Puts `names` in, and gives the provider's objections to them.
    async fn name(&self, names: &Names, sides: &mut Sides) -> Result<Vec<Diagnostic>, Fault> {
        if names.is_empty() {
            return Ok(Vec::new());
        }
        for (location, name) in names {
            let Some(name) = name.as_str() else { continue };
            put(&mut sides.next, location.hops(), name.into());
            put(&mut sides.config, location.hops(), name.into());
        }
        self.objections(&sides.config).await
    }

    async fn write(&self, planned: &Packed, request: Bytes) -> Result<Bytes, Fault> {
        let Some(ledger) = &self.ledger else {
            return self.upstream.call(Call::Apply, request).await;
        };
        let _turn = ledger.wait_for(Activity::Writing).await;
        let response = self.upstream.call(Call::Apply, request).await;
        let record = match response.as_ref().ok().and_then(written_state) {
            Some(state) => self.record(&state, Standing::Written),
            None => self.record(planned, Standing::Failed),
        };
        ledger.note(&self.fitted.table, record);
        response
    }

    async fn delete(&self, prior: &Packed) -> Result<Bytes, Fault> {
        let Some(ledger) = &self.ledger else {
            return self.upstream.call(Call::Apply, self.request.clone()).await;
        };
        let table = &self.fitted.table;
        let _turn = ledger.wait_for(Activity::Deleting).await;
        let doomed = self.record(prior, Standing::Doomed);
        let rivals = ledger.rivals_of(table, &doomed);
        match judge_call(self.provider, table, &doomed, &rivals, Recourse::DeleteAlone) {
            Decision::Run => self.upstream.call(Call::Apply, self.request.clone()).await,
            Decision::Stop(finding) => Err(Fault::Proxy(finding.to_string())),
            Decision::Skip(_) => {
                let keys = table.identity_keys().join(", ");
                let name = table.name();
                Ok(skipped_delete(&format!(
                    "This run has just written the same {name} under another address, by {keys}"
                )))
            }
        }
    }

    fn record(&self, state: &Packed, standing: Standing) -> Record {
        Record::new(self.members(state), self.settings.clone(), standing)
    }
}

/// The response to a delete that does not reach the provider, for this `reason`.
pub(crate) fn skipped_delete(reason: &str) -> Bytes {
    let detail = format!("{reason}. Only the old record is dropped.");
    let diagnostics = vec![Diagnostic::warning("skips a delete", detail)];
    edited(&Bytes::new(), &ApplyResponse { new_state: pack(&Packed::Nil), diagnostics })
}
