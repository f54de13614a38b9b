//! Lists and maps.

use std::collections::{BTreeMap, BTreeSet};

use super::stored_inputs::{StoredList, WrittenMembers, tells_added_entries};
use super::unordered::{Elements, element_kinds};
use super::{At, Differ, Mode, Reason, Sides};
use crate::case::fold_case;
use crate::kind::Canonical;
use crate::problem::Problem;
use crate::table::{Kind, Type};
use crate::value::{Map, NULL, Value};

/// The entries that are set, by the key under which they pair. `None` if two keys collide.
fn keyed(entries: &Map, ignores_case: bool) -> Option<BTreeMap<String, (&str, &Value)>> {
    let mut by_key = BTreeMap::new();
    for (key, value) in entries.iter().filter(|(_, value)| !value.is_null()) {
        let folded = if ignores_case { fold_case(key) } else { key.clone() };
        if by_key.insert(folded, (key.as_str(), value)).is_some() {
            return None;
        }
    }
    Some(by_key)
}

/// Whether the kinds of a map take this entry for none.
pub(super) fn is_empty_entry(kinds: &[Kind<'_>], entry: &Value) -> bool {
    kinds.contains(&Kind::EmptyEntries)
        && entry.as_str().is_some_and(|text| Canonical::of(kinds, text).is_empty(kinds))
}

/// One entry of a map on either side, each with its own spelling of the key.
pub(super) type EntryPair<'v> = [Option<(&'v str, &'v Value)>; 2];

pub(super) fn pair_entries<'v>(
    kinds: &[Kind<'_>],
    old: &'v Map,
    new: &'v Map,
) -> Vec<EntryPair<'v>> {
    let both = |ignores_case| keyed(old, ignores_case).zip(keyed(new, ignores_case));
    let (old, new) =
        both(kinds.contains(&Kind::KeyCase)).or_else(|| both(false)).unwrap_or_default();
    let keys: BTreeSet<_> = old.keys().chain(new.keys()).collect();
    keys.into_iter().map(|key| [old.get(key).copied(), new.get(key).copied()]).collect()
}

