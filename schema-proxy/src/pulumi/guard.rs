//! What the judge is told of the records of a guarded type.

use std::sync::Arc;

use schema_engine::plan::Names;
use schema_judge::{Decision, Footing, Ledger, Record, Standing};
use schema_runtime::Map;
use schema_runtime::document::pulumi::bridged_schema_version;

use super::exchange::Exchange;

impl Exchange<'_> {
    /// The update's records of this type, whichever process has each. There is none unless its
    /// deletes are guarded.
    pub(super) fn ledger(&self) -> Option<Arc<Ledger>> {
        let table = &self.rules.table;
        table
            .guards_deletes()
            .then(|| self.process.session.ledger(&self.process.update, table.name()))
    }

    /// This resource, from its values as Pulumi has them.
    pub(super) fn record(
        &self,
        id: &str,
        outputs: &Map,
        inputs: &Map,
        standing: Standing,
    ) -> Record {
        let has_table = |name: &str| name == self.rules.table.name();
        Record {
            address: Some(self.urn.clone()),
            id: (!id.is_empty()).then(|| id.to_owned()),
            state: self.state(id, outputs),
            schema_version: Some(bridged_schema_version(outputs)),
            inputs: Some(self.rules.for_table(inputs)),
            settings: self.scope(),
            names: Names::of(self.token(), self.tables.mapping.as_slice(), &has_table),
            standing,
        }
    }

    pub(super) fn note(&self, ledger: &Ledger, record: Record) {
        ledger.note(&self.rules.table, record);
    }

    pub(super) fn judge(&self, ledger: &Ledger, doomed: &Record) -> Decision {
        let allowed = &self.process.session.allowed;
        ledger.judge(self.rules.provider, &self.rules.table, doomed, Footing::SeesUpdate, allowed)
    }
}
