//! Walks each field through the changes that it can have, and says which of them replace.

use std::collections::BTreeMap;

use schema_engine::terraform::cty::CtyType;
use schema_engine::terraform::schema::messages::Nesting;
use schema_overlay::probed::{Move, Reason, Verdict};
use schema_runtime::Value;

use super::draft::distinguishing_member;
use super::fields::{Field, FieldId, Slot};
use super::trial::{Outcome, Trial};
use super::{Study, candidates};

const MOST_VALUES_TRIED: usize = 8;

type Step = (Move, Slot, Slot);

/// A step that has been tried.
pub(super) struct Tried {
    pub(super) step: Move,
    pub(super) trial: Trial,
    pub(super) outcome: Outcome,
}

pub(super) type Results = BTreeMap<FieldId, Vec<Tried>>;

impl Study<'_, '_> {
    pub(super) fn find_replacements(&mut self) -> Results {
        let mut results = Results::new();
        let plain = self.fields.studied(|field| !field.is_block());
        let mut walks: BTreeMap<_, _> =
            plain.iter().map(|id| (*id, self.steps_of_value(&self.fields[*id]))).collect();

        // Each field changes once by itself, since a sibling's value can hide a replacement. Later
        // steps share plans.
        for (&id, steps) in &mut walks {
            if !self.fields.is_large && !self.fields[id].is_timeout() {
                self.walk(&BTreeMap::from([(id, vec![steps.remove(0)])]), &mut results);
            }
        }
        self.walk(&walks, &mut results);
        self.retry_in_other_formats(&plain, &mut results);

        let is_in_place = |id: &FieldId| self.fields[*id].facts.change == Verdict::InPlace;
        let later = |id: FieldId| (id, steps_to_later_values(&self.fields[id]));
        let walks = plain.iter().copied().filter(is_in_place).map(later).collect();
        self.walk(&walks, &mut results);

        let is_mixed = |id: &FieldId| {
            self.fields[*id].facts.when.iter().any(|step| matches!(step, Move::Between(..)))
        };
        let untried = |id: FieldId| {
            let mut steps = steps_between(&self.fields[id], |from, to, _| from != to);
            steps.retain(|(step, ..)| !results[&id].iter().any(|tried| tried.step == *step));
            (id, steps)
        };
        let walks = plain.iter().copied().filter(is_mixed).map(untried).collect();
        self.walk(&walks, &mut results);

        for blocks in self.fields.levels_of_blocks() {
            let walks: BTreeMap<_, _> =
                blocks.into_iter().map(|id| (id, self.steps_of_block(id))).collect();
            for (id, _) in walks.iter().filter(|(_, steps)| steps.is_empty()) {
                self.fields[*id].facts.change = Verdict::ByMembers;
            }
            self.walk(&walks, &mut results);
        }

        // The older SDK keeps this block out of the provider's diff, which alone can ask for a
        // replacement.
        for id in self
            .fields
            .studied(|field| field.is_timeout() && field.facts.reason == Some(Reason::Suppressed))
        {
            if self.dialogue.is_legacy() {
                self.fields[id].facts.change = Verdict::InPlace;
                self.fields[id].facts.reason = None;
            }
        }
        results
    }

    /// A provider that parses a text may take any two that it cannot parse for equal.
    fn retry_in_other_formats(&mut self, plain: &[FieldId], results: &mut Results) {
        let samples = self.subject.setup.samples.iter().map(candidates::texts);
        for pair in samples.chain(candidates::all_formats()) {
            let mut trials = Vec::new();
            for &id in plain {
                let field = &self.fields[id];
                let is_suppressed =
                    field.facts.reason == Some(Reason::Suppressed) && !field.is_timeout();
                if is_suppressed && self.holds_text(id) && field.facts.values.is_empty() {
                    let [before, after] =
                        [&pair[..1], &pair[1..]].map(|element| Slot::Value(field.holding(element)));
                    trials.push(Trial { id, before, after });
                }
            }
            let mut walks = BTreeMap::new();
            for (Trial { id, .. }, answer) in trials.iter().zip(self.judge(&trials)) {
                if !matches!(answer.outcome, Outcome::Undecided(_)) {
                    self.fields[*id].pair = pair.clone();
                    results.remove(id);
                    walks.insert(*id, self.steps_of_value(&self.fields[*id]));
                }
            }
            self.walk(&walks, results);
        }
    }

