//! The program as a user runs it, on temporary folders.

mod autoname;
mod build;
mod build_script;
mod commands;
mod conditions;
mod diagnostics;
mod docs;
mod examples;
mod faults;
mod files;
mod formats;
mod import;
mod laws;
mod limits;
mod misleading;
mod misplaced;
mod pages;
mod precedence;
mod pulumi;
mod schemas;
mod secret_laws;
mod secrets;
mod serve;
mod support;
mod terraform;
mod upgrades;
