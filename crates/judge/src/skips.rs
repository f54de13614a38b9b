//! The deletes that were judged beforehand, as an apply comes to them.

use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use schema_runtime::{Code, Map, Problem, Provider, Resource, Sameness, Stored};

use crate::deletes::KeptObject;
use crate::judged::are_alike;

/// The deletes to skip, for all providers and aliases of one apply.
#[derive(Default)]
pub struct Skips {
    /// Unset until the plan has been judged.
    kept: OnceLock<Vec<KeptObject>>,
    progress: Mutex<Progress>,
}

#[derive(Default)]
struct Progress {
    /// Positions in `kept`.
    skipped: Vec<usize>,
    /// The type and state of what has been created, of the types that have a kept object.
    created: Vec<(String, Map)>,
}

impl Skips {
    /// Takes the judge's verdict on the plan.
    pub fn expect(&self, kept: Vec<KeptObject>) {
        self.kept.get_or_init(|| kept);
    }

    /// Whether some delete of this type is to be skipped.
    pub fn concern(&self, type_name: &str) -> bool {
        self.kept().iter().any(|each| each.type_name == type_name)
    }

    /// The kept object that a delete of `state` is of. Records in two accounts may be alike, and
    /// each counts once.
    pub fn skip(&self, type_name: &str, state: &Map) -> Option<&KeptObject> {
        let mut progress = self.progress();
        let kept = self.kept();
        let alike = (0..kept.len())
            .filter(|at| kept[*at].type_name == type_name && are_alike(&kept[*at].state, state));
        let position = alike.min_by_key(|position| progress.skipped.contains(position))?;
        progress.skipped.push(position);
        Some(&kept[position])
    }

    pub fn note_created(&self, type_name: &str, state: Map) {
        self.progress().created.push((type_name.to_owned(), state));
    }

    /// The objects that a failed apply has left with their old record gone, and perhaps no new one.
    pub fn untracked(&self, providers: &[&Provider<'_>]) -> Vec<Problem> {
        let progress = self.progress();
        let mut findings = Vec::new();
        for kept in progress.skipped.iter().map(|position| &self.kept()[*position]) {
            let Some(way_back) = &kept.if_untracked else { continue };
            let table = providers.iter().find_map(|provider| provider.resource(&kept.type_name));
            let has_its_keys = |type_name: &str, state: &Map| {
                type_name == kept.type_name
                    && table.is_some_and(|table| have_same_keys(table, &kept.state, state))
            };
            let is_awaited = |each: &&KeptObject| {
                each.if_untracked.is_some() && has_its_keys(&each.type_name, &each.state)
            };
            let awaited = self.kept().iter().filter(is_awaited).count();
            let created = progress
                .created
                .iter()
                .filter(|(type_name, state)| has_its_keys(type_name, state))
                .count();
            let outcome = match created {
                0 => "was not created, so that object is left untracked",
                _ if created < awaited => {
                    "may not have been created, which would leave that object untracked"
                }
                _ => continue,
            };
            let message = format!(
                "`{}` has left the state without a delete, and `{}` {outcome}",
                kept.address, kept.heir
            );
            findings.push(Problem::error(Code::UntrackedObject, message).advice(way_back));
        }
        findings
    }

    fn kept(&self) -> &[KeptObject] {
        self.kept.get().map_or(&[], Vec::as_slice)
    }

    fn progress(&self) -> MutexGuard<'_, Progress> {
        self.progress.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn have_same_keys(table: &Resource<'_>, a: &Map, b: &Map) -> bool {
    let identity = |state: &Map| {
        let mut stored = Stored::new(table.name(), "", state.clone());
        stored.schema_version = table.version();
        table.stored_identity(&table.upgrade(&stored).ok()?).ok()
    };
    identity(a).zip(identity(b)).is_some_and(|(a, b)| table.sameness(&a, &b) == Sameness::Same)
}
