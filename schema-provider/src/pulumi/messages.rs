//! The messages of Pulumi's protocol that only a provider reads or writes, from
//! `proto/pulumi.proto`.

#![allow(unreachable_pub)]

use prost::Message;
use schema_plugin::unary::{Code, Status};

include!("../generated/pulumi.rs");

impl HalfMade {
    /// The error after which the engine records the object.
    pub(super) fn into_status(self) -> Status {
        let type_url = "type.googleapis.com/pulumirpc.ErrorResourceInitFailed".into();
        let message = self.reasons.join("; ");
        let details = vec![Detail { type_url, value: self.encode_to_vec().into() }];
        let status =
            DetailedStatus { code: Code::Unknown as i32, message: message.clone(), details };
        Status { code: Code::Unknown, message, details: status.encode_to_vec().into() }
    }
}
