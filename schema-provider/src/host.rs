//! One provider as it runs, whichever engine has started it.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock};

use schema_judge::{Checks, Ledger};
use schema_plugin::locked;
use schema_plugin::pulumi::peers::Peers;
use schema_runtime::secrecy::Witness;
use schema_runtime::wording::suggestion;
use schema_runtime::{Map, Resource};
use tokio::sync::watch;

use crate::author::{Author, Request};
use crate::calling::Call;
use crate::failure::{Remark, Result, refuse, remarks_in};
use crate::layout::Layout;
use crate::logging::{self, Subject};
use crate::session::Session;
use crate::settings::{self, Stage};

/// One resource type or data source.
pub(crate) struct Served {
    pub(crate) table: &'static Resource<'static>,
    pub(crate) layout: Arc<Layout>,
    pub(crate) author: Arc<dyn Author>,
    /// The settings for which an input of the same name stands in.
    pub(crate) scope: Vec<&'static str>,
    /// What this run has written or kept, if deletes are guarded.
    pub(crate) ledger: Ledger,
}

/// By the type's name.
pub(crate) type Types = BTreeMap<&'static str, Served>;

pub(crate) struct Host {
    pub(crate) tables: &'static schema_runtime::Provider<'static>,
    pub(crate) settings: &'static Resource<'static>,
    pub(crate) settings_layout: Layout,
    pub(crate) types: Types,
    pub(crate) data_sources: Types,
    pub(crate) checks: Checks,
    /// The other processes of a Pulumi update.
    pub(crate) peers: OnceLock<Peers>,
    session: Mutex<Arc<Session>>,
    stop: watch::Sender<bool>,
}

fn find<'t>(all: &'t Types, sort: &str, name: &str) -> Result<&'t Served> {
    all.get(name).ok_or_else(|| {
        let help = suggestion(name, all.keys().copied()).map(|help| format!(" ({help})"));
        format!("this provider has no {sort} `{name}`{}", help.unwrap_or_default()).into()
    })
}

fn with_no_past(all: &Types) -> Types {
    let mut fresh = Types::new();
    for (name, served) in all {
        let copy = Served {
            table: served.table,
            layout: served.layout.clone(),
            author: served.author.clone(),
            scope: served.scope.clone(),
            ledger: Ledger::default(),
        };
        fresh.insert(name, copy);
    }
    fresh
}

impl Host {
    pub(crate) fn new(
        tables: &'static schema_runtime::Provider<'static>,
        settings: &'static Resource<'static>,
        types: Types,
        data_sources: Types,
    ) -> Host {
        let stop = watch::Sender::new(false);
        Host {
            tables,
            settings,
            settings_layout: Layout::of(settings, &[]),
            types,
            data_sources,
            checks: Checks::default(),
            peers: OnceLock::new(),
            session: Mutex::new(Arc::new(Session::unconfigured(settings, stop.subscribe()))),
            stop,
        }
    }

    /// The same provider, as another process of it would start.
    pub(crate) fn afresh(&self) -> Host {
        let data_sources = with_no_past(&self.data_sources);
        Host::new(self.tables, self.settings, with_no_past(&self.types), data_sources)
    }

    pub(crate) fn served(&self, type_name: &str) -> Result<&Served> {
        find(&self.types, "resource type", type_name)
    }

    pub(crate) fn data_source(&self, type_name: &str) -> Result<&Served> {
        find(&self.data_sources, "data source", type_name)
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

    /// Gives the warnings.
    pub(crate) fn check_settings(&self, written: Map) -> Result<Vec<Remark>> {
        let warnings = crate::examine::deprecations(&self.settings_layout, &written);
        settings::complete(self.settings, &self.settings_layout, written, Stage::Validating)?;
        Ok(warnings)
    }

    /// Starts a run.
    pub(crate) async fn configure(&self, written: Map) -> Result<()> {
        let layout = &self.settings_layout;
        let values = settings::complete(self.settings, layout, written, Stage::Configuring)?;
        let mut witness = Witness::default();
        let plain = witness.reveal(self.settings, &values);
        logging::hide_secrets_of(&witness);
        let session = Arc::new(Session::new(values, plain, self.stop.subscribe()));
        let all = self.types.values().chain(self.data_sources.values());
        for served in all.filter(|_| session.is_known()) {
            served.ledger.clear();
            let call = Call {
                request: Request::Configure,
                values: Map::new(),
                session: session.clone(),
                limit: None,
                subject: Subject { type_name: self.tables.name(), urn: None },
            };
            if let Some(error) = call.to(&*served.author).await.error {
                let mut errors = remarks_in(&error);
                errors.iter_mut().for_each(|error| error.text = witness.hide(&error.text));
                return refuse(errors);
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
