//! The proxy and `wrap` as programs, with the test in the engine's place and a fake in the
//! provider's.
#![cfg(unix)]

mod faults;
mod fuzz;
mod relay;
mod rules;
mod session;
#[path = "../support/mod.rs"]
mod support;
mod wrap;
