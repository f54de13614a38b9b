//! Changes one thing at a time, in the stub's replies or in the inputs, until a create succeeds.

use std::collections::BTreeSet;

use schema_overlay::probed::object::NamedBy;
use schema_runtime::Value;

use super::life::{Deed, Life, TAKEN};
use super::{Doubt, Learner};
use crate::service::{Answer, Cue, LaterReads, Round, Script};
use crate::study::fields::{FieldId, Slot};
use crate::study::messages::mention;

const MOST_ATTEMPTS_FOR_THE_LEAST: usize = 40;
const MOST_ATTEMPTS: usize = 6;
/// A provider mostly fails on the last reply. It may have asked again before it gives up.
const MOST_REQUESTS_BLAMED: usize = 3;
/// How Go says that a reply has another type than it expects.
const WRONG_SHAPE: &str = "cannot unmarshal";

#[derive(Clone, PartialEq)]
pub(super) enum Change {
    Answer(Cue, Answer),
    LaterReads(LaterReads),
    /// Values in a form that the provider has asked for.
    Values(FieldId, [Value; 2]),
    Guess(FieldId, [Value; 2]),
    /// They are set in every configuration from now on.
    Companions(Vec<(FieldId, Slot)>),
}

/// Gives the changes to the least configuration. It is asked anew after each change of values.
pub(super) type Variation<'v> = &'v dyn Fn(&Learner<'_, '_>) -> Vec<(FieldId, Slot)>;

impl Learner<'_, '_> {
    pub(super) fn coax_the_least(&mut self) -> Result<Life, Doubt> {
        let failed = match self.coax(&|_| Vec::new(), None) {
            Ok(life) => return Ok(life),
            Err(failed) => failed,
        };
        let asks_nothing = failed.exchanges.is_empty() && failed.record.is_some();
        Err(failed.into_doubt(if asks_nothing { NamedBy::NoObject } else { NamedBy::NotCreated }))
    }

    /// The life of a configuration. With a `subject`, no other input's value is changed.
    pub(super) fn coax(
        &mut self,
        variation: Variation<'_>,
        subject: Option<FieldId>,
    ) -> Result<Life, Box<Deed>> {
        let create = self.coax_a_create(variation, subject);
        self.follow(&self.draft_with(&variation(self)), create, Round::First)
    }

    /// The create that has come furthest.
    pub(super) fn coax_a_create(
        &mut self,
        variation: Variation<'_>,
        subject: Option<FieldId>,
    ) -> Deed {
        let most = if subject.is_some() { MOST_ATTEMPTS } else { MOST_ATTEMPTS_FOR_THE_LEAST };
        let mut best = self.attempt(variation);
        let mut heard = vec![best.complaint.clone()];
        let mut tried = Vec::new();
        let mut script_of_a_claim = best.claim().map(|_| self.script.clone());
        for _ in 0..most {
            // A record says more than a claim, but not enough to be worth a crash in each create.
            let settles_for_a_claim = self.goes_by_claims || self.study.dialogue.crashes() > 1;
            if best.has_created()
                || self.is_exhausted()
                || settles_for_a_claim && script_of_a_claim.is_some()
            {
                break;
            }
            let changes = self.changes_for(&best, subject);
            let Some(change) = changes.into_iter().find(|change| !tried.contains(change)) else {
                break;
            };
            tried.push(change.clone());
            let undo = self.make(change.clone());
            let next = self.attempt(variation);
            let is_new = !heard.contains(&next.complaint);
            heard.push(next.complaint.clone());
            if script_of_a_claim.is_none() && next.claim().is_some() {
                script_of_a_claim = Some(self.script.clone());
            }
            if progress(&next) > progress(&best) {
                // An answer that did not help before may help now.
                tried.retain(|old| !matches!(old, Change::Answer(..)));
                best = next;
            } else if is_new && may_be_a_later_check(&change, &best, &next) {
                best = next;
            } else {
                undo(self);
            }
        }
        if let Some(script) = script_of_a_claim.filter(|_| subject.is_none() && !best.has_created())
        {
            self.script = script;
            self.goes_by_claims = true;
            best = self.attempt(variation);
        }
        best
    }

