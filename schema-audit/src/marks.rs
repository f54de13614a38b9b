//! `secret-unmarked`: a rule keeps a stored value, and the engine gives it the marks of the written one.
//!
//! The protocol tells a provider nothing of marks, so only the plan shows this.

use schema_overlay::diagnostic::{Code, Diagnostic};
use schema_runtime::Resource;
use schema_runtime::table::{Field, Rule};

use crate::Request;
use crate::cure::in_shell;
use crate::plan::Plan;

/// Whether a rule of the table may leave a stored value in place that the program does not have.
pub fn may_keep_stored_values(table: &Resource<'_>) -> bool {
    table.block().fields().iter().any(|field| keeps_within(table, field))
}

fn keeps_within<'a>(table: &Resource<'a>, field: &Field<'a>) -> bool {
    let keeps = |rule: &Rule<'_>| !matches!(rule, Rule::Refuse(..));
    table.fields_within(field).iter().any(|each| each.all_rules().iter().any(keeps))
}

pub(crate) fn find(plan: &Plan, request: &Request<'_>) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    for operation in plan.operations.iter().filter(|operation| !operation.unmarked.is_empty()) {
        let Some(table) = operation.own_table(request.providers) else { continue };
        let address = &operation.address;
        if request.allowed.iter().any(|allow| allow.covers(Code::SecretUnmarked, address)) {
            continue;
        }
        for name in &operation.unmarked {
            if table.block().field(name).is_some_and(|field| keeps_within(table, field)) {
                let message =
                    format!("a rule keeps the stored `{name}` of `{address}`, which would no longer be sensitive");
                let flag = in_shell(&format!("{}:{address}", Code::SecretUnmarked.as_str()));
                let help = format!(
                    "the engine takes the mark from the program, so write the new value inside `sensitive(…)`.\n\
                     If the stored one is no secret, give `run` the flag --allow {flag}"
                );
                findings.push(Diagnostic::error(Code::SecretUnmarked, message).help(help));
            }
        }
    }
    findings
}
