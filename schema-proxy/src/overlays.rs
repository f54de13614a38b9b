//! Each provider's tables: the shipped overlay, with the user's layers over it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use schema_engine::message::decode;
use schema_engine::pulumi::bridge::Mapping;
use schema_engine::{Engine, Version};
use schema_overlay::diagnostic::{Code, Diagnostic, Diagnostics};
use schema_overlay::disk::Loader;
use schema_overlay::folder::{Folder, Schema, UserFolder};
use schema_overlay::headings::sections_of;
use schema_overlay::layers::{self, Running, Stack};
use schema_overlay::source::Source;
use schema_plugin::relay::reattach::Pool;
use schema_runtime::wording::{is_close, suggestion};

use crate::cache::digest;
use crate::catalog::Catalog;
use crate::messages::{Failure, cannot, gate, show};
use crate::naming::Naming;
use crate::shipped::{self, SHIPPED};

/// The shipped overlays and the user's.
pub(crate) struct Overlays {
    /// By provider, the lowest first.
    layers: BTreeMap<String, Vec<UserFolder>>,
}

/// One provider's tables, and the warnings about its layers.
pub(crate) struct Layered {
    pub(crate) catalog: Arc<dyn Catalog>,
    pub(crate) warnings: Vec<Diagnostic>,
}

impl Overlays {
    pub(crate) fn load(roots: &[PathBuf]) -> Result<Overlays, Failure> {
        let mut sink = Diagnostics::default();
        let layers = layers::load(&mut Loader::default(), roots, &mut sink);
        for own in layers.values().flatten() {
            sink.extend(mistyped_name(own));
        }
        gate(&sink)?.iter().for_each(show);
        Ok(Overlays { layers })
    }

    /// The layers for a Terraform provider, the lowest first.
    pub(crate) fn layers_for(&self, provider: &Naming) -> Vec<&UserFolder> {
        let mut found: Vec<_> =
            self.layers.values().flatten().filter(|layer| provider.takes(layer)).collect();
        found
            .sort_by_key(|layer| (layer.name.span.source.layer, layer.name.value == provider.name));
        found
    }

    /// Whether a proxy in front of this Terraform provider would have anything to do.
    pub(crate) fn has_rules_for(&self, provider: &Naming) -> bool {
        !self.layers_for(provider).is_empty() || shipped_for(provider).is_some()
    }

    pub(crate) fn has_layers(&self, name: &str) -> bool {
        self.layers.contains_key(name)
    }

    /// One folder may serve many projects, so a shipped provider that this one lacks is no mistake.
    pub(crate) fn warn_of_strangers<'n>(&self, present: impl Iterator<Item = &'n str> + Clone) {
        for (name, layers) in &self.layers {
            if SHIPPED.names().all(|shipped| shipped != name)
                && !present.clone().any(|known| known == name)
            {
                let message =
                    format!("no provider here is called `{name}`, so these rules are not applied");
                let warning =
                    Diagnostic::warning(Code::Runtime(schema_runtime::Code::Skipped), message);
                show(
                    &warning.at(&layers[0].name.span).maybe_help(suggestion(name, present.clone())),
                );
            }
        }
    }

    /// The same for Terraform's providers, which also take layers by their types.
    pub(crate) fn warn_of_unused(&self, providers: &[Naming]) {
        let taken = providers.iter().flat_map(|provider| self.layers_for(provider));
        let mut present: Vec<_> = taken.map(|layer| layer.name.value.as_str()).collect();
        present.extend(providers.iter().flat_map(Naming::names));
        self.warn_of_strangers(present.into_iter());
    }

    /// The tables for a Terraform provider. `schema` is called if the layers have to be held
    /// against the provider itself.
    pub(crate) fn layered(
        &self,
        provider: &Naming,
        version: &Version,
        schema: impl FnOnce() -> Result<String, Failure>,
    ) -> Result<Layered, Failure> {
        let base = shipped_for(provider);
        let layers: Vec<_> = self.layers_for(provider).into_iter().cloned().collect();
        if layers.is_empty() {
            return Ok(Layered::shipped(base));
        }
        let mut sink = Diagnostics::default();
        let stack = Stack::new(base.and_then(|name| SHIPPED.folder(name, &mut sink)), layers);
        // Under another name, the same version may have other types.
        let is_variant = base.is_some_and(|base| base != provider.name);
        let schema = (is_variant || stack.needs_schema_of(version)).then(schema).transpose()?;
        let running =
            schema.as_deref().map(|schema| Running { version, schema: Schema::Printed(schema) });
        Layered::resolve(stack.flatten(running, &mut sink), sink)
    }

    /// The shipped tables for a Terraform provider that no rule stands in front of.
    pub(crate) fn unserved(name: &str) -> Arc<dyn Catalog> {
        shipped::catalog(shipped_for(&Naming::presumed(name)))
    }

    /// Whether some overlay or layer has this name, for either engine.
    pub(crate) fn knows(&self, name: &str) -> bool {
        self.has_layers(name) || SHIPPED.names().any(|shipped| shipped == name)
    }

    pub(crate) fn has_terraform_rules(&self, name: &str) -> bool {
        shipped_name(name, Engine::Terraform).is_some()
            || self
                .layers
                .get(name)
                .into_iter()
                .flatten()
                .any(|layer| layer.has_rules_for(Engine::Terraform))
    }

    /// For a Pulumi package, in Terraform's names. `None` if no rule for it has those.
    pub(crate) fn bridged(&self, mapping: &Arc<Mapping>) -> Result<Option<Layered>, Failure> {
        if !mapping.names().iter().any(|name| self.has_layers(name)) {
            let base =
                mapping.names().iter().find_map(|name| shipped_name(name, Engine::Terraform));
            return Ok(base.map(|name| Layered::shipped(Some(name))));
        }
        let mut sink = Diagnostics::default();
        let own = SHIPPED.names().filter(|name| mapping.is_called(name));
        let mut below = own.filter_map(|name| SHIPPED.folder(name, &mut sink)).collect();
        let running = Running { version: &Version::unknown(), schema: Schema::Mapped(mapping) };
        let stack = layers::take_bridged(mapping.clone(), &mut below, &mut self.layers.clone());
        stack.map(|stack| Layered::for_pulumi(stack, Some(running), sink)).transpose()
    }

    /// For a Pulumi package, in its own names. `schema` is awaited as in [`Overlays::layered`].
    pub(crate) async fn in_tokens(
        &self,
        name: &str,
        version: Option<&str>,
        schema: impl Future<Output = Result<String, Failure>>,
    ) -> Result<Layered, Failure> {
        let base = shipped_name(name, Engine::Pulumi);
        let mut layers = self.layers.get(name).cloned().unwrap_or_default();
        layers.retain(|layer| {
            layer.has_rules_for(Engine::Pulumi) || !layer.has_rules_for(Engine::Terraform)
        });
        if layers.is_empty() {
            return Ok(Layered::shipped(base));
        }
        let mut sink = Diagnostics::default();
        let version = version
            .and_then(|version| Version::parse(version).ok())
            .unwrap_or_else(Version::unknown);
        let stack = Stack::new(base.and_then(|name| SHIPPED.folder(name, &mut sink)), layers);
        let schema = if stack.needs_schema_of(&version) { Some(schema.await?) } else { None };
        Layered::for_pulumi(
            stack,
            schema
                .as_deref()
                .map(|schema| Running { version: &version, schema: Schema::Printed(schema) }),
            sink,
        )
    }

    /// The files that have an `autoname`, and so may make a field optional, each with its
    /// provider's name.
    fn naming_rules(&self) -> Vec<(&str, Arc<Source>)> {
        let mut all = Vec::new();
        for name in SHIPPED.names() {
            all.extend(SHIPPED.sources(name).into_iter().map(|source| (name, source)));
        }
        for (name, layers) in &self.layers {
            all.extend(
                layers
                    .iter()
                    .flat_map(|layer| &layer.sources)
                    .map(|source| (name.as_str(), source.clone())),
            );
        }
        all.retain(|(_, source)| sections_of(source).iter().any(|section| section.has_autoname));
        all
    }

    pub(crate) fn naming_providers(&self) -> BTreeSet<String> {
        self.naming_rules().into_iter().map(|(name, _)| name.to_owned()).collect()
    }

    pub(crate) fn naming_digest(&self) -> String {
        digest(self.naming_rules().iter().flat_map(|(name, source)| [*name, &source.text]))
    }
}

