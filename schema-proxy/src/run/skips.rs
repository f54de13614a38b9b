//! The guard where the plan is known: it skips the deletes that were judged beforehand, and makes nothing wait.

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use bytes::Bytes;
use schema_audit::{KeptObject, are_alike};
use schema_overlay::diagnostic::{Code, Diagnostic as Finding};
use schema_plugin::relay::Handler;
use schema_plugin::upstream::Upstream;
use schema_plugin::wire::messages::{ApplyResponse, ChangeRequest, Diagnostic, DynamicValue, Subject};
use schema_plugin::wire::value::{read, unpack};
use schema_plugin::wire::{Call, Fault, decode};
use schema_runtime::table::Type;
use schema_runtime::{Map, Provider, Resource, Sameness, Stored};

use crate::rules::{Rules, without_object};

/// For all providers and aliases of one apply.
#[derive(Default)]
pub(super) struct Skips {
    /// Unset until the plan has been judged.
    pub(super) kept: OnceLock<Vec<KeptObject>>,
    record: Mutex<Record>,
}

#[derive(Default)]
struct Record {
    /// Positions in `kept`.
    skipped: Vec<usize>,
    /// The type and state of what has been created, of the types that have a kept object.
    created: Vec<(String, Map)>,
}

/// One connection's rules, behind the guard.
pub(super) struct Guarded {
    pub(super) rules: Rules,
    pub(super) skips: Arc<Skips>,
}

fn object(value: &Option<DynamicValue>) -> Result<Option<Map>, Fault> {
    Ok(unpack(value)?.and_then(|packed| read(&packed, Type::Any).as_map().cloned()))
}

impl Handler for Guarded {
    fn wants_calls(&self) -> bool {
        true
    }

    async fn answer(&self, upstream: &Upstream, call: Call, request: Bytes) -> Result<Bytes, Fault> {
        let kept = self.skips.kept();
        let type_name = if call == Call::Apply { decode::<Subject>(&request)?.type_name } else { String::new() };
        if kept.iter().all(|each| each.type_name != type_name) {
            return self.rules.answer(upstream, call, request).await;
        }
        let ChangeRequest { prior_state, next_state, .. } = decode(&request)?;
        let (prior, next) = (object(&prior_state)?, object(&next_state)?);
        if let (Some(prior), None) = (&prior, &next)
            && let Some(position) = self.skips.skip(&type_name, prior)
        {
            let KeptObject { address, heir, .. } = &kept[position];
            let holder = if heir == address { "its replacement".to_owned() } else { heir.clone() };
            let detail = format!("{address} has the same object as {holder}. Only the old record is dropped.");
            return Ok(without_object(vec![Diagnostic::warning("skips a delete", detail)]));
        }
        let response = self.rules.answer(upstream, call, request).await?;
        // The object exists now, so nothing here may keep the response from the engine. It records a partial one too.
        let written = decode::<ApplyResponse>(&response).and_then(|written| object(&written.new_state));
        if let (None, Ok(Some(state))) = (prior, written) {
            self.skips.record().created.push((type_name, state));
        }
        Ok(response)
    }
}

impl Skips {
    fn kept(&self) -> &[KeptObject] {
        self.kept.get().map_or(&[], Vec::as_slice)
    }

    fn record(&self) -> MutexGuard<'_, Record> {
        self.record.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Which kept object this delete is of. Records in two accounts may be alike, and each is then counted once.
    fn skip(&self, type_name: &str, prior: &Map) -> Option<usize> {
        let mut record = self.record();
        let alike = self
            .kept()
            .iter()
            .enumerate()
            .filter(|(_, each)| each.type_name == type_name && are_alike(&each.state, prior));
        let position = alike.map(|(position, _)| position).min_by_key(|position| record.skipped.contains(position))?;
        record.skipped.push(position);
        Some(position)
    }

    /// After an apply that has failed: the objects whose old record is gone, and whose new one may not be there.
    pub(super) fn untracked(&self, providers: &[&Provider<'_>]) -> Vec<Finding> {
        let (record, mut findings) = (self.record(), Vec::new());
        for kept in record.skipped.iter().map(|position| &self.kept()[*position]) {
            let Some(way_back) = &kept.if_untracked else { continue };
            let table = providers.iter().find_map(|provider| provider.resource(&kept.type_name));
            let has_its_keys = |type_name: &str, state: &Map| {
                type_name == kept.type_name && table.is_some_and(|table| have_same_keys(table, &kept.state, state))
            };
            let awaited = self
                .kept()
                .iter()
                .filter(|each| each.if_untracked.is_some() && has_its_keys(&each.type_name, &each.state));
            let created = record.created.iter().filter(|(type_name, state)| has_its_keys(type_name, state)).count();
            let outcome = match created {
                0 => "was not created, so that object is left untracked",
                created if created < awaited.count() => {
                    "may not have been created, which would leave that object untracked"
                }
                _ => continue,
            };
            let message =
                format!("`{}` has left the state without a delete, and `{}` {outcome}", kept.address, kept.heir);
            findings.push(Finding::error(Code::UntrackedObject, message).help(way_back));
        }
        findings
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
