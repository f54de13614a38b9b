//! Keeps what names an object in its record, where a service's answer does not repeat it.
//!
//! Without its keys, its ID or its place, a record would lead to no object, or to another one.

use schema_runtime::table::Presence;
use schema_runtime::{Location, Map, Value};

use super::Operation;
use crate::id;

pub(super) fn is_vacant(value: &Value) -> bool {
    value.is_null() || value.is_blank()
}

impl Operation<'_> {
    /// Each such value that is `sent`, with its place.
    pub(super) fn names_in(&self, sent: &Map, own_scope: &Map) -> Vec<(Location, Value)> {
        let mut names = Vec::new();
        self.layout.visit(sent, &mut |member, place, value| {
            let path = member.path.as_str();
            // An object may really have lost an optional key, and that must show.
            let cannot_be_lost =
                matches!(member.field.presence(), Presence::Required | Presence::Output)
                    || member.field.naming().is_some();
            let is_key = path == id::FIELD || self.table.identity_keys().contains(&path);
            let is_name = is_key && cannot_be_lost || own_scope.contains_key(path);
            // All that lies in a map has the map's place.
            if is_name && place.path() == path && !is_vacant(value) {
                names.push((place.clone(), value.clone()));
            }
        });
        names
    }
}

/// Gives `found` each of the `names` that it lacks.
pub(super) fn keep_names(names: Vec<(Location, Value)>, found: &mut Map) {
    for (place, value) in names {
        if is_vacant(&place.copy_from(found)) {
            place.put(found, value);
        }
    }
}
