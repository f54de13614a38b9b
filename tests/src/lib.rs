//! Tables with every rule and the most awkward names, compiled with warnings denied, for the tests that cross crates.

#![deny(warnings)]

mod hooks;

include!(concat!(env!("OUT_DIR"), "/tables/mod.rs"));
