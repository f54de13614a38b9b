//! The fields that the rules read or write. A default value encodes to nothing, so each type is
//! also an edit.

use bytes::Bytes;
use prost::Message;
use schema_engine::terraform::value::DynamicValue;

#[derive(Clone, PartialEq, Message)]
pub struct Diagnostic {
    #[prost(int32, tag = "1")]
    severity: i32,
    #[prost(string, tag = "2")]
    pub summary: String,
    #[prost(string, tag = "3")]
    pub detail: String,
    #[prost(message, tag = "4")]
    pub attribute: Option<AttributePath>,
}

impl Diagnostic {
    const ERROR: i32 = 1;
    const WARNING: i32 = 2;

    pub fn error(summary: &str, detail: String) -> Self {
        Diagnostic {
            severity: Diagnostic::ERROR,
            summary: format!("schema-proxy {summary}"),
            detail,
            attribute: None,
        }
    }

    pub fn warning(summary: &str, detail: String) -> Self {
        Diagnostic { severity: Diagnostic::WARNING, ..Diagnostic::error(summary, detail) }
    }

    /// With a summary that does not speak of the proxy.
    pub fn titled(self, summary: String) -> Self {
        Diagnostic { summary, ..self }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Diagnostic::ERROR
    }
}

#[derive(Clone, PartialEq, Message)]
pub struct AttributePath {
    #[prost(message, repeated, tag = "1")]
    pub steps: Vec<PathStep>,
}

#[derive(Clone, PartialEq, Message)]
pub struct PathStep {
    /// Empty in a step to an element.
    #[prost(string, tag = "1")]
    pub attribute_name: String,
    #[prost(string, optional, tag = "2")]
    pub key: Option<String>,
    #[prost(uint64, optional, tag = "3")]
    pub index: Option<u64>,
}

impl PathStep {
    pub fn to_attribute(name: &str) -> PathStep {
        PathStep { attribute_name: name.to_owned(), ..PathStep::default() }
    }
}

/// What every request about a resource starts with.
#[derive(Message)]
pub struct Subject {
    #[prost(string, tag = "1")]
    pub type_name: String,
}

#[derive(Message)]
pub struct ConfigureRequest {
    #[prost(string, tag = "1")]
    pub engine_version: String,
    #[prost(message, tag = "2")]
    pub config: Option<DynamicValue>,
    #[prost(bytes = "bytes", tag = "3")]
    pub client_capabilities: Bytes,
}

#[derive(Message)]
pub struct ClientCapabilities {
    #[prost(bool, tag = "2")]
    pub write_only_attributes_allowed: bool,
}

#[derive(Message)]
pub struct ValidateRequest {
    #[prost(string, tag = "1")]
    pub type_name: String,
    #[prost(message, tag = "2")]
    pub config: Option<DynamicValue>,
    /// Left as bytes, so that those of a later engine are passed on too.
    #[prost(bytes = "bytes", tag = "3")]
    pub client_capabilities: Bytes,
}

/// Also the response to a request to configure.
#[derive(Message)]
pub struct ValidateResponse {
    #[prost(message, repeated, tag = "1")]
    pub diagnostics: Vec<Diagnostic>,
}

#[derive(Message)]
pub struct UpgradeRequest {
    #[prost(uint64, optional, tag = "2")]
    pub version: Option<u64>,
    #[prost(message, tag = "3")]
    pub raw_state: Option<RawState>,
}

#[derive(Clone, PartialEq, Eq, Hash, Message)]
pub struct RawState {
    #[prost(bytes = "bytes", tag = "1")]
    pub json: Bytes,
}

#[derive(Message)]
pub struct UpgradeResponse {
    #[prost(message, tag = "1")]
    pub upgraded_state: Option<DynamicValue>,
    #[prost(message, repeated, tag = "2")]
    pub diagnostics: Vec<Diagnostic>,
}

/// A request to plan or to apply.
#[derive(Message)]
pub struct ChangeRequest {
    #[prost(message, tag = "2")]
    pub prior_state: Option<DynamicValue>,
    /// What the engine proposes, or what was planned.
    #[prost(message, tag = "3")]
    pub next_state: Option<DynamicValue>,
    #[prost(message, tag = "4")]
    pub config: Option<DynamicValue>,
}

/// The private data in a request to plan, which is the record's, or to apply, which is the plan's.
#[derive(Message)]
pub struct GivenPrivate {
    #[prost(bytes = "bytes", tag = "5")]
    pub private: Bytes,
}

/// The private data in the response to a plan, and in both halves of a read.
#[derive(Message)]
pub struct CarriedPrivate {
    #[prost(bytes = "bytes", tag = "3")]
    pub private: Bytes,
}

/// The private data in the response to an apply.
#[derive(Message)]
pub struct AppliedPrivate {
    #[prost(bytes = "bytes", tag = "2")]
    pub private: Bytes,
}

#[derive(Message)]
pub struct PlanResponse {
    #[prost(message, tag = "1")]
    pub planned_state: Option<DynamicValue>,
    #[prost(message, repeated, tag = "2")]
    pub requires_replace: Vec<AttributePath>,
    #[prost(message, repeated, tag = "4")]
    pub diagnostics: Vec<Diagnostic>,
    /// The engine accepts a planned value that is neither the configuration's nor the whole stored
    /// one.
    #[prost(bool, tag = "5")]
    pub legacy_type_system: bool,
}

#[derive(Message)]
pub struct ApplyResponse {
    #[prost(message, tag = "1")]
    pub new_state: Option<DynamicValue>,
    #[prost(message, repeated, tag = "3")]
    pub diagnostics: Vec<Diagnostic>,
}

/// What a module says of itself, in a request to plan or to apply. Some providers insist on it.
#[derive(Message)]
pub struct GivenMeta {
    #[prost(message, tag = "6")]
    pub provider_meta: Option<DynamicValue>,
}

#[derive(Message)]
pub struct ReadRequest {
    #[prost(string, tag = "1")]
    pub type_name: String,
    #[prost(message, tag = "2")]
    pub current_state: Option<DynamicValue>,
    #[prost(bytes = "bytes", tag = "3")]
    pub private: Bytes,
    #[prost(message, tag = "4")]
    pub provider_meta: Option<DynamicValue>,
}

#[derive(Message)]
pub struct ReadResponse {
    #[prost(message, tag = "1")]
    pub new_state: Option<DynamicValue>,
    #[prost(message, repeated, tag = "2")]
    pub diagnostics: Vec<Diagnostic>,
}
