//! What can be wrong with one resource's schema.

use schema_engine::terraform::cty::NoType;

use super::{MOST_FIELDS, MOST_NESTED_BLOCKS};

/// Why a resource's fields cannot be read. Each message speaks of the resource or field as "it".
#[derive(Debug, thiserror::Error)]
pub enum SchemaFault {
    #[error("its blocks are nested more than {MOST_NESTED_BLOCKS} levels deep")]
    TooDeep,
    #[error("with it, the resources have more than {MOST_FIELDS} fields")]
    TooManyFields,
    #[error("it has no block `{0}`")]
    UnknownBlock(String),
    #[error("`{0}` is both an attribute and a block")]
    NamedTwice(String),
    #[error("it has no type")]
    Untyped,
    #[error(transparent)]
    Type(#[from] NoType),
    #[error(transparent)]
    Value(#[from] schema_runtime::Error),
    #[error("at `{0}`: {1}")]
    Json(String, serde_json::Error),
    #[error("`{0}`: {1}")]
    InField(String, Box<SchemaFault>),
}
