//! One delete that Pulumi is about to make, against the records that the same update has written or kept.
//!
//! A plugin sees no plan, so this is the part of one that has happened. It gets the same judge.

use std::collections::BTreeMap;
use std::rc::Rc;

use schema_overlay::diagnostic::Diagnostic;
use schema_overlay::model::Engine;
use schema_runtime::{Map, Value};

use crate::hazard::Concern;
use crate::names::Names;
use crate::plan::{Before, Configuration, Operation, Plan, Setting};
use crate::{Request, cure, deletes};

/// A resource, with its values as Pulumi has them.
#[derive(Clone)]
pub struct Record {
    /// Its URN.
    pub urn: String,
    /// Its type.
    pub token: String,
    /// Empty if its create has failed.
    pub id: String,
    /// Its outputs.
    pub outputs: Map,
    /// Its inputs.
    pub inputs: Map,
    /// Its provider's settings.
    pub settings: Map,
    /// What the update has done with it.
    pub standing: Standing,
}

/// What an update has done with a record.
#[derive(Clone, Copy, PartialEq)]
pub enum Standing {
    /// The program still has it.
    Kept,
    /// It was created or updated.
    Written,
    /// Its create has failed, perhaps half-way.
    Failed,
    /// Its delete is next.
    Doomed,
}

/// What becomes of a delete.
pub enum Verdict {
    /// It reaches the provider.
    Run,
    /// The record with this URN surely has the object.
    Skip(String),
    /// The user must settle this first.
    Wait(Diagnostic),
}

/// `request` has no plan.
pub fn judge_live_delete(doomed: &Record, others: &[Record], request: &Request<'_>) -> Verdict {
    let mut plan = Plan::new(Engine::Pulumi, "pulumi");
    for (position, record) in [doomed].into_iter().chain(others).enumerate() {
        plan.operations.push(operation(record, position, request));
    }
    let subject = &plan.operations[0];
    let mut hazards = crate::examine(&plan, request.providers).hazards;
    hazards.retain(|hazard| {
        hazard.is_guarded && hazard.subject.key() == subject.key() && !hazard.is_allowed(request.allowed)
    });
    cure::prescribe(&plan, &mut hazards);
    match hazards.first().map(|hazard| (hazard, hazard.concern)) {
        Some((_, Concern::Delete { heir, is_sure: true })) if heir.is_stored() => Verdict::Skip(heir.address.clone()),
        Some((hazard, Concern::Delete { .. } | Concern::Unreadable)) => Verdict::Wait(deletes::stop(hazard, "")),
        Some((_, Concern::Twin(_) | Concern::Other)) | None => Verdict::Run,
    }
}

fn operation(record: &Record, position: usize, request: &Request<'_>) -> Operation {
    let names = Names::of(&record.token, request);
    let (scope, inputs) = (names.settings(record.settings.clone()), names.inputs(record.inputs.clone()));
    let mut state = names.state(record.outputs.clone());
    state.entry("id".into()).or_insert_with(|| record.id.as_str().into());
    let mut settings = BTreeMap::new();
    scope.iter().for_each(|(name, value)| note_setting(name.clone(), value, &mut settings));
    let before = Before { state: state.clone(), inputs: Some(inputs.clone()), alias: None, scope: scope.clone() };
    Operation {
        address: record.urn.clone(),
        stored_at: record.urn.clone(),
        type_name: names.type_name().to_owned(),
        id: Some(record.id.clone()).filter(|id| !id.is_empty()),
        configurations: vec![Rc::new(Configuration { key: position.to_string(), settings })],
        before: (record.standing != Standing::Failed).then_some(before),
        after: match record.standing {
            // The service has settled what the inputs leave to it.
            Standing::Kept | Standing::Written => Some(inputs.into_iter().chain(state).collect()),
            Standing::Failed => Some(inputs),
            Standing::Doomed => None,
        },
        creates: record.standing == Standing::Failed,
        updates: record.standing == Standing::Written,
        deletes: record.standing == Standing::Doomed,
        scope,
        names,
        ..Operation::default()
    }
}

fn note_setting(path: String, value: &Value, all: &mut BTreeMap<String, Vec<Setting>>) {
    match value.reveal() {
        Value::Null => {}
        Value::Map(members) => {
            for (name, member) in members.iter().filter(|(name, _)| !name.starts_with("__")) {
                note_setting(format!("{path}.{name}"), member, all);
            }
        }
        Value::List(items) => items.iter().for_each(|item| note_setting(path.clone(), item, all)),
        plain => all.entry(path).or_default().push(Setting::Known(plain.clone())),
    }
}
