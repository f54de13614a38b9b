//! Finds the inputs that move the address. Many are varied at once: a marker in the address shows a
//! key by itself, and a group that moves it otherwise is halved.

use schema_overlay::probed::object::NamedBy;

use super::address::Address;
use super::life::{Basis, Deed, Life};
use super::{Doubt, Learner, Reference};
use crate::service::{Round, Source};
use crate::study::fields::{FieldId, Slot};

/// A configuration other than the least, which the provider has created.
pub(super) struct Varied {
    pub(super) ids: Vec<FieldId>,
    pub(super) life: Life,
}

impl Learner<'_, '_> {
    /// Fills [`Learner::keys`], and gives what has been created on the way.
    pub(super) fn find_keys(&mut self, reference: &Reference) -> Result<Vec<Varied>, Doubt> {
        let mut suspects = self.suspects(&reference.draft);
        for &id in &suspects {
            let slot = self.slot_in(&reference.draft, id);
            if slot.is_some_and(|slot| self.shows(id, &slot, &reference.life.address)) {
                self.keys.insert(id);
            }
        }
        suspects.retain(|id| !self.keys.contains(id) && self.can_vary(reference, *id));

        let mut varied = Vec::new();
        for group in self.groups(reference, &suspects) {
            self.sift(reference, &group, &mut varied)?;
        }
        self.find_keys_by_their_parents(reference);
        self.find_shadowed_keys(reference);
        self.find_entry_keys(reference, &varied);

        let has_hole =
            reference.address.has_hole() && varied.iter().all(|each| each.life.address.has_hole());
        if self.is_exhausted() {
            Err(NamedBy::TooLarge.into())
        } else if has_hole || self.may_lack_a_key(reference) {
            Err(NamedBy::Hole.into())
        } else {
            Ok(varied)
        }
    }

    /// With no `id`, a read may list all that a parent has. Unless the delete names the object, any
    /// required text may then be what tells it from the others.
    fn may_lack_a_key(&self, reference: &Reference) -> bool {
        let life = &reference.life;
        let is_named_by_delete =
            life.delete.first_write().is_some() && !life.address.is_deleted_by(Source::Found);
        let mut needed =
            self.study.fields.studied(|field| field.owner.is_none() && field.is_required());
        needed.retain(|id| {
            self.study.holds_text(*id) && self.may_replace(*id) && !self.keys.contains(id)
        });
        !life.address.has_id()
            && !life.has_own_document()
            && !is_named_by_delete
            && !needed.is_empty()
    }

    /// An enum with one value cannot, and is a key if the address has that value.
    fn can_vary(&mut self, reference: &Reference, id: FieldId) -> bool {
        let field = &self.study.fields[id];
        if field.is_block() || field.usual() != field.other() {
            return true;
        }
        if field.pair[0].as_str().is_some_and(|only| reference.address.has_word(only)) {
            self.keys.insert(id);
        }
        !self.keys.contains(&id) && self.slot_in(&reference.draft, id).is_none()
    }

    /// Whether the delete's own words count for this input. Otherwise they may be mere options.
    fn delete_counts(&self, id: FieldId, address: &Address) -> bool {
        let is_needed_text = self.study.fields[id].is_required() && self.study.holds_text(id);
        self.may_replace(id) || (is_needed_text && !self.is_sequence(id) && !address.has_id())
    }

    /// Whether the marker of this value is in the address.
    pub(super) fn shows(&self, id: FieldId, slot: &Slot, address: &Address) -> bool {
        self.marker(id, slot).is_some_and(|marker| {
            address.is_named_with(&marker)
                || self.delete_counts(id, address) && address.is_deleted_with(&marker)
        })
    }

    /// Groups that can be set together, each of inputs for which the delete counts alike.
    pub(super) fn groups(&self, reference: &Reference, suspects: &[FieldId]) -> Vec<Vec<FieldId>> {
        let sort =
            |id| (self.delete_counts(id, &reference.address), self.is_far_fetched(reference, id));
        let mut groups: Vec<Vec<FieldId>> = Vec::new();
        let mut loners = Vec::new();
        for &id in suspects {
            let fits = |group: &&mut Vec<FieldId>| {
                sort(group[0]) == sort(id) && !group.iter().any(|other| self.are_rivals(id, *other))
            };
            if self.takes_anothers_place(reference, id) {
                loners.push(vec![id]);
            } else if let Some(group) = groups.iter_mut().find(fits) {
                group.push(id);
            } else {
                groups.push(vec![id]);
            }
        }
        groups.extend(loners);
        groups
    }

