//! The one judge: operations in; findings, and a verdict on each delete, out.
//!
//! `audit` and `run` give it an engine's plan. A plugin that sees no plan gives it what has
//! happened so far, through a [`Ledger`]. This crate is shared by this project's own programs, and
//! is not a stable interface.

#![allow(missing_docs)]

mod allow;
mod coverage;
mod cure;
mod deletes;
mod examine;
mod findings;
mod hazard;
mod judged;
mod ledger;
mod marks;
mod owners;
mod place;
mod reads;
mod renames;
mod shell;
mod skips;
mod tables;
mod turns;

pub use allow::{Allow, NoAllow};
pub use coverage::{Coverage, UncoveredHelp};
pub use cure::MovedBlock;
pub use deletes::{Deletes, KeptObject};
use examine::{Examined, examine};
pub use ledger::{Decision, Ledger, Record, Standing};
pub use marks::may_keep_stored_values;
use schema_engine::plan::Plan;
pub use schema_runtime::deletes::Footing;
use schema_runtime::{Problem, Provider};
pub use shell::in_shell;
pub use skips::Skips;
pub use turns::{Activity, Turn};

/// What operations are held against.
#[derive(Clone, Copy)]
pub struct Rules<'r> {
    pub providers: &'r [&'r Provider<'r>],
    /// The findings that the user expects.
    pub allowed: &'r [Allow],
}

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

/// Says which of a plan's deletes must not reach the provider.
pub fn judge_deletes(plan: &Plan, rules: &Rules<'_>) -> Deletes {
    let mut hazards = examine(plan, rules.providers).hazards;
    let allowed: Vec<_> =
        hazards.extract_if(.., |hazard| hazard.is_allowed(rules.allowed)).collect();
    cure::prescribe(plan, &mut hazards);
    Deletes {
        exposures: marks::find(plan, rules),
        ..deletes::judge(plan, hazards, &allowed, rules)
    }
}
