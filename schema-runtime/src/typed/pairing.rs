//! Finds the stored element behind each element of a view, so that the members which the view lacks
//! stay with it.

use std::collections::{BTreeSet, HashMap, HashSet, VecDeque};

use super::Mismatch;
use crate::value::Value;

/// Whose order a view's elements are in.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Order {
    Stored,
    Own,
}

pub(super) struct Elements<'e> {
    pub(super) old: &'e [Value],
    /// What the view makes of each old one, if it can read it.
    pub(super) seen: &'e [Option<Value>],
    pub(super) new: &'e [Value],
}

impl Elements<'_> {
    /// For each new element, the position of the old one that it is written over. Refuses to guess.
    pub(super) fn pair(&self, order: Order) -> Result<Vec<Option<usize>>, Mismatch> {
        let old_keys: Vec<_> =
            self.seen.iter().map(|view| view.as_ref().map(Value::to_json)).collect();
        let new_keys: Vec<_> = self.new.iter().map(|view| Some(view.to_json())).collect();
        if order == Order::Stored && old_keys.len() == new_keys.len() {
            let edited: Vec<_> =
                (0..new_keys.len()).filter(|at| old_keys[*at] != new_keys[*at]).collect();
            let left: HashSet<_> = edited.iter().map(|at| &old_keys[*at]).collect();
            if edited.iter().all(|at| !left.contains(&new_keys[*at])) && !self.seem_moved(&edited) {
                return Ok((0..new_keys.len()).map(Some).collect());
            }
        }

        let mut waiting: HashMap<_, VecDeque<usize>> = HashMap::new();
        old_keys
            .iter()
            .enumerate()
            .for_each(|(at, key)| waiting.entry(key).or_default().push_back(at));
        let mut partners: Vec<_> =
            new_keys.iter().map(|key| waiting.get_mut(key)?.pop_front()).collect();
        let gone: BTreeSet<_> = waiting.into_values().flatten().collect();
        let come: Vec<_> = (0..partners.len()).filter(|at| partners[*at].is_none()).collect();

        let kept: HashSet<_> = new_keys.iter().collect();
        let mut first = HashMap::new();
        let shrunk: HashSet<_> =
            gone.iter().map(|at| &old_keys[*at]).filter(|key| kept.contains(key)).collect();
        for (at, key) in old_keys.iter().enumerate().filter(|(_, key)| shrunk.contains(key)) {
            let twin = *first.entry(key).or_insert(at);
            if (self.holds_more(at) || self.holds_more(twin)) && !self.old[twin].same(&self.old[at])
            {
                return Err(Mismatch::new(
                    "has lost one of several elements that differ only in members that the struct lacks",
                ));
            }
        }
        if let (Order::Own, [edited], 1) = (order, come.as_slice(), gone.len()) {
            partners[*edited] = gone.first().copied();
        } else if !come.is_empty() && gone.iter().any(|at| self.holds_more(*at)) {
            return Err(Mismatch::new(
                "has elements that were both edited and moved, so it is unclear which keeps the stored members that the struct lacks",
            ));
        }
        Ok(partners)
    }

    /// Whether an edited element has more of another old one's own values than of the one in its
    /// place.
    fn seem_moved(&self, edited: &[usize]) -> bool {
        let mut owners = HashMap::new();
        for at in edited {
            for member in self.seen[*at].iter().flat_map(members) {
                owners.entry(member).and_modify(|owner| *owner = None).or_insert(Some(*at));
            }
        }
        edited.iter().any(|at| {
            let mut votes: HashMap<usize, usize> = HashMap::new();
            for owner in members(&self.new[*at]).filter_map(|member| *owners.get(&member)?) {
                *votes.entry(owner).or_default() += 1;
            }
            votes.values().max() != votes.get(at)
        })
    }

    fn holds_more(&self, at: usize) -> bool {
        self.seen[at].as_ref().is_none_or(|view| has_more(&self.old[at], view))
    }
}

fn members(block: &Value) -> impl Iterator<Item = (&String, String)> {
    block.as_map().into_iter().flatten().map(|(name, value)| (name, value.to_json()))
}

/// Whether `stored` has a member set that `view` lacks.
fn has_more(stored: &Value, view: &Value) -> bool {
    match (stored.reveal(), view.reveal()) {
        (Value::Map(members), _) => {
            members.iter().any(|(name, member)| has_more(member, view.get(name)))
        }
        (Value::List(items), Value::List(seen)) => {
            items.iter().zip(seen).any(|(item, seen)| has_more(item, seen))
        }
        (stored, view) => view.is_null() && !stored.is_null() && !stored.is_blank(),
    }
}
