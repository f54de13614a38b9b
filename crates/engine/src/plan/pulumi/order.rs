//! Which steps make up one replacement, and which deletes are sure to be over before a create.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::json::{Op, State, Step};

/// The positions of the other steps of one `replace`.
#[derive(Clone, Copy, Default)]
pub(super) struct Halves {
    pub(super) create: Option<usize>,
    pub(super) delete: Option<usize>,
}

pub(super) struct Order<'s> {
    /// By the position of the `replace`.
    replacements: HashMap<usize, Halves>,
    halves: HashSet<usize>,
    /// The positions of the replacements that delete first, by stored URN.
    deleting_first: HashMap<&'s str, usize>,
    stored_after: HashMap<&'s str, BTreeSet<usize>>,
    wanted_after: HashMap<&'s str, BTreeSet<usize>>,
}

impl<'s> Order<'s> {
    pub(super) fn of(steps: &'s [Step<'_>]) -> Order<'s> {
        let replacements = pair(steps);
        let halves = replacements
            .values()
            .flat_map(|halves| [halves.create, halves.delete])
            .flatten()
            .collect();
        let is_first = |(position, halves): (&usize, &Halves)| {
            halves.delete.is_some_and(|delete| delete < *position).then_some(*position)
        };
        let first: Vec<_> = replacements.iter().filter_map(is_first).collect();
        let stored =
            steps.iter().filter_map(|step| Some((step.stored_urn(), step.old_state.as_ref()?)));
        let wanted =
            steps.iter().filter_map(|step| Some((step.urn.as_str(), step.new_state.as_ref()?)));
        Order {
            stored_after: followers(stored, first.iter().map(|at| (steps[*at].stored_urn(), *at))),
            wanted_after: followers(wanted, first.iter().map(|at| (steps[*at].urn.as_str(), *at))),
            deleting_first: first.iter().map(|at| (steps[*at].stored_urn(), *at)).collect(),
            replacements,
            halves,
        }
    }

    pub(super) fn halves_of(&self, position: usize) -> Halves {
        self.replacements.get(&position).copied().unwrap_or_default()
    }

    pub(super) fn is_half(&self, position: usize) -> bool {
        self.halves.contains(&position)
    }

    /// The replacements that wait for the delete at `position`: its own, and those that take it
    /// along as a dependent.
    pub(super) fn waiting_for(&self, position: usize, delete: &Step<'_>) -> BTreeSet<usize> {
        let urn = delete.stored_urn();
        let mut all = self.stored_after.get(urn).cloned().unwrap_or_default();
        all.extend(self.deleting_first.get(urn));
        all.retain(|replacement| position < *replacement);
        all
    }

    /// The replacements that delete first, and that the program lets finish before it asks for this
    /// resource.
    pub(super) fn awaited_by(&self, step: &Step<'_>) -> BTreeSet<usize> {
        self.wanted_after.get(step.urn.as_str()).cloned().unwrap_or_default()
    }
}

/// A URN may also have deletes that failed updates left pending. Each replacement takes only that
/// of its own record.
fn pair(steps: &[Step<'_>]) -> HashMap<usize, Halves> {
    let mut creates = HashMap::new();
    let mut deletes = HashMap::<&str, Vec<usize>>::new();
    for (position, step) in steps.iter().enumerate() {
        match step.op {
            Op::CreateReplacement | Op::ImportReplacement | Op::ReadReplacement => {
                _ = creates.insert(&step.urn, position)
            }
            Op::DeleteReplaced => deletes.entry(step.stored_urn()).or_default().push(position),
            _ => {}
        }
    }
    let mut replacements = HashMap::new();
    for (position, step) in steps.iter().enumerate().filter(|(_, step)| step.op == Op::Replace) {
        let is_own = |other: &&usize| record(&steps[**other]) == record(step);
        let delete = deletes.get(step.stored_urn()).into_iter().flatten().find(is_own).copied();
        replacements.insert(position, Halves { create: creates.get(&step.urn).copied(), delete });
    }
    replacements
}

fn record<'s>(step: &'s Step<'_>) -> Option<(Option<&'s str>, Option<&'s str>)> {
    step.old_state.as_ref().map(|old| (old.id(), old.provider.as_deref()))
}

/// For each URN, the marks of the `sources` that it depends on, however indirectly.
fn followers<'s, 't: 's>(
    states: impl Iterator<Item = (&'s str, &'s State<'t>)>,
    sources: impl Iterator<Item = (&'s str, usize)>,
) -> HashMap<&'s str, BTreeSet<usize>> {
    let mut dependents: HashMap<&str, Vec<&str>> = HashMap::new();
    for (urn, state) in states {
        state.prerequisites().for_each(|earlier| dependents.entry(earlier).or_default().push(urn));
    }
    let mut marks: HashMap<&str, BTreeSet<usize>> = HashMap::new();
    for (source, mark) in sources {
        let mut pending = vec![source];
        while let Some(urn) = pending.pop() {
            for dependent in dependents.get(urn).into_iter().flatten() {
                if marks.entry(dependent).or_default().insert(mark) {
                    pending.push(dependent);
                }
            }
        }
    }
    marks
}
