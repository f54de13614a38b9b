//! Views of lists, sets and maps.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::hash::BuildHasher;

use super::pairing::{Elements, Order};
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

/// Two elements that differ only in what the view lacks would become one, and the other would be
/// lost.
fn read_set<T: View + Ord>(value: &Value) -> Result<BTreeSet<T>, Mismatch> {
    let mut sources = BTreeMap::new();
    for (view, source) in
        read_items::<T, Vec<T>>(value)?.into_iter().zip(value.as_list().unwrap_or_default())
    {
        if sources.insert(view, source).is_some_and(|twin| !twin.same(source)) {
            return Err(Mismatch::new(
                "has two elements that its `BTreeSet` cannot tell apart; use a `Vec`",
            ));
        }
    }
    Ok(sources.into_keys().collect())
}

fn write_list<'v, T: View + 'v>(
    items: impl Iterator<Item = &'v T>,
    stored: &mut Value,
) -> Result<(), Mismatch> {
    write_items(items.collect(), Order::Stored, stored)
}

fn write_set<'v, T: View + 'v>(
    items: impl Iterator<Item = &'v T>,
    stored: &mut Value,
) -> Result<(), Mismatch> {
    write_items(items.collect(), Order::Own, stored)
}

fn write_items<T: View>(items: Vec<&T>, order: Order, stored: &mut Value) -> Result<(), Mismatch> {
    if items.is_empty() && stored.is_null() && may_be_unset::<T>() {
        return Ok(());
    }
    let old = stored.as_list().unwrap_or_default();
    let seen: Vec<_> =
        old.iter().map(|item| T::read(item).and_then(|view| fresh(&view)).ok()).collect();
    let new = items
        .iter()
        .enumerate()
        .map(|(at, item)| fresh(*item).map_err(|cause| cause.within(Hop::Index(at))));
    let partners =
        Elements { old, seen: &seen, new: &new.collect::<Result<Vec<_>, _>>()? }.pair(order)?;
    let written = items.iter().zip(partners).map(|(item, partner)| {
        let mut value = partner.map_or(Value::Null, |index| old[index].clone());
        item.write(&mut value).map(|()| value)
    });
    let list = Value::List(written.collect::<Result<_, _>>()?);
    replace(stored, list)
}

fn read_entries<T: View, C: FromIterator<(String, T)>>(value: &Value) -> Result<C, Mismatch> {
    let entries = match value {
        Value::Map(entries) => entries,
        Value::Null if may_be_unset::<T>() => &Map::new(),
        other => return Err(Mismatch::expected("a map", other)),
    };
    let read = |(key, entry): (&String, &Value)| {
        Ok((
            key.clone(),
            T::read(entry).map_err(|mismatch| mismatch.within(Hop::Entry(key.clone())))?,
        ))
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
    [T: View] Vec<T>: List, read_items, write_list;
    [T: View + Ord] BTreeSet<T>: Set, read_set, write_set;
    [T: View] BTreeMap<String, T>: Map, read_entries, write_entries;
    [T: View, S: BuildHasher + Default] HashMap<String, T, S>: Map, read_entries, write_entries;
}
