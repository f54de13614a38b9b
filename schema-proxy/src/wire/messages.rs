//! The fields that the rules read or write. A default value encodes to nothing, so each type is also an edit.

use bytes::Bytes;
use prost::Message;

#[derive(Clone, PartialEq, Message)]
pub(crate) struct DynamicValue {
    #[prost(bytes = "bytes", tag = "1")]
    pub(crate) msgpack: Bytes,
}

#[derive(Clone, PartialEq, Message)]
pub(crate) struct Diagnostic {
    #[prost(int32, tag = "1")]
    severity: i32,
    #[prost(string, tag = "2")]
    summary: String,
    #[prost(string, tag = "3")]
    detail: String,
}

impl Diagnostic {
    const ERROR: i32 = 1;
    const WARNING: i32 = 2;

    pub(crate) fn error(summary: &str, detail: String) -> Self {
        Diagnostic { severity: Diagnostic::ERROR, summary: format!("schema-proxy {summary}"), detail }
    }

    pub(crate) fn warning(summary: &str, detail: String) -> Self {
        Diagnostic { severity: Diagnostic::WARNING, ..Diagnostic::error(summary, detail) }
    }

    pub(crate) fn is_error(&self) -> bool {
        self.severity == Diagnostic::ERROR
    }
}

#[derive(Clone, PartialEq, Message)]
pub(crate) struct AttributePath {
    #[prost(message, repeated, tag = "1")]
    pub(crate) steps: Vec<PathStep>,
}

#[derive(Clone, PartialEq, Message)]
pub(crate) struct PathStep {
    #[prost(string, tag = "1")]
    pub(crate) attribute_name: String,
}

/// What every request about a resource starts with.
#[derive(Message)]
pub(crate) struct Subject {
    #[prost(string, tag = "1")]
    pub(crate) type_name: String,
}

#[derive(Message)]
pub(crate) struct ConfigureRequest {
    #[prost(message, tag = "2")]
    pub(crate) config: Option<DynamicValue>,
    #[prost(bytes = "bytes", tag = "3")]
    pub(crate) client_capabilities: Bytes,
}

#[derive(Message)]
pub(crate) struct ValidateRequest {
    #[prost(string, tag = "1")]
    pub(crate) type_name: String,
    #[prost(message, tag = "2")]
    pub(crate) config: Option<DynamicValue>,
    /// Left as bytes, so that those of a later engine are passed on too.
    #[prost(bytes = "bytes", tag = "3")]
    pub(crate) client_capabilities: Bytes,
}

#[derive(Message)]
pub(crate) struct ValidateResponse {
    #[prost(message, repeated, tag = "1")]
    pub(crate) diagnostics: Vec<Diagnostic>,
}

#[derive(Message)]
pub(crate) struct UpgradeRequest {
    #[prost(uint64, optional, tag = "2")]
    pub(crate) version: Option<u64>,
    #[prost(message, tag = "3")]
    pub(crate) raw_state: Option<RawState>,
}

#[derive(Message)]
pub(crate) struct RawState {
    #[prost(bytes = "bytes", tag = "1")]
    pub(crate) json: Bytes,
}

#[derive(Message)]
pub(crate) struct UpgradeResponse {
    #[prost(message, tag = "1")]
    pub(crate) upgraded_state: Option<DynamicValue>,
    #[prost(message, repeated, tag = "2")]
    pub(crate) diagnostics: Vec<Diagnostic>,
}

/// A request to plan or to apply.
#[derive(Message)]
pub(crate) struct ChangeRequest {
    #[prost(message, tag = "2")]
    pub(crate) prior_state: Option<DynamicValue>,
    /// What the engine proposes, or what was planned.
    #[prost(message, tag = "3")]
    pub(crate) next_state: Option<DynamicValue>,
    #[prost(message, tag = "4")]
    pub(crate) config: Option<DynamicValue>,
}

#[derive(Message)]
pub(crate) struct PlanResponse {
    #[prost(message, tag = "1")]
    pub(crate) planned_state: Option<DynamicValue>,
    #[prost(message, repeated, tag = "2")]
    pub(crate) requires_replace: Vec<AttributePath>,
    #[prost(message, repeated, tag = "4")]
    pub(crate) diagnostics: Vec<Diagnostic>,
    /// The engine accepts a planned value that is neither the configuration's nor the whole stored one.
    #[prost(bool, tag = "5")]
    pub(crate) legacy_type_system: bool,
}

#[derive(Message)]
pub(crate) struct ApplyResponse {
    #[prost(message, tag = "1")]
    pub(crate) new_state: Option<DynamicValue>,
    #[prost(message, repeated, tag = "3")]
    pub(crate) diagnostics: Vec<Diagnostic>,
}
