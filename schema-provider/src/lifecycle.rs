//! What an author writes, and what each of those calls is given.

use std::marker::PhantomData;
use std::sync::Arc;
use std::time::Instant;

use schema_plugin::locked;
use schema_runtime::TypedResource;

use crate::check::Check;
use crate::failure::Result;
use crate::id;
use crate::progress::Progress;
use crate::session::{Session, Settings};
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

    /// Refuses what a program has written, for a reason that the overlay cannot state.
    ///
    /// It runs in `tofu validate`, in each plan, and before each create and update, with whatever
    /// is known by then.
    fn check(_check: &Check<Self::Settings>) -> impl Future<Output = Result<()>> + Send {
        async { Ok(()) }
    }

    /// Refuses whole inputs, with their defaults and generated names. It runs wherever all of them
    /// are known, and so always before a create or an update.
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

/// What a call to the service can ask for and report.
pub struct Context<T, S = <T as Lifecycle>::Settings> {
    settings: Arc<S>,
    progress: Arc<Progress>,
    subject: PhantomData<fn(T)>,
}

impl<T, S: Settings> Context<T, S> {
    /// The provider's settings. For one in the `scope`, a field of its name takes its place.
    pub fn settings(&self) -> &S {
        &self.settings
    }

    /// Shows the user a warning when the call ends.
    pub fn warn(&self, message: impl Into<String>) {
        self.progress.warn(message.into().into());
    }

    /// When the call's time is up, if it has a limit.
    ///
    /// A call is dropped then. One that has asked for this, or whether it is cancelled, first has
    /// ten more seconds to end by itself.
    pub fn deadline(&self) -> Option<Instant> {
        self.progress.watch_deadline()
    }

    /// Whether the call's time is up, or the user has asked the engine to stop. The second never
    /// cuts a call short, so a long one should look.
    pub fn is_cancelled(&self) -> bool {
        self.progress.is_cancelled()
    }

    /// Waits until [`Context::is_cancelled`].
    pub async fn cancelled(&self) {
        self.progress.cancelled().await
    }

    pub(crate) async fn new(progress: &Arc<Progress>, session: &Session) -> Result<Self> {
        let settings = session.settings().await?;
        Ok(Context { settings, progress: progress.clone(), subject: PhantomData })
    }
}

impl<T: Lifecycle> Context<T> {
    /// Says that the object now is as `state`. The engine records that if the create or update then
    /// fails. It has no effect in another call.
    pub fn save(&self, state: &T) {
        self.progress.save(state);
        let id = state.id().ok().filter(|id| !id.is_empty());
        locked(&self.progress.report).id = id;
    }
}
