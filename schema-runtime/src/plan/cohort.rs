//! The records and desired resources of one type, read and ready to pair.
//!
//! Only identities are kept. Values are upgraded and prepared again where they are needed, so that
//! a plan takes little more memory than its documents.

use std::collections::{HashMap, HashSet};

use super::request::Request;
use super::route::{Arrival, Group};
use crate::create::Occasion;
use crate::identity::Identity;
use crate::prepared::Prepared;
use crate::problem::{Code, Error, Problem};
use crate::record::{Desired, Stored};
use crate::secrecy::{Secrets, StackSecrets};
use crate::table::Resource;
use crate::upgrade::Upgraded;

pub(super) struct Old<'c> {
    /// Among all stored records.
    pub(super) position: usize,
    pub(super) record: &'c Stored,
    /// See [`Arrival`].
    between: Vec<&'c Resource<'c>>,
    pub(super) identity: Identity,
}

pub(super) struct New<'c> {
    /// Among all desired resources.
    pub(super) position: usize,
    pub(super) desired: &'c Desired,
    /// The live record of the same name.
    pub(super) namesake: Option<usize>,
    /// As if it kept its namesake.
    pub(super) identity: Identity,
}

pub(super) struct Cohort<'c> {
    pub(super) resource: &'c Resource<'c>,
    pub(super) request: Request<'c>,
    pub(super) olds: Vec<Old<'c>>,
    pub(super) news: Vec<New<'c>>,
    /// See [`Group::desired_as_previous`]. They are planned with their own type, and count here as
    /// owners alone.
    pub(super) other_owners: Vec<(&'c Desired, Identity)>,
    /// The keys that the service has filled in for some record, whatever the table says of them.
    served_keys: Vec<&'c str>,
}

/// The problems of one type. Each says which resource it is about, and warnings that the table
/// allows are dropped.
pub(super) struct Findings<'f> {
    pub(super) resource: &'f Resource<'f>,
    pub(super) problems: Vec<Problem>,
    /// The secrets that were met on the way.
    pub(super) secrets: StackSecrets,
}

impl Findings<'_> {
    pub(super) fn report(&mut self, name: &str, found: impl IntoIterator<Item = Problem>) {
        for problem in found {
            if problem.is_error() || !self.resource.allowed.contains(&problem.code) {
                let message = format!("{} `{name}`: {}", self.resource.name, problem.message);
                self.problems.push(Problem { message, ..problem });
            }
        }
    }

    pub(super) fn unless_failed<T>(&mut self, name: &str, outcome: Result<T, Error>) -> Option<T> {
        outcome.map_err(|error| self.report(name, error.problems)).ok()
    }

    pub(super) fn have_error(&self) -> bool {
        self.problems.iter().any(Problem::is_error)
    }
}

/// The live records by parent and name.
type ByName<'c> = HashMap<(&'c str, &'c str), usize>;

fn named_twice(side: &str) -> Problem {
    Problem::error(Code::DuplicateName, format!("two {side} resources have this type and name"))
}

impl<'c> Cohort<'c> {
    pub(super) fn read(
        resource: &'c Resource<'c>,
        group: &Group<'c>,
        request: Request<'c>,
        findings: &mut Findings<'_>,
    ) -> Self {
        let olds = Vec::with_capacity(group.stored.len());
        let news = Vec::with_capacity(group.desired.len());
        let mut cohort = Cohort {
            resource,
            request,
            olds,
            news,
            other_owners: Vec::new(),
            served_keys: Vec::new(),
        };
        let live = cohort.read_records(&group.stored, findings);
        cohort.read_desired(&group.desired, &live, findings);
        for &position in &group.desired_as_previous {
            let prepared = cohort.prepare(position, Occasion::Create);
            let identity = cohort.identity(&prepared, None).ok();
            cohort
                .other_owners
                .extend(identity.map(|identity| (&request.desired[position], identity)));
        }
        cohort
    }

