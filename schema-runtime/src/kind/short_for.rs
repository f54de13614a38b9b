//! `short_for`: a bare name, and the same behind a prefix such as an ARN's.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use regex_syntax::hir::literal::{ExtractKind, Extractor};

use crate::case::fold_case;
use crate::context::Context;
use crate::pattern;

/// A `{name}`. An escape comes first, since the braces of `\p{Greek}` are none.
static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\\[pPxuUb]\{[^}]*\}|\\.|\{([A-Za-z_]\w*)\}").expect("the pattern is valid")
});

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

/// Compares two texts that are not identical. The short one means what it does where its own
/// resource lives.
pub(super) fn same(
    pattern: &str,
    any_case: bool,
    a: (&str, Context<'_>),
    b: (&str, Context<'_>),
) -> Option<bool> {
    let ((short, context), (long, _)) = if a.0.len() <= b.0.len() { (a, b) } else { (b, a) };
    let Some(prefix) = long.strip_suffix(short).filter(|_| !short.is_empty()) else {
        return Some(false);
    };
    let pattern = with_names(pattern, |name| context.get(name)?.scalar_text())?;
    let flags = if any_case { "i" } else { "" };
    let is_prefix = pattern::cached(&format!("^(?{flags}:{pattern})$")).ok()?.is_match(prefix);
    let short_has_prefix = pattern::cached(&format!("^(?{flags}:{pattern})"))
        .ok()?
        .find(short)
        .is_some_and(|found| !found.is_empty());
    Some(is_prefix && !short_has_prefix)
}

/// The end of `text` that it has in common with each of its longer and shorter forms, so that it
/// can be hashed.
pub(super) fn shared_end<'t>(pattern: &str, any_case: bool, text: &'t str) -> &'t str {
    let ending = fixed_ending(pattern);
    let ending = if any_case { fold_case(&ending) } else { ending.to_string() };
    if ending.is_empty() {
        let last_character = text.floor_char_boundary(text.len().saturating_sub(1));
        return &text[last_character..];
    }
    // A short text is read as if it followed a prefix, since the ending may come again across that
    // seam.
    let prefixed = format!("{ending}{text}");
    let start = prefixed.rfind(&ending).unwrap_or(0);
    &text[start..]
}

/// The text with which every match of `pattern` ends, whatever its names stand for.
fn fixed_ending(pattern: &str) -> Rc<str> {
    thread_local!(static KNOWN: RefCell<HashMap<String, Rc<str>>> = RefCell::default());
    KNOWN.with_borrow_mut(|known| {
        if let Some(ending) = known.get(pattern) {
            return ending.clone();
        }
        let ending: Rc<str> = find_fixed_ending(pattern).unwrap_or_default().into();
        known.insert(pattern.to_owned(), ending.clone());
        ending
    })
}

fn find_fixed_ending(pattern: &str) -> Option<String> {
    let general = PLACEHOLDER.replace_all(pattern, |found: &Captures<'_>| match found.get(1) {
        Some(_) => "(?s:.*)".to_owned(),
        None => found[0].to_owned(),
    });
    let syntax = regex_syntax::parse(&general).ok()?;
    let endings = Extractor::new().kind(ExtractKind::Suffix).extract(&syntax);
    String::from_utf8(endings.longest_common_suffix()?.to_vec()).ok()
}
