//! How a served provider, and its documentation, read a table.

use super::note::Note;
use super::resource::Resource;
use super::types::{Field, Presence, Type};

impl<'a> Resource<'a> {
    /// The notes on the field at `path`. The empty path is the type itself.
    pub fn notes_on(&self, path: &str) -> impl Iterator<Item = Note<'a>> {
        self.notes.iter().filter(move |(own, _)| *own == path).map(|(_, note)| *note)
    }

    /// The only values of the field at `path`, or none if it takes any.
    pub fn values_of(&self, path: &str) -> &'a [&'a str] {
        for note in self.notes_on(path) {
            if let Note::Values(values) = note {
                return values;
            }
        }
        &[]
    }

    /// See [`Note::AlwaysSet`].
    pub fn is_always_set(&self, path: &str) -> bool {
        self.notes_on(path).any(|note| note == Note::AlwaysSet)
    }

    /// The fields that a served object's ID is made of, unless its author says otherwise.
    #[doc(hidden)]
    pub fn id_keys(&self) -> &'a [&'a str] {
        match self.keys {
            [] if self.block.field("id").is_some() => &["id"],
            keys => keys,
        }
    }

    /// That ID as users are told it, if all its keys are plain fields.
    #[doc(hidden)]
    pub fn id_form(&self) -> Option<String> {
        let mut parts = Vec::new();
        for key in self.id_keys() {
            let ty = self.block.field(key)?.ty;
            if !matches!(ty, Type::String | Type::Number | Type::Integer | Type::Bool) {
                return None;
            }
            parts.push(key.to_uppercase());
        }
        (!parts.is_empty()).then(|| parts.join("/"))
    }

    /// Whether a default, a generated name or a setting stands in where the user writes none.
    #[doc(hidden)]
    pub fn supplies(&self, path: &str, field: &Field<'_>) -> bool {
        field.default.is_some() || field.naming.is_some() || self.settings.contains(&path)
    }

    /// Whether a served field is written `name { … }` under Terraform, unless it lies in an
    /// attribute. A block cannot be computed or secret as a whole.
    #[doc(hidden)]
    pub fn has_block_syntax(&self, path: &str, field: &Field<'a>) -> bool {
        let is_written_alone = matches!(field.presence, Presence::Required | Presence::Optional)
            && !self.supplies(path, field);
        let is_map = matches!(field.ty, Type::Map(_));
        self.block_of(field.ty).is_some() && is_written_alone && !field.is_secret() && !is_map
    }
}
