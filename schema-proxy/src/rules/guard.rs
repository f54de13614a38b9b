//! What one process has written of one resource type.
//!
//! A create's identity may be known only from its result. So writes run beside writes and deletes beside deletes,
//! but never one beside the other: each delete either comes before a write, or sees what it wrote.

use std::sync::{Mutex, PoisonError};

use schema_runtime::{Identity, Resource, Sameness};
use tokio::sync::watch;

#[derive(Clone, Copy)]
pub(super) enum Activity {
    Writing = 0,
    Deleting = 1,
}

#[derive(Default)]
pub(super) struct Ledger {
    /// How many calls of each activity are under way.
    running: watch::Sender<[usize; 2]>,
    written: Mutex<Vec<Identity>>,
}

/// Ends the call's turn when it is dropped.
pub(super) struct Turn<'l>(&'l Ledger, Activity);

impl Ledger {
    pub(super) async fn wait_for_turn(&self, activity: Activity) -> Turn<'_> {
        let (own, other) = (activity as usize, 1 - activity as usize);
        let join = |running: &mut [usize; 2]| {
            running[own] += usize::from(running[other] == 0);
            running[other] == 0
        };
        let mut changes = self.running.subscribe();
        while !self.running.send_if_modified(join) {
            _ = changes.changed().await;
        }
        Turn(self, activity)
    }

    pub(super) fn record(&self, identity: Identity) {
        self.written.lock().unwrap_or_else(PoisonError::into_inner).push(identity);
    }

    /// Only certainty skips a delete.
    pub(super) fn has(&self, table: &Resource<'_>, identity: &Identity) -> bool {
        let written = self.written.lock().unwrap_or_else(PoisonError::into_inner);
        written.iter().any(|other| table.sameness(other, identity) == Sameness::Same)
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        self.0.running.send_modify(|running| running[self.1 as usize] -= 1);
    }
}
