//! Removes the records that are left over, and orders the steps so that no delete hits a wanted
//! object.

use std::collections::{HashMap, HashSet};

use super::cohort::{Cohort, Findings};
use super::decide::{Case, protected};
use super::step::{Action, Cause};
use crate::deletes::{self, Claim, Footing, Verdict};
use crate::identity::{Identity, IdentityIndex, Sameness};
use crate::problem::Problem;

/// When a step runs. Each holds a position, which keeps the order of the documents where nothing
/// else matters.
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
pub(super) struct Settled {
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
    /// Puts the steps in order. `settled` are those of all desired resources, in theirs.
    pub(super) fn order(
        &self,
        mut settled: Vec<Settled>,
        findings: &mut Findings<'_>,
    ) -> Vec<(Phase, Entry)> {
        let takers = self.takers(&settled, |_| true);
        // Two that may each take the other's object cannot both go first.
        let entangled = self.takers(&settled, |other| takers[other].is_some());
        let mut entries = Vec::new();
        let mut split = HashSet::new();
        for (one, entangled) in settled.iter_mut().zip(entangled) {
            let is_retained = one.case.old.is_some_and(|old| self.olds[old].record.retained);
            if one.action == Action::Replace && (entangled.is_some() || is_retained) {
                entries.push(Entry::CreateAgain(one.case));
                split.extend(one.case.old.take());
                one.action = Action::Create;
            } else {
                entries.push(Entry::Decided(one.case, one.action));
            }
        }

        let mut placed = self.removals(&settled, &split, findings);
        for (slot, new) in
            self.news.iter().map(|new| new.position).zip(self.names_vacated_first(&settled))
        {
            let Some((old, taker)) = settled[new].case.old.zip(takers[new]) else {
                placed.push((Phase::Main(slot), entries[new]));
                continue;
            };
            placed.push((Phase::Vacate(slot), entries[new]));
            // Where its own identity is in doubt, the step has warned already.
            if settled[new].sameness == Sameness::Different {
                let other = &self.news[taker].desired.name;
                let consequence =
                    format!("`{other}` may be the object that it leaves, so it goes first");
                let left = &self.olds[old].identity;
                let taken = &settled[taker].identity;
                findings.report(
                    &self.news[new].desired.name,
                    [self.resource.identity_unknown(&consequence, left, taken)],
                );
            }
        }
        placed
    }

    /// For each step, another one, `among` those chosen, that may end up with the object that it
    /// leaves.
    fn takers(&self, settled: &[Settled], among: impl Fn(usize) -> bool) -> Vec<Option<usize>> {
        let writers = settled
            .iter()
            .enumerate()
            .filter(|(at, each)| among(*at) && each.action != Action::Same);
        let mut writers =
            IdentityIndex::new(self.resource, writers.map(|(at, each)| (at, &each.identity)));
        let mut takers = vec![None; settled.len()];
        for (at, one) in settled.iter().enumerate() {
            let may_leave_it = one.action != Action::Same && one.sameness >= Sameness::Unknown;
            if let Some(old) = one.case.old.filter(|_| may_leave_it) {
                takers[at] = writers
                    .like(&self.olds[old].identity)
                    .map(|(other, _)| other)
                    .find(|other| *other != at);
            }
        }
        takers
    }

