//! The tables at work in the calls between engine and provider. What a rule means is the runtime's to say.

mod apply;
mod autoname;
mod fit;
mod guard;
mod live;
mod plan;
mod respell;
mod upgrade;

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use bytes::Bytes;
use fit::Fitted;
use rmpv::Value as Packed;
use schema_plugin::relay::{Handler, Started};
use schema_plugin::upstream::Upstream;
use schema_plugin::wire::messages::{ConfigureRequest, Subject, ValidateRequest};
use schema_plugin::wire::schema::{Schemas, with_optional};
use schema_plugin::wire::value::{members, unpack};
use schema_plugin::wire::{Call, Fault, decode};
use schema_runtime::internal::prepare_recorded;
use schema_runtime::{Desired, Map, Occasion, Prepared, Provider, Stored, Upgraded};
use tokio::sync::OnceCell;

pub(crate) struct Rules {
    provider: &'static Provider<'static>,
    /// The provider's release is of an earlier series than the tables'.
    is_older: bool,
    has_any: bool,
    upstream: Upstream,
    schemas: OnceCell<Schemas>,
    config: OnceLock<Packed>,
    settings: OnceLock<Map>,
    /// What the engine has last said that it can do, for the calls that the proxy makes in its name.
    client_capabilities: Mutex<Bytes>,
    /// Each lives as long as the process.
    fitted: Mutex<HashMap<&'static str, Option<&'static Fitted>>>,
}

/// One call about a resource type that has rules.
struct Exchange<'e> {
    upstream: &'e Upstream,
    fitted: &'static Fitted,
    settings: &'e Map,
    client_capabilities: Bytes,
    request: Bytes,
}

impl Rules {
    pub(crate) fn new(provider: &'static Provider<'static>, Started { upstream, series }: Started) -> Self {
        Rules {
            provider,
            is_older: series.is_some() && series < schema_plugin::package::series(provider.release()),
            has_any: provider.resources().iter().any(|table| fit::concerns(table, Call::Validate)),
            upstream,
            schemas: OnceCell::new(),
            config: OnceLock::new(),
            settings: OnceLock::new(),
            client_capabilities: Mutex::default(),
            fitted: Mutex::default(),
        }
    }
}

impl Handler for Rules {
    fn wants_calls(&self) -> bool {
        self.has_any
    }

    async fn answer(&self, call: Call, request: Bytes) -> Result<Bytes, Fault> {
        match call {
            Call::Schema => return self.schema(request).await,
            Call::Configure => {
                let ConfigureRequest { config, client_capabilities, .. } = decode(&request)?;
                let config = unpack(&config)?;
                *self.client_capabilities() = client_capabilities;
                self.config.get_or_init(|| config.unwrap_or(Packed::Nil));
                return self.upstream.call(call, request).await;
            }
            Call::Validate | Call::Upgrade | Call::Plan | Call::Apply => {}
        }
        let table =
            self.provider.resource(&decode::<Subject>(&request)?.type_name).filter(|table| fit::concerns(table, call));
        let Some(table) = table else { return self.upstream.call(call, request).await };
        // One run starts several processes, and the engine may ask only the first for the schema.
        let schemas = self
            .schemas
            .get_or_try_init(|| async { decode(&self.upstream.call(Call::Schema, Bytes::new()).await?) })
            .await?;
        let Some(fitted) = self.fitted(table, schemas)? else { return self.upstream.call(call, request).await };
        if call == Call::Validate {
            *self.client_capabilities() = decode::<ValidateRequest>(&request)?.client_capabilities;
        }
        let (settings, client_capabilities) = (self.settings(schemas)?, self.client_capabilities().clone());
        let exchange = Exchange { upstream: &self.upstream, fitted, settings, client_capabilities, request };
        match call {
            Call::Validate => exchange.validate().await,
            Call::Upgrade => exchange.upgrade().await,
            Call::Plan => exchange.plan().await,
            Call::Apply => exchange.apply().await,
            Call::Schema | Call::Configure => self.upstream.call(call, exchange.request).await,
        }
    }
}

impl Rules {
    fn client_capabilities(&self) -> MutexGuard<'_, Bytes> {
        self.client_capabilities.lock().unwrap_or_else(PoisonError::into_inner)
    }

    async fn schema(&self, request: Bytes) -> Result<Bytes, Fault> {
        let response = self.upstream.call(Call::Schema, request).await?;
        let schemas = self.schemas.get_or_try_init(|| async { decode(&response) }).await?;
        let mut names = HashMap::new();
        for table in self
            .provider
            .resources()
            .iter()
            .filter(|table| table.block().fields().iter().any(|field| field.naming().is_some()))
        {
            names.extend(self.fitted(table, schemas)?.map(|fitted| (table.name(), fitted.autonames().collect())));
        }
        if names.is_empty() { Ok(response) } else { with_optional(&response, &names) }
    }

    /// `None` if the provider lacks the type, which is its own to report.
    fn fitted(
        &self,
        table: &'static schema_runtime::Resource<'static>,
        schemas: &Schemas,
    ) -> Result<Option<&'static Fitted>, Fault> {
        let mut all = self.fitted.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = all.get(table.name()) {
            return Ok(*known);
        }
        let schema =
            schemas.resources.get(table.name()).map(|bytes| decode(&Bytes::copy_from_slice(bytes))).transpose()?;
        let fitted =
            schema.map(|schema| Fitted::new(table, &schema, self.upstream.protocol, self.is_older)).transpose()?;
        Ok(*all.entry(table.name()).or_insert(fitted.map(live::leak)))
    }

    fn settings(&self, schemas: &Schemas) -> Result<&Map, Fault> {
        static NONE: Map = Map::new();
        let Some((config, schema)) = self.config.get().zip(schemas.provider.as_ref()) else { return Ok(&NONE) };
        if let Some(settings) = self.settings.get() {
            return Ok(settings);
        }
        let block = live::block(schema.block.as_ref(), self.upstream.protocol)?;
        Ok(self.settings.get_or_init(|| members(config, block)))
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
