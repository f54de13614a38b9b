//! The one judge: operations in; findings, and a verdict on each delete, out.
//!
//! `audit` and `run` give it an engine's plan. A plugin that sees no plan gives it what has
//! happened so far, through a [`Ledger`]. This crate is shared by this project's own programs, and
//! is not a stable interface.

#![allow(missing_docs)]

mod allow;
mod clean;
mod coverage;
mod cure;
mod deletes;
mod differences;
mod examine;
mod findings;
mod hazard;
mod ids;
pub mod inquiry;
mod judged;
mod ledger;
mod leftovers;
mod marks;
mod owners;
mod place;
mod renames;
mod respellings;
mod rules;
mod shell;
mod skips;
mod tables;
mod trial;
mod turns;

pub use allow::{Allow, NoAllow};
pub use coverage::{Coverage, UncoveredHelp};
pub use cure::MovedBlock;
pub use deletes::{Deletes, KeptObject};
pub use differences::{Difference, differences};
use examine::{Examined, examine};
pub use ledger::{Checks, Decision, Ledger, Record, Recourse, Standing, judge_call};
pub use marks::may_keep_stored_values;
pub use respellings::NARROW_KINDS;
pub use rules::{Caution, Rules};
use schema_engine::plan::Plan;
use schema_runtime::Problem;
pub use shell::in_shell;
pub use skips::Skips;
pub use trial::{Move, Ruling, Trial};
pub use turns::{Activity, Turn};

/// What an audit has found.
pub struct Audit {
    pub findings: Vec<Problem>,
    pub coverage: Coverage,
    /// How many findings were allowed.
    pub allowed: usize,
    /// The `moved` blocks of the cures, each once.
    pub moves: Vec<MovedBlock>,
}

/// Finds all that is wrong with a plan, each with its cure.
pub fn audit(plan: &Plan, rules: &Rules<'_>, help: UncoveredHelp<'_>) -> Audit {
    let Examined { mut hazards, unreadable } = examine(plan, rules.providers);
    let found = hazards.len();
    hazards.retain(|hazard| !hazard.is_allowed(rules.allowed));
    let allowed = found - hazards.len();
    let moves = cure::prescribe(plan, &mut hazards);

    let mut findings = plan.gaps.clone();
    findings.extend(hazards.into_iter().map(|hazard| hazard.finding));
    let coverage = coverage::measure(plan, rules, &unreadable, help, &mut findings);
    Audit { findings, coverage, allowed, moves }
}
