//! One package's tables, and the way from its names to theirs.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::{Arc, Mutex};

use schema_engine::Version;
use schema_engine::pulumi::bridge::{Fields, Mapping};
use schema_overlay::diagnostic::Diagnostic;
use schema_plugin::locked;
use schema_runtime::fit::{Age, Fitted, Stem, leak};
use schema_runtime::plan::Lineage;
use schema_runtime::{Location, Map, Provider, Resource};

use crate::catalog::{Catalog, age_of};

/// Whose names the tables have.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Names {
    Terraform,
    Pulumi,
}

pub(super) struct Tables {
    pub(super) package: String,
    catalog: Arc<dyn Catalog>,
    /// A bridged package has one, whichever names its tables have.
    pub(super) mapping: Option<Arc<Mapping>>,
    pub(super) warnings: Vec<Diagnostic>,
    names: Names,
    /// The running release, in the tables' own numbering, if that is known.
    release: Option<Version>,
    by_token: Mutex<HashMap<String, Option<&'static TypeRules>>>,
}

/// The rules on one resource type.
pub(super) struct TypeRules {
    pub(super) provider: &'static Provider<'static>,
    pub(super) table: Resource<'static>,
    /// The way to the table's names, unless those are Pulumi's.
    pub(super) translation: Option<&'static Fields>,
    /// What the mapping says of the type, if there is one.
    pub(super) bridged: Option<&'static Fields>,
    /// Says which rules were left out.
    pub(super) warning: Option<String>,
}

impl Tables {
    pub(super) fn new(
        package: &str,
        catalog: Arc<dyn Catalog>,
        mapping: Option<Arc<Mapping>>,
        names: Names,
        release: Option<Version>,
        warnings: Vec<Diagnostic>,
    ) -> Tables {
        Tables {
            package: package.to_owned(),
            catalog,
            mapping,
            warnings,
            names,
            release,
            by_token: Mutex::default(),
        }
    }

    pub(super) fn has_rules(&self) -> bool {
        self.catalog.has_rules()
    }

    /// For each token that has generated names, their paths.
    pub(super) fn autonames(&'static self) -> BTreeMap<&'static str, Vec<String>> {
        // One provider serves all, since each call of the catalog reads the overlay anew.
        let provider = self.catalog.with_autonames();
        let tokens: Vec<_> =
            match self.mapping.as_deref().filter(|_| self.names == Names::Terraform) {
                Some(mapping) => mapping.types().map(|each| each.token.as_str()).collect(),
                None => provider.resources().iter().map(|table| table.name()).collect(),
            };
        let mut named = BTreeMap::new();
        for token in tokens {
            let written = self.type_name(token).and_then(|name| provider.resource(name));
            let Some(written) = written.filter(|table| !table.autonames().is_empty()) else {
                continue;
            };
            if let Some(rules) = self.fit(token, provider, written) {
                let paths = rules.table.autonames();
                named.insert(token, paths.iter().map(|path| rules.pulumi_path(path)).collect());
            }
        }
        named
    }

    /// A provider that has the tables for those of the `tokens` that are this package's.
    pub(super) fn for_tokens(&self, tokens: &BTreeSet<String>) -> &'static Provider<'static> {
        let Some(mapping) = self.mapping.as_deref().filter(|_| self.names == Names::Terraform)
        else {
            return self.catalog.with_types(tokens);
        };
        let types = tokens.iter().filter_map(|token| Some(mapping.by_token(token)?.name.clone()));
        self.catalog.with_types(&types.collect())
    }

    pub(super) fn rules(&'static self, token: &str) -> Option<&'static TypeRules> {
        let find = || {
            let type_name = self.type_name(token)?;
            let provider = self.catalog.with_type(type_name);
            self.fit(token, provider, provider.resource(type_name)?).map(leak)
        };
        *locked(&self.by_token).entry(token.to_owned()).or_insert_with(find)
    }

    /// The types that can read the records of a token with no table, the nearest first.
    pub(super) fn heirs(&'static self, token: &str) -> Vec<&'static str> {
        if self.names == Names::Terraform || self.rules(token).is_some() {
            return Vec::new();
        }
        let lineage = Lineage::new(&[self.catalog.with_type(token)]);
        lineage.heirs(token).into_iter().map(|heir| heir.resource.name()).collect()
    }

    /// What the tables call the type.
    fn type_name<'t>(&'t self, token: &'t str) -> Option<&'t str> {
        match self.names {
            Names::Pulumi => Some(token),
            Names::Terraform => Some(&self.mapping.as_deref()?.by_token(token)?.name),
        }
    }

    fn fit(
        &'static self,
        token: &str,
        provider: &'static Provider<'static>,
        written: &'static Resource<'static>,
    ) -> Option<TypeRules> {
        let bridged = self.mapping.as_deref().and_then(|mapping| mapping.by_token(token));
        let fields = bridged.map(|each| each.fields());
        let age = age_of(self.release.as_ref(), provider);
        if self.names == Names::Pulumi {
            let is_held_back = age == Age::Older && !written.all_upgrades().is_empty();
            let warning = is_held_back.then(|| {
                format!("the upgrades of {token} are for a later release, and are not applied")
            });
            let table = if is_held_back { written.upgrades(&[]) } else { *written };
            return Some(TypeRules {
                provider,
                table,
                translation: None,
                bridged: fields,
                warning,
            });
        }
        // A mapping has no schema versions.
        let live = Resource::new(written.name(), fields?.to_table(Some(written.block())))
            .schema_version(written.version());
        let Fitted { table, warning } = Fitted::new(written, live, age, Stem::LogicalName);
        Some(TypeRules { provider, table, translation: fields, bridged: fields, warning })
    }

    pub(super) fn settings(&self, settings: &Map) -> Map {
        match self.mapping.as_deref().filter(|_| self.names == Names::Terraform) {
            Some(mapping) => mapping.settings.settings_to_terraform(settings),
            None => settings.clone(),
        }
    }
}

impl TypeRules {
    pub(super) fn pulumi_location(&self, location: &Location) -> Location {
        self.translation
            .map_or_else(|| location.clone(), |fields| fields.pulumi_location(location).0)
    }

    pub(super) fn for_table(&self, inputs: &Map) -> Map {
        self.translation.map_or_else(|| inputs.clone(), |fields| fields.to_terraform(inputs))
    }

    pub(super) fn for_pulumi(&self, members: Map) -> Map {
        self.translation.map(|fields| fields.to_pulumi(&members)).unwrap_or(members)
    }

    pub(super) fn pulumi_path(&self, path: &str) -> String {
        self.translation.map_or_else(|| path.to_owned(), |fields| fields.pulumi_path(path))
    }

    pub(super) fn table_path(&self, path: &str) -> String {
        self.translation.map_or_else(|| path.to_owned(), |fields| fields.terraform_path(path))
    }
}
