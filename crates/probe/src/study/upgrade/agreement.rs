//! Makes the old release's programs valid under the new one, and reports the values that cannot be.

use std::collections::BTreeSet;

use schema_overlay::probed::upgrade::{Damage, ProbedUpgrade};
use schema_runtime::Value;
use schema_runtime::table::Presence;

use super::Pair;
use super::casualty::plain_json;
use crate::study::draft::{Draft, Side};
use crate::study::fields::{FieldId, Slot};
use crate::study::{Study, candidates};

/// An enum that has lost more has few users who have not noticed.
const MOST_VALUES_TRIED: usize = 16;
/// A text that no objection to another one quotes.
const CONTROL: &str = "probe-control";

impl Study<'_, '_> {
    fn draft_holding(&self, id: FieldId, element: &Value) -> Draft {
        let mut draft = Draft::default();
        let value = self.fields[id].holding(std::slice::from_ref(element));
        draft.set(&self.fields, id, Slot::Value(value));
        self.completed(draft)
    }

    /// Whether validation has nothing against this element in the field.
    fn accepts(&mut self, id: FieldId, element: &Value) -> bool {
        let review = self.review(&self.draft_holding(id, element), &[id]);
        !review.is_ok_and(|review| review.refused.contains_key(&id))
    }

    fn objections_with(&mut self, id: FieldId, element: &Value) -> Option<BTreeSet<String>> {
        let config = self.draft_holding(id, element).render(&self.fields, Side::Config);
        let objections = self.dialogue.validate(&config).ok()?;
        Some(objections.into_iter().map(|objection| objection.text).collect())
    }

    fn has_valid_values(&self, id: FieldId) -> bool {
        !self.unsettled.contains(&id)
    }
}

impl Pair<'_, '_> {
    pub(super) fn agree_on_values(&mut self) -> Vec<ProbedUpgrade> {
        let mut findings = Vec::new();
        for id in self.old.study().fields.studied(|_| true) {
            let path = self.old.study().fields[id].path.clone();
            let Some(other) = self.new.study().fields.find(&path) else {
                // Users take it out of their programs, if they may.
                let field = &mut self.old.study().fields[id];
                field.is_studied = field.is_required();
                continue;
            };
            self.follow_presence(id, other);
            let mut refused = self.agree_on(id, other);
            refused.retain(|value| self.is_newly_refused(id, other, value) == Some(true));
            if !refused.is_empty() {
                findings.push(ProbedUpgrade {
                    damage: Damage::Invalid,
                    paths: vec![path],
                    refused: refused.iter().map(plain_json).collect(),
                    ..ProbedUpgrade::default()
                });
            }
        }
        self.old.mark_values();
        for id in self.old.study().fields.studied(|_| true) {
            self.require_if_required(id);
        }
        self.old.study().fill_required_blocks();
        findings
    }

    /// Deep in blocks the older SDK may blame a sibling, so an alarm rests on the objections that
    /// come and go with the value.
    fn is_newly_refused(&mut self, id: FieldId, other: FieldId, value: &Value) -> Option<bool> {
        let old = self.old.study();
        let control = if value.as_str().is_some() { CONTROL.into() } else { value.clone() };
        let is_taken =
            old.objections_with(id, value)?.is_subset(&old.objections_with(id, &control)?);

        let new = self.new.study();
        let [valid, _] = new.fields[other].pair.clone();
        let with_valid = new.objections_with(other, &valid)?;
        let with_value = new.objections_with(other, value)?;
        Some(is_taken && with_valid.is_subset(&with_value) && with_valid != with_value)
    }

    fn follow_presence(&mut self, id: FieldId, other: FieldId) {
        let is_studied = self.new.study().fields[other].is_studied;
        let field = &mut self.old.study().fields[id];
        field.is_studied = is_studied || field.is_required();
    }