    fn attempt(&mut self, variation: Variation<'_>) -> Deed {
        let draft = self.draft_with(&variation(self));
        let deed = self.create_anew(&draft, Round::First);
        let wants_a_number = deed.complaint.as_ref().is_some_and(|words| {
            words.contains(&format!("{WRONG_SHAPE} string")) && words.contains("id of type int")
        });
        if wants_a_number && !self.script.has_numeric_ids {
            self.script.has_numeric_ids = true;
            return self.create_anew(&draft, Round::First);
        }
        deed
    }

    /// Makes the change, and gives the way to take it back.
    fn make(&mut self, change: Change) -> Box<dyn FnOnce(&mut Learner<'_, '_>)> {
        let script = self.script.clone();
        match change {
            Change::Answer(cue, answer) => _ = self.script.answers.insert(cue, answer),
            Change::LaterReads(later) => self.script.later_reads = Some(later),
            Change::Values(id, pair) | Change::Guess(id, pair) => {
                self.reformed.insert(id);
                let before = std::mem::replace(&mut self.study.fields[id].pair, pair);
                return Box::new(move |learner| learner.study.fields[id].pair = before);
            }
            Change::Companions(more) => {
                let companions = &mut self.study.fields.inside_mut(None).companions;
                let before = companions.clone();
                companions.extend(more);
                return Box::new(|learner| {
                    learner.study.fields.inside_mut(None).companions = before
                });
            }
        }
        Box::new(move |learner| {
            learner.script = Script { has_numeric_ids: learner.script.has_numeric_ids, ..script }
        })
    }

    /// What may cure a create that has `failed`, the likeliest first.
    fn changes_for(&self, failed: &Deed, subject: Option<FieldId>) -> Vec<Change> {
        let complaint = failed.complaint.as_deref().unwrap_or_default();
        let mut changes = self.shown_forms(complaint, subject);
        // This would change the reference too.
        if subject.is_none() && failed.has_written() {
            let has_refused = failed.exchanges.iter().any(|each| each.is_call && !each.is_write);
            let other = if has_refused { LaterReads::Served } else { LaterReads::Refused };
            let ends_in_a_read = failed.exchanges.last().is_some_and(|last| !last.is_write);
            changes.extend(ends_in_a_read.then_some(Change::LaterReads(other)));
        }
        // A provider passes over what it does not find in a list.
        let lists =
            failed.exchanges.iter().filter(|each| each.answer == Answer::List && !each.is_call);
        let filled = lists.map(|list| Change::Answer(list.cue.clone(), Answer::ListOfInputs));
        for exchange in failed.exchanges.iter().rev().take(MOST_REQUESTS_BLAMED) {
            // Each choice before the present one has been found wanting.
            let others =
                exchange.choices.iter().skip_while(|answer| **answer != exchange.answer).skip(1);
            let is_cut_short = !exchange.choices.contains(&exchange.answer);
            let others: Vec<_> =
                if is_cut_short { exchange.choices.iter().collect() } else { others.collect() };
            changes.extend(
                others.into_iter().map(|answer| Change::Answer(exchange.cue.clone(), *answer)),
            );
        }
        changes.extend(filled);
        if !failed.has_written() {
            changes.extend(self.guessed_forms(complaint, subject));
            if subject.is_none() && failed.complaint.is_some() {
                changes.extend(self.companions_for(complaint).into_iter().map(Change::Companions));
            }
        }
        changes
    }
}

/// How far a create has come.
fn progress(deed: &Deed) -> impl Ord + use<> {
    let sorts_of_request: BTreeSet<_> =
        deed.exchanges.iter().map(|exchange| &exchange.cue).collect();
    let is_planned = !deed.planned.is_null();
    (is_planned, deed.has_written(), deed.record.is_some(), sorts_of_request.len())
}

/// Whether another complaint at the same point may mean that `change` has cured the first.
fn may_be_a_later_check(change: &Change, before: &Deed, after: &Deed) -> bool {
    let Some(complaint) = after.complaint.as_ref().filter(|_| progress(after) == progress(before))
    else {
        return false;
    };
    match change {
        Change::Answer(cue, answer) => {
            let is_denial = |answer: Answer| matches!(answer, Answer::Missing | Answer::Refused);
            let mut earlier = before.exchanges.iter().filter(|each| each.cue == *cue);
            earlier.any(|each| is_denial(each.answer))
                && !is_denial(*answer)
                && ![WRONG_SHAPE, TAKEN].iter().any(|sign| complaint.contains(sign))
        }
        Change::Guess(_, [value, _]) => {
            value.as_str().is_some_and(|text| mention(complaint, text).is_none())
        }
        _ => true,
    }
}
