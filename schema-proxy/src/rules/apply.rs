//! `ApplyResourceChange`: names are drawn, and guarded deletes are held against what this run has written.

use bytes::Bytes;
use rmpv::Value as Packed;
use schema_plugin::guard::Activity;
use schema_plugin::wire::messages::{ApplyResponse, Diagnostic};
use schema_plugin::wire::value::{pack, set_member, unpack};
use schema_plugin::wire::{Call, Fault, decode, edited};
use schema_runtime::Identity;

use super::Exchange;
use super::respell::Sides;

impl Exchange<'_> {
    pub(super) async fn apply(&self) -> Result<Bytes, Fault> {
        let original = Sides::of(&self.request)?;
        let mut sides = original.clone();
        if !original.next.is_map() {
            return self.delete(&original.prior).await;
        } else if original.prior.is_map() {
            self.keep_names(&mut sides);
            // What was planned is settled, so only digests give way.
            let planned = sides.prior.clone();
            self.respeller(&sides).into_iter().for_each(|mut respeller| respeller.apply(&mut sides, &planned));
        } else {
            let objections = self.name(&mut sides).await?;
            if !objections.is_empty() {
                return Ok(without_object(objections));
            }
        }
        self.write(sides.put_in(&self.request, &original)).await
    }

    async fn name(&self, sides: &mut Sides) -> Result<Vec<Diagnostic>, Fault> {
        let names = match self.draw_names(&sides.config) {
            Ok(names) if names.is_empty() => return Ok(Vec::new()),
            Ok(names) => names,
            Err(refusal) => return Ok(vec![refusal]),
        };
        for (field, name) in names.iter().filter_map(|(field, name)| Some((field, name.as_str()?))) {
            [&mut sides.next, &mut sides.config].into_iter().for_each(|side| set_member(side, field, name.into()));
        }
        self.objections(&sides.config).await
    }

    async fn write(&self, request: Bytes) -> Result<Bytes, Fault> {
        let Some(ledger) = &self.ledger else { return self.upstream.call(Call::Apply, request).await };
        let _turn = ledger.turns.wait_for(Activity::Writing).await;
        let response = self.upstream.call(Call::Apply, request).await?;
        // The object exists now, so nothing here may keep the response from the engine.
        let written = decode::<ApplyResponse>(&response)
            .ok()
            .filter(|written| !written.diagnostics.iter().any(Diagnostic::is_error));
        if let Some(identity) = written.and_then(|written| self.identity(&unpack(&written.new_state).ok()??)) {
            ledger.record(identity);
        }
        Ok(response)
    }

    async fn delete(&self, prior: &Packed) -> Result<Bytes, Fault> {
        let table = &self.fitted.table;
        let ledger =
            self.ledger.as_ref().filter(|_| self.stored(prior).is_some_and(|stored| table.guards_delete_of(&stored)));
        let Some((ledger, identity)) = ledger.and_then(|ledger| Some((ledger, self.identity(prior)?))) else {
            return self.upstream.call(Call::Apply, self.request.clone()).await;
        };
        let _turn = ledger.turns.wait_for(Activity::Deleting).await;
        if !ledger.has(table, &identity) {
            return self.upstream.call(Call::Apply, self.request.clone()).await;
        }
        let detail = format!(
            "This run has just written the same {} under another address, by {}. Only the old record is dropped.",
            table.name(),
            table.identity_keys().join(", ")
        );
        Ok(without_object(vec![Diagnostic::warning("skips a delete", detail)]))
    }

    fn identity(&self, state: &Packed) -> Option<Identity> {
        self.fitted.table.stored_identity(&self.stored(state).filter(|_| state.is_map())?).ok()
    }
}

/// The response after which the engine has no record.
pub(crate) fn without_object(diagnostics: Vec<Diagnostic>) -> Bytes {
    edited(&Bytes::new(), &ApplyResponse { new_state: pack(&Packed::Nil), diagnostics })
}
