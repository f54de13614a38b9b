//! Puts an author's types together with their tables.

use std::marker::PhantomData;
use std::sync::Arc;

use schema_judge::Ledger;
use schema_runtime::Resource;

use crate::author::{Author, OfDataSource, OfResource};
use crate::data_source::DataSource;
use crate::failure::Result;
use crate::host::{Host, Served, Types};
use crate::layout::Layout;
use crate::lifecycle::Lifecycle;
use crate::{listeners, process};

/// A provider's tables, and the calls for each type that it serves.
#[must_use]
pub struct Provider {
    tables: &'static schema_runtime::Provider<'static>,
    types: Types,
    data_sources: Types,
    mistakes: Vec<String>,
}

fn served(table: &'static Resource<'static>, lasting: &[&str], author: Arc<dyn Author>) -> Served {
    let layout = Layout::of(table, lasting).into();
    let scope = table.scope_settings().to_vec();
    Served { table, layout, author, scope, ledger: Ledger::default() }
}

impl Provider {
    /// The overlay of `tables` must say `serve = true`.
    pub fn new(tables: &'static schema_runtime::Provider<'static>) -> Provider {
        Provider { tables, types: Types::new(), data_sources: Types::new(), mistakes: Vec::new() }
    }

    /// Serves the resource type of `T`'s table.
    pub fn resource<T: Lifecycle>(mut self) -> Provider {
        let table = T::TABLE;
        let name = table.name();
        if !self.tables.resources().contains(&table) {
            self.mistakes.push(format!("`{name}` is no resource type of `{}`", self.tables.name()));
        }
        for path in
            T::LASTING.iter().chain(T::STORED_ONLY).filter(|path| table.field(path).is_none())
        {
            self.mistakes.push(format!(
                "`LASTING` or `STORED_ONLY` names `{path}`, which is no field of `{name}`"
            ));
        }
        let served = served(table, T::LASTING, Arc::new(OfResource::<T>(PhantomData)));
        if self.types.insert(name, served).is_some() {
            self.mistakes.push(format!("`{name}` is given twice"));
        }
        self
    }

    /// Serves the data source of `T`'s table.
    pub fn data_source<T: DataSource>(mut self) -> Provider {
        let name = T::TABLE.name();
        if !self.tables.data_sources().contains(&T::TABLE) {
            self.mistakes.push(format!("`{name}` is no data source of `{}`", self.tables.name()));
        }
        let mut served = served(T::TABLE, &[], Arc::new(OfDataSource::<T>(PhantomData)));
        // It has no rules, and looks where the resources are.
        for table in self.tables.resources() {
            served.scope.extend(table.scope_settings());
        }
        served.scope.sort_unstable();
        served.scope.dedup();
        if self.data_sources.insert(name, served).is_some() {
            self.mistakes.push(format!("the data source `{name}` is given twice"));
        }
        self
    }

    /// Answers the engine that has started this program, and exits when that is done with it.
    ///
    /// Started by hand, it takes `--version`, or `-debug` to wait for engines to attach.
    ///
    /// It has an asynchronous runtime of its own, which is `tokio`'s, so call it from a plain
    /// `main`.
    pub fn serve(self) -> ! {
        let name = self.tables.name();
        if let Err(error) = self.into_host().and_then(process::run) {
            eprintln!("the provider `{name}` cannot start: {error}");
            std::process::exit(1);
        }
        std::process::exit(0)
    }

    /// Serves inside the caller's process, for this project's own tests. It gives the port for
    /// Pulumi.
    #[doc(hidden)]
    pub async fn listen(self, socket: tokio::net::UnixListener) -> Result<u16> {
        listeners::for_both(self.into_host()?, socket).await
    }

    pub(crate) fn into_host(self) -> Result<Host> {
        let settings =
            self.tables.settings().ok_or("its `provider.toml` must say `serve = true`")?;
        if !self.mistakes.is_empty() {
            return Err(self.mistakes.join("; ").into());
        }
        Ok(Host::new(self.tables, settings, self.types, self.data_sources))
    }
}
