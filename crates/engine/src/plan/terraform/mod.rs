//! Reads what `tofu show -json PLAN_FILE` prints.

mod configurations;
mod json;
mod same_plan;
mod secrets;

use std::collections::{BTreeSet, HashMap, HashSet};

use configurations::Configurations;
use json::{Action, Change, Declared, Document, Instance, Module, ResourceChange};
use schema_runtime::wording::counted;
use schema_runtime::{Map, Value};

use crate::plan::source::{gap, parse, value};
use crate::plan::{Before, Mentions, Operation, Plan, Proof, Source};
use crate::terraform::address::without_keys;
use crate::{Engine, ReadError, Version};

pub(crate) fn read(source: &Source<'_>) -> Result<Plan, ReadError> {
    let Source { json, saved, proof, .. } = *source;
    let document: Document<'_> = parse(json)?;
    // Only `run` asks for proof, and it has printed the JSON from the file itself.
    if let Some(saved) = saved.filter(|_| proof == Proof::Likely) {
        same_plan::require(&document, saved)?;
    }
    let mut gaps = Vec::new();
    if document.errored {
        gaps.push(gap("the plan failed part-way, so it does not have every step"));
    }
    let deferred: Vec<_> =
        document.deferred_changes.iter().flatten().map(|each| &each.resource_change).collect();
    if !deferred.is_empty() {
        let message = format!(
            "the plan defers {}, whose steps may yet change",
            counted(deferred.len(), "resource")
        );
        gaps.push(gap(message).advice("audit the later plan too"));
    }

    let mut declared = HashMap::new();
    let mut modules = HashSet::new();
    declare(&document.configuration.root_module, "", &mut declared, &mut modules);
    let untargeted = untargeted(&document, &deferred, &declared);
    let configurations = Configurations::read(&document, saved, proof)?;

    let mut operations = Vec::new();
    let planned =
        document.resource_changes.iter().flatten().chain(&untargeted).map(|each| (each, false));
    for (resource, is_deferred) in planned.chain(deferred.into_iter().map(|each| (each, true))) {
        if !matches!(resource.mode.as_deref(), Some("data" | "ephemeral")) {
            let declared = declared.get(&without_keys(&resource.address)).copied();
            // The plan has the values of the root module's variables alone.
            let variables =
                if resource.address.starts_with("module.") { &None } else { &document.variables };
            let unmarked = secrets::unmarked(&resource.change, declared, variables)?;
            operations.push(Operation {
                is_deferred,
                unmarked,
                ..operation(resource, declared, &configurations)?
            });
        }
    }
    let secrets = if proof == Proof::Sure { secrets::gather(&document)? } else { Vec::new() };
    let program = if document.applyable.is_some() { "terraform" } else { "tofu" };
    Ok(Plan {
        operations,
        modules,
        secrets,
        gaps,
        engine_version: document
            .terraform_version
            .as_deref()
            .and_then(|text| Version::parse(text).ok()),
        needs_approval: needs_approval(&document),
        ..Plan::new(Engine::Terraform, program)
    })
}

