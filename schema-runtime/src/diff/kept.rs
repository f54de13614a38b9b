//! What an update must go on sending, because a rule says that it is the service's.

use crate::path::{Hop, Location};
use crate::value::{Map, Value};

#[derive(Clone)]
pub(super) struct Kept {
    /// Of a field, among the inputs.
    pub(super) location: Location,
    pub(super) part: Part,
    pub(super) is_secret: bool,
}

#[derive(Clone)]
pub(super) enum Part {
    /// The stored value, in place of the written one.
    Whole(Value),
    /// Stored entries, beside the written ones.
    Entries(Map),
    /// Stored elements, each with its position in the state, after the written ones.
    Elements(Vec<(usize, Value)>),
}

impl Kept {
    pub(super) fn put_in(&self, inputs: &mut Map) {
        let Some((Hop::Field(name), block)) = self.location.0.split_last() else { return };
        let Some(members) = Location(block.to_vec()).block_in_mut(inputs) else { return };
        let value = members.entry(name.clone()).or_default();
        match (&self.part, value.reveal_mut()) {
            (Part::Whole(stored), written) => *written = stored.reveal().clone(),
            (Part::Entries(added), Value::Map(written)) => written.extend(added.clone()),
            (Part::Entries(added), unset) => *unset = Value::Map(added.clone()),
            (Part::Elements(added), Value::List(written)) => written.extend(added.iter().map(|(_, item)| item.clone())),
            (Part::Elements(added), unset) => {
                *unset = Value::List(added.iter().map(|(_, item)| item.clone()).collect())
            }
        }
        if value.is_null() {
            members.remove(name);
        } else if self.is_secret {
            value.conceal();
        }
    }
}

// Its values may be secret with no mark of their own.
impl std::fmt::Debug for Kept {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Kept").finish_non_exhaustive()
    }
}
