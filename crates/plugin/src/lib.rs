//! Terraform's plugin protocols 5 and 6, and Pulumi's: a provider's process, its messages and their
//! values. Unix only.
//!
//! It is shared by this project's own programs, and is not a stable interface.

#![cfg(unix)]

#[cfg(feature = "client")]
#[doc(hidden)]
pub mod child;
#[cfg(feature = "client")]
#[doc(hidden)]
pub mod codec;
#[cfg(feature = "client")]
#[doc(hidden)]
pub mod connection;
#[doc(hidden)]
pub mod error;
#[doc(hidden)]
pub mod folder;
#[doc(hidden)]
pub mod launch;
#[cfg(feature = "client")]
#[doc(hidden)]
pub mod package;
#[doc(hidden)]
pub mod pulumi;
#[cfg(all(feature = "client", feature = "tls"))]
#[doc(hidden)]
pub mod relay;
#[cfg(feature = "client")]
#[doc(hidden)]
pub mod supervised;
#[cfg(feature = "tls")]
#[doc(hidden)]
pub mod tls;
#[doc(hidden)]
pub mod unary;
#[cfg(feature = "client")]
#[doc(hidden)]
pub mod upstream;
#[doc(hidden)]
pub mod wire;

use std::sync::{Mutex, MutexGuard, PoisonError};

/// No lock is held while a value is half changed, so one that a panic has left is as good as any.
#[doc(hidden)]
pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
