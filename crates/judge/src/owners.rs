//! Finds who has an object once the plan is applied.

use std::collections::HashMap;

use schema_engine::plan::Operation;
use schema_engine::terraform::address;
use schema_runtime::identity::IdentityIndex;
use schema_runtime::{Identity, Resource, Sameness};

use crate::judged::Judged;
use crate::place::{Likeness, Places};

/// How many are looked at for a likelier heir than the first.
const MOST_NAMESAKES: usize = 64;

/// The resources that have an object afterwards.
pub(crate) struct Owners<'o, 'p> {
    judged: &'o [Judged<'p>],
    /// With the part of its scope that goes into identities.
    keyed: &'o Resource<'o>,
    /// With its whole scope.
    table: &'o Resource<'o>,
    places: &'o Places<'o>,
    settled: IdentityIndex<'o>,
    /// An object that stays as it is was another one before this plan, unless it is known to be
    /// the same.
    writers: IdentityIndex<'o>,
    /// The writers by the keys in their addresses.
    namesakes: HashMap<String, Vec<usize>>,
    /// Those that keep a stored object, by the ID that Pulumi has for it.
    keepers: HashMap<&'p str, Vec<usize>>,
}

impl<'o, 'p> Owners<'o, 'p> {
    pub(crate) fn new(
        judged: &'o [Judged<'p>],
        keyed: &'o Resource<'o>,
        table: &'o Resource<'o>,
        places: &'o Places<'o>,
    ) -> Self {
        let owners =
            || judged.iter().enumerate().filter_map(|(at, each)| Some((at, &each.new.as_ref()?.1)));
        let writers = || owners().filter(|(at, _)| judged[*at].operation.writes());
        let mut namesakes: HashMap<_, Vec<_>> = HashMap::new();
        for (at, _) in writers() {
            namesakes.entry(address::keys(&judged[at].operation.address)).or_default().push(at);
        }
        let mut keepers: HashMap<_, Vec<_>> = HashMap::new();
        for (at, _) in owners().filter(|(at, _)| !judged[*at].operation.creates) {
            judged[at]
                .operation
                .id
                .iter()
                .for_each(|id| keepers.entry(id.as_str()).or_default().push(at));
        }
        let settled = IdentityIndex::of_settled(keyed, owners());
        let writers = IdentityIndex::new(keyed, writers());
        Owners { judged, keyed, table, places, settled, writers, namesakes, keepers }
    }

    /// The first besides the resource `at` that surely has this object.
    pub(crate) fn sure(&mut self, at: usize, identity: &Identity) -> Option<(usize, Likeness)> {
        let place = |other: usize| {
            self.places.compare(
                Some(self.table),
                self.judged[at].operation,
                self.judged[other].operation,
            )
        };
        let others =
            self.settled.same_as(identity).filter(|other| can_meet(self.judged, at, *other));
        others
            .map(|other| (other, place(other)))
            .find(|(_, likeness)| likeness.sameness == Sameness::Same)
    }

    /// The likeliest besides the resource `at` that may have it.
    pub(crate) fn possible(&mut self, at: usize, identity: &Identity) -> Option<(usize, Likeness)> {
        let doomed = self.judged[at].operation;
        let with_place = |(other, sameness): (usize, Sameness)| {
            let likeness = self
                .places
                .compare(Some(self.table), doomed, self.judged[other].operation)
                .and(sameness.into());
            (can_meet(self.judged, at, other) && likeness.sameness != Sameness::Different)
                .then_some((other, likeness))
        };
        let with_sameness = |other: &usize| {
            Some((*other, self.keyed.sameness(&self.judged[*other].new.as_ref()?.1, identity)))
        };
        // Where keys or settings are hidden, one ID speaks for one object. Those that share an
        // object by design have it too.
        let keepers = doomed
            .id
            .as_deref()
            .and_then(|id| self.keepers.get(id))
            .filter(|_| identity.owns_object());
        let twin = keepers
            .into_iter()
            .flatten()
            .take(MOST_NAMESAKES)
            .filter_map(with_sameness)
            .find_map(with_place);
        let Some(first) =
            self.writers.like(identity).find_map(with_place).filter(|_| twin.is_none())
        else {
            return twin;
        };
        let namesakes = self
            .namesakes
            .get(&address::keys(&doomed.address))
            .into_iter()
            .flatten()
            .take(MOST_NAMESAKES);
        let block = |operation: &'p Operation| {
            address::steps(&operation.address).last().map(|step| step.name)
        };
        let is_other_block =
            |(other, _): &(usize, Likeness)| block(self.judged[*other].operation) != block(doomed);
        namesakes
            .filter_map(with_sameness)
            .filter_map(with_place)
            .min_by_key(is_other_block)
            .or(Some(first))
    }
}

/// Whether this table is the one to hold the resource `at` against `other`. Two of one type have
/// their own.
fn can_meet(judged: &[Judged<'_>], at: usize, other: usize) -> bool {
    let is_of_one_type = judged[at].operation.type_name == judged[other].operation.type_name;
    at != other && !(is_of_one_type && judged[at].is_relative)
}
