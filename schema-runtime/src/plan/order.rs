//! Removes the records that are left over, and orders the steps so that no delete hits a wanted object.

use std::collections::{HashMap, HashSet};

use super::cohort::{Cohort, Findings};
use super::decide::{Case, protected};
use super::step::{Action, Cause};
use crate::identity::{Identity, IdentityIndex, Sameness};
use crate::problem::Problem;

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

/// What ordering needs of the decision on one desired resource.
pub(super) struct Verdict {
    pub(super) case: Case,
    pub(super) action: Action,
    /// See [`Decision`](super::decide::Decision).
    pub(super) identity: Identity,
    pub(super) sameness: Sameness,
}

/// A step without its values.
#[derive(Clone, Copy)]
pub(super) enum Entry {
    Decided(Case, Action),
    /// The second half of a replacement that cannot run as one step.
    CreateAgain(Case),
    Removal(Removal),
}

#[derive(Clone, Copy)]
pub(super) struct Removal {
    pub(super) old: usize,
    pub(super) action: Action,
    pub(super) cause: Option<Cause>,
    /// The desired resources that may take its object and its name.
    pub(super) successors: [Option<usize>; 2],
}

impl Cohort<'_> {
    /// `verdicts` are those of all desired resources, in order.
    pub(super) fn order(&self, mut verdicts: Vec<Verdict>, findings: &mut Findings<'_>) -> Vec<(Phase, Entry)> {
        let takers = self.takers(&verdicts, |_| true);
        // Two that may each take the other's object cannot both go first.
        let entangled = self.takers(&verdicts, |other| takers[other].is_some());
        let (mut entries, mut split) = (Vec::new(), HashSet::new());
        for (verdict, entangled) in verdicts.iter_mut().zip(entangled) {
            let is_retained = verdict.case.old.is_some_and(|old| self.olds[old].record.retained);
            if verdict.action == Action::Replace && (entangled.is_some() || is_retained) {
                entries.push(Entry::CreateAgain(verdict.case));
                split.extend(verdict.case.old.take());
                verdict.action = Action::Create;
            } else {
                entries.push(Entry::Decided(verdict.case, verdict.action));
            }
        }

        let mut placed = self.removals(&verdicts, &split, findings);
        for (slot, new) in self.news.iter().map(|new| new.position).zip(self.names_vacated_first(&verdicts)) {
            let Some((old, taker)) = verdicts[new].case.old.zip(takers[new]) else {
                placed.push((Phase::Main(slot), entries[new]));
                continue;
            };
            placed.push((Phase::Vacate(slot), entries[new]));
            // Where its own identity is in doubt, the step has warned already.
            if verdicts[new].sameness == Sameness::Different {
                let other = &self.news[taker].desired.name;
                let consequence = format!("`{other}` may be the object that it leaves, so it goes first");
                let (left, taken) = (&self.olds[old].identity, &verdicts[taker].identity);
                findings
                    .report(&self.news[new].desired.name, [self.resource.identity_unknown(&consequence, left, taken)]);
            }
        }
        placed
    }

    /// For each step, another one, `among` those chosen, that may end up with the object that it leaves.
    fn takers(&self, verdicts: &[Verdict], among: impl Fn(usize) -> bool) -> Vec<Option<usize>> {
        let writers = verdicts.iter().enumerate().filter(|(at, each)| among(*at) && each.action != Action::Same);
        let mut writers = IdentityIndex::new(self.resource, writers.map(|(at, each)| (at, &each.identity)));
        let mut takers = vec![None; verdicts.len()];
        for (at, verdict) in verdicts.iter().enumerate() {
            let may_leave_it = verdict.action != Action::Same && verdict.sameness >= Sameness::Unknown;
            if let Some(old) = verdict.case.old.filter(|_| may_leave_it) {
                takers[at] = writers.like(&self.olds[old].identity).map(|(other, _)| other).find(|other| *other != at);
            }
        }
        takers
    }

    /// `split` are the records whose replacement runs as two steps.
    fn removals(
        &self,
        verdicts: &[Verdict],
        split: &HashSet<usize>,
        findings: &mut Findings<'_>,
    ) -> Vec<(Phase, Entry)> {
        let paired: HashSet<usize> = verdicts.iter().filter_map(|verdict| verdict.case.old).collect();
        if paired.len() == self.olds.len() {
            return Vec::new();
        }
        let staying = verdicts.iter().filter(|each| each.action != Action::Replace || each.sameness == Sameness::Same);
        let staying = staying.filter_map(|verdict| verdict.case.old).map(|old| (old, &self.olds[old].identity));
        let mut kept = IdentityIndex::of_settled(self.resource, staying);
        let mut wanted = IdentityIndex::new(self.resource, verdicts.iter().map(|each| &each.identity).enumerate());
        let by_name: HashMap<_, _> = self.news.iter().enumerate().map(|(at, new)| (&new.desired.name, at)).collect();

        let mut placed = Vec::new();
        for (at, old) in self.olds.iter().enumerate().filter(|(at, _)| !paired.contains(at)) {
            let taker = wanted.like(&old.identity).next();
            let (action, cause) = if old.record.retained {
                (Action::Forget, Some(Cause::Retained))
            } else if kept.same_as(&old.identity).next().is_some() {
                (Action::Forget, Some(Cause::SharedIdentity))
            } else if split.contains(&at) {
                (Action::Delete, Some(Cause::SplitReplacement))
            } else {
                (Action::Delete, old.record.deposed.then_some(Cause::Deposed))
            };
            let successors = [taker.map(|(new, _)| new), by_name.get(&old.record.name).copied()];
            let removal = Removal { old: at, action, cause, successors };
            let is_left_over = !old.record.deposed && !split.contains(&at) && cause != Some(Cause::SharedIdentity);
            if is_left_over && old.record.is_protected() {
                findings.report(&old.record.name, [protected("deleted")]);
            }
            if action == Action::Delete {
                findings.report(&old.record.name, self.problems_of_delete(removal, taker, verdicts));
            }
            let phase = if successors == [None, None] { Phase::CleanUp } else { Phase::MakeWay };
            placed.push((phase(old.position), Entry::Removal(removal)));
        }
        placed
    }

    fn problems_of_delete(
        &self,
        removal: Removal,
        taker: Option<(usize, Sameness)>,
        verdicts: &[Verdict],
    ) -> Vec<Problem> {
        let (old, mut problems) = (&self.olds[removal.old], Vec::new());
        if let Some((new, _)) = taker.filter(|(_, sameness)| *sameness != Sameness::Same) {
            let other = &self.news[new].desired.name;
            let consequence = format!("it may be the same object as `{other}`, so its delete goes first");
            problems.push(self.resource.identity_unknown(&consequence, &old.identity, &verdicts[new].identity));
        }
        if old.identity.stays_taken && matches!(taker, Some((_, Sameness::Same))) {
            problems.push(self.name_reserved());
        } else if old.identity.stays_taken && removal.cause != Some(Cause::SplitReplacement) {
            // A replacement has warned of this already.
            problems.push(self.name_stays_reserved());
        }
        problems
    }

    /// The desired order, except that a record is renamed before its old name is taken. A swap has no such order.
    fn names_vacated_first(&self, verdicts: &[Verdict]) -> Vec<usize> {
        let step_of: HashMap<usize, usize> =
            verdicts.iter().enumerate().filter_map(|(new, verdict)| Some((verdict.case.old?, new))).collect();
        let mut placed = vec![false; verdicts.len()];
        let mut sequence = Vec::with_capacity(verdicts.len());
        for first in 0..verdicts.len() {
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
