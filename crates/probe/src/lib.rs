//! Learns what a Terraform provider's schema leaves out, from its answers to validate and plan
//! calls, and from what it asks of a stub when it applies. Unix only.
//!
//! It is the work behind `schema-compiler probe`, and is not a stable interface.

#![cfg(unix)]

mod encode;
mod error;
mod interview;
mod naps;
mod panic;
mod prober;
mod process;
mod sandbox;
mod service;
mod settings;
mod study;

#[doc(hidden)]
pub use error::{NoNamespace, ProbeError};
#[doc(hidden)]
pub use interview::Interview;
#[doc(hidden)]
pub use prober::{Network, Prober};
#[doc(hidden)]
pub use sandbox::jail::confine_if_asked;
#[doc(hidden)]
pub use sandbox::namespace::leave_network;
#[doc(hidden)]
pub use schema_plugin::package::split_program_name;
#[doc(hidden)]
pub use service::{Models, NoModels};
#[doc(hidden)]
pub use settings::BadSetting;
#[doc(hidden)]
pub use study::upgrade::UpgradeFindings;
#[doc(hidden)]
pub use study::{Findings, ObjectFindings, Reach};
