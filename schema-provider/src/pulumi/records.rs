//! What the engine stores: inputs, which list the generated names, and outputs, which hold the schema's version.

use bytes::Bytes;
use schema_plugin::pulumi::value;
use schema_runtime::internal::{PULUMI_DEFAULTS, are_outputs_stale, bridged_schema_version, parse_literal};
use schema_runtime::{Map, Stored, Upgraded, Value};

use super::{Exchange, names};
use crate::failure::Result;

/// Where a bridged provider keeps the version, so `plan` and `audit` find it too.
const META: &str = "__meta";
/// In [`META`]. The engine does not say why it asks for an update that changes nothing.
const UNFINISHED: &str = "unfinished";
/// How the ID of an object starts whose own is secret. An ID cannot be marked.
pub(super) const SECRET_ID: &str = "[secret ID of ";

/// Inputs in the table's names.
pub(super) struct Inputs {
    pub(super) values: Map,
    /// The top-level fields whose names the user did not write.
    pub(super) generated: Vec<&'static str>,
}

impl Exchange<'_> {
    pub(super) fn inputs(&mut self, properties: &Option<Bytes>) -> Result<Inputs> {
        let (mut properties, layout) = (value::read(properties)?, self.operation.layout);
        let listed = properties.remove(PULUMI_DEFAULTS).unwrap_or_default();
        let listed = listed.as_list().unwrap_or_default();
        let generated = layout.members.iter().filter(|member| listed.contains(&member.camel_name.as_str().into()));
        let values = names::to_table(layout, properties);
        self.operation.reveal(&values);
        Ok(Inputs { values, generated: generated.map(|member| member.name()).collect() })
    }

    pub(super) fn written_inputs(&mut self, Inputs { values, generated }: Inputs) -> Option<Bytes> {
        let layout = self.operation.layout;
        let mut properties = names::to_pulumi(layout, self.operation.marked(values));
        let listed =
            generated.iter().filter_map(|name| layout.member(name)).map(|member| member.camel_name.as_str().into());
        if !generated.is_empty() {
            properties.insert(PULUMI_DEFAULTS.into(), Value::List(listed.collect()));
        }
        Some(value::write(&properties))
    }

    pub(super) fn stored(&mut self, outputs: &Option<Bytes>, inputs: &Option<Bytes>) -> Result<Upgraded> {
        let (mut outputs, layout) = (value::read(outputs)?, self.operation.layout);
        let version = bridged_schema_version(&outputs);
        let meta = outputs.remove(META).unwrap_or_default();
        self.is_unfinished =
            parse_literal(meta.as_str().unwrap_or("{}")).is_ok_and(|meta| !meta.get(UNFINISHED).is_null());
        let as_stored = outputs.clone();
        let mut stored = Stored::new(self.operation.table.name(), "", names::to_table(layout, outputs));
        (stored.schema_version, stored.inputs) =
            (version, Some(self.inputs(inputs)?.values).filter(|all| !all.is_empty()));
        let mut upgraded = self.operation.upgrade(stored)?;
        // A block that a step has renamed is known only now.
        for side in [&mut upgraded.state].into_iter().chain(&mut upgraded.inputs) {
            *side = names::to_table(layout, std::mem::take(side));
            self.operation.reveal(side);
        }
        let state = self.operation.reveal(&upgraded.state);
        let current = value::read(&Some(value::write(&names::to_pulumi(layout, state))))?;
        self.has_stale_outputs = are_outputs_stale(&as_stored, &current);
        Ok(upgraded)
    }

    pub(super) fn written_outputs(&mut self, state: Map) -> Option<Bytes> {
        let mut properties = names::to_pulumi(self.operation.layout, self.operation.marked(state));
        let version = self.operation.table.version();
        let mark = if self.is_unfinished { format!(r#","{UNFINISHED}":true"#) } else { String::new() };
        if version > 0 || self.is_unfinished {
            properties.insert(META.into(), format!(r#"{{"schema_version":"{version}"{mark}}}"#).into());
        }
        Some(value::write(&properties))
    }
}
