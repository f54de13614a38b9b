//! Each provider's tables: the compiled ones, or else the shipped overlay with the user's layers over it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use schema_overlay::bridge::{Mapping, is_token};
use schema_overlay::diagnostic::{Code, Diagnostic, Diagnostics};
use schema_overlay::disk::Loader;
use schema_overlay::folder::{Folder, Schema, UserFolder};
use schema_overlay::layers::{self, Running, Stack};
use schema_overlay::model::{Engine, Version};
use schema_overlay::project::Project;
use schema_overlay::shipped::Shipped;
use schema_plugin::relay::reattach::Pool;
use schema_plugin::wire::decode;
use schema_runtime::Provider;
use schema_runtime::internal::{is_close, suggestion};

use crate::cache::digest;
use crate::messages::{Failure, gate, show};
use crate::naming::Naming;

pub(crate) type Compiled = &'static [&'static Provider<'static>];

pub(crate) struct Tables {
    compiled: Compiled,
    /// By provider, the lowest first.
    layers: BTreeMap<String, Vec<UserFolder>>,
}

/// One provider's tables, and the warnings about its layers.
pub(crate) struct Layered {
    pub(crate) provider: &'static Provider<'static>,
    pub(crate) warnings: Vec<Diagnostic>,
}

impl Tables {
    pub(crate) fn load(compiled: Compiled, roots: &[PathBuf]) -> Result<Tables, Failure> {
        let mut sink = Diagnostics::default();
        let layers = layers::load(&mut Loader::default(), roots, &mut sink);
        for own in layers.values().flatten() {
            sink.extend(mistyped_name(own, compiled));
        }
        gate(&sink)?.iter().for_each(show);
        Ok(Tables { compiled, layers })
    }

    /// The compiled tables for a Terraform provider.
    fn compiled_for(&self, provider: &Naming) -> Option<&'static Provider<'static>> {
        provider.names().find_map(|name| self.compiled(name))
    }

    /// The layers for a Terraform provider, the lowest first.
    pub(crate) fn layers_for(&self, provider: &Naming) -> Vec<&UserFolder> {
        let mut found: Vec<_> = self.layers.values().flatten().filter(|layer| provider.takes(layer)).collect();
        found.sort_by_key(|layer| (layer.name.span.source.layer, layer.name.value == provider.name));
        found
    }

    /// Whether a proxy in front of this Terraform provider would have anything to do.
    pub(crate) fn has_rules_for(&self, provider: &Naming) -> bool {
        !self.layers_for(provider).is_empty() || self.compiled_for(provider).is_some()
    }

    /// Only tables in Terraform's names.
    pub(crate) fn compiled(&self, name: &str) -> Option<&'static Provider<'static>> {
        self.compiled
            .iter()
            .copied()
            .find(|provider| provider.name() == name)
            .filter(|provider| is_terraforms(provider))
    }

    pub(crate) fn has_layers(&self, name: &str) -> bool {
        self.layers.contains_key(name)
    }

