//! What `tofu show -json PLAN_FILE` prints.

use std::collections::{BTreeMap, HashMap, HashSet};

use schema_overlay::diagnostic::{Diagnostic, Diagnostics};
use schema_runtime::{Map, Value};
use serde::Deserialize;
use serde_json::value::RawValue;

use super::{Before, Operation, invalid, skipped, value};

#[derive(Deserialize)]
pub(super) struct Plan<'t> {
    #[serde(borrow)]
    resource_changes: Option<Vec<ResourceChange<'t>>>,
    #[serde(default, borrow)]
    configuration: Configuration<'t>,
    #[serde(default, borrow)]
    prior_state: State<'t>,
    #[serde(default)]
    errored: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct State<'t> {
    #[serde(borrow)]
    values: StateValues<'t>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct StateValues<'t> {
    #[serde(borrow)]
    root_module: StateModule<'t>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct StateModule<'t> {
    #[serde(borrow)]
    resources: Vec<Instance<'t>>,
    child_modules: Vec<StateModule<'t>>,
}

#[derive(Deserialize)]
struct Instance<'t> {
    address: String,
    mode: Option<String>,
    r#type: String,
    #[serde(default)]
    provider_name: String,
    deposed_key: Option<String>,
    #[serde(borrow)]
    values: Option<&'t RawValue>,
}

#[derive(Deserialize)]
struct ResourceChange<'t> {
    address: String,
    previous_address: Option<String>,
    mode: Option<String>,
    r#type: String,
    #[serde(default)]
    provider_name: String,
    deposed: Option<String>,
    action_reason: Option<String>,
    #[serde(borrow)]
    change: Change<'t>,
}

#[derive(Default, Deserialize)]
struct Change<'t> {
    actions: Vec<Action>,
    #[serde(borrow)]
    before: Option<&'t RawValue>,
    after: Option<&'t RawValue>,
    after_unknown: Option<&'t RawValue>,
    importing: Option<&'t RawValue>,
    replace_paths: Option<Vec<Vec<serde_json::Value>>>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Action {
    NoOp,
    Create,
    Read,
    Update,
    Delete,
    Forget,
    #[serde(other)]
    Other,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Configuration<'t> {
    #[serde(borrow)]
    provider_config: BTreeMap<String, ProviderConfig<'t>>,
    root_module: Module<'t>,
}

type Expressions<'t> = BTreeMap<String, &'t RawValue>;

