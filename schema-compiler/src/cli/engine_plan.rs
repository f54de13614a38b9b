//! An engine's plan, read with the tables that it needs.

use std::collections::BTreeMap;
use std::path::Path;

use schema_engine::plan::{self, Mentions, Plan, Proof, SavedPlan, Source};
use schema_overlay::diagnostic::Diagnostic;
use schema_overlay::resolved::Resolved;

use super::report::Report;
use super::rules::{Layers, Purpose, Wanted};
use crate::mappings::mappings_of;

/// What a command has been given of a plan.
pub(super) struct EnginePlan<'p> {
    pub(super) path: &'p Path,
    pub(super) json: &'p str,
    pub(super) saved: Option<&'p SavedPlan>,
    pub(super) proof: Proof,
}

impl EnginePlan<'_> {
    /// Calls `work` if the overlays have no error, and the plan can be read.
    pub(super) fn with_tables(
        &self,
        folder: Option<&Path>,
        layers: &Layers,
        report: &mut Report,
        work: impl FnOnce(&Plan, &[Resolved<'_>], &mut Report),
    ) {
        let Mentions { types, packages } = plan::mentions(self.json);
        let wanted = Wanted {
            texts: Vec::new(),
            packages,
            only_types: Some(&types),
            purpose: Purpose::Apply,
        };
        layers.with_tables(folder, &wanted, report, |_, providers, report| {
            let has_table = |name: &str| {
                providers.iter().any(|resolved| resolved.table.resource(name).is_some())
            };
            let source = Source {
                json: self.json,
                saved: self.saved,
                proof: self.proof,
                mappings: &mappings_of(providers),
                configured: &BTreeMap::new(),
                has_table: &has_table,
            };
            let plan =
                plan::read(&source).map_err(|error| Diagnostic::from(error).in_file(self.path));
            if let Some(plan) = report.sink.keep(plan) {
                work(&plan, providers, report);
            }
        });
    }
}
