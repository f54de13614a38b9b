//! The tables at work in the calls between Pulumi and a plugin. What a rule means is the runtime's to say.

mod autoname;
mod book;
mod check;
mod defaults;
mod diff;
mod exchange;
mod input_diff;
mod ledger;
mod library;
mod past;
mod places;
mod respell;
mod schema;
mod secrets;
mod session;
mod write;

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use book::Book;
use bytes::Bytes;
use exchange::{Exchange, Process};
pub(crate) use library::Library;
use schema_plugin::connection::Connection;
use schema_plugin::pulumi::engine::Engine;
use schema_plugin::pulumi::messages::{
    CheckRequest, ConfigureRequest, ConfigureResponse, HandshakeResponse, ParameterizeResponse, urn_in,
};
use schema_plugin::pulumi::relay::Handler;
use schema_plugin::pulumi::{Call, value};
use schema_plugin::wire::{Fault, decode, edited, without};
use schema_runtime::internal::Urn;
pub(crate) use session::{Package, Session, Update};

use crate::rules::locked;

/// The engine's own, which say nothing of where the provider works.
const ENGINE_SETTINGS: [&str; 3] = ["version", "pluginDownloadURL", "__internal"];
/// Counts as a credential, since a provider may have variables of its own.
const ENVIRONMENT_SETTING: &str = "environment of its process";

/// Stands in front of one process of a plugin.
pub(crate) struct Rules {
    process: Process,
    package: Mutex<Package>,
    book: Mutex<Option<&'static Book>>,
    /// A digest of the process's variables.
    environment: String,
    /// The engine was told that the stack's settings for names are obeyed, though the plugin does not say so.
    vouches_for_names: AtomicBool,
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
            checked: Mutex::default(),
            distrusted: Mutex::default(),
            stale: Mutex::default(),
        };
        Rules { process, package: package.into(), book: Mutex::default(), environment, vouches_for_names: false.into() }
    }

    async fn book(&self) -> Result<&'static Book, Fault> {
        if let Some(book) = *locked(&self.book) {
            return Ok(book);
        }
        let package = locked(&self.package).clone();
        let book = self.process.session.book(package, self.process.plugin.clone()).await?;
        Ok(*locked(&self.book).insert(book))
    }

    /// Notes what the plugin can do, of which the first answer counts. Says whether to add that it obeys names.
    fn note_abilities(&self, accepts_secrets: bool, supports_autonaming: bool) -> bool {
        locked(&self.process.accepts_secrets).get_or_insert(accepts_secrets);
        let vouches = !supports_autonaming && self.process.session.names_for(&locked(&self.package).name);
        self.vouches_for_names.fetch_or(vouches, Ordering::Relaxed);
        vouches
    }

    async fn handshake(&self, request: Bytes) -> Result<Bytes, Fault> {
        let response = self.process.call(Call::Handshake, request).await?;
        let HandshakeResponse { accept_secrets, supports_autonaming } = decode(&response)?;
        let supports_autonaming = self.note_abilities(accept_secrets, supports_autonaming);
        Ok(edited(&response, &HandshakeResponse { supports_autonaming, ..HandshakeResponse::default() }))
    }

    async fn configure(&self, request: Bytes) -> Result<Bytes, Fault> {
        let mut settings = value::read(&decode::<ConfigureRequest>(&request)?.settings)?;
        settings.retain(|name, _| !ENGINE_SETTINGS.contains(&name.as_str()));
        settings.insert(ENVIRONMENT_SETTING.into(), self.environment.as_str().into());
        *locked(&self.process.settings) = settings;
        let response = self.process.call(Call::Configure, request).await?;
        if locked(&self.process.accepts_secrets).is_some() {
            return Ok(response);
        }
        let ConfigureResponse { accept_secrets, supports_autonaming, .. } = decode(&response)?;
        let supports_autonaming = self.note_abilities(accept_secrets, supports_autonaming);
        Ok(edited(&response, &ConfigureResponse { supports_autonaming, ..ConfigureResponse::default() }))
    }

    async fn parameterize(&self, request: Bytes) -> Result<Bytes, Fault> {
        let response = self.process.call(Call::Parameterize, request.clone()).await?;
        let ParameterizeResponse { name, version } = decode(&response)?;
        let mut package = locked(&self.package);
        (package.name, package.version, package.parameter) = (name, Some(version), Some(request));
        *locked(&self.book) = None;
        Ok(response)
    }

    async fn about_resource(&self, call: Call, request: Bytes) -> Result<Bytes, Fault> {
        let urn = urn_in(call, &request)?;
        let book = self.book().await?;
        let rules = Urn::parse(&urn).and_then(|urn| book.rules(urn.type_name));
        for warning in book.warnings.iter().chain(rules.and_then(|rules| rules.warning.as_ref())) {
            self.process.warn_once(warning).await;
        }
        let mut passed_on = request.clone();
        if call == Call::Check && self.vouches_for_names.load(Ordering::Relaxed) {
            passed_on = without(&request, &[CheckRequest::AUTONAMING])?;
            if passed_on != request && rules.is_none_or(|rules| rules.autonames().next().is_none()) {
                let warning =
                    format!("`{}` heeds `pulumi:autonaming` only where a rule has an `autoname`", book.package);
                self.process.warn_once(&warning).await;
            }
        }
        let Some(rules) = rules else { return self.process.call(call, passed_on).await };
        let exchange = Exchange::new(&self.process, book, rules, urn, passed_on);
        match call {
            Call::Check => exchange.check(decode(&request)?).await,
            Call::Diff => exchange.diff().await,
            Call::Create => exchange.create().await,
            Call::Read => exchange.read().await,
            Call::Update => exchange.update().await,
            Call::Delete => exchange.delete().await,
            Call::Handshake | Call::Parameterize | Call::GetSchema | Call::Configure => {
                self.process.call(call, request).await
            }
        }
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
                schema::loosened(response, self.book().await?)
            }
            Call::Check | Call::Diff | Call::Create | Call::Read | Call::Update | Call::Delete => {
                self.about_resource(call, request).await
            }
        }
    }

    async fn insists_on(&self, call: Call) -> bool {
        // Before these two, nothing says which package this is.
        matches!(call, Call::Handshake | Call::Parameterize) || !self.book().await.is_ok_and(Book::is_empty)
    }
}
