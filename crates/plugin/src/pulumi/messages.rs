//! The fields of Pulumi's messages that this project reads or sets. Properties stay bytes.

use std::collections::BTreeMap;

use bytes::Bytes;
use prost::{Enumeration, Message};
use schema_engine::message::decode;
use schema_engine::pulumi::autonaming::Wish;
use schema_runtime::Seed;

use super::Call;
use crate::wire::{Fault, without};

// Those below are edited on their way, so each declares only the fields that an edit may set.
include!("../generated/pulumi.rs");

/// The resource that a call is about, if it is about one.
pub fn urn_in(call: Call, request: &Bytes) -> Result<String, Fault> {
    Ok(match call {
        Call::Check => decode::<CheckRequest>(request)?.urn,
        Call::Diff => decode::<DiffRequest>(request)?.urn,
        Call::Create => decode::<CreateRequest>(request)?.urn,
        Call::Read => decode::<ReadRequest>(request)?.urn,
        Call::Update => decode::<UpdateRequest>(request)?.urn,
        Call::Delete => decode::<DeleteRequest>(request)?.urn,
        Call::Handshake
        | Call::Parameterize
        | Call::GetSchema
        | Call::Configure
        | Call::Construct => String::new(),
    })
}

/// A request to diff, read or delete, as if its resource had this URN and type.
pub fn with_type(call: Call, request: &Bytes, urn: &str, token: &str) -> Result<Bytes, Fault> {
    const URN: u32 = 2;
    let of_type = match call {
        Call::Diff => 8,
        Call::Read => 6,
        Call::Delete => 7,
        _ => return Ok(request.clone()),
    };
    let mut edited = Vec::from(without(request, &[URN, of_type])?);
    prost::encoding::string::encode(URN, &urn.to_owned(), &mut edited);
    prost::encoding::string::encode(of_type, &token.to_owned(), &mut edited);
    Ok(edited.into())
}

/// Where the plugin's files are.
#[derive(Message)]
pub struct HandshakeRequest {
    #[prost(string, optional, tag = "2")]
    pub root_directory: Option<String>,
    #[prost(string, optional, tag = "3")]
    pub program_directory: Option<String>,
}

#[derive(Message)]
pub struct HandshakeResponse {
    #[prost(bool, tag = "1")]
    pub accept_secrets: bool,
    #[prost(bool, tag = "4")]
    pub supports_autonaming: bool,
}

#[derive(Message)]
pub struct GetSchemaResponse {
    #[prost(string, tag = "1")]
    pub schema: String,
}

#[derive(Message)]
pub struct ConfigureRequest {
    #[prost(bytes = "bytes", optional, tag = "2")]
    pub settings: Option<Bytes>,
    #[prost(string, tag = "7")]
    pub id: String,
    #[prost(string, tag = "8")]
    pub urn: String,
}

#[derive(Message)]
pub struct ConfigureResponse {
    #[prost(bool, tag = "1")]
    pub accept_secrets: bool,
    #[prost(bool, tag = "2")]
    pub supports_preview: bool,
    #[prost(bool, tag = "5")]
    pub supports_autonaming: bool,
}

#[derive(Message)]
pub struct CheckRequest {
    #[prost(string, tag = "1")]
    pub urn: String,
    #[prost(bytes = "bytes", optional, tag = "2")]
    pub old_inputs: Option<Bytes>,
    #[prost(bytes = "bytes", optional, tag = "3")]
    pub inputs: Option<Bytes>,
    #[prost(bytes = "vec", tag = "5")]
    pub random_seed: Vec<u8>,
    #[prost(message, optional, tag = "8")]
    pub autonaming: Option<Autonaming>,
    #[prost(bytes = "bytes", optional, tag = "9")]
    pub old_outputs: Option<Bytes>,
}

impl CheckRequest {
    pub const AUTONAMING: u32 = 8;

    /// By which a preview and its update draw the same names.
    pub fn seed(&self) -> Seed {
        if self.random_seed.is_empty() {
            Seed::Random
        } else {
            Seed::Fixed(self.random_seed.clone())
        }
    }
}

/// What the stack's settings say of a resource's name.
#[derive(Clone, Message)]
pub struct Autonaming {
    #[prost(string, tag = "1")]
    pub proposed_name: String,
    #[prost(enumeration = "AutonamingMode", tag = "2")]
    pub mode: i32,
}

impl Autonaming {
    pub fn wish(&self) -> Wish<'_> {
        match self.mode() {
            AutonamingMode::Propose => Wish::Propose(&self.proposed_name),
            AutonamingMode::Enforce => Wish::Enforce(&self.proposed_name),
            AutonamingMode::Disable => Wish::Disable,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Enumeration)]
pub enum AutonamingMode {
    Propose = 0,
    Enforce = 1,
    Disable = 2,
}

#[derive(Message)]
pub struct CheckResponse {
    #[prost(bytes = "bytes", optional, tag = "1")]
    pub inputs: Option<Bytes>,
    #[prost(message, repeated, tag = "2")]
    pub failures: Vec<CheckFailure>,
}

#[derive(Message)]
pub struct CheckFailure {
    #[prost(string, tag = "1")]
    pub property: String,
    #[prost(string, tag = "2")]
    pub reason: String,
}

