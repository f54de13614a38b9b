//! `GetSchema`: a field that a rule names is no longer required, or YAML would refuse the program
//! before any check.

use std::collections::BTreeMap;

use bytes::Bytes;
use schema_engine::message::{decode, malformed};
use schema_plugin::pulumi::messages::GetSchemaResponse;
use schema_plugin::wire::{Fault, replaced};
use serde_json::value::{RawValue, to_raw_value};

use super::tables::Tables;

/// Each member is left as text, since a cloud's schema has tens of megabytes.
type Members<'t> = BTreeMap<String, &'t RawValue>;

pub(super) fn loosened(response: Bytes, tables: &'static Tables) -> Result<Bytes, Fault> {
    let mut named = BTreeMap::new();
    for token in tables.tokens_with_autonames() {
        if let Some(rules) = tables.rules(token) {
            named.insert(
                token,
                rules.table.autonames().map(|field| rules.pulumi_path(field.name())).collect(),
            );
        }
    }
    if named.is_empty() {
        return Ok(response);
    }
    let schema = with_optional(&decode::<GetSchemaResponse>(&response)?.schema, &named)
        .map_err(malformed)?;
    replaced(&response, &GetSchemaResponse { schema })
}

fn with_optional(schema: &str, named: &BTreeMap<&str, Vec<String>>) -> serde_json::Result<String> {
    let mut package: Members<'_> = serde_json::from_str(schema)?;
    let Some(resources) = package.get("resources") else { return Ok(schema.to_owned()) };
    let mut resources: Members<'_> = serde_json::from_str(resources.get())?;
    let mut loosened = Vec::new();
    for (token, names) in named {
        let Some(resource) = resources.get(*token) else { continue };
        let mut resource: Members<'_> = serde_json::from_str(resource.get())?;
        let Some(required) = resource.get("requiredInputs") else { continue };
        let mut required: Vec<String> = serde_json::from_str(required.get())?;
        required.retain(|name| !names.contains(name));
        let required = to_raw_value(&required)?;
        resource.insert("requiredInputs".into(), &required);
        loosened.push((token.to_string(), to_raw_value(&resource)?));
    }
    resources.extend(loosened.iter().map(|(token, resource)| (token.clone(), &**resource)));
    let resources = to_raw_value(&resources)?;
    package.insert("resources".into(), &resources);
    serde_json::to_string(&package)
}
