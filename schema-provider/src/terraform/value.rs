//! Values as Terraform has them, in which every member of every object is there.

use rmpv::Value as Packed;
use schema_engine::terraform::value::{DynamicValue, members, pack, unknown, unpack};
use schema_runtime::table::Type;
use schema_runtime::{Map, Resource, Value};

use crate::failure::Result;
use crate::layout::{Layout, get};

/// Reads an object, unless it is null. Unset members are left out, and so is a block that is
/// written no time.
pub(super) fn read(
    table: &Resource<'static>,
    layout: &Layout,
    value: &Option<DynamicValue>,
) -> Result<Option<Map>> {
    if value.as_ref().is_some_and(|value| value.msgpack.is_empty()) {
        return Err("the engine has sent a value that is not in MessagePack".into());
    }
    let Some(packed) = unpack(value)?.filter(|packed| !packed.is_nil()) else { return Ok(None) };
    let mut values = members(&packed, table.block());
    drop_empty_blocks(layout, &mut values);
    layout.edit(&mut values, &mut |_, _| {});
    Ok(Some(values))
}

fn drop_empty_blocks(layout: &Layout, values: &mut Map) {
    for member in layout.members.iter().filter(|member| member.has_block_syntax) {
        let (Some(inner), Some(value)) = (&member.inner, values.get_mut(member.name())) else {
            continue;
        };
        if value.as_list().is_some_and(<[_]>::is_empty) && !member.is_required() {
            *value = Value::Null;
        }
        member.blocks_mut(value).into_iter().for_each(|block| drop_empty_blocks(inner, block));
    }
}

/// One object, with the members of each part.
pub(super) fn write(parts: &[(&Layout, &Map)]) -> Option<DynamicValue> {
    let all = parts.iter().flat_map(|(layout, values)| entries(layout, values, true));
    pack(&Packed::Map(all.collect()))
}

/// The value of an object that is gone.
pub(super) fn nothing() -> Option<DynamicValue> {
    pack(&Packed::Nil)
}

fn entries(layout: &Layout, values: &Map, allows_blocks: bool) -> Vec<(Packed, Packed)> {
    let mut members = Vec::new();
    for member in &layout.members {
        let value = get(values, member.name());
        let ty = member.field.ty();
        let is_block = allows_blocks && member.has_block_syntax;
        let packed = match &member.inner {
            Some(_) if is_block && value.is_null() && !matches!(ty, Type::Block(_)) => {
                Packed::Array(Vec::new())
            }
            Some(inner) => typed(value, ty, &|block| Packed::Map(entries(inner, block, is_block))),
            None => typed(value, ty, &|_| Packed::Nil),
        };
        members.push((member.name().into(), packed));
    }
    members
}

fn typed(value: &Value, ty: Type<'_>, block: &dyn Fn(&Map) -> Packed) -> Packed {
    let element = match ty {
        Type::List(inner) | Type::Set(inner) | Type::Map(inner) => *inner,
        _ => Type::Any,
    };
    match value.reveal() {
        Value::Null => Packed::Nil,
        Value::Bool(flag) => Packed::Boolean(*flag),
        Value::String(text) => text.as_str().into(),
        // As text it keeps every digit.
        Value::Number(number) => {
            number.to_i64().map_or_else(|| number.to_string().into(), Packed::from)
        }
        Value::List(items) => {
            Packed::Array(items.iter().map(|item| typed(item, element, block)).collect())
        }
        Value::Map(members) if matches!(ty, Type::Block(_)) => block(members),
        Value::Map(entries) => Packed::Map(
            entries
                .iter()
                .map(|(key, entry)| (key.as_str().into(), typed(entry, element, block)))
                .collect(),
        ),
        _ => unknown(),
    }
}
