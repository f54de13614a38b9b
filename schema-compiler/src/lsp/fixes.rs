//! The edit that puts the nearest name in place of an unknown one.

use std::ops::Range;

use schema_overlay::diagnostic::{Code, Slip};
use schema_overlay::source::Span;

use super::outline::{Outline, WordId};
use super::rewrite::{Rewrite, rewrite};

/// A far key or kind would be another rule, and a name in a wildcard's place a narrower one.
pub(super) fn is_worth_offering(slip: &Slip, code: Code) -> bool {
    let is_providers_name = code == Code::UNKNOWN_FIELD || code == Code::UNKNOWN_RESOURCE;
    !slip.written.is_empty()
        && !slip.written.contains('*')
        && (slip.is_close() || is_providers_name)
}

/// A diagnostic may point at the end of a dotted key, or at the key of a value, so the words around
/// it count too.
pub(super) fn fix(span: &Span, slip: &Slip) -> Option<Rewrite> {
    let text = &span.source.text;
    let outline = Outline::of(text);
    let touched: Vec<_> = outline.touching(span.range.clone()).collect();
    let first = *touched.first()?;
    let mut nearby =
        touched.into_iter().chain(outline.outwards(first)).chain(outline.inside(first));
    nearby.find_map(|id| {
        rewrite(text, outline.word(id), &place_in(&outline, id, &slip.written)?, &slip.nearest)
    })
}

/// The whole word, or else the last segment of it that is `written`.
fn place_in(outline: &Outline<'_>, id: WordId, written: &str) -> Option<Range<usize>> {
    let text = outline.text(id);
    let start = outline.word(id).content.start;
    let is_segment = |at: &usize| {
        let before = &text[..*at];
        let after = &text[at + written.len()..];
        (before.is_empty() || before.ends_with(['.', '!']))
            && (after.is_empty() || after.starts_with('.'))
    };
    let at = text.rmatch_indices(written).map(|(at, _)| at).find(is_segment)?;
    Some(start + at..start + at + written.len())
}
