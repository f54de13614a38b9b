//! Sorts records and desired resources by the table that they fall under.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::{Action, Cause, Cohort, Phase, PlanOptions};
use crate::nearest::suggestion;
use crate::problem::{Code, Problem, sampled};
use crate::record::{Authorship, Desired, Stored};
use crate::table::{Provider, Resource};

/// The positions of one type's records and desired resources.
pub(super) struct Group<'g> {
    pub(super) resource: &'g Resource<'g>,
    pub(super) stored: Vec<usize>,
    pub(super) desired: Vec<usize>,
    /// The resources that are desired as a previous type with the same identity rules.
    pub(super) kin: Vec<usize>,
}

/// Whether `request` is the resource's name, or its Terraform address.
pub(super) fn names(request: &str, desired: &Desired) -> bool {
    let typed = format!("{}.", desired.type_name);
    request == desired.name || request.contains(&typed) && request.replacen(&typed, "", 1) == desired.name
}

pub(super) fn unmatched_replacements(desired: &[Desired], options: &PlanOptions) -> Vec<Problem> {
    let unmatched = options.replace.iter().filter(|request| !desired.iter().any(|each| names(request, each)));
    let problem = |request: &String| {
        Problem::error(
            Code::UnknownResource,
            format!("`{request}` is to be replaced, but no desired resource has that name"),
        )
        .help(suggestion(request, desired.iter().map(|each| each.name.as_str())))
    };
    unmatched.map(problem).collect()
}

pub(super) fn by_type<'g>(
    providers: &[&'g Provider<'g>],
    stored: &[Stored],
    desired: &[Desired],
    options: &PlanOptions,
    problems: &mut Vec<Problem>,
) -> Vec<Group<'g>> {
    let mut by_name: BTreeMap<&str, (Vec<usize>, Vec<usize>)> = BTreeMap::new();
    stored.iter().enumerate().for_each(|(at, record)| by_name.entry(&record.type_name).or_default().0.push(at));
    desired.iter().enumerate().for_each(|(at, wanted)| by_name.entry(&wanted.type_name).or_default().1.push(at));
    let table = |name: &str| providers.iter().find_map(|provider| provider.resource(name));
    let all = providers.iter().flat_map(|provider| provider.resources());
    let successors: HashMap<_, _> = all.flat_map(|new| new.previous_types.iter().map(|old| (*old, new.name))).collect();

    for name in by_name.keys().copied().collect::<Vec<_>>() {
        let (Some(successor), Some((records, wanted))) = (successors.get(name), by_name.get_mut(name)) else {
            continue;
        };
        let kept: HashSet<usize> = match table(name).filter(|_| !wanted.is_empty()) {
            Some(resource) => {
                let group = Group { resource, stored: records.clone(), desired: wanted.clone(), kin: Vec::new() };
                let steps = Cohort::read(&group, stored, desired, options).steps();
                let removed = steps.iter().filter(|(phase, step)| match (step.action, step.cause) {
                    (Action::Delete, None) => true,
                    // In any other phase, a resource that is still desired as this type takes its place.
                    (_, Some(Cause::Retained | Cause::Deposed)) => matches!(phase, Phase::CleanUp(_)),
                    _ => false,
                });
                let removed: HashSet<_> = removed.filter_map(|(_, step)| step.record).collect();
                records.iter().copied().filter(|at| !removed.contains(at)).collect()
            }
            None => {
                let still_wanted: HashSet<_> = wanted.iter().map(|at| &desired[*at].name).collect();
                records.iter().copied().filter(|at| still_wanted.contains(&stored[*at].name)).collect()
            }
        };
        let moved: Vec<_> = records.extract_if(.., |at| !kept.contains(at)).collect();
        by_name.entry(successor).or_default().0.extend(moved);
    }

    let mut kin: HashMap<&str, Vec<usize>> = HashMap::new();
    for (name, (_, wanted)) in &by_name {
        let rules = |name: &str| table(name).map(|table| (table.keys, table.key_conditions, table.settings));
        if let Some(successor) = successors.get(name).filter(|successor| rules(successor) == rules(name)) {
            kin.entry(successor).or_default().extend(wanted);
        }
    }

    let mut groups = Vec::new();
    for (name, (records, wanted)) in by_name.into_iter().filter(|(_, (a, b))| !a.is_empty() || !b.is_empty()) {
        match table(name) {
            Some(resource) => groups.push(Group {
                resource,
                stored: records,
                desired: wanted,
                kin: kin.remove(name).unwrap_or_default(),
            }),
            None => {
                let is_typed_by_hand =
                    records.is_empty() && wanted.iter().any(|at| desired[*at].authorship == Authorship::Written);
                let mut skipped: Vec<_> = records
                    .iter()
                    .map(|at| &stored[*at].name)
                    .chain(wanted.iter().map(|at| &desired[*at].name))
                    .collect();
                skipped.sort();
                skipped.dedup();
                problems.push(uncovered(providers, name, &skipped, is_typed_by_hand));
            }
        }
    }
    groups
}

/// A new type with a covered provider's prefix may be a typo. Any other belongs to someone else.
fn uncovered(providers: &[&Provider<'_>], type_name: &str, names: &[&String], is_new: bool) -> Problem {
    let prefix = |name: &'_ str| name.split([':', '_']).next().map(str::to_owned);
    let all = providers.iter().flat_map(|provider| provider.resources()).map(|resource| resource.name);
    let nearest = suggestion(type_name, all.filter(|name| is_new && prefix(name) == prefix(type_name)));
    let who = sampled(names);
    match nearest {
        Some(help) => {
            Problem::error(Code::UnknownResource, format!("there is no resource type `{type_name}`, which {who} has"))
                .help(help)
        }
        None => Problem::warning(Code::Skipped, format!("no table covers `{type_name}`, so the plan leaves out {who}")),
    }
}
