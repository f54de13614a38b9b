//! The calls that reach the service. Once one has succeeded, nothing here may keep its answer from
//! the engine.

use bytes::Bytes;
use schema_engine::message::{decode, encoded};
use schema_engine::pulumi::value;
use schema_judge::{Activity, Decision, Standing};
use schema_plugin::locked;
use schema_plugin::pulumi::Call;
use schema_plugin::pulumi::messages::{
    CreateRequest, CreateResponse, DeleteRequest, ReadRequest, ReadResponse, UpdateRequest,
    UpdateResponse,
};
use schema_plugin::wire::{Fault, replaced};

use super::diff::{Change, Edits};
use super::exchange::Exchange;
use super::guard::waiting;
use super::past::{Past, Sent};

impl Exchange<'_> {
    pub(super) async fn create(&self) -> Result<Bytes, Fault> {
        let CreateRequest { inputs, preview, .. } = decode(&self.request)?;
        let Some(ledger) = self.ledger().filter(|_| !preview) else {
            return self.process.call(Call::Create, self.request.clone()).await;
        };
        let inputs = value::read(&inputs)?;
        let _turn = ledger.wait_for(Activity::Writing).await;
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
        let UpdateRequest { id, old_outputs, old_inputs, inputs, preview, .. } =
            decode(&self.request)?;
        let ledger = self.ledger().filter(|_| !preview);
        if ledger.is_none() && !self.rules.table.has_diff_rules() {
            return self.process.call(Call::Update, self.request.clone()).await;
        }
        let change =
            Change { past: self.past(&id, old_outputs, old_inputs)?, inputs: Sent::read(inputs)? };
        if locked(&self.process.stale).remove(&self.urn) {
            return self.store_upgraded_outputs(&id, &change.past, preview).await;
        }
        let mut sides = self.upgraded_sides(&change);
        let mut unmarked = self.moved(&change.past);
        // What the program has written is marked as it says.
        unmarked.retain(|name| !sides.inputs.contains_key(name));
        let is_trusted = !locked(&self.process.distrusted).contains(&self.urn);
        if let Some(respelled) =
            self.respelled(&change.past.upgraded, &sides.inputs).filter(|_| is_trusted)
        {
            sides = respelled.sides;
            unmarked.extend(respelled.carried_over);
        }
        let Edits { old_outputs, old_inputs, inputs } = self.edits(&change, &sides)?;
        let request = replaced(
            &self.request,
            &UpdateRequest { old_outputs, old_inputs, inputs, ..UpdateRequest::default() },
        )?;

        let _turn = match &ledger {
            Some(ledger) => Some(ledger.wait_for(Activity::Writing).await),
            None => None,
        };
        let response = self.process.call(Call::Update, request).await?;
        let Ok(outputs) =
            decode(&response).and_then(|UpdateResponse { outputs }| Sent::read(outputs))
        else {
            return Ok(response);
        };
        if let Some(ledger) = &ledger {
            self.note(
                ledger,
                self.record(&id, &outputs.members, &change.inputs.members, Standing::Written),
            );
        }
        let mut marked = outputs.members.clone();
        self.conceal(&mut marked, &unmarked);
        Ok(outputs
            .edit(&marked)
            .and_then(|outputs| replaced(&response, &UpdateResponse { outputs }))
            .unwrap_or(response))
    }

    /// An update that changes nothing in the service. The provider only reads, so that its own
    /// upgraders run too.
    async fn store_upgraded_outputs(
        &self,
        id: &str,
        past: &Past,
        preview: bool,
    ) -> Result<Bytes, Fault> {
        let mut outputs = self.outputs_for(past, &past.upgraded.state);
        if !preview {
            let old_inputs = self.old_inputs_for(past, past.upgraded.inputs.as_ref());
            let request = ReadRequest {
                id: id.to_owned(),
                urn: self.urn.clone(),
                old_outputs: past.outputs.with(&outputs)?,
                old_inputs: past.inputs.with(&old_inputs)?,
                ..ReadRequest::default()
            };
            let response: ReadResponse =
                decode(&self.process.call(Call::Read, encoded(&request)).await?)?;
            if response.id.is_empty() {
                return Err(Fault::Proxy(
                    "its state has to be upgraded, but the object is gone: run `refresh`".into(),
                ));
            }
            outputs = value::read(&response.outputs)?;
        }
        self.conceal(&mut outputs, &self.moved(past));
        Ok(encoded(&UpdateResponse { outputs: past.outputs.with(&outputs)? }))
    }

    pub(super) async fn read(&self) -> Result<Bytes, Fault> {
        let ReadRequest { id, old_outputs, old_inputs, .. } = decode(&self.request)?;
        if !self.rules.table.has_diff_rules() {
            return self.process.call(Call::Read, self.request.clone()).await;
        }
        let past = self.past(&id, old_outputs, old_inputs)?;
        let (old_outputs, old_inputs) = self.upgraded(&past)?;
        let request = replaced(
            &self.request,
            &ReadRequest { old_outputs, old_inputs, ..ReadRequest::default() },
        )?;
        let response = self.process.call(Call::Read, request).await?;

        let ReadResponse { outputs, inputs, .. } = decode(&response)?;
        let outputs = Sent::read(outputs)?;
        let inputs = Sent::read(inputs)?;
        let mut new_outputs = outputs.members.clone();
        let mut new_inputs = inputs.members.clone();
        // An import has no old inputs, and an object that is gone no new ones.
        if !past.inputs.members.is_empty() && !new_inputs.is_empty() {
            let before = self.rules.for_table(&new_inputs);
            let mut after = self.rules.for_table(&new_inputs);
            self.restore_written(&past.upgraded, &mut after);
            new_inputs = self.merged(&new_inputs, &before, &after);
        }
        let moved = self.moved(&past);
        [&mut new_outputs, &mut new_inputs].into_iter().for_each(|side| self.conceal(side, &moved));
        replaced(
            &response,
            &ReadResponse {
                outputs: outputs.edit(&new_outputs)?,
                inputs: inputs.edit(&new_inputs)?,
                ..ReadResponse::default()
            },
        )
    }

    pub(super) async fn delete(&self) -> Result<Bytes, Fault> {
        let ledger = self.ledger();
        if ledger.is_none() && self.rules.table.all_upgrades().is_empty() {
            return self.process.call(Call::Delete, self.request.clone()).await;
        }
        let DeleteRequest { id, old_outputs, old_inputs, .. } = decode(&self.request)?;
        let past = self.past(&id, old_outputs, old_inputs)?;
        let (old_outputs, old_inputs) = self.upgraded(&past)?;
        let request = replaced(
            &self.request,
            &DeleteRequest { old_outputs, old_inputs, ..DeleteRequest::default() },
        )?;
        let Some(ledger) = ledger else { return self.process.call(Call::Delete, request).await };

        let _turn = ledger.wait_for(Activity::Deleting).await;
        let doomed =
            self.record(&id, &past.outputs.members, &past.inputs.members, Standing::Doomed);
        match self.judge(&ledger, &doomed).await? {
            Decision::Run => self.process.call(Call::Delete, request).await,
            Decision::Stop(finding) => Err(waiting(finding)),
            Decision::Skip(heir) => {
                let other = heir.filter(|heir| *heir != self.urn);
                let holder =
                    other.map_or("its newer record".to_owned(), |heir| format!("`{heir}`"));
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
