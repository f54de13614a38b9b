//! What an engine's stored inputs say of the state: which parts of it the user wrote, and which the
//! service added.
//!
//! Only what the inputs surely lack is the service's. Where they are encrypted, or cannot be lined
//! up with the state, everything counts as written.

use std::borrow::Cow;

use super::unordered::Elements;
use super::{At, Differ, Mode};
use crate::case::fold_case;
use crate::record::{DEFAULTS, user_wrote, without_default_lists};
use crate::table::{Field, Kind};
use crate::value::{Map, NO_MEMBERS, NULL, UNKNOWN, Value, member};

/// The stored inputs of a block or a map.
#[derive(Clone, Copy)]
pub(super) enum WrittenMembers<'v> {
    Readable(&'v Map),
    /// This value stands for each member.
    Unreadable(&'v Value),
}

impl<'v> WrittenMembers<'v> {
    pub(super) fn of(written: &'v Value) -> Self {
        match written.reveal() {
            Value::Map(members) => WrittenMembers::Readable(members),
            Value::Null => WrittenMembers::Readable(&NO_MEMBERS),
            Value::Encrypted(_) => WrittenMembers::Unreadable(written),
            _ => WrittenMembers::Unreadable(&UNKNOWN),
        }
    }

    /// What the user wrote for a field.
    pub(super) fn field(self, name: &str) -> &'v Value {
        match self {
            WrittenMembers::Readable(members) if user_wrote(members, name) => member(members, name),
            WrittenMembers::Readable(_) => &NULL,
            WrittenMembers::Unreadable(stand_in) => stand_in,
        }
    }

    /// What the user wrote for a map's entry.
    pub(super) fn entry(self, key: &str, kinds: &[Kind<'_>]) -> &'v Value {
        match self {
            WrittenMembers::Readable(entries) => entry_at(entries, key, kinds),
            WrittenMembers::Unreadable(stand_in) => stand_in,
        }
    }

    /// The input to compare with, where the `state` does not say what a field was last sent.
    pub(super) fn in_place_of_state(
        self,
        field: &Field<'_>,
        state: &Map,
        wanted: &Value,
    ) -> Option<Value> {
        let inputs = match self {
            WrittenMembers::Readable(inputs) => inputs,
            WrittenMembers::Unreadable(stand_in) => {
                return field.input_only.then(|| stand_in.clone());
            }
        };
        let sent = member(inputs, field.name);
        if sent.is_null() || !field.input_only && !member(state, field.name).is_null() {
            return None;
        }
        let sent = without_default_lists(sent);
        let says_more = if field.input_only {
            true
        } else if wanted.is_null() {
            user_wrote(inputs, field.name) && !sent.is_empty_collection()
        } else {
            // A null in the state is the service's word that the value has gone, unless there was
            // none to go.
            !state.contains_key(field.name) || sent.is_empty_collection()
        };
        says_more.then_some(sent)
    }
}

fn entry_at<'v>(entries: &'v Map, key: &str, kinds: &[Kind<'_>]) -> &'v Value {
    if entries.contains_key(key) || !kinds.contains(&Kind::KeyCase) {
        return member(entries, key);
    }
    let folded = fold_case(key);
    entries.iter().find(|(other, _)| fold_case(other) == folded).map_or(&NULL, |(_, value)| value)
}

/// Whether the entries of `state` that `written` lacks are the service's. One that is not there may
/// have been renamed.
pub(super) fn tells_added_entries(written: &Value, state: &Map, kinds: &[Kind<'_>]) -> bool {
    let Some(entries) = written.as_map() else { return false };
    entries.iter().all(|(key, value)| {
        key == DEFAULTS || value.is_null() || !entry_at(state, key, kinds).is_null()
    })
}

/// Stored elements, each with what the user wrote for it.
#[derive(Default)]
pub(super) struct StoredList<'v> {
    pub(super) items: Cow<'v, [Value]>,
    pub(super) written: Option<Vec<Value>>,
    /// See [`Elements::positions`].
    pub(super) positions: Vec<usize>,
}

impl StoredList<'_> {
    fn push(&mut self, position: usize, item: &Value, written: &Value) {
        self.positions.push(position);
        self.items.to_mut().push(item.clone());
        self.written.get_or_insert_default().push(written.clone());
    }
}

/// A stored list, less what the service added and the user still does not ask for.
pub(super) struct StoredViews<'v> {
    pub(super) as_stored: StoredList<'v>,
    /// In the order of the stored inputs and with their repeats, where the service kept another.
    pub(super) as_written: Option<StoredList<'v>>,
}

impl<'d> Differ<'d> {
    pub(super) fn stored_views<'v>(
        &mut self,
        elements: Elements<'v, 'd>,
        written: Option<&Value>,
        at: At<'_>,
    ) -> StoredViews<'v> {
        let old = elements.old;
        let whole = |written: Option<Vec<Value>>| StoredViews {
            as_stored: StoredList { items: Cow::Borrowed(old), written, positions: Vec::new() },
            as_written: None,
        };
        let Some(written) = written else { return whole(None) };
        let inputs = match written.reveal() {
            Value::List(inputs) if inputs.len() == 1 && old.len() == 1 => {
                return whole(Some(inputs.clone()));
            }
            // An empty list is how one says "none".
            Value::List(inputs) if inputs.is_empty() => {
                return whole(Some(vec![Value::Unknown; old.len()]));
            }
            Value::List(inputs) => inputs,
            // A list that is written for the first time is wanted exactly as it is.
            Value::Null | Value::Encrypted(_) => {
                return whole(Some(vec![written.clone(); old.len()]));
            }
            _ => return whole(Some(vec![Value::Unknown; old.len()])),
        };
        let position_of = self.find_in_state(elements, inputs, at);
        let mut written_for = vec![None; old.len()];
        for (input, position) in inputs.iter().zip(&position_of) {
            if let Some(position) = *position {
                written_for[position] = Some(input);
            }
        }
        let lost: Vec<_> = (0..inputs.len())
            .filter(|at| position_of[*at].is_none())
            .map(|at| &inputs[at])
            .collect();
        if !lost.is_empty() || !self.excuses_the_unwritten() {
            return whole(Some(with_lost_inputs(&written_for, &lost)));
        }

        let mut is_wanted = vec![false; old.len()];
        if written_for.contains(&None) {
            let written: Vec<_> =
                written_for.iter().map(|input| input.unwrap_or(&NULL).clone()).collect();
            let matching =
                self.match_elements(Elements { written: Some(&written), ..elements }, at);
            is_wanted = matching.new_of.iter().map(Option::is_some).collect();
        }
        let mut as_stored = StoredList::default();
        for (position, item) in old.iter().enumerate() {
            if written_for[position].is_some() || is_wanted[position] {
                as_stored.push(position, item, written_for[position].unwrap_or(&NULL));
            }
        }
        let order: Vec<usize> = position_of.into_iter().flatten().collect();
        if order.is_sorted_by(|a, b| a < b) {
            return StoredViews { as_stored, as_written: None };
        }
        let mut as_written = StoredList::default();
        let adopted = (0..old.len())
            .filter(|position| written_for[*position].is_none() && is_wanted[*position]);
        for position in order.into_iter().chain(adopted) {
            as_written.push(position, &old[position], written_for[position].unwrap_or(&NULL));
        }
        StoredViews { as_stored, as_written: Some(as_written) }
    }

    /// For each input, the position of the stored element that has all that it says. Repeats may
    /// share one.
    pub(super) fn find_in_state(
        &mut self,
        elements: Elements<'_, 'd>,
        inputs: &[Value],
        at: At<'_>,
    ) -> Vec<Option<usize>> {
        let sent: Vec<_> = inputs.iter().map(without_default_lists).collect();
        let nothing_written = vec![Value::Null; elements.old.len()];
        let mode = self.mode;
        let problems = self.found.warnings.len();
        self.mode = Mode::Covering;
        let matching = self.match_elements(
            Elements { new: &sent, written: Some(&nothing_written), ..elements },
            at,
        );
        self.mode = mode;
        self.found.warnings.truncate(problems);

        let mut position_of = matching.old_of;
        if position_of.contains(&None) {
            let found = sent
                .iter()
                .zip(&position_of)
                .filter_map(|(input, position)| Some((input.to_json(), (*position)?)));
            let found: foldhash::HashMap<_, _> = found.collect();
            for (input, position) in sent.iter().zip(&mut position_of) {
                *position = position.or_else(|| found.get(&input.to_json()).copied());
            }
        }
        position_of
    }
}

/// Any element that no input was found for may be any of the `lost` ones, so it counts as written
/// wherever one was.
fn with_lost_inputs(written_for: &[Option<&Value>], lost: &[&Value]) -> Vec<Value> {
    let unclaimed = written_for.iter().filter(|input| input.is_none()).count();
    let mut stand_in = Value::Null;
    match lost {
        [only] if unclaimed == 1 => stand_in = (*only).clone(),
        several => several.iter().for_each(|input| add_outline(input, &mut stand_in)),
    }
    written_for.iter().map(|input| input.unwrap_or(&stand_in).clone()).collect()
}

/// Adds the places that `input` sets to `outline`, with an unknown in each.
fn add_outline(input: &Value, outline: &mut Value) {
    if outline.is_null() && input.as_map().is_some() {
        *outline = Value::Map(Map::new());
    }
    match (input.reveal(), &mut *outline) {
        (Value::Null, _) => {}
        (Value::Map(members), Value::Map(places)) => {
            for (name, value) in
                members.iter().filter(|(name, _)| *name != DEFAULTS && user_wrote(members, name))
            {
                add_outline(value, places.entry(name.clone()).or_default());
            }
        }
        _ => *outline = Value::Unknown,
    }
}
