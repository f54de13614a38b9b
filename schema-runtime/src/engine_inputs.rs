//! Inputs that an engine has already checked, as `audit` and the proxy meet them.

use crate::create::{Occasion, Seed};
use crate::prepared::Prepared;
use crate::problem::Problem;
use crate::record::{Authorship, Desired, drop_defaults};
use crate::table::Resource;
use crate::value::Value;

/// Prepares values that may hold outputs, unknown fields and Pulumi's `__defaults`. Nothing in them is refused.
pub fn prepare_recorded(resource: &Resource<'_>, desired: Desired, occasion: Occasion<'_>) -> Prepared {
    prepare_recorded_with(resource, desired, occasion, &Seed::Random)
}

/// As [`prepare_recorded`], where the engine has a seed for names.
pub fn prepare_recorded_with(
    resource: &Resource<'_>,
    mut desired: Desired,
    occasion: Occasion<'_>,
    seed: &Seed,
) -> Prepared {
    drop_defaults(&mut desired.values);
    desired.authorship = Authorship::Recorded { schema_version: resource.version, wraps_dynamic: false };
    resource.upgrades(&[]).prepare_anyway(&desired, occasion, seed)
}

/// Reads JSON that an engine wrote, in which no member is a marker.
pub fn parse_literal(json: &str) -> Result<Value, Problem> {
    Value::from_literal_json(json)
}
