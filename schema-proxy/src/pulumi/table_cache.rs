//! Finds each package's tables, once a run. Overlays cannot leave the thread that read them, so
//! plugins ask through a channel.

use std::collections::{BTreeSet, HashMap};
use std::os::unix::fs::MetadataExt;
use std::sync::Arc;

use schema_engine::Version;
use schema_engine::pulumi::bridge::Mapping;
use schema_judge::Allow;
use schema_overlay::diagnostic::{Code, Diagnostic};
use schema_plugin::connection::Connection;
use schema_plugin::pulumi::messages::GetSchemaRequest;
use schema_plugin::pulumi::plugin;
use schema_plugin::wire::Fault;
use tokio::sync::mpsc;

use super::session::{Order, Package, Session};
use super::tables::{Names, Tables};
use crate::cache::{Cache, digest};
use crate::messages::{Failure, cannot, refused};
use crate::overlays::{Layered, Overlays};

/// What the dynamic bridge calls a provider that it takes from a local file, which may change at
/// any time.
const UNVERSIONED: &str = "0.0.0";

enum NoMapping {
    Unusable(String),
    PluginLost(String),
}

pub(crate) struct TableCache<'l> {
    overlays: &'l Overlays,
    cache: &'l Cache,
    orders: mpsc::UnboundedReceiver<Order>,
    /// Each lives as long as the process.
    known: HashMap<Package, &'static Tables>,
    /// What the packages so far may be called in an overlay.
    pub(crate) names: BTreeSet<String>,
}

impl<'l> TableCache<'l> {
    pub(crate) fn open(
        overlays: &'l Overlays,
        cache: &'l Cache,
        allowed: &[Allow],
    ) -> (TableCache<'l>, Arc<Session>) {
        let (sender, orders) = mpsc::unbounded_channel();
        let session = Session::new(allowed.to_vec(), sender, overlays.naming_providers());
        (
            TableCache { overlays, cache, orders, known: HashMap::new(), names: BTreeSet::new() },
            session.into(),
        )
    }

    /// Answers each order, until the session ends.
    pub(crate) async fn serve(&mut self) {
        while let Some(Order { package, plugin, reply }) = self.orders.recv().await {
            let tables = match self.known.get(&package) {
                Some(tables) => Ok(*tables),
                None => self
                    .find(&package, &plugin)
                    .await
                    .map(|tables| *self.known.entry(package).or_insert(Box::leak(tables.into()))),
            };
            _ = reply.send(tables.map_err(|failure| Fault::Proxy(failure.to_string())));
        }
    }

    /// What is amiss with the rules for a package.
    pub(crate) async fn warnings(
        &mut self,
        package: &Package,
        plugin: &Connection,
    ) -> Result<Vec<Diagnostic>, Failure> {
        Ok(self.find(package, plugin).await?.warnings)
    }

    async fn find(&mut self, package: &Package, plugin: &Connection) -> Result<Tables, Failure> {
        let mut warnings = Vec::new();
        let mapping = match self.mapping(package, plugin).await {
            Ok(mapping) => mapping.map(Arc::new),
            Err(NoMapping::PluginLost(cause)) => return Err(refused(cause)),
            Err(NoMapping::Unusable(cause)) => {
                warnings.push(skipped(format!(
                    "`{}` gives no mapping, so no rule in Terraform's names applies: {cause}",
                    package.name
                )));
                None
            }
        };
        self.names.extend(
            mapping.iter().flat_map(|mapping| mapping.names()).chain([&package.name]).cloned(),
        );

        let bridged =
            mapping.as_ref().map(|mapping| self.overlays.bridged(mapping)).transpose()?.flatten();
        let (names, release, layered) = match bridged {
            Some(layered) => {
                // The dynamic bridge gives a package the version of its provider.
                let own = package
                    .version
                    .clone()
                    .filter(|version| package.parameter.is_some() && version != UNVERSIONED);
                (
                    Names::Terraform,
                    mapping.as_ref().and_then(|mapping| mapping.release.clone()).or(own),
                    layered,
                )
            }
            None => {
                if warnings.is_empty() && self.overlays.has_terraform_rules(&package.name) {
                    warnings.push(skipped(format!(
                        "`{}` bridges no Terraform provider, so no rule in Terraform's names applies",
                        package.name
                    )));
                }
                let version = package.version.as_deref();
                let layered = self
                    .overlays
                    .in_tokens(&package.name, version, schema(package, plugin))
                    .await?;
                (Names::Pulumi, package.version.clone(), layered)
            }
        };
        let Layered { catalog, warnings: of_layers } = layered;
        warnings.extend(of_layers);
        let release = release.and_then(|text| Version::parse(&text).ok());
        Ok(Tables::new(&package.name, catalog, mapping, names, release, warnings))
    }

    /// The plugin's mapping, unless it bridges nothing.
    async fn mapping(
        &self,
        package: &Package,
        plugin: &Connection,
    ) -> Result<Option<Mapping>, NoMapping> {
        let key = cache_key(package);
        let json = match key.as_ref().and_then(|key| self.cache.mapping(key)) {
            Some(json) => json,
            None => match plugin::mapping(plugin).await {
                Ok(json) => {
                    key.iter().for_each(|key| self.cache.keep_mapping(key, &json));
                    json.into()
                }
                Err(Fault::Provider(status)) => {
                    return Err(NoMapping::Unusable(status.message().to_owned()));
                }
                Err(Fault::Proxy(cause)) => return Err(NoMapping::PluginLost(cause)),
            },
        };
        Mapping::of_answer(&json).map_err(|error| NoMapping::Unusable(error.to_string()))
    }
}

fn skipped(message: String) -> Diagnostic {
    Diagnostic::warning(Code::Runtime(schema_runtime::Code::Skipped), message)
}

/// A cloud's mapping takes its plugin a second to make.
fn cache_key(package: &Package) -> Option<String> {
    let file = package
        .program
        .metadata()
        .ok()
        .filter(|_| package.version.as_deref() != Some(UNVERSIONED))?;
    let stamp = format!(
        "{:?}",
        (&package.program, &package.version, file.len(), file.ctime(), file.ctime_nsec())
    );
    Some(digest([stamp.as_bytes(), package.parameter.as_deref().unwrap_or_default()]))
}

async fn schema(package: &Package, plugin: &Connection) -> Result<String, Failure> {
    let mut request = GetSchemaRequest::default();
    if package.parameter.is_some() {
        request.subpackage_name.clone_from(&package.name);
        request.subpackage_version = package.version.clone().unwrap_or_default();
    }
    let schema = plugin::schema(plugin, request).await;
    schema.map_err(cannot(format!("read the schema of `{}`", package.name)))
}
