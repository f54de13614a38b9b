//! An edit to one side of a resource, after which the other side's difference at one place is gone.

use std::fmt;

use crate::location::Location;
use crate::table::{Resource, Type};
use crate::value::{Map, Value};

/// What is to be done at one place, where a rule says that a difference is none.
#[derive(Clone, PartialEq)]
pub struct Edit {
    /// The place among the written values.
    pub written: Location,
    /// The same place among the stored values, where elements may have other positions.
    pub stored: Location,
    pub action: Action,
}

#[derive(Clone, PartialEq)]
pub enum Action {
    /// This stored value, which has no outputs, takes the place of the written one.
    KeepStored(Value, Keeping),
    /// The written value takes the place of the stored one, which says nothing or is its digest.
    SendWritten,
    /// What the service has added joins the written collection.
    KeepAdded { added: Added, is_secret: bool },
}

/// Why a stored value is kept. A later variant outweighs an earlier one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Keeping {
    /// The two are one value.
    Spelling,
    /// The stored value is what the service has made of the written one.
    ServicesDoing,
    /// The written value is another, and `ignore_change` holds it back.
    IgnoredChange,
}

/// The parts of a stored collection that the service has added, without their outputs.
#[derive(Clone, PartialEq)]
pub enum Added {
    Entries(Map),
    /// Each with its position in the stored list.
    Elements(Vec<(usize, Value)>),
}

impl Edit {
    /// Makes the edit among the `written` values, if it is one to those.
    pub fn keep_in(&self, written: &mut Map) {
        match &self.action {
            Action::KeepStored(value, _) => self.written.put(written, value.clone()),
            Action::KeepAdded { added, is_secret } => {
                let mut collection = self.written.copy_from(written);
                added.join(collection.reveal_mut());
                if *is_secret {
                    collection.conceal();
                }
                self.written.put(written, collection);
            }
            Action::SendWritten => {}
        }
    }

    /// Puts the `written` value of this place among the `stored` ones.
    pub fn give_way(&self, stored: &mut Map, written: &Map) {
        self.stored.put(stored, self.written.copy_from(written));
    }

    /// Copies the value of this place from the `written` values to `other` ones, which have their
    /// positions.
    pub fn copy(&self, written: &Map, other: &mut Map) {
        self.written.put(other, self.written.copy_from(written));
    }

    /// Whether it keeps a value that the program no longer has.
    pub fn holds_back(&self) -> bool {
        matches!(self.action, Action::KeepStored(_, Keeping::IgnoredChange))
    }

    pub fn is_addition(&self) -> bool {
        matches!(self.action, Action::KeepAdded { .. })
    }
}

/// Makes the edits the other way round: takes out of `stored` all that they excuse, and leaves what
/// was `written`.
pub fn restore_written(edits: &[Edit], stored: &mut Map, written: &Map) {
    for edit in edits.iter().filter(|edit| !edit.is_addition()) {
        edit.give_way(stored, written);
    }
    // These move elements, so they come last, and the inner ones before the outer.
    for edit in edits.iter().rev() {
        if let Action::KeepAdded { added, .. } = &edit.action
            && let Some(collection) = edit.stored.value_in_mut(stored)
        {
            added.leave(collection.reveal_mut());
        }
    }
}

impl Action {
    pub(crate) fn conceal(&mut self) {
        match self {
            Action::KeepStored(value, _) => value.conceal(),
            Action::KeepAdded { is_secret, .. } => *is_secret = true,
            Action::SendWritten => {}
        }
    }
}

impl Added {
    /// The positions of the elements in the stored list, in ascending order.
    pub fn positions(&self) -> Vec<usize> {
        match self {
            Added::Entries(_) => Vec::new(),
            Added::Elements(elements) => elements.iter().map(|(position, _)| *position).collect(),
        }
    }

    fn join(&self, collection: &mut Value) {
        match (self, collection) {
            (Added::Entries(added), Value::Map(entries)) => entries.extend(added.clone()),
            (Added::Entries(added), unset) => *unset = Value::Map(added.clone()),
            (Added::Elements(added), Value::List(items)) => {
                items.extend(added.iter().map(|(_, item)| item.clone()))
            }
            (Added::Elements(added), unset) => {
                *unset = Value::List(added.iter().map(|(_, item)| item.clone()).collect());
            }
        }
    }

    fn leave(&self, collection: &mut Value) {
        match (self, collection) {
            (Added::Entries(added), Value::Map(entries)) => {
                entries.retain(|key, _| !added.contains_key(key))
            }
            (Added::Elements(added), Value::List(items)) => {
                for (position, _) in added.iter().rev() {
                    if *position < items.len() {
                        items.remove(*position);
                    }
                }
            }
            _ => {}
        }
    }
}

impl<'a> Resource<'a> {
    /// A stored value as it can be sent: without its outputs, and without the members that are
    /// unset.
    pub(crate) fn inputs_of(&self, ty: Type<'a>, value: &Value) -> Value {
        let inputs = match (self.narrow(ty, value), value.reveal()) {
            (Type::Block(block), Value::Map(members)) => {
                let mut inputs = Map::new();
                for field in block.fields().iter().filter(|field| field.is_compared()) {
                    if let Some(member) = members.get(field.name).filter(|member| !member.is_null())
                    {
                        inputs.insert(field.name.to_owned(), self.inputs_of(field.ty, member));
                    }
                }
                Value::Map(inputs)
            }
            (ty, Value::List(items)) => {
                Value::List(items.iter().map(|item| self.inputs_of(ty.element(0), item)).collect())
            }
            (Type::Map(inner), Value::Map(entries)) => Value::Map(
                entries
                    .iter()
                    .map(|(key, entry)| (key.clone(), self.inputs_of(*inner, entry)))
                    .collect(),
            ),
            _ => return value.clone(),
        };
        if value.is_secret() { inputs.into_secret() } else { inputs }
    }
}

// Its values may be secret with no mark of their own.
impl fmt::Debug for Edit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Edit").finish_non_exhaustive()
    }
}
