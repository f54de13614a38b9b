//! One `moved` block for a whole module, which also carries the resources that no rule knows.

use std::collections::{HashMap, HashSet};

use schema_engine::Engine;
use schema_engine::plan::{Operation, Plan};
use schema_engine::terraform::address::{Step, joined, steps, without_keys};

use crate::hazard::Hazard;

#[derive(Default)]
pub(super) struct ModuleMoves<'p> {
    declared: Option<&'p HashSet<String>>,
    /// The modules and their instances in which something is there afterwards, or has moved
    /// already.
    in_use: HashSet<String>,
    /// Those in which the state has something.
    stored: HashSet<String>,
    /// The instances among those. One that has no key is spelled as its whole call is.
    stored_instances: HashSet<String>,
    /// Where the findings take each module's resources, and the reverse. `None` where they
    /// disagree.
    targets: HashMap<String, Option<String>>,
    sources: HashMap<String, Option<String>>,
}

impl<'p> ModuleMoves<'p> {
    pub(super) fn new(plan: &'p Plan, hazards: &[Hazard<'_>]) -> Self {
        let mut moves = ModuleMoves::default();
        if plan.engine != Engine::Terraform {
            return moves;
        }
        moves.declared = Some(&plan.modules);
        for operation in &plan.operations {
            if operation.after.is_some() || operation.stored_at != operation.address {
                moves.in_use.extend(
                    [&operation.address, &operation.stored_at]
                        .into_iter()
                        .flat_map(|each| modules_around(each)),
                );
            }
            if operation.is_stored() {
                moves.stored.extend(modules_around(&operation.address));
                let steps = steps(&operation.address);
                moves
                    .stored_instances
                    .extend((1..steps.len()).map(|length| joined(&steps[..length])));
            }
        }
        let handovers =
            || hazards.iter().filter_map(|hazard| Some((hazard.subject, hazard.handover()?)));
        for (doomed, (heir, _)) in handovers().filter(|(_, (_, is_sure))| *is_sure) {
            moves.note(doomed, heir);
        }
        // A guess has a say only about a module of which nothing is sure.
        let settled: HashSet<_> = moves.targets.keys().cloned().collect();
        for (doomed, (heir, _)) in handovers().filter(|(doomed, _)| {
            !modules_around(&doomed.address).iter().any(|module| settled.contains(module))
        }) {
            moves.note(doomed, heir);
        }
        moves
    }

    fn note(&mut self, doomed: &Operation, heir: &Operation) {
        let pairs = candidates(doomed, heir);
        for module in modules_around(&doomed.address) {
            let target = pairs.iter().find(|[from, _]| *from == module).map(|[_, to]| to.clone());
            if let Some(target) = &target {
                self.sources
                    .entry(target.clone())
                    .or_insert(Some(module.clone()))
                    .take_if(|known| *known != module);
            }
            self.targets
                .entry(module)
                .or_insert(target.clone())
                .take_if(|known| Some(&*known) != target.as_ref());
        }
    }

    /// The widest move of a module that takes `doomed` to `heir`, and that the engine would make.
    pub(super) fn of(&self, doomed: &Operation, heir: &Operation) -> Option<[String; 2]> {
        let declared = self.declared?;
        candidates(doomed, heir).into_iter().find(|[from, to]| {
            let has_key = |module: &str| module.ends_with(']');
            let is_gone = match has_key(from) || has_key(to) {
                true => {
                    !self.in_use.contains(from)
                        || without_keys(from) == without_keys(to) && !has_key(from)
                }
                false => !self.in_use.contains(from) && !declared.contains(&without_keys(from)),
            };
            let is_agreed = self.targets.get(from) == Some(&Some(to.clone()))
                && self.sources.get(to) == Some(&Some(from.clone()));
            let is_nested = |inner: &str, outer: &str| {
                inner.strip_prefix(outer).is_some_and(|rest| rest.starts_with('.'))
            };
            let taken = if has_key(from) { &self.stored_instances } else { &self.stored };
            is_gone
                && is_agreed
                && !taken.contains(to)
                && !is_nested(to, from)
                && !is_nested(from, to)
        })
    }
}

/// Each module call and each instance that an address is in.
fn modules_around(address: &str) -> Vec<String> {
    let steps = steps(address);
    let mut modules: Vec<_> = (1..steps.len())
        .flat_map(|length| [call(&steps[..length]), joined(&steps[..length])])
        .collect();
    modules.dedup();
    modules
}

/// The last step's whole block.
fn call(steps: &[Step<'_>]) -> String {
    let mut steps = steps.to_vec();
    steps.iter_mut().rev().take(1).for_each(|last| last.key = "");
    joined(&steps)
}

/// The modules that the two addresses differ in, the widest first.
fn candidates(doomed: &Operation, heir: &Operation) -> Vec<[String; 2]> {
    let from = steps(&doomed.address);
    let to = steps(&heir.address);
    let shared = from.iter().rev().zip(to.iter().rev()).take_while(|(old, new)| old == new).count();
    let shared = shared.min(from.len().saturating_sub(1)).min(to.len().saturating_sub(1));
    let from = &from[..from.len() - shared];
    let to = &to[..to.len() - shared];
    if shared == 0 {
        return Vec::new();
    }
    let keeps_key = from.last().map(|step| step.key) == to.last().map(|step| step.key);
    keeps_key
        .then(|| [call(from), call(to)])
        .into_iter()
        .chain([[joined(from), joined(to)]])
        .collect()
}
