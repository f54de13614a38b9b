//! A case through the runtime's own `plan`.

use schema_runtime::{Action, Desired, Map, PlanOptions, Stored, plan};
use schema_tests::parity::PROVIDER;

use crate::cases::{Case, Outcome, REGION, TYPE, json_of};

pub(crate) fn run(case: &Case) -> Outcome {
    let scope = Map::from([("region".to_owned(), REGION.into())]);
    let mut records = Vec::new();
    if let Some(state) = &case.state {
        let mut record = Stored::new(case.stored_type, "old", state.clone());
        record.schema_version = case.schema_version;
        record.scope = scope.clone();
        records.push(record);
    }
    let name = if case.is_renamed { "new" } else { "old" };
    let mut desired = Desired::new(TYPE, name, case.written.clone());
    desired.scope = scope;

    let plan = plan(&[&PROVIDER], &records, &[desired], &PlanOptions::default());
    if plan.failed() {
        return Outcome::Refused(plan.problems.iter().map(ToString::to_string).collect());
    }
    if case.is_renamed {
        let deletes = plan.steps.iter().any(|step| step.action == Action::Delete);
        return if deletes { Outcome::Deleted } else { Outcome::Kept };
    }
    let [step] = &plan.steps[..] else { return Outcome::Replaced };
    let sent = || json_of(step.inputs.as_ref().unwrap());
    match step.action {
        Action::Same => Outcome::Same,
        Action::Create => Outcome::Created(sent()),
        Action::Update => Outcome::Updated(sent()),
        _ => Outcome::Replaced,
    }
}
