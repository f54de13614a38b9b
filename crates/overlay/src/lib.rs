//! Sources in, resolved facts and tables out: the front half of `schema-compiler`.
//!
//! It is shared by this project's own programs, and is not a stable interface.

mod check;
mod syntax;

#[doc(hidden)]
pub mod diagnostic;
#[doc(hidden)]
pub mod disk;
#[doc(hidden)]
pub mod folder;
#[doc(hidden)]
pub mod glob;
#[doc(hidden)]
pub mod headings;
#[doc(hidden)]
pub mod impact;
#[doc(hidden)]
pub mod json;
#[doc(hidden)]
pub mod layers;
#[doc(hidden)]
pub mod model;
#[doc(hidden)]
pub mod naming;
#[doc(hidden)]
pub mod probed;
#[doc(hidden)]
pub mod project;
#[doc(hidden)]
pub mod resolved;
#[doc(hidden)]
pub mod rules;
#[doc(hidden)]
pub mod shipped;
#[doc(hidden)]
pub mod source;
#[doc(hidden)]
pub mod spelling;
#[doc(hidden)]
pub mod upstream;
