//! The shipped overlays as text, so that a program can lay a user's rules over them on any machine.
//!
//! It is shared by this project's own programs, and is not a stable interface.

use std::sync::OnceLock;

/// A function that gives a packed file's text, which is unpacked only once it is asked for.
macro_rules! unpacked {
    ($path:literal) => {
        &|| -> &'static str {
            static TEXT: OnceLock<String> = OnceLock::new();
            TEXT.get_or_init(|| unpack(include_bytes!($path)))
        }
    };
}

/// A file's path below `overlays/`, and the function that gives its content.
#[doc(hidden)]
pub type File = (&'static str, &'static (dyn Fn() -> &'static str + Sync));

/// Every file, sorted.
#[doc(hidden)]
pub static FILES: &[File] = include!(concat!(env!("OUT_DIR"), "/files.rs"));

fn unpack(packed: &[u8]) -> String {
    let bytes =
        lz4_flex::block::decompress_size_prepended(packed).expect("the build has packed it");
    String::from_utf8(bytes).expect("the shipped files are text")
}
