//! Where in the language a word stands: under which heading and rule, and about which field.

use schema_overlay::folder::Folder;
use schema_overlay::rules::suits::Slot;

use super::grammar::{Forms, Name};
use super::outline::{Outline, Role, WordId};
use super::reach::{Reach, Releases};

/// Twice the segments of the longest path.
const MOST_LEVELS: usize = 126;

pub(super) struct Spot<'t> {
    pub(super) folder: &'t Folder,
    pub(super) heading: Option<&'t str>,
    /// The key in the section.
    pub(super) rule: Option<&'t str>,
    /// The innermost key of the language within that rule.
    pub(super) option: Option<&'t str>,
    /// The segments of the path that is being spoken of.
    pub(super) field: Vec<&'t str>,
    /// Of a value, or of the table that a key is in.
    pub(super) forms: Forms,
}

/// What a word is.
pub(super) enum Sense {
    /// A key or a value of the language, with its description.
    Term(Option<&'static str>),
    Name(Name),
    Unknown,
}

impl<'t> Spot<'t> {
    /// The spot of a word, unless it is nested deeper than any rule.
    pub(super) fn of(folder: &'t Folder, outline: &Outline<'t>, id: WordId) -> Option<Self> {
        let around: Vec<_> = outline.outwards(id).skip(1).collect();
        if around.len() > MOST_LEVELS {
            return None;
        }
        let mut spot = Spot {
            folder,
            heading: None,
            rule: None,
            option: None,
            field: Vec::new(),
            forms: Forms::of_file(),
        };
        for outer in around.into_iter().rev() {
            match outline.word(outer).role {
                Role::Item => spot.forms = spot.forms.of_item(),
                _ => spot.enter_key(outline, outer),
            }
        }
        if outline.word(id).role == Role::Key {
            spot.enter_last_item();
        }
        Some(spot)
    }

    pub(super) fn reach(&self) -> Reach<'t> {
        let is_about_state = self.rule == Some("upgrades")
            || self.rule == Some("examples") && self.option == Some("state");
        let releases = if is_about_state { Releases::AlsoOlder } else { Releases::Current };
        Reach::new(self.folder, self.heading.unwrap_or_default(), releases)
    }

    pub(super) fn slot(&self) -> Slot<'t> {
        Slot { rule: self.rule.unwrap_or_default(), option: self.option }
    }

    pub(super) fn sense(&self, role: Role, text: &'t str) -> Sense {
        if role == Role::Value {
            let term = self.forms.words().into_iter().find(|word| word.spelling == text);
            let name = self.forms.name.map_or(Sense::Unknown, Sense::Name);
            return term.map_or(name, |term| Sense::Term(term.description));
        }
        match (self.forms.of_key(text), self.forms.name_of_other_key()) {
            // A key that names a field is more path, even if the language has it too.
            (Some(_), Some(name)) if self.reach().has_field(&self.path(name, text).join(".")) => {
                Sense::Name(name)
            }
            (Some(forms), _) => Sense::Term(forms.description()),
            (None, name) => name.map_or(Sense::Unknown, Sense::Name),
        }
    }

    /// The segments from the resource on, where `text` is a path or a member.
    pub(super) fn path(&self, name: Name, text: &'t str) -> Vec<&'t str> {
        let start = if name == Name::Member { self.field.as_slice() } else { &[] };
        start.iter().copied().chain(text.trim_start_matches('!').split('.')).collect()
    }

    fn enter_key(&mut self, outline: &Outline<'t>, key: WordId) {
        self.enter_last_item();
        let text = outline.text(key);
        match self.sense(Role::Key, text) {
            Sense::Term(_) => {
                self.take_field_from_siblings(outline, key);
                if self.rule.is_some() {
                    self.option = Some(text);
                } else if self.heading.is_some() {
                    self.rule = Some(text);
                }
                self.forms = self.forms.of_key(text).unwrap_or_default();
                return;
            }
            Sense::Name(Name::Resource) => self.heading = Some(text),
            Sense::Name(name @ (Name::Path | Name::Member)) => self.field = self.path(name, text),
            Sense::Name(_) | Sense::Unknown => {}
        }
        self.forms = self.forms.of_other_key();
    }

    /// A heading goes on from the last table of an array without saying so.
    fn enter_last_item(&mut self) {
        if self.forms.is_array_only() {
            self.forms = self.forms.of_item();
        }
    }

    /// In `{ path = "a", to = 1 }`, `to` speaks of `a`.
    fn take_field_from_siblings(&mut self, outline: &Outline<'t>, key: WordId) {
        let is_path = |other: &WordId| {
            self.forms
                .of_key(outline.text(*other))
                .is_some_and(|forms| forms.name == Some(Name::Path))
        };
        let path = outline
            .siblings(key)
            .into_iter()
            .filter(is_path)
            .find_map(|other| outline.value_of(other));
        if let Some(path) = path.filter(|_| self.field.is_empty()) {
            self.field = self.path(Name::Path, path);
        }
    }
}
