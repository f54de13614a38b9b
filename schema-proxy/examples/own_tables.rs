//! A proxy for the tls provider, with one rule of its own: the case of a DNS name does not matter.
//!
//! ```text
//! cargo build -p schema-proxy --example own_tables
//! schema-proxy wrap --mirror plain --into wrapped --proxy tls=target/debug/examples/own_tables
//! ```

use schema_runtime::table::{Block, Kind, Provider, Resource, Type, optional};

static TLS: Provider = Provider::new("tls", "4.3.0", &[&REQUEST]);
static REQUEST: Resource = Resource::new("tls_cert_request", &FIELDS);
// The other fields are read from the provider itself.
static FIELDS: Block =
    Block::new(&[optional("dns_names", Type::List(&Type::String)).insensitive(&[Kind::Case])]);

fn main() {
    #[cfg(unix)]
    schema_proxy::serve(&TLS)
}
