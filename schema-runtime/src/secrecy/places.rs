//! Secret places in a resource's values.

use std::collections::BTreeMap;

use crate::path;
use crate::value::{Map, Value};

/// Where the sides of one resource hold secrets, so that a mark on one side hides the other too.
///
/// It knows no list positions and no key case, because either may differ between the sides.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Places {
    whole: bool,
    members: BTreeMap<String, Places>,
}

impl Places {
    /// Notes the place that these names lead to, whatever is there.
    pub(super) fn add<'n>(&mut self, names: impl IntoIterator<Item = &'n str>) {
        let mut places = self;
        for name in names {
            places = places.members.entry(name.to_lowercase()).or_default();
        }
        places.whole = true;
    }

    pub(super) fn has_member(&self, name: &str) -> bool {
        self.members.contains_key(&name.to_lowercase())
    }

    pub(super) fn merge(&mut self, other: &Places) {
        self.whole |= other.whole;
        for (name, inner) in &other.members {
            self.members.entry(name.clone()).or_default().merge(inner);
        }
    }

    fn note(&mut self, value: &Value) {
        match value {
            Value::Secret(_) | Value::Encrypted(_) => self.whole = true,
            Value::List(items) => items.iter().for_each(|item| self.note(item)),
            Value::Map(members) => self.note_members(members),
            _ => {}
        }
    }

    pub(super) fn note_members(&mut self, members: &Map) {
        for (name, value) in members.iter().filter(|(_, value)| value.holds(Value::is_secret)) {
            self.members.entry(name.to_lowercase()).or_default().note(value);
        }
    }

    pub(super) fn apply(&self, value: &mut Value) {
        // The other side may hold the same value without a wrapper.
        if !self.whole && !self.members.is_empty() {
            value.wrapped_mut().into_iter().for_each(|content| self.apply(content));
        }
        match value {
            _ if self.whole => value.conceal(),
            Value::List(items) => items.iter_mut().for_each(|item| self.apply(item)),
            Value::Map(members) => self.apply_to_members(members),
            _ => {}
        }
    }

    pub(super) fn apply_to_members(&self, members: &mut Map) {
        if self.whole {
            return members.values_mut().for_each(Value::conceal);
        }
        if self.members.is_empty() {
            return;
        }
        for (name, value) in members {
            self.members
                .get(&name.to_lowercase())
                .into_iter()
                .for_each(|places| places.apply(value));
        }
    }

    /// Conceals what is secret in a value that lies at `location`.
    pub(super) fn apply_at(&self, location: &path::Location, value: &mut Value) {
        let mut places = self;
        for hop in &location.0 {
            if let (false, path::Hop::Field(name) | path::Hop::Entry(name)) = (places.whole, hop) {
                let Some(inner) = places.members.get(&name.to_lowercase()) else { return };
                places = inner;
            }
        }
        places.apply(value);
    }
}
