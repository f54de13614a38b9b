//! What one process has written of one resource type.

use std::sync::Mutex;

use schema_plugin::turns::Turns;
use schema_runtime::{Identity, Resource, Sameness};

use super::locked;

#[derive(Default)]
pub(super) struct Ledger {
    pub(super) turns: Turns,
    written: Mutex<Vec<Identity>>,
}

impl Ledger {
    pub(super) fn record(&self, identity: Identity) {
        locked(&self.written).push(identity);
    }

    /// Only certainty skips a delete.
    pub(super) fn has(&self, table: &Resource<'_>, identity: &Identity) -> bool {
        let written = locked(&self.written);
        written.iter().any(|other| table.sameness(other, identity) == Sameness::Same)
    }
}
