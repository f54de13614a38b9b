//! Tables with every rule and the most awkward names, compiled with warnings denied, for the tests
//! that cross crates.

#![deny(warnings)]

mod hooks;

include!(concat!(env!("OUT_DIR"), "/tables/mod.rs"));

/// The tables of a provider that has none of the rules of its namesake.
pub mod unruled {
    include!(concat!(env!("OUT_DIR"), "/unruled/mod.rs"));
}
