//! Finds two valid values for each field, and the members of enums, from what validation says of a
//! wrong one.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use schema_engine::terraform::cty::CtyType;
use schema_runtime::Value;

use super::dialogue::{Failure, Objection};
use super::draft::{Draft, Side};
use super::fields::FieldId;
use super::{Study, candidates, messages};

const MOST_CANDIDATES: usize = 8;
/// A longer list, such as that of all time zones, is of no use to a reader.
const MOST_LISTED_VALUES: usize = 64;

struct Candidate {
    pair: [Value; 2],
    /// The enum that it is taken from.
    listed: Vec<String>,
}

/// A field whose first guess was refused.
struct Search {
    /// The one being tried comes first.
    candidates: VecDeque<Candidate>,
    fallback: [Value; 2],
}

/// What one validation has said of each field.
#[derive(Default)]
pub(super) struct Review {
    pub(super) refused: BTreeMap<FieldId, String>,
    /// A constraint has failed on these, and the older SDK then looks no further, at them or into
    /// them.
    pub(super) hidden: BTreeSet<FieldId>,
}

impl Study<'_, '_> {
    pub(super) fn find_values(&mut self) {
        let mut pending = Vec::new();
        for id in self.fields.studied(|field| !field.is_block()) {
            match self.given_values(&self.fields[id].path) {
                Some(pair) if self.holds_text(id) => self.fields[id].pair = pair,
                _ => {
                    let field = &self.fields[id];
                    let likely = candidates::by_name(if field.is_timeout() {
                        "duration"
                    } else {
                        &field.path
                    });
                    if let Some(pair) = likely.filter(|_| self.holds_text(id)) {
                        self.fields[id].pair = pair;
                    }
                    pending.push(id);
                }
            }
        }
        let mut searches = BTreeMap::new();
        self.settle(&pending, &mut searches);
        pending.retain(|id| self.holds_text(*id) && !searches.contains_key(id));
        self.settle_by_plans(&pending, &mut searches);
        for (id, search) in searches {
            self.fields[id].pair = search.fallback;
            self.unsettled.push(id);
        }
    }

    /// What `[probe.values]` has for the field at `path`.
    pub(super) fn given_values(&self, path: &str) -> Option<[Value; 2]> {
        let place = format!("{}.{path}", self.subject.name);
        let (_, pair) =
            self.subject.setup.values.iter().find(|(pattern, _)| pattern.matches(&place))?;
        Some(candidates::texts(pair))
    }

    pub(super) fn holds_text(&self, id: FieldId) -> bool {
        self.fields[id].member.plain_type().map(candidates::element_type) == Some(&CtyType::String)
    }

    /// Validates all of `ids` at once, again while some are refused, and in smaller groups where
    /// they hide each other.
    fn settle(&mut self, ids: &[FieldId], searches: &mut BTreeMap<FieldId, Search>) {
        if ids.is_empty() {
            return;
        }
        let known_needs = self.constraints.needs.len();
        let Ok(review) = self.review(&self.with_needed(Draft::of(&self.fields, ids)), ids) else {
            return;
        };
        let (hidden, seen): (Vec<_>, Vec<_>) =
            ids.iter().partition(|id| self.is_hidden(&review, **id));
        let mut again = Vec::new();
        for id in seen {
            match review.refused.get(&id) {
                Some(complaint) => {
                    again.extend(self.try_next(id, complaint, searches).then_some(id))
                }
                None => self.accept(id, searches),
            }
        }
        self.settle(&again, searches);
        match hidden.len() {
            fewer if fewer < ids.len() => self.settle(&hidden, searches),
            1 if self.constraints.needs.len() > known_needs => self.settle(&hidden, searches),
            1 => {}
            all => hidden.chunks(all.div_ceil(2)).for_each(|half| self.settle(half, searches)),
        }
    }

    /// The newer SDK stops validating a block at its first error, and a plan then finds what that
    /// has hidden.
    fn settle_by_plans(&mut self, ids: &[FieldId], searches: &mut BTreeMap<FieldId, Search>) {
        let mut waiting = ids.to_vec();
        while !waiting.is_empty() {
            let draft = Draft::of(&self.fields, &waiting);
            let [proposed, config] =
                [Side::Proposed, Side::Config].map(|side| draft.render(&self.fields, side));
            let objections = self.dialogue.try_creating(&proposed, &config).unwrap_or_default();
            let mut refused = BTreeMap::new();
            for objection in objections.iter().filter(|_| !self.dialogue.is_legacy()) {
                for id in self
                    .culprits(objection, &waiting)
                    .into_iter()
                    .filter(|id| self.is_quoted(*id, objection))
                {
                    refused.insert(id, &objection.text);
                }
            }
            if refused.is_empty() {
                break;
            }
            waiting.retain(|id| {
                refused.get(id).is_none_or(|complaint| self.try_next(*id, complaint, searches))
            });
        }
        waiting.into_iter().for_each(|id| self.accept(id, searches));
    }

    fn is_quoted(&self, id: FieldId, objection: &Objection) -> bool {
        self.fields[id].pair[0]
            .as_str()
            .is_some_and(|value| messages::mention(&objection.text, value).is_some())
    }

    pub(super) fn is_hidden(&self, review: &Review, id: FieldId) -> bool {
        !review.refused.contains_key(&id)
            && self.fields.outwards(id).any(|outer| review.hidden.contains(&outer))
    }

