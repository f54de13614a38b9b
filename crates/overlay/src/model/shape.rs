//! The types of fields.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::BlockId;

/// A type, in which a block is a `B`: an index in memory, and a name in a snapshot.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Shape<B = BlockId> {
    String,
    Number,
    Integer,
    Bool,
    Any,
    List(Box<Shape<B>>),
    Set(Box<Shape<B>>),
    Map(Box<Shape<B>>),
    Tuple(Vec<Shape<B>>),
    OneOf(Vec<Shape<B>>),
    Block(B),
}

impl<B> Shape<B> {
    /// The types directly inside this one.
    pub fn parts(&self) -> &[Shape<B>] {
        match self {
            Shape::List(inner) | Shape::Set(inner) | Shape::Map(inner) => {
                std::slice::from_ref(inner)
            }
            Shape::Tuple(parts) | Shape::OneOf(parts) => parts,
            _ => &[],
        }
    }

    /// Whether this type, or one inside it short of a block's fields, meets `test`.
    pub fn any(&self, test: &impl Fn(&Shape<B>) -> bool) -> bool {
        test(self) || self.parts().iter().any(|part| part.any(test))
    }

    /// Whether a value of this type, as a whole, can be one that meets `test`.
    pub fn can_be(&self, test: &impl Fn(&Shape<B>) -> bool) -> bool {
        match self {
            Shape::Any => true,
            Shape::OneOf(parts) => parts.iter().any(|part| part.can_be(test)),
            plain => test(plain),
        }
    }

    pub fn holds_text(&self) -> bool {
        self.any(&|shape| matches!(shape, Shape::String | Shape::Any))
    }

    pub fn is_sequence(&self) -> bool {
        matches!(self, Shape::List(_) | Shape::Set(_))
    }

    pub fn is_number(&self) -> bool {
        matches!(self, Shape::Number | Shape::Integer)
    }

    /// Each block that a value can hold, with the number of maps around it.
    pub fn blocks(&self) -> Vec<(&B, usize)> {
        if let Shape::Block(block) = self {
            return vec![(block, 0)];
        }
        let own = usize::from(matches!(self, Shape::Map(_)));
        self.parts()
            .iter()
            .flat_map(Shape::blocks)
            .map(|(block, maps)| (block, maps + own))
            .collect()
    }

    /// The same type with other blocks.
    pub fn try_map<C, E>(
        &self,
        convert: &mut impl FnMut(&B) -> Result<C, E>,
    ) -> Result<Shape<C>, E> {
        Ok(match self {
            Shape::String => Shape::String,
            Shape::Number => Shape::Number,
            Shape::Integer => Shape::Integer,
            Shape::Bool => Shape::Bool,
            Shape::Any => Shape::Any,
            Shape::List(inner) => Shape::List(inner.try_map(convert)?.into()),
            Shape::Set(inner) => Shape::Set(inner.try_map(convert)?.into()),
            Shape::Map(inner) => Shape::Map(inner.try_map(convert)?.into()),
            Shape::Tuple(parts) => Shape::Tuple(
                parts.iter().map(|part| part.try_map(convert)).collect::<Result<_, E>>()?,
            ),
            Shape::OneOf(parts) => Shape::OneOf(
                parts.iter().map(|part| part.try_map(convert)).collect::<Result<_, E>>()?,
            ),
            Shape::Block(block) => Shape::Block(convert(block)?),
        })
    }

    pub fn map<C>(&self, mut convert: impl FnMut(&B) -> C) -> Shape<C> {
        let Ok(shape) =
            self.try_map(&mut |block| Ok::<_, std::convert::Infallible>(convert(block)));
        shape
    }
}

impl<B> fmt::Display for Shape<B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Shape::String => "string",
            Shape::Number => "number",
            Shape::Integer => "integer",
            Shape::Bool => "bool",
            Shape::Any => "any",
            Shape::List(_) => "list",
            Shape::Set(_) => "set",
            Shape::Map(_) => "map",
            Shape::Tuple(_) => "tuple",
            Shape::OneOf(_) => "one_of",
            Shape::Block(_) => "block",
        })?;
        let parts: Vec<_> = self.parts().iter().map(Shape::to_string).collect();
        if parts.is_empty() { Ok(()) } else { write!(f, "({})", parts.join(", ")) }
    }
}
