//! Keeps what the user wrote in the record's private data, from one apply to the next plan.

use bytes::Bytes;
use rmpv::Value as Packed;
use schema_engine::message::decode;
use schema_engine::terraform::private::{recollection_in, with_recollection};
use schema_plugin::wire::messages::{AppliedPrivate, CarriedPrivate, GivenPrivate};
use schema_plugin::wire::{Fault, edited};
use schema_runtime::recollection::Recollection;

use super::Exchange;
use super::sides::written_state;

impl Exchange<'_> {
    /// What the record of a plan or an apply recalls.
    pub(super) fn recalled(&self) -> Recollection {
        let given = decode::<GivenPrivate>(&self.request);
        given.map(|given| recollection_in(&given.private)).unwrap_or_default()
    }

    /// The `response` to a plan, which then takes the record's recollection to the apply.
    pub(super) fn carrying_recollection(&self, response: Bytes) -> Result<Bytes, Fault> {
        if !self.fitted.table.needs_recollection() {
            return Ok(response);
        }
        let CarriedPrivate { private } = decode(&response)?;
        let private = with_recollection(&private, &self.recalled());
        Ok(edited(&response, &CarriedPrivate { private }))
    }

    /// The `response` to an apply, with the recollection of this write. After a failure it has the
    /// earlier one.
    pub(super) fn recalling_write(&self, config: &Packed, response: &Bytes) -> Option<Bytes> {
        let table = Some(&self.fitted.table).filter(|table| table.needs_recollection())?;
        let recollection = match written_state(response) {
            Some(state) => table.recollection(&self.members(config), &self.members(&state)),
            None => self.recalled(),
        };
        let AppliedPrivate { private } = decode(response).ok()?;
        let private = with_recollection(&private, &recollection);
        Some(edited(response, &AppliedPrivate { private }))
    }
}
