//! The tables at work in the calls between engine and provider. What a rule means is the runtime's to say.

mod apply;
mod autoname;
mod book;
mod fit;
mod live;
mod plan;
mod respell;
mod upgrade;
mod verdicts;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};

#[cfg(feature = "cli")]
pub(crate) use apply::without_object;
pub(crate) use book::{Book, has_any_rule};
use bytes::Bytes;
pub(crate) use fit::Fitted;
use rmpv::Value as Packed;
use schema_plugin::guard::Ledger;
pub(crate) use schema_plugin::locked;
use schema_plugin::relay::Handler;
use schema_plugin::upstream::Upstream;
use schema_plugin::wire::messages::{ConfigureRequest, Subject, ValidateRequest};
use schema_plugin::wire::schema::Schemas;
use schema_plugin::wire::value::{members, unpack};
use schema_plugin::wire::{Call, Fault, Protocol, decode};
use schema_runtime::internal::prepare_recorded;
use schema_runtime::{Desired, Map, Occasion, Prepared, Stored, Upgraded};
#[cfg(feature = "cli")]
pub(crate) use {
    fit::{Stem, has_diff_rules},
    live::{block_of, leak},
    verdicts::{is_of_another_digest, is_providers_own, is_within, keeps_order},
};

/// For one configuration of a provider.
pub(crate) struct Rules {
    book: Arc<Book>,
    has_any: OnceLock<bool>,
    config: OnceLock<Packed>,
    settings: OnceLock<Map>,
    /// What the engine has last said that it can do, for the calls that the proxy makes in its name.
    client_capabilities: Mutex<Bytes>,
    /// By type. `None` where the plan is known, and says which deletes to skip.
    ledgers: Option<Mutex<HashMap<&'static str, Arc<Ledger>>>>,
}

/// One call about a resource type that has rules.
struct Exchange<'e> {
    upstream: &'e Upstream,
    fitted: &'static Fitted,
    settings: &'e Map,
    /// `None` if no delete of this type is held against what has been written.
    ledger: Option<Arc<Ledger>>,
    client_capabilities: Bytes,
    request: Bytes,
}

impl Rules {
    pub(crate) fn new(book: Arc<Book>) -> Self {
        Rules {
            book,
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
        let Some((config, schema)) = self.config.get().zip(schemas.provider.as_ref()) else { return Ok(&NONE) };
        if let Some(settings) = self.settings.get() {
            return Ok(settings);
        }
        let block = live::block(schema.block.as_ref(), protocol)?;
        Ok(self.settings.get_or_init(|| members(config, block)))
    }
}

impl Handler for Rules {
    fn wants_calls(&self) -> bool {
        *self.has_any.get_or_init(|| has_any_rule(self.book.provider))
    }

    async fn answer(&self, upstream: &Upstream, call: Call, request: Bytes) -> Result<Bytes, Fault> {
        match call {
            Call::Schema => return self.book.loosened(upstream.call(call, request).await?, upstream.protocol).await,
            Call::Configure => {
                let ConfigureRequest { config, client_capabilities, .. } = decode(&request)?;
                let config = unpack(&config)?;
                *self.client_capabilities() = client_capabilities;
                self.config.get_or_init(|| config.unwrap_or(Packed::Nil));
                return upstream.call(call, request).await;
            }
            Call::Validate | Call::Upgrade | Call::Plan | Call::Apply => {}
        }
        let table = self.book.provider.resource(&decode::<Subject>(&request)?.type_name);
        let Some(table) = table.filter(|table| fit::concerns(table, call)) else {
            return upstream.call(call, request).await;
        };
        let schemas = self.book.schemas(upstream).await?;
        let Some(fitted) = self.book.fitted(table, schemas, upstream.protocol)? else {
            return upstream.call(call, request).await;
        };
        if call == Call::Validate {
            *self.client_capabilities() = decode::<ValidateRequest>(&request)?.client_capabilities;
        }
        let (settings, client_capabilities) =
            (self.settings(schemas, upstream.protocol)?, self.client_capabilities().clone());
        let exchange =
            Exchange { upstream, fitted, settings, ledger: self.ledger(fitted), client_capabilities, request };
        match call {
            Call::Validate => exchange.validate().await,
            Call::Upgrade => exchange.upgrade().await,
            Call::Plan => exchange.plan().await,
            Call::Apply => exchange.apply().await,
            Call::Schema | Call::Configure => upstream.call(call, exchange.request).await,
        }
    }
}

impl Exchange<'_> {
    fn members(&self, object: &Packed) -> Map {
        members(object, self.fitted.table.block())
    }

    /// State that the provider has upgraded already. The rules run on it again to learn where it holds digests.
    fn stored(&self, state: &Packed) -> Option<Upgraded> {
        let table = &self.fitted.table;
        let mut stored = Stored::new(table.name(), "", self.members(state));
        (stored.schema_version, stored.scope) = (table.version(), self.settings.clone());
        table.upgrade(&stored).ok()
    }

    fn prepared(&self, config: &Packed, stem: &str, occasion: Occasion<'_>) -> Prepared {
        let mut desired = Desired::new(self.fitted.table.name(), stem, self.members(config));
        desired.scope = self.settings.clone();
        prepare_recorded(&self.fitted.table, desired, occasion)
    }
}
