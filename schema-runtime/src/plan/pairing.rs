//! Which record each desired resource is.

use super::cohort::{Cohort, Findings};
use crate::identity::{IdentityIndex, Sameness};
use crate::problem::{Code, Problem};
use crate::wording::listed;

impl Cohort<'_> {
    pub(super) fn refuse_two_owners(&self, findings: &mut Findings<'_>) {
        let others = self.other_owners.iter().map(|(desired, identity)| (*desired, identity));
        let all: Vec<_> =
            others.chain(self.news.iter().map(|new| (new.desired, &new.identity))).collect();
        let owners = || all.iter().enumerate().filter(|(_, (desired, _))| !desired.only_read);
        let mut index = IdentityIndex::of_settled(
            self.resource,
            owners().map(|(at, (_, identity))| (at, *identity)),
        );
        for (at, (desired, identity)) in owners().filter(|(at, _)| *at >= self.other_owners.len()) {
            let Some(first) = index.same_as(identity).next().filter(|first| *first < at) else {
                continue;
            };
            let other = all[first].0;
            let keys = listed(self.resource.keys);
            let its_type = if first < self.other_owners.len() {
                format!("{} ", other.type_name)
            } else {
                String::new()
            };
            let message = format!("it is the same object as {its_type}`{}`, by {keys}", other.name);
            let help = "keep one of the two: each would overwrite the other, and removing either would delete both";
            findings.report(
                &desired.name,
                [Problem::error(Code::DuplicateIdentity, message).advice(help)],
            );
        }
    }

    /// For each desired resource, its record: by identity, then as far as settings are stated, then
    /// by name.
    pub(super) fn pair(&self) -> Vec<Option<usize>> {
        let mut paired = vec![None; self.news.len()];
        let mut taken = vec![false; self.olds.len()];
        let live = self.olds.iter().enumerate().filter(|(_, old)| !old.record.deposed);
        let mut index =
            IdentityIndex::new(self.resource, live.map(|(at, old)| (at, &old.identity)));
        for wanted in [Sameness::Same, Sameness::SettingUnstated] {
            // Of several records of one object, a resource keeps its own.
            for (new, partner) in self.news.iter().zip(&mut paired) {
                let Some(old) = new.namesake.filter(|old| partner.is_none() && !taken[*old]) else {
                    continue;
                };
                if self.resource.sameness(&self.olds[old].identity, &new.identity) == wanted {
                    *partner = Some(old);
                    taken[old] = true;
                }
            }
            for (new, partner) in self.news.iter().zip(&mut paired) {
                if partner.is_some() || !new.identity.is_settled() {
                    continue;
                }
                let free = index
                    .like(&new.identity)
                    .filter(|(old, sameness)| *sameness == wanted && !taken[*old]);
                // A record that the engine only reads is the last choice.
                if let Some((old, _)) = free.min_by_key(|(old, _)| self.olds[*old].record.retained)
                {
                    *partner = Some(old);
                    taken[old] = true;
                }
            }
        }
        let kept = self.olds.iter().enumerate().filter(|(at, _)| taken[*at]);
        let mut kept =
            IdentityIndex::of_settled(self.resource, kept.map(|(at, old)| (at, &old.identity)));
        for (new, partner) in self.news.iter().zip(&mut paired) {
            let Some(old) = new.namesake.filter(|old| partner.is_none() && !taken[*old]) else {
                continue;
            };
            if kept.same_as(&self.olds[old].identity).next().is_none() {
                *partner = Some(old);
                taken[old] = true;
            }
        }
        paired
    }
}
