//! Which of a type's alternatives a value is.

use super::resource::Resource;
use super::types::{Presence, Type};
use crate::value::Value;

impl<'a> Resource<'a> {
    /// The plain type by which to read `value`: a recursive block by name, and the best fit among
    /// alternatives.
    pub(crate) fn narrow(&self, ty: Type<'a>, value: &Value) -> Type<'a> {
        match ty {
            Type::Recursive(_) => self.block_of(ty).map_or(Type::Any, Type::Block),
            Type::OneOf(alternatives) => {
                let narrowed =
                    alternatives.iter().map(|alternative| self.narrow(*alternative, value));
                let rank = |each: &Type<'a>| {
                    let misfit = self.misfit(*each, value);
                    (misfit == usize::MAX, has_other_constant(*each, value), misfit)
                };
                narrowed.min_by_key(rank).unwrap_or(Type::Any)
            }
            _ => ty,
        }
    }

    /// Whether the members of `value` fit several of the blocks among the alternatives of `ty`
    /// equally well.
    pub(crate) fn fits_several_blocks(&self, ty: Type<'a>, value: &Value) -> bool {
        let Type::OneOf(alternatives) = ty else { return false };
        let best = self.misfit(self.narrow(ty, value), value);
        let narrowed = alternatives.iter().map(|alternative| self.narrow(*alternative, value));
        narrowed
            .filter(|each| matches!(each, Type::Block(_)) && self.misfit(*each, value) == best)
            .count()
            > 1
    }

    /// How badly `value` fits a narrowed `ty`, by its outer shape.
    fn misfit(&self, ty: Type<'a>, value: &Value) -> usize {
        match (ty, value.reveal()) {
            (Type::String, bytes) if bytes.is_byte_string() => 0,
            (Type::Block(block), Value::Map(members)) => {
                let strangers = members
                    .iter()
                    .filter(|(name, value)| !value.is_null() && block.field(name).is_none());
                let required =
                    block.fields().iter().filter(|field| field.presence == Presence::Required);
                strangers.count() + required.filter(|field| value.get(field.name).is_null()).count()
            }
            (Type::List(inner) | Type::Set(inner), Value::List(items)) => {
                let first =
                    items.first().map_or(0, |first| self.misfit(self.narrow(*inner, first), first));
                first.min(usize::MAX - 1)
            }
            (_, Value::Null | Value::Unknown | Value::Encrypted(_)) => 0,
            (Type::Integer, Value::Number(number)) => usize::from(!number.is_integer()),
            (Type::String, Value::String(_))
            | (Type::Number, Value::Number(_))
            | (Type::Bool, Value::Bool(_)) => 0,
            (Type::Any, _) | (Type::Map(_), Value::Map(_)) | (Type::Tuple(_), Value::List(_)) => 0,
            _ => usize::MAX,
        }
    }
}

/// Whether `value` sets a constant of the block `ty` to something else.
fn has_other_constant(ty: Type<'_>, value: &Value) -> bool {
    let Type::Block(block) = ty else { return false };
    block.fields().iter().filter(|field| field.is_constant).any(|field| {
        let given = value.get(field.name);
        given.scalar_text().is_some()
            && field.constant_value().is_some_and(|constant| !constant.same(given))
    })
}
