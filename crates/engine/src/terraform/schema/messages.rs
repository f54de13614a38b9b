//! The live provider's schema. A resource's part stays bytes until a call is about it.

use std::collections::HashMap;

use bytes::Bytes;
use prost::Message;

use crate::message::{Malformed, decode};
use crate::terraform::Protocol;

#[derive(Message)]
pub struct Schemas {
    #[prost(message, tag = "1")]
    pub provider: Option<Schema>,
    #[prost(map = "string, bytes", tag = "2")]
    pub resources: HashMap<String, Vec<u8>>,
    #[prost(bytes = "bytes", repeated, tag = "4")]
    pub diagnostics: Vec<Bytes>,
    #[prost(message, tag = "6")]
    pub capabilities: Option<ServerCapabilities>,
}

/// A part of the same response, which only a snapshot needs.
#[derive(Message)]
pub struct DataSources {
    #[prost(map = "string, bytes", tag = "3")]
    pub schemas: HashMap<String, Vec<u8>>,
}

/// The one field of [`Schemas`], without the cost of the others.
#[derive(Message)]
pub struct Capabilities {
    #[prost(message, tag = "6")]
    pub capabilities: Option<ServerCapabilities>,
}

#[derive(Message)]
pub struct ServerCapabilities {
    /// A process works although it was never asked for the schema.
    #[prost(bool, tag = "2")]
    pub get_provider_schema_optional: bool,
}

#[derive(Message)]
pub struct IdentitySchemas {
    #[prost(map = "string, message", tag = "1")]
    pub resources: HashMap<String, IdentitySchema>,
}

#[derive(PartialEq, Message)]
pub struct IdentitySchema {
    #[prost(message, repeated, tag = "2")]
    pub attributes: Vec<IdentityAttribute>,
}

#[derive(PartialEq, Message)]
pub struct IdentityAttribute {
    #[prost(string, tag = "1")]
    pub name: String,
    /// The provider's own settings or credentials can supply it.
    #[prost(bool, tag = "4")]
    pub optional_for_import: bool,
}

#[derive(Message)]
pub struct Schema {
    #[prost(uint64, tag = "1")]
    pub version: u64,
    #[prost(message, tag = "2")]
    pub block: Option<Block>,
}

#[derive(Message)]
pub struct Block {
    #[prost(bytes = "bytes", repeated, tag = "2")]
    pub attributes: Vec<Bytes>,
    #[prost(message, repeated, tag = "3")]
    pub block_types: Vec<NestedBlock>,
    #[prost(bool, tag = "6")]
    pub deprecated: bool,
}

#[derive(Message)]
pub struct NestedBlock {
    #[prost(string, tag = "1")]
    pub name: String,
    #[prost(message, tag = "2")]
    pub block: Option<Block>,
    #[prost(enumeration = "Nesting", tag = "3")]
    pub nesting: i32,
    #[prost(uint32, tag = "4")]
    pub min_items: u32,
    /// 0 is no limit.
    #[prost(uint32, tag = "5")]
    pub max_items: u32,
}

/// An attribute's nested attributes, in protocol 6.
#[derive(Message)]
pub struct Object {
    #[prost(bytes = "bytes", repeated, tag = "1")]
    pub attributes: Vec<Bytes>,
    #[prost(enumeration = "Nesting", tag = "3")]
    pub nesting: i32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, prost::Enumeration)]
pub enum Nesting {
    Invalid = 0,
    Single = 1,
    List = 2,
    Set = 3,
    Map = 4,
    Group = 5,
}

#[derive(Message)]
pub struct Attribute {
    #[prost(string, tag = "1")]
    pub name: String,
    /// In cty's JSON notation.
    #[prost(string, tag = "2")]
    pub r#type: String,
    #[prost(bool, optional, tag = "4")]
    pub required: Option<bool>,
    #[prost(bool, tag = "5")]
    pub optional: bool,
    #[prost(bool, tag = "6")]
    pub computed: bool,
    #[prost(bool, tag = "7")]
    pub sensitive: bool,
    #[prost(bool, tag = "9")]
    pub deprecated: bool,
}

/// The fields of an attribute that the protocols number differently.
#[derive(Message)]
pub struct Extras {
    #[prost(message, tag = "10")]
    pub nested_type: Option<Object>,
    #[prost(bool, tag = "11")]
    pub write_only: bool,
}

#[derive(Message)]
struct ExtrasOfFive {
    #[prost(bool, tag = "10")]
    write_only: bool,
}

pub fn attribute(bytes: &Bytes, protocol: Protocol) -> Result<(Attribute, Extras), Malformed> {
    let extras = match protocol {
        Protocol::Five => {
            Extras { nested_type: None, write_only: decode::<ExtrasOfFive>(bytes)?.write_only }
        }
        Protocol::Six => decode(bytes)?,
    };
    Ok((decode(bytes)?, extras))
}