    /// The steps that remove records. `split` are the records whose replacement runs as two steps.
    fn removals(
        &self,
        settled: &[Settled],
        split: &HashSet<usize>,
        findings: &mut Findings<'_>,
    ) -> Vec<(Phase, Entry)> {
        let paired: HashSet<usize> = settled.iter().filter_map(|one| one.case.old).collect();
        if paired.len() == self.olds.len() {
            return Vec::new();
        }
        let staying = settled
            .iter()
            .filter(|each| each.action != Action::Replace || each.sameness == Sameness::Same);
        let staying =
            staying.filter_map(|one| one.case.old).map(|old| (old, &self.olds[old].identity));
        let mut kept = IdentityIndex::of_settled(self.resource, staying);
        let mut wanted = IdentityIndex::new(
            self.resource,
            settled.iter().map(|each| &each.identity).enumerate(),
        );
        let by_name: HashMap<_, _> =
            self.news.iter().enumerate().map(|(at, new)| (&new.desired.name, at)).collect();

        let mut placed = Vec::new();
        for (at, old) in self.olds.iter().enumerate().filter(|(at, _)| !paired.contains(at)) {
            let taker = wanted.like(&old.identity).next();
            let is_kept = kept.same_as(&old.identity).next().is_some();
            let claim = if is_kept {
                Some(Claim::Keeps)
            } else {
                taker.map(|(_, sameness)| claim_of_writer(sameness))
            };
            let verdict = claim.map_or(Verdict::Run, judge);
            let (action, cause) = if old.record.retained {
                (Action::Forget, Some(Cause::Retained))
            } else if verdict == Verdict::Skip {
                (Action::Forget, Some(Cause::SharedIdentity))
            } else if split.contains(&at) {
                (Action::Delete, Some(Cause::SplitReplacement))
            } else {
                (Action::Delete, old.record.deposed.then_some(Cause::Deposed))
            };
            let successors = [taker.map(|(new, _)| new), by_name.get(&old.record.name).copied()];
            let removal = Removal { old: at, action, cause, successors };
            let is_left_over =
                !old.record.deposed && !split.contains(&at) && cause != Some(Cause::SharedIdentity);
            if is_left_over && old.record.is_protected() {
                findings.report(&old.record.name, [protected("deleted")]);
            }
            if action == Action::Delete {
                findings.report(&old.record.name, self.problems_of_delete(removal, taker, settled));
            }
            let makes_way = verdict == Verdict::RunFirst || successors != [None, None];
            let phase = if makes_way { Phase::MakeWay } else { Phase::CleanUp };
            placed.push((phase(old.position), Entry::Removal(removal)));
        }
        placed
    }

    fn problems_of_delete(
        &self,
        removal: Removal,
        taker: Option<(usize, Sameness)>,
        settled: &[Settled],
    ) -> Vec<Problem> {
        let old = &self.olds[removal.old];
        let mut problems = Vec::new();
        if let Some((new, _)) = taker.filter(|(_, sameness)| *sameness != Sameness::Same) {
            let other = &self.news[new].desired.name;
            let consequence =
                format!("it may be the same object as `{other}`, so its delete goes first");
            problems.push(self.resource.identity_unknown(
                &consequence,
                &old.identity,
                &settled[new].identity,
            ));
        }
        if old.identity.stays_taken && matches!(taker, Some((_, Sameness::Same))) {
            problems.push(self.name_reserved());
        } else if old.identity.stays_taken && removal.cause != Some(Cause::SplitReplacement) {
            // A replacement has warned of this already.
            problems.push(self.name_stays_reserved());
        }
        problems
    }

    /// The desired order, except that a record is renamed before its old name is taken. A swap has
    /// no such order.
    fn names_vacated_first(&self, settled: &[Settled]) -> Vec<usize> {
        let step_of: HashMap<usize, usize> = settled
            .iter()
            .enumerate()
            .filter_map(|(new, one)| Some((one.case.old?, new)))
            .collect();
        let mut placed = vec![false; settled.len()];
        let mut sequence = Vec::with_capacity(settled.len());
        for first in 0..settled.len() {
            let start = sequence.len();
            let mut next = Some(first);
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

/// The claim of a resource that the plan writes, by how surely it has the object.
pub(super) fn claim_of_writer(sameness: Sameness) -> Claim {
    if sameness == Sameness::Same { Claim::Creates } else { Claim::Possible }
}

/// A plan of our own needs no guard, since it can put any delete first.
pub(super) fn judge(claim: Claim) -> Verdict {
    deletes::verdict(claim, Footing::MakesPlan, false)
}
