//! Puts an author's types together with their tables.

use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::sync::Arc;

use schema_judge::Ledger;

use crate::author::Typed;
use crate::failure::Result;
use crate::host::{Host, Served};
use crate::layout::Layout;
use crate::lifecycle::Lifecycle;
use crate::process;

/// A provider's tables, and a [`Lifecycle`] for each resource type that it serves.
#[must_use]
pub struct Provider {
    tables: &'static schema_runtime::Provider<'static>,
    types: BTreeMap<&'static str, Served>,
    mistakes: Vec<String>,
}

impl Provider {
    /// The overlay of `tables` must say `serve = true`.
    pub fn new(tables: &'static schema_runtime::Provider<'static>) -> Provider {
        Provider { tables, types: BTreeMap::new(), mistakes: Vec::new() }
    }

    /// Serves the type of `T`'s table.
    pub fn resource<T: Lifecycle>(mut self) -> Provider {
        let table = T::TABLE;
        let name = T::TABLE.name();
        if self.tables.resource(name).is_none() {
            self.mistakes.push(format!("`{name}` is no resource type of `{}`", self.tables.name()));
        }
        for path in
            T::LASTING.iter().chain(T::STORED_ONLY).filter(|path| table.field(path).is_none())
        {
            self.mistakes.push(format!(
                "`LASTING` or `STORED_ONLY` names `{path}`, which is no field of `{name}`"
            ));
        }
        let layout = Arc::new(Layout::of(table, T::LASTING));
        let author = Box::new(Typed::<T>(PhantomData));
        let served = Served { table, layout, author, ledger: Ledger::default() };
        if self.types.insert(name, served).is_some() {
            self.mistakes.push(format!("`{name}` is given twice"));
        }
        self
    }

    /// Answers the engine that has started this program, and exits when that is done with it.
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
        process::listen_for_both(self.into_host()?, socket).await
    }

    pub(crate) fn into_host(self) -> Result<Host> {
        let settings =
            self.tables.settings().ok_or("its `provider.toml` must say `serve = true`")?;
        if !self.mistakes.is_empty() {
            return Err(self.mistakes.join("; ").into());
        }
        Ok(Host::new(self.tables, settings, self.types))
    }
}
