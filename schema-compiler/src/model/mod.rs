//! What upstream says about a provider, in a form that belongs to no one schema format.

mod blocks;
mod search;
mod shape;
mod version;

use std::collections::BTreeMap;

pub(crate) use blocks::{BlockId, Blocks, DEEPEST, Linker, MOST_FIELDS};
pub(crate) use search::{Found, TooMany};
use serde::{Deserialize, Serialize};
pub(crate) use shape::Shape;
pub(crate) use version::Version;

/// The engine whose conventions a schema follows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Engine {
    Terraform,
    Pulumi,
}

/// One release of one provider.
#[derive(Debug)]
pub(crate) struct Release {
    pub(crate) engine: Engine,
    pub(crate) provider: String,
    /// The patterns to which `import` cut the resources.
    pub(crate) only: Vec<String>,
    /// The names of the provider's own settings, sorted.
    pub(crate) settings: Vec<String>,
    pub(crate) resources: BTreeMap<String, ResourceSchema>,
}

#[derive(Debug)]
pub(crate) struct ResourceSchema {
    pub(crate) version: u64,
    pub(crate) block: BlockId,
    /// The attributes of upstream's identity schema.
    pub(crate) identity: Vec<String>,
    /// The other types whose records upstream reads as this one, sorted.
    pub(crate) aliases: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Presence {
    Required,
    Optional,
    Computed,
    Output,
}

/// One field, as upstream describes it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Attribute {
    pub(crate) name: String,
    pub(crate) shape: Shape,
    pub(crate) presence: Presence,
    pub(crate) facts: Facts,
}

/// What upstream may say of a field, beyond its type.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Facts {
    pub(crate) sensitive: bool,
    pub(crate) write_only: bool,
    pub(crate) input_only: bool,
    pub(crate) replaces: bool,
    /// The engine stores an empty block where the user wrote none.
    pub(crate) always_present: bool,
    pub(crate) max_items: Option<u32>,
    /// As JSON.
    pub(crate) default: Option<String>,
    /// The default is its only value.
    pub(crate) constant: bool,
    /// The members of an enum, as JSON.
    pub(crate) values: Vec<String>,
}

impl Attribute {
    pub(crate) fn new(name: &str, shape: Shape, presence: Presence) -> Self {
        Attribute { name: name.to_owned(), shape, presence, facts: Facts::default() }
    }

    pub(crate) fn is_input(&self) -> bool {
        self.presence != Presence::Output
    }
}
