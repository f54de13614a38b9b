//! Hashes on which values agree whenever the diff finds them equal. Values that differ may agree
//! too.

use std::hash::{BuildHasher, Hash};

use super::stand_in::StandIn;
use crate::case::fold_case;
use crate::kind::Canonical;
use crate::table::{Block, Field, Kind, Resource, Rule, Type};
use crate::upgrade::Hashed;
use crate::value::{Map, Value};

/// Whatever may equal unset hashes to this, and adds nothing to the value around it.
const BLANK: u64 = 0;

fn hash(value: impl Hash) -> u64 {
    foldhash::quality::FixedState::default().hash_one(value)
}

fn labelled(label: impl Hash, fingerprint: u64) -> u64 {
    if fingerprint == BLANK { BLANK } else { hash((label, fingerprint)) }
}

/// The fields whose values must be equal for two blocks to be: no rule excuses a difference in
/// them.
fn plain_fields<'b, 'f>(block: &'b Block<'f>) -> impl Iterator<Item = &'f Field<'f>> + use<'b, 'f> {
    let has_rules = block.fields().iter().any(|field| !field.rules.is_empty());
    let is_excusable = |field: &Field<'_>| {
        field.rules.iter().any(Rule::excuses) || !StandIn::of(block, field.name).is_empty()
    };
    block.fields().iter().filter(move |field| {
        field.is_compared() && !field.is_constant && !(has_rules && is_excusable(field))
    })
}

/// One plain value inside another, and the place where it stands, less any positions in lists.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Trait {
    pub(super) place: u64,
    value: u64,
}

/// Hashes of the plain values in a resource, each with its place, sorted. Stored values that equal
/// some wanted ones, exactly or by the rules of `table`, have all the hashes of those.
pub fn traits_of(table: Option<&Resource<'_>>, values: &Map) -> Vec<u64> {
    static NO_FIELDS: Block<'static> = Block::new(&[]);
    let resource = table.copied().unwrap_or(Resource::new("", &NO_FIELDS)).legacy_types();
    let printer = Fingerprinter {
        resource: &resource,
        hashed: &resource.possible_digests(),
        inputs_kept: false,
    };
    let mut traits =
        printer.traits(Type::Block(resource.block), &[], [&Value::Map(values.clone())]);
    for (name, value) in values.iter().filter(|(name, _)| resource.block.field(name).is_none()) {
        printer.add_traits(Type::Any, &[], value, hash(name), &mut traits);
    }
    let mut hashes: Vec<u64> = traits.into_iter().map(hash).collect();
    hashes.sort_unstable();
    hashes.dedup();
    hashes
}

#[derive(Clone, Copy)]
pub(crate) struct Fingerprinter<'f> {
    pub(crate) resource: &'f Resource<'f>,
    pub(crate) hashed: &'f [Hashed],
    /// With stored inputs, any unset field may equal what is stored, and any collection one with
    /// more in it.
    pub(crate) inputs_kept: bool,
}

impl<'f> Fingerprinter<'f> {
    /// Whether leaving it unset is sure to differ from a stored value.
    fn is_strict(&self, field: &Field<'_>) -> bool {
        !self.inputs_kept && !field.is_computed() && field.default.is_none()
    }

    /// The fields on which each element of `old` must agree with its partner among `new`.
    pub(super) fn telling_fields(
        &self,
        block: &Block<'f>,
        old: &[Value],
        new: &[Value],
    ) -> Vec<&'f Field<'f>> {
        let mut telling = Vec::new();
        for field in plain_fields(block) {
            let is_set_throughout =
                |items: &[Value]| items.iter().all(|item| !item.get(field.name).is_null());
            let is_in_state = !self.inputs_kept || !field.input_only && is_set_throughout(old);
            if self.is_strict(field) || is_in_state && is_set_throughout(new) {
                telling.push(field);
            }
        }
        telling
    }

    /// The traits of `values`, sorted. An old value that equals a new one has all the traits of the
    /// new one.
    pub(super) fn traits<'v>(
        &self,
        ty: Type<'f>,
        kinds: &[Kind<'f>],
        values: impl IntoIterator<Item = &'v Value>,
    ) -> Vec<Trait> {
        let mut found = Vec::new();
        for value in values {
            self.add_traits(ty, kinds, value, BLANK, &mut found);
        }
        found.sort_unstable();
        found.dedup();
        found
    }

