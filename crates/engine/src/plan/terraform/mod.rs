//! Reads what `tofu show -json PLAN_FILE` prints.

mod configurations;
mod json;
mod lifecycles;
mod references;
mod same_plan;
mod secrets;

use std::collections::{BTreeSet, HashMap, HashSet};

use configurations::Configurations;
use json::{Action, Change, Declared, Document, Instance, Module, ResourceChange};
use lifecycles::Lifecycles;
use references::References;
use schema_runtime::wording::counted;
use schema_runtime::{Map, Value};

use crate::plan::source::{gap, parse, value};
use crate::plan::{Before, Mentions, Operation, Plan, Proof, Source};
use crate::terraform::address::{joined, steps, without_keys};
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

    let references = References::new(&document);
    let mut lifecycles = Lifecycles::new(saved);
    let instances = document.prior_state.instances();
    let dependencies: HashMap<_, _> =
        instances.iter().map(|each| (&each.address, &each.depends_on)).collect();

    let mut operations = Vec::new();
    let planned =
        document.resource_changes.iter().flatten().chain(&untargeted).map(|each| (each, false));
    for (resource, is_deferred) in planned.chain(deferred.into_iter().map(|each| (each, true))) {
        if matches!(resource.mode.as_deref(), Some("data" | "ephemeral")) {
            continue;
        }
        let declared = declared.get(&without_keys(&resource.address)).copied();
        // The plan has the values of the root module's variables alone.
        let variables =
            if resource.address.starts_with("module.") { &None } else { &document.variables };
        let mut operation = operation(resource, declared, &configurations)?;
        operation.is_deferred = is_deferred;
        operation.unmarked = secrets::unmarked(&resource.change, declared, variables)?;
        if let Some(declared) = declared.filter(|_| operation.is_new()) {
            operation.awaiting = references.awaiting(&operation, declared);
        }
        if let Some((before, stored)) =
            operation.before.as_mut().zip(dependencies.get(&resource.address))
        {
            before.dependencies.clone_from(stored);
        }
        let is_moved = resource.previous_address.is_some();
        if proof == Proof::Sure && (operation.creates || operation.deletes || is_moved) {
            operation.lifecycle = lifecycles.of(&resource.address, declared);
        }
        operations.push(operation);
    }
    let mut reads = Vec::new();
    for source in instances.iter().filter(|each| each.mode.as_deref() == Some("data")) {
        if let Some(declared) = declared.get(&without_keys(&source.address)) {
            reads.push(operation(&as_unchanged(source), Some(declared), &configurations)?);
        }
    }
    let secrets = if proof == Proof::Sure { secrets::gather(&document)? } else { Vec::new() };
    let program = if document.applyable.is_some() { "terraform" } else { "tofu" };
    Ok(Plan {
        operations,
        reads,
        modules,
        secrets,
        gaps,
        engine_version: document
            .terraform_version
            .as_deref()
            .and_then(|text| Version::parse(text).ok()),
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
    plan.prior_state.instances().into_iter().filter(stays).map(as_unchanged).collect()
}

fn as_unchanged<'t>(instance: &Instance<'t>) -> ResourceChange<'t> {
    ResourceChange {
        address: instance.address.clone(),
        previous_address: None,
        mode: instance.mode.clone(),
        r#type: instance.r#type.clone(),
        provider_name: instance.provider_name.clone(),
        deposed: None,
        action_reason: None,
        change: Change {
            actions: vec![Action::NoOp],
            before: instance.values,
            after: instance.values,
            ..Change::default()
        },
    }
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
    let reason = resource.action_reason.as_deref().unwrap_or_default();
    let steps = steps(&resource.address);
    Ok(Operation {
        wanted_id: value(*importing)?.get("id").as_str().map(str::to_owned),
        containers: (1..steps.len()).map(|length| joined(&steps[..length])).collect(),
        has_left: reason.starts_with("delete_because"),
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
            configuration: None,
            dependencies: Vec::new(),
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
