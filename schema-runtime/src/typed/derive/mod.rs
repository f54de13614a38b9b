//! What derived code calls. Not a stable interface: `schema-macros` moves in step with this crate.
//!
//! The derives read no file. They emit one `const` a field, which looks the field up in the static
//! table and panics, at compile time, with a message that is built here.

mod check;
mod enums;
mod message;

use super::{Mismatch, View};
use crate::path::Hop;
use crate::table::{Block, Field, Resource};
use crate::value::{Map, Value};
use crate::wording::listed;

/// The block that a struct is a view of.
#[derive(Debug)]
pub struct Place {
    resource: &'static Resource<'static>,
    path: &'static str,
    /// The struct's block, unless the path is wrong, which one error reports for the whole struct.
    block: Option<&'static Block<'static>>,
}

/// A struct's field, by the names that it may have in the table.
#[derive(Clone, Copy)]
pub struct Member {
    pub name: &'static str,
    /// Its name in camel case, unless it was renamed.
    pub camel: Option<&'static str>,
}

impl Member {
    const fn find(self, block: &Block<'static>) -> Option<&'static Field<'static>> {
        let exact = block.field(self.name);
        let (None, Some(camel)) = (exact, self.camel) else { return exact };
        if let Some(field) = block.field(camel) {
            return Some(field);
        }
        // An acronym keeps its capitals, as in `serverURL`.
        let mut rest = block.fields();
        while let [field, tail @ ..] = rest {
            if field.name.eq_ignore_ascii_case(camel) && has_capital(field.name) {
                return Some(field);
            }
            rest = tail;
        }
        None
    }
}

const fn has_capital(name: &str) -> bool {
    let mut rest = name.as_bytes();
    while let [first, tail @ ..] = rest {
        if first.is_ascii_uppercase() {
            return true;
        }
        rest = tail;
    }
    false
}

impl Place {
    /// The block at a dotted `path`, or the resource's own at `""`.
    pub const fn new(resource: &'static Resource<'static>, path: &'static str) -> Self {
        let block = match follow(resource, path) {
            Ok(block) => Some(block),
            Err(_) => None,
        };
        Place { resource, path, block }
    }

    fn key(&self, member: Member) -> &'static str {
        self.block.and_then(|block| member.find(block)).map_or(member.name, |field| field.name)
    }

    /// Refuses a value that is no block.
    pub fn open<'v>(&self, value: &'v Value) -> Result<&'v Map, Mismatch> {
        if let Value::Map(members) = value {
            Ok(members)
        } else {
            Err(Mismatch::expected("a block", value))
        }
    }

    pub fn read<T: View>(&self, members: &Map, member: Member) -> Result<T, Mismatch> {
        let key = self.key(member);
        T::read(crate::value::member(members, key))
            .map_err(|mismatch| mismatch.within(Hop::Field(key.to_owned())))
    }

    /// The members of `stored`, which becomes a block if it is none.
    pub fn open_mut<'v>(&self, stored: &'v mut Value) -> Result<&'v mut Map, Mismatch> {
        if matches!(stored.reveal(), Value::Null | Value::Unknown) {
            *stored.reveal_mut() = Value::Map(Map::new());
        }
        match stored.reveal_mut() {
            Value::Map(members) => Ok(members),
            other => Err(Mismatch::expected("a block", other)),
        }
    }

    /// An unset field adds no member.
    pub fn write<T: View>(
        &self,
        members: &mut Map,
        member: Member,
        view: &T,
    ) -> Result<(), Mismatch> {
        let key = self.key(member);
        let outcome = match members.get_mut(key) {
            Some(stored) => view.write(stored),
            None => super::fresh(view)
                .map(|value| members.extend((!value.is_null()).then(|| (key.to_owned(), value)))),
        };
        outcome.map_err(|mismatch| mismatch.within(Hop::Field(key.to_owned())))
    }
}

/// The position of `value` among the texts of an enum.
pub fn variant(value: &Value, texts: &[&str]) -> Result<usize, Mismatch> {
    let given = String::read(value)?;
    let position = texts.iter().position(|text| *text == given);
    position.ok_or_else(|| Mismatch::new(format!("is none of {}", listed(texts))))
}

/// On failure, the last block on the way and the segment that it lacks.
const fn follow(
    resource: &'static Resource<'static>,
    mut path: &'static str,
) -> Result<&'static Block<'static>, (&'static Block<'static>, &'static str)> {
    let mut block = resource.block;
    while !path.is_empty() {
        let mut length = 0;
        while length < path.len() && path.as_bytes()[length] != b'.' {
            length += 1;
        }
        let (segment, rest) = path.split_at(length);
        let inner =
            if let Some(field) = block.field(segment) { resource.block_of(field.ty) } else { None };
        let Some(inner) = inner else { return Err((block, segment)) };
        block = inner;
        path = if rest.is_empty() { rest } else { rest.split_at(1).1 };
    }
    Ok(block)
}
