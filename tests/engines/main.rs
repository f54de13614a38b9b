//! The proxy between real engines and real providers. `scripts/engine-tests` installs them and runs
//! these tests.
#![cfg(unix)]

mod aws;
mod cures;
mod files;
mod google;
mod keycloak;
mod kubernetes;
mod local;
mod mock;
mod moto;
mod postgres;
#[cfg(target_os = "linux")]
mod probing;
mod project;
mod protocol_six;
mod pulumi;
mod random;
mod real_keycloak;
mod recollection;
mod run_commands;
mod run_guard;
mod run_layers;
mod run_moves;
mod run_processes;
mod run_providers;
mod served;
mod services;
mod stuck_keycloak;
#[path = "../../schema-proxy/tests/support/mod.rs"]
mod support;
mod tls;
