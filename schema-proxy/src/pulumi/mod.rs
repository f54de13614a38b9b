//! The tables at work in the calls between Pulumi and a plugin. What a rule means is the runtime's
//! to say.

mod autoname;
mod check;
mod defaults;
mod diff;
mod exchange;
mod guard;
mod holders;
mod input_diff;
pub(crate) mod launching;
mod moved_types;
mod past;
mod respell;
mod same_id;
mod schema;
mod secrets;
mod session;
mod table_cache;
mod tables;
mod write;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use bytes::Bytes;
use exchange::{Exchange, Process};
pub(crate) use holders::Update;
use moved_types::{MovedTypes, Retyped};
use schema_engine::message::decode;
use schema_engine::plan::Configuration;
use schema_engine::pulumi::bridge::Mapping;
use schema_engine::pulumi::{ENGINE_SETTINGS, value};
use schema_judge::Checks;
use schema_plugin::connection::Connection;
use schema_plugin::locked;
use schema_plugin::pulumi::Call;
use schema_plugin::pulumi::engine::Engine;
use schema_plugin::pulumi::home::DYNAMIC_BRIDGE;
use schema_plugin::pulumi::messages::{
    CheckRequest, ConfigureRequest, ConfigureResponse, HandshakeRequest, HandshakeResponse,
    ParameterizeResponse, urn_in,
};
use schema_plugin::pulumi::relay::Handler;
use schema_plugin::wire::{Fault, edited, without};
use schema_runtime::document::pulumi::Urn;
use schema_runtime::fit::leak;
pub(crate) use session::{Package, Session};
pub(crate) use table_cache::TableCache;
use tables::{Names, Tables};

use crate::catalog::Catalog;

/// Stands in front of one process of a plugin.
pub(crate) struct Rules {
    process: Process,
    package: Mutex<Package>,
    tables: Mutex<Option<&'static Tables>>,
    /// A digest of the process's variables.
    environment: String,
    /// The engine was told that the stack's settings for names are obeyed, though the plugin does
    /// not say so.
    vouches_for_names: AtomicBool,
    moved_types: MovedTypes,
}

impl Rules {
    pub(crate) fn new(
        session: Arc<Session>,
        update: Update,
        plugin: Connection,
        package: Package,
        environment: String,
    ) -> Rules {
        let process = Process {
            session,
            engine: Engine::at(&update.address),
            update,
            plugin,
            settings: Mutex::default(),
            accepts_secrets: Mutex::default(),
            checks: Checks::default(),
            distrusted: Mutex::default(),
            stale: Mutex::default(),
        };
        Rules {
            process,
            package: package.into(),
            tables: Mutex::default(),
            environment,
            vouches_for_names: false.into(),
            moved_types: MovedTypes::default(),
        }
    }

    /// Rules that have their tables already, and share nothing with other plugins.
    pub(crate) fn alone(catalog: Arc<dyn Catalog>, mapping: Mapping, plugin: Connection) -> Rules {
        let name = mapping.package.clone();
        let tables = Tables::new(
            &name,
            catalog,
            Some(Arc::new(mapping)),
            Names::Terraform,
            None,
            Vec::new(),
        );
        let session =
            Session::new(Vec::new(), tokio::sync::mpsc::unbounded_channel().0, BTreeSet::new());
        let update = Update { process: 0, address: String::new() };
        let package = Package { name, version: None, program: PathBuf::new(), parameter: None };
        let rules = Rules::new(Arc::new(session), update, plugin, package, String::new());
        Rules { tables: Mutex::new(Some(leak(tables))), ..rules }
    }

