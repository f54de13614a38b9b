//! Why a plugin cannot be started or served.

use std::error::Error;
use std::path::PathBuf;

use crate::wire::Fault;

/// Why there is no plugin to talk to. No message quotes what a program has printed, which may be
/// anything.
#[derive(Debug, thiserror::Error)]
pub enum StartError {
    #[error("cannot {action}: {cause}")]
    System { action: String, cause: Box<dyn Error + Send + Sync> },
    #[error("{program} {fault}")]
    Handshake { program: String, fault: HandshakeFault },
    #[error("this program is a plugin, for Terraform or OpenTofu to start in place of `{0}`")]
    NoEngine(String),
    #[error("there is no provider in {} that is called `{name}`", .package.display())]
    NoProvider { package: PathBuf, name: String },
    #[error("terminated before the provider answered the handshake")]
    Terminated,
    #[error("the provider refuses a configuration that it took before")]
    RefusesConfiguration,
    #[error(transparent)]
    Call(#[from] Fault),
}

/// What a program has done in place of its handshake.
#[derive(Debug, thiserror::Error)]
pub enum HandshakeFault {
    #[error("did not answer the handshake within {0} s")]
    Silent(u64),
    #[error("ended ({0}) before it answered the handshake")]
    Ended(String),
    #[error("closed its output before it answered the handshake")]
    ClosedOutput,
    #[error("answered with something other than a gRPC plugin's handshake")]
    Garbled,
    #[error("listens outside the private folder that it was given")]
    Exposed,
    #[error("speaks neither plugin protocol 5 nor 6")]
    UnknownProtocol,
    #[error("did not start by printing a port")]
    NoPort,
}

/// Makes the error for an `action` that the system has refused, such as `start /bin/sh`.
pub fn cannot<E: Into<Box<dyn Error + Send + Sync>>>(
    action: impl Into<String>,
) -> impl FnOnce(E) -> StartError {
    move |cause| StartError::System { action: action.into(), cause: cause.into() }
}
