//! One call about a resource whose type has a table, and what it knows of its plugin's process.

use std::collections::HashSet;
use std::sync::{Arc, Mutex};

use bytes::Bytes;
use schema_judge::Checks;
use schema_plugin::connection::Connection;
use schema_plugin::locked;
use schema_plugin::pulumi::Call;
use schema_plugin::pulumi::engine::Engine;
use schema_plugin::wire::Fault;
use schema_runtime::document::pulumi::Urn;
use schema_runtime::{Desired, Map, Occasion, Prepared, Value};

use super::holders::Update;
use super::session::Session;
use super::tables::{Tables, TypeRules};
use crate::messages::say;

pub(super) struct Process {
    pub(super) session: Arc<Session>,
    pub(super) update: Update,
    pub(super) engine: Engine,
    pub(super) plugin: Connection,
    pub(super) settings: Mutex<Map>,
    /// If not, the engine strips the marks from what it sends, and puts them back by name.
    pub(super) accepts_secrets: Mutex<Option<bool>>,
    pub(super) checks: Checks,
    /// The URNs for which a respelling only made the provider's diff worse.
    pub(super) distrusted: Mutex<HashSet<String>>,
    /// The URNs whose update has only to store their upgraded outputs.
    pub(super) stale: Mutex<HashSet<String>>,
}

impl Process {
    pub(super) async fn call(&self, call: Call, request: Bytes) -> Result<Bytes, Fault> {
        self.plugin.call(call.path(), request).await
    }

    pub(super) async fn warn(&self, urn: &str, text: &str) {
        if !self.engine.warn(urn, &format!("schema-proxy: {text}")).await {
            say("warning", text);
        }
    }

    pub(super) async fn warn_once(&self, text: &str) {
        if self.session.is_new(text) {
            self.warn("", text).await;
        }
    }
}

pub(super) struct Exchange<'e> {
    pub(super) process: &'e Process,
    pub(super) tables: &'static Tables,
    pub(super) rules: &'static TypeRules,
    pub(super) urn: String,
    pub(super) request: Bytes,
}

impl<'e> Exchange<'e> {
    pub(super) fn new(
        process: &'e Process,
        tables: &'static Tables,
        rules: &'static TypeRules,
        urn: String,
        request: Bytes,
    ) -> Self {
        Exchange { process, tables, rules, urn, request }
    }

    pub(super) fn token(&self) -> &str {
        Urn::parse(&self.urn).map_or("", |urn| urn.type_name)
    }

    /// In the table's names.
    pub(super) fn scope(&self) -> Map {
        self.tables.settings(&locked(&self.process.settings))
    }

    /// This resource with these `inputs`, which have the table's names.
    pub(super) fn desired(&self, inputs: Map) -> Desired {
        let mut desired = Desired::new(
            self.rules.table.name(),
            Urn::parse(&self.urn).map_or("", |urn| urn.name),
            inputs,
        );
        desired.scope = self.scope();
        desired
    }

    pub(super) fn prepared(&self, inputs: Map, occasion: Occasion<'_>) -> Prepared {
        self.rules.table.prepare_recorded(self.desired(inputs), occasion)
    }

    pub(super) fn accepts_secrets(&self) -> bool {
        *locked(&self.process.accepts_secrets) == Some(true)
    }

    /// The runtime marks each sensitive field, and not every provider can read a mark.
    pub(super) fn as_accepted(&self, value: &Value) -> Value {
        if self.accepts_secrets() { value.clone() } else { value.without_marks() }
    }

    /// Pulumi's `original`, with each member anew that the table sees as changed from `before` to
    /// `after`.
    pub(super) fn merged(&self, original: &Map, before: &Map, after: &Map) -> Map {
        let plain =
            |side: &Map, name: &str| side.get(name).map(Value::without_marks).unwrap_or_default();
        let has_changed = |name: &str| plain(before, name) != plain(after, name);
        let mut result = original.clone();
        result
            .retain(|name, _| !has_changed(&self.rules.table_path(name)) || name.starts_with("__"));
        let changed = after.iter().filter(|(name, value)| has_changed(name) && !value.is_null());
        result.extend(self.rules.for_pulumi(
            changed.map(|(name, value)| (name.clone(), self.as_accepted(value))).collect(),
        ));
        result
    }
}
