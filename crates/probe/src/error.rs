//! Why a provider cannot be probed.

use schema_engine::message::Malformed;
use schema_plugin::error::StartError;
use schema_plugin::wire::Fault;

/// Why the probe has stopped.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum ProbeError {
    #[error(transparent)]
    Start(#[from] StartError),
    #[error(transparent)]
    Call(#[from] Fault),
    #[error(transparent)]
    Malformed(#[from] Malformed),
    /// The provider has ended with this panic.
    #[error("{0}")]
    Panicked(String),
    #[error("the provider cannot give its schema: {0}")]
    NoSchema(String),
    #[error("it cannot be given a network of its own: {0}")]
    NoNetwork(#[from] NoNamespace),
    #[error("the provider has no `{0}`")]
    UnknownType(String),
    #[error("the provider cannot be configured as `[probe]` says: {0}")]
    NotConfigured(String),
}

/// Why there is no namespace.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum NoNamespace {
    #[error("only Linux has them")]
    NotLinux,
    #[error("{0}")]
    Refused(&'static str),
    #[error("{0}: {1}")]
    NoIds(&'static str, std::io::Error),
    #[error("its loopback stays down: {0}")]
    NoLoopback(&'static str),
}
