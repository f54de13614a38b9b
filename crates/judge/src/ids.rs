//! A delete of an object that another record imports, reads or keeps under the same ID. It needs no
//! rule.

use std::collections::{HashMap, HashSet};

use schema_engine::plan::{Operation, Plan};
use schema_runtime::plan::Lineage;
use schema_runtime::{Code, Map, Problem, Provider, Resource, Sameness};

use crate::hazard::{Concern, Hazard};
use crate::judged::are_alike;
use crate::place::Places;
use crate::tables::{has_identity, holds_object, own_table, related_tables};

/// How many records of one ID are looked at. Some types have one ID for all their objects.
const MOST_NAMESAKES: usize = 64;

/// How a record comes by an ID.
#[derive(Clone, Copy, PartialEq)]
enum Hold {
    Imports,
    Reads,
    Keeps,
}

pub(crate) fn find<'p>(
    plan: &'p Plan,
    providers: &[&Provider<'_>],
    lineage: &Lineage<'_>,
    places: &Places<'_>,
    hazards: &mut Vec<Hazard<'p>>,
) {
    let holders = holders_by_id(plan);
    let mut judged = HashSet::new();
    for hazard in hazards.iter().filter(|hazard| matches!(hazard.concern, Concern::Delete { .. })) {
        judged.insert(hazard.subject.key());
    }
    for doomed in plan.operations.iter().filter(|each| each.deletes) {
        let Some(namesakes) = doomed.stored_id().and_then(|id| holders.get(id)) else { continue };
        if judged.contains(&doomed.key()) || !holds_object(doomed, providers) {
            continue;
        }
        let table = own_table(doomed, providers);
        let relatives = related_tables(doomed, providers, lineage);
        for &(heir, hold) in namesakes.iter().take(MOST_NAMESAKES) {
            let is_related = heir.type_name == doomed.type_name
                || relatives.iter().any(|related| related.name() == heir.type_name);
            let is_candidate = match hold {
                Hold::Imports => {
                    heir.wanted_id.as_deref() == doomed.stored_id() || agree(doomed, heir)
                }
                Hold::Reads => doomed.has_left,
                Hold::Keeps => may_be_twins(doomed, heir, providers),
            };
            // A part of an object may be imported by that object's ID, so another type is in doubt.
            let may_be_related = hold == Hold::Imports && heir.provider == doomed.provider;
            if heir.key() == doomed.key() || !is_candidate || !(is_related || may_be_related) {
                continue;
            }
            let place = place_of_both(doomed, heir, table, places);
            if place != Sameness::Different {
                hazards.push(hit(doomed, heir, hold, is_related && place == Sameness::Same));
                break;
            }
        }
    }
}

fn holders_by_id(plan: &Plan) -> HashMap<&str, Vec<(&Operation, Hold)>> {
    let mut holders: HashMap<_, Vec<_>> = HashMap::new();
    for importer in plan.operations.iter().filter(|each| each.imports) {
        // The provider may take one form of an ID, and store another.
        let read_id = importer.stored_id().filter(|_| !importer.deletes);
        for id in [importer.wanted_id.as_deref(), read_id].into_iter().flatten() {
            holders.entry(id).or_default().push((importer, Hold::Imports));
        }
    }
    let readers = plan.reads.iter().map(|each| (each, Hold::Reads));
    let keepers = plan.operations.iter().filter(|each| each.is_stored() && !each.creates);
    let keepers = keepers.filter(|each| each.after.is_some()).map(|each| (each, Hold::Keeps));
    for (holder, hold) in readers.chain(keepers) {
        if let Some(id) = holder.stored_id() {
            holders.entry(id).or_default().push((holder, hold));
        }
    }
    holders
}

/// Where a type has an identity, that has had its say.
fn may_be_twins(doomed: &Operation, keeper: &Operation, providers: &[&Provider<'_>]) -> bool {
    let is_expected = own_table(doomed, providers)
        .is_some_and(|table| table.allowed().contains(&Code::IdentityUnknown));
    !is_expected && !has_identity(doomed, providers) && agree(doomed, keeper)
}

fn states<'o>(a: &'o Operation, b: &'o Operation) -> Option<(&'o Map, &'o Map)> {
    Some((&a.before.as_ref()?.state, &b.before.as_ref()?.state))
}

fn agree(a: &Operation, b: &Operation) -> bool {
    states(a, b).is_some_and(|(a, b)| are_alike(a, b))
}

fn place_of_both(
    doomed: &Operation,
    heir: &Operation,
    table: Option<&Resource<'_>>,
    places: &Places<'_>,
) -> Sameness {
    if let (Some(table), Some((old, new))) = (table, states(doomed, heir)) {
        for name in table.identity_keys().iter().chain(table.scope_settings()) {
            let [old, new] =
                [old, new].map(|state| state.get(*name).and_then(|each| each.as_str()));
            if old.zip(new).is_some_and(|(old, new)| old != new) {
                return Sameness::Different;
            }
        }
    }
    if !doomed.configurations.is_empty() {
        let likeness = places.compare(table, doomed, heir);
        let at_best = if likeness.is_presumed { Sameness::Unknown } else { Sameness::Same };
        return likeness.sameness.max(at_best);
    }
    let before = doomed.before.as_ref();
    let is_one_provider =
        before.is_some_and(|old| old.alias == heir.alias && old.scope == heir.scope);
    if is_one_provider { Sameness::Same } else { Sameness::Unknown }
}

fn hit<'p>(
    doomed: &'p Operation,
    heir: &'p Operation,
    hold: Hold,
    is_one_kind_and_place: bool,
) -> Hazard<'p> {
    let from = &doomed.address;
    let to = &heir.address;
    let verb = if hold == Hold::Imports { "imports" } else { "reads" };
    let is_sure = is_one_kind_and_place && hold != Hold::Keeps;
    let finding = if is_sure {
        let message =
            format!("the delete of `{from}` would hit what `{to}` {verb}, by the same ID");
        Problem::error(Code::RenameDeletesObject, message)
    } else if hold == Hold::Keeps {
        let message = format!("`{from}` is deleted, and `{to}` has the same ID and stored values");
        Problem::warning(Code::IdentityUnknown, message)
    } else {
        let message = format!(
            "`{from}` is deleted, and `{to}` {verb} the same ID as another type, or through another provider"
        );
        Problem::warning(Code::IdentityUnknown, message)
    };
    Hazard::new(finding, doomed, Concern::Delete { heir, is_sure })
}
