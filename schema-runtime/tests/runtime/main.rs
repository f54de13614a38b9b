//! The runtime through its public interface, on hand-written tables. The `*_laws` modules are
//! property tests.

mod autoname;
mod autoname_laws;
mod constraints;
mod default_laws;
mod diff;
mod documents;
mod dynamic;
mod examples;
mod hooks;
mod identity;
mod identity_doubt;
mod identity_when;
mod kind_laws;
mod kinds;
mod one_way;
mod one_way_laws;
mod parser_laws;
mod plan_laws;
mod pulumi;
mod scope;
mod secrets;
mod stored_inputs;
mod support;
mod terraform;
mod text_kind_laws;
mod upgrade_laws;
mod upgrades;
