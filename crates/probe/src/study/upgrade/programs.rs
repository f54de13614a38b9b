//! The programs that are applied beside the least one: some with every block, and one with every
//! plain input.

use std::collections::BTreeSet;

use schema_runtime::Value;

use super::Pair;
use crate::study::Study;
use crate::study::draft::Side;
use crate::study::fields::{FieldId, Slot};

/// Blocks that exclude each other need a program each.
const MOST_PROGRAMS_OF_BLOCKS: usize = 3;
const MOST_LEVELS: usize = 3;
const MOST_TRIES: usize = 48;

/// What a program has beyond the least one.
pub(super) type Changes = Vec<(FieldId, Slot)>;

/// A program that is being put together.
struct Growth<'g> {
    changes: Changes,
    /// What validation says of the least one too.
    known_objections: &'g BTreeSet<String>,
    left_out: Vec<Changes>,
    tries_left: usize,
}

impl Study<'_, '_> {
    /// The optional texts of a block that requires nothing. A real program has something in each
    /// block, and an SDK stores an empty one in another way.
    fn spare_texts(&self, block: FieldId) -> Vec<FieldId> {
        let mut members = self.fields[block].inside.members.clone();
        let is_never_empty = members.iter().any(|id| self.fields[*id].is_required());
        members.retain(|id| {
            let is_usable = self.fields[*id].is_studied && !self.unsettled.contains(id);
            !is_never_empty && is_usable && self.holds_text(*id)
        });
        members
    }

    pub(super) fn fill_required_blocks(&mut self) {
        for block in self.fields.studied(|field| field.is_block() && field.is_required()) {
            if let Some(&text) = self.spare_texts(block).first() {
                let usual = self.fields[text].usual();
                self.fields[block].inside.companions.entry(text).or_insert(usual);
            }
        }
    }
}

impl Pair<'_, '_> {
    pub(super) fn richer_programs(&mut self) -> Vec<Changes> {
        let known_objections = self.objections_to(&[]).unwrap_or_default();
        let mut programs = Vec::new();
        let mut blocks = self.additions_of_blocks(0);
        while programs.len() < MOST_PROGRAMS_OF_BLOCKS {
            let growth = self.grown(&blocks, &known_objections);
            if growth.changes.is_empty() {
                break;
            }
            blocks = growth.left_out;
            programs.push(growth.changes);
        }
        // Only the newer SDK tells the texts that the older one has stored empty from unset ones.
        if !self.new.study().dialogue.is_legacy() {
            let with_other_texts = self.additions_of_blocks(1);
            programs.push(self.grown(&with_other_texts, &known_objections).changes);
        }
        let inputs = self.additions_of_inputs();
        programs.push(self.grown(&inputs, &known_objections).changes);
        programs.retain(|changes| !changes.is_empty());
        programs.dedup();
        programs
    }

    /// Each block comes with its spare text at `position`.
    fn additions_of_blocks(&mut self, position: usize) -> Vec<Changes> {
        let study = self.old.study();
        let fields = &study.fields;
        let mut additions = Vec::new();
        for block in fields.studied(|field| field.is_block() && field.level <= MOST_LEVELS) {
            if fields[block].is_timeout() || fields.outwards(block).any(|id| !fields[id].is_studied)
            {
                continue;
            }
            let mut changes = vec![(block, fields[block].usual())];
            let texts = study.spare_texts(block);
            if let Some(&text) = texts.get(position) {
                changes.extend(texts[..position].iter().map(|id| (*id, fields[*id].unset())));
                changes.push((text, fields[text].usual()));
            }
            if position > 0 && changes.len() > 1 || !fields[block].is_required() {
                additions.push(changes);
            }
        }
        additions
    }

    fn additions_of_inputs(&mut self) -> Vec<Changes> {
        let study = self.old.study();
        let mut inputs = study
            .fields
            .studied(|field| field.owner.is_none() && !field.is_block() && !field.is_required());
        inputs.retain(|id| !study.unsettled.contains(id));
        inputs.into_iter().map(|id| vec![(id, study.fields[id].usual())]).collect()
    }

    fn grown<'g>(
        &mut self,
        additions: &[Changes],
        known_objections: &'g BTreeSet<String>,
    ) -> Growth<'g> {
        let mut growth = Growth {
            changes: Vec::new(),
            known_objections,
            left_out: Vec::new(),
            tries_left: MOST_TRIES,
        };
        self.grow(&mut growth, additions);
        growth
    }

    /// Adds all of `additions` that the old release takes together.
    fn grow(&mut self, growth: &mut Growth<'_>, additions: &[Changes]) {
        if additions.is_empty() {
            return;
        }
        let larger = [growth.changes.clone(), additions.concat()].concat();
        let has_tries = growth.tries_left > 0;
        growth.tries_left = growth.tries_left.saturating_sub(1);
        if has_tries && self.is_sound(&larger, growth.known_objections) {
            growth.changes = larger;
        } else if has_tries && additions.len() > 1 {
            additions.chunks(additions.len().div_ceil(2)).for_each(|half| self.grow(growth, half));
        } else {
            growth.left_out.extend_from_slice(additions);
        }
    }

    fn is_sound(&mut self, changes: &[(FieldId, Slot)], known: &BTreeSet<String>) -> bool {
        if !self.objections_to(changes).is_some_and(|objections| objections.is_subset(known)) {
            return false;
        }
        let draft = self.old.draft_with(changes);
        let study = self.old.study();
        let [proposed, config] =
            [Side::Proposed, Side::Config].map(|side| draft.render(&study.fields, side));
        study.dialogue.plan(&Value::Null, &proposed, &config).is_ok()
    }

    fn objections_to(&mut self, changes: &[(FieldId, Slot)]) -> Option<BTreeSet<String>> {
        let draft = self.old.draft_with(changes);
        let study = self.old.study();
        let objections =
            study.dialogue.validate(&draft.render(&study.fields, Side::Config)).ok()?;
        Some(objections.into_iter().map(|objection| objection.text).collect())
    }
}
