//! The three values in a request to plan or apply, and the one in an apply's response.

use bytes::Bytes;
use rmpv::Value as Packed;
use schema_engine::message::decode;
use schema_engine::terraform::value::{pack, unpack};
use schema_plugin::wire::messages::{ApplyResponse, ChangeRequest, Diagnostic};
use schema_plugin::wire::{Fault, edited};

/// The values in a request to plan or apply.
#[derive(Clone, PartialEq)]
pub(super) struct Sides {
    pub(super) prior: Packed,
    pub(super) next: Packed,
    pub(super) config: Packed,
}

impl Sides {
    pub(super) fn of(request: &Bytes) -> Result<Sides, Fault> {
        let ChangeRequest { prior_state, next_state, config } = decode(request)?;
        let side = |value| unpack(value).map(|packed| packed.unwrap_or(Packed::Nil));
        Ok(Sides { prior: side(&prior_state)?, next: side(&next_state)?, config: side(&config)? })
    }

    /// `request`, whose own values are `original`, with these instead.
    pub(super) fn put_in(&self, request: &Bytes, original: &Sides) -> Bytes {
        let changed = |own: &Packed, other: &Packed| if own == other { None } else { pack(own) };
        let edit = ChangeRequest {
            prior_state: changed(&self.prior, &original.prior),
            next_state: changed(&self.next, &original.next),
            config: changed(&self.config, &original.config),
        };
        edited(request, &edit)
    }
}

/// The state in the response to an apply, unless that has failed.
pub(super) fn written_state(response: &Bytes) -> Option<Packed> {
    let ApplyResponse { new_state, diagnostics } = decode(response).ok()?;
    let state = unpack(&new_state).ok()?.filter(Packed::is_map);
    state.filter(|_| !diagnostics.iter().any(Diagnostic::is_error))
}
