//! The messages of Pulumi's protocol that only a provider reads or writes, from
//! `proto/pulumi.proto`.

#![allow(unreachable_pub)]

use prost::Message;
use tonic::{Code, Status};

include!("../generated/pulumi.rs");

impl HalfMade {
    /// The error after which the engine records the object.
    pub(super) fn into_status(self) -> Status {
        let type_url = "type.googleapis.com/pulumirpc.ErrorResourceInitFailed".into();
        let message = self.reasons.join("; ");
        let details = vec![Detail { type_url, value: self.encode_to_vec().into() }];
        let status =
            DetailedStatus { code: Code::Unknown.into(), message: message.clone(), details };
        Status::with_details(Code::Unknown, message, status.encode_to_vec().into())
    }
}
