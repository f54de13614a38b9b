//! The provider's own settings.

use bytes::Bytes;
use schema_engine::message::{decode, encoded};
use schema_engine::pulumi::{ENGINE_SETTINGS, value};
use schema_plugin::pulumi::messages::{
    CheckRequest, CheckResponse, ConfigureRequest, ConfigureResponse,
};
use schema_runtime::Map;

use super::{Plugin, names};
use crate::failure::Result;
use crate::host::Host;

/// Gives them back as they came, with the sensitive ones marked.
pub(super) async fn check(plugin: &Plugin, request: &Bytes) -> Result<Bytes> {
    let host = &*plugin.host;
    let asked: CheckRequest = decode(request)?;
    let mut properties = value::read(&asked.inputs)?;
    let warnings = host.check_settings(read(host, properties.clone()))?;
    plugin.warn(&asked.urn, &host.settings_layout, warnings).await;
    for member in host.settings_layout.members.iter().filter(|member| member.holds_secret()) {
        for name in [member.camel_name.as_str(), member.name()] {
            properties
                .entry(name.into())
                .and_modify(|value| *value = std::mem::take(value).into_secret());
        }
    }
    Ok(encoded(&CheckResponse { inputs: Some(value::write(&properties)), failures: Vec::new() }))
}

pub(super) async fn configure(host: &Host, request: &Bytes) -> Result<Bytes> {
    let properties = value::read(&decode::<ConfigureRequest>(request)?.settings)?;
    host.configure(read(host, properties)).await?;
    Ok(encoded(&ConfigureResponse {
        accept_secrets: true,
        supports_preview: true,
        supports_autonaming: true,
    }))
}

fn read(host: &Host, mut properties: Map) -> Map {
    let is_engines = |name: &str| ENGINE_SETTINGS.contains(&name) || name.starts_with("__");
    properties.retain(|name, value| !is_engines(name) && !value.is_null());
    let layout = &host.settings_layout;
    layout.without_unset(names::fields(layout).settings_to_terraform(&properties))
}