impl<'d> Differ<'d> {
    pub(super) fn list(&mut self, ty: Type<'d>, kinds: &[Kind<'d>], sides: Sides<'_>, at: At<'_>) {
        let [old, new] = [sides.old, sides.new].map(|side| side.as_list().unwrap_or_default());
        let elements = Elements::new(ty.element(0), kinds, old, new);
        if matches!(ty, Type::Tuple(_)) {
            let written = sides.written.map(|written| by_position(written, old.len()));
            return self.in_order(ty, Elements { written: written.as_deref(), ..elements }, at);
        }
        if self.mode == Mode::Covering {
            let nothing_written = vec![Value::Null; old.len()];
            let matching =
                self.match_elements(Elements { written: Some(&nothing_written), ..elements }, at);
            if matching.old_of.contains(&None) {
                self.change(sides, at, at.replaces);
            }
            return;
        }

        let views = self.stored_views(elements, sides.written, at);
        let compare = |this: &mut Self, stored: &StoredList<'_>| {
            let written = stored.written.as_deref();
            this.elements(
                ty,
                Elements { old: &stored.items, written, positions: &stored.positions, ..elements },
                at,
            );
        };
        let start = self.start();
        match &views.as_written {
            Some(as_written) if !self.agrees(|this| compare(this, &views.as_stored)) => {
                compare(self, as_written);
                if !self.has_changed_since(start) {
                    self.ignore(at, [Reason::StoredInputs]);
                }
            }
            _ => compare(self, &views.as_stored),
        }
        self.need_written(sides, start, at);
    }

    fn elements(&mut self, ty: Type<'d>, elements: Elements<'_, 'd>, at: At<'_>) {
        let order_rule =
            elements.kinds.iter().find(|kind| matches!(kind, Kind::Order | Kind::Keys(_)));
        if matches!(ty, Type::Set(_)) {
            if self.unordered(elements, at) && self.lists_every_spelling {
                self.ignore(at, [Reason::kind(&Kind::Order)]);
            }
        } else if let Some(rule) = order_rule {
            if self.has_swapped_namesakes(elements, at) {
                self.in_order(ty, elements, at);
            } else if self.unordered(elements, at) {
                self.ignore(at, [Reason::kind(rule)]);
            }
        } else {
            self.in_order(ty, elements, at);
        }
    }

    fn in_order(&mut self, ty: Type<'d>, elements: Elements<'_, 'd>, at: At<'_>) {
        let inner = element_kinds(elements.kinds);
        for index in 0..elements.old.len().max(elements.new.len()) {
            let trail = at.paired_index(elements.stored_position(index), index);
            match (elements.old.get(index), elements.new.get(index)) {
                (Some(_), Some(_)) => {
                    self.value(
                        ty.element(index),
                        &inner,
                        elements.sides(index, index),
                        at.step(&trail),
                    );
                }
                (old, new) => {
                    let sides = Sides {
                        old: old.unwrap_or(&NULL),
                        new: new.unwrap_or(&NULL),
                        written: None,
                    };
                    self.whole_change(ty.element(index), sides, at.step(&trail));
                }
            }
        }
    }

    pub(super) fn map(&mut self, ty: Type<'d>, kinds: &[Kind<'d>], sides: Sides<'_>, at: At<'_>) {
        let (Some(old_entries), Some(new_entries)) = (sides.old.as_map(), sides.new.as_map())
        else {
            return;
        };
        let inner = element_kinds(kinds);
        let start = self.start();
        for [old, new] in self.entries_that_count(kinds, sides) {
            let Some((key, _)) = new.or(old) else { continue };
            let [old_value, new_value] =
                [old, new].map(|entry| entry.map_or(&NULL, |(_, value)| value));
            let written =
                sides.written.map(|written| WrittenMembers::of(written).entry(key, kinds));
            let stored_key = old.map_or(key, |(stored_key, _)| stored_key);
            let trail = at.paired_entry((old_entries, new_entries), stored_key, key);
            let is_nothing = |value: &Value| value.is_null() || is_empty_entry(kinds, value);
            if old_value.is_null() != new_value.is_null()
                && is_nothing(old_value)
                && is_nothing(new_value)
            {
                self.ignore(at.step(&trail), [Reason::kind(&Kind::EmptyEntries)]);
                continue;
            }
            if old.is_some_and(|(old_key, _)| old_key != key) {
                self.ignore(at.step(&trail), [Reason::kind(&Kind::KeyCase)]);
            }
            self.value(
                ty.element(0),
                &inner,
                Sides { old: old_value, new: new_value, written },
                at.step(&trail),
            );
        }
        self.need_written(sides, start, at);
    }

    /// The entries of two maps, less those that the service added and the user still does not ask
    /// for.
    pub(super) fn entries_that_count<'v>(
        &self,
        kinds: &[Kind<'_>],
        sides: Sides<'v>,
    ) -> Vec<EntryPair<'v>> {
        let (Some(old), Some(new)) = (sides.old.as_map(), sides.new.as_map()) else {
            return Vec::new();
        };
        let mut pairs = pair_entries(kinds, old, new);
        if self.mode == Mode::Covering {
            pairs.retain(|[_, new]| new.is_some());
        } else if let Some(written) =
            sides.written.filter(|written| tells_added_entries(written, old, kinds))
            && self.excuses_the_unwritten()
        {
            pairs.retain(|pair| match pair {
                [Some((key, _)), None] => !WrittenMembers::of(written).entry(key, kinds).is_null(),
                _ => true,
            });
        }
        pairs
    }

    /// What was found since `start` may be the service's doing, and only the stored inputs could
    /// say.
    pub(super) fn need_written(&mut self, sides: Sides<'_>, start: super::Start, at: At<'_>) {
        if matches!(sides.written, Some(Value::Encrypted(_))) && self.has_changed_since(start) {
            self.report(Problem::encrypted(at.location().outermost()));
        }
    }
}

/// A tuple's parts keep their places.
fn by_position(written: &Value, length: usize) -> Vec<Value> {
    match written.as_list() {
        Some(parts) => {
            (0..length).map(|index| parts.get(index).cloned().unwrap_or_default()).collect()
        }
        None => vec![written.clone(); length],
    }
}
