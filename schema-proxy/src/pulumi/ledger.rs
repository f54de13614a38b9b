//! The records of one guarded type that one update has written or kept, whichever process of whichever version has each.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use schema_audit::{Record, Request, Standing, Verdict, judge_live_delete};
use schema_plugin::guard::Turns;
use schema_runtime::internal::bridged_schema_version;
use schema_runtime::{Identity, Map, Resource, Sameness, Stored};

use super::exchange::Exchange;
use crate::rules::locked;

#[derive(Default)]
pub(super) struct Ledger {
    pub(super) turns: Turns,
    /// By URN, each with its keys if they can be read.
    records: Mutex<BTreeMap<String, (Record, Option<Identity>)>>,
}

impl Ledger {
    /// A new check comes before each replacement, which gives the old object up.
    pub(super) fn forget(&self, urn: &str) {
        locked(&self.records).remove(urn);
    }
}

impl Exchange<'_> {
    /// `None` if no delete of this type is guarded.
    pub(super) fn ledger(&self) -> Option<Arc<Ledger>> {
        let table = &self.rules.table;
        table.guards_deletes().then(|| self.process.session.ledger(&self.process.update, table.name()))
    }

    pub(super) fn record(&self, id: &str, outputs: &Map, inputs: &Map, standing: Standing) -> Record {
        let (urn, token, settings) =
            (self.urn.clone(), self.token().to_owned(), locked(&self.process.settings).clone());
        Record { urn, token, id: id.to_owned(), outputs: outputs.clone(), inputs: inputs.clone(), settings, standing }
    }

    pub(super) fn note(&self, ledger: &Ledger, record: Record) {
        let keys = self.with_keys_alone(|table| self.keys(table, &record));
        locked(&ledger.records).insert(self.urn.clone(), (record, keys));
    }

    pub(super) fn judge(&self, ledger: &Ledger, doomed: &Record) -> Verdict {
        let rivals: Vec<_> = self.with_keys_alone(|table| {
            let own = self.keys(table, doomed);
            let differs = |other: &Option<Identity>| {
                own.as_ref()
                    .zip(other.as_ref())
                    .is_some_and(|(own, other)| table.sameness(own, other) == Sameness::Different)
            };
            locked(&ledger.records)
                .values()
                .filter(|(_, keys)| !differs(keys))
                .map(|(record, _)| record.clone())
                .collect()
        });
        if rivals.is_empty() {
            return Verdict::Run;
        }
        let (providers, mappings) = (&[self.book.provider], self.book.mapping.as_slice());
        judge_live_delete(
            doomed,
            &rivals,
            &Request { plan: "", saved: None, providers, mappings, allowed: &self.process.session.allowed },
        )
    }

    /// Records whose keys differ are other objects wherever they are, so the judge need not see them.
    fn with_keys_alone<T>(&self, work: impl FnOnce(&Resource<'_>) -> T) -> T {
        let table = &self.rules.table;
        let mut keys = table.identity_keys().to_vec();
        keys.retain(|key| !table.scope_settings().contains(key));
        work(&table.identity(&keys).scope(&[]))
    }

    fn keys(&self, table: &Resource<'_>, record: &Record) -> Option<Identity> {
        if table.identity_keys().is_empty() || record.standing == Standing::Failed {
            return None;
        }
        let mut stored = Stored::new(table.name(), "", self.state(&record.id, &record.outputs));
        stored.inputs = Some(self.rules.for_table(&record.inputs));
        (stored.schema_version, stored.scope) = (bridged_schema_version(&record.outputs), self.scope());
        table.stored_identity(&table.upgrade(&stored).ok()?).ok()
    }
}
