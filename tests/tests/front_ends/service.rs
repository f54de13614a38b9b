//! A provider of `parity_thing`, with its rules or with none, and a record of what it has been
//! asked to do.

use std::collections::BTreeMap;
use std::sync::Mutex;

use schema_engine::terraform::Protocol;
use schema_plugin::child::Handshake;
use schema_plugin::connection::Connection;
use schema_plugin::pulumi::plugin;
use schema_plugin::upstream::Upstream;
use schema_provider::{Context, Lifecycle, Provider, Result, Settings};
use schema_runtime::{Map, TypedResource};
use schema_tests::parity as ruled;
use schema_tests::unruled::parity as plain;
use tempfile::TempDir;
use tokio::net::UnixListener;
use tokio::sync::watch;

use crate::cases::{Outcome, REGION, json_of};

/// The last call of each service, by its setting.
static LAST_CALLS: Mutex<BTreeMap<String, Outcome>> = Mutex::new(BTreeMap::new());

pub(crate) struct Service {
    folder: TempDir,
    pub(crate) terraform: Upstream,
    /// The same socket, for a call that no proxy knows.
    pub(crate) raw_terraform: Connection,
    pub(crate) pulumi: Connection,
}

impl Service {
    pub(crate) async fn ruled() -> Service {
        Service::start(Provider::new(&ruled::PROVIDER).resource::<Ruled>()).await
    }

    pub(crate) async fn plain() -> Service {
        Service::start(Provider::new(&plain::PROVIDER).resource::<Plain>()).await
    }

    async fn start(provider: Provider) -> Service {
        let folder = tempfile::tempdir_in("/tmp").unwrap();
        let socket = folder.path().join("provider");
        let port = provider.listen(UnixListener::bind(&socket).unwrap()).await.unwrap();
        let raw_terraform =
            Connection::open(format!("unix://{}", socket.display()), watch::channel(None).1)
                .await
                .unwrap();
        let handshake = Handshake { protocol: Protocol::Six, socket };
        let terraform = Upstream::connect(&handshake, watch::channel(None).1).await.unwrap();
        let pulumi = plugin::connect(port, watch::channel(None).1).await.unwrap();
        Service { folder, terraform, raw_terraform, pulumi }
    }

    fn name(&self) -> String {
        self.folder.path().display().to_string()
    }

    pub(crate) fn settings(&self) -> Map {
        Map::from([
            ("service".to_owned(), self.name().into()),
            ("region".to_owned(), REGION.into()),
        ])
    }

    /// What the service has last been asked to do.
    pub(crate) fn last_call(&self) -> Outcome {
        LAST_CALLS.lock().unwrap().get(&self.name()).cloned().unwrap_or(Outcome::Same)
    }

    /// What has become of the old object of a rename.
    pub(crate) fn after_rename(&self) -> Outcome {
        if self.last_call() == Outcome::Deleted { Outcome::Deleted } else { Outcome::Kept }
    }
}

struct Address(String);

impl Settings for Address {
    async fn configure(values: &Map) -> Result<Self> {
        Ok(Address(values["service"].as_str().unwrap().to_owned()))
    }
}

impl Address {
    fn note(&self, call: Outcome) {
        LAST_CALLS.lock().unwrap().insert(self.0.clone(), call);
    }
}

macro_rules! thing {
    ($name:ident, $metadata:ident, $rule:ident, $tuning:ident, $table:path) => {
        #[derive(schema_macros::Resource)]
        #[resource(table = $table)]
        struct $name {
            certificate: Option<String>,
            colour: Option<String>,
            engine: Option<String>,
            key_id: Option<String>,
            kind: Option<String>,
            labels: Option<BTreeMap<String, String>>,
            metadata: Option<Vec<$metadata>>,
            name: Option<String>,
            note: Option<String>,
            owner: Option<String>,
            password: Option<String>,
            ports: Option<Vec<i64>>,
            region: Option<String>,
            rule: Option<Vec<$rule>>,
            shared: Option<bool>,
            size: Option<i64>,
            source: Option<String>,
            sticky: Option<bool>,
            tier: Option<String>,
            title: Option<String>,
            tuning: Option<Vec<$tuning>>,
            window: Option<String>,
            zone: Option<String>,
        }

        #[derive(schema_macros::Block)]
        #[block(table = $table, path = "metadata")]
        struct $metadata {
            label: Option<String>,
            name: Option<String>,
        }

        #[derive(schema_macros::Block)]
        #[block(table = $table, path = "rule")]
        struct $rule {
            port: i64,
            protocol: Option<String>,
        }

        #[derive(schema_macros::Block)]
        #[block(table = $table, path = "tuning")]
        struct $tuning {
            level: Option<i64>,
            mode: Option<String>,
            token: Option<String>,
        }

        impl Lifecycle for $name {
            type Settings = Address;

            async fn create(mut self, context: &Context<Self>) -> Result<Self> {
                context.settings().note(Outcome::Created(json_of(&self.to_values()?)));
                self.region.get_or_insert(REGION.to_owned());
                Ok(self)
            }

            async fn read(self, _: &Context<Self>) -> Result<Option<Self>> {
                Ok(Some(self))
            }

            async fn update(self, _: Self, context: &Context<Self>) -> Result<Self> {
                context.settings().note(Outcome::Updated(json_of(&self.to_values()?)));
                Ok(self)
            }

            async fn delete(self, context: &Context<Self>) -> Result<()> {
                context.settings().note(Outcome::Deleted);
                Ok(())
            }

            fn id(&self) -> Result<String> {
                Ok(self.name.clone().unwrap_or_default())
            }
        }
    };
}

thing!(Ruled, RuledMetadata, RuledRule, RuledTuning, ruled::thing::RESOURCE);
thing!(Plain, PlainMetadata, PlainRule, PlainTuning, plain::thing::RESOURCE);
