//! The shipped overlays as tables. A cloud has over a thousand types, so only those that are asked
//! for are resolved.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use schema_overlay::diagnostic::Diagnostics;
use schema_overlay::folder::Folder;
use schema_overlay::project::Project;
use schema_overlay::shipped::{Shipped, ShippedOverlay};
use schema_runtime::fit::leak;
use schema_runtime::{Provider, Resource};

use crate::catalog::Catalog;

pub(crate) static SHIPPED: Shipped = Shipped(schema_shipped::FILES);
static NO_TABLES: Provider = Provider::new("this provider", "", &[]);
/// How many types a search resolves at a time.
const BATCH: usize = 128;

/// The tables of the shipped provider `name`. With no name there are none.
pub(crate) fn catalog(shipped: Shipped, name: Option<&str>) -> Arc<dyn Catalog> {
    match name.and_then(|name| shipped.overlay(name)) {
        Some(overlay) => Arc::new(overlay),
        None => Arc::new(&NO_TABLES),
    }
}

/// The tables of `folder`, which live as long as the process.
pub(crate) fn resolve(
    folder: Option<Folder>,
    sink: &mut Diagnostics,
) -> &'static Provider<'static> {
    let project = leak(Project::new(PathBuf::new(), Vec::from_iter(folder), Vec::new(), sink));
    project.resolve(sink).first().map_or(&NO_TABLES, |resolved| resolved.table)
}

impl Catalog for ShippedOverlay {
    fn with_types(&self, types: &BTreeSet<String>) -> &'static Provider<'static> {
        // A test has shown that the shipped overlays have no mistake.
        let sink = &mut Diagnostics::default();
        resolve(self.excerpt(types, sink), sink)
    }

    fn with_autonames(&self) -> &'static Provider<'static> {
        self.with_types(&self.types_with_autonames())
    }

    fn has_any(&self, test: fn(&Resource<'static>) -> bool) -> bool {
        let types = self.types();
        if types.is_empty() {
            // Its schema cannot be cut, so any excerpt has all of it.
            return self.with_types(&BTreeSet::new()).has_any(test);
        }
        types.chunks(BATCH).any(|batch| {
            self.with_types(&batch.iter().map(|name| name.to_string()).collect()).has_any(test)
        })
    }

    fn has_rules(&self) -> bool {
        self.sections().any(|section| !section.is_for_judge_alone)
    }
}
