//! The names by which a Terraform provider gets its rules. They go by its types, whatever it is
//! called.

use std::collections::BTreeMap;

use schema_engine::message::decode;
use schema_engine::terraform::schema::messages::Schemas;
use schema_overlay::folder::UserFolder;
use schema_plugin::relay::reattach::Pool;

/// What a provider is called, and what its types are.
#[derive(Clone)]
pub(crate) struct Naming {
    /// The last part of its address, such as `google-beta`.
    pub(crate) name: String,
    /// What most of its types start with, such as `google`.
    pub(crate) prefix: String,
}

impl Naming {
    /// For a provider that has not been asked for its types.
    pub(crate) fn presumed(name: &str) -> Naming {
        Naming { name: name.to_owned(), prefix: name.to_owned() }
    }

    pub(crate) fn of_running(name: &str, pool: &Pool) -> Naming {
        let schemas: Schemas = decode(pool.schema()).unwrap_or_default();
        let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
        for type_name in schemas.resources.keys() {
            *counts.entry(type_name.split('_').next().unwrap_or_default()).or_default() += 1;
        }
        let commonest = counts.into_iter().max_by_key(|(_, count)| *count);
        Naming {
            name: name.to_owned(),
            prefix: commonest.map_or(name, |(prefix, _)| prefix).to_owned(),
        }
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &str> + Clone {
        [self.name.as_str(), self.prefix.as_str()].into_iter()
    }

    /// Whether `layer` is for this provider. One that is named after another variant of it is that
    /// one's alone.
    pub(crate) fn takes(&self, layer: &UserFolder) -> bool {
        let name = &layer.name.value;
        let is_other_variant = name.starts_with(&format!("{}-", self.prefix));
        self.names().any(|own| own == name)
            || !is_other_variant && layer.has_rules_under(&self.prefix)
    }
}