    fn require_if_required(&mut self, id: FieldId) {
        let path = self.old.study().fields[id].path.clone();
        let new = &self.new.study().fields;
        let is_required = new.find(&path).is_some_and(|other| new[other].is_required());
        let fields = &mut self.old.study().fields;
        if is_required && fields[id].member.presence != Presence::Required {
            let usual = fields[id].usual();
            let owner = fields[id].owner;
            fields.inside_mut(owner).companions.entry(id).or_insert(usual);
        }
    }

    /// Gives the values that the old release has asked for, and the new one refuses.
    fn agree_on(&mut self, id: FieldId, other: FieldId) -> Vec<Value> {
        let old = self.old.study();
        let new = self.new.study();
        let types = [old.fields[id].member.plain_type(), new.fields[other].member.plain_type()];
        let [Some(old_type), Some(new_type)] = types.map(|ty| ty.map(candidates::element_type))
        else {
            return Vec::new();
        };
        if old_type != new_type {
            // The same value, in a field that takes any text.
            if old.holds_text(id) && old.fields[id].pair == candidates::first_guess(old_type) {
                old.fields[id].pair =
                    new.fields[other].pair.clone().map(|each| each.to_json().into());
            }
            return Vec::new();
        }
        if !old.fields[id].facts.values.is_empty() {
            return agree_on_an_enum(old, id, new, other);
        }
        let own = old.fields[id].pair.clone();
        let wanted = new.fields[other].pair.clone();
        if own == wanted || new.accepts(other, &own[0]) || !new.accepts(other, &wanted[0]) {
            return Vec::new();
        }
        let has_real_form = old.has_valid_values(id);
        let is_valid = has_real_form || old.accepts(id, &own[0]);
        let is_shared = old.accepts(id, &wanted[0]);
        let respelled = in_case_of(&wanted[0], &own[0]);
        if is_shared || !is_valid {
            old.fields[id].pair = wanted;
        }
        // A value that was pieced together from errors is no real one, but its case may be.
        if !has_real_form {
            let is_refused =
                !is_shared && old.accepts(id, &respelled) && !new.accepts(other, &respelled);
            return Vec::from_iter(is_refused.then_some(respelled));
        }
        // Where one value suits both, the new release is only stricter, and a real value would
        // have been of that sort all along. But the end of a range is a real value.
        let is_a_bound =
            matches!(own[0], Value::Number(_)) && own != candidates::first_guess(old_type);
        let [first, _] = own;
        Vec::from_iter((!is_shared || is_a_bound).then_some(first))
    }
}

/// `path`, with each segment that `model` has too in the case that it has there.
fn in_case_of(path: &Value, model: &Value) -> Value {
    let Some((text, model)) = path.as_str().zip(model.as_str()) else { return path.clone() };
    let mut segments = Vec::new();
    for segment in text.split('/') {
        let same = model.split('/').find(|other| other.eq_ignore_ascii_case(segment));
        segments.push(same.unwrap_or(segment));
    }
    segments.join("/").into()
}

fn agree_on_an_enum(
    old: &mut Study<'_, '_>,
    id: FieldId,
    new: &mut Study<'_, '_>,
    other: FieldId,
) -> Vec<Value> {
    let mut kept = old.fields[id].facts.values.clone();
    let mut doubtful = kept.clone();
    doubtful.retain(|value| !new.fields[other].facts.values.contains(value));
    let mut refused = Vec::new();
    for text in doubtful.into_iter().take(MOST_VALUES_TRIED) {
        let value = Value::from(text.as_str());
        // A list with no quotes may have been split within a value.
        if !new.accepts(other, &value) && old.accepts(id, &value) {
            kept.retain(|each| *each != text);
            refused.push(value);
        }
    }
    if let Some(first) = kept.first().filter(|_| !refused.is_empty()) {
        old.fields[id].pair = candidates::texts(&[first, kept.get(1).unwrap_or(first)]);
        old.fields[id].facts.values = kept;
    }
    refused
}
