//! What upstream says about a provider, in a form that belongs to no one schema format.

mod blocks;
mod fault;
mod search;
mod shape;

use std::collections::BTreeMap;

pub use blocks::{BlockId, Blocks, Linker, MOST_FIELDS, MOST_NESTED_BLOCKS};
pub use fault::SchemaFault;
pub use schema_engine::{Engine, Version};
use schema_runtime::table;
pub use search::{Found, TooMany};
use serde::{Deserialize, Serialize};
pub use shape::Shape;

/// One release of one provider.
#[derive(Clone, Debug)]
pub struct Release {
    pub engine: Engine,
    pub provider: String,
    /// The patterns to which `import` cut the resources.
    pub only: Vec<String>,
    /// The names of the provider's own settings, sorted.
    pub settings: Vec<String>,
    /// The same as fields, where a snapshot gives them types.
    pub typed_settings: Option<BlockId>,
    pub resources: BTreeMap<String, ResourceSchema>,
    /// With it come each field's `syntax` and the deprecations. Only a Terraform schema has it, and
    /// its snapshot from format 4 on.
    pub surface: Option<Surface>,
}

/// What programs use of a provider beside its resources. No rule speaks of it.
#[derive(Clone, Debug)]
pub struct Surface {
    /// The settings, with their types.
    pub configuration: BlockId,
    pub data_sources: BTreeMap<String, ResourceSchema>,
}

#[derive(Clone, Debug)]
pub struct ResourceSchema {
    pub version: u64,
    pub block: BlockId,
    /// The attributes of upstream's identity schema.
    pub identity: Vec<String>,
    /// The other types whose records upstream reads as this one, sorted.
    pub aliases: Vec<String>,
    pub description: Option<Box<str>>,
    pub deprecated: bool,
    /// Why it is deprecated, if the schema says.
    pub deprecation: Option<Box<str>>,
    /// The time limits of a served type's calls, by the name of each.
    pub timeouts: BTreeMap<String, String>,
    /// The form of the ID that import takes, where that is not the identity's.
    pub import_id: Option<Box<str>>,
}

impl ResourceSchema {
    pub fn new(version: u64, block: BlockId) -> Self {
        ResourceSchema {
            version,
            block,
            identity: Vec::new(),
            aliases: Vec::new(),
            description: None,
            deprecated: false,
            deprecation: None,
            timeouts: BTreeMap::new(),
            import_id: None,
        }
    }
}

impl Release {
    /// The settings as fields, unless only their names are known.
    pub fn settings_block(&self) -> Option<BlockId> {
        self.surface.as_ref().map(|surface| surface.configuration).or(self.typed_settings)
    }

    pub fn data_sources(&self) -> impl Iterator<Item = (&String, &ResourceSchema)> {
        self.surface.iter().flat_map(|surface| &surface.data_sources)
    }
}

/// How a Terraform program writes a field that holds objects.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Syntax {
    #[default]
    Block,
    Attribute,
    /// An attribute that the engine also takes as blocks.
    Either,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Presence {
    Required,
    Optional,
    Computed,
    Output,
}

impl From<table::Presence> for Presence {
    fn from(presence: table::Presence) -> Self {
        match presence {
            table::Presence::Required => Presence::Required,
            table::Presence::Computed => Presence::Computed,
            table::Presence::Output => Presence::Output,
            _ => Presence::Optional,
        }
    }
}

/// One field, as upstream describes it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Attribute {
    pub name: String,
    pub shape: Shape,
    pub presence: Presence,
    pub facts: Facts,
}

/// What upstream may say of a field, beyond its type.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Facts {
    pub sensitive: bool,
    pub write_only: bool,
    pub input_only: bool,
    pub replaces: bool,
    /// The engine stores an empty block where the user wrote none.
    pub always_present: bool,
    pub max_items: Option<u32>,
    pub syntax: Syntax,
    pub deprecated: bool,
    /// As JSON.
    pub default: Option<String>,
    /// The default is its only value.
    pub constant: bool,
    /// The members of an enum, as JSON.
    pub values: Vec<String>,
    /// Only a snapshot that is written by hand has this, and those below.
    pub description: Option<Box<str>>,
    /// Why it is deprecated.
    pub deprecation: Option<Box<str>>,
    /// The variables on which a setting falls back.
    pub environment: Box<[String]>,
    /// Every object has a value here.
    pub always_set: bool,
}

impl Attribute {
    pub fn new(name: &str, shape: Shape, presence: Presence) -> Self {
        Attribute { name: name.to_owned(), shape, presence, facts: Facts::default() }
    }

    pub fn is_input(&self) -> bool {
        self.presence != Presence::Output
    }
}
