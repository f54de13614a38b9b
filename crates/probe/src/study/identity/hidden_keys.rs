//! The keys that do not move the address when they are varied one by one.

use schema_runtime::Value;

use super::keys::Varied;
use super::{Learner, Reference};
use crate::service::{Documents, Round, Stage};
use crate::study::fields::{FieldId, Slot};

/// Such as `NAME` and `PLACE/NAME`.
const MOST_SHORT_FORMS: usize = 2;

impl Learner<'_, '_> {
    /// An optional input may count only while a key is unset, or is not a whole path.
    pub(super) fn find_shadowed_keys(&mut self, reference: &Reference) {
        let mut unset = self.suspects(&reference.draft);
        unset.retain(|id| {
            self.study.fields[*id].owner.is_none() && self.slot_in(&reference.draft, *id).is_none()
        });
        unset.retain(|id| self.study.holds_text(*id) && self.may_replace(*id));
        let keys = self.keys.iter();
        let lesser_keys: Vec<_> = keys.flat_map(|key| self.lesser_slots(reference, *key)).collect();
        for (key, lesser) in lesser_keys {
            unset.retain(|id| !self.keys.contains(id));
            // A short form may need several of them at once.
            let mut groups = Vec::from_iter(unset.chunks(1));
            groups.insert(0, &unset);
            for group in groups {
                let mut changes = self.changes_to(reference, group);
                changes.retain(|(id, _)| !self.are_rivals(*id, key) && !self.keys.contains(id));
                if changes.is_empty() {
                    continue;
                }
                let draft = self.draft_with(&[&changes[..], &[(key, lesser.clone())]].concat());
                let Ok(life) = self.live(&draft, Round::First) else { continue };
                changes.retain(|(id, slot)| self.shows(*id, slot, &life.address));
                self.keys.extend(changes.iter().map(|(id, _)| *id));
            }
        }
    }

    /// The ways to say less with a key than the least configuration does.
    fn lesser_slots(&self, reference: &Reference, key: FieldId) -> Vec<(FieldId, Slot)> {
        let field = &self.study.fields[key];
        let is_set = self.slot_in(&reference.draft, key).is_some();
        let mut slots = Vec::new();
        if !is_set || self.pinned.contains(&key) || field.owner.is_some() {
            return slots;
        }
        slots.extend((!field.is_required()).then(|| (key, field.unset())));
        // Where validation demands a whole path, no user can write a shorter one.
        let path =
            field.pair[0].as_str().filter(|_| self.reformed.contains(&key)).unwrap_or_default();
        for (slash, _) in path.rmatch_indices('/').take(MOST_SHORT_FORMS) {
            slots.push((key, Slot::Value(Value::from(&path[slash + 1..]))));
        }
        slots
    }

    /// A path is varied in its last step, and the address may have only the parent that it names.
    pub(super) fn find_keys_by_their_parents(&mut self, reference: &Reference) {
        let text_of = |id: FieldId| {
            let slot = self.slot_in(&reference.draft, id);
            slot.and(self.study.fields[id].pair[0].as_str())
        };
        let of_keys: Vec<_> = self.keys.iter().filter_map(|id| text_of(*id)).collect();
        let mut found = Vec::new();
        for id in self.study.fields.studied(|field| !field.is_block()) {
            let is_unexplained = |name: &str| {
                reference.address.has_word(name) && !of_keys.iter().any(|text| text.contains(name))
            };
            if text_of(id).is_some_and(|path| names_in(path).any(is_unexplained)) {
                found.push(id);
            }
        }
        self.keys.extend(found);
    }

    /// An entry in another object's document has that object's address. Its own keys are the inputs
    /// for which a second create leaves the first entry there.
    pub(super) fn find_entry_keys(&mut self, reference: &Reference, varied: &[Varied]) {
        if !reference.life.may_be_an_entry() {
            return;
        }
        let mut suspects = self.suspects(&reference.draft);
        suspects
            .retain(|id| self.may_replace(*id) && varied.iter().any(|each| each.ids.contains(id)));
        let in_the_address = self.keys.len();
        for &id in &suspects {
            if self.is_within_a_key(id) {
                continue;
            }
            let draft = self.draft_with(&self.changes_to(reference, &[id]));
            let alone = self.create(&draft, Stage::Serving, Documents::new(Round::First));
            let after =
                self.create(&draft, Stage::Serving, reference.life.create.documents.clone());
            let has_leftovers = after.documents.values().len() > alone.documents.values().len();
            if after.has_written() && (has_leftovers || !alone.has_written()) {
                self.keys.insert(id);
            }
        }
        // An entry that is known by its content may be told from another by any of it.
        if self.keys.len() > in_the_address {
            self.keys.extend(suspects);
        }
    }
}

/// The names in a path of the form `KIND/NAME/KIND/NAME`. One with a dot is a namespace.
fn names_in(path: &str) -> impl Iterator<Item = &str> {
    let steps = path.trim_start_matches('/').split('/');
    steps.skip(1).step_by(2).filter(|name| !name.is_empty() && !name.contains('.'))
}
