//! The study of an upgrade. The old release applies a few programs, and the new one is given their
//! state, with the programs unchanged.
//!
//! All input is made up, so whatever may come from that alone raises no alarm.

mod agreement;
mod casualty;
mod cures;
mod donors;
mod findings;
mod forecast;
mod meeting;
mod programs;
mod specimen;
mod trees;
mod unreadable;

use std::collections::BTreeSet;

pub(crate) use donors::Makers;
use donors::Pool;
use schema_engine::terraform::schema::Block;
use schema_overlay::probed::ProbedResource;
use schema_overlay::probed::upgrade::{Damage, ProbedUpgrade};

use super::dialogue::Failure;
use super::identity::{self, Creator, Reach};
use super::{Connection, Subject};
use crate::error::ProbeError;

/// The resources of one release.
pub(crate) trait Catalog: Sync {
    /// The schema's version, and its fields.
    fn schema(&self, name: &str) -> Result<(u64, Block), ProbeError>;
    fn subject<'p>(&'p self, name: &'p str, block: &'p Block) -> Subject<'p>;
}

pub(crate) struct Releases<'r> {
    pub(crate) old: &'r dyn Catalog,
    pub(crate) new: &'r dyn Catalog,
    pub(crate) makers: &'r Makers,
    pub(crate) reach: Reach,
}

/// What an upgrade does to one resource type.
pub struct UpgradeFindings {
    /// What goes into the file, once each has its `from`.
    pub upgrades: Vec<ProbedUpgrade>,
    /// Why nothing was tried or the state is unreadable, in a provider's words.
    pub complaint: Option<String>,
}

/// One resource type under both releases.
struct Pair<'s, 'c> {
    releases: &'s Releases<'s>,
    old: Creator<'s, 'c>,
    new: Creator<'s, 'c>,
    old_version: u64,
    new_version: u64,
    /// What plans have shown of the new release.
    planned: &'s ProbedResource,
    complaint: Option<String>,
}

/// Studies one resource. It fails only if a provider cannot be started.
pub(crate) fn learn<'c>(
    releases: &Releases<'_>,
    name: &str,
    planned: &ProbedResource,
    connections: [&mut Connection<'c>; 2],
) -> Result<UpgradeFindings, ProbeError> {
    let findings = with_pair(releases, name, planned, connections, |pair| UpgradeFindings {
        upgrades: pair.learn(),
        complaint: pair.complaint.take(),
    })?;
    Ok(findings
        .unwrap_or(UpgradeFindings { upgrades: vec![ProbedUpgrade::default()], complaint: None }))
}

/// Gives nothing for a resource that is too large.
fn with_pair<'c, T>(
    releases: &Releases<'_>,
    name: &str,
    planned: &ProbedResource,
    [old_connection, new_connection]: [&mut Connection<'c>; 2],
    work: impl FnOnce(&mut Pair<'_, '_>) -> T,
) -> Result<Option<T>, ProbeError> {
    let (old_version, old_block) = releases.old.schema(name)?;
    let (new_version, new_block) = releases.new.schema(name)?;
    if old_block.size().max(new_block.size()) > identity::MOST_FIELDS {
        return Ok(None);
    }
    let old_subject = releases.old.subject(name, &old_block);
    let new_subject = releases.new.subject(name, &new_block);
    let mut pair = Pair {
        releases,
        old: Creator::new(&old_subject, planned, old_connection, releases.reach),
        new: Creator::new(&new_subject, planned, new_connection, releases.reach),
        old_version,
        new_version,
        planned,
        complaint: None,
    };
    let outcome = work(&mut pair);
    pair.old.into_study().dialogue.finish()?;
    pair.new.into_study().dialogue.finish()?;
    Ok(Some(outcome))
}

impl<'s> Pair<'s, '_> {
    fn old_block(&mut self) -> &'s Block {
        self.old.study().subject.block
    }

    fn new_block(&mut self) -> &'s Block {
        self.new.study().subject.block
    }

    /// The first complaint says the most.
    fn note(&mut self, failure: Failure) {
        self.complaint = self.complaint.take().or(failure.into_words());
    }

    fn learn(&mut self) -> Vec<ProbedUpgrade> {
        let invalid = self.agree_on_values();
        let mut pool = Pool::default();
        let least = self.create_the_least(&mut pool, &[]);
        let mut findings = Vec::new();
        for specimen in self.specimens(least) {
            for finding in self.meet(&specimen, &pool) {
                add(&mut findings, finding);
            }
        }
        if findings.is_empty() || self.releases.reach == Reach::Plans {
            findings.push(ProbedUpgrade::default());
        } else if findings.iter().all(|finding| finding.damage != Damage::Unreadable) {
            self.complaint = None;
        }
        findings.extend(invalid);
        if findings.iter().any(|finding| finding.damage > Damage::None) {
            findings.retain(|finding| finding.damage != Damage::None);
        }
        findings.sort_by_key(|finding| std::cmp::Reverse(finding.damage));
        findings
    }
}

/// Adds what `finding` says beyond the `known` ones.
fn add(known: &mut Vec<ProbedUpgrade>, finding: ProbedUpgrade) {
    let mut alike = Vec::from_iter(known.iter_mut().filter(|each| each.damage == finding.damage));
    let paths: BTreeSet<_> = alike.iter().flat_map(|each| each.paths.clone()).collect();
    let has_news = finding.paths.iter().any(|path| !paths.contains(path));
    match alike.pop() {
        None => known.push(finding),
        Some(_) if !has_news => {}
        // A loss keeps its own record.
        Some(_) if finding.damage.is_loss() => known.push(finding),
        Some(earlier) => {
            let is_new = |path: &str| !paths.contains(path);
            earlier.paths.extend(finding.paths.into_iter().filter(|path| is_new(path)));
            earlier.steps.extend(finding.steps.into_iter().filter(|step| is_new(step.path())));
            earlier.paths.sort();
        }
    }
}
