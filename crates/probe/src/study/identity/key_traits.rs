//! The spellings of a key that name one object, and what an update of a key does.

use std::collections::BTreeMap;

use schema_overlay::probed::Respelling;
use schema_overlay::probed::object::ProbedObject;
use schema_runtime::Value;

use super::address::holds;
use super::{Learner, Reference};
use crate::service::{Documents, Exchange, Parts, Round, Stage};
use crate::study::fields::{FieldId, Slot};

impl Learner<'_, '_> {
    pub(super) fn find_key_traits(&mut self, reference: &Reference, object: &mut ProbedObject) {
        let paths = self.key_paths();
        let mut kinds = BTreeMap::new();
        let mut relocating = Vec::new();
        for id in self.keys.clone() {
            let path = self.study.fields[id].path.clone();
            if !paths.contains(&path) {
                continue;
            }
            if !self.is_known_to_replace(id)
                && !self.goes_by_claims
                && self.relocates(reference, id)
            {
                relocating.push(path.clone());
            }
            let ignored = self.ignored_respellings(id);
            kinds.extend((!ignored.is_empty()).then_some((path, ignored)));
        }
        object.key_kinds = (!kinds.is_empty()).then(|| kinds.into());
        object.relocated_by = (!relocating.is_empty()).then(|| relocating.into());
    }

    /// Whether an update writes to the new address alone, and so leaves the old object behind. One
    /// that names the old address is a rename.
    fn relocates(&mut self, reference: &Reference, id: FieldId) -> bool {
        let new = self.other_slot(&reference.draft, id);
        let old = self.slot_in(&reference.draft, id);
        let (Some(old_marker), Some(new_marker)) =
            (old.and_then(|old| self.marker(id, &old)), self.marker(id, &new))
        else {
            return false;
        };
        let update = self.update(&reference.life, &self.draft_with(&[(id, new)]), Stage::Serving);
        let writes_with = |marker: &str| update.writes().any(|write| holds(&write.parts(), marker));
        let create_call = reference.life.create.first_write().map(|write| &write.action);
        let is_as_a_create = update.first_write().map(|write| &write.action) == create_call;
        // Otherwise the old record's delete would hit the new object.
        let is_deleted_apart = reference.address.is_deleted_with(&old_marker);
        is_as_a_create && is_deleted_apart && writes_with(&new_marker) && !writes_with(&old_marker)
    }

    /// Those for which the provider sends the very same requests. If only the address
    /// stayed, the service could keep the spelling, and a kind would hide a change of it.
    fn ignored_respellings(&mut self, id: FieldId) -> Vec<Respelling> {
        let slot = self.study.fields[id].usual();
        // One sample of a format says too little about the others.
        let word = self.marker(id, &slot).filter(|word| slot == Slot::Value(word.as_str().into()));
        let Some(word) = word.filter(|_| !self.study.unsettled.contains(&id)) else {
            return Vec::new();
        };

        // An update may send what a create does not, and a claim is no whole create.
        if !self.is_known_to_replace(id) || self.goes_by_claims {
            return Vec::new();
        }
        let mut spellings = vec![
            (Respelling::Case, word.to_uppercase()),
            (Respelling::Spaces, format!("{} {}", &word[..1], &word[1..])),
            (Respelling::TrailingDot, format!("{word}.")),
        ];
        let proved = self.facts_of(id).map(|facts| facts.kinds.clone()).unwrap_or_default();
        spellings.retain(|(respelling, _)| !proved.contains(respelling));
        // Most differ in their first write, which costs no waiting.
        for stage in [Stage::UntilWrite, Stage::Serving] {
            if spellings.is_empty() {
                break;
            }
            let plain = self.requests_with(id, &word, stage);
            let is_sent = plain.iter().any(|parts| holds(parts, &word));
            spellings.retain(|(_, text)| is_sent && self.requests_with(id, text, stage) == plain);
        }
        spellings.into_iter().map(|(respelling, _)| respelling).collect()
    }

    /// All that a create asks where the field has this text, or nothing if it comes to no write.
    fn requests_with(&mut self, id: FieldId, text: &str, stage: Stage) -> Vec<Parts> {
        let draft = self.draft_with(&[(id, Slot::Value(Value::from(text)))]);
        let create = self.create(&draft, stage, Documents::new(Round::First));
        let exchanges = create.exchanges.iter().filter(|_| create.first_write().is_some());
        exchanges.map(Exchange::parts).collect()
    }
}
