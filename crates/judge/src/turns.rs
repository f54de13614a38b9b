//! Whose turn it is, among the calls about one guarded type.
//!
//! A create's identity may be known only from its result. So writes run beside writes and deletes
//! beside deletes, but never one beside the other: each delete either comes before a write, or sees
//! what it wrote.

use tokio::sync::watch;

/// What a call does to the service.
#[derive(Clone, Copy)]
pub enum Activity {
    Writing = 0,
    Deleting = 1,
}

/// How many calls of each activity are under way.
#[derive(Default)]
pub(crate) struct Turns(watch::Sender<[usize; 2]>);

/// A call's turn, which ends when this is dropped.
pub struct Turn<'l>(&'l Turns, Activity);

impl Turns {
    pub(crate) async fn wait_for(&self, activity: Activity) -> Turn<'_> {
        let own = activity as usize;
        let other = 1 - activity as usize;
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
