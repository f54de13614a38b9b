//! The kinds that edit a text, in their fixed order.

use std::borrow::Cow;

use super::Kind;
use crate::case::fold_case;
use crate::pattern;

/// The text after each of `kinds` that edits one. Those that would erase the meaning of a parser
/// among them do not.
pub(super) fn respell<'t>(kinds: &[Kind<'_>], text: &'t str) -> Cow<'t, str> {
    let mut text = Cow::Borrowed(text);
    for kind in kinds {
        if let Kind::Ignore(pattern) = kind
            && let Ok(regex) = pattern::cached(pattern)
        {
            text = regex.replace_all(&text, "").into_owned().into();
        }
    }
    if is_in_force(kinds, &Kind::Trim) {
        text = text.trim().to_owned().into();
    }
    if is_in_force(kinds, &Kind::Spaces) {
        text = text.split_whitespace().collect::<String>().into();
    }
    if is_in_force(kinds, &Kind::RepeatedSlash) {
        text = with_single_slashes(&text).into();
    }
    if is_in_force(kinds, &Kind::TrailingSlash) {
        text = without_one(&text, '/').to_owned().into();
    }
    if is_in_force(kinds, &Kind::TrailingDot) {
        text = without_one(&text, '.').to_owned().into();
    }
    for kind in kinds {
        if let Kind::CaseIn(pattern) = kind
            && is_in_force(kinds, kind)
        {
            text = with_groups_folded(&text, pattern).into();
        }
    }
    if is_in_force(kinds, &Kind::Case) {
        text = fold_case(&text).into();
    }
    text
}

/// Whether `kind` is among `kinds`, and no parser there rules it out.
pub(super) fn is_in_force(kinds: &[Kind<'_>], kind: &Kind<'_>) -> bool {
    kinds.contains(kind) && !kinds.iter().any(|parser| kind.erases_meaning_of(parser))
}

/// The text less one final mark. A lone mark is the root, and a doubled one means something else.
fn without_one(text: &str, mark: char) -> &str {
    text.strip_suffix(mark).filter(|rest| !rest.is_empty() && !rest.ends_with(mark)).unwrap_or(text)
}

fn with_single_slashes(text: &str) -> String {
    let mut single = String::with_capacity(text.len());
    for character in text.chars() {
        if character != '/' || !single.ends_with('/') {
            single.push(character);
        }
    }
    single
}

fn with_groups_folded(text: &str, pattern: &str) -> String {
    let Ok(regex) = pattern::cached(pattern) else { return text.to_owned() };
    let mut folded = String::with_capacity(text.len());
    let mut copied_up_to = 0;
    for found in regex.captures_iter(text) {
        let Some(group) = found.get(1) else { continue };
        folded += &text[copied_up_to..group.start()];
        folded += &fold_case(group.as_str());
        copied_up_to = group.end();
    }
    folded + &text[copied_up_to..]
}
