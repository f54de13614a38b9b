//! Which values equal unset.

use super::Differ;
use super::collection::is_empty_entry;
use crate::kind::Canonical;
use crate::table::{Field, Kind, Type};
use crate::value::{Value, member};

impl<'d> Differ<'d> {
    pub(super) fn is_empty(&self, field: &Field<'d>, value: &Value) -> bool {
        if value.is_null()
            || field.ty.is_repeated_block() && value.as_str().is_none() && value.is_blank()
        {
            return true;
        }
        if field.takes_zero_for_unset(self.resource.legacy_types) && value.is_zero() {
            return true;
        }
        let has_nothing = |entry: &Value| entry.is_null() || is_empty_entry(field.kinds, entry);
        if field.kinds.contains(&Kind::EmptyEntries)
            && value.as_map().is_some_and(|entries| entries.values().all(has_nothing))
        {
            return true;
        }
        if !field.takes_empty_for_unset(self.resource.legacy_types) {
            return false;
        }
        let blocks_too = field.kinds.contains(&Kind::EmptyBlock);
        match (self.resource.narrow(field.ty, value), value.reveal()) {
            (_, Value::String(text)) => Canonical::of(field.kinds, text).is_empty(field.kinds),
            (ty, Value::List(items)) => match items.as_slice() {
                [only] => blocks_too && self.is_empty_block(ty.element(0), only),
                _ => items.is_empty(),
            },
            (ty @ Type::Block(_), _) => blocks_too && self.is_empty_block(ty, value),
            (_, Value::Map(entries)) => entries.values().all(Value::is_null),
            _ => false,
        }
    }

    fn is_empty_block(&self, ty: Type<'d>, value: &Value) -> bool {
        let (Type::Block(block), Some(members)) = (self.resource.narrow(ty, value), value.as_map())
        else {
            return false;
        };
        block
            .fields()
            .iter()
            .all(|field| !field.is_compared() || self.is_empty(field, member(members, field.name)))
    }
}
