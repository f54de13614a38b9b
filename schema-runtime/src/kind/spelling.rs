//! `ignore`, `trim`, `spaces`, `trailing_slash`, `trailing_dot` and `case`, in that order.

use std::borrow::Cow;

use super::Kind;
use crate::case::fold_case;
use crate::pattern;

type Edit = fn(&str) -> String;

pub(super) fn respell<'t>(kinds: &[Kind<'_>], text: &'t str) -> Cow<'t, str> {
    let mut text = Cow::Borrowed(text);
    for kind in kinds {
        if let Kind::Ignore(pattern) = kind
            && let Ok(regex) = pattern::cached(pattern)
        {
            text = regex.replace_all(&text, "").into_owned().into();
        }
    }
    let edits: [(Kind<'_>, Edit); 5] = [
        (Kind::Trim, |text| text.trim().to_owned()),
        (Kind::Spaces, |text| text.split_whitespace().collect()),
        (Kind::TrailingSlash, |text| without_one(text, '/').to_owned()),
        (Kind::TrailingDot, |text| without_one(text, '.').to_owned()),
        (Kind::Case, fold_case),
    ];
    edits.iter().filter(|(kind, _)| kinds.contains(kind)).fold(text, |text, (_, edit)| edit(&text).into())
}

/// A lone mark is the root, and a doubled one means something else.
fn without_one(text: &str, mark: char) -> &str {
    text.strip_suffix(mark).filter(|rest| !rest.is_empty() && !rest.ends_with(mark)).unwrap_or(text)
}
