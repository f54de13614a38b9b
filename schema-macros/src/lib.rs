//! Derives that make plain structs views of the tables that `schema-compiler` emits.
//!
//! A struct that disagrees with its table does not compile. One that agrees gets
//! `schema_runtime::TypedResource`: conversion to and from runtime values, and typed prepare, diff,
//! identity and upgrade.
//!
//! ```
//! use schema_runtime::table::*;
//! use schema_runtime::{Occasion, Secret, Seed, TypedResource};
//!
//! # static USER: Resource = Resource::new("cloud_user", &Block::new(&[
//! #     optional("enabled", Type::Bool).default("true"),
//! #     required("password", Type::String).sensitive(),
//! #     required("userName", Type::String),
//! # ]));
//! #[derive(Debug, schema_macros::Resource)]
//! #[resource(table = USER)]
//! struct User {
//!     user_name: String,
//!     password: Secret<String>,
//!     enabled: Option<bool>,
//! }
//!
//! let user = User { user_name: "admin".into(), password: Secret::new("hunter2".into()), enabled: None };
//! let prepared = user.prepare("admin", Occasion::Create, &Seed::Random)?;
//! assert_eq!((prepared.inputs().enabled, prepared.raw_inputs().enabled), (Some(true), None));
//! # Ok::<(), schema_runtime::Error>(())
//! ```
//!
//! A field is found under its own name, or that name in camel case. `#[resource(rename = "name")]`,
//! or `#[block(rename = "name")]`, gives another. The crate that derives must depend on
//! `schema-runtime`.

mod enums;
mod expand;
mod input;

use input::{Input, Role};
use proc_macro::TokenStream;

/// Makes a struct a view of a resource, a data source or the settings: `#[resource(table = path::to::RESOURCE)]`.
#[proc_macro_derive(Resource, attributes(resource))]
pub fn derive_resource(item: TokenStream) -> TokenStream {
    derive(item, Role::Resource)
}

/// Makes a struct a view of a nested block: `#[block(table = path::to::RESOURCE, path =
/// "subject")]`.
#[proc_macro_derive(Block, attributes(block))]
pub fn derive_block(item: TokenStream) -> TokenStream {
    derive(item, Role::Block)
}

/// Makes an enum a view of a text, with `as_str`, `Display` and `FromStr`. A variant is its name in
/// snake case, unless it has `#[value(rename = "text")]`.
#[proc_macro_derive(Enum, attributes(value))]
pub fn derive_enum(item: TokenStream) -> TokenStream {
    syn::parse(item).and_then(enums::expand).unwrap_or_else(syn::Error::into_compile_error).into()
}

fn derive(item: TokenStream, role: Role) -> TokenStream {
    let input = syn::parse(item).and_then(|item| Input::read(item, role));
    input.map_or_else(syn::Error::into_compile_error, |input| expand::expand(&input)).into()
}
