//! What the word at the cursor stands for, for hover and go-to.

use std::ops::Range;

use schema_overlay::folder::Folder;
use schema_overlay::source::{Source, Span};

use super::grammar::Name;
use super::outline::{Outline, WordId};
use super::reach::{Reach, Releases};
use super::spot::{Sense, Spot};

/// In `resources.NAME.RULE.PART`, how many words lie around each of the last two.
const RULE_DEPTH: usize = 2;
const PART_DEPTH: usize = 3;

pub(super) struct Subject<'t> {
    pub(super) what: What,
    /// The bytes that say it.
    pub(super) bytes: Range<usize>,
    pub(super) reach: Reach<'t>,
    /// The field that it names, or else the one that its rule is about.
    pub(super) path: Option<String>,
    pub(super) has_wildcard: bool,
    pub(super) rule: Option<Written<'t>>,
}

pub(super) enum What {
    /// A key or a value of the language, with its description.
    Term(Option<&'static str>),
    Resource,
    Field,
    /// Any other part of a rule.
    Other,
}

/// The rule that the word is part of.
pub(super) struct Written<'t> {
    source: &'t Source,
    /// With all the paths under its key.
    whole: Range<usize>,
    /// The one entry or item that has the word.
    part: Range<usize>,
}

impl Written<'_> {
    /// Whether a rule on a resource is stated here.
    pub(super) fn states(&self, span: &Span) -> bool {
        self.overlaps(&self.whole, span)
    }

    /// Whether a rule on a field is stated here.
    pub(super) fn states_for_field(&self, span: &Span) -> bool {
        self.overlaps(&self.part, span)
    }

    fn overlaps(&self, bytes: &Range<usize>, span: &Span) -> bool {
        span.source.path == self.source.path && span.range.start < bytes.end && bytes.start < span.range.end
    }
}

pub(super) fn at<'t>(folder: &'t Folder, source: &'t Source, cursor: usize) -> Option<Subject<'t>> {
    let outline = Outline::of(&source.text);
    let id = outline.touching(cursor..cursor).next_back()?;
    let (word, text, spot) = (outline.word(id), outline.text(id), Spot::of(folder, &outline, id)?);
    let (mut bytes, mut heading, mut segments) = (word.content.clone(), spot.heading, spot.field.clone());
    let mut reach = spot.reach();
    let what = match spot.sense(word.role, text) {
        Sense::Term(description) => What::Term(description),
        Sense::Name(name @ (Name::Resource | Name::FormerResource)) => {
            let releases = if name == Name::Resource { Releases::Current } else { Releases::AlsoOlder };
            (reach, heading) = (Reach::new(folder, text, releases), Some(text));
            What::Resource
        }
        Sense::Name(name @ (Name::Path | Name::Member)) => {
            let meant = up_to_segment_at(text, cursor.saturating_sub(bytes.start));
            (bytes.end, segments) = (bytes.start + meant.len(), spot.path(name, meant));
            What::Field
        }
        Sense::Name(_) | Sense::Unknown => What::Other,
    };
    let path = (!segments.is_empty()).then(|| segments.join("."));
    let has_wildcard = heading.into_iter().chain(path.as_deref()).any(|text| text.contains('*'));
    let rule = heading.and_then(|_| written(&outline, source, id));
    Some(Subject { what, bytes, reach, path, has_wildcard, rule })
}

/// Each segment of an exact path is a field. A wildcard means something only as a whole.
fn up_to_segment_at(path: &str, offset: usize) -> &str {
    let end = path.match_indices('.').map(|(at, _)| at).find(|at| *at >= offset);
    &path[..end.filter(|_| !path.contains('*')).unwrap_or(path.len())]
}

fn written<'t>(outline: &Outline<'t>, source: &'t Source, id: WordId) -> Option<Written<'t>> {
    let mut inwards: Vec<_> = outline.outwards(id).collect();
    inwards.reverse();
    let key = *inwards.get(RULE_DEPTH)?;
    let part = outline.extent(inwards.get(PART_DEPTH).copied().unwrap_or(key));
    Some(Written { source, whole: outline.extent(key), part })
}
