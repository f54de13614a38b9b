//! Hashes on which values agree whenever the diff finds them equal. Values that differ may agree too.

use std::hash::{BuildHasher, Hash};

use crate::kind::Canonical;
use crate::table::{Block, Field, Kind, Resource, Type};
use crate::upgrade::Hashed;
use crate::value::Value;

/// Whatever may equal unset hashes to this, and adds nothing to the value around it.
const BLANK: u64 = 0;

fn hash(value: impl Hash) -> u64 {
    foldhash::quality::FixedState::default().hash_one(value)
}

fn labelled(label: impl Hash, fingerprint: u64) -> u64 {
    if fingerprint == BLANK { BLANK } else { hash((label, fingerprint)) }
}

#[derive(Clone, Copy)]
pub(crate) struct Fingerprinter<'f> {
    pub(crate) resource: &'f Resource<'f>,
    pub(crate) hashed: &'f [Hashed],
    /// With stored inputs, any unset field may equal what is stored.
    pub(crate) inputs_kept: bool,
}

impl<'f> Fingerprinter<'f> {
    /// Whether leaving it unset is sure to differ from a stored value.
    fn is_strict(&self, field: &Field<'_>) -> bool {
        !self.inputs_kept && !field.is_computed() && field.default.is_none()
    }

    /// The fields on which an old element must agree with its partner among `new`.
    pub(super) fn telling_fields(&self, block: &Block<'f>, new: &[Value]) -> Vec<&'f Field<'f>> {
        let tells =
            |field: &&Field<'_>| self.is_strict(field) || new.iter().all(|item| !item.get(field.name).is_null());
        block.fields().iter().filter(|field| field.is_compared()).filter(tells).collect()
    }

    pub(super) fn fields<'i>(&self, fields: impl IntoIterator<Item = &'i Field<'f>>, element: &Value) -> u64
    where
        'f: 'i,
    {
        let each = fields.into_iter().map(|field| self.field(field, element.get(field.name)));
        each.enumerate().map(|(position, fingerprint)| labelled(position, fingerprint)).fold(BLANK, u64::wrapping_add)
    }

    pub(crate) fn field(&self, field: &Field<'f>, value: &Value) -> u64 {
        if value.is_null() || self.hashed.iter().any(|hashed| hashed.path.ends_with(field.name)) {
            return BLANK;
        }
        match field.kinds.iter().find_map(|kind| if let Kind::Rust(hook) = kind { Some(hook.function) } else { None }) {
            None => self.value(field.ty, field.kinds, value),
            // What the hook makes of an empty value need not be empty.
            Some(Some(_)) if field.kinds.iter().any(|kind| matches!(kind, Kind::Empty | Kind::EmptyBlock)) => BLANK,
            Some(Some(normalise)) if !value.holds_unknown() && !value.holds_encrypted() => {
                self.value(field.ty, field.kinds, &normalise(value.reveal()))
            }
            Some(_) => BLANK,
        }
    }

    pub(super) fn value(&self, ty: Type<'f>, kinds: &[Kind<'f>], value: &Value) -> u64 {
        let of_text = |text: &str| if text.is_empty() { BLANK } else { hash(text) };
        match value.reveal() {
            Value::String(text) if kinds.is_empty() => of_text(text),
            Value::String(text) => of_text(Canonical::of(kinds, text).hashable(kinds)),
            Value::Number(number) => hash(number),
            Value::Bool(flag) => hash(flag),
            Value::List(items) => {
                let ty = self.resource.narrow(ty, value);
                let each = items.iter().enumerate().map(|(index, item)| self.value(ty.element(index), kinds, item));
                each.map(|fingerprint| labelled((), fingerprint)).fold(BLANK, u64::wrapping_add)
            }
            Value::Map(entries) => match self.resource.narrow(ty, value) {
                Type::Block(block) => self
                    .fields(block.fields().iter().filter(|field| field.is_compared() && self.is_strict(field)), value),
                ty => {
                    let each = entries.iter().map(|(key, entry)| (key, self.value(ty.element(0), kinds, entry)));
                    each.map(|(key, fingerprint)| labelled(key.to_lowercase(), fingerprint))
                        .fold(BLANK, u64::wrapping_add)
                }
            },
            _ => BLANK,
        }
    }
}
