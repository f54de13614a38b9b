//! What one call of the author's has to show, which outlasts its panic and its time limit.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use schema_plugin::locked;
use schema_runtime::{Map, TypedResource};
use tokio::sync::watch;

use crate::failure::{Error, Remark};
use crate::logging;

pub(crate) struct Progress {
    /// What the struct was read from.
    pub(crate) base: Map,
    pub(crate) report: Mutex<Report>,
    pub(crate) deadline: Option<Instant>,
    stop: watch::Receiver<bool>,
    /// The call has asked when it is to end, and so may be about to end by itself.
    is_watching: AtomicBool,
}

#[derive(Default)]
pub(crate) struct Report {
    pub(crate) state: Option<Map>,
    pub(crate) id: Option<String>,
    pub(crate) error: Option<Error>,
    pub(crate) warnings: Vec<Remark>,
}

impl Progress {
    pub(crate) fn new(base: Map, deadline: Option<Instant>, stop: watch::Receiver<bool>) -> Self {
        Progress { base, report: Mutex::default(), deadline, stop, is_watching: false.into() }
    }

    /// An object that exists gets a record, whatever is wrong with its struct.
    pub(crate) fn save<T: TypedResource>(&self, object: &T) {
        locked(&self.report).state.get_or_insert_with(|| self.base.clone());
        let mut state = self.base.clone();
        let error = object.write_over(&mut state).err();
        if error.is_some() {
            state.extend(object.to_values().unwrap_or_default());
        }
        logging::hide_secrets_in(T::TABLE, &state);
        let mut report = locked(&self.report);
        report.state = Some(state);
        report.error =
            error.map(|error| format!("the result cannot be stored whole: {error}").into());
    }

    pub(crate) fn warn(&self, warning: Remark) {
        locked(&self.report).warnings.push(warning);
    }

    pub(crate) fn is_watching(&self) -> bool {
        self.is_watching.load(Ordering::Relaxed)
    }

    pub(crate) fn watch_deadline(&self) -> Option<Instant> {
        self.is_watching.store(true, Ordering::Relaxed);
        self.deadline
    }

    pub(crate) fn is_late(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    pub(crate) fn is_cancelled(&self) -> bool {
        self.watch_deadline();
        *self.stop.borrow() || self.is_late()
    }

    pub(crate) async fn cancelled(&self) {
        let mut stop = self.stop.clone();
        let stopped = stop.wait_for(|is_stopping| *is_stopping);
        match self.watch_deadline() {
            Some(deadline) => _ = tokio::time::timeout_at(deadline.into(), stopped).await,
            None => _ = stopped.await,
        }
    }
}
