//! What the rules leave of each update and replacement in a plan.

use schema_engine::plan::{Operation, Plan};
use schema_runtime::{Map, Provider, Resource};

use crate::judged::judge;
use crate::tables::own_table;

/// One resource that the plan changes, and whose rules see a change too.
pub struct Difference<'p, 'a> {
    pub operation: &'p Operation,
    pub table: &'a Resource<'a>,
    /// The upgraded state.
    pub stored: Map,
    /// The inputs, with their defaults.
    pub wanted: Map,
    /// The top-level fields that differ.
    pub fields: Vec<String>,
}

/// The differences in `plan`, and the changed resources that no table can compare.
pub fn differences<'p, 'a>(
    plan: &'p Plan,
    providers: &[&Provider<'a>],
) -> (Vec<Difference<'p, 'a>>, Vec<&'p Operation>) {
    let mut found = Vec::new();
    let mut uncompared = Vec::new();
    for operation in &plan.operations {
        let is_changed = operation.updates || operation.creates && operation.deletes;
        if !is_changed || operation.before.is_none() || operation.after.is_none() {
            continue;
        }
        match own_table(operation, providers).and_then(|table| compare(table, operation)) {
            Some(difference) if difference.fields.is_empty() => {}
            Some(difference) => found.push(difference),
            None => uncompared.push(operation),
        }
    }
    (found, uncompared)
}

fn compare<'p, 'a>(
    table: &'a Resource<'a>,
    operation: &'p Operation,
) -> Option<Difference<'p, 'a>> {
    let judged = judge(table, operation).ok()?;
    let (stored, _) = judged.old?;
    let (prepared, _) = judged.new?;
    let diff = table.compare(&stored, &prepared).ok()?;
    let mut fields: Vec<_> =
        diff.changes.iter().map(|change| change.location.top_field().to_owned()).collect();
    fields.dedup();
    Some(Difference { operation, table, stored: stored.state, wanted: prepared.inputs, fields })
}
