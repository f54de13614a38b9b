//! Short ways to build resources, and outcomes as one line of text.

use proptest::test_runner::{Config, RngSeed};
use schema_runtime::table::{Block, Condition, Field, Motion, Transition};
use schema_runtime::*;

pub(crate) type Json = serde_json::Value;

/// The same cases on every run, and no files.
pub(crate) fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Config::default() }
}

pub(crate) fn seed() -> Seed {
    Seed::Fixed(b"seed".to_vec())
}

pub(crate) fn unknown() -> Json {
    serde_json::json!({"$unknown": true})
}

/// Reads the plain form.
pub(crate) fn map(json: &Json) -> Map {
    Value::from_json(&json.to_string()).unwrap().as_map().unwrap().clone()
}

/// Writes the plain form, secrets included.
pub(crate) fn json_of(members: &Map) -> Json {
    serde_json::from_str(&Value::Map(members.clone()).to_json()).unwrap()
}

/// A record of the type `t`, which most tables here have.
pub(crate) fn stored(name: &str, values: Json) -> Stored {
    Stored::new("t", name, map(&values))
}

pub(crate) fn desired(name: &str, values: Json) -> Desired {
    Desired::new("t", name, map(&values))
}

/// The record types are non-exhaustive, so `..` cannot fill them in.
pub(crate) fn with<T>(mut value: T, edit: impl FnOnce(&mut T)) -> T {
    edit(&mut value);
    value
}

/// A record as Pulumi keeps it.
pub(crate) fn with_inputs(state: Json, inputs: Json) -> Stored {
    with(stored("a", state), |record| record.inputs = Some(map(&inputs)))
}

pub(crate) fn with_table<T>(fields: &[Field<'_>], run: impl FnOnce(&Resource<'_>) -> T) -> T {
    run(&Resource::new("t", &Block::new(fields)).replacement_known())
}

pub(crate) fn prepare(resource: &Resource<'_>, values: Json) -> Result<Prepared, Error> {
    resource.prepare(&desired("a", values), Occasion::Create, &seed())
}

pub(crate) fn diff_record(
    resource: &Resource<'_>,
    record: &Stored,
    inputs: Json,
) -> Result<Diff, Error> {
    let state = resource.upgrade(record)?;
    resource
        .diff(&state, &resource.prepare(&desired("a", inputs), Occasion::Update(&state), &seed())?)
}

pub(crate) fn codes(problems: &[Problem]) -> String {
    problems.iter().map(|problem| problem.code.as_str()).collect::<Vec<_>>().join(" ")
}

/// The changed paths, with `!` after each that replaces; or the codes of the errors.
pub(crate) fn changes_to(resource: &Resource<'_>, record: &Stored, inputs: Json) -> String {
    let line =
        |change: &Change| format!("{}{}", change.path, if change.replaces { "!" } else { "" });
    match diff_record(resource, record, inputs) {
        Ok(diff) => diff.changes.iter().map(line).collect::<Vec<_>>().join(" "),
        Err(error) => codes(&error.problems),
    }
}

pub(crate) fn changes(resource: &Resource<'_>, state: Json, inputs: Json) -> String {
    changes_to(resource, &stored("a", state), inputs)
}

pub(crate) fn plan_replacing(
    resource: &Resource<'_>,
    old: &[Stored],
    new: &[Desired],
    replace: &[&str],
) -> Plan {
    let options = with(PlanOptions::default(), |options| {
        options.seed = seed();
        options.replace = replace.iter().map(|name| name.to_string()).collect();
    });
    plan(&[&Provider::new("p", "1", &[resource])], old, new, &options)
}

pub(crate) fn plan_for(resource: &Resource<'_>, old: &[Stored], new: &[Desired]) -> Plan {
    plan_replacing(resource, old, new, &[])
}

/// As in `same b from a, replace c delete-first, identity-unknown`.
pub(crate) fn outline(plan: &Plan) -> String {
    let step = |step: &PlanStep| {
        let from = step.renamed_from.as_ref().map_or(String::new(), |name| format!(" from {name}"));
        format!(
            "{} {}{from}{}",
            step.action,
            step.name,
            if step.delete_first { " delete-first" } else { "" }
        )
    };
    let problems = plan.problems.iter().map(|problem| problem.code.to_string());
    plan.steps.iter().map(step).chain(problems).collect::<Vec<_>>().join(", ")
}

#[track_caller]
pub(crate) fn assert_plan(
    resource: &Resource<'_>,
    old: &[Stored],
    new: &[Desired],
    expected: &str,
) {
    let plan = plan_for(resource, old, new);
    assert_eq!(outline(&plan), expected, "{:#?}", plan.problems);
}

pub(crate) const ADDED: Condition = Condition::On(Transition::new().moving(Motion::Added));
pub(crate) const DECREASES: Condition = Condition::On(Transition::new().moving(Motion::Decreases));
pub(crate) const REMOVED: Condition = Condition::On(Transition::new().moving(Motion::Removed));
