//! The shipped overlays as text, so that a program can lay a user's rules over them on any machine.
//!
//! It is shared by this project's own programs, and is not a stable interface.

/// Each file's path below `overlays/`, and its content. Sorted.
#[doc(hidden)]
pub static FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/files.rs"));
