//! Views of lists, sets and maps.

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};
use std::hash::BuildHasher;

use super::scalars::replace;
use super::{Form, Mismatch, View, fresh};
use crate::path::Hop;
use crate::value::{Map, Value};

/// No blocks is the same as unset, so a collection of them needs no `Option`.
fn may_be_unset<T: View>() -> bool {
    matches!(T::FORM, Form::Block(_))
}

fn read_items<T: View, C: FromIterator<T>>(value: &Value) -> Result<C, Mismatch> {
    let items = match value {
        Value::List(items) => items.as_slice(),
        Value::Null if may_be_unset::<T>() => &[],
        other => return Err(Mismatch::expected("a list", other)),
    };
    items
        .iter()
        .enumerate()
        .map(|(index, item)| T::read(item).map_err(|mismatch| mismatch.within(Hop::Index(index))))
        .collect()
}

/// A stored element may hold members that the view lacks, which must stay with that element wherever it has moved.
fn write_items<'v, T: View + 'v>(items: impl Iterator<Item = &'v T>, stored: &mut Value) -> Result<(), Mismatch> {
    let items: Vec<_> = items.collect();
    if items.is_empty() && stored.is_null() && may_be_unset::<T>() {
        return Ok(());
    }
    let old = stored.as_list().unwrap_or_default();
    let seen: Vec<_> = old.iter().map(|item| T::read(item).and_then(|view| fresh(&view)).ok()).collect();
    let mut unchanged: HashMap<String, VecDeque<usize>> = HashMap::new();
    for (index, view) in seen.iter().enumerate() {
        view.iter().for_each(|view| unchanged.entry(view.to_json()).or_default().push_back(index));
    }
    let mut partners = Vec::new();
    for (index, item) in items.iter().enumerate() {
        let value = fresh(*item).map_err(|mismatch| mismatch.within(Hop::Index(index)))?;
        partners.push(unchanged.get_mut(&value.to_json()).and_then(VecDeque::pop_front));
    }

    let paired: BTreeSet<_> = partners.iter().flatten().copied().collect();
    let gone: Vec<_> = (0..old.len()).filter(|index| !paired.contains(index)).collect();
    let come: Vec<_> = (0..items.len()).filter(|index| partners[*index].is_none()).collect();
    let holds_more = |index: &usize| seen[*index].as_ref().is_none_or(|view| has_more(&old[*index], view));
    if gone == come && partners.iter().enumerate().all(|(index, partner)| partner.is_none_or(|old| old == index)) {
        come.iter().for_each(|index| partners[*index] = Some(*index));
    } else if !come.is_empty() && gone.iter().any(holds_more) {
        return Err(Mismatch::new(
            "has elements that were both edited and moved, so it is unclear which keeps the stored members that the struct lacks",
        ));
    }
    let written = items.iter().zip(partners).map(|(item, partner)| {
        let mut value = partner.map_or(Value::Null, |index| old[index].clone());
        item.write(&mut value).map(|()| value)
    });
    let list = Value::List(written.collect::<Result<_, _>>()?);
    replace(stored, list)
}

/// Whether `stored` has a member set that `view` lacks.
fn has_more(stored: &Value, view: &Value) -> bool {
    match (stored.reveal(), view.reveal()) {
        (Value::Map(members), _) => members.iter().any(|(name, member)| has_more(member, view.get(name))),
        (Value::List(items), Value::List(seen)) => items.iter().zip(seen).any(|(item, seen)| has_more(item, seen)),
        (stored, view) => view.is_null() && !stored.is_null() && !stored.is_blank(),
    }
}

fn read_entries<T: View, C: FromIterator<(String, T)>>(value: &Value) -> Result<C, Mismatch> {
    let entries = match value {
        Value::Map(entries) => entries,
        Value::Null if may_be_unset::<T>() => &Map::new(),
        other => return Err(Mismatch::expected("a map", other)),
    };
    let read = |(key, entry): (&String, &Value)| {
        Ok((key.clone(), T::read(entry).map_err(|mismatch| mismatch.within(Hop::Entry(key.clone())))?))
    };
    entries.iter().map(read).collect()
}

fn write_entries<'v, T: View + 'v>(
    entries: impl Iterator<Item = (&'v String, &'v T)>,
    stored: &mut Value,
) -> Result<(), Mismatch> {
    let mut written = Map::new();
    for (key, entry) in entries {
        let value = written.entry(key.clone()).or_insert(stored.get(key).clone());
        entry.write(value).map_err(|mismatch| mismatch.within(Hop::Entry(key.clone())))?;
    }
    if written.is_empty() && stored.is_null() && may_be_unset::<T>() {
        Ok(())
    } else {
        replace(stored, Value::Map(written))
    }
}

macro_rules! collection {
    ($([$($generics:tt)*] $ty:ty: $form:ident, $read:ident, $write:ident;)*) => {$(
        impl<$($generics)*> View for $ty {
            const FORM: Form = Form::$form(&T::FORM);

            fn read(value: &Value) -> Result<Self, Mismatch> {
                $read(value)
            }

            fn write(&self, stored: &mut Value) -> Result<(), Mismatch> {
                $write(self.iter(), stored)
            }
        }
    )*};
}

collection! {
    [T: View] Vec<T>: List, read_items, write_items;
    [T: View + Ord] BTreeSet<T>: Set, read_items, write_items;
    [T: View] BTreeMap<String, T>: Map, read_entries, write_entries;
    [T: View, S: BuildHasher + Default] HashMap<String, T, S>: Map, read_entries, write_entries;
}
