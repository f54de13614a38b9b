//! What the engine has stored of a resource, upgraded. The engine may keep the old outputs, so each
//! call that has them upgrades them again.

use bytes::Bytes;
use schema_engine::message::Malformed;
use schema_engine::pulumi::bridge::{RAW_STATE_DELTA, raw_state_delta};
use schema_engine::pulumi::value;
use schema_plugin::wire::Fault;
use schema_runtime::document::pulumi::bridged_schema_version;
use schema_runtime::upgrade::are_outputs_stale;
use schema_runtime::{Map, Stored, Upgraded, Value};

use super::exchange::Exchange;

pub(super) struct Past {
    /// As they came.
    pub(super) outputs: Sent,
    pub(super) inputs: Sent,
    /// In the table's names, before any upgrade.
    pub(super) stored: Stored,
    pub(super) upgraded: Upgraded,
}

/// Some properties of a request.
pub(super) struct Sent {
    bytes: Option<Bytes>,
    pub(super) members: Map,
}

impl Sent {
    pub(super) fn read(bytes: Option<Bytes>) -> Result<Sent, Malformed> {
        Ok(Sent { members: value::read(&bytes)?, bytes })
    }

    /// The bytes of these properties, once they are as `wanted`.
    pub(super) fn with(&self, wanted: &Map) -> Result<Option<Bytes>, Fault> {
        Ok(self.edit(wanted)?.or_else(|| self.bytes.clone()))
    }

    /// What to put in their place, unless they stay.
    pub(super) fn edit(&self, wanted: &Map) -> Result<Option<Bytes>, Fault> {
        if self.members == *wanted { Ok(None) } else { Ok(value::rewrite(&self.bytes, wanted)?) }
    }
}

impl Exchange<'_> {
    /// The outputs in the table's names, with the ID.
    pub(super) fn state(&self, id: &str, outputs: &Map) -> Map {
        let mut state = self
            .rules
            .translation
            .map_or_else(|| outputs.clone(), |fields| fields.stored_state(outputs));
        if !id.is_empty() {
            state.entry("id".into()).or_insert_with(|| id.into());
        }
        state
    }

    /// A step that refuses fails the call, and the state stays as it was.
    pub(super) fn past(
        &self,
        id: &str,
        outputs: Option<Bytes>,
        inputs: Option<Bytes>,
    ) -> Result<Past, Fault> {
        let outputs = Sent::read(outputs)?;
        let inputs = Sent::read(inputs)?;
        let mut stored = Stored::new(self.rules.table.name(), "", self.state(id, &outputs.members));
        stored.inputs = inputs.bytes.is_some().then(|| self.rules.for_table(&inputs.members));
        stored.schema_version = bridged_schema_version(&outputs.members);
        stored.scope = self.scope();
        // An import and a first check have no state, and a guard such as `missing` would hold of
        // none.
        let table = if outputs.members.is_empty() {
            self.rules.table.upgrades(&[])
        } else {
            self.rules.table
        };
        let upgraded = table
            .upgrade(&stored)
            .map_err(|error| Fault::Proxy(format!("cannot upgrade the stored state: {error}")))?;
        Ok(Past { outputs, inputs, stored, upgraded: upgraded.with_digests_of(&table) })
    }

    /// What a provider is to get as outputs, for this `state` in the table's names.
    pub(super) fn outputs_for(&self, past: &Past, state: &Map) -> Map {
        let original = &past.outputs.members;
        let before = &past.stored.values;
        let plain = |side: &Map| Value::Map(side.clone()).without_marks();
        if plain(before) == plain(state) {
            return original.clone();
        }
        let Some(fields) = self.rules.translation else {
            // The bridge would go by a delta, and not by the outputs.
            let mut outputs = self.merged(original, before, state);
            outputs.remove(RAW_STATE_DELTA);
            return outputs;
        };
        // Any member may have the name or the shape of the release that wrote it.
        let state: Map =
            state.iter().map(|(name, value)| (name.clone(), self.as_accepted(value))).collect();
        let mut outputs = fields.to_pulumi(&state);
        if let Some(id) = original.get("id") {
            outputs.entry("id".into()).or_insert_with(|| id.clone());
        }
        if original.contains_key(RAW_STATE_DELTA) {
            outputs.insert(RAW_STATE_DELTA.into(), raw_state_delta(&state));
        }
        outputs
    }

    /// Whether a reference to the record would miss what the upgrades have made of it.
    pub(super) fn has_stale_outputs(&self, past: &Past) -> bool {
        let mut upgraded = self.outputs_for(past, &past.upgraded.state);
        // The engine has the ID apart from the outputs.
        upgraded.remove("id");
        are_outputs_stale(&past.outputs.members, &upgraded)
    }

    /// The same as [`Exchange::outputs_for`], for the stored inputs.
    pub(super) fn old_inputs_for(&self, past: &Past, inputs: Option<&Map>) -> Map {
        match past.stored.inputs.as_ref().zip(inputs) {
            Some((before, after)) => self.merged(&past.inputs.members, before, after),
            None => past.inputs.members.clone(),
        }
    }

    /// The edits to a request's outputs and old inputs that the upgrades call for.
    pub(super) fn upgraded(&self, past: &Past) -> Result<(Option<Bytes>, Option<Bytes>), Fault> {
        let outputs = past.outputs.edit(&self.outputs_for(past, &past.upgraded.state))?;
        Ok((outputs, past.inputs.edit(&self.old_inputs_for(past, past.upgraded.inputs.as_ref()))?))
    }
}
