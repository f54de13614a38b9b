//! `likely-rename`: a delete and a create of one type whose values agree, one to one. It needs no rule.

use std::collections::{BTreeMap, HashMap, HashSet};

use schema_overlay::diagnostic::{Code, Diagnostic};
use schema_overlay::model::Engine;
use schema_runtime::{Map, Provider, Resource, Sameness, Value};

use crate::hazard::{Concern, Hazard};
use crate::judged::judge;
use crate::place::Places;
use crate::plan::{Operation, Plan};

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
        paired.extend(hazard.handover().into_iter().flat_map(|(heir, _)| [hazard.subject.key(), heir.key()]));
    }
    let mut by_type: BTreeMap<&str, Unpaired<'p>> = BTreeMap::new();
    for operation in plan.operations.iter().filter(|each| !paired.contains(&each.key()) && !each.is_deposed) {
        let unpaired = by_type.entry(&operation.type_name).or_default();
        match (&operation.before, &operation.after) {
            (Some(before), None) if operation.deletes => unpaired.deletes.push((operation, &before.state)),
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
            let warning = Diagnostic::warning(Code::LikelyRename, message);
            hazards.push(Hazard::new(warning, doomed, Concern::Delete { heir, is_sure: false }));
        }
    }
}

impl<'p> Unpaired<'p> {
    fn pairs(&self, table: Option<&Resource<'_>>, places: &Places<'_>) -> Vec<(&'p Operation, &'p Operation)> {
        let is_plain =
            |name: &str| table.and_then(|table| table.field(name)).is_none_or(|field| field.kinds().is_empty());
        let mut by_text: HashMap<(&str, &str), Vec<usize>> = HashMap::new();
        for (position, (_, state)) in self.deletes.iter().enumerate() {
            for (name, text) in texts(state) {
                by_text.entry((name, text)).or_default().push(position);
            }
        }
        let all: Vec<_> = (0..self.deletes.len()).collect();
        let mut heirs: BTreeMap<usize, Vec<Option<&Operation>>> = BTreeMap::new();
        for &(create, values) in &self.creates {
            // The rarest of its texts leaves few deletes to look at.
            let written =
                texts(values).filter(|(name, _)| is_plain(name) && !create.unwritten.iter().any(|each| each == name));
            let buckets = written.map(|pair| by_text.get(&pair).map_or(&[][..], Vec::as_slice));
            let candidates = buckets.min_by_key(|bucket| bucket.len()).unwrap_or(&all).iter().copied();
            let fits = |position: &usize| {
                let (delete, state) = self.deletes[*position];
                agree(table, (delete, state), (create, values))
                    && places.compare(table, delete, create).sameness != Sameness::Different
            };
            let fitting: Vec<_> = candidates.filter(fits).take(2).collect();
            for position in &fitting {
                heirs.entry(*position).or_default().push((fitting.len() == 1).then_some(create));
            }
        }
        let only = |(position, heirs): (usize, Vec<_>)| {
            if let [Some(heir)] = heirs[..] { Some((self.deletes[position].0, heir)) } else { None }
        };
        heirs.into_iter().filter_map(only).collect()
    }
}

fn texts(values: &Map) -> impl Iterator<Item = (&str, &str)> {
    values.iter().filter_map(|(name, value)| Some((name.as_str(), value.as_str().filter(|text| !text.is_empty())?)))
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
    differing.is_empty() || table.is_some_and(|table| are_respellings(table, delete, create, &differing))
}

/// A provider stores an unset value as its empty or zero one, and fills in what is unknown.
fn is_like(stored: &Value, wanted: &Value) -> bool {
    let is_nothing = |value: &Value| ["null", "false", "0", "\"\"", "[]", "{}"].contains(&value.to_json().as_str());
    match (stored, wanted) {
        (_, Value::Unknown) => true,
        (Value::Null, other) | (other, Value::Null) => is_nothing(other),
        (Value::List(stored), Value::List(wanted)) => {
            stored.len() == wanted.len() && stored.iter().zip(wanted).all(|(stored, wanted)| is_like(stored, wanted))
        }
        (Value::Map(members), Value::Map(others)) => {
            members.keys().chain(others.keys()).all(|name| is_like(stored.get(name), wanted.get(name)))
        }
        _ => stored == wanted,
    }
}

fn are_respellings(table: &Resource<'_>, delete: &Operation, create: &Operation, fields: &[&str]) -> bool {
    let may_be_respelled =
        |name: &&str| table.field(name).is_some_and(|field| !field.kinds().is_empty() || field.ty().holds_block());
    let diff = || {
        let (old, new) =
            (judge(Engine::Terraform, table, delete).ok()?.old?, judge(Engine::Terraform, table, create).ok()?.new?);
        table.compare(&old.0, &new.0).ok()
    };
    let is_among_them = |path: String| fields.contains(&path.split('.').next().unwrap_or_default());
    fields.iter().all(may_be_respelled)
        && diff().is_some_and(|diff| !diff.changes.iter().any(|change| is_among_them(change.field())))
}
