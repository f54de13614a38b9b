//! Which values are secret.

use std::collections::BTreeMap;

use crate::path;
use crate::table::{Block, Resource, Type};
use crate::value::{Map, Value};

/// Marks what any release of the schema calls sensitive, and what is never meant to be stored.
pub(crate) fn conceal_sensitive(resource: &Resource<'_>, values: &mut Map) {
    conceal_block(resource, resource.block, values);
    for secret in resource.other_secrets {
        // A Pulumi property's own name may hold a dot.
        let (block, name) = if values.contains_key(*secret) { ("", *secret) } else { path::split_last(secret) };
        let locations: Vec<_> = path::elements(values, block).into_iter().map(|element| element.location).collect();
        for location in locations {
            location.block_in_mut(values).and_then(|members| members.get_mut(name)).map(Value::conceal);
        }
    }
}

fn conceal_block<'a>(resource: &Resource<'a>, block: &Block<'a>, members: &mut Map) {
    for (name, value) in members {
        match block.field(name) {
            Some(field) if field.sensitive || field.write_only => value.conceal(),
            Some(field) if field.ty.holds_block() => conceal_value(resource, field.ty, value),
            _ => {}
        }
    }
}

/// Goes by the value's own shape, since old state may hold a block where the schema now has a list of them.
fn conceal_value<'a>(resource: &Resource<'a>, ty: Type<'a>, value: &mut Value) {
    if value.is_wrapped_as(ty) {
        value.wrapped_mut().into_iter().for_each(|content| conceal_value(resource, ty, content));
    }
    match (ty, value) {
        (Type::OneOf(parts) | Type::Tuple(parts), value) => {
            parts.iter().for_each(|part| conceal_value(resource, *part, value));
        }
        (_, Value::List(items)) => items.iter_mut().for_each(|item| conceal_value(resource, ty, item)),
        (Type::List(inner) | Type::Set(inner), value) => conceal_value(resource, *inner, value),
        (Type::Map(inner), Value::Map(entries)) => {
            entries.values_mut().for_each(|entry| conceal_value(resource, *inner, entry));
        }
        (_, Value::Map(members)) => {
            if let Some(block) = resource.block_of(ty) {
                conceal_block(resource, block, members);
            }
        }
        _ => {}
    }
}

/// The value with no part of it marked secret.
pub fn without_marks(value: &Value) -> Value {
    match value.reveal() {
        Value::List(items) => Value::List(items.iter().map(without_marks).collect()),
        Value::Map(members) => {
            Value::Map(members.iter().map(|(key, value)| (key.clone(), without_marks(value))).collect())
        }
        scalar => scalar.clone(),
    }
}

/// Where the sides of one resource hold secrets, so that a mark on one side hides the other too.
///
/// It knows no list positions and no key case, because either may differ between the sides.
#[derive(Default)]
pub(crate) struct Marks {
    whole: bool,
    members: BTreeMap<String, Marks>,
}

impl Marks {
    pub(crate) fn of<'v>(sides: impl IntoIterator<Item = &'v Map>) -> Marks {
        let mut marks = Marks::default();
        sides.into_iter().for_each(|side| marks.note_members(side));
        marks
    }

    fn note(&mut self, value: &Value) {
        match value {
            Value::Secret(_) | Value::Encrypted(_) => self.whole = true,
            Value::List(items) => items.iter().for_each(|item| self.note(item)),
            Value::Map(members) => self.note_members(members),
            _ => {}
        }
    }

    pub(crate) fn note_members(&mut self, members: &Map) {
        for (name, value) in members.iter().filter(|(_, value)| value.any(&Value::is_secret)) {
            self.members.entry(name.to_lowercase()).or_default().note(value);
        }
    }

    pub(crate) fn apply(&self, value: &mut Value) {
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

    pub(crate) fn apply_to_members(&self, members: &mut Map) {
        if self.members.is_empty() {
            return;
        }
        for (name, value) in members {
            self.members.get(&name.to_lowercase()).into_iter().for_each(|marks| marks.apply(value));
        }
    }

    /// Applies the marks to a value that lies at `location`.
    pub(crate) fn apply_at(&self, location: &path::Location, value: &mut Value) {
        let mut marks = self;
        for hop in &location.0 {
            if let (false, path::Hop::Field(name) | path::Hop::Entry(name)) = (marks.whole, hop) {
                let Some(inner) = marks.members.get(&name.to_lowercase()) else { return };
                marks = inner;
            }
        }
        marks.apply(value);
    }
}