    /// One folder may serve many projects, so a shipped provider that this one lacks is no mistake.
    pub(crate) fn warn_of_strangers<'n>(&self, present: impl Iterator<Item = &'n str> + Clone) {
        for (name, layers) in &self.layers {
            if self.compiled.iter().all(|shipped| shipped.name() != name) && !present.clone().any(|known| known == name)
            {
                let message = format!("no provider here is called `{name}`, so these rules are not applied");
                let warning = Diagnostic::warning(Code::Runtime(schema_runtime::Code::Skipped), message);
                show(&warning.at(&layers[0].name.span).maybe_help(suggestion(name, present.clone())));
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

    /// The tables for a Terraform provider. `schema` is called if the layers have to be held against the provider itself.
    pub(crate) fn layered(
        &self,
        provider: &Naming,
        version: &Version,
        schema: impl FnOnce() -> Result<String, Failure>,
    ) -> Result<Layered, Failure> {
        let base = self.compiled_for(provider);
        let layers: Vec<_> = self.layers_for(provider).into_iter().cloned().collect();
        if layers.is_empty() {
            return Ok(Layered::compiled(base));
        }
        let mut sink = Diagnostics::default();
        let stack = Stack::new(sources_of(base, &mut sink), layers);
        // Under another name, the same version may have other types.
        let is_variant = base.is_some_and(|base| base.name() != provider.name);
        let schema = (is_variant || stack.needs_schema_of(version)).then(schema).transpose()?;
        let running = schema.as_deref().map(|schema| Running { version, schema: Schema::Printed(schema) });
        Layered::resolve(stack.flatten(running, &mut sink), sink)
    }

    /// Whether some overlay or layer has this name, for either engine.
    pub(crate) fn knows(&self, name: &str) -> bool {
        self.has_layers(name) || self.compiled.iter().any(|provider| provider.name() == name)
    }

    pub(crate) fn has_terraform_rules(&self, name: &str) -> bool {
        self.compiled(name).is_some()
            || self.layers.get(name).into_iter().flatten().any(|layer| layer.has_rules_for(Engine::Terraform))
    }

    /// For a Pulumi package, in Terraform's names. `None` if no rule for it has those.
    pub(crate) fn bridged(&self, mapping: &Arc<Mapping>) -> Result<Option<Layered>, Failure> {
        if !mapping.names().iter().any(|name| self.has_layers(name)) {
            return Ok(mapping
                .names()
                .iter()
                .find_map(|name| self.compiled(name))
                .map(|found| Layered::compiled(Some(found))));
        }
        let mut sink = Diagnostics::default();
        let own = self.compiled.iter().filter(|provider| mapping.is_called(provider.name()));
        let mut below = own.filter_map(|provider| sources_of(Some(provider), &mut sink)).collect();
        let running = Running { version: &Version::unknown(), schema: Schema::Mapped(mapping) };
        let stack = layers::take_bridged(mapping.clone(), &mut below, &mut self.layers.clone());
        stack.map(|stack| Layered::for_pulumi(stack, Some(running), sink)).transpose()
    }

    /// For a Pulumi package, in its own names. `schema` is awaited as in [`Tables::layered`].
    pub(crate) async fn in_tokens(
        &self,
        name: &str,
        version: Option<&str>,
        schema: impl Future<Output = Result<String, Failure>>,
    ) -> Result<Layered, Failure> {
        let base = self.compiled.iter().copied().find(|provider| provider.name() == name && !is_terraforms(provider));
        let mut layers = self.layers.get(name).cloned().unwrap_or_default();
        layers.retain(|layer| layer.has_rules_for(Engine::Pulumi) || !layer.has_rules_for(Engine::Terraform));
        if layers.is_empty() {
            return Ok(Layered::compiled(base));
        }
        let mut sink = Diagnostics::default();
        let version = version.and_then(|version| Version::parse(version).ok()).unwrap_or_else(Version::unknown);
        let stack = Stack::new(sources_of(base, &mut sink), layers);
        let schema = if stack.needs_schema_of(&version) { Some(schema.await?) } else { None };
        Layered::for_pulumi(
            stack,
            schema.as_deref().map(|schema| Running { version: &version, schema: Schema::Printed(schema) }),
            sink,
        )
    }

    /// Each provider's name, with each text that may make one of its fields optional.
    fn naming_rules(&self) -> Vec<(&str, String)> {
        let mut all = Vec::new();
        for provider in self.compiled {
            for table in provider.resources() {
                let named = table.block().fields().iter().filter(|field| field.naming().is_some());
                all.extend(named.map(|field| (provider.name(), format!("{}.{}", table.name(), field.name()))));
            }
        }
        for (name, layers) in &self.layers {
            let sources =
                layers.iter().flat_map(|layer| &layer.sources).filter(|source| source.text.contains("autoname"));
            all.extend(sources.map(|source| (name.as_str(), source.text.clone())));
        }
        all
    }

    pub(crate) fn naming_providers(&self) -> BTreeSet<String> {
        self.naming_rules().into_iter().map(|(name, _)| name.to_owned()).collect()
    }

    pub(crate) fn naming_digest(&self) -> String {
        digest(self.naming_rules().iter().flat_map(|(name, text)| [*name, text]))
    }
}

impl Layered {
    fn compiled(provider: Option<&'static Provider<'static>>) -> Layered {
        static NO_TABLES: Provider = Provider::new("this provider", "", &[]);
        Layered { provider: provider.unwrap_or(&NO_TABLES), warnings: Vec::new() }
    }

    fn for_pulumi(stack: Stack, running: Option<Running<'_>>, mut sink: Diagnostics) -> Result<Layered, Failure> {
        let mut folder = stack.flatten(running, &mut sink);
        sink.extend(folder.iter_mut().flat_map(layers::leave_out_misfits));
        let mut layered = Layered::resolve(folder, sink)?;
        // Only snapshots of older releases could settle it.
        layered.warnings.retain(|warning| warning.code != Code::UncheckedName);
        Ok(layered)
    }

    /// The tables live as long as the process.
    fn resolve(folder: Option<Folder>, mut sink: Diagnostics) -> Result<Layered, Failure> {
        let project = Box::leak(Box::new(Project::new(PathBuf::new(), Vec::from_iter(folder), Vec::new(), &mut sink)));
        let provider = project.resolve(&mut sink).first().map(|resolved| resolved.table);
        Ok(Layered { warnings: gate(&sink)?, ..Layered::compiled(provider) })
    }
}

/// The error for a layer whose name is a slip for that of the shipped provider which its rules are about.
fn mistyped_name(layer: &UserFolder, compiled: Compiled) -> Option<Diagnostic> {
    let name = &layer.name.value;
    let is_meant = |shipped: &&str| {
        !name.starts_with(&format!("{shipped}-"))
            && name != shipped
            && is_close(name, shipped)
            && layer.has_rules_under(shipped)
    };
    let meant = compiled.iter().map(|provider| provider.name()).find(is_meant)?;
    let error = Diagnostic::error(
        Code::WrongFile,
        format!("these rules are about `{meant}`, but their folder is called `{name}`"),
    );
    Some(error.at(&layer.name.span).help(format!("did you mean `{meant}`?")))
}

fn is_terraforms(provider: &Provider<'_>) -> bool {
    provider.resources().iter().all(|table| !is_token(table.name()))
}

fn sources_of(compiled: Option<&Provider<'_>>, sink: &mut Diagnostics) -> Option<Folder> {
    Shipped(schema_shipped::FILES).folder(compiled?.name(), sink)
}

pub(crate) fn printed_schema(name: &str, pool: &Pool) -> Result<String, Failure> {
    let printed =
        decode(pool.schema()).and_then(|schemas| schema_plugin::schema::printed(name, &schemas, pool.protocol()));
    Ok(printed.map_err(|fault| format!("cannot read the schema of `{name}`: {fault}"))?)
}