impl Layered {
    fn shipped(name: Option<&str>) -> Layered {
        Layered { catalog: shipped::catalog(name), warnings: Vec::new() }
    }

    fn for_pulumi(
        stack: Stack,
        running: Option<Running<'_>>,
        mut sink: Diagnostics,
    ) -> Result<Layered, Failure> {
        let mut folder = stack.flatten(running, &mut sink);
        sink.extend(folder.iter_mut().flat_map(layers::leave_out_misfits));
        let mut layered = Layered::resolve(folder, sink)?;
        // Only snapshots of older releases could settle it.
        layered.warnings.retain(|warning| warning.code != Code::UncheckedName);
        Ok(layered)
    }

    fn resolve(folder: Option<Folder>, mut sink: Diagnostics) -> Result<Layered, Failure> {
        let catalog = Arc::new(shipped::resolve(folder, &mut sink));
        Ok(Layered { catalog, warnings: gate(&sink)? })
    }
}

/// The error for a layer whose name is a slip for that of the shipped provider which its rules are
/// about.
fn mistyped_name(layer: &UserFolder) -> Option<Diagnostic> {
    let name = &layer.name.value;
    let is_meant = |shipped: &&str| {
        !name.starts_with(&format!("{shipped}-"))
            && name != shipped
            && is_close(name, shipped)
            && layer.has_rules_under(shipped)
    };
    let meant = SHIPPED.names().find(is_meant)?;
    let error = Diagnostic::error(
        Code::WrongFile,
        format!("these rules are about `{meant}`, but their folder is called `{name}`"),
    );
    Some(error.at(&layer.name.span).help(format!("did you mean `{meant}`?")))
}

/// `name`, if a shipped overlay has it and is in the names of `engine`.
pub(crate) fn shipped_name(name: &str, engine: Engine) -> Option<&'static str> {
    let found = SHIPPED.names().find(|shipped| *shipped == name)?;
    (SHIPPED.is_for_pulumi(found) == (engine == Engine::Pulumi)).then_some(found)
}

/// The name of the shipped overlay for a Terraform provider.
fn shipped_for(provider: &Naming) -> Option<&'static str> {
    provider.names().find_map(|name| shipped_name(name, Engine::Terraform))
}

pub(crate) fn printed_schema(name: &str, pool: &Pool) -> Result<String, Failure> {
    let printed = decode(pool.schema()).and_then(|schemas| {
        schema_engine::terraform::schema::printed(
            name,
            &schemas,
            &Default::default(),
            pool.protocol(),
        )
    });
    printed.map_err(cannot(format!("read the schema of `{name}`")))
}
