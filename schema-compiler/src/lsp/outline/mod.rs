//! The keys and values of an overlay as a tree, however much of it is half typed.

mod scan;

use std::ops::Range;

use toml::de::DeTable;

pub(super) struct Outline<'t> {
    text: &'t str,
    /// In the order of the text, so that what lies in a word follows it without a gap.
    words: Vec<Word>,
    /// The bytes of each heading, and of each key with its value.
    statements: Vec<Range<usize>>,
}

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(super) struct WordId(usize);

#[derive(Clone, Debug)]
pub(super) struct Word {
    pub(super) parent: Option<WordId>,
    pub(super) role: Role,
    pub(super) quotes: Quotes,
    /// With its quotes.
    pub(super) whole: Range<usize>,
    pub(super) content: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Role {
    /// One part of a dotted key.
    Key,
    /// A place in an array. It has no text of its own.
    Item,
    Value,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Quotes {
    None,
    Double,
    Single,
}

impl<'t> Outline<'t> {
    pub(super) fn of(text: &'t str) -> Self {
        let (words, statements) = scan::scan(text);
        Outline { text, words, statements }
    }

    pub(super) fn word(&self, id: WordId) -> &Word {
        &self.words[id.0]
    }

    /// As it is written: no name needs an escape.
    pub(super) fn text(&self, id: WordId) -> &'t str {
        &self.text[self.word(id).content.clone()]
    }

    /// The keys and values that touch `range`.
    pub(super) fn touching(&self, range: Range<usize>) -> impl DoubleEndedIterator<Item = WordId> {
        (0..self.words.len()).map(WordId).filter(move |id| {
            let word = self.word(*id);
            word.role != Role::Item
                && word.whole.start <= range.end
                && range.start <= word.whole.end
        })
    }

    /// The word itself, and then each one that it lies in.
    pub(super) fn outwards(&self, id: WordId) -> impl Iterator<Item = WordId> {
        std::iter::successors(Some(id), |inner| self.word(*inner).parent)
    }

    /// All that lies in a word, at any depth.
    pub(super) fn inside(&self, id: WordId) -> impl Iterator<Item = WordId> {
        (id.0 + 1..self.words.len())
            .map(WordId)
            .take_while(move |later| self.word(*later).parent >= Some(id))
    }

    /// The bytes from a word to the last one in it.
    pub(super) fn extent(&self, id: WordId) -> Range<usize> {
        self.word(id).whole.start..self.word(self.inside(id).last().unwrap_or(id)).whole.end
    }

    /// The other keys that are written in the same table.
    pub(super) fn siblings(&self, id: WordId) -> Vec<WordId> {
        let parent = self.word(id).parent;
        let is_sibling = |other: &WordId| {
            self.word(*other).parent == parent && self.word(*other).role == Role::Key
        };
        (0..self.words.len()).map(WordId).filter(|other| *other != id).filter(is_sibling).collect()
    }

    /// The plain value of a key.
    pub(super) fn value_of(&self, key: WordId) -> Option<&'t str> {
        self.inside(key)
            .next()
            .filter(|first| self.word(*first).role == Role::Value)
            .map(|value| self.text(value))
    }

    /// Whether a key has its whole value, so that no other line may go on from it.
    pub(super) fn is_complete(&self, key: WordId) -> bool {
        self.inside(key).next().is_some_and(|first| self.word(first).role != Role::Key)
    }

    /// The part of a dotted key that follows this one.
    pub(super) fn next_part(&self, key: WordId) -> Option<WordId> {
        let next = self.inside(key).next().filter(|next| self.word(*next).role == Role::Key)?;
        (self.text[self.word(key).whole.end..self.word(next).whole.start].trim() == ".")
            .then_some(next)
    }

    /// The text with blanks for the statements that are not TOML yet, so that the others still
    /// count.
    pub(super) fn repaired(&self) -> String {
        let mut text = self.text.to_owned();
        if DeTable::parse(self.text).is_ok() {
            return text;
        }
        self.blank(&mut text, |statement| DeTable::parse(&self.text[statement.clone()]).is_err());
        // Each that is left is sound alone, but may repeat a key or a heading.
        let clashes: Vec<_> =
            DeTable::parse_recoverable(&text).1.iter().filter_map(|error| error.span()).collect();
        self.blank(&mut text, |statement| {
            clashes.iter().any(|clash| statement.contains(&clash.start))
        });
        text
    }

    /// A heading takes what is under it along.
    fn blank(&self, text: &mut String, is_broken: impl Fn(&Range<usize>) -> bool) {
        let mut is_under_broken_heading = false;
        for range in &self.statements {
            let statement = &self.text[range.clone()];
            let is_broken = is_broken(range);
            if statement.starts_with('[') {
                is_under_broken_heading = is_broken;
            }
            if is_broken || is_under_broken_heading {
                let blanks: String =
                    statement.bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }).collect();
                text.replace_range(range.clone(), &blanks);
            }
        }
    }
}
