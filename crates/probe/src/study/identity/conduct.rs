//! What a create does to an object that is there, and whether a delete leaves something. It is
//! evidence for `suggest`, since the stub is not the service.

use schema_overlay::probed::object::{NamedBy, ProbedObject, SecondCreate, Sharing, SoftDelete};
use schema_runtime::Value;

use super::address::holds;
use super::keys::Varied;
use super::life::Deed;
use super::{Doubt, Learner, Reference};
use crate::service::{Answer, Documents, Parts, Round, Stage};
use crate::study::fields::{FieldId, Slot};

const MOST_SWITCHES: usize = 3;
const MOST_UPDATES: usize = 3;
/// In the name of a delete's parameter that says for how long the object can be brought back.
const SIGNS_OF_A_WINDOW: [&str; 2] = ["recoverywindow", "pendingwindow"];

/// What is left of one configuration after a create of another with the same keys.
#[derive(Clone, Copy, PartialEq, PartialOrd, Eq, Ord)]
enum Leftovers {
    None,
    /// The value of a field that the second does not set.
    Setting,
    /// An element of a collection.
    Element,
}

impl Learner<'_, '_> {
    /// Fails where several resources with the same keys can share the object.
    pub(super) fn find_conduct(
        &mut self,
        reference: &Reference,
        varied: &[Varied],
        object: &mut ProbedObject,
    ) -> Result<(), Doubt> {
        let in_place: Vec<_> =
            varied.iter().filter(|each| self.is_an_edit(reference, each)).collect();
        let is_entry = reference.life.may_be_an_entry();
        let leftovers =
            if is_entry { self.leftovers(reference, &in_place, &[]) } else { Leftovers::None };
        let adds = leftovers == Leftovers::Element || self.deletes_its_own_elements(reference);
        let switch =
            if is_entry { self.find_switch(reference, &in_place, leftovers) } else { None };
        if adds || switch.is_some() {
            object.second_create = Some(SecondCreate::Adds.into());
            object.shared = Some(Sharing { keys: self.key_paths(), unless: switch }.into());
            return Err(NamedBy::Several.into());
        }
        object.second_create = self.second_create(reference, &in_place, leftovers).map(Into::into);
        object.soft_delete = self.soft_delete(reference).map(Into::into);
        Ok(())
    }

    /// Whether it is the reference's object, with other values of inputs that change in place.
    fn is_an_edit(&self, reference: &Reference, varied: &Varied) -> bool {
        varied.life.address.naming == reference.address.naming
            && !varied.ids.iter().any(|id| self.may_replace(*id))
    }

    fn is_in_a_sequence(&self, id: FieldId) -> bool {
        self.study.fields.outwards(id).any(|outer| self.is_sequence(outer))
    }

    /// A delete that names the elements of a collection leaves those of other resources.
    fn deletes_its_own_elements(&self, reference: &Reference) -> bool {
        let mut collections = self.study.fields.studied(|_| true);
        collections.retain(|id| self.is_in_a_sequence(*id) && !self.keys.contains(id));
        let markers = collections
            .into_iter()
            .filter_map(|id| self.marker(id, &self.slot_in(&reference.draft, id)?));
        !reference.life.may_be_an_entry()
            && markers.into_iter().any(|marker| reference.address.is_deleted_with(&marker))
    }

    /// Creates the least configuration, with these `changes`, over each of the `edits`.
    fn leftovers(
        &mut self,
        reference: &Reference,
        edits: &[&Varied],
        changes: &[(FieldId, Slot)],
    ) -> Leftovers {
        let mut most = Leftovers::None;
        for edit in edits {
            let before = edit.life.create.documents.values();
            let mut markers = Vec::new();
            for (id, slot) in self.changes_to(reference, &edit.ids) {
                markers.extend(
                    self.marker(id, &slot)
                        .filter(|word| holds(&before, word))
                        .map(|word| (id, word)),
                );
            }
            if markers.is_empty() {
                continue;
            }
            let documents = edit.life.create.documents.clone();
            let second = self.create(&self.draft_with(changes), Stage::Serving, documents);
            let after = second.documents.values();
            for (id, _) in
                markers.iter().filter(|(_, word)| second.has_written() && holds(&after, word))
            {
                // A collection that the second leaves unset may merely not be sent.
                let is_element =
                    self.is_in_a_sequence(*id) && self.slot_in(&reference.draft, *id).is_some();
                most = most.max(if is_element { Leftovers::Element } else { Leftovers::Setting });
            }
        }
        most
    }

