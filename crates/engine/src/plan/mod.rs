//! An engine's plan, as operations that belong to no one engine.

#[cfg(feature = "plans")]
mod document;
mod model;
mod names;
#[cfg(feature = "plans")]
mod pulumi;
#[cfg(feature = "plans")]
mod saved;
#[cfg(feature = "plans")]
mod source;
#[cfg(feature = "plans")]
mod terraform;

pub use model::{Before, Configuration, Operation, Plan, Setting};
pub use names::Names;
#[cfg(feature = "plans")]
pub use {
    document::{mentions, read},
    saved::SavedPlan,
    source::{Mentions, Proof, Source},
};
