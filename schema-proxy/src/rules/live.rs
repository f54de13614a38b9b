//! The live provider's schema as table blocks with no rules. They are leaked, once for each type that a run uses.

use bytes::Bytes;
use schema_plugin::wire::schema::{self, Nesting};
use schema_plugin::wire::{Fault, Protocol, malformed};
use schema_runtime::internal::CtyType;
use schema_runtime::table::{self, Block, Field, Type};

/// Nested attributes are decoded one level at a time, so `prost`'s own limit does not see them add up.
const MOST_NESTED_ATTRIBUTES: usize = 100;

pub(crate) fn leak<T>(value: T) -> &'static T {
    Box::leak(Box::new(value))
}

pub(crate) fn block_of(mut fields: Vec<Field<'static>>) -> &'static Block<'static> {
    fields.sort_by_key(Field::name);
    fields.dedup_by_key(|field| field.name());
    leak(Block::new(fields.leak()))
}

pub(super) fn block(schema: Option<&schema::Block>, protocol: Protocol) -> Result<&'static Block<'static>, Fault> {
    let mut fields = attributes(schema.map_or(&[], |schema| &schema.attributes), protocol, MOST_NESTED_ATTRIBUTES)?;
    for nested in schema.iter().flat_map(|schema| &schema.block_types) {
        let ty = nest(nested.nesting(), block(nested.block.as_ref(), protocol)?);
        fields.push(table::optional(nested.name.clone().leak(), ty));
    }
    Ok(block_of(fields))
}

fn attributes(all: &[Bytes], protocol: Protocol, room: usize) -> Result<Vec<Field<'static>>, Fault> {
    let room = room.checked_sub(1).ok_or_else(|| malformed("the schema is nested too deeply"))?;
    let field = |bytes| {
        let (attribute, extras) = schema::attribute(bytes, protocol)?;
        let ty = match &extras.nested_type {
            Some(object) => nest(object.nesting(), block_of(attributes(&object.attributes, protocol, room)?)),
            // A type that is not known holds any value, and so fits no rule.
            None => ty(&CtyType::parse(&attribute.r#type).unwrap_or(CtyType::Dynamic)),
        };
        let start = match (attribute.required(), attribute.optional, attribute.computed) {
            (true, ..) => table::required,
            (_, true, true) => table::computed,
            (_, false, true) => table::output,
            _ => table::optional,
        };
        let field = start(attribute.name.leak(), ty);
        let field = if attribute.sensitive { field.sensitive() } else { field };
        Ok(if extras.write_only { field.write_only() } else { field })
    };
    all.iter().map(field).collect()
}

fn nest(nesting: Nesting, block: &'static Block<'static>) -> Type<'static> {
    match nesting {
        Nesting::Single | Nesting::Group => Type::Block(block),
        Nesting::List => Type::List(leak(Type::Block(block))),
        Nesting::Set => Type::Set(leak(Type::Block(block))),
        Nesting::Map => Type::Map(leak(Type::Block(block))),
        Nesting::Invalid => Type::Any,
    }
}

fn ty(given: &CtyType) -> Type<'static> {
    match given {
        CtyType::String => Type::String,
        CtyType::Number => Type::Number,
        CtyType::Bool => Type::Bool,
        CtyType::Dynamic => Type::Any,
        CtyType::List(inner) => Type::List(leak(ty(inner))),
        CtyType::Set(inner) => Type::Set(leak(ty(inner))),
        CtyType::Map(inner) => Type::Map(leak(ty(inner))),
        CtyType::Tuple(parts) => Type::Tuple(parts.iter().map(ty).collect::<Vec<_>>().leak()),
        CtyType::Object(members) => Type::Block(block_of(
            members.iter().map(|(name, member)| table::optional(name.clone().leak(), ty(member))).collect(),
        )),
    }
}
