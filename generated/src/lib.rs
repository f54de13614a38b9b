//! The tables for the shipped overlays, each provider's behind a feature of its name.
//!
//! A provider's module has `PROVIDER`, and a module with `RESOURCE` for each of its resource types.
//!
//! ```
//! # #[cfg(feature = "keycloak")] {
//! let roles = &schema_generated::keycloak::group_roles::RESOURCE;
//! assert_eq!(roles.name(), "keycloak_group_roles");
//! # }
//! ```

mod hooks;

// `schema-compiler build` writes every file here but this one and `hooks.rs`.
include!("mod.rs");
