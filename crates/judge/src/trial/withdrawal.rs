//! The moves that would hide something which the program asks for.

use std::collections::HashMap;

use schema_engine::plan::{Operation, Plan};
use schema_runtime::table::Takeover;
use schema_runtime::value::NULL;
use schema_runtime::wording::listed;
use schema_runtime::{Map, Problem};

use super::moves::Move;
use crate::hazard::Hazard;
use crate::judged::judge;
use crate::leftovers::{self, Evidence};
use crate::renames::is_like;
use crate::rules::Rules;
use crate::tables::own_table;

/// `finding`, with why its move is not made. `cause` is a clause.
pub(super) fn explained(finding: &Problem, cause: &str) -> Problem {
    let help = finding.help.as_deref().unwrap_or_default();
    finding
        .clone()
        .help(format!("`run` does not move it, since {cause}.\nIf that is right, {help}"))
}

/// Whether the new resource asks to take the object over, in a way that would replace a moved
/// record.
pub(super) fn is_adoption(hazard: &Hazard<'_>, heir: &Operation, rules: &Rules<'_>) -> bool {
    let adopts = || {
        let table = own_table(heir, rules.providers)?;
        let Takeover::If(_) = table.takeover() else { return None };
        let (stored, _) = judge(table, hazard.subject).ok()?.old?;
        let (created, _) = judge(table, heir).ok()?.new?;
        let replaces = table.compare(&stored, &created).ok()?.replaces();
        Some(replaces && table.takes_over(&stored, &created))
    };
    hazard.is_guarded && adopts() == Some(true)
}

/// What speaks against a move, of what the plan that has its delete and its create shows.
pub(super) fn before_planning(
    plan: &Plan,
    doomed: &Operation,
    heir: &Operation,
    rules: &Rules<'_>,
) -> Option<String> {
    let to = &heir.address;
    let provisioners = &heir.lifecycle.create_provisioners;
    if heir.creates
        && !provisioners.is_empty()
        && *provisioners != doomed.lifecycle.create_provisioners
    {
        return Some(format!("`{to}` has a provisioner that would then not run"));
    }
    let table = own_table(heir, rules.providers)?;
    if table.service_fills_tests().is_empty() {
        return None;
    }
    let (stored, _) = judge(table, doomed).ok()?.old?;
    let fields = leftovers::find(plan, table, (doomed, &stored), heir, Evidence::Stated);
    let fields = listed(heir.names.spell(&fields));
    (!fields.is_empty())
        .then(|| format!("the object would keep its {fields}, which `{to}` does not set"))
}

/// The errors about the `moves` that have gone wrong in the plan that was made with them.
pub(super) fn after_planning(plan: &Plan, moves: &[Move], rules: &Rules<'_>) -> Vec<Problem> {
    let current = plan.operations.iter().filter(|each| !each.is_deposed);
    let by_address: HashMap<_, _> = current.map(|each| (&each.address, each)).collect();
    let mut errors = Vec::new();
    for each in moves {
        let Some(finding) = &each.finding else { continue };
        let to = &each.to;
        let Some(moved) = by_address.get(to).filter(|moved| moved.before.is_some()) else {
            errors.push(explained(finding, &format!("`{to}` does not find the object")));
            continue;
        };
        let fields = ignored_differences(moved, &each.written, rules);
        if !fields.is_empty() {
            let fields = listed(moved.names.spell(&fields));
            let cause = format!("`{to}` would then ignore what it writes for {fields}");
            errors.push(explained(finding, &cause));
        }
    }
    errors
}

/// The fields in which the engine keeps a stored value that a create would have overwritten.
fn ignored_differences<'w>(moved: &Operation, written: &'w Map, rules: &Rules<'_>) -> Vec<&'w str> {
    let Some(planned) = moved.after.as_ref().filter(|_| !moved.creates) else { return Vec::new() };
    let table = own_table(moved, rules.providers);
    let lifecycle = &moved.lifecycle;
    let mut fields = Vec::new();
    for (name, wanted) in
        written.iter().filter(|(name, wanted)| !wanted.is_null() && !name.starts_with("__"))
    {
        let kept = planned.get(name).unwrap_or(&NULL);
        let is_respelling = table.and_then(|table| Some((table, table.field(name)?))).is_some_and(
            |(table, field)| {
                table.are_equivalent(field, [(kept, planned), (wanted, written)], &moved.scope)
            },
        );
        let is_ignored = lifecycle.ignores_all || lifecycle.ignored_fields.contains(name);
        if is_ignored && !kept.holds_unknown() && !is_like(kept, wanted) && !is_respelling {
            fields.push(name.as_str());
        }
    }
    fields
}
