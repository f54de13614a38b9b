//! One provider as it runs, whichever engine has started it.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock};

use schema_judge::{Checks, Ledger};
use schema_plugin::locked;
use schema_plugin::pulumi::peers::Peers;
use schema_runtime::secrecy::Witness;
use schema_runtime::wording::suggestion;
use schema_runtime::{Desired, Map, Occasion, Resource, Seed, Value};
use tokio::sync::watch;

use crate::author::{Author, Request};
use crate::failure::{Result, with_sources};
use crate::layout::Layout;
use crate::session::Session;

/// One resource type.
pub(crate) struct Served {
    pub(crate) table: &'static Resource<'static>,
    pub(crate) layout: Arc<Layout>,
    pub(crate) author: Box<dyn Author>,
    /// What this run has written or kept, if deletes are guarded.
    pub(crate) ledger: Ledger,
}

pub(crate) struct Host {
    pub(crate) tables: &'static schema_runtime::Provider<'static>,
    pub(crate) settings: &'static Resource<'static>,
    pub(crate) settings_layout: Layout,
    pub(crate) types: BTreeMap<&'static str, Served>,
    pub(crate) checks: Checks,
    /// The other processes of a Pulumi update.
    pub(crate) peers: OnceLock<Peers>,
    session: Mutex<Arc<Session>>,
    stop: watch::Sender<bool>,
}

impl Host {
    pub(crate) fn new(
        tables: &'static schema_runtime::Provider<'static>,
        settings: &'static Resource<'static>,
        types: BTreeMap<&'static str, Served>,
    ) -> Host {
        // An engine validates before it configures.
        let unknown: Map = settings
            .block()
            .fields()
            .iter()
            .map(|field| (field.name().into(), Value::Unknown))
            .collect();
        let stop = watch::Sender::new(false);
        let session =
            Mutex::new(Arc::new(Session::new(unknown.clone(), unknown, stop.subscribe())));
        Host {
            tables,
            settings,
            settings_layout: Layout::of(settings, &[]),
            types,
            checks: Checks::default(),
            peers: OnceLock::new(),
            session,
            stop,
        }
    }

    pub(crate) fn served(&self, type_name: &str) -> Result<&Served> {
        self.types.get(type_name).ok_or_else(|| {
            let help =
                suggestion(type_name, self.types.keys().copied()).map(|help| format!(" ({help})"));
            format!("this provider has no resource type `{type_name}`{}", help.unwrap_or_default())
                .into()
        })
    }

    /// A type's name without the provider's.
    pub(crate) fn short_name<'n>(&self, type_name: &'n str) -> &'n str {
        type_name
            .strip_prefix(self.tables.name())
            .and_then(|rest| rest.strip_prefix('_'))
            .unwrap_or(type_name)
    }

    pub(crate) fn session(&self) -> Arc<Session> {
        locked(&self.session).clone()
    }

    /// Gives them with the sensitive ones marked.
    pub(crate) fn check_settings(&self, values: Map) -> Result<Map> {
        let desired = Desired::new(self.settings.name(), "", values);
        Ok(self.settings.prepare(&desired, Occasion::Create, &Seed::Random)?.inputs)
    }

    /// Starts a run.
    pub(crate) async fn configure(&self, values: Map) -> Result<()> {
        let values = self.check_settings(values)?;
        let mut witness = Witness::default();
        let plain = witness.reveal(self.settings, &values);
        let session = Arc::new(Session::new(values, plain, self.stop.subscribe()));
        for served in self.types.values().filter(|_| session.is_known()) {
            served.ledger.clear();
            if let Some(error) =
                served.author.call(Request::Configure, Map::new(), session.clone()).await.error
            {
                return Err(witness.hide(&with_sources(&error)).into());
            }
        }
        *locked(&self.session) = session;
        Ok(())
    }

    /// Each operation holds the session.
    pub(crate) fn is_busy(&self) -> bool {
        Arc::strong_count(&locked(&self.session)) > 1
    }

    pub(crate) fn cancel(&self) {
        self.stop.send_replace(true);
    }
}