    /// Whether it is unset, and hardly a part of the path that the object has to itself. Such inputs
    /// are varied once, all together.
    fn is_far_fetched(&self, reference: &Reference, id: FieldId) -> bool {
        let field = &self.study.fields[id];
        reference.life.has_own_document()
            && self.slot_in(&reference.draft, id).is_none()
            && (field.level > 1 || field.is_block() || !self.may_replace(id))
    }

    fn takes_anothers_place(&self, reference: &Reference, id: FieldId) -> bool {
        let mut others = self.study.fields.ids();
        others.any(|other| reference.draft.mentions(other) && self.are_rivals(id, other))
    }

    pub(super) fn changes_to(
        &self,
        reference: &Reference,
        ids: &[FieldId],
    ) -> Vec<(FieldId, Slot)> {
        ids.iter().map(|id| (*id, self.other_slot(&reference.draft, *id))).collect()
    }

    fn moves(&self, id: FieldId, from: &Address, to: &Address) -> bool {
        from.naming != to.naming || self.delete_counts(id, from) && from.deletes_apart_from(to)
    }

    fn sift(
        &mut self,
        reference: &Reference,
        ids: &[FieldId],
        varied: &mut Vec<Varied>,
    ) -> Result<(), Doubt> {
        let changes = self.changes_to(reference, ids);
        let create = match ids {
            [] => return Ok(()),
            [only] => return self.sift_one(reference, *only, varied),
            _ => self.create_anew(&self.draft_with(&changes), Round::First),
        };
        let is_cleared = is_in_the_same_place(reference, &create);
        let life = self.follow(&self.draft_with(&changes), create, Round::First);
        // A create that has failed half-way may have another address for that reason alone.
        if let Some(life) = life.ok().filter(|life| life.basis == reference.life.basis) {
            let shown = changes.iter().filter(|(id, slot)| self.shows(*id, slot, &life.address));
            let shown: Vec<_> = shown.map(|(id, _)| *id).collect();
            let has_moved = self.moves(ids[0], &reference.address, &life.address);
            varied.push(Varied { ids: ids.to_vec(), life });
            if !shown.is_empty() {
                self.keys.extend(&shown);
                let rest: Vec<_> =
                    ids.iter().copied().filter(|id| !self.is_within_a_key(*id)).collect();
                return self.sift(reference, &rest, varied);
            } else if !has_moved {
                return Ok(());
            }
        } else if is_cleared || self.is_far_fetched(reference, ids[0]) {
            return Ok(());
        }
        for half in ids.chunks(ids.len().div_ceil(2)) {
            self.sift(reference, half, varied)?;
        }
        Ok(())
    }

    pub(super) fn is_within_a_key(&self, id: FieldId) -> bool {
        let paths = self.key_paths();
        self.study.fields.outwards(id).any(|outer| paths.contains(&self.study.fields[outer].path))
    }

    fn sift_one(
        &mut self,
        reference: &Reference,
        id: FieldId,
        varied: &mut Vec<Varied>,
    ) -> Result<(), Doubt> {
        if self.is_within_a_key(id) {
            return Ok(());
        }
        let pair = self.study.fields[id].pair.clone();
        let is_likely = self.may_replace(id) || self.study.fields[id].is_required();
        let outcome = if is_likely && !self.is_far_fetched(reference, id) {
            self.coax(&|learner| learner.changes_to(reference, &[id]), Some(id))
        } else {
            let draft = self.draft_with(&self.changes_to(reference, &[id]));
            let create = self.create_anew(&draft, Round::First);
            self.follow(&draft, create, Round::First)
        };
        let verdict = match outcome {
            Ok(life) if life.basis == Basis::Record || life.basis == reference.life.basis => {
                if self.is_key(reference, id, &life) {
                    self.keys.insert(id);
                }
                varied.push(Varied { ids: vec![id], life });
                Ok(())
            }
            Ok(life) => self.judge_failure(reference, id, life.create.into()),
            Err(failed) => self.judge_failure(reference, id, failed),
        };
        // The least configuration must stay what it was.
        if self.slot_in(&reference.draft, id).is_some() {
            self.study.fields[id].pair = pair;
        }
        verdict
    }

