//! The records and desired resources of one type, read and ready to pair.

use std::collections::{HashMap, HashSet};

use super::route::Group;
use super::{Phase, PlanOptions, PlanStep};
use crate::create::{Occasion, Prepared};
use crate::identity::Identity;
use crate::problem::{Code, Error, Problem};
use crate::record::{Desired, Stored};
use crate::table::Resource;
use crate::upgrade::Upgraded;

pub(super) struct Old<'c> {
    /// Among all stored records.
    pub(super) position: usize,
    pub(super) record: &'c Stored,
    pub(super) upgraded: Upgraded,
    pub(super) identity: Identity,
}

pub(super) struct New<'c> {
    /// Among all desired resources.
    pub(super) position: usize,
    pub(super) desired: &'c Desired,
    /// The live record of the same name.
    pub(super) namesake: Option<usize>,
    /// As if it kept its namesake. A name that could not be generated is still among its warnings.
    pub(super) prepared: Prepared,
    pub(super) identity: Identity,
}

pub(super) struct Cohort<'c> {
    pub(super) resource: &'c Resource<'c>,
    pub(super) options: &'c PlanOptions,
    pub(super) olds: Vec<Old<'c>>,
    pub(super) news: Vec<New<'c>>,
    /// See [`Group::kin`]. They are planned with their own type, and count here as owners alone.
    pub(super) kin: Vec<(&'c Desired, Identity)>,
    pub(super) problems: Vec<Problem>,
}

/// Says which resource each problem is about, and drops the warnings that its table allows.
pub(super) fn attribute(resource: &Resource<'_>, name: &str, found: impl IntoIterator<Item = Problem>) -> Vec<Problem> {
    let kept = found.into_iter().filter(|problem| problem.is_error() || !resource.allowed.contains(&problem.code));
    kept.map(|problem| Problem { message: format!("{} `{name}`: {}", resource.name, problem.message), ..problem })
        .collect()
}

impl<'c> Cohort<'c> {
    pub(super) fn read(
        group: &Group<'c>,
        stored: &'c [Stored],
        desired: &'c [Desired],
        options: &'c PlanOptions,
    ) -> Self {
        let resource = group.resource;
        let identify = |desired: &'c Desired| {
            let prepared = resource.prepare_anyway(desired, Occasion::Create, &options.seed);
            Some((desired, resource.desired_identity(&prepared, None).ok()?))
        };
        let kin = group.kin.iter().map(|at| &desired[*at]).filter_map(identify).collect();
        let mut cohort = Cohort { resource, options, olds: Vec::new(), news: Vec::new(), kin, problems: Vec::new() };
        let twice =
            |side: &str| Problem::error(Code::DuplicateName, format!("two {side} resources have this type and name"));

        let mut live = HashMap::new();
        for &position in &group.stored {
            let record = &stored[position];
            let read =
                resource.upgrade(record).and_then(|upgraded| Ok((resource.stored_identity(&upgraded)?, upgraded)));
            let Some((identity, mut upgraded)) = cohort.unless_failed(&record.name, read) else { continue };
            cohort.report(&record.name, std::mem::take(&mut upgraded.warnings));
            let is_own_type = record.type_name == resource.name;
            let holder =
                (!record.deposed).then(|| *live.entry((&record.parent, &record.name)).or_insert(cohort.olds.len()));
            if is_own_type && holder.is_some_and(|holder| holder != cohort.olds.len()) {
                cohort.report(&record.name, [twice("stored")]);
            }
            cohort.olds.push(Old { position, record, upgraded, identity });
        }

        // The plain form knows no parents, so a name that is unique needs none.
        let mut by_name_alone = HashMap::new();
        for ((_, name), old) in &live {
            by_name_alone.entry(*name).and_modify(|only| *only = None).or_insert(Some(*old));
        }
        let mut seen = HashSet::new();
        for &position in &group.desired {
            let desired = &desired[position];
            if !seen.insert((&desired.parent, &desired.name)) {
                cohort.report(&desired.name, [twice("desired")]);
            }
            let any_parent = || *by_name_alone.get(&desired.name).filter(|_| desired.parent.is_empty())?;
            let namesake = live.get(&(&desired.parent, &desired.name)).copied().or_else(any_parent);
            let kept = namesake.map(|old| &cohort.olds[old].upgraded);
            let prepared =
                resource.prepare_anyway(desired, kept.map_or(Occasion::Create, Occasion::Update), &options.seed);
            let identity = resource.desired_identity(&prepared, kept);
            // A rename may yet give it a stored name.
            let is_final = |problem: &&Problem| {
                problem.is_error() && !matches!(problem.code, Code::NameTooLong | Code::NameInvalid)
            };
            cohort.report(&desired.name, prepared.warnings.iter().filter(is_final).cloned());
            if let Some(identity) = cohort.unless_failed(&desired.name, identity) {
                cohort.news.push(New { position, desired, namesake, prepared, identity });
            }
        }
        cohort
    }

    pub(super) fn steps(&mut self) -> Vec<(Phase, PlanStep)> {
        self.refuse_two_owners();
        if self.problems.iter().any(Problem::is_error) {
            return Vec::new();
        }
        let pairing = self.pair();
        let decisions: Option<Vec<_>> =
            (0..self.news.len()).map(|new| self.decide(new, pairing[new])).collect::<Vec<_>>().into_iter().collect();
        decisions.map_or_else(Vec::new, |decisions| self.order(decisions))
    }

    pub(super) fn report(&mut self, name: &str, found: impl IntoIterator<Item = Problem>) {
        self.problems.extend(attribute(self.resource, name, found));
    }

    pub(super) fn unless_failed<T>(&mut self, name: &str, outcome: Result<T, Error>) -> Option<T> {
        outcome.map_err(|error| self.report(name, error.problems)).ok()
    }
}
