//! A key that the inputs leave to the service.

use crate::context::Context;
use crate::diff::equivalent;
use crate::prepared::Prepared;
use crate::record::user_wrote;
use crate::table::{Resource, Type};
use crate::upgrade::Upgraded;
use crate::value::{Map, Value, member};
use crate::{constraints, path};

/// What a key is that one side leaves unset.
pub(super) enum UnsetKey<'v> {
    /// These values, or none.
    Is(Vec<&'v Value>),
    /// Whatever the service chooses.
    Unchosen,
    /// A new name that the service makes from a prefix.
    Fresh,
}

/// Whether a field is called like the name of the object itself, as `name`, or the `batch_id` of a
/// batch.
pub fn is_own_name(type_name: &str, field_name: &str) -> bool {
    let word = letters(field_name);
    let noun = ["name", "id", "identifier"].iter().find_map(|ending| word.strip_suffix(ending));
    noun.is_some_and(|noun| letters(type_name).ends_with(noun))
}

impl<'a> Resource<'a> {
    /// What a key is that the state leaves unset.
    pub(super) fn stored_key<'v>(&self, key: &str, stored: &'v Upgraded) -> UnsetKey<'v> {
        let values = stored_values(stored, key);
        let is_unset = values.iter().all(|value| !value.is_set());
        if is_unset && self.is_own_name_left_out(key, &stored.state) {
            UnsetKey::Unchosen
        } else {
            UnsetKey::Is(values)
        }
    }

    /// Whether the unset `key` is the object's own name, as `batch_id` is a batch's.
    ///
    /// No object goes without one, so the service fills it in, whatever the schema says. Any other
    /// key may well be unset.
    pub(super) fn is_own_name_left_out(&self, key: &str, side: &Map) -> bool {
        if key.contains('.')
            || self
                .field(key)
                .is_none_or(|field| field.ty != Type::String || field.default.is_some())
        {
            return false;
        }
        let is_other_key_set =
            |path: &str| self.keys.contains(&path) && member(side, path).is_set();
        is_own_name(self.name, key)
            && !constraints::rivals(self, key).iter().any(|rival| is_other_key_set(rival.path))
    }

    pub(super) fn computed_key<'v>(
        &self,
        key: &str,
        wanted: &Prepared,
        namesake: Option<&'v Upgraded>,
    ) -> UnsetKey<'v> {
        if path::elements(&wanted.inputs, path::split_last(key).0).is_empty() {
            return UnsetKey::Is(Vec::new());
        }
        let rivals = self.written_rivals(key, &wanted.raw_inputs);
        let has_prefix = rivals.iter().any(|rival| is_prefix_of(rival, key));
        let keeps_its_key = |stored: &&Upgraded| {
            let is_chosen_anew =
                has_prefix || rivals.iter().any(|rival| self.has_changed(rival, stored, wanted));
            !(was_written(stored, key) || wanted.is_replacement && is_chosen_anew)
        };
        match namesake.filter(keeps_its_key) {
            Some(stored) => UnsetKey::Is(stored_values(stored, key)),
            None if has_prefix => UnsetKey::Fresh,
            None => UnsetKey::Unchosen,
        }
    }

    /// The keys that the service filled in for this record, as its stored inputs show.
    pub(crate) fn served_keys(&self, stored: &Upgraded) -> impl Iterator<Item = &'a str> {
        let is_served = |key: &&str| {
            let was_sent =
                stored.inputs.as_ref().is_none_or(|inputs| !path::values(inputs, key).is_empty());
            !was_sent && path::values(&stored.state, key).iter().any(|value| !value.is_blank())
        };
        self.keys.iter().copied().filter(is_served)
    }

    /// The fields that are written in place of `key`. One that is a key itself is compared as such.
    fn written_rivals(&self, key: &str, written: &Map) -> Vec<&'a str> {
        let elements = path::elements(written, path::split_last(key).0);
        let mut found = Vec::new();
        for rival in
            constraints::rivals(self, key).iter().filter(|rival| !self.keys.contains(&rival.path))
        {
            let mut values =
                elements.iter().flat_map(|element| rival.values(self, &element.nesting));
            if values.any(|value| !value.is_blank()) {
                found.push(rival.path);
            }
        }
        found
    }

    fn has_changed(&self, path: &'a str, stored: &Upgraded, wanted: &Prepared) -> bool {
        let old = stored_values(stored, path);
        let new = path::values(&wanted.inputs, path);
        let [old_context, new_context] = [&stored.state, &wanted.inputs].map(Context::of);
        let field = self.part_field(path);
        let differs = |(old, new): (&&Value, &&Value)| {
            equivalent(self, &field, (old, old_context), (new, new_context)) != Some(true)
        };
        old.len() != new.len() || old.iter().zip(&new).any(differs)
    }
}

/// Whether `rival` is named as the start of a `key` that the service makes up: `prefix`,
/// `name_prefix` or `KEY_prefix`.
fn is_prefix_of(rival: &str, key: &str) -> bool {
    letters(rival)
        .strip_suffix("prefix")
        .is_some_and(|start| ["", "name", &letters(key)].contains(&start))
}

/// The last name of a path, in a form that is the same under either engine.
fn letters(path: &str) -> String {
    path::split_last(path).1.replace('_', "").to_lowercase()
}

/// Whether the stored inputs set `key`, or cannot be read where they would.
fn was_written(stored: &Upgraded, key: &str) -> bool {
    let Some(inputs) = &stored.inputs else { return false };
    let (block, name) = path::split_last(key);
    path::elements(inputs, block).iter().any(|element| user_wrote(element.members(), name))
        || path::values(inputs, key).iter().any(|value| value.holds_unreadable())
}

/// An input that is no output is stored with the inputs alone.
fn stored_values<'v>(stored: &'v Upgraded, path: &str) -> Vec<&'v Value> {
    let mut sources =
        [&stored.state].into_iter().chain(&stored.inputs).map(|source| path::values(source, path));
    sources.find(|values| !values.is_empty()).unwrap_or_default()
}
