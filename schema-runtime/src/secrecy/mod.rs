//! What is secret about one resource. This is the one place that decides it.
//!
//! A value is secret if the table of any release says so, if either side marks its place, if the
//! provider setting of its name is secret, or if a step built it from a secret. Whatever quotes a
//! secret's text is hidden in print too.

mod copies;
mod places;
mod schema;
mod witness;

use std::collections::BTreeSet;
use std::fmt;

pub(crate) use copies::{Copies, StackSecrets};
use places::Places;
pub(crate) use schema::conceal_sensitive;
pub use schema::is_secret_path;
pub use witness::Witness;

use crate::path::Location;
use crate::table::Resource;
use crate::value::{Map, Value, member};

/// A shorter text is in too many values by chance.
const SHORTEST_SOUGHT: usize = 3;

/// The secrets that have been seen on any side of one resource.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Secrets {
    places: Places,
    texts: BTreeSet<String>,
}

impl Secrets {
    /// Learns from one side's state or inputs.
    pub(crate) fn note(&mut self, side: &Map) {
        self.places.note_members(side);
        self.note_texts_in(side);
    }

    /// Learns from values that lie elsewhere, such as the provider's settings.
    pub(crate) fn note_texts_in(&mut self, values: &Map) {
        values.values().for_each(|value| self.note_texts(value, false));
    }

    /// A field that falls back on a secret setting holds that secret.
    pub(crate) fn note_fallbacks(&mut self, resource: &Resource<'_>, settings: &Map) {
        for name in
            resource.settings.iter().filter(|name| member(settings, name).holds(Value::is_secret))
        {
            self.note_place([*name]);
        }
    }

    /// Learns of a place that an engine marks, although it may hold nothing yet.
    pub(crate) fn note_place<'n>(&mut self, names: impl IntoIterator<Item = &'n str>) {
        self.places.add(names);
    }

    /// Makes the top-level field `to` secret if the place of `from` is noted.
    pub(crate) fn copy_place(&mut self, from: &str, to: &str) {
        if self.places.has_member(from) {
            self.note_place([to]);
        }
    }

    pub(crate) fn merge(&mut self, other: &Secrets) {
        self.places.merge(&other.places);
        self.texts.extend(other.texts.iter().cloned());
    }

    /// Marks in each side what is secret in any, and learns the texts that this shows to be secret.
    pub(crate) fn spread<'s>(&mut self, sides: impl IntoIterator<Item = &'s mut Map>) {
        let mut sides: Vec<_> = sides.into_iter().collect();
        sides.iter().for_each(|side| self.places.note_members(side));
        if self.places == Places::default() {
            return;
        }
        for side in &mut sides {
            self.places.apply_to_members(side);
            self.note_texts_in(side);
        }
    }

    /// Marks what is secret in a value that lies at `location`.
    pub(crate) fn conceal_at(&self, location: &Location, value: &mut Value) {
        self.places.apply_at(location, value);
    }

    /// The search for copies, if there is a text to look for.
    pub(crate) fn copies<'c>(&self, stack: &'c StackSecrets) -> Option<Copies<'c>> {
        Copies::of(&self.texts, stack)
    }

    pub(crate) fn add_to(&self, stack: &mut StackSecrets) {
        stack.add(&self.texts);
    }

    fn note_texts(&mut self, value: &Value, is_in_secret: bool) {
        match value {
            Value::Secret(content) => self.note_texts(content, true),
            Value::List(items) => items.iter().for_each(|item| self.note_texts(item, is_in_secret)),
            Value::Map(members) => {
                members.values().for_each(|member| self.note_texts(member, is_in_secret))
            }
            Value::String(_) | Value::Number(_) if is_in_secret => {
                let text = value.scalar_text().unwrap_or_default();
                if text.trim().len() >= SHORTEST_SOUGHT {
                    self.texts.insert(text.trim().to_owned());
                }
            }
            _ => {}
        }
    }
}

impl fmt::Debug for Secrets {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Secrets").finish_non_exhaustive()
    }
}
