//! Each provider's tables: the shipped overlay, with the user's layers over it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use schema_engine::message::decode;
use schema_engine::pulumi::bridge::{Mapping, is_token};
use schema_engine::{Engine, Version};
use schema_overlay::diagnostic::{Code, Diagnostic, Diagnostics};
use schema_overlay::disk::Loader;
use schema_overlay::folder::{Folder, Schema, UserFolder};
use schema_overlay::headings::sections_of;
use schema_overlay::layers::{self, Forgiven, Running, Stack};
use schema_overlay::shipped::{Content, Shipped};
use schema_overlay::source::Source;
use schema_plugin::relay::reattach::Pool;
use schema_runtime::Provider;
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
    shipped: Shipped,
    /// The shipped overlays that have no snapshot.
    natives: Vec<UserFolder>,
    /// A program's own tables, which take the place of all overlays.
    own_tables: Option<&'static Provider<'static>>,
}

/// One provider's tables, and the warnings about its layers.
pub(crate) struct Layered {
    pub(crate) catalog: Arc<dyn Catalog>,
    pub(crate) warnings: Vec<Diagnostic>,
}

impl Overlays {
    pub(crate) fn load(roots: &[PathBuf]) -> Result<Overlays, Failure> {
        Overlays::over(SHIPPED, roots)
    }

    pub(crate) fn over(shipped: Shipped, roots: &[PathBuf]) -> Result<Overlays, Failure> {
        let mut sink = Diagnostics::default();
        let layers = layers::load(&mut Loader::default(), roots, &mut sink);
        for own in layers.values().flatten() {
            sink.extend(mistyped_name(shipped, own));
        }
        gate(&sink)?.iter().for_each(show);
        Ok(Overlays { layers, shipped, natives: shipped.natives(), own_tables: None })
    }

    pub(crate) fn of_tables(provider: &'static Provider<'static>) -> Overlays {
        let layers = BTreeMap::new();
        Overlays { layers, shipped: Shipped(&[]), natives: Vec::new(), own_tables: Some(provider) }
    }

