//! The plan across resources: which record is which desired resource, and what to do in which order.

mod cohort;
mod decide;
mod order;
mod pairing;
mod route;
mod step;

use cohort::Cohort;
use order::Phase;
pub use step::{Action, Cause, PlanStep};

use crate::create::Seed;
use crate::problem::Problem;
use crate::record::{Desired, Stored};
use crate::table::Provider;

/// What a plan takes beside the tables and the resources.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct PlanOptions {
    /// Where generated names get their random part.
    pub seed: Seed,
    /// Resources to replace although nothing changed, each as `NAME` or as a Terraform address.
    pub replace: Vec<String>,
}

/// Steps in the order in which to run them, after which exactly the desired objects remain.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Plan {
    /// Empty if any problem is an error, since part of a plan could delete what the rest would keep.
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
pub fn plan(providers: &[&Provider<'_>], stored: &[Stored], desired: &[Desired], options: &PlanOptions) -> Plan {
    let mut problems = route::unmatched_replacements(desired, options);
    let mut placed = Vec::new();
    for group in route::by_type(providers, stored, desired, options, &mut problems) {
        let mut cohort = Cohort::read(&group, stored, desired, options);
        placed.extend(cohort.steps());
        problems.append(&mut cohort.problems);
    }
    placed.sort_by_key(|(phase, _): &(Phase, PlanStep)| *phase);
    let mut plan = Plan { steps: placed.into_iter().map(|(_, step)| step).collect(), problems };
    if plan.failed() {
        plan.steps.clear();
    }
    plan
}
