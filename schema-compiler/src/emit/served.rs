//! The tables that only a served provider has: its settings and its data sources.

use std::collections::HashSet;
use std::fmt::Write;
use std::path::{Path, PathBuf};

use schema_overlay::resolved::Resolved;

use super::idents::{DATA_SOURCES_MODULE, escaped, snake, unique, without_prefix};
use super::resource;
use super::structs::{self, Drafts};

/// No resource's module starts with two underscores.
const SETTINGS_MODULE: &str = "__settings";

#[derive(Default)]
pub(super) struct Served {
    pub(super) files: Vec<(PathBuf, String)>,
    /// For the provider's own module.
    pub(super) items: String,
    /// The calls that add these tables to the provider's.
    pub(super) builders: String,
}

/// Their files lie in `folder`.
pub(super) fn tables(resolved: &Resolved<'_>, folder: &Path) -> Served {
    let mut served = Served::default();
    let Some(settings) = resolved.table.settings() else { return served };
    let mut source = resource::table(settings);
    _ = writeln!(served.items, "\nmod {SETTINGS_MODULE};");
    _ = writeln!(served.items, "pub use {SETTINGS_MODULE}::RESOURCE as SETTINGS;");
    if resolved.has_structs {
        source += &structs::module(settings, "settings", Drafts::Without);
        _ = writeln!(
            served.items,
            "#[allow(unused_imports)]\npub use {SETTINGS_MODULE}::structs::*;"
        );
    }
    served.files.push((folder.join(format!("{SETTINGS_MODULE}.rs")), source));
    served.builders += ".served_with(&SETTINGS)";
    if !resolved.table.data_sources().is_empty() {
        add_data_sources(resolved, &folder.join(DATA_SOURCES_MODULE), &mut served);
    }
    served
}

fn add_data_sources(resolved: &Resolved<'_>, folder: &Path, served: &mut Served) {
    let mut taken = HashSet::new();
    _ = writeln!(served.items, "\npub mod {DATA_SOURCES_MODULE} {{");
    served.builders += ".reading(&[\n";
    for table in resolved.table.data_sources() {
        let short = without_prefix(table.name(), resolved.table.name());
        let name = unique(snake(short), |name| taken.insert(name.to_owned()));
        let mut source = resource::table(table);
        if resolved.has_structs {
            source += &structs::module(table, &name, Drafts::With);
        }
        served.files.push((folder.join(format!("{name}.rs")), source));
        _ = writeln!(served.items, "    pub mod {};", escaped(&name));
        _ = writeln!(served.builders, "    &{DATA_SOURCES_MODULE}::{}::RESOURCE,", escaped(&name));
    }
    served.items += "}\n";
    served.builders += "])";
}