    /// Validates `draft`, and notes each constraint that it breaks. `suspects` are the fields whose
    /// values matter.
    pub(super) fn review(
        &mut self,
        draft: &Draft,
        suspects: &[FieldId],
    ) -> Result<Review, Failure> {
        let mut review = Review::default();
        for objection in self.dialogue.validate(&draft.render(&self.fields, Side::Config))? {
            if let Some((relation, others)) = messages::relation(&objection.text) {
                let reporter = self
                    .fields
                    .find(&messages::reporter(&objection.text).unwrap_or(objection.path));
                self.constraints.note(&self.fields, relation, reporter, &others, draft);
                review.hidden.extend(reporter);
            } else {
                for id in self.culprits(&objection, suspects) {
                    *review.refused.entry(id).or_default() += &format!("{}\n", objection.text);
                }
            }
        }
        Ok(review)
    }

    /// An error's path stops at a set, or may be missing. Then its text names the field, or at
    /// least quotes the value.
    fn culprits(&self, objection: &Objection, suspects: &[FieldId]) -> Vec<FieldId> {
        let text = messages::without_elements(&objection.text);
        let is_in_text = |word: &str| messages::mention(&text, word).is_some();
        // Deep in blocks, the older SDK gives an error the path of any one of its field's siblings.
        let mut place = objection.path.as_str();
        if let Some(reported) = self
            .fields
            .find(place)
            .filter(|id| self.fields[*id].owner.is_some() && !is_in_text(place))
        {
            let siblings = &self.fields.inside(self.fields[reported].owner).members;
            place = siblings
                .iter()
                .map(|id| self.fields[*id].path.as_str())
                .find(|path| is_in_text(path))
                .unwrap_or(place);
        }
        if let Some(exact) = suspects.iter().find(|id| self.fields[**id].path == place) {
            return vec![*exact];
        }
        let below = suspects.iter().copied().filter(|id| self.fields[*id].path.starts_with(place));
        let by_path = below
            .clone()
            .filter(|id| is_in_text(&self.fields[*id].path))
            .max_by_key(|id| self.fields[*id].level);
        if let Some(named) =
            by_path.or_else(|| below.clone().find(|id| is_in_text(&self.fields[*id].member.name)))
        {
            return vec![named];
        }
        // A field that takes any text is none the worse for another format, but would be for
        // another's enum.
        below
            .filter(|id| {
                self.is_quoted(*id, objection) && messages::listed_values(&text).is_empty()
            })
            .collect()
    }

    fn accept(&mut self, id: FieldId, searches: &mut BTreeMap<FieldId, Search>) {
        let Some(accepted) =
            searches.remove(&id).and_then(|mut search| search.candidates.pop_front())
        else {
            return;
        };
        if accepted.listed.len() <= MOST_LISTED_VALUES {
            self.fields[id].facts.values = accepted.listed;
        }
    }

    /// Gives the field its next candidate, and says whether there was one.
    fn try_next(
        &mut self,
        id: FieldId,
        complaint: &str,
        searches: &mut BTreeMap<FieldId, Search>,
    ) -> bool {
        let search = searches
            .entry(id)
            .and_modify(|search| _ = search.candidates.pop_front())
            .or_insert_with(|| Search {
                candidates: self
                    .candidates(id, complaint)
                    .into_iter()
                    .take(MOST_CANDIDATES)
                    .collect(),
                fallback: self.fields[id].pair.clone(),
            });
        let Some(next) = search.candidates.front() else { return false };
        self.fields[id].pair = next.pair.clone();
        true
    }

    fn candidates(&self, id: FieldId, complaint: &str) -> Vec<Candidate> {
        let field = &self.fields[id];
        let listed = messages::listed_values(complaint);
        let unlisted = |pair| Candidate { pair, listed: Vec::new() };
        let mut all = Vec::new();
        if self.holds_text(id) {
            if let Some(first) = listed.first() {
                // With one member there is no valid change, but a plan does not validate.
                let second =
                    listed.get(1).map_or(field.pair[1].clone(), |second| second.as_str().into());
                all.push(Candidate { pair: [first.as_str().into(), second], listed });
            }
            all.extend(
                messages::example_id(complaint)
                    .map(|id| unlisted([id.into(), format!("{id}b").into()])),
            );
            all.extend(
                candidates::formats(&field.member.name, complaint, &self.subject.setup.samples)
                    .into_iter()
                    .map(unlisted),
            );
            all.push(unlisted(candidates::first_guess(&CtyType::String)));
            all.retain(|candidate| candidate.pair != field.pair);
        } else if matches!(field.pair[0], Value::Number(_)) {
            let mut numbers = messages::numbers(&if listed.is_empty() {
                complaint.to_owned()
            } else {
                listed.join(" ")
            });
            // The older SDK takes 0 for unset.
            numbers.retain(|number| *number != 0);
            for (at, &number) in numbers
                .iter()
                .enumerate()
                .filter(|(_, number)| Value::from(**number) != field.pair[0])
            {
                let next = numbers.get(at + 1).copied().filter(|_| !listed.is_empty());
                all.push(unlisted(
                    [number, next.unwrap_or(number.saturating_add(1))].map(Value::from),
                ));
            }
        }
        all
    }
}
