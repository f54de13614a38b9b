//! Terraform's state holds a value of no fixed type as `{"value": V, "type": T}`.
//!
//! The wrapper stays in the state, since the type cannot be told from `V`. Comparisons read a copy without it.

use std::borrow::Cow;

use super::{Map, Value};
use crate::table::{Block, Resource, Type};
use crate::upgrade::Upgraded;

const CONTENT: &str = "value";
const TYPE: &str = "type";

impl Value {
    /// Whether it has the wrapper's shape. Only the schema and the document's form can tell that it is one.
    pub(crate) fn looks_wrapped(&self) -> bool {
        let is_type = |ty: &Value| match ty.as_list() {
            Some([kind, _, ..]) => matches!(kind.as_str(), Some("list" | "set" | "map" | "tuple" | "object")),
            _ => matches!(ty.as_str(), Some("string" | "number" | "bool")),
        };
        self.as_map().is_some_and(|members| members.len() == 2 && members.contains_key(CONTENT))
            && is_type(self.get(TYPE))
    }

    /// What it holds, if it has the wrapper's shape.
    pub(crate) fn wrapped_mut(&mut self) -> Option<&mut Value> {
        match (self.looks_wrapped(), self.reveal_mut()) {
            (true, Value::Map(members)) => members.get_mut(CONTENT),
            _ => None,
        }
    }

    /// Whether it is a wrapper where the schema has `ty`. Blocks that hold a dynamic field are wrapped as a whole.
    pub(crate) fn is_wrapped_as(&self, ty: Type<'_>) -> bool {
        (matches!(ty, Type::Any) || ty.is_repeated_block() && self.get(TYPE).as_list().is_some())
            && self.looks_wrapped()
    }
}

impl<'a> Resource<'a> {
    /// The record as it compares.
    pub(crate) fn unwrapped<'s>(&self, stored: &'s Upgraded) -> Cow<'s, Upgraded> {
        let mut plain = Cow::Borrowed(stored);
        if stored.wraps_dynamic && stored.state.values().any(|value| value.any(&Value::looks_wrapped)) {
            self.unwrap_dynamic(self.block, &mut plain.to_mut().state);
        }
        plain
    }

    pub(crate) fn unwrap_dynamic(&self, block: &Block<'a>, members: &mut Map) {
        for (name, value) in members {
            block.field(name).into_iter().for_each(|field| self.unwrap_value(field.ty, value));
        }
    }

    fn unwrap_value(&self, ty: Type<'a>, value: &mut Value) {
        if value.is_wrapped_as(ty) {
            // The content has a fixed type, so whatever looks like a wrapper inside it is data.
            let content = value.wrapped_mut().map(std::mem::take).unwrap_or_default();
            *value = if value.is_secret() { content.into_secret() } else { content };
            return;
        }
        match (self.narrow(ty, value), value.reveal_mut()) {
            (Type::Block(block), Value::Map(members)) => self.unwrap_dynamic(block, members),
            (Type::Map(inner), Value::Map(entries)) => entries.values_mut().for_each(|v| self.unwrap_value(*inner, v)),
            (ty @ (Type::List(_) | Type::Set(_) | Type::Tuple(_)), Value::List(items)) => {
                items.iter_mut().enumerate().for_each(|(index, item)| self.unwrap_value(ty.element(index), item));
            }
            _ => {}
        }
    }
}
