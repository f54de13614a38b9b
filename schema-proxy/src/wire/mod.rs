//! The little of plugin protocols 5 and 6 that the rules need.
//!
//! A message is never decoded and encoded again, which would drop what this crate does not declare. An edit is a
//! second message after the first: a reader keeps the last value of a field, and appends to a list.

pub(crate) mod failure;
pub(crate) mod messages;
pub(crate) mod schema;
pub(crate) mod value;

use bytes::{Buf, Bytes};
use prost::encoding::{DecodeContext, WireType, decode_key, skip_field};
use prost::{DecodeError, Message};
use tonic::Status;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Protocol {
    Five,
    Six,
}

impl Protocol {
    pub(crate) fn number(self) -> u8 {
        if self == Protocol::Five { 5 } else { 6 }
    }
}

/// The calls that rules take part in. Their messages have the same fields in both protocols.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Call {
    Schema,
    Configure,
    Validate,
    Upgrade,
    Plan,
    Apply,
}

impl Call {
    pub(crate) fn path(self, protocol: Protocol) -> &'static str {
        let [five, six] = match self {
            Call::Schema => ["/tfplugin5.Provider/GetSchema", "/tfplugin6.Provider/GetProviderSchema"],
            Call::Configure => ["/tfplugin5.Provider/Configure", "/tfplugin6.Provider/ConfigureProvider"],
            Call::Validate => {
                ["/tfplugin5.Provider/ValidateResourceTypeConfig", "/tfplugin6.Provider/ValidateResourceConfig"]
            }
            Call::Upgrade => ["/tfplugin5.Provider/UpgradeResourceState", "/tfplugin6.Provider/UpgradeResourceState"],
            Call::Plan => ["/tfplugin5.Provider/PlanResourceChange", "/tfplugin6.Provider/PlanResourceChange"],
            Call::Apply => ["/tfplugin5.Provider/ApplyResourceChange", "/tfplugin6.Provider/ApplyResourceChange"],
        };
        if protocol == Protocol::Five { five } else { six }
    }

    pub(crate) fn at(path: &str, protocol: Protocol) -> Option<Call> {
        let all = [Call::Schema, Call::Configure, Call::Validate, Call::Upgrade, Call::Plan, Call::Apply];
        all.into_iter().find(|call| call.path(protocol) == path)
    }
}

/// Why a call has no response from the provider.
#[derive(Debug)]
pub(crate) enum Fault {
    /// The provider has answered with this, which the engine gets as it is.
    Provider(Status),
    /// The provider is gone, or a message makes no sense.
    Proxy(String),
}

pub(crate) fn malformed(what: impl std::fmt::Display) -> Fault {
    Fault::Proxy(format!("a message cannot be read: {what}"))
}

pub(crate) fn decode<M: Message + Default>(message: &Bytes) -> Result<M, Fault> {
    M::decode(message.clone()).map_err(malformed)
}

/// `message`, with the fields that `edit` sets.
pub(crate) fn edited(message: &Bytes, edit: &impl Message) -> Bytes {
    if edit.encoded_len() == 0 { message.clone() } else { [&message[..], &edit.encode_to_vec()].concat().into() }
}

/// `message`, with each nested message under `tag` as `edit` gives it. That is the way to change a list's element.
pub(crate) fn rewritten(
    message: &Bytes,
    tag: u32,
    mut edit: impl FnMut(Bytes) -> Result<Bytes, Fault>,
) -> Result<Bytes, Fault> {
    let (mut rest, mut result) = (message.clone(), Vec::with_capacity(message.len()));
    while rest.has_remaining() {
        let start = rest.clone();
        match decode_key(&mut rest).map_err(malformed)? {
            (found, WireType::LengthDelimited) if found == tag => {
                let mut nested = Bytes::new();
                prost::encoding::bytes::merge(
                    WireType::LengthDelimited,
                    &mut nested,
                    &mut rest,
                    DecodeContext::default(),
                )
                .map_err(malformed)?;
                prost::encoding::bytes::encode(tag, &edit(nested)?, &mut result);
            }
            (found, wire_type) => {
                skip_field(wire_type, found, &mut rest, DecodeContext::default())
                    .map_err(|error: DecodeError| malformed(error))?;
                result.extend(&start[..start.len() - rest.len()]);
            }
        }
    }
    Ok(result.into())
}
