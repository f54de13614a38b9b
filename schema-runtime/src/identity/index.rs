//! Finds equal identities by hashing, never pair by pair.

use std::collections::HashMap;

use super::{Identity, Part, Sameness};
use crate::table::Resource;

/// By what a part can be looked up. Two parts meet by the lesser of theirs.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Lookup {
    Nothing,
    Fingerprint,
    LongFingerprint,
}

/// How each part of an identity can be looked up.
type Mask = Vec<Lookup>;
type Buckets = HashMap<Vec<u64>, Vec<usize>>;

/// Finds the identities that may equal a given one, by hashing the parts that both sides know.
pub struct IdentityIndex<'i> {
    resource: &'i Resource<'i>,
    groups: Vec<Group<'i>>,
}

struct Group<'i> {
    known: Mask,
    members: Vec<(usize, &'i Identity)>,
    /// For each set of parts that a query has shared with this group, positions in `members`.
    tables: HashMap<Mask, Buckets>,
}

impl Identity {
    /// Its mask, unless it matches nothing.
    fn known(&self) -> Option<Mask> {
        let mut mask = Mask::with_capacity(self.parts.len());
        for part in &self.parts {
            mask.push(match part {
                Part::Fresh => return None,
                Part::Known { long_fingerprint: Some(_), .. } => Lookup::LongFingerprint,
                Part::Known { .. } => Lookup::Fingerprint,
                Part::Unknown | Part::Absent | Part::Unchosen => Lookup::Nothing,
            });
        }
        Some(mask)
    }

    fn fingerprints(&self, mask: &[Lookup]) -> Vec<u64> {
        let mut fingerprints = Vec::new();
        for (part, lookup) in self.parts.iter().zip(mask) {
            let Part::Known { fingerprint, long_fingerprint, .. } = part else { continue };
            match lookup {
                Lookup::Nothing => {}
                Lookup::Fingerprint => fingerprints.push(*fingerprint),
                Lookup::LongFingerprint => fingerprints.extend(long_fingerprint),
            }
        }
        fingerprints
    }
}

impl<'i> IdentityIndex<'i> {
    /// Indexes identities of one type, each under a number of the caller's.
    pub fn new(
        resource: &'i Resource<'i>,
        identities: impl IntoIterator<Item = (usize, &'i Identity)>,
    ) -> Self {
        let mut groups: Vec<Group<'i>> = Vec::new();
        for (number, identity) in identities.into_iter().filter(|_| !resource.keys.is_empty()) {
            let Some(known) = identity.known() else { continue };
            match groups.iter_mut().find(|group| group.known == known) {
                Some(group) => group.members.push((number, identity)),
                None => groups.push(Group {
                    known,
                    members: vec![(number, identity)],
                    tables: HashMap::new(),
                }),
            }
        }
        IdentityIndex { resource, groups }
    }

    /// As [`IdentityIndex::new`], for [`IdentityIndex::same_as`] alone.
    pub fn of_settled(
        resource: &'i Resource<'i>,
        identities: impl IntoIterator<Item = (usize, &'i Identity)>,
    ) -> Self {
        IdentityIndex::new(
            resource,
            identities.into_iter().filter(|(_, identity)| identity.is_settled()),
        )
    }

    /// The numbers of those that are surely `wanted`. One in doubt is like all, so it is not even
    /// looked up.
    pub fn same_as<'q>(
        &'q mut self,
        wanted: &'q Identity,
    ) -> impl Iterator<Item = usize> + use<'q, 'i> {
        let alike = wanted.is_settled().then(|| self.like(wanted)).into_iter().flatten();
        alike.filter(|(_, sameness)| *sameness == Sameness::Same).map(|(number, _)| number)
    }

    /// The numbers of those that are not known to differ from `wanted`, and how sure each is.
    pub fn like<'q>(
        &'q mut self,
        wanted: &'q Identity,
    ) -> impl Iterator<Item = (usize, Sameness)> + use<'q, 'i> {
        let resource = self.resource;
        let known = wanted.known();
        let candidates =
            self.groups.iter_mut().filter_map(move |Group { known: theirs, members, tables }| {
                let shared: Mask =
                    known.as_ref()?.iter().zip(theirs).map(|(a, b)| *a.min(b)).collect();
                let key = wanted.fingerprints(&shared);
                let buckets = tables.entry(shared).or_insert_with_key(|shared| {
                    let mut buckets = Buckets::new();
                    for (position, (_, identity)) in members.iter().enumerate() {
                        buckets.entry(identity.fingerprints(shared)).or_default().push(position);
                    }
                    buckets
                });
                Some(buckets.get(&key)?.iter().map(|position| members[*position]))
            });
        let judged = candidates
            .flatten()
            .map(move |(number, identity)| (number, resource.sameness(identity, wanted)));
        judged.filter(|(_, sameness)| *sameness != Sameness::Different)
    }
}
