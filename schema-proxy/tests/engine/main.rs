//! The proxy between real OpenTofu and real providers. `scripts/engine-tests` installs them and runs these tests.
#![cfg(unix)]

mod google;
mod keycloak;
mod local;
mod mock;
mod project;
mod protocol_six;
mod random;
#[path = "../support/mod.rs"]
mod support;
mod tls;
