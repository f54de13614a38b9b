//! What one run of an engine shares between its calls: the settings, and whether it wants to stop.

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use schema_plugin::locked;
use schema_runtime::{Map, Resource, TypedResource, Value};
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
    /// An engine validates before it configures.
    is_configured: bool,
    /// The same with other values for some settings, by their JSON.
    variants: Mutex<HashMap<String, Arc<Session>>>,
}

impl Session {
    pub(crate) fn new(values: Map, plain: Map, stop: watch::Receiver<bool>) -> Session {
        let typed = tokio::sync::Mutex::default();
        Session { values, plain, typed, stop, is_configured: true, variants: Mutex::default() }
    }

    pub(crate) fn unconfigured(settings: &Resource<'_>, stop: watch::Receiver<bool>) -> Session {
        let fields = settings.block().fields().iter();
        let unknown = Map::from_iter(fields.map(|field| (field.name().into(), Value::Unknown)));
        Session { is_configured: false, ..Session::new(unknown.clone(), unknown, stop) }
    }

    pub(crate) fn is_known(&self) -> bool {
        self.is_configured && is_known(&self.plain)
    }

    /// The session in which these settings have a record's `own` values, which have no mark.
    pub(crate) fn with(self: &Arc<Self>, own: Map) -> Arc<Session> {
        let mut plain = self.plain.clone();
        plain.extend(own.clone());
        if plain == self.plain || !self.is_configured {
            return self.clone();
        }
        let variant = || Arc::new(Session::new(self.values.clone(), plain, self.stop.clone()));
        locked(&self.variants).entry(Value::Map(own).to_json()).or_insert_with(variant).clone()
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
    !values.values().any(Value::holds_unknown)
}
