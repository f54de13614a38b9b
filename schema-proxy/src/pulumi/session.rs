//! What the plugins of one `run` share. A wrapped plugin has one to itself.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use bytes::Bytes;
use schema_engine::ReadError;
use schema_engine::plan::{self, Plan, Proof, Source};
use schema_judge::{Allow, Deletes, Ledger, Recourse, inquiry};
use schema_plugin::connection::Connection;
use schema_plugin::folder::Watched;
use schema_plugin::locked;
use schema_plugin::pulumi::monitor::Aliases;
use schema_plugin::pulumi::peers::Peers;
use schema_plugin::wire::Fault;
use schema_runtime::{Map, Provider, Resource};
use tokio::sync::{mpsc, oneshot};

use super::holders::{Holders, Update};
use super::tables::Tables;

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

type TypeLedger = (&'static Resource<'static>, Arc<Ledger>);

pub(crate) struct Session {
    pub(crate) aliases: Aliases,
    pub(super) holders: Holders,
    /// The settings that each provider has got, by its `URN::ID`.
    pub(super) configured: Mutex<BTreeMap<String, Map>>,
    /// The tables of each package that has been asked for.
    known: Mutex<Vec<&'static Tables>>,
    /// A preview is being made for the judge, who needs the tables of every package in it.
    is_judging: AtomicBool,
    /// The verdict on the preview.
    expected: Mutex<Deletes>,
    pub(super) allowed: Vec<Allow>,
    orders: mpsc::UnboundedSender<Order>,
    /// The providers for which some rule generates names.
    naming: BTreeSet<String>,
    /// By the type as its table has it.
    ledgers: Mutex<HashMap<(Update, &'static str), TypeLedger>>,
    /// A wrapped plugin has no `run` in front of it, and asks the update's other processes itself.
    pub(super) peers: OnceLock<Peers>,
    warnings: Mutex<HashSet<String>>,
}

impl Session {
    pub(super) fn new(
        allowed: Vec<Allow>,
        orders: mpsc::UnboundedSender<Order>,
        naming: BTreeSet<String>,
    ) -> Session {
        Session {
            aliases: Aliases::default(),
            holders: Holders::default(),
            configured: Mutex::default(),
            known: Mutex::default(),
            is_judging: false.into(),
            expected: Mutex::default(),
            allowed,
            orders,
            naming,
            ledgers: Mutex::default(),
            peers: OnceLock::new(),
            warnings: Mutex::default(),
        }
    }

    pub(crate) fn set_judging(&self, is_judging: bool) {
        self.is_judging.store(is_judging, Ordering::Relaxed);
    }

    pub(super) fn is_judging(&self) -> bool {
        self.is_judging.load(Ordering::Relaxed)
    }

    /// Reads a preview that was made through this session, and gives the tables for it too.
    pub(crate) fn read_preview(
        &self,
        json: &str,
    ) -> Result<(Plan, Vec<&'static Provider<'static>>), ReadError> {
        let tokens = plan::mentions(json).types;
        let known = locked(&self.known).clone();
        let providers: Vec<_> = known.iter().map(|tables| tables.for_tokens(&tokens)).collect();
        let mappings: Vec<_> = known.iter().filter_map(|tables| tables.mapping.clone()).collect();
        let source = Source {
            json,
            saved: None,
            proof: Proof::Sure,
            mappings: &mappings,
            configured: &locked(&self.configured),
            has_table: &|name| providers.iter().any(|provider| provider.resource(name).is_some()),
        };
        Ok((plan::read(&source)?, providers))
    }

    /// Takes the judge's verdict on the preview.
    pub(crate) fn expect(&self, deletes: Deletes) {
        *locked(&self.expected) = deletes;
    }

    /// The record for whose sake the preview's judge has decided to skip this delete.
    pub(super) fn expected_heir(&self, urn: &str, id: Option<&str>) -> Option<String> {
        let expected = locked(&self.expected);
        let mut kept = expected.kept.iter();
        kept.find(|each| each.address == urn && each.id.as_deref() == id)
            .map(|each| each.heir.clone())
    }

    /// Whether the user has let this delete run in spite of a finding in the preview.
    pub(super) fn was_allowed(&self, urn: &str) -> bool {
        locked(&self.expected).allowed.contains(urn)
    }

    pub(super) async fn tables(
        &self,
        package: Package,
        plugin: Connection,
    ) -> Result<&'static Tables, Fault> {
        let (reply, tables) = oneshot::channel();
        _ = self.orders.send(Order { package, plugin, reply });
        let tables = tables.await.map_err(|_| Fault::Proxy("`run` is ending".into()))??;
        let mut known = locked(&self.known);
        if !known.iter().any(|other| std::ptr::eq(*other, tables)) {
            known.push(tables);
        }
        Ok(tables)
    }

    pub(super) fn names_for(&self, package: &str) -> bool {
        self.naming.contains(package)
    }

    pub(super) fn ledger(&self, update: &Update, table: &'static Resource<'static>) -> Arc<Ledger> {
        let mut ledgers = locked(&self.ledgers);
        let entry = ledgers.entry((update.clone(), table.name()));
        entry.or_insert_with(|| (table, Arc::default())).1.clone()
    }

    /// Makes it the session of one wrapped plugin, for as long as the folder is kept.
    pub(crate) fn stand_alone(self: &Arc<Self>, update: Update) -> std::io::Result<Watched> {
        let own = self.clone();
        let (peers, folder) = Peers::join(&update.address.clone(), move |question| {
            inquiry::answer(question, |type_name, doomed| {
                let ledgers = locked(&own.ledgers);
                let key = |(of, name): &(Update, &str)| *of == update && *name == type_name;
                let (_, (table, ledger)) = ledgers.iter().find(|(own, _)| key(own))?;
                Some((*table, ledger.rivals_of(table, doomed)))
            })
        })?;
        self.peers.get_or_init(|| peers);
        Ok(folder)
    }

    pub(super) fn recourse(&self) -> Recourse<'_> {
        match self.peers.get() {
            Some(_) => Recourse::DeleteAlone,
            None => Recourse::Allow(&self.allowed),
        }
    }

    /// For when the output that had them is thrown away.
    pub(crate) fn forget_warnings(&self) {
        locked(&self.warnings).clear();
    }

    /// Whether the user has yet to see this warning, and would see it now.
    pub(super) fn is_new(&self, warning: &str) -> bool {
        let mut all = locked(&self.warnings);
        !self.is_judging() && !all.contains(warning) && all.insert(warning.to_owned())
    }
}
