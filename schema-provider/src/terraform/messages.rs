//! The messages of protocol 6 that only a provider reads or writes.

use std::collections::BTreeMap;

use prost::Message;
use schema_engine::terraform::schema::messages::Nesting;
use schema_engine::terraform::value::DynamicValue;
use schema_plugin::wire::messages::RawState;

#[derive(Message)]
pub(super) struct SchemaResponse {
    #[prost(message, tag = "1")]
    pub(super) provider: Option<Schema>,
    #[prost(btree_map = "string, message", tag = "2")]
    pub(super) resources: BTreeMap<String, Schema>,
    #[prost(message, tag = "6")]
    pub(super) capabilities: Option<Capabilities>,
}

#[derive(Message)]
pub(super) struct Capabilities {
    #[prost(bool, tag = "2")]
    pub(super) get_provider_schema_optional: bool,
    #[prost(bool, tag = "3")]
    pub(super) move_resource_state: bool,
}

#[derive(PartialEq, Message)]
pub(super) struct Schema {
    #[prost(uint64, tag = "1")]
    pub(super) version: u64,
    #[prost(message, tag = "2")]
    pub(super) block: Option<Block>,
}

#[derive(PartialEq, Message)]
pub(super) struct Block {
    #[prost(message, repeated, tag = "2")]
    pub(super) attributes: Vec<Attribute>,
    #[prost(message, repeated, tag = "3")]
    pub(super) blocks: Vec<NestedBlock>,
    #[prost(string, tag = "4")]
    pub(super) description: String,
}

#[derive(PartialEq, Message)]
pub(super) struct NestedBlock {
    #[prost(string, tag = "1")]
    pub(super) name: String,
    #[prost(message, tag = "2")]
    pub(super) block: Option<Block>,
    #[prost(enumeration = "Nesting", tag = "3")]
    pub(super) nesting: i32,
    #[prost(uint32, tag = "4")]
    pub(super) min_items: u32,
    #[prost(uint32, tag = "5")]
    pub(super) max_items: u32,
}

#[derive(PartialEq, Message)]
pub(super) struct Attribute {
    #[prost(string, tag = "1")]
    pub(super) name: String,
    #[prost(string, tag = "2")]
    pub(super) r#type: String,
    #[prost(string, tag = "3")]
    pub(super) description: String,
    #[prost(bool, tag = "4")]
    pub(super) required: bool,
    #[prost(bool, tag = "5")]
    pub(super) optional: bool,
    #[prost(bool, tag = "6")]
    pub(super) computed: bool,
    #[prost(bool, tag = "7")]
    pub(super) sensitive: bool,
    #[prost(message, tag = "10")]
    pub(super) nested_type: Option<Object>,
    #[prost(bool, tag = "11")]
    pub(super) write_only: bool,
}

#[derive(PartialEq, Message)]
pub(super) struct Object {
    #[prost(message, repeated, tag = "1")]
    pub(super) attributes: Vec<Attribute>,
    #[prost(enumeration = "Nesting", tag = "3")]
    pub(super) nesting: i32,
}

/// A request to validate settings, and the response to a read, an upgrade or a move.
#[derive(Message)]
pub(super) struct OneValue {
    #[prost(message, tag = "1")]
    pub(super) value: Option<DynamicValue>,
}

/// A request to read, and each resource in the response to an import.
#[derive(Message)]
pub(super) struct TypedState {
    #[prost(string, tag = "1")]
    pub(super) type_name: String,
    #[prost(message, tag = "2")]
    pub(super) state: Option<DynamicValue>,
}

#[derive(Message)]
pub(super) struct ImportRequest {
    #[prost(string, tag = "2")]
    pub(super) id: String,
}

#[derive(Message)]
pub(super) struct ImportResponse {
    #[prost(message, repeated, tag = "1")]
    pub(super) resources: Vec<TypedState>,
}

#[derive(Message)]
pub(super) struct MoveRequest {
    #[prost(string, tag = "2")]
    pub(super) source_type: String,
    #[prost(uint64, tag = "3")]
    pub(super) source_version: u64,
    #[prost(message, tag = "4")]
    pub(super) source_state: Option<RawState>,
    #[prost(string, tag = "5")]
    pub(super) target_type: String,
}

#[derive(Message)]
pub(super) struct AppliedResponse {
    #[prost(message, tag = "1")]
    pub(super) new_state: Option<DynamicValue>,
    /// The engine accepts a state that is not the planned one.
    #[prost(bool, tag = "4")]
    pub(super) legacy_type_system: bool,
}
