//! `likely-rename`: a delete and a create of one type whose values agree, one to one. It needs no
//! rule.

use std::collections::{BTreeMap, HashMap, HashSet};

use schema_engine::plan::{Operation, Plan};
use schema_runtime::diff::traits_of;
use schema_runtime::{Code, Map, Problem, Provider, Resource, Sameness, Value};

use crate::hazard::{Concern, Hazard};
use crate::judged::{Judged, judge};
use crate::place::Places;

/// The deletes and creates of one type that no rule has paired.
#[derive(Default)]
struct Unpaired<'p> {
    deletes: Vec<(&'p Operation, &'p Map)>,
    creates: Vec<(&'p Operation, &'p Map)>,
}

pub(crate) fn find<'p>(
    plan: &'p Plan,
    providers: &[&Provider<'_>],
    places: &Places<'_>,
    hazards: &mut Vec<Hazard<'p>>,
) {
    let mut paired = HashSet::new();
    for hazard in hazards.iter() {
        paired.extend(
            hazard.handover().into_iter().flat_map(|(heir, _)| [hazard.subject.key(), heir.key()]),
        );
    }
    let mut by_type: BTreeMap<&str, Unpaired<'p>> = BTreeMap::new();
    for operation in
        plan.operations.iter().filter(|each| !paired.contains(&each.key()) && !each.is_deposed)
    {
        let unpaired = by_type.entry(&operation.type_name).or_default();
        match (&operation.before, &operation.after) {
            (Some(before), None) if operation.deletes => {
                unpaired.deletes.push((operation, &before.state))
            }
            (None, Some(after)) => unpaired.creates.push((operation, after)),
            _ => {}
        }
    }
    for (type_name, unpaired) in by_type {
        let table = providers.iter().find_map(|provider| provider.resource(type_name));
        for (doomed, heir) in unpaired.pairs(table, places) {
            let message = format!(
                "`{}` is deleted, and `{}` is created with the same values, which looks like a rename",
                doomed.address, heir.address
            );
            let warning = Problem::warning(Code::LikelyRename, message);
            hazards.push(Hazard::new(warning, doomed, Concern::Delete { heir, is_sure: false }));
        }
    }
}

impl<'p> Unpaired<'p> {
    fn pairs(
        &self,
        table: Option<&Resource<'_>>,
        places: &Places<'_>,
    ) -> Vec<(&'p Operation, &'p Operation)> {
        if self.deletes.is_empty() || self.creates.is_empty() {
            return Vec::new();
        }
        let index = DeleteIndex::new(table, &self.deletes);
        let mut answers: HashMap<_, Vec<usize>> = HashMap::new();
        let mut heirs: BTreeMap<usize, Vec<Option<&Operation>>> = BTreeMap::new();
        for &(create, values) in &self.creates {
            let fits = |position: &usize| {
                let (delete, state) = self.deletes[*position];
                agree(table, (delete, state), (create, values))
                    && places.compare(table, delete, create).sameness != Sameness::Different
            };
            // Instances that are all alike would each look at every delete.
            let question = (
                Value::Map(values.clone()).to_json(),
                &create.alias,
                &create.unwritten,
                create.is_declared,
            );
            let fitting = answers.entry(question).or_insert_with(|| {
                index.having(traits_of(table, values)).filter(fits).take(2).collect()
            });
            for position in fitting.iter() {
                heirs.entry(*position).or_default().push((fitting.len() == 1).then_some(create));
            }
        }
        let mut pairs = Vec::new();
        for (position, heirs) in heirs {
            if let [Some(heir)] = heirs[..] {
                pairs.push((self.deletes[position].0, heir));
            }
        }
        pairs
    }
}

/// The deletes of one type, by the plain values at any depth of their state.
struct DeleteIndex {
    /// Those of each delete, sorted.
    traits: Vec<Vec<u64>>,
    by_trait: HashMap<u64, Vec<usize>>,
    all: Vec<usize>,
}

impl DeleteIndex {
    fn new(table: Option<&Resource<'_>>, deletes: &[(&Operation, &Map)]) -> DeleteIndex {
        let mut index = DeleteIndex {
            traits: Vec::new(),
            by_trait: HashMap::new(),
            all: (0..deletes.len()).collect(),
        };
        for (position, (delete, state)) in deletes.iter().enumerate() {
            let mut traits = traits_of(table, state);
            if let Some(table) = table.filter(|table| !table.all_upgrades().is_empty())
                && let Ok(Judged { old: Some((upgraded, _)), .. }) = judge(table, delete)
            {
                traits.extend(traits_of(Some(table), &upgraded.state));
                traits.sort_unstable();
                traits.dedup();
            }
            for each in &traits {
                index.by_trait.entry(*each).or_default().push(position);
            }
            index.traits.push(traits);
        }
        index
    }

    /// The positions of the deletes that have all of `wanted`. The rarest of those leaves few to
    /// look at.
    fn having(&self, wanted: Vec<u64>) -> impl Iterator<Item = usize> {
        let mut fewest = &self.all[..];
        for each in &wanted {
            let holders = self.by_trait.get(each).map_or(&[][..], Vec::as_slice);
            if holders.len() < fewest.len() {
                fewest = holders;
            }
        }
        let has_all = move |position: &usize| {
            wanted.iter().all(|each| self.traits[*position].binary_search(each).is_ok())
        };
        fewest.iter().copied().filter(has_all)
    }
}

fn agree(
    table: Option<&Resource<'_>>,
    (delete, state): (&Operation, &Map),
    (create, values): (&Operation, &Map),
) -> bool {
    let mut differing = Vec::new();
    for (name, wanted) in values {
        let is_written = create.is_declared && !create.unwritten.contains(name);
        if *wanted == Value::Unknown && is_written {
            return false;
        } else if !is_like(state.get(name).unwrap_or(&Value::Null), wanted) {
            differing.push(name.as_str());
        }
    }
    differing.is_empty()
        || table.is_some_and(|table| are_respellings(table, delete, create, &differing))
}

/// A provider stores an unset value as its empty or zero one, and fills in what is unknown.
fn is_like(stored: &Value, wanted: &Value) -> bool {
    let is_nothing = |value: &Value| {
        ["null", "false", "0", "\"\"", "[]", "{}"].contains(&value.to_json().as_str())
    };
    match (stored, wanted) {
        (_, Value::Unknown) => true,
        (Value::Null, other) | (other, Value::Null) => is_nothing(other),
        (Value::List(stored), Value::List(wanted)) => {
            stored.len() == wanted.len()
                && stored.iter().zip(wanted).all(|(stored, wanted)| is_like(stored, wanted))
        }
        (Value::Map(members), Value::Map(others)) => members
            .keys()
            .chain(others.keys())
            .all(|name| is_like(stored.get(name), wanted.get(name))),
        _ => stored == wanted,
    }
}

fn are_respellings(
    table: &Resource<'_>,
    delete: &Operation,
    create: &Operation,
    fields: &[&str],
) -> bool {
    let may_be_respelled = |name: &&str| {
        table.field(name).is_some_and(|field| !field.kinds().is_empty() || field.ty().holds_block())
    };
    let diff = || {
        let old = judge(table, delete).ok()?.old?;
        let new = judge(table, create).ok()?.new?;
        table.compare(&old.0, &new.0).ok()
    };

    fields.iter().all(may_be_respelled)
        && diff().is_some_and(|diff| {
            !diff.changes.iter().any(|change| fields.contains(&change.location.top_field()))
        })
}
