//! What the engine stores: inputs, which list the generated names, and outputs, which hold the schema's version.

use bytes::Bytes;
use schema_plugin::pulumi::value;
use schema_runtime::internal::{PULUMI_DEFAULTS, bridged_schema_version};
use schema_runtime::{Map, Stored, Upgraded, Value};

use super::{Exchange, names};
use crate::failure::Result;

/// Where a bridged provider keeps the version, so `plan` and `audit` find it too.
const META: &str = "__meta";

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
        outputs.remove(META);
        let mut stored = Stored::new(self.operation.table.name(), "", names::to_table(layout, outputs));
        (stored.schema_version, stored.inputs) =
            (version, Some(self.inputs(inputs)?.values).filter(|all| !all.is_empty()));
        let mut upgraded = self.operation.upgrade(stored)?;
        // A block that a step has renamed is known only now.
        for side in [&mut upgraded.state].into_iter().chain(&mut upgraded.inputs) {
            *side = names::to_table(layout, std::mem::take(side));
            self.operation.reveal(side);
        }
        Ok(upgraded)
    }

    pub(super) fn written_outputs(&mut self, state: Map) -> Option<Bytes> {
        let mut properties = names::to_pulumi(self.operation.layout, self.operation.marked(state));
        let version = self.operation.table.version();
        if version > 0 {
            properties.insert(META.into(), format!(r#"{{"schema_version":"{version}"}}"#).into());
        }
        Some(value::write(&properties))
    }
}
