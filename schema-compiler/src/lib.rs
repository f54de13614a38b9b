//! Checks TOML overlays against Terraform and Pulumi provider schemas, and compiles them into Rust tables.

mod check;
#[cfg(feature = "cli")]
mod cli;
mod diagnostic;
mod emit;
mod glob;
mod model;
mod naming;
mod output;
mod overlay;
mod project;
mod source;
mod upstream;

/// For this project's own program and tests. Not a stable interface.
#[doc(hidden)]
pub mod internal {
    #[cfg(feature = "cli")]
    pub use crate::cli::main;
}
