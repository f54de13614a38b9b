//! A Pulumi preview as a plan. Without `--show-sames` it leaves out the resources that do not
//! change, and without `--show-replacement-steps` the two halves of a replacement.

mod gaps;
mod json;
mod order;
mod providers;
mod stack;

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use json::{Op, Preview, State, Step, members};
use order::Order;
use providers::{Providers, Side};
use schema_runtime::document::pulumi::{Urn, bridged_schema_version};
use schema_runtime::{Map, Value};
pub use stack::{logs_a_delete, with_untouched};

use crate::plan::source::parse;
use crate::plan::{
    Before, Configuration, Lifecycle, Mentions, Names, Operation, Plan, Proof, Source,
};
use crate::{Engine, ReadError};

struct Reader<'r> {
    steps: &'r [Step<'r>],
    order: Order<'r>,
    providers: Providers<'r>,
    source: &'r Source<'r>,
    shows_halves: bool,
    /// The stored URNs whose record goes.
    leaving: HashSet<&'r str>,
    depended_on: HashSet<&'r str>,
    /// The parent of each resource and component, and whether the child is a component.
    parents: HashMap<&'r str, (Option<&'r str>, bool)>,
}

pub(crate) fn read(source: &Source<'_>) -> Result<Plan, ReadError> {
    let mut preview: Preview<'_> = parse(source.json)?;
    let steps = &without_refreshes(preview.steps.take().unwrap_or_default());
    if steps.iter().any(|step| Urn::parse(&step.urn).is_none()) {
        return Err(ReadError::InvalidPlan("a step has a `urn` that is no URN".into()));
    }
    let leaves =
        |step: &&Step<'_>| matches!(step.op, Op::Delete | Op::Replace | Op::DeleteReplaced);
    let reader = Reader {
        steps,
        order: Order::of(steps),
        providers: Providers::of(steps)?,
        parents: parents(steps),
        source,
        shows_halves: gaps::shows_replacement_steps(steps),
        leaving: steps.iter().filter(leaves).map(Step::stored_urn).collect(),
        depended_on: steps
            .iter()
            .flat_map(|step| &step.old_state)
            .flat_map(State::prerequisites)
            .collect(),
    };
    let mut plan =
        Plan { gaps: gaps::find(&preview, steps), ..Plan::new(Engine::Pulumi, "pulumi") };
    for (position, step) in steps.iter().enumerate() {
        if step.is_of_component() && matches!(step.op, Op::Create | Op::Delete) {
            plan.passing_components.insert(step.urn.clone());
        }
        if !step.is_of_object() || step.op == Op::Other {
            continue;
        }
        if matches!(step.op, Op::Read | Op::ReadReplacement) {
            plan.reads.push(reader.operation(position, step)?);
        } else if !reader.order.is_half(position) && !is_skipped_create(step) {
            plan.operations.push(reader.operation(position, step)?);
        }
    }
    Ok(plan)
}

pub(crate) fn mentions(json: &str) -> Result<Mentions, ReadError> {
    let steps = parse::<Preview<'_>>(json)?.steps.unwrap_or_default();
    let types = steps.iter().map(|step| step.type_name().to_owned()).collect();
    Ok(Mentions { types, packages: Providers::of(&steps)?.versions(&steps) })
}