    fn add_traits(
        &self,
        ty: Type<'f>,
        kinds: &[Kind<'f>],
        value: &Value,
        place: u64,
        found: &mut Vec<Trait>,
    ) {
        let mut add = |fingerprint, place| {
            found.extend((fingerprint != BLANK).then_some(Trait { place, value: fingerprint }))
        };
        match (self.resource.narrow(ty, value), value.reveal()) {
            _ if !value.has_parts() || value.tagged_essence().is_some() => {
                add(self.value(ty, kinds, value), place)
            }
            (Type::Block(block), Value::Map(_)) => {
                for field in plain_fields(block) {
                    let member = value.get(field.name);
                    let place = hash((place, field.name));
                    let has_hook = field.kinds.iter().any(|kind| matches!(kind, Kind::Rust(_)));
                    if !has_hook && !self.may_be_digest(field) {
                        self.add_traits(field.ty, field.kinds, member, place, found);
                    }
                }
            }
            (ty, Value::Map(entries)) => {
                for (key, entry) in entries {
                    self.add_traits(
                        ty.element(0),
                        kinds,
                        entry,
                        hash((place, fold_case(key))),
                        found,
                    );
                }
            }
            (ty, list) => {
                for (index, item) in list.as_list().unwrap_or_default().iter().enumerate() {
                    self.add_traits(ty.element(index), kinds, item, place, found);
                }
            }
        }
    }

    fn may_be_digest(&self, field: &Field<'_>) -> bool {
        self.hashed.iter().any(|hashed| hashed.path.ends_with(field.name))
    }

    pub(super) fn fields<'i>(
        &self,
        fields: impl IntoIterator<Item = &'i Field<'f>>,
        element: &Value,
    ) -> u64
    where
        'f: 'i,
    {
        let each = fields.into_iter().map(|field| self.field(field, element.get(field.name)));
        each.enumerate()
            .map(|(position, fingerprint)| labelled(position, fingerprint))
            .fold(BLANK, u64::wrapping_add)
    }

    pub(crate) fn field(&self, field: &Field<'f>, value: &Value) -> u64 {
        if value.is_null() || self.may_be_digest(field) {
            return BLANK;
        }
        match field
            .kinds
            .iter()
            .find_map(|kind| if let Kind::Rust(hook) = kind { Some(hook.function) } else { None })
        {
            None => self.value(field.ty, field.kinds, value),
            // What the hook makes of an empty value need not be empty.
            Some(Some(_))
                if field.takes_empty_for_unset(self.resource.legacy_types)
                    || field.takes_zero_for_unset(self.resource.legacy_types) =>
            {
                BLANK
            }
            Some(Some(normalise)) if !value.holds_unreadable() => {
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
            zero if zero.is_zero()
                && (self.resource.legacy_types || kinds.contains(&Kind::Zero)) =>
            {
                BLANK
            }
            Value::Number(number) => hash(number),
            Value::Bool(flag) => hash(flag),
            Value::Map(_) if let Some(essence) = value.tagged_essence() => hash(essence.to_json()),
            Value::List(_) | Value::Map(_) if self.inputs_kept => BLANK,
            Value::List(items) => {
                let ty = self.resource.narrow(ty, value);
                let each = items
                    .iter()
                    .enumerate()
                    .map(|(index, item)| self.value(ty.element(index), kinds, item));
                each.map(|fingerprint| labelled((), fingerprint)).fold(BLANK, u64::wrapping_add)
            }
            Value::Map(entries) => match self.resource.narrow(ty, value) {
                Type::Block(block) => {
                    self.fields(plain_fields(block).filter(|field| self.is_strict(field)), value)
                }
                ty => {
                    let each = entries
                        .iter()
                        .map(|(key, entry)| (key, self.value(ty.element(0), kinds, entry)));
                    each.map(|(key, fingerprint)| labelled(fold_case(key), fingerprint))
                        .fold(BLANK, u64::wrapping_add)
                }
            },
            _ => BLANK,
        }
    }
}
