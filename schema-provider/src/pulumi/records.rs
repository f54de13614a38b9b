//! What the engine stores: inputs, which list the generated names, and outputs, which hold the
//! schema's version.

use bytes::Bytes;
use schema_engine::pulumi::value;
use schema_runtime::create::NamePlace;
use schema_runtime::document::pulumi::bridged_schema_version;
use schema_runtime::record::DEFAULTS as PULUMI_DEFAULTS;
use schema_runtime::upgrade::are_outputs_stale;
use schema_runtime::{Location, Map, Stored, Upgraded, Value};

use super::Exchange;
use crate::failure::Result;

/// Where a bridged provider keeps the version, so `plan` and `audit` find it too.
const META: &str = "__meta";
/// In [`META`]. The engine does not say why it asks for an update that changes nothing.
const UNFINISHED: &str = "unfinished";
/// Ties the record to the settings under which it was stored.
const SCOPE: &str = "__scope";
/// How the ID of an object starts whose own is secret. An ID cannot be marked.
pub(super) const SECRET_ID: &str = "[secret ID of ";

/// Whether these outputs have what only a provider writes.
pub(super) fn is_record(outputs: &Map) -> bool {
    outputs.contains_key(META) || outputs.contains_key(SCOPE)
}

/// Inputs in the table's names.
pub(super) struct Inputs {
    pub(super) values: Map,
    /// The names that the user did not write.
    pub(super) generated: Vec<Location>,
}

impl Exchange<'_> {
    pub(super) fn to_table(&self, properties: &Map) -> Map {
        self.operation.layout.without_unset(self.fields.to_terraform(properties))
    }

    fn to_pulumi(&self, values: &Map) -> Map {
        let mut properties =
            self.fields.to_pulumi(&self.operation.layout.without_unset(values.clone()));
        properties.retain(|_, value| !value.is_null());
        properties
    }

    pub(super) fn inputs(&mut self, properties: &Option<Bytes>) -> Result<Inputs> {
        let mut properties = value::read(properties)?;
        let listed = properties.remove(PULUMI_DEFAULTS).unwrap_or_default();
        let listed = listed.as_list().unwrap_or_default();
        let values = self.to_table(&properties);
        let mut generated = Vec::new();
        for NamePlace { location, .. } in self.operation.table.name_places(&values) {
            if listed.contains(&self.as_listed(&location)) {
                generated.push(location);
            }
        }
        self.operation.reveal(&values);
        Ok(Inputs { values, generated })
    }

    fn as_listed(&self, name: &Location) -> Value {
        self.fields.pulumi_location(name).0.to_string().into()
    }

    pub(super) fn written_inputs(&mut self, Inputs { values, generated }: Inputs) -> Option<Bytes> {
        let values = self.operation.marked(values);
        let mut properties = self.to_pulumi(&values);
        let listed = generated.iter().map(|name| self.as_listed(name));
        if !generated.is_empty() {
            properties.insert(PULUMI_DEFAULTS.into(), Value::List(listed.collect()));
        }
        Some(value::write(&properties))
    }

    pub(super) fn stored(
        &mut self,
        outputs: &Option<Bytes>,
        inputs: &Option<Bytes>,
    ) -> Result<Upgraded> {
        let mut outputs = value::read(outputs)?;
        let version = bridged_schema_version(&outputs);
        let meta = outputs.remove(META).unwrap_or_default();
        self.is_unfinished = Value::from_literal_json(meta.as_str().unwrap_or("{}"))
            .is_ok_and(|meta| !meta.get(UNFINISHED).is_null());
        let scope = outputs.remove(SCOPE).unwrap_or_default();
        self.operation.stored_scope = scope.as_str().map(str::to_owned);
        let as_stored = outputs.clone();
        let mut stored = Stored::new(self.operation.table.name(), "", self.to_table(&outputs));
        stored.schema_version = version;
        stored.inputs = Some(self.inputs(inputs)?.values).filter(|all| !all.is_empty());
        let mut upgraded = self.operation.upgrade(stored)?;
        // A block that a step has renamed is known only now.
        for side in [&mut upgraded.state].into_iter().chain(&mut upgraded.inputs) {
            *side = self.to_table(side);
            self.operation.reveal(side);
        }
        let state = self.operation.reveal(&upgraded.state);
        let current = value::read(&Some(value::write(&self.to_pulumi(&state))))?;
        let digest = self.operation.scope_digest(&state);
        let has_stale_scope = digest.as_str().is_some_and(|digest| scope.as_str() != Some(digest));
        self.has_stale_outputs = has_stale_scope || are_outputs_stale(&as_stored, &current);
        Ok(upgraded)
    }

    pub(super) fn written_outputs(&mut self, state: Map) -> Option<Bytes> {
        let state = self.operation.marked(state);
        let mut properties = self.to_pulumi(&state);
        let digest = self.operation.scope_digest(&state);
        if digest.as_str().is_some() {
            properties.insert(SCOPE.into(), digest);
        }
        let version = self.operation.table.version();
        let mark =
            if self.is_unfinished { format!(r#","{UNFINISHED}":true"#) } else { String::new() };
        if version > 0 || self.is_unfinished {
            properties
                .insert(META.into(), format!(r#"{{"schema_version":"{version}"{mark}}}"#).into());
        }
        Some(value::write(&properties))
    }
}
