//! Which records of an update have which object, as far as their IDs tell.

use std::collections::{BTreeMap, HashMap};
use std::sync::Mutex;

use bytes::Bytes;
use schema_plugin::locked;
use schema_runtime::Map;

/// One preview, update or destroy. A program on the Automation API may make several, and none must
/// see another's.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Update {
    /// The engine's process.
    pub(crate) process: i32,
    /// Where the engine listens, which is new for each of its operations.
    pub(crate) address: String,
}

/// One object, as far as its ID tells.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct ObjectKey {
    pub(super) update: Update,
    pub(super) token: String,
    pub(super) id: String,
}

/// A record that has an object once its update is over.
#[derive(Clone)]
pub(super) struct Holder {
    pub(super) inputs: Option<Bytes>,
    /// Its provider's.
    pub(super) settings: Map,
}

/// The holders of each object, by their URNs.
#[derive(Default)]
pub(super) struct Holders {
    by_object: Mutex<HashMap<ObjectKey, BTreeMap<String, Holder>>>,
    objects: Mutex<HashMap<(Update, String), ObjectKey>>,
}

impl Holders {
    pub(super) fn note(&self, object: ObjectKey, urn: &str, holder: Holder) {
        locked(&self.objects).insert((object.update.clone(), urn.to_owned()), object.clone());
        locked(&self.by_object).entry(object).or_default().insert(urn.to_owned(), holder);
    }

    pub(super) fn forget(&self, update: &Update, urn: &str) {
        if let Some(object) = locked(&self.objects).remove(&(update.clone(), urn.to_owned())) {
            locked(&self.by_object).entry(object).or_default().remove(urn);
        }
    }

    pub(super) fn of(&self, object: &ObjectKey) -> Vec<(String, Holder)> {
        locked(&self.by_object).get(object).cloned().into_iter().flatten().collect()
    }
}
