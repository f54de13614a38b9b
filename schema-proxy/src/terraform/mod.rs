//! The tables at work in the calls between engine and provider. What a rule means is the runtime's
//! to say.

mod apply;
mod autoname;
mod plan;
mod private;
mod respell;
mod schema;
mod sides;
mod splice;
mod tables;
mod upgrade;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};

#[cfg(feature = "cli")]
pub(crate) use apply::skipped_delete;
use bytes::Bytes;
use rmpv::Value as Packed;
use schema_engine::message::decode;
use schema_engine::terraform::Protocol;
use schema_engine::terraform::schema::Block;
use schema_engine::terraform::schema::messages::Schemas;
use schema_engine::terraform::value::{members, unpack};
use schema_judge::Ledger;
use schema_plugin::locked;
use schema_plugin::relay::Handler;
use schema_plugin::upstream::Upstream;
use schema_plugin::wire::messages::{ConfigureRequest, Subject, ValidateRequest};
use schema_plugin::wire::{Call, Fault};
use schema_runtime::fit::Fitted;
use schema_runtime::{Desired, Map, Occasion, Prepared, Provider, Resource, Stored, Upgraded};
pub(crate) use tables::Tables;

/// The rules in front of one configuration of a provider.
pub(crate) struct Rules {
    tables: Arc<Tables>,
    has_any: OnceLock<bool>,
    config: OnceLock<Packed>,
    settings: OnceLock<Map>,
    /// What the engine has last said that it can do, for the calls that the proxy makes in its
    /// name.
    client_capabilities: Mutex<Bytes>,
    /// By type. `None` where the plan is known, and says which deletes to skip.
    ledgers: Option<Mutex<HashMap<&'static str, Arc<Ledger>>>>,
}

/// One call about a resource type that has rules.
struct Exchange<'e> {
    upstream: &'e Upstream,
    provider: &'static Provider<'static>,
    fitted: &'static Fitted,
    settings: &'e Map,
    /// What has been written of this type, if its deletes are held against that.
    ledger: Option<Arc<Ledger>>,
    client_capabilities: Bytes,
    request: Bytes,
}

impl Rules {
    pub(crate) fn new(tables: Arc<Tables>) -> Self {
        Rules {
            tables,
            has_any: OnceLock::new(),
            config: OnceLock::new(),
            settings: OnceLock::new(),
            client_capabilities: Mutex::default(),
            ledgers: Some(Mutex::default()),
        }
    }

    #[cfg(feature = "cli")]
    pub(crate) fn without_guard(self) -> Self {
        Rules { ledgers: None, ..self }
    }

    fn client_capabilities(&self) -> MutexGuard<'_, Bytes> {
        locked(&self.client_capabilities)
    }

    fn ledger(&self, fitted: &'static Fitted) -> Option<Arc<Ledger>> {
        let ledgers = self.ledgers.as_ref().filter(|_| fitted.table.guards_deletes())?;
        Some(locked(ledgers).entry(fitted.table.name()).or_default().clone())
    }

    fn settings(&self, schemas: &Schemas, protocol: Protocol) -> Result<&Map, Fault> {
        static NONE: Map = Map::new();
        let Some((config, schema)) = self.config.get().zip(schemas.provider.as_ref()) else {
            return Ok(&NONE);
        };
        if let Some(settings) = self.settings.get() {
            return Ok(settings);
        }
        let block = Block::decode(schema.block.as_ref(), protocol)?.to_table();
        Ok(self.settings.get_or_init(|| members(config, block)))
    }
}

impl Handler for Rules {
    fn wants_calls(&self) -> bool {
        *self.has_any.get_or_init(|| self.tables.catalog.has_rules())
    }

    async fn answer(
        &self,
        upstream: &Upstream,
        call: Call,
        request: Bytes,
    ) -> Result<Bytes, Fault> {
        match call {
            Call::Schema => {
                return self
                    .tables
                    .loosened(upstream.call(call, request).await?, upstream.protocol)
                    .await;
            }
            Call::Configure => {
                let ConfigureRequest { config, client_capabilities, .. } = decode(&request)?;
                let config = unpack(&config)?;
                *self.client_capabilities() = client_capabilities;
                self.config.get_or_init(|| config.unwrap_or(Packed::Nil));
                return upstream.call(call, request).await;
            }
            Call::Validate | Call::Upgrade | Call::Plan | Call::Apply => {}
        }
        let written = self.tables.written(&decode::<Subject>(&request)?.type_name);
        let Some(written) = written.filter(|written| concerns(written.table, call)) else {
            return upstream.call(call, request).await;
        };
        let schemas = self.tables.schemas(upstream).await?;
        let Some(fitted) = self.tables.fitted(written, schemas, upstream.protocol)? else {
            return upstream.call(call, request).await;
        };
        if call == Call::Validate {
            *self.client_capabilities() = decode::<ValidateRequest>(&request)?.client_capabilities;
        }
        let settings = self.settings(schemas, upstream.protocol)?;
        let client_capabilities = self.client_capabilities().clone();
        let exchange = Exchange {
            upstream,
            provider: written.provider,
            fitted,
            settings,
            ledger: self.ledger(fitted),
            client_capabilities,
            request,
        };
        match call {
            Call::Validate => exchange.validate().await,
            Call::Upgrade => exchange.upgrade().await,
            Call::Plan => exchange.plan().await,
            Call::Apply => exchange.apply().await,
            Call::Schema | Call::Configure => upstream.call(call, exchange.request).await,
        }
    }
}

/// Whether one of the table's rules bears on a call. Validation is where those that do not fit are
/// reported.
fn concerns(table: &Resource<'static>, call: Call) -> bool {
    match call {
        Call::Upgrade => !table.all_upgrades().is_empty(),
        Call::Plan => table.has_diff_rules(),
        Call::Schema | Call::Configure | Call::Validate | Call::Apply => {
            table.guards_deletes() || table.has_diff_rules()
        }
    }
}

impl Exchange<'_> {
    fn members(&self, object: &Packed) -> Map {
        members(object, self.fitted.table.block())
    }

    /// State that the provider has upgraded already. The rules run on it again to learn where it
    /// holds digests.
    fn stored(&self, state: &Packed) -> Option<Upgraded> {
        let table = &self.fitted.table;
        let mut stored = Stored::new(table.name(), "", self.members(state));
        stored.schema_version = table.version();
        stored.scope = self.settings.clone();
        Some(table.upgrade(&stored).ok()?.with_digests_of(table))
    }

    fn prepared(&self, config: &Packed, stem: &str, occasion: Occasion<'_>) -> Prepared {
        let mut desired = Desired::new(self.fitted.table.name(), stem, self.members(config));
        desired.scope = self.settings.clone();
        self.fitted.table.prepare_recorded(desired, occasion)
    }
}
