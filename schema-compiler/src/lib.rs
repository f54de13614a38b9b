//! Checks TOML overlays against Terraform and Pulumi provider schemas, and compiles them into Rust
//! tables.
//!
//! Most users run the `schema-compiler` program. A provider written in Rust can compile its
//! overlays from `build.rs` instead, with `default-features = false`:
//!
//! ```no_run
//! schema_compiler::Build::new("overlays").run();
//! ```
//!
//! Its code then includes the tables, which need the crate `schema-runtime`:
//!
//! ```text
//! include!(concat!(env!("OUT_DIR"), "/tables/mod.rs"));
//! ```

// What only the commands need is spread over the modules that they share with build scripts.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

#[cfg(feature = "cli")]
mod audit;
mod build_script;
#[cfg(feature = "cli")]
mod cli;
mod emit;
#[cfg(feature = "cli")]
mod explain;
#[cfg(feature = "cli")]
mod import;
#[cfg(feature = "lsp")]
mod lsp;
#[cfg(feature = "cli")]
mod mappings;
#[cfg(feature = "cli")]
mod markdown;
mod output;
#[cfg(feature = "cli")]
mod pages;
#[cfg(all(feature = "cli", unix))]
mod probe;
#[cfg(feature = "cli")]
mod review;
#[cfg(feature = "cli")]
mod stack;
#[cfg(feature = "cli")]
mod suggest;

pub use build_script::{Build, Error};

#[cfg(feature = "cli")]
static SHIPPED: schema_overlay::shipped::Shipped =
    schema_overlay::shipped::Shipped(schema_shipped::FILES);

/// The form of overlay files.
#[cfg(feature = "cli")]
const JSON_SCHEMA: &str = include_str!("../overlay.schema.json");

/// For this project's own program and tests. Not a stable interface.
#[doc(hidden)]
pub mod internal {
    pub use crate::build_script::with_tables;
    #[cfg(feature = "cli")]
    pub use crate::cli::main;
}
