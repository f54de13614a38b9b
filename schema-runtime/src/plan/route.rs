//! Sorts records and desired resources by the table that they fall under.

use std::collections::{BTreeMap, HashSet};

use super::lineage::{Heir, Lineage};
use super::request::Request;
use crate::create::Occasion;
use crate::identity::{Identity, IdentityIndex, Sameness};
use crate::table::{Provider, Resource};

/// One type's records and desired resources, each by its position in the request.
#[derive(Default)]
pub(super) struct Group<'g> {
    pub(super) stored: Vec<Arrival<'g>>,
    pub(super) desired: Vec<usize>,
    /// The resources that are desired as a previous type with the same identity rules.
    pub(super) desired_as_previous: Vec<usize>,
}

/// A record, and the types that lie between its own and the one that it is read as.
pub(super) struct Arrival<'g> {
    pub(super) position: usize,
    pub(super) between: Vec<&'g Resource<'g>>,
}

/// How surely the desired resources of one type want a record. A later variant outweighs an earlier
/// one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Claim {
    None,
    InDoubt,
    ByName,
    ByIdentity,
}

pub(super) fn table<'g>(
    providers: &[&'g Provider<'g>],
    type_name: &str,
) -> Option<&'g Resource<'g>> {
    providers.iter().find_map(|provider| provider.resource(type_name))
}

/// The groups, by the name of their type.
pub(super) fn by_type<'g>(
    providers: &[&'g Provider<'g>],
    lineage: &Lineage<'g>,
    request: Request<'g>,
) -> BTreeMap<&'g str, Group<'g>> {
    let mut groups: BTreeMap<&str, Group<'g>> = BTreeMap::new();
    for (position, record) in request.stored.iter().enumerate() {
        groups
            .entry(&record.type_name)
            .or_default()
            .stored
            .push(Arrival { position, between: Vec::new() });
    }
    for (position, desired) in request.desired.iter().enumerate() {
        groups.entry(&desired.type_name).or_default().desired.push(position);
    }

    // Every move is decided before any is made, so that the order of the types has no say.
    let router = Router { providers, request, groups: &groups };
    let mut moves = Vec::new();
    let mut co_owners = Vec::new();
    for (&name, group) in &groups {
        let heirs = lineage.heirs(name);
        let forebears =
            table(providers, name).map(|own| lineage.forebears(own)).unwrap_or_default();
        moves.extend(router.moves(name, group, &heirs, &forebears));
        for heir in heirs
            .iter()
            .filter(|heir| has_same_identity_rules(table(providers, name), heir.resource))
        {
            // Two types that are each other's heirs would report one fault twice.
            let is_mutual =
                lineage.heirs(heir.resource.name).iter().any(|back| back.resource.name == name);
            if !is_mutual || name < heir.resource.name {
                co_owners.push((heir.resource.name, group.desired.clone()));
            }
        }
    }
    let moved: HashSet<usize> = moves.iter().map(|(position, _)| *position).collect();
    for group in groups.values_mut() {
        group.stored.retain(|arrival| !moved.contains(&arrival.position));
    }
    for (position, Heir { resource, between }) in moves {
        groups.entry(resource.name).or_default().stored.push(Arrival { position, between });
    }
    for (name, desired) in co_owners {
        groups.entry(name).or_default().desired_as_previous.extend(desired);
    }
    groups.retain(|_, group| !group.stored.is_empty() || !group.desired.is_empty());
    groups
}

fn has_same_identity_rules(previous: Option<&Resource<'_>>, heir: &Resource<'_>) -> bool {
    previous.is_some_and(|previous| {
        previous.keys == heir.keys
            && previous.identity_when == heir.identity_when
            && previous.settings == heir.settings
    })
}

struct Router<'r, 'g> {
    providers: &'r [&'g Provider<'g>],
    request: Request<'g>,
    groups: &'r BTreeMap<&'g str, Group<'g>>,
}

