//! Removes the records that are left over, and orders the steps so that no delete hits a wanted object.

use std::collections::{HashMap, HashSet};

use super::cohort::{Cohort, attribute};
use super::decide::{Decision, hide_secrets};
use super::{Action, Cause, PlanStep};
use crate::identity::{IdentityIndex, Sameness};

/// When a step runs. Each holds a position, which keeps the order of the documents where nothing else matters.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Phase {
    /// A removal whose name or object another step may take.
    MakeWay(usize),
    /// A step that leaves an object which another step may take.
    Vacate(usize),
    Main(usize),
    CleanUp(usize),
}

impl Cohort<'_> {
    pub(super) fn order(&mut self, mut decisions: Vec<Decision>) -> Vec<(Phase, PlanStep)> {
        let threatened = self.threatened(&decisions, |_| true);
        // Two that may each take the other's object cannot both go first.
        let entangled = self.threatened(&decisions, |other| threatened[other].is_some());
        let mut split = HashSet::new();
        for (decision, entangled) in decisions.iter_mut().zip(entangled) {
            let retained = decision.old.is_some_and(|old| self.olds[old].record.retained);
            if decision.step.action == Action::Replace && (entangled.is_some() || retained) {
                split.extend(decision.old.take());
                let PlanStep { type_name, name, inputs, raw_inputs, changes, .. } = decision.step.clone();
                let create = PlanStep::new(&type_name, &name, Action::Create);
                decision.step =
                    PlanStep { inputs, raw_inputs, changes, cause: Some(Cause::SplitReplacement), ..create };
            }
        }
        let mut steps = self.removals(&decisions, &split);
        let sequence = self.names_vacated_first(&decisions);
        for (decision, taker) in sequence.iter().map(|new| (&decisions[*new], threatened[*new])) {
            // Where its own identity is in doubt, the step has warned already.
            let Some((old, taker)) = decision.old.zip(taker).filter(|_| decision.sameness == Sameness::Different)
            else {
                continue;
            };
            let Decision { step: other, identity, .. } = &decisions[taker];
            let consequence = format!("`{}` may be the object that it leaves, so it goes first", other.name);
            let warning = self.resource.identity_unknown(&consequence, &self.olds[old].identity, identity);
            self.problems.extend(attribute(self.resource, &decision.step.name, [warning]));
        }
        let mut decisions: Vec<_> = decisions.into_iter().map(Some).collect();
        for (slot, new) in self.news.iter().map(|new| new.position).zip(sequence) {
            let Some(Decision { step, old, .. }) = decisions[new].take() else { continue };
            let goes_first = threatened[new].is_some() && old.is_some();
            steps.push((if goes_first { Phase::Vacate(slot) } else { Phase::Main(slot) }, step));
        }
        steps
    }

    /// For each step, another one, `among` those chosen, that may end up with the object that it leaves.
    fn threatened(&self, decisions: &[Decision], among: impl Fn(usize) -> bool) -> Vec<Option<usize>> {
        let writers = decisions.iter().enumerate().filter(|(at, each)| among(*at) && each.step.action != Action::Same);
        let mut index = IdentityIndex::new(self.resource, writers.map(|(at, each)| (at, &each.identity)));
        let taker = |(at, decision): (usize, &Decision)| {
            let leaves = decision.step.action != Action::Same && decision.sameness >= Sameness::Unknown;
            let old = &self.olds[decision.old.filter(|_| leaves)?];
            index.like(&old.identity).map(|(other, _)| other).find(|other| *other != at)
        };
        decisions.iter().enumerate().map(taker).collect()
    }

    fn removals(&mut self, decisions: &[Decision], split: &HashSet<usize>) -> Vec<(Phase, PlanStep)> {
        let paired: HashSet<usize> = decisions.iter().filter_map(|decision| decision.old).collect();
        let stays =
            |decision: &&Decision| decision.step.action != Action::Replace || decision.sameness == Sameness::Same;
        let staying = decisions.iter().filter(stays).filter_map(|decision| decision.old);
        let mut kept = IdentityIndex::new(self.resource, staying.map(|old| (old, &self.olds[old].identity)));
        let mut wanted = IdentityIndex::new(self.resource, decisions.iter().map(|each| &each.identity).enumerate());
        let by_name: HashMap<_, _> = decisions.iter().map(|decision| (&decision.step.name, decision)).collect();

        let (mut steps, mut problems) = (Vec::new(), Vec::new());
        for (at, old) in self.olds.iter().enumerate().filter(|(at, _)| !paired.contains(at)) {
            let mut step = PlanStep::new(self.resource.name, &old.record.name, Action::Forget);
            let taker = wanted.like(&old.identity).next();
            let mut found = Vec::new();
            if old.record.retained {
                step.cause = Some(Cause::Retained);
            } else if kept.like(&old.identity).any(|(_, sameness)| sameness == Sameness::Same) {
                step.cause = Some(Cause::SharedIdentity);
            } else {
                step.action = Action::Delete;
                step.cause = split
                    .contains(&at)
                    .then_some(Cause::SplitReplacement)
                    .or(old.record.deposed.then_some(Cause::Deposed));
                found.extend(taker.filter(|(_, sameness)| *sameness != Sameness::Same).map(|(new, _)| {
                    let Decision { step: other, identity, .. } = &decisions[new];
                    let consequence =
                        format!("it may be the same object as `{}`, so its delete goes first", other.name);
                    self.resource.identity_unknown(&consequence, &old.identity, identity)
                }));
                if self.resource.soft_delete && taker.is_some_and(|(_, sameness)| sameness == Sameness::Same) {
                    found.push(self.name_reserved());
                } else if self.resource.soft_delete && !split.contains(&at) {
                    // A replacement has warned of this already.
                    found.push(self.name_stays_reserved());
                }
            }
            problems.extend(attribute(self.resource, &old.record.name, found));
            (step.record, step.state) = (Some(old.position), Some(old.upgraded.state.clone()));
            let heirs = [taker.map(|(new, _)| &decisions[new]), by_name.get(&old.record.name).copied()];
            let their_inputs = heirs.iter().flatten().flat_map(|heir| &heir.step.inputs);
            hide_secrets(&mut step, their_inputs.chain(&old.upgraded.inputs));
            let is_in_the_way = heirs.iter().any(Option::is_some);
            steps.push((if is_in_the_way { Phase::MakeWay(old.position) } else { Phase::CleanUp(old.position) }, step));
        }
        self.problems.append(&mut problems);
        steps
    }

    /// The desired order, except that a record is renamed before its old name is taken. A swap has no such order.
    fn names_vacated_first(&self, decisions: &[Decision]) -> Vec<usize> {
        let step_of: HashMap<usize, usize> =
            decisions.iter().enumerate().filter_map(|(new, decision)| Some((decision.old?, new))).collect();
        let mut placed = vec![false; decisions.len()];
        let mut sequence = Vec::with_capacity(decisions.len());
        for first in 0..decisions.len() {
            let (start, mut next) = (sequence.len(), Some(first));
            while let Some(new) = next.filter(|new| !placed[*new]) {
                placed[new] = true;
                sequence.push(new);
                next = self.news[new].namesake.and_then(|old| step_of.get(&old).copied());
            }
            sequence[start..].reverse();
        }
        sequence
    }
}
