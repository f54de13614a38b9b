//! A plan whose steps get their values one at a time, so that a large one can be printed without
//! holding them all.

use std::collections::HashMap;
use std::sync::Arc;

use super::cohort::{Cohort, Findings};
use super::decide::Case;
use super::linked::{self, Planned};
use super::order::{Entry, Phase, Removal, Settled};
use super::request::{PlanOptions, Request};
use super::step::{Action, Cause, PlanStep};
use super::{Lineage, relatives, route, uncovered};
use crate::problem::{Error, Problem};
use crate::record::{Desired, Stored};
use crate::secrecy::{Secrets, StackSecrets};
use crate::table::Provider;

/// See [`plan`](crate::plan()).
pub struct Outline<'o> {
    cohorts: Vec<Cohort<'o>>,
    /// In order, each with the position of its cohort. Empty if any problem is an error.
    entries: Vec<(usize, Entry)>,
    secrets: Arc<StackSecrets>,
    /// Errors and warnings.
    pub problems: Vec<Problem>,
}

impl<'o> Outline<'o> {
    /// Decides every step.
    pub fn new(
        providers: &[&'o Provider<'o>],
        stored: &'o [Stored],
        desired: &'o [Desired],
        options: &'o PlanOptions,
    ) -> Self {
        let request = Request::new(stored, desired, options);
        let mut outline = Outline::with_forced(providers, request, &HashMap::new());
        let mut warnings = Vec::new();
        let forced = linked::forced_replacements(&outline.planned(), &mut warnings);
        if !forced.is_empty() {
            drop(outline);
            outline = Outline::with_forced(providers, request, &forced);
        }
        for position in linked::covered_deletes(&outline.planned()) {
            if let (_, Entry::Removal(removal)) = &mut outline.entries[position] {
                removal.action = Action::Forget;
                removal.cause = Some(Cause::DeletedWith);
            }
        }
        outline.problems.append(&mut warnings);
        outline
    }

    /// An outline with some replacements `forced`, by the positions of their desired resources.
    fn with_forced(
        providers: &[&'o Provider<'o>],
        request: Request<'o>,
        forced: &HashMap<usize, Cause>,
    ) -> Self {
        let lineage = Lineage::new(providers);
        let groups = route::by_type(providers, &lineage, request);
        let mut cohorts = Vec::new();
        let mut placed = Vec::new();
        let mut found = Vec::new();
        let mut secrets = StackSecrets::default();
        for (type_name, group) in &groups {
            let Some(resource) = route::table(providers, type_name) else { continue };
            let mut findings =
                Findings { resource, problems: Vec::new(), secrets: StackSecrets::default() };
            let cohort = Cohort::read(resource, group, request, &mut findings);
            let entries = entries_of(&cohort, forced, &mut findings);
            placed.extend(entries.into_iter().map(|(phase, entry)| (phase, cohorts.len(), entry)));
            found.append(&mut findings.problems);
            secrets.merge(findings.secrets);
            cohorts.push(cohort);
        }

        relatives::spare_shared_objects(&cohorts, &lineage, &mut placed);

        let mut deleted = Vec::new();
        for &(_, cohort, entry) in &placed {
            if let Entry::Removal(Removal { old, action: Action::Delete, cause: None, .. }) = entry
            {
                deleted.push(cohorts[cohort].olds[old].record);
            }
        }
        let mut problems = request.unmatched_replacements();
        for (type_name, group) in
            groups.iter().filter(|(name, _)| route::table(providers, name).is_none())
        {
            problems.push(uncovered::judge(
                type_name,
                group,
                (providers, &lineage),
                request,
                &deleted,
            ));
            group
                .stored
                .iter()
                .for_each(|each| request.stored[each.position].all_secrets().add_to(&mut secrets));
            group
                .desired
                .iter()
                .for_each(|position| request.desired[*position].all_secrets().add_to(&mut secrets));
        }
        problems.append(&mut found);

        if problems.iter().any(Problem::is_error) {
            placed.clear();
        }
        placed.sort_by_key(|(phase, ..)| *phase);
        let entries = placed.into_iter().map(|(_, cohort, entry)| (cohort, entry)).collect();
        Outline { cohorts, entries, secrets: Arc::new(secrets), problems }
    }

    fn planned(&self) -> Vec<Planned<'_, 'o>> {
        self.entries.iter().map(|(cohort, entry)| (&self.cohorts[*cohort], *entry)).collect()
    }

    /// Whether a problem is an error.
    pub fn failed(&self) -> bool {
        self.problems.iter().any(Problem::is_error)
    }

    /// The steps, in order. One fails only if a hook gives another answer than it gave before.
    pub fn steps(&self) -> impl Iterator<Item = Result<PlanStep, Error>> {
        self.entries.iter().map(|(cohort, entry)| {
            Ok(PlanStep {
                stack_secrets: self.secrets.clone(),
                ..step(&self.cohorts[*cohort], *entry)?
            })
        })
    }
}

fn entries_of(
    cohort: &Cohort<'_>,
    forced: &HashMap<usize, Cause>,
    findings: &mut Findings<'_>,
) -> Vec<(Phase, Entry)> {
    cohort.refuse_two_owners(findings);
    if findings.have_error() {
        return Vec::new();
    }
    let mut settled = Vec::with_capacity(cohort.news.len());
    for (new, old) in cohort.pair().into_iter().enumerate() {
        let name = &cohort.news[new].desired.name;
        let position = cohort.news[new].position;
        let case = Case { new, old, forced: forced.get(&position).copied() };
        let Some(decision) = findings.unless_failed(name, cohort.decide(case)) else { continue };
        findings.report(name, decision.problems);
        settled.push(Settled {
            case,
            action: decision.step.action,
            identity: decision.identity,
            sameness: decision.sameness,
        });
    }
    if settled.len() < cohort.news.len() { Vec::new() } else { cohort.order(settled, findings) }
}

fn step(cohort: &Cohort<'_>, entry: Entry) -> Result<PlanStep, Error> {
    match entry {
        Entry::Decided(case, _) => Ok(cohort.decide(case)?.step),
        Entry::CreateAgain(case) => Ok(cohort.decide(case)?.step.into_second_half()),
        Entry::Removal(Removal { old, action, cause, successors }) => {
            let mut secrets = Secrets::default();
            for new in successors.into_iter().flatten() {
                secrets.merge(&cohort.news[new].desired.all_secrets());
            }
            let mut step =
                PlanStep::new(cohort.resource.name, &cohort.olds[old].record.name, action);
            step.cause = cause;
            step.record = Some(cohort.olds[old].position);
            step.attach(Some(cohort.upgrade(old, secrets)?), None);
            Ok(step)
        }
    }
}
