//! Moves whole parts of the engine's own values, which keeps what a runtime value has no place for.

use rmpv::Value as Packed;
use schema_engine::terraform::value::member_mut;
use schema_runtime::Hop;
use schema_runtime::edit::Added;
use schema_runtime::table::{Presence, Type};

/// The value that `hops` lead to, or else nil.
pub(super) fn at<'p>(root: &'p Packed, hops: &[Hop]) -> &'p Packed {
    let mut value = root;
    for hop in hops {
        value = match hop {
            Hop::Field(name) | Hop::Entry(name) => &value[name.as_str()],
            Hop::Index(index) => &value[*index],
        };
    }
    value
}

pub(super) fn at_mut<'p>(root: &'p mut Packed, hops: &[Hop]) -> Option<&'p mut Packed> {
    let mut value = root;
    for hop in hops {
        value = match (hop, value) {
            (Hop::Field(name) | Hop::Entry(name), object) => member_mut(object, name)?,
            (Hop::Index(index), Packed::Array(items)) => items.get_mut(*index)?,
            (Hop::Index(_), _) => return None,
        };
    }
    Some(value)
}

/// Puts `wanted` where `hops` lead, if there is such a place.
pub(super) fn put(root: &mut Packed, hops: &[Hop], wanted: Packed) {
    if let Some(value) = at_mut(root, hops) {
        *value = wanted;
    }
}

/// The way in `proposed` to what `hops` lead to in `config`. A set has another order once its
/// outputs are filled in.
pub(super) fn way_in(proposed: &Packed, config: &Packed, hops: &[Hop]) -> Option<Vec<Hop>> {
    let mut way = Vec::new();
    for (depth, hop) in hops.iter().enumerate() {
        let Hop::Index(index) = hop else {
            way.push(hop.clone());
            continue;
        };
        let written = at(config, &hops[..=depth]);
        let items = at(proposed, &way).as_array()?;
        let mut candidates = [*index].into_iter().chain(0..items.len());
        way.push(Hop::Index(
            candidates.find(|at| items.get(*at).is_some_and(|item| has_all_of(item, written)))?,
        ));
    }
    Some(way)
}

/// Whether `proposed` has all that is `written`.
fn has_all_of(proposed: &Packed, written: &Packed) -> bool {
    match (proposed, written) {
        (_, Packed::Nil) => true,
        (Packed::Map(_), Packed::Map(members)) => members
            .iter()
            .all(|(name, member)| has_all_of(&proposed[name.as_str().unwrap_or_default()], member)),
        (Packed::Array(items), Packed::Array(written)) => {
            let is_there = |each: &Packed| items.iter().any(|item| has_all_of(item, each));
            items.len() == written.len() && written.iter().all(is_there)
        }
        _ => proposed == written,
    }
}

/// The parts of a `stored` collection that the service has added, as a collection of their own.
pub(super) fn additions_in(stored: &Packed, added: &Added) -> Packed {
    match (stored, added) {
        (Packed::Map(entries), Added::Entries(added)) => {
            let is_added = |(key, _): &&(Packed, Packed)| {
                key.as_str().is_some_and(|key| added.contains_key(key))
            };
            Packed::Map(entries.iter().filter(is_added).cloned().collect())
        }
        (Packed::Array(items), Added::Elements(added)) => Packed::Array(
            added.iter().filter_map(|(position, _)| items.get(*position)).cloned().collect(),
        ),
        _ => Packed::Nil,
    }
}

/// Adds `added` to the collection that `hops` lead to.
pub(super) fn join(root: &mut Packed, hops: &[Hop], added: Packed) {
    match (at_mut(root, hops), added) {
        (Some(Packed::Map(entries)), Packed::Map(added)) => entries.extend(added),
        (Some(Packed::Array(items)), Packed::Array(added)) => items.extend(added),
        (Some(unset @ Packed::Nil), added) => *unset = added,
        _ => {}
    }
}

pub(super) fn without_unknowns(value: &mut Packed) {
    match value {
        Packed::Ext(..) => *value = Packed::Nil,
        Packed::Array(items) => items.iter_mut().for_each(without_unknowns),
        Packed::Map(entries) => entries.iter_mut().for_each(|(_, entry)| without_unknowns(entry)),
        _ => {}
    }
}

pub(super) fn without_outputs(value: &mut Packed, ty: Type<'static>) {
    match (ty, value) {
        (Type::List(inner) | Type::Set(inner), Packed::Array(items)) => {
            items.iter_mut().for_each(|item| without_outputs(item, *inner))
        }
        (Type::Map(inner), Packed::Map(entries)) => {
            entries.iter_mut().for_each(|(_, entry)| without_outputs(entry, *inner))
        }
        (Type::Block(block), Packed::Map(members)) => {
            for (field, value) in members
                .iter_mut()
                .filter_map(|(name, value)| Some((block.field(name.as_str()?)?, value)))
            {
                if field.presence() == Presence::Output {
                    *value = Packed::Nil
                } else {
                    without_outputs(value, field.ty())
                }
            }
        }
        _ => {}
    }
}
