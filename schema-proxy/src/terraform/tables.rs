//! One provider's tables, fitted to the release that is running. Its processes share them.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use bytes::Bytes;
use schema_engine::Version;
use schema_engine::message::decode;
use schema_engine::terraform::Protocol;
use schema_engine::terraform::schema::Block;
use schema_engine::terraform::schema::messages::{Schema, Schemas};
use schema_plugin::locked;
use schema_plugin::upstream::Upstream;
use schema_plugin::wire::{Call, Fault};
use schema_runtime::fit::{Fitted, Stem, leak};
use schema_runtime::{Provider, Resource};
use tokio::sync::OnceCell;

use super::schema::with_optional;
use crate::catalog::{Catalog, age_of};

pub(crate) struct Tables {
    pub(crate) catalog: Arc<dyn Catalog>,
    /// The version of the running release, if it is known.
    version: Option<Version>,
    schemas: OnceCell<Schemas>,
    /// For each type that a call has been about, a provider that has its table if any has.
    written: Mutex<HashMap<String, &'static Provider<'static>>>,
    fitted: Mutex<HashMap<&'static str, Option<&'static Fitted>>>,
}

/// A table as its overlay has it.
#[derive(Clone, Copy)]
pub(super) struct WrittenTable {
    pub(super) provider: &'static Provider<'static>,
    pub(super) table: &'static Resource<'static>,
}

impl Tables {
    pub(crate) fn new(catalog: Arc<dyn Catalog>, version: Option<Version>) -> Self {
        Tables {
            catalog,
            version,
            schemas: OnceCell::new(),
            written: Mutex::default(),
            fitted: Mutex::default(),
        }
    }

    pub(super) fn written(&self, type_name: &str) -> Option<WrittenTable> {
        let mut known = locked(&self.written);
        let provider =
            *known.entry(type_name.to_owned()).or_insert_with(|| self.catalog.with_type(type_name));
        Some(WrittenTable { provider, table: provider.resource(type_name)? })
    }

    /// The provider's schemas. One run starts several processes, and the engine may ask only the
    /// first for them.
    pub(super) async fn schemas(&self, upstream: &Upstream) -> Result<&Schemas, Fault> {
        let ask = || async { Ok(decode(&upstream.call(Call::Schema, Bytes::new()).await?)?) };
        self.schemas.get_or_try_init(ask).await
    }

    /// The provider's `response`, in which each field that has an autoname is optional.
    pub(super) async fn loosened(
        &self,
        response: Bytes,
        protocol: Protocol,
    ) -> Result<Bytes, Fault> {
        let schemas = self.schemas.get_or_try_init(|| async { decode(&response) }).await?;
        let provider = self.catalog.with_autonames();
        let mut names = HashMap::new();
        for table in provider.resources().iter().filter(|table| !table.autonames().is_empty()) {
            if let Some(fitted) =
                self.fitted(WrittenTable { provider, table }, schemas, protocol)?
            {
                names.insert(table.name(), fitted.table.autonames());
            }
        }
        if names.is_empty() { Ok(response) } else { with_optional(&response, &names) }
    }

    /// Whether the type has a `guard_deletes` that does not fit the running release. Its schema
    /// must have been asked for.
    #[cfg(feature = "cli")]
    pub(crate) fn drops_guard_of(&self, type_name: &str, protocol: Protocol) -> bool {
        let Some(written) =
            self.written(type_name).filter(|written| written.table.guards_deletes())
        else {
            return false;
        };
        let fitted =
            self.schemas.get().and_then(|schemas| self.fitted(written, schemas, protocol).ok()?);
        !fitted.is_some_and(|fitted| fitted.table.guards_deletes())
    }

    /// The table for the running release, unless that lacks the type, which is its own to report.
    pub(super) fn fitted(
        &self,
        WrittenTable { provider, table }: WrittenTable,
        schemas: &Schemas,
        protocol: Protocol,
    ) -> Result<Option<&'static Fitted>, Fault> {
        let mut all = locked(&self.fitted);
        if let Some(known) = all.get(table.name()) {
            return Ok(*known);
        }
        let mut fitted = None;
        if let Some(bytes) = schemas.resources.get(table.name()) {
            let schema: Schema = decode(&Bytes::copy_from_slice(bytes))?;
            let block = Block::decode(schema.block.as_ref(), protocol)?.to_table();
            let live = Resource::new(table.name(), block).schema_version(schema.version);
            let age = age_of(self.version.as_ref(), provider);
            fitted = Some(leak(Fitted::new(table, live, age, Stem::TypeName)));
        }
        all.insert(table.name(), fitted);
        Ok(fitted)
    }
}
