//! Finds the destructive steps in an engine's own plan.
//!
//! It is the work behind `schema-compiler audit` and the guard of `schema-proxy run`, and is not a stable interface.

mod address;
mod allow;
mod coverage;
mod cure;
mod deletes;
mod document;
mod findings;
mod hazard;
mod judged;
mod live;
mod marks;
mod names;
mod owners;
mod place;
mod plan;
mod pulumi;
mod reads;
mod renames;
mod terraform;

use std::collections::BTreeMap;
use std::sync::Arc;

#[doc(hidden)]
pub use allow::Allow;
#[doc(hidden)]
pub use coverage::Coverage;
#[doc(hidden)]
pub use cure::MovedBlock;
#[doc(hidden)]
pub use deletes::{Deletes, KeptObject, are_alike};
use findings::Group;
use hazard::Hazard;
#[doc(hidden)]
pub use live::{Record, Standing, Verdict, judge_live_delete};
#[doc(hidden)]
pub use marks::may_keep_stored_values;
use place::Places;
use plan::{Operation, Plan, Proof};
#[doc(hidden)]
pub use pulumi::packages;
use schema_overlay::bridge::Mapping;
use schema_overlay::diagnostic::{Diagnostic, Diagnostics};
use schema_overlay::model::Engine;
use schema_runtime::Provider;
use schema_runtime::internal::Lineage;
#[doc(hidden)]
pub use terraform::SavedPlan;

/// A plan, and what it is held against.
#[doc(hidden)]
pub struct Request<'r> {
    /// What the engine prints as JSON.
    pub plan: &'r str,
    pub saved: Option<&'r SavedPlan>,
    pub providers: &'r [&'r Provider<'r>],
    /// By which Pulumi's types reach tables in Terraform's names.
    pub mappings: &'r [Arc<Mapping>],
    pub allowed: &'r [Allow],
}

/// What an audit gives besides its diagnostics.
#[doc(hidden)]
pub struct Audit {
    pub coverage: Coverage,
    /// How many findings were allowed.
    pub allowed: usize,
    /// Each once.
    pub moves: Vec<MovedBlock>,
}

/// Reports each finding. `Err` if the text is no plan.
#[doc(hidden)]
pub fn audit(request: &Request<'_>, sink: &mut Diagnostics) -> Result<Audit, Diagnostic> {
    let plan = read(request, Proof::Likely, sink)?;
    let Examined { mut hazards, unreadable } = examine(&plan, request.providers);
    let found = hazards.len();
    hazards.retain(|hazard| !hazard.is_allowed(request.allowed));
    let (allowed, moves) = (found - hazards.len(), cure::prescribe(&plan, &mut hazards));
    sink.extend(hazards.into_iter().map(|hazard| hazard.diagnostic));
    let coverage = coverage::measure(&plan, request, &unreadable, sink);
    Ok(Audit { coverage, allowed, moves })
}

/// Says which deletes must not reach the provider. Nothing is presumed here, since it decides what is done.
#[doc(hidden)]
pub fn judge_deletes(request: &Request<'_>) -> Result<Deletes, Diagnostic> {
    let plan = read(request, Proof::Sure, &mut Diagnostics::default())?;
    let Examined { hazards, .. } = examine(&plan, request.providers);
    let (allowed, mut hazards): (Vec<_>, _) = hazards.into_iter().partition(|each| each.is_allowed(request.allowed));
    cure::prescribe(&plan, &mut hazards);
    Ok(Deletes { exposures: marks::find(&plan, request), ..deletes::judge(&plan, hazards, &allowed, request) })
}

fn read(request: &Request<'_>, proof: Proof, sink: &mut Diagnostics) -> Result<Plan, Diagnostic> {
    match document::engine_of(request.plan)? {
        Engine::Terraform => terraform::read(request.plan, request.saved, proof, sink),
        Engine::Pulumi => pulumi::read(request, sink),
    }
}

struct Examined<'p> {
    hazards: Vec<Hazard<'p>>,
    /// Those whose state could not be upgraded or compared.
    unreadable: Vec<&'p Operation>,
}

fn examine<'p>(plan: &'p Plan, providers: &[&Provider<'_>]) -> Examined<'p> {
    let lineage = Lineage::new(providers);
    let mut groups: BTreeMap<&str, Group<'p, '_>> = BTreeMap::new();
    for operation in &plan.operations {
        for table in operation.tables(providers, &lineage) {
            groups.entry(table.name()).or_insert(Group::new(table)).members.push(operation);
        }
        for table in operation.related_tables(providers, &lineage) {
            groups.entry(table.name()).or_insert(Group::new(table)).relatives.push(operation);
        }
    }
    let places = Places::new(plan, providers);
    let mut hazards = Vec::new();
    let mut unreadable = Vec::new();
    for group in groups.values() {
        unreadable.extend(findings::find(plan.engine, group, &places, &mut hazards));
    }
    hazard::drop_repeats(&mut hazards);
    match plan.engine {
        Engine::Terraform => renames::find(plan, providers, &places, &mut hazards),
        Engine::Pulumi => reads::find(plan, &mut hazards),
    }
    Examined { hazards, unreadable }
}
