//! A resource's names in the plan, where its table has others.

use std::sync::Arc;

use schema_runtime::Map;

use crate::pulumi::bridge::{BridgedType, Mapping};

/// The way from a plan's names to a table's. With no mapping, they are the same.
#[derive(Clone, Default)]
pub struct Names {
    token: String,
    mapping: Option<Arc<Mapping>>,
}

impl Names {
    /// The names of `token`, through the first of `mappings` that leads it to a type that
    /// `has_table`.
    pub fn of(token: &str, mappings: &[Arc<Mapping>], has_table: &dyn Fn(&str) -> bool) -> Names {
        let leads_to_table = |mapping: &&Arc<Mapping>| {
            mapping.by_token(token).is_some_and(|each| has_table(&each.name))
        };
        let mapping = mappings.iter().find(leads_to_table).filter(|_| !has_table(token));
        Names { token: token.to_owned(), mapping: mapping.cloned() }
    }

    fn bridged(&self) -> Option<&BridgedType> {
        self.mapping.as_ref()?.by_token(&self.token)
    }

    /// The type as its table has it.
    pub fn type_name(&self) -> &str {
        self.bridged().map_or(&self.token, |bridged| &bridged.name)
    }

    pub fn inputs(&self, inputs: Map) -> Map {
        self.bridged().map(|bridged| bridged.fields().to_terraform(&inputs)).unwrap_or(inputs)
    }

    pub fn state(&self, outputs: Map) -> Map {
        self.bridged().map(|bridged| bridged.fields().stored_state(&outputs)).unwrap_or(outputs)
    }

    pub fn settings(&self, settings: Map) -> Map {
        self.mapping
            .as_ref()
            .map(|mapping| mapping.settings.settings_to_terraform(&settings))
            .unwrap_or(settings)
    }

    /// The table's path for one of Pulumi's, less its positions.
    pub fn terraform_path(&self, path: &str) -> String {
        let names: Vec<_> =
            path.split('.').filter_map(|segment| segment.split('[').next()).collect();
        self.bridged().map_or_else(
            || path.to_owned(),
            |bridged| bridged.fields().terraform_path(&names.join(".")),
        )
    }

    /// Some of the table's paths, as the user writes them.
    pub fn spell(&self, paths: &[&str]) -> Vec<String> {
        let spell = |path: &&str| {
            self.bridged()
                .map_or_else(|| (*path).to_owned(), |each| each.fields().pulumi_path(path))
        };
        paths.iter().map(spell).collect()
    }
}
