//! For the delete guard: what has been written of one resource type, and whose turn it is.
//!
//! A create's identity may be known only from its result. So writes run beside writes and deletes beside deletes,
//! but never one beside the other: each delete either comes before a write, or sees what it wrote.

use std::sync::Mutex;

use schema_runtime::{Identity, Resource, Sameness};
use tokio::sync::watch;

use crate::locked;

#[derive(Clone, Copy)]
pub enum Activity {
    Writing = 0,
    Deleting = 1,
}

/// How many calls of each activity are under way.
#[derive(Default)]
pub struct Turns(watch::Sender<[usize; 2]>);

/// Ends the call's turn when it is dropped.
pub struct Turn<'l>(&'l Turns, Activity);

impl Turns {
    pub async fn wait_for(&self, activity: Activity) -> Turn<'_> {
        let (own, other) = (activity as usize, 1 - activity as usize);
        let join = |running: &mut [usize; 2]| {
            running[own] += usize::from(running[other] == 0);
            running[other] == 0
        };
        let mut changes = self.0.subscribe();
        while !self.0.send_if_modified(join) {
            _ = changes.changed().await;
        }
        Turn(self, activity)
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        self.0.0.send_modify(|running| running[self.1 as usize] -= 1);
    }
}

/// What one process has written.
#[derive(Default)]
pub struct Ledger {
    pub turns: Turns,
    written: Mutex<Vec<Identity>>,
}

impl Ledger {
    pub fn record(&self, identity: Identity) {
        locked(&self.written).push(identity);
    }

    /// For the next run.
    pub fn clear(&self) {
        locked(&self.written).clear();
    }

    /// Only certainty skips a delete.
    pub fn has(&self, table: &Resource<'_>, identity: &Identity) -> bool {
        let written = locked(&self.written);
        written.iter().any(|other| table.sameness(other, identity) == Sameness::Same)
    }
}
