//! A live schema as table blocks with no rules. They are leaked, once for each type that a run
//! uses.

use schema_runtime::fit::{block_of, leak};
use schema_runtime::table::{self, Field, Presence, Type};

use super::messages::Nesting;
use super::{Block, Form, Member, Nested, Syntax};
use crate::terraform::cty::CtyType;

impl Block {
    pub fn to_table(&self) -> &'static table::Block<'static> {
        block_of(self.members.iter().map(field).collect())
    }
}

fn field(member: &Member) -> Field<'static> {
    let (ty, presence) = match &member.form {
        Form::Plain(ty, _) => (plain_type(ty), member.presence),
        // The engine counts the blocks, and sends an empty collection for none.
        Form::Nested(nested) if nested.syntax == Syntax::Block => {
            (nested_type(nested), Presence::Optional)
        }
        Form::Nested(nested) => (nested_type(nested), member.presence),
    };
    let mut field = Field::new(member.name.clone().leak(), ty, presence);
    if member.sensitive {
        field = field.sensitive();
    }
    if member.write_only {
        field = field.write_only();
    }
    field
}

fn nested_type(nested: &Nested) -> Type<'static> {
    let block = Type::Block(nested.block.to_table());
    match nested.nesting {
        Nesting::Single | Nesting::Group => block,
        Nesting::List => Type::List(leak(block)),
        Nesting::Set => Type::Set(leak(block)),
        Nesting::Map => Type::Map(leak(block)),
        Nesting::Invalid => Type::Any,
    }
}

fn plain_type(given: &CtyType) -> Type<'static> {
    match given {
        CtyType::String => Type::String,
        CtyType::Number => Type::Number,
        CtyType::Bool => Type::Bool,
        CtyType::Dynamic => Type::Any,
        CtyType::List(inner) => Type::List(leak(plain_type(inner))),
        CtyType::Set(inner) => Type::Set(leak(plain_type(inner))),
        CtyType::Map(inner) => Type::Map(leak(plain_type(inner))),
        CtyType::Tuple(parts) => {
            Type::Tuple(parts.iter().map(plain_type).collect::<Vec<_>>().leak())
        }
        CtyType::Object(members) => {
            let mut fields = Vec::new();
            for (name, member) in members {
                fields.push(table::optional(name.clone().leak(), plain_type(member)));
            }
            Type::Block(block_of(fields))
        }
    }
}
