//! A mapping's fields as table blocks with no rules. They are leaked, once for each type that a run
//! uses.

use schema_runtime::fit::{block_of, leak};
use schema_runtime::table::{Block, Field, Type};

use super::{Fields, Form};

impl Fields {
    /// The table block of these fields. The dynamic bridge calls every set a list, so `written` has
    /// the word on that.
    pub fn to_table(&'static self, written: Option<&Block<'_>>) -> &'static Block<'static> {
        let mut all = Vec::new();
        for field in &self.0 {
            let twin = written
                .and_then(|written| written.field(&field.terraform))
                .map_or(Type::Any, Field::ty);
            let plain = Field::new(&field.terraform, field.form.to_type(twin), field.presence);
            all.push(if field.is_sensitive { plain.sensitive() } else { plain });
        }
        block_of(all)
    }
}

impl Form {
    fn to_type(&'static self, written: Type<'_>) -> Type<'static> {
        let written_item = match written {
            Type::List(item) | Type::Set(item) | Type::Map(item) => *item,
            _ => Type::Any,
        };
        match (self, written) {
            (Form::String, _) => Type::String,
            (Form::Number, _) => Type::Number,
            (Form::Bool, _) => Type::Bool,
            (Form::Any, _) => Type::Any,
            (Form::Sequence { item, is_set: true, .. }, _)
            | (Form::Sequence { item, .. }, Type::Set(_)) => {
                Type::Set(leak(item.to_type(written_item)))
            }
            (Form::Sequence { item, .. }, _) => Type::List(leak(item.to_type(written_item))),
            (Form::Map(item), _) => Type::Map(leak(item.to_type(written_item))),
            (Form::Block(fields), Type::Block(twin)) => Type::Block(fields.to_table(Some(twin))),
            (Form::Block(fields), _) => Type::Block(fields.to_table(None)),
        }
    }
}
