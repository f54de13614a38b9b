//! `Create`, `Read`, `Update` and `Delete`.

use std::time::Duration;

use bytes::Bytes;
use schema_engine::message::encoded;
use schema_engine::pulumi::value;
use schema_plugin::pulumi::messages::{
    CreateRequest, CreateResponse, DeleteRequest, ReadRequest, ReadResponse, UpdateRequest,
    UpdateResponse,
};
use schema_runtime::table::Phase;
use schema_runtime::{Map, Occasion};

use super::Exchange;
use super::messages::HalfMade;
use super::records::{Inputs, SECRET_ID, is_record};
use crate::failure::Result;
use crate::layout::get;
use crate::operation::{Id, Object, WriteOutcome};

impl Exchange<'_> {
    /// Heeds the program's `customTimeouts`.
    fn limit(&mut self, phase: Phase, seconds: f64) {
        let limit = Duration::try_from_secs_f64(seconds).ok().filter(|limit| !limit.is_zero());
        self.operation.limits.extend(limit.map(|limit| (phase, limit)));
    }

    pub(super) async fn create(&mut self) -> Result<Bytes> {
        let asked: CreateRequest = self.decoded()?;
        self.limit(Phase::Create, asked.timeout);
        let inputs = self.inputs(&asked.inputs)?.values;
        let prepared = self.operation.complete(self.name, &inputs, Occasion::Create);
        if asked.preview {
            let foreseen = self.operation.foresee_create(&prepared);
            return Ok(encoded(&CreateResponse {
                id: String::new(),
                outputs: self.written_outputs(foreseen),
            }));
        }
        let written = self.operation.create(&prepared.inputs).await?;
        let (id, outputs) = self.recorded(written, None, asked.inputs)?;
        Ok(encoded(&CreateResponse { id, outputs }))
    }

    pub(super) async fn update(&mut self) -> Result<Bytes> {
        let asked: UpdateRequest = self.decoded()?;
        self.limit(Phase::Update, asked.timeout);
        let stored = self.stored(&asked.old_outputs, &asked.old_inputs)?;
        self.operation.refuse_another_scope(&stored.state)?;
        let inputs = self.inputs(&asked.inputs)?.values;
        let prepared = self.operation.complete(self.name, &inputs, Occasion::Update(&stored));
        let diff = self.operation.table.diff(&stored, &prepared)?;
        if self.has_stale_outputs && diff.changes.is_empty() && !self.is_unfinished {
            let state = self.operation.reveal(&stored.state);
            return Ok(encoded(&UpdateResponse { outputs: self.written_outputs(state) }));
        }
        if asked.preview {
            let foreseen = self.operation.foresee_update(&stored, &prepared, &diff);
            return Ok(encoded(&UpdateResponse { outputs: self.written_outputs(foreseen) }));
        }
        let next = self.operation.for_update(&stored, &prepared, &diff);
        let written = self.operation.update(&stored, next).await?;
        Ok(encoded(&UpdateResponse {
            outputs: self.recorded(written, Some(asked.id), asked.inputs)?.1,
        }))
    }

    /// The ID and the outputs. The engine insists on an ID, and every later call finds the object
    /// by its state.
    fn recorded(
        &mut self,
        written: WriteOutcome,
        id: Option<String>,
        inputs: Option<Bytes>,
    ) -> Result<(String, Option<Bytes>)> {
        let WriteOutcome { object, error } = written;
        let id = id.unwrap_or_else(|| match object.id {
            Id::Plain(id) => id,
            Id::Secret => format!("{SECRET_ID}{}]", self.name),
            Id::Missing => self.name.to_owned(),
        });
        self.is_unfinished = error.is_some();
        let outputs = self.written_outputs(object.state);
        let Some(error) = error else { return Ok((id, outputs)) };
        self.half_made = Some(HalfMade { id, outputs, reasons: Vec::new(), inputs });
        Err(error)
    }

    pub(super) async fn read(&mut self) -> Result<Bytes> {
        let asked: ReadRequest = self.decoded()?;
        self.limit(Phase::Read, asked.timeout);
        let is_import = self.is_look_up(&asked)?;
        let (found, old_inputs) = if is_import {
            let hints = self.to_table(&value::read(&asked.old_outputs)?);
            (self.operation.import(&asked.id, hints).await?, None)
        } else {
            let stored = self.stored(&asked.old_outputs, &asked.old_inputs)?;
            (self.operation.read(&stored.state).await?, stored.inputs)
        };
        let Some(Object { state, .. }) = found else { return Ok(Bytes::new()) };
        let mut as_found = state.clone();
        self.operation.table.keep_inputs(&mut as_found);
        let values = match old_inputs {
            Some(old) => self.with_drift(old, &state, &as_found)?,
            None if is_import => as_found,
            None => Map::new(),
        };
        let generated = self.inputs(&asked.old_inputs)?.generated;
        let inputs = self.written_inputs(Inputs { values, generated });
        Ok(encoded(&ReadResponse { id: asked.id, outputs: self.written_outputs(state), inputs }))
    }

    /// Whether the object is to be found by its ID. A program's `get` may give a part of the
    /// state, which the engine then sends as the inputs too.
    fn is_look_up(&self, asked: &ReadRequest) -> Result<bool> {
        let given = value::read(&asked.old_outputs)?;
        let is_by_program = !is_record(&given)
            && !asked.id.starts_with(SECRET_ID)
            && (asked.old_inputs.is_none() || value::read(&asked.old_inputs)? == given);
        let values = self.to_table(&given);
        let keys = self.operation.table.id_keys();
        let mut needed = self.operation.layout.members.iter().filter(|member| {
            member.is_required() && !member.field.is_write_only() || keys.contains(&member.name())
        });
        let is_partial = needed.any(|member| get(&values, member.name()).is_null());
        Ok(given.is_empty() || is_by_program && is_partial)
    }

    /// The stored inputs follow a real change, since `ignoreChanges` takes its values from them.
    /// Those of a field with rules stay, which must know what the user last wrote.
    fn with_drift(&mut self, mut inputs: Map, state: &Map, as_found: &Map) -> Result<Map> {
        let table = self.operation.table;
        let now = self.operation.current(state.clone(), Some(inputs.clone()))?;
        let prepared = self.operation.complete(self.name, &inputs, Occasion::Update(&now));
        for change in table.compare(&now, &prepared)?.changes {
            let Some(field) = table.block().field(change.location.top_field()) else { continue };
            if table
                .fields_within(field)
                .iter()
                .all(|each| each.all_rules().is_empty() && !each.is_write_only())
            {
                inputs.insert(field.name().to_owned(), get(as_found, field.name()).clone());
            }
        }
        Ok(inputs)
    }

    pub(super) async fn delete(&mut self) -> Result<Bytes> {
        let asked: DeleteRequest = self.decoded()?;
        self.limit(Phase::Delete, asked.timeout);
        let stored = self.stored(&asked.old_outputs, &asked.old_inputs)?;
        self.operation.id = Some(asked.id);
        self.operation.delete(&stored).await?;
        Ok(Bytes::new())
    }
}
