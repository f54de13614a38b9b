//! Holds each operation against the tables that speak of it.

use std::collections::BTreeMap;

use schema_engine::plan::{Operation, Plan};
use schema_runtime::Provider;
use schema_runtime::plan::Lineage;

use crate::findings::{self, Group};
use crate::hazard::{self, Hazard};
use crate::place::Places;
use crate::tables::{judging_tables, related_tables};
use crate::{ids, renames, respellings};

pub(crate) struct Examined<'p> {
    pub(crate) hazards: Vec<Hazard<'p>>,
    /// The operations whose state could not be upgraded or compared.
    pub(crate) unreadable: Vec<&'p Operation>,
}

pub(crate) fn examine<'p>(plan: &'p Plan, providers: &[&Provider<'_>]) -> Examined<'p> {
    let lineage = Lineage::new(providers);
    let mut groups: BTreeMap<&str, Group<'p, '_>> = BTreeMap::new();
    for operation in &plan.operations {
        for table in judging_tables(operation, providers, &lineage) {
            groups.entry(table.name()).or_insert(Group::new(table)).members.push(operation);
        }
        for table in related_tables(operation, providers, &lineage) {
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
    ids::find(plan, providers, &lineage, &places, &mut hazards);
    renames::find(plan, providers, &lineage, &places, &mut hazards);
    respellings::find(plan, providers, &mut hazards);
    // What the plan leaves out can be hit, and does nothing itself.
    hazards.retain(|hazard| !hazard.subject.is_left_out);
    unreadable.retain(|operation| !operation.is_left_out);
    Examined { hazards, unreadable }
}