    async fn tables(&self) -> Result<&'static Tables, Fault> {
        if let Some(tables) = *locked(&self.tables) {
            return Ok(tables);
        }
        let package = locked(&self.package).clone();
        let tables = self.process.session.tables(package, self.process.plugin.clone()).await?;
        Ok(*locked(&self.tables).insert(tables))
    }

    /// Notes what the plugin can do, of which the first answer counts. Says whether to add that it
    /// obeys names.
    fn note_abilities(&self, accepts_secrets: bool, supports_autonaming: bool) -> bool {
        locked(&self.process.accepts_secrets).get_or_insert(accepts_secrets);
        let vouches =
            !supports_autonaming && self.process.session.names_for(&locked(&self.package).name);
        self.vouches_for_names.fetch_or(vouches, Ordering::Relaxed);
        vouches
    }

    fn is_wrapped(&self) -> bool {
        self.process.session.peers.get().is_some()
    }

    /// The engine takes a wrapped plugin's files to lie beside the proxy.
    fn with_own_folder(&self, request: Bytes) -> Result<Bytes, Fault> {
        let program = locked(&self.package).program.clone();
        let Some(folder) = program.parent().and_then(Path::to_str).filter(|_| self.is_wrapped())
        else {
            return Ok(request);
        };
        let HandshakeRequest { root_directory, program_directory } = decode(&request)?;
        let [root_directory, program_directory] =
            [root_directory, program_directory].map(|given| given.map(|_| folder.to_owned()));
        Ok(edited(&request, &HandshakeRequest { root_directory, program_directory }))
    }

    async fn handshake(&self, request: Bytes) -> Result<Bytes, Fault> {
        let request = self.with_own_folder(request)?;
        let response = self.process.call(Call::Handshake, request).await;
        self.find_tables_for_judge().await?;
        let response = response?;
        let HandshakeResponse { accept_secrets, supports_autonaming } = decode(&response)?;
        let supports_autonaming = self.note_abilities(accept_secrets, supports_autonaming);
        Ok(edited(
            &response,
            &HandshakeResponse { supports_autonaming, ..HandshakeResponse::default() },
        ))
    }

    /// A preview makes no call about a record that it deletes or leaves out, and the judge needs its
    /// table all the same.
    async fn find_tables_for_judge(&self) -> Result<(), Fault> {
        let is_package = locked(&self.package).name != DYNAMIC_BRIDGE;
        if is_package && self.process.session.is_judging() {
            self.tables().await?;
        }
        Ok(())
    }

    async fn configure(&self, request: Bytes) -> Result<Bytes, Fault> {
        let ConfigureRequest { settings, id, urn } = decode(&request)?;
        let mut settings = value::read(&settings)?;
        settings.retain(|name, _| !ENGINE_SETTINGS.contains(&name.as_str()));
        // A provider may take its login from variables of its own.
        settings.insert(Configuration::UNSEEN.into(), self.environment.as_str().into());
        locked(&self.process.session.configured).insert(format!("{urn}::{id}"), settings.clone());
        *locked(&self.process.settings) = settings;
        let response = self.process.call(Call::Configure, request).await?;
        if locked(&self.process.accepts_secrets).is_some() {
            return Ok(response);
        }
        let ConfigureResponse { accept_secrets, supports_autonaming, .. } = decode(&response)?;
        let supports_autonaming = self.note_abilities(accept_secrets, supports_autonaming);
        Ok(edited(
            &response,
            &ConfigureResponse { supports_autonaming, ..ConfigureResponse::default() },
        ))
    }

    async fn parameterize(&self, request: Bytes) -> Result<Bytes, Fault> {
        let response = self.process.call(Call::Parameterize, request.clone()).await?;
        let ParameterizeResponse { name, version } = decode(&response)?;
        let program = locked(&self.package).program.clone();
        let parameter = Some(request);
        *locked(&self.package) = Package { name, version: Some(version), program, parameter };
        *locked(&self.tables) = None;
        self.find_tables_for_judge().await?;
        Ok(response)
    }

    async fn about_resource(&self, call: Call, request: Bytes) -> Result<Bytes, Fault> {
        let urn = urn_in(call, &request)?;
        let tables = self.tables().await?;
        let plugin = &self.process.plugin;
        let (rules, request) =
            match self.moved_types.retyped(call, &urn, &request, tables, plugin).await? {
                Some(Retyped { token, request }) => (tables.rules(token), request),
                None => (Urn::parse(&urn).and_then(|urn| tables.rules(urn.type_name)), request),
            };
        // Those of a wrapped plugin were shown to its maintainer, who alone can heed them.
        for warning in tables.warnings.iter().filter(|_| !self.is_wrapped()) {
            self.process.warn_once(&warning.render(false)).await;
        }
        if let Some(warning) = rules.and_then(|rules| rules.warning.as_ref()) {
            self.process.warn_once(warning).await;
        }
        let mut passed_on = request.clone();
        if call == Call::Check && self.vouches_for_names.load(Ordering::Relaxed) {
            passed_on = without(&request, &[CheckRequest::AUTONAMING])?;
            if passed_on != request && rules.is_none_or(|rules| rules.table.autonames().is_empty())
            {
                let warning = format!(
                    "`{}` heeds `pulumi:autonaming` only where a rule has an `autoname`",
                    tables.package
                );
                self.process.warn_once(&warning).await;
            }
        }
        let process = &self.process;
        let goes_by_id = same_id::concerns(rules.map(|rules| &rules.table));
        let follows_check = call == Call::Diff && process.checks.is_awaited(&urn);
        match call {
            Call::Check => {
                process.checks.note(&urn);
                process.session.holders.forget(&process.update, &urn);
            }
            Call::Delete if goes_by_id => process.guard_id(&urn, &request).await?,
            _ => {}
        }
        let exchange = rules
            .map(|rules| Exchange::new(process, tables, rules, urn.clone(), passed_on.clone()));
        let response = match (exchange, call) {
            (Some(exchange), Call::Check) => exchange.check(decode(&request)?).await?,
            (Some(exchange), Call::Diff) => exchange.diff(follows_check).await?,
            (Some(exchange), Call::Create) => exchange.create().await?,
            (Some(exchange), Call::Read) => exchange.read().await?,
            (Some(exchange), Call::Update) => exchange.update().await?,
            (Some(exchange), Call::Delete) => exchange.delete().await?,
            _ => process.call(call, passed_on).await?,
        };
        if goes_by_id && (follows_check || call == Call::Create) {
            process.note_holder(call, &urn, &request, &response);
        }
        Ok(response)
    }
}

impl Handler for Rules {
    async fn answer(&self, call: Call, request: Bytes) -> Result<Bytes, Fault> {
        match call {
            Call::Handshake => self.handshake(request).await,
            Call::Parameterize => self.parameterize(request).await,
            Call::Configure => self.configure(request).await,
            Call::GetSchema => {
                let response = self.process.call(call, request).await?;
                schema::loosened(response, self.tables().await?)
            }
            Call::Construct => {
                let request = self.process.session.aliases.for_component(request).await?;
                self.process.call(call, request).await
            }
            Call::Check | Call::Diff | Call::Create | Call::Read | Call::Update | Call::Delete => {
                self.about_resource(call, request).await
            }
        }
    }

    async fn insists_on(&self, call: Call) -> bool {
        // Before these two, nothing says which package this is.
        matches!(call, Call::Handshake | Call::Parameterize)
            || self.tables().await.map_or(true, Tables::has_rules)
    }
}
