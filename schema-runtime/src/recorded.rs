//! Inputs that an engine has already checked, as `audit` and the proxy meet them.

use crate::create::{Occasion, Prepared, Seed};
use crate::record::{Authorship, Desired, drop_defaults};
use crate::table::Resource;

/// Prepares values that may hold outputs, unknown fields and Pulumi's `__defaults`. Nothing in them is refused.
pub fn prepare_recorded(resource: &Resource<'_>, mut desired: Desired, occasion: Occasion<'_>) -> Prepared {
    drop_defaults(&mut desired.values);
    desired.authorship = Authorship::Recorded { schema_version: resource.version, wraps_dynamic: false };
    resource.upgrades(&[]).prepare_anyway(&desired, occasion, &Seed::Random)
}