fn parents<'s>(steps: &'s [Step<'_>]) -> HashMap<&'s str, (Option<&'s str>, bool)> {
    let mut all = HashMap::new();
    for step in steps {
        for (urn, state) in [(step.stored_urn(), &step.old_state), (&step.urn, &step.new_state)] {
            if let Some(state) = state {
                all.insert(urn, (state.parent.as_deref(), step.is_of_component()));
            }
        }
    }
    all
}

/// With `--refresh`, drift shows as an `update` or a `delete`, ahead of the step that the program
/// asks for.
fn without_refreshes(steps: Vec<Step<'_>>) -> Vec<Step<'_>> {
    let mut is_asked_for = HashSet::new();
    let is_kept = |step: &Step<'_>| {
        let is_deposed =
            step.op != Op::Replace && step.old_state.as_ref().is_some_and(|old| old.delete);
        let is_logical = matches!(
            step.op,
            Op::Same | Op::Create | Op::Update | Op::Delete | Op::Replace | Op::Import
        );
        is_deposed || !is_logical || is_asked_for.insert(step.urn.clone())
    };
    let mut kept: Vec<_> = steps.into_iter().rev().filter(is_kept).collect();
    kept.reverse();
    kept
}

/// A new resource that `--target` leaves out shows as unchanged, from a state that has nothing of
/// an object.
fn is_skipped_create(step: &Step<'_>) -> bool {
    step.op == Op::Same
        && step.old_state.as_ref().is_some_and(|old| old.id().is_none() && old.outputs.is_none())
}

impl<'r> Reader<'r> {
    fn operation(&self, position: usize, step: &'r Step<'_>) -> Result<Operation, ReadError> {
        let old = step.old_state.as_ref();
        let new = step.new_state.as_ref();
        let halves = self.order.halves_of(position);
        let names = Names::of(step.type_name(), self.source.mappings, self.source.has_table);
        let is_read = matches!(step.op, Op::Read | Op::ReadReplacement);
        let is_removal = matches!(step.op, Op::Delete | Op::DeleteReplaced);
        let imports = [Some(position), halves.create]
            .into_iter()
            .flatten()
            .any(|at| matches!(self.steps[at].op, Op::Import | Op::ImportReplacement));
        let creates_first = match (halves.create, halves.delete) {
            (Some(create), Some(delete)) => Some(create < delete),
            // By the time of its `replace` step, the old state is marked for the delete that is
            // still to come.
            _ if old.is_some_and(|old| old.delete) => Some(true),
            _ => old.is_some_and(|old| old.pending_replacement).then_some(false),
        };
        // An earlier update has deleted it already, and then failed.
        let is_gone = step.op == Op::Replace
            && self.shows_halves
            && halves.delete.is_none()
            && creates_first == Some(false);
        let delete = if step.op == Op::DeleteReplaced { Some(position) } else { halves.delete };
        let is_early =
            |at: &usize| self.steps[*at].old_state.as_ref().is_some_and(|old| !old.delete);
        let reference = step.provider_of(new.or(old));
        let provider = self.providers.at(Side::Wanted, step.provider_of(new));
        let wanted_id = new.and_then(|new| new.import_id.as_deref().or(new.id()));
        let after = new
            .filter(|new| !is_removal && !new.external)
            .map(|new| members(new.inputs))
            .transpose()?;
        Ok(Operation {
            address: step.urn.clone(),
            stored_at: step.stored_urn().to_owned(),
            type_name: names.type_name().to_owned(),
            id: if is_read { new } else { old }.and_then(State::id).map(str::to_owned),
            wanted_id: wanted_id.filter(|_| is_read || imports).map(str::to_owned),
            containers: self.components_around(new.filter(|_| !is_removal).or(old)),
            alias: provider.alias,
            configurations: Vec::from_iter(self.configuration(reference, &names)),
            scope: self.settings(reference, provider.settings, &names),
            before: old.map(|old| self.before(step, old, reference, &names)).transpose()?,
            lifecycle: Rc::new(lifecycle(new, &names)),
            has_left: step.op == Op::Delete,
            after: after.map(|inputs| names.inputs(inputs)),
            creates: matches!(step.op, Op::Create | Op::Replace | Op::CreateReplacement)
                && !imports,
            updates: step.op == Op::Update,
            imports,
            deletes: (is_removal || step.op == Op::Replace)
                && !is_gone
                && old.is_some_and(|old| self.is_sent(old)),
            is_deposed: is_removal && old.is_some_and(|old| old.delete),
            has_dependents: self.depended_on.contains(step.stored_urn()),
            creates_first,
            deletes_ahead_of: delete
                .filter(is_early)
                .map(|at| self.order.waiting_for(at, &self.steps[at]))
                .unwrap_or_default(),
            waits_for: self.order.awaited_by(step),
            replaced_for: step
                .replace_reasons
                .iter()
                .flatten()
                .map(|path| names.terraform_path(path))
                .collect(),
            names,
            ..Operation::default()
        })
    }

    fn before(
        &self,
        step: &'r Step<'_>,
        old: &'r State<'_>,
        wanted_reference: &str,
        names: &Names,
    ) -> Result<Before, ReadError> {
        let reference = step.provider_of(Some(old));
        let provider = self.providers.at(Side::Stored, reference);
        let has_other_provider = reference != wanted_reference;
        let outputs = members(old.outputs)?;
        Ok(Before {
            schema_version: Some(bridged_schema_version(&outputs)),
            state: names.state(outputs),
            inputs: Some(names.inputs(members(old.inputs)?)),
            alias: provider.alias,
            scope: self.settings(reference, provider.settings, names),
            configuration: has_other_provider
                .then(|| self.configuration(reference, names))
                .flatten(),
            dependencies: old.prerequisites().map(str::to_owned).collect(),
        })
    }

    /// What the provider was seen to get, or else what the preview has `shown` of that.
    fn settings(&self, reference: &str, shown: Map, names: &Names) -> Map {
        names.settings(self.source.configured.get(reference).cloned().unwrap_or(shown))
    }

    /// A preview alone shows too little of a provider to make one of it.
    fn configuration(&self, reference: &str, names: &Names) -> Option<Rc<Configuration>> {
        if self.source.proof != Proof::Sure {
            return None;
        }
        let unseen = Map::from([(Configuration::UNSEEN.to_owned(), Value::Unknown)]);
        let settings = self.settings(reference, unseen, names);
        Some(Rc::new(Configuration::of_values(reference.to_owned(), &settings)))
    }

    fn components_around(&self, state: Option<&State<'_>>) -> Vec<String> {
        let mut components = Vec::new();
        let mut next = state.and_then(|state| state.parent.as_deref());
        // The bound ends a circle, which no engine prints.
        for _ in 0..self.parents.len() {
            let Some((urn, (parent, is_component))) =
                next.and_then(|urn| self.parents.get_key_value(urn))
            else {
                break;
            };
            components.extend(is_component.then(|| (*urn).to_owned()));
            next = *parent;
        }
        components.reverse();
        components
    }

    /// Whether the engine calls the provider when it deletes this record.
    fn is_sent(&self, old: &State<'_>) -> bool {
        let goes_with_another =
            old.deleted_with.as_deref().is_some_and(|urn| self.leaving.contains(urn));
        !old.retain_on_delete && !old.external && !goes_with_another
    }
}

fn lifecycle(state: Option<&State<'_>>, names: &Names) -> Lifecycle {
    let mut lifecycle = Lifecycle::default();
    for path in state.iter().flat_map(|state| state.ignore_changes.iter().flatten()) {
        lifecycle.ignores_all |= path.starts_with(['*', '[']);
        let field = path.split(['.', '[']).next().unwrap_or_default();
        lifecycle.ignored_fields.push(names.terraform_path(field));
    }
    lifecycle
}
