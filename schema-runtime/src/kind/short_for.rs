//! `short_for`: a bare name, and the same behind a prefix such as an ARN's.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::context::Context;
use crate::pattern;

/// A `{name}`. An escape comes first, since the braces of `\p{Greek}` are none.
static PLACEHOLDER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\\[pPxuUb]\{[^}]*\}|\\.|\{([A-Za-z_]\w*)\}").expect("the pattern is valid"));

pub(super) fn names_in(pattern: &str) -> Vec<&str> {
    PLACEHOLDER.captures_iter(pattern).filter_map(|found| Some(found.get(1)?.as_str())).collect()
}

/// `pattern` with each `{name}` as plain text. `None` if one has no value.
pub fn with_names(pattern: &str, value_of: impl Fn(&str) -> Option<String>) -> Option<String> {
    let mut is_whole = true;
    let filled = PLACEHOLDER.replace_all(pattern, |found: &Captures<'_>| {
        let Some(name) = found.get(1) else { return found[0].to_owned() };
        let value = value_of(name.as_str());
        is_whole &= value.is_some();
        format!("(?:{})", regex::escape(&value.unwrap_or_default()))
    });
    is_whole.then(|| filled.into_owned())
}

/// Compares two texts that are not identical. The short one means what it does where its own resource lives.
pub(super) fn same(pattern: &str, any_case: bool, a: (&str, Context<'_>), b: (&str, Context<'_>)) -> Option<bool> {
    let ((short, context), (long, _)) = if a.0.len() <= b.0.len() { (a, b) } else { (b, a) };
    let Some(prefix) = long.strip_suffix(short).filter(|_| !short.is_empty()) else { return Some(false) };
    let pattern = with_names(pattern, |name| context.get(name)?.scalar_text())?;
    let flags = if any_case { "i" } else { "" };
    let is_prefix = pattern::cached(&format!("^(?{flags}:{pattern})$")).ok()?.is_match(prefix);
    let short_has_prefix =
        pattern::cached(&format!("^(?{flags}:{pattern})")).ok()?.find(short).is_some_and(|found| !found.is_empty());
    Some(is_prefix && !short_has_prefix)
}
