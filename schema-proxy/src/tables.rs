//! Each provider's tables: the compiled ones, or else the shipped overlay with the user's layers over it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use schema_overlay::diagnostic::{Code, Diagnostic, Diagnostics};
use schema_overlay::folder::{Schema, UserFolder};
use schema_overlay::layers::{self, Running, Stack};
use schema_overlay::model::Version;
use schema_overlay::project::Project;
use schema_overlay::shipped::Shipped;
use schema_plugin::relay::reattach::Pool;
use schema_plugin::wire::decode;
use schema_runtime::Provider;
use schema_runtime::internal::suggestion;

use crate::messages::{Failure, gate, show};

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
        let layers = layers::load(roots, &mut sink);
        gate(&sink)?.iter().for_each(show);
        Ok(Tables { compiled, layers })
    }

    pub(crate) fn compiled(&self, name: &str) -> Option<&'static Provider<'static>> {
        // A Pulumi type has colons, and no Terraform provider would ever be asked about one.
        let is_terraforms =
            |provider: &&Provider<'_>| provider.resources().iter().all(|table| !table.name().contains(':'));
        self.compiled.iter().copied().find(|provider| provider.name() == name).filter(is_terraforms)
    }

    pub(crate) fn has_layers(&self, name: &str) -> bool {
        self.layers.contains_key(name)
    }

    /// The folders of a provider's layers, the lowest first.
    pub(crate) fn folders(&self, name: &str) -> impl Iterator<Item = &Path> {
        self.layers.get(name).into_iter().flatten().filter_map(|layer| layer.name.span.source.path.parent())
    }

    /// One folder may serve many projects, so a shipped provider that this one lacks is no mistake.
    pub(crate) fn warn_of_strangers<'n>(&self, present: impl Iterator<Item = &'n str> + Clone) {
        for (name, layers) in &self.layers {
            if self.compiled(name).is_none() && !present.clone().any(|known| known == name) {
                let message = format!("no provider here is called `{name}`, so these rules are not applied");
                let warning = Diagnostic::warning(Code::Runtime(schema_runtime::Code::Skipped), message);
                show(&warning.at(&layers[0].name.span).maybe_help(suggestion(name, present.clone())));
            }
        }
    }

    /// `schema` is called if the layers have to be held against the provider itself. They live as long as the process.
    pub(crate) fn layered(
        &self,
        name: &str,
        version: &str,
        schema: impl FnOnce() -> Result<String, Failure>,
    ) -> Result<Layered, Failure> {
        static NO_TABLES: Provider = Provider::new("this provider", "", &[]);
        let Some(layers) = self.layers.get(name) else {
            return Ok(Layered { provider: self.compiled(name).unwrap_or(&NO_TABLES), warnings: Vec::new() });
        };
        let (mut sink, version) = (Diagnostics::default(), Version::parse(version)?);
        let base = self.compiled(name).and_then(|_| Shipped(schema_shipped::FILES).folder(name, &mut sink));
        let stack = Stack::new(base, layers.clone());
        let schema = stack.needs_schema_of(&version).then(schema).transpose()?;
        let folder = stack.flatten(schema.as_deref().map(|schema| Running { version: &version, schema: Schema::Printed(schema) }), &mut sink);
        let project = Box::leak(Box::new(Project::new(PathBuf::new(), Vec::from_iter(folder), Vec::new(), &mut sink)));
        let provider = project.resolve(&mut sink).first().map_or(&NO_TABLES, |resolved| resolved.table);
        Ok(Layered { provider, warnings: gate(&sink)? })
    }
}

pub(crate) fn printed_schema(name: &str, pool: &Pool) -> Result<String, Failure> {
    let printed =
        decode(pool.schema()).and_then(|schemas| schema_plugin::schema::printed(name, &schemas, pool.protocol()));
    Ok(printed.map_err(|fault| format!("cannot read the schema of `{name}`: {fault}"))?)
}
