//! Keeps a delete from hitting an object that a resource of a related type is, as after a rename of
//! the type.

use super::cohort::Cohort;
use super::lineage::Lineage;
use super::order::{Entry, Phase, Removal, claim_of_writer, judge};
use super::step::{Action, Cause};
use crate::create::Occasion;
use crate::deletes::{Claim, Verdict};
use crate::identity::{Identity, IdentityIndex, Sameness};
use crate::secrecy::Secrets;
use crate::table::Resource;

/// A step, with its phase and the position of its cohort.
pub(super) type Placed = (Phase, usize, Entry);

/// Forgets each record whose object a relative keeps, and deletes first where a relative may make
/// it again.
pub(super) fn spare_shared_objects(
    cohorts: &[Cohort<'_>],
    lineage: &Lineage<'_>,
    steps: &mut [Placed],
) {
    let mut deletes_of = vec![Vec::new(); cohorts.len()];
    for (position, (_, cohort, entry)) in steps.iter().enumerate() {
        if let Entry::Removal(Removal { action: Action::Delete, old, .. }) = entry {
            deletes_of[*cohort].push(Delete { position, old: *old });
        }
    }
    for (own, deletes) in cohorts.iter().zip(deletes_of).filter(|(_, deletes)| !deletes.is_empty())
    {
        for (position, relative) in cohorts.iter().enumerate() {
            if !lineage.are_related(own.resource.name, relative.resource.name) {
                continue;
            }
            // Either type may be the one that states the identity.
            for table in [own.resource, relative.resource] {
                let owners = owners(table, relative, position, steps);
                spare(table, own, &deletes, &owners, steps);
            }
        }
    }
}

#[derive(Clone, Copy)]
struct Delete {
    /// Among the steps.
    position: usize,
    /// Among its cohort's records.
    old: usize,
}

/// A desired resource of the related type.
struct Owner {
    identity: Identity,
    keeps_its_object: bool,
}

fn owners(
    table: &Resource<'_>,
    cohort: &Cohort<'_>,
    cohort_position: usize,
    steps: &[Placed],
) -> Vec<Owner> {
    let mut owners = Vec::new();
    for (.., entry) in steps.iter().filter(|(_, position, _)| *position == cohort_position) {
        let (case, action) = match *entry {
            Entry::Decided(case, action) => (case, action),
            Entry::CreateAgain(case) => (case, Action::Create),
            Entry::Removal(_) => continue,
        };
        let kept_record = case.old.filter(|_| matches!(action, Action::Same | Action::Update));
        let identity = match kept_record {
            Some(old) => stored_identity(table, cohort, old),
            None => {
                let prepared = cohort.prepare(cohort.news[case.new].position, Occasion::Create);
                table.desired_identity(&prepared, None).ok()
            }
        };
        owners.extend(
            identity.map(|identity| Owner { identity, keeps_its_object: kept_record.is_some() }),
        );
    }
    owners
}

fn stored_identity(table: &Resource<'_>, cohort: &Cohort<'_>, old: usize) -> Option<Identity> {
    table.stored_identity(&cohort.upgrade(old, Secrets::default()).ok()?).ok()
}

fn spare(
    table: &Resource<'_>,
    own: &Cohort<'_>,
    deletes: &[Delete],
    owners: &[Owner],
    steps: &mut [Placed],
) {
    let mut index =
        IdentityIndex::new(table, owners.iter().map(|owner| &owner.identity).enumerate());
    for delete in deletes {
        let Some(identity) = stored_identity(table, own, delete.old) else { continue };
        let Some((owner, sameness)) = index.like(&identity).next() else { continue };
        let (phase, _, entry) = &mut steps[delete.position];
        *phase = Phase::MakeWay(own.olds[delete.old].position);
        let is_kept = sameness == Sameness::Same && owners[owner].keeps_its_object;
        let claim = if is_kept { Claim::Keeps } else { claim_of_writer(sameness) };
        if let Entry::Removal(removal) = entry
            && judge(claim) == Verdict::Skip
        {
            removal.action = Action::Forget;
            removal.cause = Some(Cause::SharedIdentity);
        }
    }
}