    /// The flag, and its value, with which a create takes away the elements that were there.
    fn find_switch(
        &mut self,
        reference: &Reference,
        edits: &[&Varied],
        usual: Leftovers,
    ) -> Option<(String, bool)> {
        let has_elements = |edit: &&Varied| {
            edit.ids.iter().any(|id| {
                self.is_in_a_sequence(*id) && self.slot_in(&reference.draft, *id).is_some()
            })
        };
        let edits: Vec<_> = edits.iter().copied().filter(has_elements).collect();
        let mut flags = self.study.fields.studied(|field| field.owner.is_none());
        flags.retain(|id| self.is_flag(*id) && !edits.is_empty());
        for id in flags.into_iter().take(MOST_SWITCHES) {
            let changes = self.changes_to(reference, &[id]);
            let adds = self.leftovers(reference, &edits, &changes) == Leftovers::Element;
            if adds != (usual == Leftovers::Element) {
                let is_flipped_to_true = changes[0].1 == Slot::Value(Value::Bool(true));
                return Some((self.study.fields[id].path.clone(), is_flipped_to_true != adds));
            }
        }
        None
    }

    fn second_create(
        &mut self,
        reference: &Reference,
        edits: &[&Varied],
        leftovers: Leftovers,
    ) -> Option<SecondCreate> {
        let life = &reference.life;
        let first = life.create.first_write()?;
        if !first.is_call {
            let again =
                self.create(&reference.draft, Stage::UntilWrite, life.create.documents.clone());
            if again.first_write().is_none() {
                return again.complaint.map(|_| SecondCreate::Refuses);
            }
        }
        let lists_first =
            life.create.exchanges.iter().take_while(|each| !each.is_write).any(|read| {
                read.is_call || matches!(read.answer, Answer::List | Answer::ListOfInputs)
            });
        // Only for an entry has each input that replaces been seen to be overwritten.
        let mut others =
            self.suspects(&reference.draft).into_iter().filter(|id| !self.keys.contains(id));
        let are_overwritten = life.may_be_an_entry() || !others.any(|id| self.may_replace(id));
        let overwrites = leftovers == Leftovers::None
            && are_overwritten
            && !lists_first
            && !life.is_posted_as_a_child()
            && life.delete.first_write().is_some()
            && self.updates_as_it_creates(reference, edits);
        Some(if overwrites { SecondCreate::Overwrites } else { SecondCreate::LeftToService })
    }

    /// A verb proves nothing, but a call that also updates must succeed on what is there.
    fn updates_as_it_creates(&mut self, reference: &Reference, edits: &[&Varied]) -> bool {
        let life = &reference.life;
        let mut ids: Vec<_> = edits.iter().flat_map(|edit| edit.ids.clone()).collect();
        ids.retain(|id| self.study.fields[*id].owner.is_none());
        ids.sort_by_key(|id| (!self.study.fields[*id].is_required(), self.is_flag(*id)));
        let is_a_call = life.create.writes().any(|write| write.is_call);
        let stage = if is_a_call { Stage::Serving } else { Stage::UntilWrite };
        for id in ids.into_iter().take(MOST_UPDATES) {
            let draft = self.draft_with(&self.changes_to(reference, &[id]));
            let update = self.update(life, &draft, stage);
            if update.first_write().is_some() {
                let create = self.create(&draft, stage, Documents::new(Round::First));
                return outline(&update) == outline(&create);
            }
        }
        // With nothing to update, the create must at least have written back what it has read.
        let write = life.create.first_write().filter(|_| life.may_be_an_entry());
        let has_read_first = life
            .create
            .exchanges
            .first()
            .is_some_and(|first| !first.is_write && first.answer == Answer::Object);
        has_read_first
            && write.is_some_and(|write| {
                life.delete.writes().any(|delete| {
                    delete.action == write.action && delete.location == write.location
                })
            })
    }

    fn soft_delete(&mut self, reference: &Reference) -> Option<SoftDelete> {
        let life = &reference.life;
        let is_window = |name: &String| {
            let name = name.replace('_', "").to_lowercase();
            SIGNS_OF_A_WINDOW.iter().any(|sign| name.contains(sign))
        };
        if life.delete.first_write().is_none() {
            return life.delete.complaint.is_none().then_some(SoftDelete::WritesNothing);
        } else if life.delete.writes().any(|write| write.parameters.keys().any(is_window)) {
            return Some(SoftDelete::RecoveryWindow);
        } else if !life.has_own_document() || life.create.complaint.is_some() {
            return None;
        }
        let mut is_gone_with = |members: serde_json::Value| {
            let mut documents = life.create.documents.clone();
            documents.amend_all(&members);
            let read = self.read(&reference.draft, &life.record, Stage::Serving, documents);
            read.record.is_none() && read.complaint.is_none()
        };
        let is_read_as_gone = is_gone_with(serde_json::json!({"state": "DELETED"}));
        (is_read_as_gone && !is_gone_with(serde_json::json!({})))
            .then_some(SoftDelete::DeletedState)
    }
}

/// A deed's writes. Of a document's, only the method and the place count.
fn outline(deed: &Deed) -> Vec<(&str, &str, Option<&Parts>)> {
    let mut writes = Vec::new();
    for write in deed.writes() {
        writes.push((&*write.action, &*write.location, write.is_call.then_some(&write.parameters)));
    }
    writes
}
