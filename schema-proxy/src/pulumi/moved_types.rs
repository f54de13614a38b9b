//! Records of a type that the running release no longer has. The engine still reads, diffs and
//! deletes them under that type, which the plugin would refuse.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Mutex;

use bytes::Bytes;
use schema_engine::message::malformed;
use schema_plugin::connection::Connection;
use schema_plugin::locked;
use schema_plugin::pulumi::messages::{GetSchemaRequest, with_type};
use schema_plugin::pulumi::{Call, plugin};
use schema_plugin::wire::Fault;
use schema_runtime::document::pulumi::Urn;
use serde::Deserialize;
use serde::de::IgnoredAny;
use tokio::sync::OnceCell;

use super::tables::Tables;

/// What one process has found out so far.
#[derive(Default)]
pub(super) struct MovedTypes {
    heirs: Mutex<HashMap<String, Vec<&'static str>>>,
    /// The plugin's own types. The tables may be of another release, or of a part of this one.
    live: OnceCell<BTreeSet<String>>,
}

/// A request under the type that has taken the place of its own.
pub(super) struct Retyped {
    pub(super) token: &'static str,
    pub(super) request: Bytes,
}

#[derive(Deserialize)]
struct Package {
    #[serde(default)]
    resources: BTreeMap<String, IgnoredAny>,
}

impl MovedTypes {
    /// A program that still asks for the old type is not helped, since its inputs may be old too.
    pub(super) async fn retyped(
        &self,
        call: Call,
        urn: &str,
        request: &Bytes,
        tables: &'static Tables,
        plugin: &Connection,
    ) -> Result<Option<Retyped>, Fault> {
        let is_about_a_record = matches!(call, Call::Read | Call::Diff | Call::Delete);
        let Some(parts) = Urn::parse(urn).filter(|_| is_about_a_record) else { return Ok(None) };
        let old = parts.type_name;
        let heirs =
            locked(&self.heirs).entry(old.to_owned()).or_insert_with(|| tables.heirs(old)).clone();
        if heirs.is_empty() {
            return Ok(None);
        }
        let live = self.live.get_or_try_init(|| types_of(plugin)).await?;
        let heir = heirs.into_iter().find(|heir| live.contains(*heir));
        let Some(token) = heir.filter(|_| !live.contains(old)) else { return Ok(None) };

        let end = format!("{old}::{}", parts.name);
        let start = urn.strip_suffix(&end).unwrap_or_default();
        let request = with_type(call, request, &format!("{start}{token}::{}", parts.name), token)?;
        Ok(Some(Retyped { token, request }))
    }
}

async fn types_of(plugin: &Connection) -> Result<BTreeSet<String>, Fault> {
    let schema = plugin::schema(plugin, GetSchemaRequest::default()).await?;
    let package: Package = serde_json::from_str(&schema).map_err(malformed)?;
    Ok(package.resources.into_keys().collect())
}
