//! The model's types as a table's.

use bumpalo::Bump;
use schema_runtime::table::{self, Field, Type};

use crate::model::{Attribute, BlockId, Presence, Shape};

/// The table's type for `shape`. `block` gives the type of each block.
pub(crate) fn table_type<'a>(
    arena: &'a Bump,
    shape: &Shape,
    block: &mut impl FnMut(BlockId) -> Type<'a>,
) -> Type<'a> {
    let parts: Vec<_> = shape.parts().iter().map(|part| table_type(arena, part, block)).collect();
    let parts = &*arena.alloc_slice_copy(&parts);
    match shape {
        Shape::String => Type::String,
        Shape::Number => Type::Number,
        Shape::Integer => Type::Integer,
        Shape::Bool => Type::Bool,
        Shape::Any => Type::Any,
        Shape::List(_) => Type::List(&parts[0]),
        Shape::Set(_) => Type::Set(&parts[0]),
        Shape::Map(_) => Type::Map(&parts[0]),
        Shape::Tuple(_) => Type::Tuple(parts),
        Shape::OneOf(_) => Type::OneOf(parts),
        Shape::Block(id) => block(*id),
    }
}

/// The field with no rule, and as yet with no type.
pub(crate) fn as_in_schema(attribute: &Attribute) -> Field<'_> {
    let start = match attribute.presence {
        Presence::Required => table::required,
        Presence::Optional => table::optional,
        Presence::Computed => table::computed,
        Presence::Output => table::output,
    };
    let mut field = start(&attribute.name, Type::Any);
    if attribute.facts.sensitive {
        field = field.sensitive();
    }
    if attribute.facts.write_only {
        field = field.write_only();
    }
    if attribute.facts.input_only {
        field = field.input_only();
    }
    field
}
