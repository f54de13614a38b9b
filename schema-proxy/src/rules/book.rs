//! One provider's tables, fitted to the release that is running. Its processes share them.

use std::collections::HashMap;
use std::sync::Mutex;

use bytes::Bytes;
use schema_plugin::upstream::Upstream;
use schema_plugin::wire::schema::{Schema, Schemas, with_optional};
use schema_plugin::wire::{Call, Fault, Protocol, decode};
use schema_runtime::{Provider, Resource};
use tokio::sync::OnceCell;

use super::fit::{self, Fitted, Stem};
use super::{live, locked};

pub(crate) struct Book {
    pub(crate) provider: &'static Provider<'static>,
    /// The provider's release is of an earlier series than the tables'.
    is_older: bool,
    schemas: OnceCell<Schemas>,
    /// Each lives as long as the process.
    fitted: Mutex<HashMap<&'static str, Option<&'static Fitted>>>,
}

/// Whether a proxy has anything to do with these tables.
pub(crate) fn has_any_rule(provider: &Provider<'static>) -> bool {
    provider.resources().iter().any(|table| fit::concerns(table, Call::Validate))
}

impl Book {
    /// `series` is that of the running release, if it is known.
    pub(crate) fn new(provider: &'static Provider<'static>, series: Option<(u64, u64)>) -> Self {
        let is_older = series.is_some() && series < schema_plugin::package::series(provider.release());
        Book { provider, is_older, schemas: OnceCell::new(), fitted: Mutex::default() }
    }

    /// One run starts several processes, and the engine may ask only the first for the schema.
    pub(super) async fn schemas(&self, upstream: &Upstream) -> Result<&Schemas, Fault> {
        self.schemas.get_or_try_init(|| async { decode(&upstream.call(Call::Schema, Bytes::new()).await?) }).await
    }

    /// The provider's `response`, in which each field that has an autoname is optional.
    pub(super) async fn loosened(&self, response: Bytes, protocol: Protocol) -> Result<Bytes, Fault> {
        let schemas = self.schemas.get_or_try_init(|| async { decode(&response) }).await?;
        let has_autoname = |table: &&&Resource<'_>| table.block().fields().iter().any(|field| field.naming().is_some());
        let mut names = HashMap::new();
        for table in self.provider.resources().iter().filter(has_autoname) {
            names.extend(
                self.fitted(table, schemas, protocol)?.map(|fitted| (table.name(), fitted.autonames().collect())),
            );
        }
        if names.is_empty() { Ok(response) } else { with_optional(&response, &names) }
    }

    /// Whether the type has a `guard_deletes` that does not fit the running release. Its schema must have been asked for.
    #[cfg(feature = "cli")]
    pub(crate) fn drops_guard_of(&self, type_name: &str, protocol: Protocol) -> bool {
        let Some(table) = self.provider.resource(type_name).filter(|table| table.guards_deletes()) else {
            return false;
        };
        let fitted = self.schemas.get().and_then(|schemas| self.fitted(table, schemas, protocol).ok()?);
        !fitted.is_some_and(|fitted| fitted.table.guards_deletes())
    }

    /// `None` if the provider lacks the type, which is its own to report.
    pub(super) fn fitted(
        &self,
        table: &'static Resource<'static>,
        schemas: &Schemas,
        protocol: Protocol,
    ) -> Result<Option<&'static Fitted>, Fault> {
        let mut all = locked(&self.fitted);
        if let Some(known) = all.get(table.name()) {
            return Ok(*known);
        }
        let schema =
            schemas.resources.get(table.name()).map(|bytes| decode(&Bytes::copy_from_slice(bytes))).transpose()?;
        let live = |schema: Schema| {
            Ok(Resource::new(table.name(), live::block(schema.block.as_ref(), protocol)?)
                .schema_version(schema.version))
        };
        let fitted = schema.map(live).transpose()?.map(|live| Fitted::new(table, live, self.is_older, Stem::TypeName));
        Ok(*all.entry(table.name()).or_insert(fitted.map(live::leak)))
    }
}
