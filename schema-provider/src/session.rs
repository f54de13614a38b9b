//! What one run of an engine shares between its calls: the settings, and whether it wants to stop.

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::sync::Arc;

use schema_runtime::{Map, TypedResource, Value};
use tokio::sync::watch;

use crate::failure::Result;

/// What a provider makes of its settings, once for all calls.
///
/// A struct that derives `Resource` with `table = NAME::SETTINGS` is one already. Implement it for
/// a type that also holds a client, and read such a struct inside.
pub trait Settings: Sized + Send + Sync + 'static {
    /// No value is unknown.
    fn configure(values: &Map) -> impl Future<Output = Result<Self>> + Send;
}

impl<T: TypedResource + Send + Sync + 'static> Settings for T {
    async fn configure(values: &Map) -> Result<Self> {
        Ok(T::from_values(values)?)
    }
}

/// For a resource that needs none.
#[derive(Clone, Copy, Debug)]
pub struct NoSettings;

impl Settings for NoSettings {
    async fn configure(_: &Map) -> Result<Self> {
        Ok(NoSettings)
    }
}

pub(crate) struct Session {
    /// Sensitive ones are marked.
    pub(crate) values: Map,
    /// The same with no mark, as a struct reads them.
    plain: Map,
    typed: tokio::sync::Mutex<HashMap<TypeId, Arc<dyn Any + Send + Sync>>>,
    pub(crate) stop: watch::Receiver<bool>,
}

impl Session {
    pub(crate) fn new(values: Map, plain: Map, stop: watch::Receiver<bool>) -> Session {
        Session { values, plain, typed: tokio::sync::Mutex::default(), stop }
    }

    pub(crate) fn is_known(&self) -> bool {
        is_known(&self.plain)
    }

    pub(crate) async fn settings<S: Settings>(&self) -> Result<Arc<S>> {
        if !self.is_known() {
            return Err("the provider's settings are not known yet".into());
        }
        let mut typed = self.typed.lock().await;
        if let Some(settings) =
            typed.get(&TypeId::of::<S>()).and_then(|any| any.clone().downcast().ok())
        {
            return Ok(settings);
        }
        let settings = Arc::new(S::configure(&self.plain).await?);
        typed.insert(TypeId::of::<S>(), settings.clone());
        Ok(settings)
    }
}

pub(crate) fn is_known(values: &Map) -> bool {
    !values.values().any(holds_unknown)
}

pub(crate) fn holds_unknown(value: &Value) -> bool {
    value.holds(|part| *part == Value::Unknown)
}
