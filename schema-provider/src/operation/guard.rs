//! The delete guard: what a run has written or kept, and what that means for a delete.

use schema_judge::{Decision, Record, Recourse, Standing, inquiry, judge_call};
use schema_runtime::Map;

use super::Operation;
use crate::failure::Result;

impl Operation<'_> {
    /// Tells the guard what has become of this record, whose `values` are in this release's form.
    pub(crate) fn note_standing(&self, values: &Map, standing: Standing) {
        if self.table.guards_deletes() {
            self.served.ledger.note(&self.table.upgrades(&[]), self.record(values, standing));
        }
    }

    /// Tells the guard that the record may be about to give its object up.
    pub(crate) fn forget_standing(&self) {
        self.urn.iter().for_each(|urn| self.served.ledger.forget(urn));
    }

    /// Whether the delete of `state` is to reach the service. It fails if that is in doubt.
    pub(super) async fn may_delete(&mut self, state: &Map) -> Result<bool> {
        let table = self.table.upgrades(&[]);
        let doomed = self.record(state, Standing::Doomed);
        let mut rivals = self.served.ledger.rivals_of(&table, &doomed);
        if let Some(peers) = &self.peers {
            let answers = peers.ask(&inquiry::question(&table, &doomed)).await?;
            rivals.extend(inquiry::rivals_in(&answers)?);
        }
        match judge_call(self.provider, &table, &doomed, &rivals, Recourse::DeleteAlone) {
            Decision::Run => Ok(true),
            Decision::Stop(finding) => Err(finding.into()),
            Decision::Skip(_) => {
                self.warn(format!(
                    "a delete is skipped: another record has the same {}, by {}. Only the old record is dropped",
                    table.name(),
                    table.identity_keys().join(", ")
                ));
                Ok(false)
            }
        }
    }

    fn record(&self, values: &Map, standing: Standing) -> Record {
        let record = Record::new(values.clone(), self.session.values.clone(), standing);
        Record { address: self.urn.clone(), id: self.id.clone(), ..record }
    }
}
