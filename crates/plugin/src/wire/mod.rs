//! The little of plugin protocols 5 and 6 that the rules need.
//!
//! A message is never decoded and encoded again, which would drop what this crate does not declare.
//! An edit is a second message after the first: a reader keeps the last value of a field, and
//! appends to a list.

pub mod failure;
pub mod messages;

use bytes::{Buf, Bytes};
use prost::Message;
use schema_engine::message::{Malformed, malformed};
use schema_engine::terraform::Protocol;

/// The calls that rules take part in. Their messages have the same fields in both protocols.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Call {
    Schema,
    Configure,
    Validate,
    Upgrade,
    Plan,
    Apply,
}

impl Call {
    pub fn path(self, protocol: Protocol) -> &'static str {
        let [five, six] = match self {
            Call::Schema => {
                ["/tfplugin5.Provider/GetSchema", "/tfplugin6.Provider/GetProviderSchema"]
            }
            Call::Configure => {
                ["/tfplugin5.Provider/Configure", "/tfplugin6.Provider/ConfigureProvider"]
            }
            Call::Validate => [
                "/tfplugin5.Provider/ValidateResourceTypeConfig",
                "/tfplugin6.Provider/ValidateResourceConfig",
            ],
            Call::Upgrade => [
                "/tfplugin5.Provider/UpgradeResourceState",
                "/tfplugin6.Provider/UpgradeResourceState",
            ],
            Call::Plan => {
                ["/tfplugin5.Provider/PlanResourceChange", "/tfplugin6.Provider/PlanResourceChange"]
            }
            Call::Apply => [
                "/tfplugin5.Provider/ApplyResourceChange",
                "/tfplugin6.Provider/ApplyResourceChange",
            ],
        };
        if protocol == Protocol::Five { five } else { six }
    }

    pub fn at(path: &str, protocol: Protocol) -> Option<Call> {
        let all =
            [Call::Schema, Call::Configure, Call::Validate, Call::Upgrade, Call::Plan, Call::Apply];
        all.into_iter().find(|call| call.path(protocol) == path)
    }
}

/// Why a call has no response from the provider.
#[derive(Debug, thiserror::Error)]
pub enum Fault {
    /// The provider has answered with this, which the engine gets as it is.
    #[cfg(feature = "client")]
    #[error("the provider answers: {}", .0.message())]
    Provider(tonic::Status),
    /// The provider is gone, or a message makes no sense.
    #[error("{0}")]
    Proxy(String),
}

impl From<Malformed> for Fault {
    fn from(cause: Malformed) -> Self {
        Fault::Proxy(cause.to_string())
    }
}

/// `message`, with the fields that `edit` sets.
pub fn edited(message: &Bytes, edit: &impl Message) -> Bytes {
    if edit.encoded_len() == 0 {
        message.clone()
    } else {
        [&message[..], &edit.encode_to_vec()].concat().into()
    }
}

/// As [`edited`], but what `edit` sets takes the place of a list, a map or a nested message, and is
/// not merged into it.
pub fn replaced(message: &Bytes, edit: &impl Message) -> Result<Bytes, Fault> {
    let edit = Bytes::from(edit.encode_to_vec());
    let mut rest = edit.clone();
    let mut tags = Vec::new();
    while rest.has_remaining() {
        tags.push(next_field(&mut rest)?.0);
    }
    Ok([without(message, &tags)?, edit].concat().into())
}

/// `message`, less the fields with these numbers.
pub fn without(message: &Bytes, tags: &[u32]) -> Result<Bytes, Fault> {
    let mut rest = message.clone();
    let mut result = Vec::with_capacity(message.len());
    while rest.has_remaining() {
        let start = rest.clone();
        if !tags.contains(&next_field(&mut rest)?.0) {
            result.extend(&start[..start.len() - rest.len()]);
        }
    }
    Ok(result.into())
}

/// `message`, with each nested message under `tag` as `edit` gives it. That is the way to change a
/// list's element.
pub fn rewritten(
    message: &Bytes,
    tag: u32,
    mut edit: impl FnMut(Bytes) -> Result<Bytes, Fault>,
) -> Result<Bytes, Fault> {
    let mut rest = message.clone();
    let mut result = Vec::with_capacity(message.len());
    while rest.has_remaining() {
        let start = rest.clone();
        let (found, content) = next_field(&mut rest)?;
        match content.filter(|_| found == tag) {
            Some(nested) => write_field(tag, &edit(nested)?, &mut result),
            None => result.extend(&start[..start.len() - rest.len()]),
        }
    }
    Ok(result.into())
}

const VARINT: usize = 0;
const EIGHT_BYTES: usize = 1;
const LENGTH_DELIMITED: usize = 2;
const FOUR_BYTES: usize = 5;

/// Takes one field off `message`, and gives its number, with its content if that may be a message.
fn next_field(message: &mut Bytes) -> Result<(u32, Option<Bytes>), Malformed> {
    let key = prost::decode_length_delimiter(&mut *message).map_err(malformed)?;
    let length = match key & 7 {
        VARINT => message.iter().take_while(|byte| **byte >= 0x80).count() + 1,
        EIGHT_BYTES => 8,
        LENGTH_DELIMITED => prost::decode_length_delimiter(&mut *message).map_err(malformed)?,
        FOUR_BYTES => 4,
        _ => return Err(malformed("it has a group, which no plugin protocol uses")),
    };
    if length > message.len() {
        return Err(malformed("it ends in the middle of a field"));
    }
    let content = message.split_to(length);
    Ok((
        u32::try_from(key >> 3).map_err(malformed)?,
        (key & 7 == LENGTH_DELIMITED).then_some(content),
    ))
}

fn write_field(tag: u32, content: &[u8], message: &mut Vec<u8>) {
    // A key is written as a length is, and a `Vec` always has room.
    for number in [(tag as usize) << 3 | LENGTH_DELIMITED, content.len()] {
        _ = prost::encode_length_delimiter(number, message);
    }
    message.extend(content);
}
