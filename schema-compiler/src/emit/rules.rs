//! Each rule as the expression that builds it. A variant with no members is printed by its own name.

use std::fmt::Debug;

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use schema_runtime::table::{Condition, Constraint, Guard, Hook, Kind, Naming, Step, Type};

use super::tokens::{number, pairs, slice, text, texts};

pub(super) fn variant(value: &impl Debug) -> Ident {
    format_ident!("{}", format!("{value:?}"))
}

pub(super) fn hook<F: Copy>(hook: &Hook<'_, F>) -> TokenStream {
    let function: syn::Path = syn::parse_str(hook.path()).expect("the overlay reader takes only paths");
    let path = text(hook.path());
    quote!(Hook::linked(#path, #function))
}

/// `Enum::Variant(arguments)`.
macro_rules! call {
    ($($path:ident)::+ ($($argument:expr),*)) => {{
        let arguments = [$(quote::ToTokens::into_token_stream($argument)),*];
        quote!($($path)::+(#(#arguments),*))
    }};
}

macro_rules! plain {
    ($owner:ident, $value:expr) => {{
        let name = variant($value);
        quote!($owner::#name)
    }};
}

/// `block` gives the static that holds a block.
pub(super) fn ty(given: &Type<'_>, block: &impl Fn(&schema_runtime::table::Block<'_>) -> Ident) -> TokenStream {
    let reference = |inner: TokenStream| quote!(&#inner);
    match given {
        Type::List(inner) => call!(Type::List(reference(ty(inner, block)))),
        Type::Set(inner) => call!(Type::Set(reference(ty(inner, block)))),
        Type::Map(inner) => call!(Type::Map(reference(ty(inner, block)))),
        Type::Tuple(parts) => call!(Type::Tuple(slice(parts.iter().map(|part| ty(part, block))))),
        Type::OneOf(parts) => call!(Type::OneOf(slice(parts.iter().map(|part| ty(part, block))))),
        Type::Block(inner) => call!(Type::Block(reference(quote::ToTokens::into_token_stream(block(inner))))),
        Type::Recursive(name) => call!(Type::Recursive(text(name))),
        other => plain!(Type, other),
    }
}

pub(super) fn kind(kind: &Kind<'_>) -> TokenStream {
    match kind {
        Kind::Keys(keys) => call!(Kind::Keys(texts(keys))),
        Kind::Aliases(aliases) => call!(Kind::Aliases(pairs(aliases))),
        Kind::Ignore(pattern) => call!(Kind::Ignore(text(pattern))),
        Kind::Rust(function) => call!(Kind::Rust(hook(function))),
        other => plain!(Kind, other),
    }
}

pub(super) fn condition(condition: &Condition<'_>) -> TokenStream {
    match condition {
        Condition::Rust(function) => call!(Condition::Rust(hook(function))),
        other => plain!(Condition, other),
    }
}

pub(super) fn naming(option: &Naming<'_>) -> TokenStream {
    match *option {
        Naming::Prefix(value) => call!(Naming::Prefix(text(value))),
        Naming::Suffix(value) => call!(Naming::Suffix(text(value))),
        Naming::SuffixWhen(values) => call!(Naming::SuffixWhen(pairs(values))),
        Naming::Separator(value) => call!(Naming::Separator(text(value))),
        Naming::RandomLength(count) => call!(Naming::RandomLength(number(count))),
        Naming::RandomCharset(value) => call!(Naming::RandomCharset(text(value))),
        Naming::Charset(value) => call!(Naming::Charset(text(value))),
        Naming::MinLength(count) => call!(Naming::MinLength(number(count))),
        Naming::MaxLength(count) => call!(Naming::MaxLength(number(count))),
        Naming::ReservedPrefixes(values) => call!(Naming::ReservedPrefixes(texts(values))),
        Naming::Pattern(value) => call!(Naming::Pattern(text(value))),
        other => plain!(Naming, &other),
    }
}

pub(super) fn constraint(constraint: &Constraint<'_>) -> TokenStream {
    match *constraint {
        Constraint::Conflict(a, b) => call!(Constraint::Conflict(text(a), text(b))),
        Constraint::Requires(a, b) => call!(Constraint::Requires(text(a), text(b))),
        Constraint::ExactlyOneOf(group) => call!(Constraint::ExactlyOneOf(texts(group))),
        Constraint::AtLeastOneOf(group) => call!(Constraint::AtLeastOneOf(texts(group))),
        other => plain!(Constraint, &other),
    }
}

pub(super) fn guard(guard: &Guard<'_>) -> TokenStream {
    match *guard {
        Guard::SchemaVersionAtMost(version) => call!(Guard::SchemaVersionAtMost(number(version))),
        Guard::Missing(path) => call!(Guard::Missing(text(path))),
        Guard::Present(path) => call!(Guard::Present(text(path))),
        Guard::Matches(path, pattern) => call!(Guard::Matches(text(path), text(pattern))),
        other => plain!(Guard, &other),
    }
}

pub(super) fn step(step: &Step<'_>, block: &impl Fn(&schema_runtime::table::Block<'_>) -> Ident) -> TokenStream {
    match *step {
        Step::Rename(from, to) => call!(Step::Rename(text(from), text(to))),
        Step::Drop(path) => call!(Step::Drop(text(path))),
        Step::Fill(path, json) => call!(Step::Fill(text(path), text(json))),
        Step::EmptyToNull(path) => call!(Step::EmptyToNull(text(path))),
        Step::Convert(path, target) => call!(Step::Convert(text(path), ty(&target, block))),
        Step::MapValues(path, values) => call!(Step::MapValues(text(path), pairs(values))),
        Step::RecaseLike(path, like) => call!(Step::RecaseLike(text(path), text(like))),
        Step::RecaseValues(path, values) => call!(Step::RecaseValues(text(path), texts(values))),
        Step::RegexReplace(path, pattern, with) => call!(Step::RegexReplace(text(path), text(pattern), text(with))),
        Step::Template(path, template) => call!(Step::Template(text(path), text(template))),
        Step::Hashed(path, digest) => call!(Step::Hashed(text(path), plain!(Digest, &digest))),
        Step::HashedTrimmed(path, digest) => call!(Step::HashedTrimmed(text(path), plain!(Digest, &digest))),
        Step::Rust(function) => call!(Step::Rust(hook(&function))),
        other => plain!(Step, &other),
    }
}
