//! Text becomes a token before it becomes source, so nothing from a schema or an overlay can become
//! code.

use proc_macro2::{Literal, TokenStream};

/// A string literal, raw where that spares a reviewer the escapes.
pub(super) fn text(content: &str) -> Literal {
    let is_plain =
        content.chars().all(|c| c == ' ' || c.is_ascii_graphic()) && !content.contains("\"#");
    let raw = if content.contains('"') {
        Some(format!("r#\"{content}\"#"))
    } else {
        content.contains('\\').then(|| format!("r\"{content}\""))
    };
    raw.filter(|_| is_plain)
        .and_then(|raw| raw.parse().ok())
        .unwrap_or_else(|| Literal::string(content))
}

/// One item, as `prettyplease` lays it out.
pub(super) fn item(tokens: TokenStream) -> String {
    prettyplease::unparse(&syn::parse2(tokens).expect("the emitter writes whole items"))
}
