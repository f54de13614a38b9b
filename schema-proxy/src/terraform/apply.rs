//! `ApplyResourceChange`: names are drawn, and guarded deletes are held against what this run has
//! written.

use bytes::Bytes;
use rmpv::Value as Packed;
use schema_engine::terraform::value::{pack, set_member};
use schema_judge::{Activity, Decision, Record, Recourse, Standing, judge_call};
use schema_plugin::wire::messages::{ApplyResponse, Diagnostic};
use schema_plugin::wire::{Call, Fault, edited};

use super::Exchange;
use super::sides::{Sides, written_state};

impl Exchange<'_> {
    pub(super) async fn apply(&self) -> Result<Bytes, Fault> {
        let original = Sides::of(&self.request)?;
        let mut sides = original.clone();
        if !original.next.is_map() {
            return self.delete(&original.prior).await;
        } else if original.prior.is_map() {
            self.keep_names(&mut sides);
            if let Some(respeller) = self.respeller(&sides) {
                respeller.for_apply(&mut sides);
            }
        } else {
            let objections = self.name(&mut sides).await?;
            if !objections.is_empty() {
                return Ok(without_object(objections));
            }
        }
        let response = self.write(&sides.next, sides.put_in(&self.request, &original)).await?;
        // The object exists now, so nothing here may keep the response from the engine.
        Ok(self.recalling_write(&original.config, &response).unwrap_or(response))
    }

    async fn name(&self, sides: &mut Sides) -> Result<Vec<Diagnostic>, Fault> {
        let names = match self.draw_names(&sides.config) {
            Ok(names) if names.is_empty() => return Ok(Vec::new()),
            Ok(names) => names,
            Err(refusal) => return Ok(vec![refusal]),
        };
        for (field, name) in names.iter().filter_map(|(field, name)| Some((field, name.as_str()?)))
        {
            [&mut sides.next, &mut sides.config]
                .into_iter()
                .for_each(|side| set_member(side, field, name.into()));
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
    without_object(vec![Diagnostic::warning("skips a delete", detail)])
}

/// The response after which the engine has no record.
fn without_object(diagnostics: Vec<Diagnostic>) -> Bytes {
    edited(&Bytes::new(), &ApplyResponse { new_state: pack(&Packed::Nil), diagnostics })
}