    /// `name`, if a shipped overlay with a snapshot has it and is in the names of `engine`.
    pub(crate) fn shipped_name(&self, name: &str, engine: Engine) -> Option<&'static str> {
        let found = self.shipped.names().find(|shipped| *shipped == name)?;
        (self.shipped.is_for_pulumi(found) == (engine == Engine::Pulumi)).then_some(found)
    }

    /// The name of the shipped overlay for a Terraform provider.
    fn shipped_for(&self, provider: &Naming) -> Option<&'static str> {
        provider.names().find_map(|name| self.shipped_name(name, Engine::Terraform))
    }

    fn native(&self, name: &str) -> Option<&UserFolder> {
        self.natives.iter().find(|native| native.name.value == name)
    }

    fn is_shipped(&self, name: &str) -> bool {
        self.shipped.names().any(|shipped| shipped == name) || self.native(name).is_some()
    }

    fn shipped_alone(&self, name: Option<&str>) -> Layered {
        Layered { catalog: shipped::catalog(self.shipped, name), warnings: Vec::new() }
    }

    fn own_tables_for(&self, engine: Engine) -> Option<Layered> {
        let provider = self.own_tables?;
        let has_tokens = provider.resources().iter().any(|table| is_token(table.name()));
        (has_tokens == (engine == Engine::Pulumi))
            .then(|| Layered { catalog: Arc::new(provider), warnings: Vec::new() })
    }

    /// All that is about one Pulumi package: the shipped files, and the layers, the lowest first.
    pub(crate) fn about_package(
        &self,
        name: &str,
        mapping: Option<&Mapping>,
    ) -> (Vec<(&'static str, Content)>, Vec<&UserFolder>) {
        let is_own = |own: &str| mapping.map_or(own == name, |mapping| mapping.is_called(own));
        let mut sources = Vec::new();
        for shipped in self.shipped.names().filter(|shipped| is_own(shipped)) {
            if mapping.is_some() || self.shipped.is_for_pulumi(shipped) {
                sources.extend(self.shipped.sources(shipped).into_iter().take(1));
            }
        }
        let native = self.native(name).filter(|_| sources.is_empty());
        sources.extend(native.and_then(|native| native.sources.first().cloned()));
        let files = sources.iter().flat_map(|source| self.shipped.files_beside(source));

        let mut layers = Vec::from_iter(self.layers.values().flatten());
        layers.retain(|layer| is_own(&layer.name.value));
        layers.sort_by_key(|layer| layer.name.span.source.layer);
        (files.collect(), layers)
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
        !self.layers_for(provider).is_empty() || self.shipped_for(provider).is_some()
    }

    pub(crate) fn has_any_layers(&self) -> bool {
        !self.layers.is_empty()
    }

    pub(crate) fn has_layers(&self, name: &str) -> bool {
        self.layers.contains_key(name)
    }

    /// One folder may serve many projects, so a shipped provider that this one lacks is no mistake.
    pub(crate) fn warn_of_strangers<'n>(&self, present: impl Iterator<Item = &'n str> + Clone) {
        for (name, layers) in &self.layers {
            if !self.is_shipped(name) && !present.clone().any(|known| known == name) {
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
        let base = self.shipped_for(provider);
        let layers: Vec<_> = self.layers_for(provider).into_iter().cloned().collect();
        if layers.is_empty() {
            return Ok(self.shipped_alone(base));
        }
        let mut sink = Diagnostics::default();
        let stack = Stack::new(base.and_then(|name| self.shipped.folder(name, &mut sink)), layers);
        // Under another name, the same version may have other types.
        let is_variant = base.is_some_and(|base| base != provider.name);
        let schema = (is_variant || stack.needs_schema_of(version)).then(schema).transpose()?;
        let running =
            schema.as_deref().map(|schema| Running { version, schema: Schema::Printed(schema) });
        Layered::resolve(stack.flatten(running, &mut sink), sink)
    }

    /// The shipped tables for a Terraform provider that no rule stands in front of.
    pub(crate) fn unserved(name: &str) -> Arc<dyn Catalog> {
        let overlay = SHIPPED.names().find(|own| *own == name && !SHIPPED.is_for_pulumi(own));
        shipped::catalog(SHIPPED, overlay)
    }

    /// Whether some overlay or layer has this name, for either engine.
    pub(crate) fn knows(&self, name: &str) -> bool {
        self.has_layers(name) || self.is_shipped(name)
    }

    pub(crate) fn has_terraform_rules(&self, name: &str) -> bool {
        self.shipped_name(name, Engine::Terraform).is_some() && self.native(name).is_none()
            || self.own_tables_for(Engine::Terraform).is_some()
            || self
                .layers
                .get(name)
                .into_iter()
                .flatten()
                .any(|layer| layer.has_rules_for(Engine::Terraform))
    }

    /// For a Pulumi package, in Terraform's names. `None` if no rule for it has those.
    pub(crate) fn bridged(&self, mapping: &Arc<Mapping>) -> Result<Option<Layered>, Failure> {
        if self.own_tables.is_some() {
            return Ok(self.own_tables_for(Engine::Terraform));
        }
        if !mapping.names().iter().any(|name| self.has_layers(name)) {
            let base =
                mapping.names().iter().find_map(|name| self.shipped_name(name, Engine::Terraform));
            return Ok(base.map(|name| self.shipped_alone(Some(name))));
        }
        let mut sink = Diagnostics::default();
        let own = self.shipped.names().filter(|name| mapping.is_called(name));
        let mut below = own.filter_map(|name| self.shipped.folder(name, &mut sink)).collect();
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
        if let Some(own) = self.own_tables_for(Engine::Pulumi) {
            return Ok(own);
        }
        let base = self.shipped_name(name, Engine::Pulumi);
        let mut layers = Vec::from_iter(self.native(name).cloned());
        layers.extend(self.layers.get(name).cloned().unwrap_or_default());
        layers.retain(UserFolder::suits_native);
        if layers.is_empty() {
            return Ok(self.shipped_alone(base));
        }
        let mut sink = Diagnostics::default();
        let version = version
            .and_then(|version| Version::parse(version).ok())
            .unwrap_or_else(Version::unknown);
        let stack = Stack::new(base.and_then(|name| self.shipped.folder(name, &mut sink)), layers);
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
        for name in self.shipped.names() {
            all.extend(self.shipped.sources(name).into_iter().map(|source| (name, source)));
        }
        for UserFolder { name, sources, .. } in
            self.natives.iter().chain(self.layers.values().flatten())
        {
            all.extend(sources.iter().map(|source| (name.value.as_str(), source.clone())));
        }
        all.retain(|(_, source)| sections_of(source).iter().any(|section| section.has_autoname));
        all
    }

    pub(crate) fn naming_providers(&self) -> BTreeSet<String> {
        let mut names = Vec::from_iter(self.naming_rules().into_iter().map(|(name, _)| name));
        let has_names =
            |own: &&Provider<'_>| own.resources().iter().any(|table| !table.autonames().is_empty());
        names.extend(self.own_tables.filter(has_names).map(|own| own.name()));
        names.into_iter().map(str::to_owned).collect()
    }

    pub(crate) fn naming_digest(&self) -> String {
        digest(self.naming_rules().iter().flat_map(|(name, source)| [*name, &source.text]))
    }
}

impl Layered {
    fn for_pulumi(
        stack: Stack,
        running: Option<Running<'_>>,
        mut sink: Diagnostics,
    ) -> Result<Layered, Failure> {
        let mut folder = stack.flatten(running, &mut sink);
        if let Some(folder) = &mut folder {
            sink.extend(layers::leave_out_misfits(folder, Forgiven::All));
        }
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
fn mistyped_name(shipped: Shipped, layer: &UserFolder) -> Option<Diagnostic> {
    let name = &layer.name.value;
    let is_meant = |shipped: &&str| {
        !name.starts_with(&format!("{shipped}-"))
            && name != shipped
            && is_close(name, shipped)
            && layer.has_rules_under(shipped)
    };
    let meant = shipped.names().find(is_meant)?;
    let error = Diagnostic::error(
        Code::WrongFile,
        format!("these rules are about `{meant}`, but their folder is called `{name}`"),
    );
    Some(error.at(&layer.name.span).help(format!("did you mean `{meant}`?")))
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
