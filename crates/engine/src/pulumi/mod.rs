//! Pulumi's names and values.

pub mod autonaming;
pub mod bridge;
#[cfg(feature = "wire")]
pub mod value;

/// The members of a provider's settings that are the engine's own, and say nothing of where the
/// provider works.
pub const ENGINE_SETTINGS: [&str; 3] = ["version", "pluginDownloadURL", "__internal"];
