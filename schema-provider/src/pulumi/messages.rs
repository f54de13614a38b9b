//! The messages of Pulumi's protocol that only a provider reads or writes.

use bytes::Bytes;
use prost::Message;
use tonic::{Code, Status};

#[derive(Message)]
pub(super) struct PluginInfo {
    #[prost(string, tag = "1")]
    pub(super) version: String,
}

/// An `ErrorResourceInitFailed`.
#[derive(Message)]
pub(super) struct HalfMade {
    #[prost(string, tag = "1")]
    pub(super) id: String,
    #[prost(bytes = "bytes", optional, tag = "2")]
    pub(super) outputs: Option<Bytes>,
    #[prost(string, repeated, tag = "3")]
    pub(super) reasons: Vec<String>,
    #[prost(bytes = "bytes", optional, tag = "4")]
    pub(super) inputs: Option<Bytes>,
}

/// A `google.rpc.Status`.
#[derive(Message)]
struct DetailedStatus {
    #[prost(int32, tag = "1")]
    code: i32,
    #[prost(string, tag = "2")]
    message: String,
    #[prost(message, repeated, tag = "3")]
    details: Vec<Detail>,
}

#[derive(Message)]
struct Detail {
    #[prost(string, tag = "1")]
    type_url: String,
    #[prost(bytes = "vec", tag = "2")]
    value: Vec<u8>,
}

impl HalfMade {
    /// The error after which the engine records the object.
    pub(super) fn into_status(self) -> Status {
        let (type_url, message) =
            ("type.googleapis.com/pulumirpc.ErrorResourceInitFailed".into(), self.reasons.join("; "));
        let details = vec![Detail { type_url, value: self.encode_to_vec() }];
        let status = DetailedStatus { code: Code::Unknown.into(), message: message.clone(), details };
        Status::with_details(Code::Unknown, message, status.encode_to_vec().into())
    }
}
