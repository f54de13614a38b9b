//! Applies what was planned. The configuration gives only the write-only values, since it lacks
//! what `ignore_changes` has kept.

use bytes::Bytes;
use schema_engine::message::encoded;
use schema_engine::terraform::private::with_recollection;
use schema_plugin::wire::edited;
use schema_plugin::wire::messages::{AppliedPrivate, ChangeRequest, GivenPrivate};
use schema_runtime::table::Type;
use schema_runtime::{Map, Occasion, Severity, Value};

use super::messages::AppliedResponse;
use super::{Exchange, Record, extras, value};
use crate::failure::Result;
use crate::layout::{Layout, get};
use crate::operation::{Object, WriteOutcome};
use crate::session::is_known;

impl Exchange<'_> {
    pub(super) async fn apply(&mut self) -> Result<Bytes> {
        let ChangeRequest { prior_state, next_state, config } = self.decoded()?;
        let prior = self.stored_record(&prior_state)?;
        let Some(Record { values: mut planned, mut extras }) = self.record(&next_state)? else {
            return self.delete(prior).await;
        };
        let GivenPrivate { mut private } = self.decoded()?;
        if prior.as_ref().is_some_and(|prior| prior.values == planned && prior.extras != extras) {
            // The service knows nothing of the extras.
            let response = AppliedResponse { new_state: next_state, legacy_type_system: false };
            return Ok(edited(&encoded(&response), &AppliedPrivate { private }));
        }
        self.heed_timeouts(&extras)?;
        let stored = prior.map(|prior| self.operation.current(prior.values, None)).transpose()?;
        let config = self.record(&config)?.unwrap_or_default().values;
        if !is_known(&config) {
            return Err("a value is still unknown".into());
        }
        self.operation.layout.edit(&mut planned, &mut |member, value| {
            if *value == Value::Unknown && (member.is_computed() || member.is_supplied) {
                *value = Value::Null;
            }
        });
        let occasion = stored.as_ref().map_or(Occasion::Create, Occasion::Update);
        add_write_only(self.operation.layout, &config, &mut planned);
        let prepared = self.operation.complete(self.stem, &planned, occasion);
        if let Some(problem) =
            prepared.warnings.iter().find(|problem| problem.severity == Severity::Error)
        {
            return Err(problem.to_string().into());
        }
        let written = match &stored {
            None => self.operation.create(&prepared.inputs).await?,
            Some(stored) => {
                let inputs = self.operation.reveal(&prepared.inputs);
                let next = self.operation.with_outputs(stored, &inputs);
                self.operation.update(stored, next).await?
            }
        };
        let WriteOutcome { object: Object { state, .. }, error } = written;
        if error.is_none() {
            private =
                with_recollection(&private, &self.operation.table.recollection(&config, &state));
        }
        self.error = error;
        // The engine would take what a rule leaves to the service for a fault of the provider's.
        let diff = self
            .operation
            .current(state.clone(), None)
            .ok()
            .and_then(|new| self.operation.table.compare(&new, &prepared).ok());
        let legacy_type_system =
            diff.is_some_and(|diff| diff.changes.is_empty() && !diff.ignored.is_empty());
        if extras::awaits_scope(&extras) {
            extras = self.in_this_scope(&state, extras);
        }
        let new_state = self.packed(&state, &extras);
        let response = AppliedResponse { new_state, legacy_type_system };
        Ok(edited(&encoded(&response), &AppliedPrivate { private }))
    }

    async fn delete(&mut self, prior: Option<Record>) -> Result<Bytes> {
        if let Some(Record { values, extras }) = prior {
            self.heed_timeouts(&extras)?;
            let stored = self.operation.current(values, None)?;
            self.operation.delete(&stored).await?;
        }
        Ok(encoded(&AppliedResponse { new_state: value::nothing(), legacy_type_system: false }))
    }
}

fn add_write_only(layout: &Layout, config: &Map, planned: &mut Map) {
    for member in &layout.members {
        let written = get(config, member.name());
        if member.field.is_write_only() {
            planned.insert(member.name().to_owned(), written.clone());
            continue;
        }
        let (Some(inner), Some(value)) = (&member.inner, planned.get_mut(member.name())) else {
            continue;
        };
        let block = |written: &Value, planned: &mut Value| {
            if let (Value::Map(written), Value::Map(planned)) = (written, planned) {
                add_write_only(inner, written, planned);
            }
        };
        match (member.field.ty(), written, value) {
            (Type::Block(_), written, value) => block(written, value),
            (_, Value::List(written), Value::List(items)) => {
                written.iter().zip(items).for_each(|(written, item)| block(written, item));
            }
            (_, _, Value::Map(entries)) => {
                entries.iter_mut().for_each(|(key, entry)| block(written.get(key), entry))
            }
            _ => {}
        }
    }
}