pub(crate) fn mentions(json: &str) -> Result<Mentions, ReadError> {
    let document: Document<'_> = parse(json)?;
    let mut types = BTreeSet::new();
    types.extend(document.resource_changes.iter().flatten().map(|each| each.r#type.clone()));
    types.extend(
        document.deferred_changes.iter().flatten().map(|each| each.resource_change.r#type.clone()),
    );
    types.extend(document.prior_state.instances().iter().map(|each| each.r#type.clone()));
    Ok(Mentions { types, ..Mentions::default() })
}

fn needs_approval(document: &Document<'_>) -> bool {
    for resource in document.resource_changes.iter().flatten() {
        let is_change =
            resource.change.actions != [Action::NoOp] || resource.change.importing.is_some();
        if resource.mode.as_deref() != Some("ephemeral")
            && (is_change || resource.previous_address.is_some())
        {
            return true;
        }
    }
    let mut outputs = document.output_changes.iter().flatten();
    document.applyable == Some(true) || outputs.any(|(_, change)| change.actions != [Action::NoOp])
}

/// What `-target` or `-exclude` leaves out of the plan stays as it is, and a delete can still hit
/// it.
fn untargeted<'t>(
    plan: &Document<'t>,
    deferred: &[&ResourceChange<'t>],
    declared: &HashMap<String, &Declared<'_>>,
) -> Vec<ResourceChange<'t>> {
    let planned = plan
        .resource_changes
        .iter()
        .flatten()
        .chain(deferred.iter().copied())
        .filter(|each| each.deposed.is_none());
    let planned: HashSet<_> =
        planned.flat_map(|each| each.previous_address.iter().chain([&each.address])).collect();
    let stays = |each: &&Instance<'_>| {
        each.deposed_key.is_none()
            && !planned.contains(&each.address)
            && declared.contains_key(&without_keys(&each.address))
    };
    let mut found = Vec::new();
    for each in plan.prior_state.instances().into_iter().filter(stays) {
        found.push(ResourceChange {
            address: each.address.clone(),
            previous_address: None,
            mode: each.mode.clone(),
            r#type: each.r#type.clone(),
            provider_name: each.provider_name.clone(),
            deposed: None,
            action_reason: None,
            change: Change {
                actions: vec![Action::NoOp],
                before: each.values,
                after: each.values,
                ..Change::default()
            },
        });
    }
    found
}

fn declare<'m, 't>(
    module: &'m Module<'t>,
    prefix: &str,
    resources: &mut HashMap<String, &'m Declared<'t>>,
    modules: &mut HashSet<String>,
) {
    resources.extend(
        module.resources.iter().map(|resource| (format!("{prefix}{}", resource.address), resource)),
    );
    for (name, call) in &module.module_calls {
        modules.insert(format!("{prefix}module.{name}"));
        declare(&call.module, &format!("{prefix}module.{name}."), resources, modules);
    }
}

fn operation(
    resource: &ResourceChange<'_>,
    declared: Option<&Declared<'_>>,
    configurations: &Configurations<'_>,
) -> Result<Operation, ReadError> {
    let Change { actions, importing, replace_paths, .. } = &resource.change;
    if actions.contains(&Action::Other) {
        return Err(ReadError::InvalidPlan(format!(
            "`{}` has an action that this program does not know",
            resource.address
        )));
    }
    let configurations = configurations.of(resource, declared);
    let scope = configurations::shared_settings(&configurations);
    let alias = match &configurations[..] {
        [] => None,
        [only] if !only.varies() => Some(only.key.clone()),
        _ => Some(format!("the provider of {}", resource.address)),
    };
    let after =
        with_unknowns(value(resource.change.after)?, &value(resource.change.after_unknown)?)
            .as_map()
            .cloned();
    let is_unwritten =
        |name: &&String| declared.is_some_and(|declared| !declared.expressions.contains_key(*name));
    let unwritten = after.iter().flat_map(Map::keys).filter(is_unwritten).cloned().collect();
    let state = value(resource.change.before)?.as_map().cloned();
    let names = |path: &Vec<serde_json::Value>| {
        path.iter().filter_map(|step| step.as_str()).collect::<Vec<_>>().join(".")
    };
    let is_for_paths = resource
        .action_reason
        .as_ref()
        .is_none_or(|reason| reason == "replace_because_cannot_update");
    Ok(Operation {
        address: resource.address.clone(),
        stored_at: resource.previous_address.as_ref().unwrap_or(&resource.address).clone(),
        type_name: resource.r#type.clone(),
        provider: resource.provider_name.clone(),
        is_declared: declared.is_some(),
        unwritten,
        before: state.map(|state| Before {
            schema_version: None,
            state,
            inputs: None,
            alias: alias.clone(),
            scope: scope.clone(),
        }),
        after: after.filter(|_| {
            actions.iter().any(|action| !matches!(action, Action::Delete | Action::Forget))
        }),
        alias,
        scope,
        configurations,
        creates: actions.contains(&Action::Create),
        updates: actions.contains(&Action::Update),
        imports: importing.is_some(),
        deletes: actions.contains(&Action::Delete),
        is_deposed: resource.deposed.is_some(),
        creates_first: Some(actions.first() == Some(&Action::Create)),
        replaced_for: replace_paths.iter().flatten().filter(|_| is_for_paths).map(names).collect(),
        ..Operation::default()
    })
}

/// The plan leaves unknown values out of `after`, and marks their places in a tree of the same
/// shape.
fn with_unknowns(known: Value, marks: &Value) -> Value {
    match (known, marks) {
        (_, Value::Bool(true)) => Value::Unknown,
        (Value::List(items), Value::List(marks)) => {
            let marks = marks.iter().chain(std::iter::repeat(&Value::Null));
            Value::List(
                items
                    .into_iter()
                    .zip(marks)
                    .map(|(item, mark)| with_unknowns(item, mark))
                    .collect(),
            )
        }
        (Value::Map(mut members), Value::Map(marks)) => {
            for (name, mark) in marks {
                let member = members.entry(name.clone()).or_default();
                *member = with_unknowns(std::mem::take(member), mark);
            }
            Value::Map(members)
        }
        (known, _) => known,
    }
}
