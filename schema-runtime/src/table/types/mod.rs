//! Types, blocks and fields, which hold each other.

mod field;

use std::fmt;

pub use field::{Field, Presence, computed, optional, output, required};

use super::find_by_name;
use crate::source::{Source, ToSource, source};

/// The type of a field or an element.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Type<'a> {
    /// Text.
    String,
    /// Any decimal.
    Number,
    /// A number with no fraction.
    Integer,
    /// True or false.
    Bool,
    /// Any value.
    Any,
    /// Elements in order.
    List(&'a Type<'a>),
    /// Elements in no order.
    Set(&'a Type<'a>),
    /// Elements by string key.
    Map(&'a Type<'a>),
    /// One element of each type, in order.
    Tuple(&'a [Type<'a>]),
    /// A value of any one of these types.
    OneOf(&'a [Type<'a>]),
    /// Named fields.
    Block(&'a Block<'a>),
    /// A block that holds itself, by its name in
    /// [`Resource::recursive`](super::Resource::recursive).
    Recursive(&'a str),
}

impl<'a> Type<'a> {
    /// Whether a value of this type can hold a block.
    pub fn holds_block(&self) -> bool {
        match self {
            Type::Block(_) | Type::Recursive(_) => true,
            Type::List(inner) | Type::Set(inner) | Type::Map(inner) => inner.holds_block(),
            Type::Tuple(parts) | Type::OneOf(parts) => parts.iter().any(Type::holds_block),
            _ => false,
        }
    }

    /// Whether it is one block.
    pub(crate) fn is_block(&self) -> bool {
        matches!(self, Type::Block(_) | Type::Recursive(_))
    }

    /// Whether it is a list, set or map of blocks, which equals unset when it is empty.
    pub(crate) fn is_repeated_block(&self) -> bool {
        matches!(self, Type::List(inner) | Type::Set(inner) | Type::Map(inner) if inner.is_block())
    }

    /// The type of the element at `index`, or of any entry of a map.
    pub(crate) fn element(&self, index: usize) -> Type<'a> {
        match self {
            Type::List(inner) | Type::Set(inner) | Type::Map(inner) => **inner,
            Type::Tuple(parts) => parts.get(index).copied().unwrap_or(Type::Any),
            _ => Type::Any,
        }
    }
}

impl fmt::Display for Type<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let joined =
            |parts: &[Type]| parts.iter().map(Type::to_string).collect::<Vec<_>>().join(", ");
        match self {
            Type::String => f.write_str("string"),
            Type::Number => f.write_str("number"),
            Type::Integer => f.write_str("integer"),
            Type::Bool => f.write_str("bool"),
            Type::Any => f.write_str("any"),
            Type::List(inner) => write!(f, "list({inner})"),
            Type::Set(inner) => write!(f, "set({inner})"),
            Type::Map(inner) => write!(f, "map({inner})"),
            Type::Tuple(parts) => write!(f, "tuple({})", joined(parts)),
            Type::OneOf(parts) => write!(f, "one_of({})", joined(parts)),
            Type::Block(_) | Type::Recursive(_) => f.write_str("block"),
        }
    }
}

/// The fields of a resource or of a nested block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Block<'a> {
    fields: &'a [Field<'a>],
}

impl<'a> Block<'a> {
    /// A block of `fields`.
    ///
    /// # Panics
    /// If they are not sorted by name: the diff would pass over some. In a `static`, that fails the
    /// build.
    pub const fn new(fields: &'a [Field<'a>]) -> Self {
        let mut rest = fields;
        while let [first, tail @ ..] = rest {
            if let [second, ..] = tail {
                assert!(
                    super::compare(first.name, second.name).is_lt(),
                    "a block's fields must be sorted by name"
                );
            }
            rest = tail;
        }
        Block { fields }
    }

    /// The fields, sorted by name.
    pub const fn fields(&self) -> &'a [Field<'a>] {
        self.fields
    }

    /// The field called `name`.
    pub const fn field(&self, name: &str) -> Option<&'a Field<'a>> {
        find_by_name!(self.fields, name)
    }
}

impl<'a> ToSource<'a> for Type<'a> {
    fn to_source(&self) -> Source<'a> {
        match *self {
            Type::String => source!(Type::String),
            Type::Number => source!(Type::Number),
            Type::Integer => source!(Type::Integer),
            Type::Bool => source!(Type::Bool),
            Type::Any => source!(Type::Any),
            Type::List(inner) => source!(Type::List(inner)),
            Type::Set(inner) => source!(Type::Set(inner)),
            Type::Map(inner) => source!(Type::Map(inner)),
            Type::Tuple(parts) => source!(Type::Tuple(parts)),
            Type::OneOf(parts) => source!(Type::OneOf(parts)),
            Type::Block(block) => source!(Type::Block(block)),
            Type::Recursive(name) => source!(Type::Recursive(name)),
        }
    }
}

impl<'a> ToSource<'a> for &Type<'a> {
    fn to_source(&self) -> Source<'a> {
        Source::Reference(Box::new((**self).to_source()))
    }
}

impl<'a> ToSource<'a> for &Block<'a> {
    fn to_source(&self) -> Source<'a> {
        Source::Reference(Box::new(Source::Block(std::ptr::from_ref(*self).cast())))
    }
}
