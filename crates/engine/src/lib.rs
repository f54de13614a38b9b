//! What each engine writes and sends: its plans, live schemas, names and values. Each has one
//! reader here.
//!
//! This crate is shared by this project's own programs, and is not a stable interface.

#![allow(missing_docs)]

mod error;
pub mod json;
#[cfg(feature = "wire")]
pub mod message;
pub mod plan;
pub mod pulumi;
pub mod terraform;
mod version;

pub use error::ReadError;
use serde::{Deserialize, Serialize};
pub use version::{NoVersion, Version};

/// The most bytes in a schema, state or plan. The largest real schemas have about a third of it.
pub const LARGEST_DOCUMENT: u64 = 256 << 20;

/// The engine whose conventions a document follows. OpenTofu follows Terraform's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Engine {
    Terraform,
    Pulumi,
}
