//! The provider's own settings.

use bytes::Bytes;
use schema_plugin::pulumi::messages::{CheckRequest, CheckResponse, ConfigureRequest, ConfigureResponse};
use schema_plugin::pulumi::value;
use schema_plugin::wire::{decode, encoded};
use schema_runtime::internal::{decode_pulumi, parse_literal};
use schema_runtime::table::Type;
use schema_runtime::{Map, Value};

use super::names;
use crate::failure::Result;
use crate::host::Host;

/// What the engine adds to them.
const ENGINES_OWN: [&str; 2] = ["version", "pluginDownloadURL"];

/// Gives them back as they came, with the sensitive ones marked.
pub(super) fn check(host: &Host, request: &Bytes) -> Result<Bytes> {
    let mut properties = value::read(&decode::<CheckRequest>(request)?.inputs)?;
    host.check_settings(read(host, properties.clone()))?;
    for member in host.settings_layout.members.iter().filter(|member| member.field.is_sensitive()) {
        for name in [member.camel_name.as_str(), member.name()] {
            properties.entry(name.into()).and_modify(|value| *value = std::mem::take(value).into_secret());
        }
    }
    Ok(encoded(&CheckResponse { inputs: Some(value::write(&properties)), failures: Vec::new() }))
}

pub(super) async fn configure(host: &Host, request: &Bytes) -> Result<Bytes> {
    let properties = value::read(&decode::<ConfigureRequest>(request)?.settings)?;
    host.configure(read(host, properties)).await?;
    Ok(encoded(&ConfigureResponse { accept_secrets: true, supports_preview: true, supports_autonaming: true }))
}

fn read(host: &Host, mut properties: Map) -> Map {
    properties.retain(|name, _| !ENGINES_OWN.contains(&name.as_str()) && !name.starts_with("__"));
    let mut values = names::to_table(&host.settings_layout, properties);
    // A stack's configuration and the SDKs give what is no string as its JSON text.
    for member in host.settings_layout.members.iter().filter(|member| member.field.ty() != Type::String) {
        let Some(value) = values.get_mut(member.name()) else { continue };
        let parsed: Option<Value> = value.as_str().and_then(|json| decode_pulumi(parse_literal(json).ok()?).ok());
        if let Some(parsed) = parsed {
            *value = if value.is_secret() { parsed.into_secret() } else { parsed };
        }
    }
    values
}
