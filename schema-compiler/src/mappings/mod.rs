//! The mappings and schemas of Pulumi packages: those in files, and those that installed plugins
//! give. Nothing is downloaded.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use schema_engine::pulumi::bridge::{Mapping, unmapped_help};
use schema_overlay::diagnostic::{Diagnostic, Diagnostics};
use schema_overlay::disk::{LARGEST_DOCUMENT, read_text};
use schema_overlay::resolved::Resolved;

#[cfg(unix)]
mod installed;
mod plugins;

pub(crate) use plugins::Sources;

/// By name, the versions that a file names, the likeliest first. With none, the newest that is
/// installed serves.
pub(crate) type Packages = BTreeMap<String, Vec<String>>;

/// Those by which these providers are reached.
pub(crate) fn mappings_of(providers: &[Resolved<'_>]) -> Vec<Arc<Mapping>> {
    providers.iter().filter_map(|resolved| resolved.folder.mapping.clone()).collect()
}

/// What to do about a type that no table has, if it is Pulumi's.
pub(crate) fn help_for(type_name: &str, providers: &[Resolved<'_>]) -> Option<String> {
    let tables: Vec<_> = providers.iter().map(|resolved| resolved.table).collect();
    unmapped_help(type_name, &mappings_of(providers), &tables)
}

/// A plugin is asked only if no file has its package, and its mapping `is_of_use`.
fn find(
    files: &[PathBuf],
    packages: &Packages,
    is_of_use: &dyn Fn(&str) -> bool,
    sink: &mut Diagnostics,
) -> Vec<Arc<Mapping>> {
    let mut all: Vec<Arc<Mapping>> = Vec::new();
    for path in files {
        let read = read_text(path, LARGEST_DOCUMENT).and_then(|text| {
            Mapping::read(&text).map_err(|error| Diagnostic::from(error).in_file(path))
        });
        all.extend(sink.keep(read).map(Arc::new));
    }
    #[cfg(unix)]
    for (package, versions) in packages {
        if is_of_use(package) && all.iter().all(|mapping| mapping.package != *package) {
            all.extend(installed::ask(package, versions, sink).map(Arc::new));
        }
    }
    #[cfg(not(unix))]
    let _ = (packages, is_of_use);
    all
}

#[cfg(unix)]
use installed::schema as installed_schema;

#[cfg(not(unix))]
fn installed_schema(_: &str, _: &[String], _: &mut Diagnostics) -> Option<String> {
    None
}
