//! An engine's plan, as operations that belong to no one engine.

#[cfg(feature = "plans")]
mod document;
#[cfg(feature = "plans")]
mod glance;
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

pub use model::{Before, Configuration, Lifecycle, Operation, Plan, Setting};
pub use names::Names;
#[cfg(feature = "plans")]
pub use {
    document::{mentions, read},
    glance::Glance,
    pulumi::{logs_a_delete, with_untouched},
    saved::SavedPlan,
    source::{Mentions, Proof, Source},
};
