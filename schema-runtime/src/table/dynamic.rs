//! Where a table has the values that Terraform's state wraps with their types.

use super::resource::Resource;
use super::types::{Block, Type};
use crate::value::{Map, Value};

impl Type<'_> {
    /// Whether `value` is a wrapper. Blocks that hold a dynamic field are wrapped as a whole.
    pub(crate) fn has_wrapped(&self, value: &Value) -> bool {
        matches!(self, Type::Any) && value.looks_wrapped()
            || self.is_repeated_block() && value.wraps_parts()
    }
}

impl<'a> Resource<'a> {
    pub(crate) fn unwrap_dynamic(&self, block: &Block<'a>, members: &mut Map) {
        for (name, value) in members {
            block.field(name).into_iter().for_each(|field| self.unwrap_value(field.ty, value));
        }
    }

    fn unwrap_value(&self, ty: Type<'a>, value: &mut Value) {
        if ty.has_wrapped(value) {
            // The content has a fixed type, so whatever looks like a wrapper inside it is data.
            let content = value.wrapped_mut().map(std::mem::take).unwrap_or_default();
            *value = if value.is_secret() { content.into_secret() } else { content };
            return;
        }
        match (self.narrow(ty, value), value.reveal_mut()) {
            (Type::Block(block), Value::Map(members)) => self.unwrap_dynamic(block, members),
            (Type::Map(inner), Value::Map(entries)) => {
                entries.values_mut().for_each(|v| self.unwrap_value(*inner, v))
            }
            (ty @ (Type::List(_) | Type::Set(_) | Type::Tuple(_)), Value::List(items)) => {
                items
                    .iter_mut()
                    .enumerate()
                    .for_each(|(index, item)| self.unwrap_value(ty.element(index), item));
            }
            _ => {}
        }
    }
}