    fn read_records(
        &mut self,
        arrivals: &[Arrival<'c>],
        findings: &mut Findings<'_>,
    ) -> ByName<'c> {
        let resource = self.resource;
        let mut live = ByName::new();
        for &Arrival { position, ref between } in arrivals {
            let record = &self.request.stored[position];
            let upgraded = resource.upgrade_via(between, record, record.all_secrets());
            let Some(mut upgraded) = findings.unless_failed(&record.name, upgraded) else {
                continue;
            };
            let identity = resource.stored_identity(&upgraded);
            let Some(identity) = findings.unless_failed(&record.name, identity) else { continue };
            findings.report(&record.name, std::mem::take(&mut upgraded.warnings));
            upgraded.secrets.add_to(&mut findings.secrets);
            for key in resource.served_keys(&upgraded) {
                if !self.served_keys.contains(&key) {
                    self.served_keys.push(key);
                }
            }
            if !record.deposed {
                let holder = *live.entry((&record.parent, &record.name)).or_insert(self.olds.len());
                if holder != self.olds.len() && record.type_name == resource.name {
                    findings.report(&record.name, [named_twice("stored")]);
                }
            }
            self.olds.push(Old { position, record, between: between.clone(), identity });
        }
        live
    }

    fn read_desired(
        &mut self,
        positions: &[usize],
        live: &ByName<'c>,
        findings: &mut Findings<'_>,
    ) {
        // The plain form knows no parents, so a name that is unique needs none.
        let mut by_name_alone = HashMap::new();
        for ((_, name), old) in live {
            by_name_alone.entry(*name).and_modify(|only| *only = None).or_insert(Some(*old));
        }
        let mut seen = HashSet::new();
        for &position in positions {
            let desired = &self.request.desired[position];
            let parent = desired.parent.as_str();
            let name = desired.name.as_str();
            if !seen.insert((parent, name)) {
                findings.report(name, [named_twice("desired")]);
            }
            let mut namesake = live.get(&(parent, name)).copied();
            if namesake.is_none() && parent.is_empty() {
                namesake = by_name_alone.get(name).copied().flatten();
            }
            let kept = namesake.map(|old| self.upgrade(old, desired.all_secrets())).transpose();
            let Some(kept) = findings.unless_failed(name, kept) else { continue };
            let prepared =
                self.prepare(position, kept.as_ref().map_or(Occasion::Create, Occasion::Update));
            let identity = self.identity(&prepared, kept.as_ref());
            prepared.secrets.add_to(&mut findings.secrets);
            // A rename may yet give it a stored name.
            let is_final = |problem: &Problem| {
                problem.is_error() && !matches!(problem.code, Code::NameTooLong | Code::NameInvalid)
            };
            findings.report(name, prepared.warnings.into_iter().filter(is_final));
            if let Some(identity) = findings.unless_failed(name, identity) {
                self.news.push(New { position, desired, namesake, identity });
            }
        }
    }

    /// A record, upgraded with the `secrets` of the resources that may take its place in mind.
    pub(super) fn upgrade(&self, old: usize, mut secrets: Secrets) -> Result<Upgraded, Error> {
        let Old { record, between, .. } = &self.olds[old];
        secrets.merge(&record.all_secrets());
        self.resource.upgrade_via(between, record, secrets)
    }

    /// The inputs of the desired resource at `position` in the request. Errors are among their
    /// warnings.
    pub(super) fn prepare(&self, position: usize, occasion: Occasion<'_>) -> Prepared {
        let desired = &self.request.desired[position];
        let mut secrets = desired.all_secrets();
        if let Occasion::Update(stored) | Occasion::Replace(stored) = occasion {
            secrets.merge(&stored.secrets);
        }
        self.resource.prepare_beside(secrets, desired, occasion, &self.request.seed(position))
    }

    pub(super) fn identity(
        &self,
        prepared: &Prepared,
        kept: Option<&Upgraded>,
    ) -> Result<Identity, Error> {
        self.resource.desired_identity_where(&self.served_keys, prepared, kept)
    }
}