#[derive(Default, Deserialize)]
#[serde(default)]
struct ProviderConfig<'t> {
    full_name: String,
    #[serde(borrow)]
    expressions: Expressions<'t>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Module<'t> {
    #[serde(borrow)]
    resources: Vec<Declared<'t>>,
    module_calls: BTreeMap<String, Call<'t>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Call<'t> {
    #[serde(borrow)]
    module: Module<'t>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Declared<'t> {
    address: String,
    provider_config_key: String,
    #[serde(borrow)]
    expressions: Expressions<'t>,
}

pub(super) fn read(plan: Plan<'_>, sink: &mut Diagnostics) -> Result<Vec<Operation>, Diagnostic> {
    if plan.errored {
        sink.push(skipped("the plan failed part-way, so it does not have every step"));
    }
    let mut declared = HashMap::new();
    declare(&plan.configuration.root_module, "", &mut declared);
    let untargeted = untargeted(&plan, &declared);
    let all = plan.resource_changes.iter().flatten().chain(&untargeted);
    let managed = all.filter(|each| !matches!(each.mode.as_deref(), Some("data" | "ephemeral")));
    managed.map(|each| plan.operation(each, declared.get(&without_keys(&each.address)).copied())).collect()
}

/// What `-target` or `-exclude` leaves out of the plan stays as it is, and a delete can still hit it.
fn untargeted<'t>(plan: &Plan<'t>, declared: &HashMap<String, &Declared<'_>>) -> Vec<ResourceChange<'t>> {
    let planned = plan.resource_changes.iter().flatten().filter(|each| each.deposed.is_none());
    let planned: HashSet<_> = planned.flat_map(|each| each.previous_address.iter().chain([&each.address])).collect();
    let stays = |each: &&Instance<'_>| {
        each.deposed_key.is_none()
            && !planned.contains(&each.address)
            && declared.contains_key(&without_keys(&each.address))
    };
    let (mut modules, mut found) = (vec![&plan.prior_state.values.root_module], Vec::new());
    while let Some(module) = modules.pop() {
        modules.extend(&module.child_modules);
        found.extend(module.resources.iter().filter(stays).map(|each| ResourceChange {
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
        }));
    }
    found
}

fn declare<'m, 't>(module: &'m Module<'t>, prefix: &str, found: &mut HashMap<String, &'m Declared<'t>>) {
    found.extend(module.resources.iter().map(|resource| (format!("{prefix}{}", resource.address), resource)));
    for (name, call) in &module.module_calls {
        declare(&call.module, &format!("{prefix}module.{name}."), found);
    }
}

/// The address of the block that an instance comes from.
pub(super) fn without_keys(address: &str) -> String {
    let (mut in_key, mut in_text, mut is_escaped) = (false, false, false);
    let is_kept = |c: &char| {
        let was_in_key = in_key;
        match (*c, in_text) {
            _ if std::mem::take(&mut is_escaped) => {}
            ('\\', true) => is_escaped = true,
            ('"', _) => in_text = !in_text,
            ('[' | ']', false) => in_key = *c == '[',
            _ => {}
        }
        !was_in_key && !in_key
    };
    address.chars().filter(is_kept).collect()
}

impl Plan<'_> {
    fn operation(
        &self,
        resource: &ResourceChange<'_>,
        declared: Option<&Declared<'_>>,
    ) -> Result<Operation, Diagnostic> {
        let Change { actions, importing, replace_paths, .. } = &resource.change;
        if actions.contains(&Action::Other) {
            return Err(invalid(format!(
                "`{}` has an action that this schema-compiler does not know",
                resource.address
            )));
        }
        let (alias, scope) = self.provider_of(resource, declared)?;
        let after =
            with_unknowns(value(resource.change.after)?, &value(resource.change.after_unknown)?).as_map().cloned();
        let is_unwritten = |name: &&String| declared.is_some_and(|declared| !declared.expressions.contains_key(*name));
        let unwritten = after.iter().flat_map(Map::keys).filter(is_unwritten).cloned().collect();
        let state = value(resource.change.before)?.as_map().cloned();
        let names =
            |path: &Vec<serde_json::Value>| path.iter().filter_map(|step| step.as_str()).collect::<Vec<_>>().join(".");
        let is_for_paths =
            resource.action_reason.as_ref().is_none_or(|reason| reason == "replace_because_cannot_update");
        Ok(Operation {
            address: resource.address.clone(),
            stored_at: resource.previous_address.as_ref().unwrap_or(&resource.address).clone(),
            type_name: resource.r#type.clone(),
            unwritten,
            before: state.map(|state| Before { state, inputs: None, alias: alias.clone(), scope: scope.clone() }),
            after: after.filter(|_| actions.iter().any(|action| !matches!(action, Action::Delete | Action::Forget))),
            alias,
            scope,
            creates: actions.contains(&Action::Create),
            updates: actions.contains(&Action::Update),
            imports: importing.is_some(),
            deletes: actions.contains(&Action::Delete),
            is_deposed: resource.deposed.is_some(),
            creates_first: Some(actions.first() == Some(&Action::Create)),
            replaced_for: replace_paths.iter().flatten().filter(|_| is_for_paths).map(names).collect(),
        })
    }

    /// A resource that has left the program names no configuration, so it has one only if there is no other.
    fn provider_of(
        &self,
        resource: &ResourceChange<'_>,
        declared: Option<&Declared<'_>>,
    ) -> Result<(Option<String>, Map), Diagnostic> {
        let configs = &self.configuration.provider_config;
        let named = |key: &str| configs.get_key_value(key).or_else(|| configs.get_key_value(key.rsplit(':').next()?));
        let candidates: Vec<_> = match declared.and_then(|declared| named(&declared.provider_config_key)) {
            Some(config) => vec![config],
            None => configs.iter().filter(|(_, config)| config.full_name == resource.provider_name).collect(),
        };
        let of_its_own = Some(format!("the provider of {}", resource.address));
        let [(key, config)] = candidates[..] else {
            return Ok((of_its_own.filter(|_| !candidates.is_empty()), Map::new()));
        };
        let mut scope = Map::new();
        let mut varies = false;
        for (name, expression) in &config.expressions {
            let expression = value(Some(expression))?;
            let references: Vec<_> =
                expression.get("references").as_list().unwrap_or_default().iter().filter_map(Value::as_str).collect();
            varies |= references.iter().any(|reference| reference.starts_with("each."));
            // One that refers to a variable may be any template around it, so only a constant is known.
            scope.insert(name.clone(), expression.get("constant_value").clone());
        }
        Ok((if varies { of_its_own } else { Some(key.clone()) }, scope))
    }
}

/// The plan leaves unknown values out of `after`, and marks their places in a tree of the same shape.
fn with_unknowns(known: Value, marks: &Value) -> Value {
    match (known, marks) {
        (_, Value::Bool(true)) => Value::Unknown,
        (Value::List(items), Value::List(marks)) => {
            let marks = marks.iter().chain(std::iter::repeat(&Value::Null));
            Value::List(items.into_iter().zip(marks).map(|(item, mark)| with_unknowns(item, mark)).collect())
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
