//! What `pulumi preview --json` prints. Without `--show-sames` it leaves out the resources that do not change, and
//! without `--show-replacement-steps` the two halves of a replacement.

use std::collections::{BTreeMap, HashMap, HashSet};

use schema_overlay::diagnostic::{Diagnostic, Diagnostics, counted};
use schema_overlay::model::Engine;
use schema_runtime::internal::{PROVIDER_TYPES, Urn, decode_pulumi};
use schema_runtime::{Map, Value};
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::document::{invalid, parse, skipped, value};
use crate::plan::{Before, Operation, Plan};

/// What a preview prints in place of each secret.
const BLINDED: &str = "[secret]";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Preview<'t> {
    #[serde(borrow)]
    steps: Option<Vec<Step<'t>>>,
    change_summary: Option<BTreeMap<String, usize>>,
    diagnostics: Option<Vec<Remark>>,
}

#[derive(Deserialize)]
struct Remark {
    severity: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Step<'t> {
    op: Op,
    urn: String,
    provider: Option<String>,
    #[serde(borrow)]
    old_state: Option<State<'t>>,
    new_state: Option<State<'t>>,
    replace_reasons: Option<Vec<String>>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Op {
    Same,
    Create,
    Update,
    Delete,
    Replace,
    CreateReplacement,
    DeleteReplaced,
    Import,
    ImportReplacement,
    /// Reads, refreshes and discards, which neither own nor delete an object.
    #[serde(other)]
    Other,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct State<'t> {
    urn: Option<String>,
    custom: bool,
    delete: bool,
    external: bool,
    retain_on_delete: bool,
    pending_replacement: bool,
    provider: Option<String>,
    #[serde(borrow)]
    inputs: Option<&'t RawValue>,
    outputs: Option<&'t RawValue>,
}

pub(crate) fn read(text: &str, sink: &mut Diagnostics) -> Result<Plan, Diagnostic> {
    let preview: Preview<'_> = parse(text)?;
    let mut steps = without_refreshes(preview.steps.unwrap_or_default());
    follow_aliases(&mut steps);
    let mut settings = [HashMap::new(), HashMap::new()];
    let mut halves: HashMap<&str, Vec<Op>> = HashMap::new();
    for step in &steps {
        halves.entry(&step.urn).or_default().push(step.op);
        if Urn::parse(&step.urn).is_some_and(|urn| urn.type_name.starts_with(PROVIDER_TYPES)) {
            for (side, state) in settings.iter_mut().zip([&step.old_state, &step.new_state]) {
                side.insert(step.urn.as_str(), members(state.as_ref().and_then(|state| state.inputs))?);
            }
        }
    }
    let mut operations = Vec::new();
    for step in &steps {
        operations.extend(operation(step, &halves[step.urn.as_str()], &settings)?);
    }

    let unchanged = preview.change_summary.and_then(|summary| summary.get("same").copied()).unwrap_or(0);
    let hidden = unchanged.saturating_sub(steps.iter().filter(|step| step.op == Op::Same).count());
    if hidden > 0 {
        let message = format!(
            "the preview leaves out {}, which a step may still collide with",
            counted(hidden, "unchanged resource")
        );
        sink.push(skipped(message).help("run `pulumi preview --json --show-sames --show-replacement-steps`"));
    }
    if preview.diagnostics.iter().flatten().any(|remark| remark.severity.as_deref() == Some("error")) {
        sink.push(skipped("the preview failed part-way, so it does not have every step"));
    }
    Ok(Plan { engine: Engine::Pulumi, program: "pulumi", operations, modules: HashSet::new(), secrets: Vec::new() })
}

/// With `--refresh`, drift shows as an `update` or a `delete`, ahead of the step that the program asks for.
fn without_refreshes(steps: Vec<Step<'_>>) -> Vec<Step<'_>> {
    let mut is_asked_for = HashSet::new();
    let is_kept = |step: &Step<'_>| {
        let is_deposed = step.op != Op::Replace && step.old_state.as_ref().is_some_and(|old| old.delete);
        let is_logical = matches!(step.op, Op::Same | Op::Create | Op::Update | Op::Delete | Op::Replace | Op::Import);
        is_deposed || !is_logical || is_asked_for.insert(step.urn.clone())
    };
    let mut kept: Vec<_> = steps.into_iter().rev().filter(is_kept).collect();
    kept.reverse();
    kept
}

/// The delete of a replacement has the old URN, where an alias has renamed the resource.
fn follow_aliases(steps: &mut [Step<'_>]) {
    let replacements = steps.iter().filter(|step| step.op == Op::Replace);
    let renamed: HashMap<_, _> =
        replacements.filter_map(|step| Some((step.old_state.as_ref()?.urn.clone()?, step.urn.clone()))).collect();
    for step in steps.iter_mut().filter(|step| step.op == Op::DeleteReplaced) {
        step.urn = renamed.get(&step.urn).unwrap_or(&step.urn).clone();
    }
}

/// `all` are the ops of every step of this URN, in order.
fn operation(step: &Step<'_>, all: &[Op], settings: &[HashMap<&str, Map>; 2]) -> Result<Option<Operation>, Diagnostic> {
    let urn = Urn::parse(&step.urn).ok_or_else(|| invalid("a step has a `urn` that is no URN".into()))?;
    let (old, new) = (step.old_state.as_ref(), step.new_state.as_ref());
    let is_half = matches!(step.op, Op::CreateReplacement | Op::DeleteReplaced | Op::ImportReplacement);
    let is_custom = old.into_iter().chain(new).any(|state| state.custom);
    if !is_custom
        || step.op == Op::Other
        || is_half && all.contains(&Op::Replace)
        || urn.type_name.starts_with(PROVIDER_TYPES)
    {
        return Ok(None);
    }
    let provider = |state: Option<&State<'_>>, side: usize| {
        let reference =
            state.and_then(|state| state.provider.as_deref()).or(step.provider.as_deref()).unwrap_or_default();
        let scope =
            reference.rsplit_once("::").and_then(|(urn, _)| settings[side].get(urn)).cloned().unwrap_or_default();
        // A secret setting is no more known than one that is not stated.
        (Urn::provider_alias(reference), scope.into_iter().filter(|(_, value)| *value != Value::Unknown).collect())
    };
    let before = |state: &State<'_>| {
        let (alias, scope) = provider(old, 0);
        Ok::<_, Diagnostic>(Before {
            state: members(state.outputs)?,
            inputs: Some(members(state.inputs)?),
            alias,
            scope,
        })
    };
    let position = |op| all.iter().position(|each| *each == op);
    let creates_first = match (position(Op::CreateReplacement), position(Op::DeleteReplaced)) {
        (Some(create), Some(delete)) => Some(create < delete),
        // By the time of its `replace` step, the old state is marked for the delete that is still to come.
        _ if old.is_some_and(|old| old.delete) => Some(true),
        _ => old.is_some_and(|old| old.pending_replacement).then_some(false),
    };
    let (alias, scope) = provider(new, 1);
    let imports = step.op == Op::Import || all.contains(&Op::ImportReplacement);
    let is_removal = matches!(step.op, Op::Delete | Op::DeleteReplaced);
    Ok(Some(Operation {
        address: step.urn.clone(),
        stored_at: step.urn.clone(),
        type_name: urn.type_name.to_owned(),
        alias,
        scope,
        before: old.map(before).transpose()?,
        after: new.filter(|new| !is_removal && !new.external).map(|new| members(new.inputs)).transpose()?,
        creates: matches!(step.op, Op::Create | Op::Replace | Op::CreateReplacement) && !imports,
        updates: step.op == Op::Update,
        imports,
        deletes: (is_removal || step.op == Op::Replace)
            && old.is_some_and(|old| !old.retain_on_delete && !old.external),
        is_deposed: is_removal && old.is_some_and(|old| old.delete),
        creates_first,
        replaced_for: step.replace_reasons.clone().unwrap_or_default(),
        ..Operation::default()
    }))
}

fn members(raw: Option<&RawValue>) -> Result<Map, Diagnostic> {
    fn blind(value: &mut Value) {
        match value {
            Value::String(text) if text == BLINDED => *value = Value::Unknown,
            Value::Encrypted(_) => *value = Value::Unknown,
            Value::List(items) => items.iter_mut().for_each(blind),
            Value::Map(members) => members.values_mut().for_each(blind),
            _ => {}
        }
    }
    let mut decoded = decode_pulumi(value(raw)?).map_err(|fault| invalid(format!("a step's state {fault}")))?;
    blind(&mut decoded);
    Ok(decoded.as_map().cloned().unwrap_or_default())
}
