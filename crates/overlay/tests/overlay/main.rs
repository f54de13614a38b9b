//! What the commands do not show of this crate.

mod globs;
mod resolved;
mod vocabulary;