    /// Takes the first step of each field together, then the second, and so on.
    fn walk(&mut self, walks: &BTreeMap<FieldId, Vec<Step>>, results: &mut Results) {
        for round in 0..walks.values().map(Vec::len).max().unwrap_or(0) {
            // Those that replace are kept apart, so that a plan of the others has no replacement in
            // it.
            let mut groups: BTreeMap<_, (Vec<_>, Vec<_>)> = BTreeMap::new();
            for (&id, steps) in walks {
                let facts = &self.fields[id].facts;
                let Some((step, before, after)) = steps.get(round).cloned() else { continue };
                if facts.reason != Some(Reason::Crashed) {
                    let is_troubled =
                        facts.reason == Some(Reason::PlanFailed) && !self.fields.is_large;
                    let (steps, trials) =
                        groups.entry((facts.change, is_troubled.then_some(id))).or_default();
                    steps.push(step);
                    trials.push(Trial { id, before, after });
                }
            }
            for (steps, trials) in groups.into_values() {
                for ((step, trial), answer) in
                    steps.into_iter().zip(&trials).zip(self.judge(&trials))
                {
                    let so_far = results.entry(trial.id).or_default();
                    so_far.push(Tried { step, trial: trial.clone(), outcome: answer.outcome });
                    conclude(&mut self.fields[trial.id], so_far);
                }
            }
        }
    }

    /// The first is from one value to another.
    fn steps_of_value(&self, field: &Field<'_>) -> Vec<Step> {
        let value = |elements: &[Value]| Slot::Value(field.holding(elements));
        let first = value(&field.pair[..1]);
        let second = value(&field.pair[1..]);
        let both = value(&field.pair);
        let mut steps = match field.member.plain_type() {
            Some(ty) if candidates::is_collection(ty) => vec![
                (Move::Edited, first.clone(), second.clone()),
                (Move::Added, first.clone(), both.clone()),
                (Move::Removed, both, first.clone()),
            ],
            Some(CtyType::Number) => {
                vec![
                    (Move::Increases, first.clone(), second.clone()),
                    (Move::Decreases, second.clone(), first.clone()),
                ]
            }
            _ => steps_between(field, |from, to, count| to == (from + 1) % count),
        };
        if steps.is_empty() {
            steps.push((Move::Edited, first.clone(), second.clone()));
        }
        let is_flag = field.member.plain_type() == Some(&CtyType::Bool);
        let can_be_unset =
            !field.is_required() && !field.is_computed() && field.facts.default.is_none();
        // For the older SDK, an unset flag is false.
        if can_be_unset && !(is_flag && self.dialogue.is_legacy()) {
            let set = if is_flag { second } else { first };
            steps.extend([
                (Move::Set, field.unset(), set.clone()),
                (Move::Unset, set, field.unset()),
            ]);
        }
        steps
    }

    fn steps_of_block(&self, id: FieldId) -> Vec<Step> {
        let field = &self.fields[id];
        let (Some(nested), Slot::Elements(least)) = (field.member.nested(), field.usual()) else {
            return Vec::new();
        };
        let mut steps = Vec::new();
        // Real state has a computed block, so adding one to made-up state proves nothing.
        if !field.is_required() && !field.is_computed() && nested.nesting != Nesting::Group {
            steps.extend([
                (Move::Set, field.unset(), field.usual()),
                (Move::Unset, field.usual(), field.unset()),
            ]);
        }
        let has_room =
            !nested.is_single() && (nested.max_items == 0 || nested.max_items as usize > least);
        if has_room && distinguishing_member(&self.fields, id).is_some() {
            let more = Slot::Elements(least + 1);
            steps.extend([
                (Move::Added, field.usual(), more.clone()),
                (Move::Removed, more, field.usual()),
            ]);
        }
        steps
    }
}

