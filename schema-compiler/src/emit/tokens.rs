//! Text becomes a token before it becomes source, so nothing from a schema or an overlay can become code.

use std::fmt::Write;

use proc_macro2::{Delimiter, Literal, TokenStream, TokenTree};
use quote::quote;

/// A string literal, raw where that spares a reviewer the escapes.
pub(super) fn text(content: &str) -> Literal {
    let is_plain = content.chars().all(|c| c == ' ' || c.is_ascii_graphic()) && !content.contains("\"#");
    let raw = match () {
        () if is_plain && content.contains('"') => format!("r#\"{content}\"#").parse().ok(),
        () if is_plain && content.contains('\\') => format!("r\"{content}\"").parse().ok(),
        () => None,
    };
    raw.unwrap_or_else(|| Literal::string(content))
}

pub(super) fn number(value: impl Into<u64>) -> Literal {
    Literal::u64_unsuffixed(value.into())
}

pub(super) fn slice<T: quote::ToTokens>(items: impl IntoIterator<Item = T>) -> TokenStream {
    let items = items.into_iter();
    quote!(&[#(#items),*])
}

pub(super) fn texts(items: &[&str]) -> TokenStream {
    slice(items.iter().map(|item| text(item)))
}

pub(super) fn pairs(items: &[(&str, &str)]) -> TokenStream {
    slice(items.iter().map(|(a, b)| (text(a), text(b))).map(|(a, b)| quote!((#a, #b))))
}

/// An expression of paths, calls and literals, on one line of any length: `prettyplease` would wrap a long row.
pub(super) fn line(expression: TokenStream) -> String {
    fn append(tokens: TokenStream, out: &mut String) {
        for token in tokens {
            match token {
                TokenTree::Group(group) => {
                    let (open, close) = if group.delimiter() == Delimiter::Bracket { ('[', ']') } else { ('(', ')') };
                    out.push(open);
                    append(group.stream(), out);
                    out.push(close);
                }
                TokenTree::Punct(comma) if comma.as_char() == ',' => out.push_str(", "),
                other => _ = write!(out, "{other}"),
            }
        }
    }
    let mut out = String::new();
    append(expression, &mut out);
    out
}

/// One item, as `prettyplease` lays it out.
pub(super) fn item(tokens: TokenStream) -> String {
    prettyplease::unparse(&syn::parse2(tokens).expect("the emitter writes whole items"))
}
