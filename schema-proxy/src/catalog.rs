//! Where a proxy gets one provider's tables from.

use std::collections::BTreeSet;

use schema_engine::Version;
use schema_runtime::fit::Age;
use schema_runtime::{Provider, Resource};

/// One provider's tables, which may be made only as they are asked for. Each lives as long as the
/// process.
pub(crate) trait Catalog: Send + Sync {
    /// A provider that has the tables of these types, and of those that share their objects.
    fn with_types(&self, types: &BTreeSet<String>) -> &'static Provider<'static>;

    /// A provider that has every table with a generated name.
    fn with_autonames(&self) -> &'static Provider<'static>;

    /// Whether some table passes `test`.
    fn has_any(&self, test: fn(&Resource<'static>) -> bool) -> bool;

    /// Whether a proxy has anything to do.
    fn has_rules(&self) -> bool {
        self.has_any(|table| table.guards_deletes() || table.has_diff_rules())
    }

    fn with_type(&self, type_name: &str) -> &'static Provider<'static> {
        self.with_types(&BTreeSet::from([type_name.to_owned()]))
    }
}

impl Catalog for &'static Provider<'static> {
    fn with_types(&self, _: &BTreeSet<String>) -> &'static Provider<'static> {
        self
    }

    fn with_autonames(&self) -> &'static Provider<'static> {
        self
    }

    fn has_any(&self, test: fn(&Resource<'static>) -> bool) -> bool {
        self.resources().iter().any(|table| test(table))
    }
}

/// How the `running` release stands to the one that the tables of `provider` were written for.
pub(crate) fn age_of(running: Option<&Version>, provider: &Provider<'_>) -> Age {
    match (running, Version::parse(provider.release())) {
        (Some(running), Ok(written)) if running.is_of_earlier_series_than(&written) => Age::Older,
        _ => Age::SameOrNewer,
    }
}
