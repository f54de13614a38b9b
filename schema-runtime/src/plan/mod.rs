//! The plan across resources: which record is which desired resource, and what to do in which
//! order.

mod cohort;
mod decide;
mod lineage;
mod linked;
mod order;
mod outline;
mod pairing;
mod relatives;
mod request;
mod route;
mod step;
mod uncovered;

pub use lineage::Lineage;
pub use outline::Outline;
pub use request::PlanOptions;
pub use step::{Action, Cause, PlanStep};

use crate::problem::Problem;
use crate::record::{Desired, Stored};
use crate::table::Provider;

/// Steps in the order in which to run them, after which exactly the desired objects remain.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Plan {
    /// Empty if any problem is an error, since part of a plan could delete what the rest would
    /// keep.
    pub steps: Vec<PlanStep>,
    /// Errors and warnings.
    pub problems: Vec<Problem>,
}

impl Plan {
    /// Whether a problem is an error.
    pub fn failed(&self) -> bool {
        self.problems.iter().any(Problem::is_error)
    }
}

/// Plans the way from the `stored` records to the `desired` resources.
pub fn plan(
    providers: &[&Provider<'_>],
    stored: &[Stored],
    desired: &[Desired],
    options: &PlanOptions,
) -> Plan {
    let outline = Outline::new(providers, stored, desired, options);
    let steps: Result<Vec<_>, _> = outline.steps().collect();
    match steps {
        Ok(steps) => Plan { steps, problems: outline.problems },
        Err(error) => {
            Plan { steps: Vec::new(), problems: [outline.problems, error.problems].concat() }
        }
    }
}
