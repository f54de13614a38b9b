//! Lists and maps.

use std::collections::{BTreeMap, BTreeSet};

use super::{At, Differ, Sides};
use crate::table::{Kind, Type};
use crate::value::{Map, NULL, Value};

/// `order`, `keys` and `key_case` speak of a field's outer collection, and not of those inside it.
pub(super) fn element_kinds<'a>(kinds: &[Kind<'a>]) -> Vec<Kind<'a>> {
    kinds.iter().copied().filter(|kind| !matches!(kind, Kind::Order | Kind::Keys(_) | Kind::KeyCase)).collect()
}

/// The entries that are set, by the key under which they pair. `None` if two keys collide.
fn keyed(entries: &Map, fold_case: bool) -> Option<BTreeMap<String, (&str, &Value)>> {
    let mut by_key = BTreeMap::new();
    for (key, value) in entries.iter().filter(|(_, value)| !value.is_null()) {
        let folded = if fold_case { key.to_lowercase() } else { key.clone() };
        if by_key.insert(folded, (key.as_str(), value)).is_some() {
            return None;
        }
    }
    Some(by_key)
}

/// One entry of a map on either side, each with its own spelling of the key.
pub(super) type EntryPair<'v> = [Option<(&'v str, &'v Value)>; 2];

pub(super) fn pair_entries<'v>(kinds: &[Kind<'_>], old: &'v Map, new: &'v Map) -> Vec<EntryPair<'v>> {
    let both = |fold_case| keyed(old, fold_case).zip(keyed(new, fold_case));
    let (old, new) = both(kinds.contains(&Kind::KeyCase)).or_else(|| both(false)).unwrap_or_default();
    let keys: BTreeSet<_> = old.keys().chain(new.keys()).collect();
    keys.into_iter().map(|key| [old.get(key).copied(), new.get(key).copied()]).collect()
}

impl<'d> Differ<'d> {
    pub(super) fn list(
        &mut self,
        ty: Type<'d>,
        kinds: &[Kind<'d>],
        lists: (&[Value], &[Value]),
        written: Option<&Value>,
        at: At<'_>,
    ) {
        let written = written.map(|value| value.as_list().unwrap_or_default());
        let order_rule = kinds.iter().find(|kind| matches!(kind, Kind::Order | Kind::Keys(_)));
        if order_rule.is_some() || matches!(ty, Type::Set(_)) {
            let moved = self.unordered(ty.element(0), kinds, lists, written, at);
            if let Some(rule) = order_rule.filter(|_| moved && !matches!(ty, Type::Set(_))) {
                self.ignore(at, vec![rule.name()]);
            }
            return;
        }
        let ((old, new), inner) = (lists, element_kinds(kinds));
        for index in 0..old.len().max(new.len()) {
            let [old_item, new_item] = [old, new].map(|items| items.get(index));
            let written = written.map(|items| items.get(index).unwrap_or(&NULL));
            let sides = Sides { old: old_item.unwrap_or(&NULL), new: new_item.unwrap_or(&NULL), written };
            let trail = at.index(index);
            match old_item.and(new_item) {
                Some(_) => self.value(ty.element(index), &inner, sides, at.step(&trail)),
                None => self.whole_change(ty.element(index), sides, at.step(&trail)),
            }
        }
    }

    pub(super) fn map(
        &mut self,
        ty: Type<'d>,
        kinds: &[Kind<'d>],
        maps: (&Map, &Map),
        written: Option<&Value>,
        at: At<'_>,
    ) {
        let inner = element_kinds(kinds);
        for [old, new] in pair_entries(kinds, maps.0, maps.1) {
            let Some((key, _)) = new.or(old) else { continue };
            let [old_value, new_value] = [old, new].map(|entry| entry.map_or(&NULL, |(_, value)| value));
            let sides = Sides { old: old_value, new: new_value, written: written.map(|value| value.get(key)) };
            let trail = at.entry(maps, key);
            if old.is_some_and(|(old_key, _)| old_key != key) {
                self.ignore(at.step(&trail), vec![Kind::KeyCase.name()]);
            }
            self.value(ty.element(0), &inner, sides, at.step(&trail));
        }
    }
}
