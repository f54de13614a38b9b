//! What an author writes, and what each of those calls is given.

use std::sync::{Arc, Mutex};

use schema_plugin::locked;
use schema_runtime::{Map, TypedResource};
use tokio::sync::watch;

use crate::failure::{Error, Result};
use crate::id;
use crate::session::Settings;
use crate::structs::read_struct;

/// The calls to the service for one resource type.
///
/// Each gets known values, with generated names and defaults. What it gives back is written over
/// them, so a field that the struct lacks keeps its value. A panic is reported as an error is.
pub trait Lifecycle: TypedResource + Send + Sync + 'static {
    /// The provider's settings, or [`NoSettings`](crate::NoSettings).
    type Settings: Settings;

    /// The paths of outputs that no update changes, besides `id` and the identity's keys.
    ///
    /// A plan shows the others as unknown in each update, which replaces a resource that is built
    /// on one.
    const LASTING: &'static [&'static str] = &[];

    /// The paths of inputs that the struct lacks on purpose. A plan warns of any other that is set,
    /// since its value is recorded and never reaches the service.
    const STORED_ONLY: &'static [&'static str] = &[];

    /// Makes the object, and gives it with its outputs.
    ///
    /// It must fail where the object exists already, unless the type has `guard_deletes`. If it can
    /// fail after the object has come to be, call [`Context::save`] first.
    fn create(self, context: &Context<Self>) -> impl Future<Output = Result<Self>> + Send;

    /// Gives the object as the service has it now, or `None` if it is gone.
    fn read(self, context: &Context<Self>) -> impl Future<Output = Result<Option<Self>>> + Send;

    /// Changes the object from `old` to `self`, whose outputs are still the stored ones.
    fn update(
        self,
        old: Self,
        context: &Context<Self>,
    ) -> impl Future<Output = Result<Self>> + Send;

    /// Deletes the object. It should succeed where that is gone already.
    fn delete(self, context: &Context<Self>) -> impl Future<Output = Result<()>> + Send;

    /// Refuses inputs for a reason that the overlay cannot state. It runs in a plan if all are
    /// known, and again before a create or an update.
    fn validate(&self) -> Result<()> {
        Ok(())
    }

    /// What import takes: by default the identity's keys with `/` between them, or else the field
    /// `id`.
    fn id(&self) -> Result<String> {
        id::of(Self::TABLE, &self.to_values()?)
    }

    /// The reverse of [`Lifecycle::id`]: enough for [`Lifecycle::read`] to find the object, which
    /// must then set every input. By default the other required fields are empty.
    fn from_id(id: &str) -> Result<Self> {
        read_struct(&id::values(Self::TABLE, id)?)
    }
}

/// What a call of a [`Lifecycle`] can ask for and report.
pub struct Context<T: Lifecycle> {
    pub(crate) settings: Arc<T::Settings>,
    pub(crate) progress: Arc<Progress>,
    pub(crate) stop: watch::Receiver<bool>,
}

impl<T: Lifecycle> Context<T> {
    /// The provider's settings.
    pub fn settings(&self) -> &T::Settings {
        &self.settings
    }

    /// Says that the object now is as `state`. The engine records that if the create or update then
    /// fails. It has no effect in another call.
    pub fn save(&self, state: &T) {
        self.progress.save(state);
    }

    /// Shows the user a warning when the call ends.
    pub fn warn(&self, message: impl Into<String>) {
        locked(&self.progress.report).warnings.push(message.into());
    }

    /// Whether the user has asked the engine to stop. No call is ever cut short, so a long one
    /// should look.
    pub fn is_cancelled(&self) -> bool {
        *self.stop.borrow()
    }

    /// Waits until [`Context::is_cancelled`].
    pub async fn cancelled(&self) {
        _ = self.stop.clone().wait_for(|is_stopping| *is_stopping).await;
    }
}

/// What one call has to show, which outlasts its panic.
pub(crate) struct Progress {
    /// What the struct was read from.
    pub(crate) base: Map,
    pub(crate) report: Mutex<Report>,
}

#[derive(Default)]
pub(crate) struct Report {
    pub(crate) state: Option<Map>,
    pub(crate) id: Option<String>,
    pub(crate) error: Option<Error>,
    pub(crate) warnings: Vec<String>,
}

impl Progress {
    /// An object that exists gets a record, whatever is wrong with its struct.
    pub(crate) fn save<T: Lifecycle>(&self, object: &T) {
        locked(&self.report).state.get_or_insert_with(|| self.base.clone());
        let mut state = self.base.clone();
        let error = object.write_over(&mut state).err();
        if error.is_some() {
            state.extend(object.to_values().unwrap_or_default());
        }
        locked(&self.report).state = Some(state);
        let id = object.id().ok().filter(|id| !id.is_empty());
        let mut report = locked(&self.report);
        report.id = id;
        report.error =
            error.map(|error| format!("the result cannot be stored whole: {error}").into());
    }
}
