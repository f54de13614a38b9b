//! Protobuf messages as bytes.

use std::fmt::Display;

use bytes::Bytes;
use prost::Message;

/// The error for a message, or a value in one, that makes no sense.
#[derive(Debug, thiserror::Error)]
#[error("a message cannot be read: {0}")]
pub struct Malformed(String);

pub fn malformed(cause: impl Display) -> Malformed {
    Malformed(cause.to_string())
}

pub fn decode<M: Message + Default>(message: &Bytes) -> Result<M, Malformed> {
    M::decode(message.clone()).map_err(malformed)
}

pub fn encoded(message: &impl Message) -> Bytes {
    message.encode_to_vec().into()
}
