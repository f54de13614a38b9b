//! Which record each desired resource is.

use super::cohort::{Cohort, attribute};
use crate::identity::{IdentityIndex, Sameness};
use crate::problem::{Code, Problem, listed};

impl Cohort<'_> {
    pub(super) fn refuse_two_owners(&mut self) {
        let own = self.news.iter().map(|new| (new.desired, &new.identity));
        let all: Vec<_> = self.kin.iter().map(|(desired, identity)| (*desired, identity)).chain(own).collect();
        let owners =
            || all.iter().enumerate().filter(|(_, (desired, identity))| !desired.only_read && identity.is_settled());
        let mut index = IdentityIndex::new(self.resource, owners().map(|(at, (_, identity))| (at, *identity)));
        for (at, (desired, identity)) in owners().filter(|(at, _)| *at >= self.kin.len()) {
            let first = index.like(identity).find(|(_, sameness)| *sameness == Sameness::Same);
            if let Some((first, _)) = first.filter(|(first, _)| *first < at) {
                let (other, keys) = (all[first].0, listed(self.resource.keys));
                let its_type = if first < self.kin.len() { format!("{} ", other.type_name) } else { String::new() };
                let message = format!("it is the same object as {its_type}`{}`, by {keys}", other.name);
                let problem = Problem::error(Code::DuplicateIdentity, message).advice(
                    "keep one of the two: each would overwrite the other, and removing either would delete both",
                );
                self.problems.extend(attribute(self.resource, &desired.name, [problem]));
            }
        }
    }

    /// For each desired resource, its record: by identity, then as far as settings are stated, then by name.
    pub(super) fn pair(&self) -> Vec<Option<usize>> {
        let mut paired = vec![None; self.news.len()];
        let mut taken = vec![false; self.olds.len()];
        let live = self.olds.iter().enumerate().filter(|(_, old)| !old.record.deposed);
        let mut index = IdentityIndex::new(self.resource, live.map(|(at, old)| (at, &old.identity)));
        for wanted in [Sameness::Same, Sameness::SettingUnstated] {
            for (new, partner) in self.news.iter().zip(&mut paired).filter(|(_, partner)| partner.is_none()) {
                let fits = |old: &usize| {
                    !taken[*old] && self.resource.sameness(&self.olds[*old].identity, &new.identity) == wanted
                };
                *partner = new.namesake.filter(fits).inspect(|old| taken[*old] = true);
            }
            for (new, partner) in self
                .news
                .iter()
                .zip(&mut paired)
                .filter(|(new, partner)| partner.is_none() && new.identity.is_settled())
            {
                let free = index.like(&new.identity).filter(|(old, sameness)| *sameness == wanted && !taken[*old]);
                // A record that the engine only reads is the last choice.
                *partner = free.map(|(old, _)| old).min_by_key(|old| self.olds[*old].record.retained);
                partner.inspect(|old| taken[*old] = true);
            }
        }
        let kept = taken.clone();
        for (new, partner) in self.news.iter().zip(&mut paired).filter(|(_, partner)| partner.is_none()) {
            let mut shares = |old: &usize| {
                index.like(&self.olds[*old].identity).any(|(other, is)| kept[other] && is == Sameness::Same)
            };
            *partner = new.namesake.filter(|old| !taken[*old] && !shares(old)).inspect(|old| taken[*old] = true);
        }
        paired
    }
}