    fn is_key(&mut self, reference: &Reference, id: FieldId, life: &Life) -> bool {
        let slot = self.other_slot(&reference.draft, id);
        if self.shows(id, &slot, &life.address) {
            return true;
        } else if !self.moves(id, &reference.address, &life.address)
            || self.is_an_option(reference, id, life)
        {
            return false;
        }
        // What has come or gone with it may have moved the address. Its other value has the same.
        let draft = self.draft_with(&[(id, slot)]);
        let second = self.other_slot(&draft, id);
        let is_changed = |other| other != id && draft.get(other) != reference.draft.get(other);
        if !self.study.fields.ids().any(is_changed) || Some(&second) == draft.get(id) {
            return true;
        }
        match self.live(&self.draft_with(&[(id, second)]), Round::First) {
            Ok(other) => self.moves(id, &life.address, &other.address),
            Err(_) => true,
        }
    }

    /// Whether it changes in place, and can only have chosen how the provider goes about its work. No
    /// name is made of a flag or a block, and an enum that leaves the path alone is an option of reads.
    fn is_an_option(&self, reference: &Reference, id: FieldId, life: &Life) -> bool {
        let field = &self.study.fields[id];
        let is_an_option_of_reads = !field.facts.values.is_empty()
            && reference.address.has_the_id_and_path_of(&life.address);
        !self.may_replace(id) && (self.is_flag(id) || field.is_block() || is_an_option_of_reads)
    }

    /// Whether an input whose value the address lacks could still be a part of it.
    fn may_name_unseen(&self, reference: &Reference, id: FieldId) -> bool {
        let field = &self.study.fields[id];
        let is_set = self.slot_in(&reference.draft, id).is_some();
        let is_free_text = self.study.holds_text(id) && field.facts.values.is_empty();
        if !self.may_replace(id) || field.is_block() || self.is_flag(id) {
            false
        } else if is_free_text {
            is_set || field.level == 1
        } else {
            // An object's own path has a number or an enum as it is. Any other address may digest it.
            is_set && !reference.life.has_own_document()
        }
    }

    /// Decides about an input with whose other value nothing could be created.
    fn judge_failure(
        &mut self,
        reference: &Reference,
        id: FieldId,
        failed: Box<Deed>,
    ) -> Result<(), Doubt> {
        let field = &self.study.fields[id];
        let is_set = self.slot_in(&reference.draft, id).is_some();
        let written = field.pair[0].as_str().map_or_else(|| field.pair[0].to_json(), str::to_owned);
        let is_in_address = is_set && !self.is_flag(id) && reference.address.has_word(&written);
        let is_cleared = is_in_the_same_place(reference, &failed);
        let both_claim = failed.claim().is_some() && reference.life.create.claim().is_some();
        let is_claimed_elsewhere = both_claim && reference.life.has_own_document() && !is_cleared;
        if is_claimed_elsewhere || (is_in_address && !is_cleared) {
            self.keys.insert(id);
            return Ok(());
        } else if is_cleared || !self.may_name_unseen(reference, id) {
            return Ok(());
        }
        if self.is_exhausted() {
            return Err(NamedBy::TooLarge.into());
        }
        let complaint = format!("{}: {}", field.path, failed.complaint.unwrap_or_default());
        Err(Doubt { verdict: NamedBy::InputFailed, complaint: Some(complaint) })
    }
}

/// Whether a create has come far enough to look for its object, and has looked where the reference is.
fn is_in_the_same_place(reference: &Reference, create: &Deed) -> bool {
    let read = reference.life.first_read.as_ref().filter(|_| reference.life.has_own_document());
    let is_claimed_elsewhere =
        |own: &str| create.claim().is_some_and(|claim| claim.location != own);
    read.is_some_and(|read| {
        create.exchanges.iter().any(|exchange| exchange.location == read.location)
            && !is_claimed_elsewhere(&read.location)
    })
}
