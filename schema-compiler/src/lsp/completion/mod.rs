//! What may be typed at the cursor, as edits.

mod fields;
mod offers;

use std::ops::Range;

use lsp_types::{CompletionItem, CompletionItemTextEdit, CompletionList, Documentation, TextEdit};
use offers::{Notation, Offer};
use schema_overlay::folder::Folder;
use schema_overlay::source::Source;

use super::grammar::Name;
use super::outline::{Outline, Quotes, Role, Word};
use super::positions;
use super::rewrite::{Rewrite, rewrite};
use super::spot::Spot;

/// More than the largest provider has resources.
const MOST_OFFERS: usize = 2000;
/// Of a longer list. The editor asks again as the user types on.
const MOST_NARROWED_OFFERS: usize = 200;

/// Stands at the cursor while the text is scanned, so that there is a word even where nothing is
/// typed yet.
const PLACEHOLDER: &str = "_";

const QUOTES: [char; 2] = ['"', '\''];

/// The word at the cursor.
struct Gap<'s> {
    source: &'s Source,
    word: Word,
    /// The bytes that an offer replaces: in a path, one segment.
    part: Range<usize>,
    lacks_closing_quote: bool,
}

pub(super) fn complete(folder: &Folder, source: &Source, cursor: usize) -> Option<CompletionList> {
    let text = [&source.text[..cursor], PLACEHOLDER, &source.text[cursor..]].concat();
    let outline = Outline::of(&text);
    let id =
        outline.touching(cursor..cursor).find(|id| outline.word(*id).content.contains(&cursor))?;
    let spot = Spot::of(folder, &outline, id)?;
    let word = outline.word(id);
    if is_beside_a_string(&text, word) {
        return None;
    }
    let name =
        if word.role == Role::Key { spot.forms.name_of_other_key() } else { spot.forms.name };

    let typed = &text[word.content.start..cursor];
    let mut offers = match word.role {
        Role::Key => offers::keys(&spot, &outline, id, &source.path),
        _ => offers::words(&spot),
    };
    offers.extend(name.map(|name| offers::names(&spot, name, typed)).unwrap_or_default());

    let gap = Gap::new(source, word, cursor, matches!(name, Some(Name::Path | Name::Member)));
    let is_incomplete = offers.len() > MOST_OFFERS;
    if is_incomplete {
        narrow(&mut offers, &source.text[gap.part.start..cursor]);
    }
    offers.sort_by(|a, b| a.label.cmp(&b.label));
    offers.dedup_by(|a, b| a.label == b.label);
    let items = offers.into_iter().filter_map(|offer| gap.item(offer)).collect();
    Some(CompletionList { is_incomplete, items, ..CompletionList::default() })
}

/// An offer there would be joined to the string, or take its place.
fn is_beside_a_string(text: &str, word: &Word) -> bool {
    let before = &text[..word.whole.start];
    let own = &text[word.whole.clone()];
    word.quotes == Quotes::None && (before.ends_with(QUOTES) || own.contains(QUOTES))
}

/// Keeps those that hold what is typed, and first those that start with it.
fn narrow(offers: &mut Vec<Offer>, typed: &str) {
    offers.retain(|offer| offer.label.contains(typed));
    offers.sort_unstable_by(|a, b| {
        (!a.label.starts_with(typed), &a.label).cmp(&(!b.label.starts_with(typed), &b.label))
    });
    offers.truncate(MOST_NARROWED_OFFERS);
}

impl<'s> Gap<'s> {
    /// `scanned` still has the placeholder in it.
    fn new(source: &'s Source, scanned: &Word, cursor: usize, is_path: bool) -> Self {
        let shortened = |range: &Range<usize>| range.start..range.end - PLACEHOLDER.len();
        let word = Word {
            whole: shortened(&scanned.whole),
            content: shortened(&scanned.content),
            ..scanned.clone()
        };
        let before = &source.text[word.content.start..cursor];
        let after = &source.text[cursor..word.content.end];
        let kept = before.rfind(['.', '!']).filter(|_| is_path).map_or(0, |at| at + 1);
        // Such a string runs on to the end of its line, or to the quote that opens the next one.
        let lacks_closing_quote = word.quotes != Quotes::None
            && (word.content.end == word.whole.end || after.contains([',', '=', '#']));
        let ends_part =
            |each: char| is_path && each == '.' || lacks_closing_quote && " ,]}=#".contains(each);
        let part = word.content.start + kept..cursor + after.find(ends_part).unwrap_or(after.len());
        Gap { source, word, part, lacks_closing_quote }
    }

    fn item(&self, offer: Offer) -> Option<CompletionItem> {
        let Rewrite { bytes, mut text } = match (offer.notation, self.word.quotes) {
            (Notation::Bare, Quotes::None) => {
                Rewrite { bytes: self.word.whole.clone(), text: offer.label.clone() }
            }
            (Notation::Bare, _) => return None,
            _ => rewrite(&self.source.text, &self.word, &self.part, &offer.label)?,
        };
        if self.lacks_closing_quote && offer.notation == Notation::Text {
            text += &self.source.text[self.word.whole.start..self.word.content.start];
        }
        // The editor holds this against all that is typed from the start of the edit.
        let filter_text = (bytes.start < self.part.start)
            .then(|| [&self.source.text[bytes.start..self.part.start], &offer.label].concat());
        let edit = TextEdit { range: positions::range(self.source, &bytes), new_text: text };
        Some(CompletionItem {
            label: offer.label,
            kind: Some(offer.kind),
            detail: offer.detail,
            documentation: offer.description.map(Documentation::String),
            filter_text,
            text_edit: Some(CompletionItemTextEdit::TextEdit(edit)),
            ..CompletionItem::default()
        })
    }
}