#[derive(Message)]
pub struct DiffRequest {
    #[prost(string, tag = "1")]
    pub id: String,
    #[prost(string, tag = "2")]
    pub urn: String,
    #[prost(bytes = "bytes", optional, tag = "3")]
    pub old_outputs: Option<Bytes>,
    #[prost(bytes = "bytes", optional, tag = "4")]
    pub inputs: Option<Bytes>,
    #[prost(bytes = "bytes", optional, tag = "6")]
    pub old_inputs: Option<Bytes>,
}

#[derive(Message)]
pub struct DiffResponse {
    #[prost(string, repeated, tag = "1")]
    pub replaces: Vec<String>,
    #[prost(bool, tag = "3")]
    pub delete_before_replace: bool,
    #[prost(enumeration = "Changes", tag = "4")]
    pub changes: i32,
    #[prost(string, repeated, tag = "5")]
    pub diffs: Vec<String>,
    #[prost(btree_map = "string, message", tag = "6")]
    pub detailed_diff: BTreeMap<String, PropertyDiff>,
    #[prost(bool, tag = "7")]
    pub has_detailed_diff: bool,
}

impl DiffResponse {
    pub fn is_replacement(&self) -> bool {
        let replaces = |kind| {
            matches!(kind, DiffKind::AddReplace | DiffKind::DeleteReplace | DiffKind::UpdateReplace)
        };
        !self.replaces.is_empty() || self.detailed_diff.values().any(|diff| replaces(diff.kind()))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Enumeration)]
pub enum Changes {
    /// The engine is to compare the inputs itself.
    Unknown = 0,
    None = 1,
    Some = 2,
}

#[derive(Clone, PartialEq, Message)]
pub struct PropertyDiff {
    #[prost(enumeration = "DiffKind", tag = "1")]
    pub kind: i32,
    /// Whether it is between old and new inputs, and not between outputs and inputs.
    #[prost(bool, tag = "2")]
    pub is_of_inputs: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Enumeration)]
pub enum DiffKind {
    Add = 0,
    AddReplace = 1,
    Delete = 2,
    DeleteReplace = 3,
    Update = 4,
    UpdateReplace = 5,
}

#[derive(Message)]
pub struct CreateRequest {
    #[prost(string, tag = "1")]
    pub urn: String,
    #[prost(bytes = "bytes", optional, tag = "2")]
    pub inputs: Option<Bytes>,
    #[prost(bool, tag = "4")]
    pub preview: bool,
    /// In seconds, or 0 for none.
    #[prost(double, tag = "3")]
    pub timeout: f64,
}

#[derive(Message)]
pub struct CreateResponse {
    #[prost(string, tag = "1")]
    pub id: String,
    #[prost(bytes = "bytes", optional, tag = "2")]
    pub outputs: Option<Bytes>,
}

#[derive(Message)]
pub struct ReadRequest {
    #[prost(string, tag = "1")]
    pub id: String,
    #[prost(string, tag = "2")]
    pub urn: String,
    #[prost(bytes = "bytes", optional, tag = "3")]
    pub old_outputs: Option<Bytes>,
    #[prost(bytes = "bytes", optional, tag = "4")]
    pub old_inputs: Option<Bytes>,
    /// In seconds, or 0 for none.
    #[prost(double, tag = "10")]
    pub timeout: f64,
}

#[derive(Message)]
pub struct ReadResponse {
    /// With none, the object is gone.
    #[prost(string, tag = "1")]
    pub id: String,
    #[prost(bytes = "bytes", optional, tag = "2")]
    pub outputs: Option<Bytes>,
    #[prost(bytes = "bytes", optional, tag = "3")]
    pub inputs: Option<Bytes>,
}

#[derive(Message)]
pub struct UpdateRequest {
    #[prost(string, tag = "1")]
    pub id: String,
    #[prost(string, tag = "2")]
    pub urn: String,
    #[prost(bytes = "bytes", optional, tag = "3")]
    pub old_outputs: Option<Bytes>,
    #[prost(bytes = "bytes", optional, tag = "4")]
    pub inputs: Option<Bytes>,
    #[prost(bool, tag = "7")]
    pub preview: bool,
    #[prost(bytes = "bytes", optional, tag = "8")]
    pub old_inputs: Option<Bytes>,
    /// In seconds, or 0 for none.
    #[prost(double, tag = "5")]
    pub timeout: f64,
}

#[derive(Message)]
pub struct UpdateResponse {
    #[prost(bytes = "bytes", optional, tag = "1")]
    pub outputs: Option<Bytes>,
}

#[derive(Message)]
pub struct DeleteRequest {
    #[prost(string, tag = "1")]
    pub id: String,
    #[prost(string, tag = "2")]
    pub urn: String,
    #[prost(bytes = "bytes", optional, tag = "3")]
    pub old_outputs: Option<Bytes>,
    #[prost(bytes = "bytes", optional, tag = "5")]
    pub old_inputs: Option<Bytes>,
    /// In seconds, or 0 for none.
    #[prost(double, tag = "4")]
    pub timeout: f64,
}
