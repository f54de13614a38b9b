//! What the judge is told of the records of a type that has an identity.

use std::sync::Arc;

use schema_engine::plan::Names;
use schema_judge::{Decision, Ledger, Record, Standing, inquiry, judge_call};
use schema_overlay::diagnostic::Diagnostic;
use schema_plugin::wire::Fault;
use schema_runtime::document::pulumi::bridged_schema_version;
use schema_runtime::{Map, Problem};

use super::exchange::Exchange;

impl Exchange<'_> {
    /// The update's records of this type, whichever process has each. There is none unless it has
    /// an identity.
    pub(super) fn ledger(&self) -> Option<Arc<Ledger>> {
        let table = &self.rules.table;
        let has_identity = !table.identity_keys().is_empty();
        has_identity.then(|| self.process.session.ledger(&self.process.update, table))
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

    /// Judges a delete by the calls so far, and by the preview for what they cannot show.
    pub(super) async fn judge(&self, ledger: &Ledger, doomed: &Record) -> Result<Decision, Fault> {
        let session = &self.process.session;
        let table = &self.rules.table;
        let mut rivals = ledger.rivals_of(table, doomed);
        if let Some(peers) = session.peers.get() {
            let answers = peers.ask(&inquiry::question(table, doomed)).await;
            let others = answers.and_then(|answers| inquiry::rivals_in(&answers));
            rivals.extend(others.map_err(|cause| Fault::Proxy(cause.to_string()))?);
        }
        Ok(match judge_call(self.rules.provider, table, doomed, &rivals, session.recourse()) {
            Decision::Run => match session.expected_heir(&self.urn, doomed.id.as_deref()) {
                Some(heir) => Decision::Skip(Some(heir)),
                None => Decision::Run,
            },
            Decision::Stop(_) if session.was_allowed(&self.urn) => Decision::Run,
            other => other,
        })
    }
}

/// The failure of a delete that the user must settle first.
pub(super) fn waiting(finding: Problem) -> Fault {
    let finding = Diagnostic::from(finding).render(false);
    Fault::Proxy(format!("this delete waits for you, and its record stays\n{finding}"))
}