impl<'g> Router<'_, 'g> {
    /// Each record goes to the type with the surest claim on it. Of equal ones its own comes first,
    /// then the nearest.
    fn moves(
        &self,
        type_name: &str,
        group: &Group<'g>,
        heirs: &[Heir<'g>],
        forebears: &[&'g Resource<'g>],
    ) -> Vec<(usize, Heir<'g>)> {
        let own = table(self.providers, type_name);
        let is_desired = |heir: &&Heir<'_>| !self.desired_as(heir.resource.name).is_empty();
        let forebears: Vec<_> =
            forebears.iter().map(|resource| Heir { resource, between: Vec::new() }).collect();
        let has_claimant = heirs.iter().chain(&forebears).any(|heir| is_desired(&heir));
        if !has_claimant && (heirs.is_empty() || own.is_some()) {
            return Vec::new();
        }
        let mut best: Vec<(Claim, Option<&Heir<'g>>)> = Vec::new();
        for claim in self.claims(
            type_name,
            own.map(|resource| Heir { resource, between: Vec::new() }),
            group,
        ) {
            // With no table of its own, a record of a type that is no longer desired is deleted as
            // its nearest heir.
            best.push((claim, heirs.first().filter(|_| own.is_none() && group.desired.is_empty())));
        }
        for heir in heirs.iter().filter(is_desired) {
            for (best, claim) in
                best.iter_mut().zip(self.claims(heir.resource.name, Some(heir.clone()), group))
            {
                if claim > best.0 {
                    *best = (claim, Some(heir));
                }
            }
        }
        // No upgrade runs backwards, so a record goes back to an earlier type only for its very
        // object.
        for forebear in forebears.iter().filter(is_desired) {
            let claims = self.claims(forebear.resource.name, Some(forebear.clone()), group);
            for (best, claim) in best.iter_mut().zip(claims) {
                if claim == Claim::ByIdentity && claim > best.0 {
                    *best = (claim, Some(forebear));
                }
            }
        }
        let each = group.stored.iter().zip(best);
        each.filter_map(|(arrival, (_, heir))| Some((arrival.position, heir?.clone()))).collect()
    }

    fn desired_as(&self, type_name: &str) -> &[usize] {
        self.groups.get(type_name).map_or(&[], |group| &group.desired)
    }

    /// The claim of the type `claimant` on each record of `group`. It can read them only if there
    /// is a `reader`.
    fn claims(&self, claimant: &str, reader: Option<Heir<'g>>, group: &Group<'g>) -> Vec<Claim> {
        let Request { stored, desired, .. } = self.request;
        let records = group.stored.iter().map(|arrival| &stored[arrival.position]);
        let mut names: HashSet<&str> =
            self.desired_as(claimant).iter().map(|at| desired[*at].name.as_str()).collect();
        // A name that has a record of the claimant's own type is not free for another's.
        if records.clone().any(|record| record.type_name != claimant) {
            for arrival in self.groups.get(claimant).into_iter().flat_map(|own| &own.stored) {
                names.remove(stored[arrival.position].name.as_str());
            }
        }
        let by_name = |name: &str| if names.contains(name) { Claim::ByName } else { Claim::None };
        let Some(Heir { resource, between }) = reader else {
            return records.map(|record| by_name(&record.name)).collect();
        };

        let identities = self.desired_identities(resource);
        let mut settled = IdentityIndex::of_settled(resource, identities.iter().enumerate());
        let mut all = IdentityIndex::new(resource, identities.iter().enumerate());
        let mut claims = Vec::new();
        for record in records {
            let upgraded = resource.upgrade_via(&between, record, record.all_secrets());
            let by_identity = match upgraded
                .and_then(|upgraded| resource.stored_identity(&upgraded))
            {
                Ok(own)
                    if own.is_settled()
                        && settled.like(&own).any(|(_, is)| is <= Sameness::SettingUnstated) =>
                {
                    Claim::ByIdentity
                }
                Ok(own) if all.like(&own).next().is_none() => Claim::None,
                _ => Claim::InDoubt,
            };
            claims.push(by_identity.max(by_name(&record.name)));
        }
        claims
    }

    fn desired_identities(&self, resource: &Resource<'_>) -> Vec<Identity> {
        let mut identities = Vec::new();
        for &position in self.desired_as(resource.name) {
            let seed = self.request.seed(position);
            let prepared =
                resource.prepare_anyway(&self.request.desired[position], Occasion::Create, &seed);
            identities.extend(resource.desired_identity(&prepared, None));
        }
        identities
    }
}
