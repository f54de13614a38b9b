//! How much of a plan was looked at, so that silence is not taken for safety.

use std::collections::{BTreeSet, HashSet};

use schema_engine::plan::{Operation, Plan};
use schema_runtime::plan::Lineage;
use schema_runtime::wording::{counted, listed};
use schema_runtime::{Code, Problem};
use serde::Serialize;

use crate::Rules;
use crate::tables::{holds_object, judging_tables, related_tables};

const MOST_NAMED: usize = 8;

/// Gives what to do about a type that no table has, if anything can be done.
pub type UncoveredHelp<'h> = &'h dyn Fn(&str) -> Option<String>;

/// Counts of resources.
#[derive(Serialize)]
pub struct Coverage {
    /// All that are in the plan.
    pub resources: usize,
    /// Those whose type no table has.
    pub uncovered: usize,
    /// Those whose table has no `identity`, so no delete can be held against another resource.
    pub without_identity: usize,
    /// Those whose state could not be upgraded or compared.
    pub unreadable: usize,
}

pub(crate) fn measure(
    plan: &Plan,
    rules: &Rules<'_>,
    unreadable: &[&Operation],
    help: UncoveredHelp<'_>,
    findings: &mut Vec<Problem>,
) -> Coverage {
    let unreadable: HashSet<_> = unreadable.iter().map(|operation| operation.key()).collect();
    let lineage = Lineage::new(rules.providers);
    let mut uncovered = Vec::new();
    let mut without_identity = Vec::new();
    for operation in
        plan.operations.iter().filter(|operation| !unreadable.contains(&operation.key()))
    {
        let tables = judging_tables(operation, rules.providers, &lineage);
        if tables.is_empty() {
            uncovered.push(operation);
        } else if tables.iter().all(|table| table.identity_keys().is_empty())
            && related_tables(operation, rules.providers, &lineage).is_empty()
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
    findings.extend(gap(uncovered, "no overlay covers", rules, help));
    without_identity
        .retain(|operation| operation.deletes && holds_object(operation, rules.providers));
    findings.extend(gap(
        without_identity,
        "no `identity` rule says what is lost with the delete of",
        rules,
        help,
    ));
    coverage
}

/// The warning about those of `operations` that are not allowed. `opening` says what they lack.
fn gap(
    mut operations: Vec<&Operation>,
    opening: &str,
    rules: &Rules<'_>,
    help: UncoveredHelp<'_>,
) -> Option<Problem> {
    operations.retain(|operation| {
        !rules.allowed.iter().any(|allow| allow.covers(Code::Skipped, &operation.address))
    });
    if operations.is_empty() {
        return None;
    }
    let types: BTreeSet<_> = operations.iter().map(|operation| &operation.type_name).collect();
    let count = counted(operations.len(), "resource");
    let mut message = format!("{opening} {count}: {}", listed(types.iter().take(MOST_NAMED)));
    if types.len() > MOST_NAMED {
        message += &format!(" and {} more", types.len() - MOST_NAMED);
    }
    let help = operations.iter().find_map(|operation| help(&operation.type_name));
    Some(Problem::warning(Code::Skipped, message).help(help))
}