/// The steps between a flag's or an enum's values that `is_wanted` picks by their two positions and
/// their count.
fn steps_between(field: &Field<'_>, is_wanted: fn(usize, usize, usize) -> bool) -> Vec<Step> {
    let values: Vec<(serde_json::Value, Value)> = match field.member.plain_type() {
        Some(CtyType::Bool) => [false, true].map(|flag| (flag.into(), flag.into())).into(),
        _ => field
            .facts
            .values
            .iter()
            .take(MOST_VALUES_TRIED)
            .map(|text| (text.as_str().into(), text.as_str().into()))
            .collect(),
    };
    let mut steps = Vec::new();
    for (from, (old, before)) in values.iter().enumerate() {
        for (to, (new, after)) in values.iter().enumerate() {
            if from != to && is_wanted(from, to, values.len()) {
                let step = Move::Between(old.clone(), new.clone());
                steps.push((step, Slot::Value(before.clone()), Slot::Value(after.clone())));
            }
        }
    }
    steps
}

/// From an enum's first value to each of those that are too many to be tried against each other.
fn steps_to_later_values(field: &Field<'_>) -> Vec<Step> {
    let slot = |text: &String| Slot::Value(field.holding(&[text.as_str().into()]));
    let mut steps = Vec::new();
    let is_single = field.member.plain_type().is_some_and(|ty| !candidates::is_collection(ty));
    for later in field.facts.values.iter().skip(MOST_VALUES_TRIED).filter(|_| is_single) {
        let first = &field.facts.values[0];
        steps.push((
            Move::Between(first.as_str().into(), later.as_str().into()),
            slot(first),
            slot(later),
        ));
    }
    steps
}

pub(super) fn keeps_a_value(step: &Move) -> bool {
    !matches!(step, Move::Set | Move::Unset)
}

/// A step that the provider refuses or suppresses counts for neither side.
pub(super) fn conclude(field: &mut Field<'_>, results: &[Tried]) {
    let with = |wanted| {
        results.iter().filter(move |tried| tried.outcome == wanted).map(|tried| tried.step.clone())
    };
    let mut replacing: Vec<_> = with(Outcome::Replaces).collect();
    let in_place: Vec<_> = with(Outcome::InPlace).collect();
    let reasons = results.iter().filter_map(|tried| {
        if let Outcome::Undecided(why) = tried.outcome { Some(why) } else { None }
    });
    let doubt =
        reasons.clone().find(|reason| matches!(reason, Reason::DependsOnOthers | Reason::Noisy));
    let obstacle =
        reasons.clone().find(|reason| *reason == Reason::Crashed).or(reasons.clone().next());
    // That a value comes and goes in place does not show that it changes in place.
    let has_changed = in_place.iter().chain(&replacing).any(keeps_a_value)
        || field.is_block()
        || field.facts.values.len() == 1;

    let (verdict, reason) = match (replacing.is_empty(), in_place.is_empty()) {
        (false, true) => (Verdict::Replaces, None),
        (true, false) if has_changed && doubt.is_none() => (Verdict::InPlace, None),
        (true, _) => (Verdict::Undecided, doubt.or(obstacle)),
        (false, false) => (Verdict::Conditional, doubt.or(obstacle.filter(|_| !has_changed))),
    };
    let is_single = field.member.plain_type().is_some_and(|ty| !candidates::is_collection(ty));
    if is_single && replacing.iter().any(keeps_a_value) && !in_place.iter().any(keeps_a_value) {
        replacing.retain(|step| !keeps_a_value(step));
        replacing.insert(0, Move::Edited);
    }
    let has_untried_values = field.facts.values.len() > MOST_VALUES_TRIED
        && replacing.iter().any(|step| matches!(step, Move::Between(..)));
    field.facts.change = verdict;
    field.facts.reason = reason
        .or((verdict == Verdict::Conditional && has_untried_values)
            .then_some(Reason::TooManyValues));
    field.facts.when = if verdict == Verdict::Conditional { replacing } else { Vec::new() };
}
