//! Overlay files as TOML with places, and the values that several rules share.

mod broken;
pub(crate) mod header;
pub(crate) mod literals;
pub(crate) mod node;
pub(crate) mod pruning;
pub(crate) mod reader;
pub(crate) mod tokens;
