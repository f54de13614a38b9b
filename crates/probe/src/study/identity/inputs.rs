//! The values that the study gives to inputs, and the configurations that it makes of them.

use schema_engine::terraform::cty::CtyType;
use schema_overlay::probed::{ProbedConstraint, ProbedField, Reason, Verdict};
use schema_runtime::Value;

use super::Learner;
use crate::study::candidates::{self, MARK};
use crate::study::draft::Draft;
use crate::study::fields::{FieldId, Slot};

/// Below this, only the members of blocks that the least configuration has are varied.
const MOST_LEVELS: usize = 2;

/// A word that no other field's value has, as in `probecd`. A pair adds `a` and `b` to it.
fn stem_of(position: usize) -> String {
    let letter = |number: usize| char::from(b'a' + (number % 26) as u8);
    format!("{MARK}{}{}", letter(position / 26), letter(position))
}

impl Learner<'_, '_> {
    pub(super) fn find_valid_values(&mut self) {
        self.study.dialogue.use_reserve();
        self.study.find_values();
        self.study.find_groups();
        self.study.find_selectors();
        self.mend_invalid_values();
    }

    /// Gives each text a marker of its own.
    pub(super) fn mark_values(&mut self) {
        for id in self.study.fields.studied(|field| !field.is_block()) {
            self.study.fields[id].pair = self.marked(id, self.study.fields[id].pair.clone());
        }
    }

    /// `pair`, with the field's own markers in place of the common words.
    pub(super) fn marked(&self, id: FieldId, pair: [Value; 2]) -> [Value; 2] {
        let stem = stem_of(id.position());
        pair.map(|value| {
            let Value::String(mut text) = value else { return value };
            if !text.to_lowercase().contains(&format!("{stem}a"))
                && !text.to_lowercase().contains(&format!("{stem}b"))
            {
                if let Some(at) = candidates::WORDS.iter().find_map(|word| text.rfind(word)) {
                    text.replace_range(at..at + MARK.len(), &stem);
                } else if text.starts_with(&MARK.to_uppercase()) {
                    text.replace_range(..MARK.len(), &stem.to_uppercase());
                }
            }
            text.into()
        })
    }

    /// The word by which `slot` is known in a request, if it has one.
    pub(super) fn marker(&self, id: FieldId, slot: &Slot) -> Option<String> {
        let Slot::Value(value) = slot else { return None };
        let text = value.to_json().to_lowercase();
        let stem = stem_of(id.position());
        ["a", "b"].map(|end| format!("{stem}{end}")).into_iter().find(|word| text.contains(word))
    }

    /// What plans have shown of a field.
    pub(super) fn facts_of(&self, id: FieldId) -> Option<&ProbedField> {
        self.planned.fields.get(&self.study.fields[id].path).map(|placed| &placed.value)
    }

    /// Whether a change to it replaces, for all that is known.
    pub(super) fn may_replace(&self, id: FieldId) -> bool {
        self.facts_of(id).is_none_or(|facts| {
            !matches!(facts.change, Verdict::InPlace | Verdict::ByMembers)
                && facts.reason != Some(Reason::DependsOnOthers)
        })
    }

    pub(super) fn is_known_to_replace(&self, id: FieldId) -> bool {
        self.facts_of(id).is_some_and(|facts| facts.change == Verdict::Replaces)
    }

    pub(super) fn is_flag(&self, id: FieldId) -> bool {
        self.study.fields[id].member.plain_type() == Some(&CtyType::Bool)
    }

    /// Whether it holds any number of texts or blocks.
    pub(super) fn is_sequence(&self, id: FieldId) -> bool {
        let member = self.study.fields[id].member;
        match member.nested() {
            Some(nested) => !nested.is_single() && nested.max_items != 1,
            None => matches!(member.plain_type(), Some(CtyType::List(_) | CtyType::Set(_))),
        }
    }

    /// Whether the provider takes only one of the two.
    pub(super) fn are_rivals(&self, a: FieldId, b: FieldId) -> bool {
        let fields = &self.study.fields;
        let outer_in = |id, paths: &[String]| {
            fields.outwards(id).find(|outer| paths.contains(&fields[*outer].path))
        };
        self.planned.constraints.iter().any(|constraint| {
            let paths = match &constraint.value {
                ProbedConstraint::ConflictsWith(paths) => &paths[..],
                ProbedConstraint::ExactlyOneOf(paths) => paths,
                _ => return false,
            };
            outer_in(a, paths).zip(outer_in(b, paths)).is_some_and(|(a, b)| a != b)
        })
    }

    /// The least configuration, with these changes. What they exclude is unset.
    pub(super) fn draft_with(&self, changes: &[(FieldId, Slot)]) -> Draft {
        let fields = &self.study.fields;
        let mut draft = Draft::of(fields, &Vec::from_iter(self.pinned.iter().copied()));
        let least = self.study.completed(draft.clone());
        for other in fields.ids().filter(|id| least.mentions(*id) && !fields[*id].is_required()) {
            if changes.iter().any(|(id, _)| self.are_rivals(*id, other)) {
                draft.set(fields, other, fields[other].unset());
            }
        }
        for (id, slot) in changes {
            draft.set(fields, *id, slot.clone());
        }
        self.study.completed(draft)
    }

    /// What the field is in `draft`, if that has it.
    pub(super) fn slot_in(&self, draft: &Draft, id: FieldId) -> Option<Slot> {
        let field = &self.study.fields[id];
        let slot = draft.get(id).cloned().unwrap_or_else(|| field.usual());
        (draft.has(&self.study.fields, Some(id)) && slot != field.unset()).then_some(slot)
    }

    /// Something that the field is not in `draft`, and not by default either.
    pub(super) fn other_slot(&self, draft: &Draft, id: FieldId) -> Slot {
        let field = &self.study.fields[id];
        let default = self.facts_of(id).and_then(|facts| facts.default.as_ref());
        let default = default.and_then(|json| Value::from_literal_json(&json.to_string()).ok());
        let now = self.slot_in(draft, id).or(default.map(Slot::Value));
        if now == Some(field.other()) { field.usual() } else { field.other() }
    }

    /// The inputs that may be keys.
    pub(super) fn suspects(&self, least: &Draft) -> Vec<FieldId> {
        let fields = &self.study.fields;
        let mut suspects = fields.studied(|field| !field.is_timeout());
        suspects.retain(|id| {
            let field = &fields[*id];
            // With a generated name set, its prefix is not.
            if self.pinned.iter().any(|pinned| self.are_rivals(*id, *pinned)) {
                false
            } else if least.has(fields, field.owner) {
                !field.is_block() || self.slot_in(least, *id).is_none()
            } else {
                field.level <= MOST_LEVELS && !field.is_block() && self.may_replace(*id)
            }
        });
        suspects
    }

    /// The keys that were found. A member of a block that may be missing or repeated stands for the
    /// whole block.
    pub(super) fn key_paths(&self) -> Vec<String> {
        let fields = &self.study.fields;
        let mut paths = Vec::new();
        for &key in &self.keys {
            let is_whole = |id: &FieldId| !fields[*id].is_required() || self.is_sequence(*id);
            let block = fields.outwards(key).skip(1).filter(is_whole).last();
            paths.push(fields[block.unwrap_or(key)].path.clone());
        }
        paths.sort();
        paths.dedup();
        paths
    }
}
