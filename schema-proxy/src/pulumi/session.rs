//! What the plugins of one `run` share.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use bytes::Bytes;
use schema_judge::{Allow, Ledger};
use schema_plugin::connection::Connection;
use schema_plugin::locked;
use schema_plugin::wire::Fault;
use tokio::sync::{mpsc, oneshot};

use super::tables::Tables;

/// One preview, update or destroy. A program on the Automation API may make several, and none must
/// see another's.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Update {
    /// The engine's process.
    pub(crate) process: i32,
    /// Where the engine listens, which is new for each of its operations.
    pub(crate) address: String,
}

/// What a plugin's process serves.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Package {
    pub(crate) name: String,
    /// A plugin on the `PATH` has none.
    pub(crate) version: Option<String>,
    pub(crate) program: PathBuf,
    /// The request that made the plugin this package.
    pub(crate) parameter: Option<Bytes>,
}

/// Asks the cache for a package's tables.
pub(super) struct Order {
    pub(super) package: Package,
    pub(super) plugin: Connection,
    pub(super) reply: oneshot::Sender<Result<&'static Tables, Fault>>,
}

pub(crate) struct Session {
    pub(super) allowed: Vec<Allow>,
    orders: mpsc::UnboundedSender<Order>,
    /// The providers for which some rule generates names.
    naming: BTreeSet<String>,
    /// By the type as its table has it.
    ledgers: Mutex<HashMap<(Update, &'static str), Arc<Ledger>>>,
    warnings: Mutex<HashSet<String>>,
}

impl Session {
    pub(super) fn new(
        allowed: Vec<Allow>,
        orders: mpsc::UnboundedSender<Order>,
        naming: BTreeSet<String>,
    ) -> Session {
        Session { allowed, orders, naming, ledgers: Mutex::default(), warnings: Mutex::default() }
    }

    pub(super) async fn tables(
        &self,
        package: Package,
        plugin: Connection,
    ) -> Result<&'static Tables, Fault> {
        let (reply, tables) = oneshot::channel();
        _ = self.orders.send(Order { package, plugin, reply });
        tables.await.map_err(|_| Fault::Proxy("`run` is ending".into()))?
    }

    pub(super) fn names_for(&self, package: &str) -> bool {
        self.naming.contains(package)
    }

    pub(super) fn ledger(&self, update: &Update, type_name: &'static str) -> Arc<Ledger> {
        locked(&self.ledgers).entry((update.clone(), type_name)).or_default().clone()
    }

    pub(super) fn is_new(&self, warning: &str) -> bool {
        let mut all = locked(&self.warnings);
        !all.contains(warning) && all.insert(warning.to_owned())
    }
}
