//! Modules and components that move whole, and so take along the records that no rule knows.
//!
//! One does only if each member with an identity keeps its keys, and each other is a likely rename.
//! A member whose key is not known yet may turn out either way, so the last plan has the last word.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use schema_engine::plan::{Operation, Plan};
use schema_engine::terraform::address::steps;
use schema_runtime::document::pulumi::Urn;
use schema_runtime::{Code, Problem};

use super::moves::{Ground, Move};
use super::withdrawal::explained;
use crate::hazard::Hazard;
use crate::rules::Rules;
use crate::tables::holds_object;

/// The finding about each record that could be moved, with the resource that it would go to.
pub(super) type Movable<'m, 'p> = HashMap<*const Operation, (&'m Hazard<'p>, &'p Operation)>;

/// The members that go along with one container.
#[derive(Default)]
pub(super) struct Companions<'m, 'p> {
    pub(super) likely: Vec<(&'m Hazard<'p>, &'p Operation)>,
    pub(super) without_object: Vec<(&'p Operation, &'p Operation)>,
}

type Members<'p> = HashMap<&'p str, Vec<&'p Operation>>;

fn members_by_container(plan: &Plan) -> Members<'_> {
    let mut members = Members::new();
    for operation in &plan.operations {
        for container in &operation.containers {
            members.entry(container).or_default().push(operation);
        }
    }
    members
}

/// Each container that `moves` leave, with the one that they all go to.
fn destinations<'m>(pairs: impl Iterator<Item = &'m [String; 2]>) -> Vec<[&'m str; 2]> {
    let mut targets: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
    let mut sources: HashMap<&str, HashSet<&str>> = HashMap::new();
    for [from, to] in pairs {
        targets.entry(from).or_default().insert(to);
        sources.entry(to).or_default().insert(from);
    }
    let mut found = Vec::new();
    for (from, all) in targets {
        let only = all.first().filter(|to| all.len() == 1 && sources[**to].len() == 1);
        found.extend(only.map(|to| [from, *to]));
    }
    found
}

pub(super) fn moving_whole<'m, 'p>(
    plan: &'p Plan,
    moves: &[Move],
    movable: &Movable<'m, 'p>,
    rules: &Rules<'_>,
) -> Vec<Companions<'m, 'p>> {
    let members = members_by_container(plan);
    let moved: HashSet<_> = moves.iter().flat_map(|each| [&each.from, &each.to]).collect();
    let unmoved = |container: &str| -> Vec<&'p Operation> {
        let all = members.get(container).into_iter().flatten().copied();
        all.filter(|member| !moved.contains(&member.address)).collect()
    };
    let mut found = Vec::new();
    for [from, to] in destinations(moves.iter().filter_map(|each| each.containers.first())) {
        let newcomers = unmoved(to);
        if newcomers.iter().all(|each| !each.is_stored()) {
            found.extend(companions(&unmoved(from), &newcomers, [from, to], movable, rules));
        }
    }
    found
}

fn companions<'m, 'p>(
    members: &[&'p Operation],
    newcomers: &[&'p Operation],
    [from, to]: [&str; 2],
    movable: &Movable<'m, 'p>,
    rules: &Rules<'_>,
) -> Option<Companions<'m, 'p>> {
    let mut companions = Companions::default();
    for &member in members {
        if !member.is_removal() {
            return None;
        }
        if !holds_object(member, rules.providers) {
            let is_counterpart = |heir: &&&Operation| {
                heir.type_name == member.type_name
                    && name_within(heir, to) == name_within(member, from)
            };
            // One that has a provisioner is there to run it, and loses nothing.
            let heir = newcomers.iter().find(is_counterpart);
            let heir = heir.filter(|heir| heir.lifecycle.create_provisioners.is_empty());
            companions.without_object.extend(heir.map(|heir| (member, *heir)));
            continue;
        }
        let &(hazard, heir) = movable.get(&member.key())?;
        if !heir.containers.iter().any(|container| container == to) {
            return None;
        }
        if hazard.finding.code == Code::LikelyRename {
            companions.likely.push((hazard, heir));
        }
    }
    Some(companions)
}

/// What is left of a member's address without that of its `container`.
fn name_within<'o>(member: &'o Operation, container: &str) -> &'o str {
    match (Urn::parse(&member.address), Urn::parse(container)) {
        (Some(own), Some(outer)) => own.name.strip_prefix(outer.name).unwrap_or(own.name),
        _ => {
            let own = &member.address;
            let last = steps(own).last().map_or(0, |step| step.name.len() + step.key.len());
            own.strip_prefix(container).unwrap_or(&own[own.len() - last..])
        }
    }
}

/// Pulumi's components whose every child goes to one new component of their type.
pub(super) fn emptied_components(plan: &Plan, moves: &[Move]) -> Vec<[String; 2]> {
    let members = members_by_container(plan);
    let moved: HashSet<_> = moves.iter().map(|each| each.from.as_str()).collect();
    let type_of = |urn| Urn::parse(urn).map(|urn| urn.type_name);
    let mut found = Vec::new();
    for [from, to] in destinations(moves.iter().flat_map(|each| &each.containers)) {
        let mut children = members.get(from).into_iter().flatten();
        if [from, to].iter().all(|urn| plan.passing_components.contains(*urn))
            && type_of(from) == type_of(to)
            && !moved.contains(from)
            && children.all(|child| moved.contains(child.address.as_str()))
        {
            found.push([from.to_owned(), to.to_owned()]);
        }
    }
    found
}

/// The errors about the records that went along with a container, of which a part is deleted after
/// all.
pub(super) fn left_incomplete(plan: &Plan, moves: &[Move], rules: &Rules<'_>) -> Vec<Problem> {
    let members = members_by_container(plan);
    let mut errors = Vec::new();
    for each in moves.iter().filter(|each| each.ground == Ground::WithModule) {
        let (Some(finding), Some([from, _])) = (&each.finding, each.containers.first()) else {
            continue;
        };
        let mut rest = members.get(from.as_str()).into_iter().flatten();
        if let Some(member) = rest.find(|member| holds_object(member, rules.providers)) {
            let cause = format!("`{}` does not move along", member.address);
            errors.push(explained(finding, &cause));
        }
    }
    errors
}
