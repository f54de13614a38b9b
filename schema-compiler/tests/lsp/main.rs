//! `lsp`, driven as an editor drives it.

#![cfg(feature = "lsp")]

mod completion;
mod diagnostics;
mod editor;
mod goto;
mod hover;
mod neovim;
mod protocol;
#[allow(dead_code)]
#[path = "../cli/schemas.rs"]
mod schemas;
#[allow(dead_code)]
#[path = "../cli/support.rs"]
mod support;
mod typing;
