//! The steps that a location is made of.

/// One step into a value.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Hop {
    /// To a field of a block.
    Field(String),
    /// To an entry of a map.
    Entry(String),
    /// To an element of a list.
    Index(usize),
}
