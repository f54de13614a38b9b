//! How much of a plan was looked at, so that silence is not taken for safety.

use std::collections::{BTreeSet, HashSet};

use schema_overlay::bridge::unmapped_help;
use schema_overlay::diagnostic::{Diagnostics, counted, listed};
use schema_runtime::internal::Lineage;
use serde::Serialize;

use crate::Request;
use crate::document::skipped;
use crate::plan::{Operation, Plan};

const MOST_NAMED: usize = 8;

/// Counts of resources.
#[derive(Serialize)]
pub struct Coverage {
    /// All in the plan.
    pub resources: usize,
    /// No table has their type.
    pub uncovered: usize,
    /// Their table has no `identity`, so no delete can be held against another resource.
    pub without_identity: usize,
    /// Their state could not be upgraded or compared.
    pub unreadable: usize,
}

pub(crate) fn measure(
    plan: &Plan,
    request: &Request<'_>,
    unreadable: &[&Operation],
    sink: &mut Diagnostics,
) -> Coverage {
    let unreadable: HashSet<_> = unreadable.iter().map(|operation| operation.key()).collect();
    let lineage = Lineage::new(request.providers);
    let (mut uncovered, mut without_identity) = (Vec::new(), Vec::new());
    for operation in plan.operations.iter().filter(|operation| !unreadable.contains(&operation.key())) {
        let tables = operation.tables(request.providers, &lineage);
        if tables.is_empty() {
            uncovered.push(operation);
        } else if tables.iter().all(|table| table.identity_keys().is_empty())
            && operation.related_tables(request.providers, &lineage).is_empty()
        {
            without_identity.push(operation);
        }
    }
    let coverage = Coverage {
        resources: plan.operations.len(),
        uncovered: uncovered.len(),
        without_identity: without_identity.len(),
        unreadable: unreadable.len(),
    };
    note_gap(uncovered, "no overlay covers", request, sink);
    without_identity.retain(|operation| operation.deletes);
    note_gap(without_identity, "no `identity` rule says what is lost with the delete of", request, sink);
    coverage
}

fn note_gap(mut operations: Vec<&Operation>, gap: &str, request: &Request<'_>, sink: &mut Diagnostics) {
    let code = skipped("").code;
    operations.retain(|operation| !request.allowed.iter().any(|allow| allow.covers(code, &operation.address)));
    let types: BTreeSet<_> = operations.iter().map(|operation| &operation.type_name).collect();
    if !operations.is_empty() {
        let more =
            if types.len() > MOST_NAMED { format!(" and {} more", types.len() - MOST_NAMED) } else { String::new() };
        let (count, types) = (counted(operations.len(), "resource"), listed(types.iter().take(MOST_NAMED)));
        let help =
            operations.iter().find_map(|each| unmapped_help(&each.type_name, request.mappings, request.providers));
        sink.push(skipped(format!("{gap} {count}: {types}{more}")).maybe_help(help));
    }
}
