//! What the word at the cursor stands for, for hover and go-to.

use std::ops::Range;

use schema_overlay::folder::Folder;
use schema_overlay::source::{Source, Span};

use super::grammar::Name;
use super::outline::{Outline, Role, WordId};
use super::reach::{Reach, Releases};
use super::spot::{Sense, Spot};

/// In `resources.NAME.RULE`, how many words lie around the last.
const RULE_DEPTH: usize = 2;

pub(super) struct Subject<'t> {
    pub(super) what: What,
    /// The bytes that say it.
    pub(super) bytes: Range<usize>,
    pub(super) reach: Reach<'t>,
    /// The field that it names, or else the one that its rule is about.
    pub(super) path: Option<String>,
    pub(super) has_wildcard: bool,
    pub(super) rule: Option<WrittenRule<'t>>,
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
pub(super) struct WrittenRule<'t> {
    source: &'t Source,
    /// With all the paths under its key.
    whole: Range<usize>,
    /// The one entry or item that has the word.
    part: Range<usize>,
}

impl WrittenRule<'_> {
    /// Whether a rule on a resource is stated here.
    pub(super) fn states(&self, span: &Span) -> bool {
        self.overlaps(&self.whole, span)
    }

    /// Whether a rule on a field is stated here.
    pub(super) fn states_for_field(&self, span: &Span) -> bool {
        self.overlaps(&self.part, span)
    }

    fn overlaps(&self, bytes: &Range<usize>, span: &Span) -> bool {
        span.source.path == self.source.path
            && span.range.start < bytes.end
            && bytes.start < span.range.end
    }
}

pub(super) fn at<'t>(folder: &'t Folder, source: &'t Source, cursor: usize) -> Option<Subject<'t>> {
    let outline = Outline::of(&source.text);
    let id = whole_wildcard(folder, &outline, outline.touching(cursor..cursor).next_back()?);
    let word = outline.word(id);
    let text = outline.text(id);
    let spot = Spot::of(folder, &outline, id)?;
    let mut bytes = word.content.clone();
    let mut heading = spot.heading;
    let mut segments = spot.field.clone();
    let mut reach = spot.reach();
    let what = match spot.sense(word.role, text) {
        Sense::Term(description) => What::Term(description),
        Sense::Name(name @ (Name::Resource | Name::FormerResource)) => {
            let releases =
                if name == Name::Resource { Releases::Current } else { Releases::AlsoOlder };
            reach = Reach::new(folder, text, releases);
            heading = Some(text);
            What::Resource
        }
        Sense::Name(name @ (Name::Path | Name::Member)) => {
            let is_at_cursor = word.whole.start <= cursor;
            let meant = if is_at_cursor {
                up_to_segment_at(text, cursor.saturating_sub(bytes.start))
            } else {
                text
            };
            bytes.end = bytes.start + meant.len();
            segments = spot.path(name, meant);
            What::Field
        }
        Sense::Name(_) | Sense::Unknown => What::Other,
    };
    let path = (!segments.is_empty()).then(|| segments.join("."));
    let has_wildcard = heading.into_iter().chain(path.as_deref()).any(|text| text.contains('*'));
    let rule = heading.and_then(|_| written(folder, &outline, source, id));
    Some(Subject { what, bytes, reach, path, has_wildcard, rule })
}

/// Each segment of an exact path is a field. A wildcard means something only as a whole.
fn up_to_segment_at(path: &str, offset: usize) -> &str {
    let end = path.match_indices('.').map(|(at, _)| at).find(|at| *at >= offset);
    &path[..end.filter(|_| !path.contains('*')).unwrap_or(path.len())]
}

/// The same for a path that is written as a dotted key: gives its last part if one from here on has
/// a wildcard.
fn whole_wildcard(folder: &Folder, outline: &Outline<'_>, id: WordId) -> WordId {
    let parts = std::iter::successors(Some(id), |part| outline.next_part(*part));
    let parts: Vec<_> = parts.take_while(|part| is_path_key(folder, outline, *part)).collect();
    let has_wildcard = parts.iter().any(|part| outline.text(*part).contains('*'));
    parts.last().copied().filter(|_| has_wildcard).unwrap_or(id)
}

fn is_path_key(folder: &Folder, outline: &Outline<'_>, id: WordId) -> bool {
    let sense =
        || Spot::of(folder, outline, id).map(|spot| spot.sense(Role::Key, outline.text(id)));
    outline.word(id).role == Role::Key
        && matches!(sense(), Some(Sense::Name(Name::Path | Name::Member)))
}

fn written<'t>(
    folder: &Folder,
    outline: &Outline<'t>,
    source: &'t Source,
    id: WordId,
) -> Option<WrittenRule<'t>> {
    let mut inwards: Vec<_> = outline.outwards(id).collect();
    inwards.reverse();
    let (key, inner) = inwards.get(RULE_DEPTH..)?.split_first()?;
    // A path may go on through tables, which hold other rules too.
    let end_of_path = inner.iter().take_while(|word| is_path_key(folder, outline, **word)).last();
    let part = end_of_path.or(inner.first()).unwrap_or(key);
    Some(WrittenRule { source, whole: outline.extent(*key), part: outline.extent(*part) })
}
