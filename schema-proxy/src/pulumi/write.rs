//! The calls that reach the service. Once one has succeeded, nothing here may keep its answer from the engine.

use bytes::Bytes;
use schema_audit::{Standing, Verdict};
use schema_plugin::pulumi::messages::{
    CreateRequest, CreateResponse, DeleteRequest, ReadRequest, ReadResponse, UpdateRequest, UpdateResponse,
};
use schema_plugin::pulumi::{Call, value};
use schema_plugin::wire::{Fault, decode, replaced};

use super::diff::{Change, Edits};
use super::exchange::Exchange;
use super::past::Sent;
use crate::rules::{Activity, has_diff_rules, locked};

impl Exchange<'_> {
    pub(super) async fn create(&self) -> Result<Bytes, Fault> {
        let CreateRequest { inputs, preview, .. } = decode(&self.request)?;
        let Some(ledger) = self.ledger().filter(|_| !preview) else {
            return self.process.call(Call::Create, self.request.clone()).await;
        };
        let inputs = value::read(&inputs)?;
        let _turn = ledger.turns.wait_for(Activity::Writing).await;
        // Under `--continue-on-error`, deletes follow a create that has failed or was given up.
        self.note(&ledger, self.record("", &Default::default(), &inputs, Standing::Failed));
        let response = self.process.call(Call::Create, self.request.clone()).await?;
        if let Ok(CreateResponse { id, outputs }) = decode(&response)
            && let Ok(outputs) = value::read(&outputs)
        {
            self.note(&ledger, self.record(&id, &outputs, &inputs, Standing::Written));
        }
        Ok(response)
    }

    pub(super) async fn update(&self) -> Result<Bytes, Fault> {
        let UpdateRequest { id, old_outputs, old_inputs, inputs, preview, .. } = decode(&self.request)?;
        let ledger = self.ledger().filter(|_| !preview);
        if ledger.is_none() && !has_diff_rules(&self.rules.table) {
            return self.process.call(Call::Update, self.request.clone()).await;
        }
        let change = Change { past: self.past(&id, old_outputs, old_inputs)?, inputs: Sent::read(inputs)? };
        let mut sides = self.upgraded_sides(&change);
        if !locked(&self.process.distrusted).contains(&self.urn) {
            sides = self.respelled(&change.past.upgraded, &sides.inputs).map_or(sides, |(respelled, _)| respelled);
        }
        let Edits { old_outputs, old_inputs, inputs } = self.edits(&change, &sides)?;
        let request =
            replaced(&self.request, &UpdateRequest { old_outputs, old_inputs, inputs, ..UpdateRequest::default() })?;

        let _turn = match &ledger {
            Some(ledger) => Some(ledger.turns.wait_for(Activity::Writing).await),
            None => None,
        };
        let response = self.process.call(Call::Update, request).await?;
        let Ok(UpdateResponse { outputs }) = decode(&response) else { return Ok(response) };
        if let Some(ledger) = &ledger
            && let Ok(outputs) = value::read(&outputs)
        {
            self.note(ledger, self.record(&id, &outputs, &change.inputs.members, Standing::Written));
        }
        let concealed = self.conceal_moved(&change.past, outputs, &change.inputs.members);
        Ok(concealed.and_then(|outputs| replaced(&response, &UpdateResponse { outputs })).unwrap_or(response))
    }

    pub(super) async fn read(&self) -> Result<Bytes, Fault> {
        let ReadRequest { id, old_outputs, old_inputs, .. } = decode(&self.request)?;
        if self.rules.table.all_upgrades().is_empty() {
            return self.process.call(Call::Read, self.request.clone()).await;
        }
        let past = self.past(&id, old_outputs, old_inputs)?;
        let (old_outputs, old_inputs) = self.upgraded(&past)?;
        let request = replaced(&self.request, &ReadRequest { old_outputs, old_inputs, ..ReadRequest::default() })?;
        let response = self.process.call(Call::Read, request).await?;
        let ReadResponse { outputs, inputs } = decode(&response)?;
        let outputs = self.conceal_moved(&past, outputs, &past.outputs.members)?;
        replaced(&response, &ReadResponse { outputs, inputs: self.conceal_moved(&past, inputs, &past.inputs.members)? })
    }

    pub(super) async fn delete(&self) -> Result<Bytes, Fault> {
        let ledger = self.ledger();
        if ledger.is_none() && self.rules.table.all_upgrades().is_empty() {
            return self.process.call(Call::Delete, self.request.clone()).await;
        }
        let DeleteRequest { id, old_outputs, old_inputs, .. } = decode(&self.request)?;
        let past = self.past(&id, old_outputs, old_inputs)?;
        let (old_outputs, old_inputs) = self.upgraded(&past)?;
        let request = replaced(&self.request, &DeleteRequest { old_outputs, old_inputs, ..DeleteRequest::default() })?;
        let Some(ledger) = ledger else { return self.process.call(Call::Delete, request).await };

        let _turn = ledger.turns.wait_for(Activity::Deleting).await;
        match self.judge(&ledger, &self.record(&id, &past.outputs.members, &past.inputs.members, Standing::Doomed)) {
            Verdict::Run => self.process.call(Call::Delete, request).await,
            Verdict::Wait(finding) => {
                Err(Fault::Proxy(format!("this delete waits for you, and its record stays\n{}", finding.render(false))))
            }
            Verdict::Skip(heir) => {
                let holder = if heir == self.urn { "its newer record".to_owned() } else { format!("`{heir}`") };
                self.process
                    .warn(
                        &self.urn,
                        &format!("skips a delete, since {holder} has the same object. Only the old record is dropped"),
                    )
                    .await;
                Ok(Bytes::new())
            }
        }
    }
}
