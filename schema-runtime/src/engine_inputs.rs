//! Inputs that an engine has already checked, as `audit`, the proxies and served providers meet
//! them.

use crate::create::{self, Occasion, Seed};
use crate::prepared::Prepared;
use crate::record::{Authorship, Desired, drop_defaults};
use crate::table::Resource;
use crate::value::Map;

#[doc(hidden)]
impl Resource<'_> {
    /// Prepares values that may hold outputs, unknown fields and Pulumi's `__defaults`. Nothing in
    /// them is refused.
    pub fn prepare_recorded(&self, desired: Desired, occasion: Occasion<'_>) -> Prepared {
        self.prepare_recorded_with(desired, occasion, &Seed::Random)
    }

    /// As [`Resource::prepare_recorded`], where the engine has a seed for names.
    pub fn prepare_recorded_with(
        &self,
        mut desired: Desired,
        occasion: Occasion<'_>,
        seed: &Seed,
    ) -> Prepared {
        drop_defaults(&mut desired.values);
        desired.authorship =
            Authorship::Recorded { schema_version: self.version, wraps_dynamic: false };
        self.upgrades(&[]).prepare_anyway(&desired, occasion, seed)
    }

    /// Reduces state to the fields that a user can write.
    pub fn keep_inputs(&self, state: &mut Map) {
        create::keep_inputs(self, self.block, state);
    }
}
