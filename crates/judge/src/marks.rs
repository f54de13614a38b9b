//! `secret-unmarked`: a rule keeps a stored value, and the engine gives it the marks of the written
//! one.
//!
//! The protocol tells a provider nothing of marks, so only the plan shows this.

use schema_engine::plan::Plan;
use schema_runtime::table::{Field, Kind, Rule};
use schema_runtime::{Code, Problem, Resource};

use crate::tables::own_table;
use crate::{Rules, in_shell};

/// Whether a rule of the table may leave a stored value in place that the program does not have.
pub fn may_keep_stored_values(table: &Resource<'_>) -> bool {
    table.block().fields().iter().any(|field| keeps_within(table, field))
}

fn keeps_within<'a>(table: &Resource<'a>, field: &Field<'a>) -> bool {
    let keeps = |rule: &Rule<'_>| !matches!(rule, Rule::Refuse(..));
    // Under any other kind, the program's value says all that the stored one does.
    let drops_text = |kind: &Kind<'_>| {
        matches!(kind, Kind::Ignore(_) | Kind::Rust(_) | Kind::ShortFor(_) | Kind::Yaml)
    };
    let fields = table.fields_within(field);
    fields
        .iter()
        .any(|each| each.all_rules().iter().any(keeps) || each.kinds().iter().any(drops_text))
}

pub(crate) fn find(plan: &Plan, rules: &Rules<'_>) -> Vec<Problem> {
    let mut findings = Vec::new();
    for operation in plan.operations.iter().filter(|operation| !operation.unmarked.is_empty()) {
        let Some(table) = own_table(operation, rules.providers) else { continue };
        let address = &operation.address;
        if rules.allowed.iter().any(|allow| allow.covers(Code::SecretUnmarked, address)) {
            continue;
        }
        for name in &operation.unmarked {
            if table.block().field(name).is_some_and(|field| keeps_within(table, field)) {
                let message = format!(
                    "`{name}` of `{address}` would no longer be sensitive, and a rule may have kept its stored value"
                );
                let flag = in_shell(&format!("{}:{address}", Code::SecretUnmarked.as_str()));
                let help = format!(
                    "the engine takes the mark from the program, so write the new value inside `sensitive(…)`.\n\
                     If the stored one is no secret, give `run` the flag --allow {flag}"
                );
                findings.push(Problem::error(Code::SecretUnmarked, message).help(help));
            }
        }
    }
    findings
}
