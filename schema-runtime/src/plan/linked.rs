//! Pulumi's options that tie one resource's step to another's: `replaceWith` and `deletedWith`.

use std::collections::{HashMap, HashSet};

use super::cohort::Cohort;
use super::decide::Case;
use super::order::Entry;
use super::step::{Action, Cause};
use crate::options::Options;
use crate::problem::{Code, Problem};

/// A step, with the cohort that it is of.
pub(super) type Planned<'p, 'c> = (&'p Cohort<'c>, Entry);

/// The options of the desired resource, and those of its record.
fn options_of<'c>(cohort: &Cohort<'c>, case: Case) -> impl Iterator<Item = &'c Options> + use<'c> {
    let stored = case.old.and_then(|old| cohort.olds[old].record.options.as_deref());
    cohort.news[case.new].desired.options.as_deref().into_iter().chain(stored)
}

/// The resources that are replaced because another is, by their positions among the desired ones.
pub(super) fn forced_replacements(
    steps: &[Planned<'_, '_>],
    problems: &mut Vec<Problem>,
) -> HashMap<usize, Cause> {
    let mut followers: HashMap<&str, Vec<(&Cohort<'_>, Case, Cause)>> = HashMap::new();
    let mut planned = HashSet::new();
    let mut replaced = Vec::new();
    let mut links = Vec::new();
    for &(cohort, entry) in steps {
        let case = match entry {
            Entry::Decided(case, _) | Entry::CreateAgain(case) => case,
            Entry::Removal(removal) => {
                planned.extend(
                    cohort.olds[removal.old]
                        .record
                        .options
                        .iter()
                        .map(|options| options.urn.as_str()),
                );
                continue;
            }
        };
        let urns = options_of(cohort, case).map(|options| options.urn.as_str());
        if matches!(entry, Entry::Decided(_, Action::Replace) | Entry::CreateAgain(_)) {
            replaced.extend(urns);
        } else if let Some(options) = options_of(cohort, case).next().filter(|_| case.old.is_some())
        {
            links.extend(
                options.replace_with.iter().map(|urn| (urn, cohort, case, Cause::ReplaceWith)),
            );
            links.extend(
                options
                    .deleted_with
                    .iter()
                    .map(|urn| (urn, cohort, case, Cause::ReplacedWithParent)),
            );
        }
        planned.extend(options_of(cohort, case).map(|options| options.urn.as_str()));
    }
    for (urn, cohort, case, cause) in links {
        followers.entry(urn).or_default().push((cohort, case, cause));
        if !planned.contains(urn.as_str()) {
            let option = if cause == Cause::ReplaceWith { "replaceWith" } else { "deletedWith" };
            let type_name = cohort.resource.name;
            let name = &cohort.news[case.new].desired.name;
            let message = format!(
                "{type_name} `{name}`: its `{option}` names `{urn}`, which the plan leaves out"
            );
            problems.push(
                Problem::warning(Code::Skipped, message).advice("if that is replaced, so is this"),
            );
        }
    }

    let mut forced = HashMap::new();
    while let Some(urn) = replaced.pop() {
        for (cohort, case, cause) in followers.remove(urn).unwrap_or_default() {
            forced.entry(cohort.news[case.new].position).or_insert(cause);
            replaced.extend(options_of(cohort, case).map(|options| options.urn.as_str()));
        }
    }
    forced
}

/// The positions among `steps` of the deletes that the delete of another resource does the work of.
pub(super) fn covered_deletes(steps: &[Planned<'_, '_>]) -> Vec<usize> {
    let mut deleted = HashSet::new();
    let mut followers = Vec::new();
    for (position, &(cohort, entry)) in steps.iter().enumerate() {
        let old = match entry {
            Entry::Decided(case, Action::Replace) => case.old,
            Entry::Removal(removal) if removal.action == Action::Delete => Some(removal.old),
            Entry::Decided(..) | Entry::CreateAgain(_) | Entry::Removal(_) => None,
        };
        let Some(record) = old.map(|old| cohort.olds[old].record) else { continue };
        let Some(options) = record.options.as_deref() else { continue };
        // A deposed record has the URN of the object that took its place.
        if !record.deposed {
            deleted.insert(&options.urn);
        }
        if let Entry::Removal(_) = entry {
            followers.extend(options.deleted_with.as_ref().map(|urn| (position, urn)));
        }
    }
    followers
        .into_iter()
        .filter(|(_, urn)| deleted.contains(urn))
        .map(|(position, _)| position)
        .collect()
}
