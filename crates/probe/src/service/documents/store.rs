//! The documents that have been written.

use std::collections::BTreeMap;

use serde_json::Value as Json;

use crate::service::request::flatten;
use crate::service::{Inventor, Parts, Round};

/// Locations are compared in lower case, since a provider may spell one in two ways.
#[derive(Clone, Default)]
pub(crate) struct Documents {
    by_location: BTreeMap<String, Json>,
    /// The other locations at which a client may look for one that it has posted.
    aliases: BTreeMap<String, String>,
    /// The objects that a list was said to hold, less their IDs, which follow from their order.
    pub(super) listed: Vec<Json>,
    pub(crate) inventor: Inventor,
}

impl Documents {
    pub(crate) fn new(round: Round) -> Documents {
        Documents { inventor: Inventor::new(round), ..Documents::default() }
    }

    fn key(&self, location: &str) -> String {
        let key = location.trim_end_matches('/').to_lowercase();
        self.aliases.get(&key).cloned().unwrap_or(key)
    }

    pub(super) fn get(&self, location: &str) -> Option<&Json> {
        self.by_location.get(&self.key(location))
    }

    pub(super) fn put(&mut self, location: &str, document: Json) {
        self.by_location.insert(self.key(location), document);
    }

    pub(super) fn remove(&mut self, location: &str) {
        self.by_location.remove(&self.key(location));
    }

    pub(super) fn add_alias(&mut self, alias: &str, location: &str) {
        self.aliases.insert(alias.to_lowercase(), self.key(location));
    }

    pub(super) fn children(&self, location: &str) -> Vec<Json> {
        let prefix = format!("{}/", self.key(location));
        let mut children = Vec::new();
        for (key, document) in &self.by_location {
            if key.strip_prefix(&prefix).is_some_and(|rest| !rest.contains('/')) {
                children.push(document.clone());
            }
        }
        children
    }

    /// Gives every object these members, too.
    pub(crate) fn amend_all(&mut self, members: &Json) {
        self.by_location.values_mut().for_each(|document| merge(document, members));
    }

    /// Every single value that is stored.
    pub(crate) fn values(&self) -> Parts {
        let mut parts = Parts::new();
        for (key, document) in &self.by_location {
            flatten(document, key, &mut parts);
        }
        parts
    }
}

/// Objects are merged member by member. Anything else takes the place of what was there.
pub(super) fn merge(document: &mut Json, patch: &Json) {
    match (document, patch) {
        (Json::Object(members), Json::Object(changes)) => {
            for (name, change) in changes {
                merge(members.entry(name).or_insert(Json::Null), change);
            }
        }
        (Json::Array(_), Json::Object(_)) => {}
        (document, patch) => *document = patch.clone(),
    }
}
