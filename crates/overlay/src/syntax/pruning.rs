//! Takes the rules that do not fit a release out of a parsed file, each by itself.

use std::ops::Range;

use toml::Spanned;
use toml::de::{DeString, DeTable, DeValue};

/// Half of an identity, such as one less a key or its condition, could take two objects for one.
const OF_IDENTITY: &[&str] =
    &["guard_deletes", "identity", "identity_when", "service_fills", "soft_delete", "takeover"];
const OF_GUARD: &[&str] = &["guard_deletes", "service_fills", "takeover"];
/// A setting that the provider lacks tells no objects apart, so this may be left with none.
const SCOPE: &str = "scope";
/// Only here is a table within the key's own sure to be a part of a path, or one whole kind.
const INSENSITIVE: &str = "insensitive";

type Node<'t> = Spanned<DeValue<'t>>;
type Place = Range<usize>;

/// Removes the smallest rule around `place`, which is that of a key or a value.
pub(crate) fn remove_rule_at(file: &mut Node<'_>, place: &Place) {
    let DeValue::Table(top) = file.get_mut() else { return };
    let Some((name, value)) = entry_with(top, place) else { return };
    match value.get_mut() {
        DeValue::Table(sections) if name == "resources" => remove_from_sections(sections, place),
        DeValue::Table(table) => remove_from_table(table, place),
        _ => remove_from_table(top, place),
    }
}

fn remove_from_sections(sections: &mut DeTable<'_>, place: &Place) {
    retain(sections, |heading, _| !covers(&heading.span(), place));
    let Some((heading, section)) = entry_with(sections, place) else { return };
    let DeValue::Table(section) = section.get_mut() else { return };
    let Some((name, _)) = entry_with(section, place) else { return };
    let (group, key, cautious) = match name.as_str() {
        "identity" | "identity_when" => (OF_IDENTITY, "identity", false),
        "soft_delete" => (&["soft_delete"][..], "soft_delete", true),
        name if OF_GUARD.contains(&name) => (OF_GUARD, "guard_deletes", false),
        _ => return remove_from_table(section, place),
    };
    retain(section, |key, _| !group.contains(&key.get_ref().as_ref()));
    // The type is an exception, so a wider rule must not take the place of its own.
    if !heading.contains('*') {
        let nowhere = place.start..place.start;
        let value = Spanned::new(nowhere.clone(), DeValue::Boolean(cautious));
        section.insert(Spanned::new(nowhere, key.into()), value);
    }
}

/// Removes the item or the entry of a key that has the place, or else the key.
fn remove_from_table(table: &mut DeTable<'_>, place: &Place) {
    let Some((name, value)) = entry_with(table, place) else { return };
    let has_more = is_inside(value, place)
        && match value.get_mut() {
            DeValue::Array(items) => {
                let kept = items.iter().filter(|item| !is_item_with(item, place)).cloned();
                *items = kept.collect();
                !items.is_empty() || name == SCOPE
            }
            DeValue::Table(entries) => {
                if name != INSENSITIVE || !remove_key(entries, place) {
                    retain(entries, |key, value| !is_entry_with(&key.span(), value, place));
                }
                !entries.is_empty()
            }
            _ => false,
        };
    if !has_more {
        retain(table, |key, _| *key.get_ref() != name);
    }
}

/// Removes the key at `place` from the tables within each other, and each that this leaves empty.
fn remove_key(table: &mut DeTable<'_>, place: &Place) -> bool {
    let mut is_found = false;
    retain(table, |key, value| {
        let is_at_key = covers(&key.span(), place);
        let mut is_emptied = false;
        if let DeValue::Table(inner) = value.get_mut()
            && !is_at_key
            && remove_key(inner, place)
        {
            is_found = true;
            is_emptied = inner.is_empty();
        }
        is_found |= is_at_key;
        !is_at_key && !is_emptied
    });
    is_found
}

fn retain<'t>(
    table: &mut DeTable<'t>,
    mut keeps: impl FnMut(&Spanned<DeString<'t>>, &mut Node<'t>) -> bool,
) {
    for (key, mut value) in std::mem::take(table) {
        if keeps(&key, &mut value) {
            table.insert(key, value);
        }
    }
}

fn entry_with<'e, 't>(
    table: &'e mut DeTable<'t>,
    place: &Place,
) -> Option<(String, &'e mut Node<'t>)> {
    let mut entries = table.iter_mut();
    let (key, value) = entries.find(|(key, value)| is_entry_with(&key.span(), value, place))?;
    Some((key.get_ref().to_string(), value))
}

fn is_entry_with(key: &Place, value: &Node<'_>, place: &Place) -> bool {
    covers(key, place) || is_inside(value, place)
}

fn is_item_with(item: &Node<'_>, place: &Place) -> bool {
    item.span() == *place || is_inside(item, place)
}

/// The span of a table that is not in braces says nothing of its entries.
fn is_inside(value: &Node<'_>, place: &Place) -> bool {
    match value.get_ref() {
        DeValue::Table(table) => {
            table.iter().any(|(key, value)| is_entry_with(&key.span(), value, place))
        }
        DeValue::Array(items) => items.iter().any(|item| is_item_with(item, place)),
        _ => covers(&value.span(), place),
    }
}

fn covers(outer: &Place, inner: &Place) -> bool {
    outer.start <= inner.start && inner.end <= outer.end
}
