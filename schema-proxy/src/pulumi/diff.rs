//! `Diff`. The provider is asked as the engine asked, and again only if it finds a change that a
//! rule says is none.

use bytes::Bytes;
use schema_engine::message::{decode, encoded};
use schema_judge::Standing;
use schema_plugin::locked;
use schema_plugin::pulumi::Call;
use schema_plugin::pulumi::messages::{Changes, DiffKind, DiffRequest, DiffResponse, PropertyDiff};
use schema_plugin::wire::{Fault, edited, replaced};
use schema_runtime::Diff;

use super::exchange::Exchange;
use super::input_diff;
use super::past::{Past, Sent};
use super::respell::{Respelled, Sides};

/// What takes the place of a request's properties. `None` leaves one as it is.
#[derive(Default, PartialEq)]
pub(super) struct Edits {
    pub(super) old_outputs: Option<Bytes>,
    pub(super) old_inputs: Option<Bytes>,
    pub(super) inputs: Option<Bytes>,
}

/// The properties of a request to diff or update.
pub(super) struct Change {
    pub(super) past: Past,
    pub(super) inputs: Sent,
}

impl Change {
    /// What the engine makes of `answer`. Where a provider has no diff of its own, it compares the
    /// inputs.
    fn outcome(&self, answer: &DiffResponse) -> Changes {
        match answer.changes() {
            Changes::Unknown => {
                input_diff::between(&self.past.inputs.members, &self.inputs.members).changes()
            }
            known => known,
        }
    }
}

impl Exchange<'_> {
    pub(super) async fn diff(&self, follows_check: bool) -> Result<Bytes, Fault> {
        let ledger = self.ledger().filter(|_| follows_check);
        if ledger.is_none() && !self.rules.table.has_diff_rules() {
            return self.process.call(Call::Diff, self.request.clone()).await;
        }
        let DiffRequest { id, old_outputs, old_inputs, inputs, .. } = decode(&self.request)?;
        let change =
            Change { past: self.past(&id, old_outputs, old_inputs)?, inputs: Sent::read(inputs)? };
        let mut response = self.answer(&change, follows_check).await?;
        if follows_check
            && self.has_stale_outputs(&change.past)
            && change.outcome(&decode(&response)?) == Changes::None
        {
            // Only an update makes the engine store outputs. This names no field, so no option
            // makes it a replacement.
            let mut update = DiffResponse::default();
            update.set_changes(Changes::Some);
            response = encoded(&update);
            locked(&self.process.stale).insert(self.urn.clone());
        }
        if let Some(ledger) = ledger
            && !decode::<DiffResponse>(&response)?.is_replacement()
        {
            self.note(
                &ledger,
                self.record(
                    &id,
                    &change.past.outputs.members,
                    &change.past.inputs.members,
                    Standing::Kept,
                ),
            );
        }
        Ok(response)
    }

    async fn answer(&self, change: &Change, follows_check: bool) -> Result<Bytes, Fault> {
        let as_written = self.upgraded_sides(change);
        let mut response = self.ask(change, &as_written).await?;
        let first: DiffResponse = decode(&response)?;
        let respelled = (first.changes() != Changes::None)
            .then(|| self.respelled(&change.past.upgraded, &as_written.inputs));
        let Some(Respelled { sides, diff, .. }) = respelled.flatten() else { return Ok(response) };
        if self.edits(change, &sides)? != self.edits(change, &as_written)? {
            match self.ask(change, &sides).await {
                Ok(second) if !is_worse(&decode(&second)?, &first) => response = second,
                Ok(_) | Err(Fault::Provider(_)) => {
                    _ = locked(&self.process.distrusted).insert(self.urn.clone())
                }
                Err(lost) => return Err(lost),
            }
        }
        let response = self.with_other_digests(response, &diff)?;
        // A replacement is a new object, which no rule on a change speaks of. Nor does any speak of
        // drift.
        let answer: DiffResponse = decode(&response)?;
        if follows_check
            && change.outcome(&answer) == Changes::Some
            && !answer.is_replacement()
            && !diff.refusals.is_empty()
        {
            let causes: Vec<_> =
                diff.refusals.iter().map(|refusal| refusal.message.as_str()).collect();
            return Err(Fault::Proxy(causes.join("; ")));
        }
        Ok(response)
    }

    pub(super) fn upgraded_sides(&self, Change { past, inputs }: &Change) -> Sides {
        let inputs = self.rules.for_table(&inputs.members);
        Sides {
            state: past.upgraded.state.clone(),
            old_inputs: past.upgraded.inputs.clone(),
            inputs,
        }
    }

    fn inputs_for(&self, change: &Change, sides: &Sides) -> schema_runtime::Map {
        self.merged(
            &change.inputs.members,
            &self.rules.for_table(&change.inputs.members),
            &sides.inputs,
        )
    }

    pub(super) fn edits(&self, change: &Change, sides: &Sides) -> Result<Edits, Fault> {
        let Change { past, inputs } = change;
        Ok(Edits {
            old_outputs: past.outputs.edit(&self.outputs_for(past, &sides.state))?,
            old_inputs: past.inputs.edit(&self.old_inputs_for(past, sides.old_inputs.as_ref()))?,
            inputs: inputs.edit(&self.inputs_for(change, sides))?,
        })
    }

    async fn ask(&self, change: &Change, sides: &Sides) -> Result<Bytes, Fault> {
        let Edits { old_outputs, old_inputs, inputs } = self.edits(change, sides)?;
        let has_other_inputs =
            sides.old_inputs.is_some() && (old_inputs.is_some() || inputs.is_some());
        let edit = DiffRequest { old_outputs, old_inputs, inputs, ..DiffRequest::default() };
        let response = self.process.call(Call::Diff, replaced(&self.request, &edit)?).await?;
        if !has_other_inputs || decode::<DiffResponse>(&response)?.changes() != Changes::Unknown {
            return Ok(response);
        }
        let old_inputs = self.old_inputs_for(&change.past, sides.old_inputs.as_ref());
        replaced(&response, &input_diff::between(&old_inputs, &self.inputs_for(change, sides)))
    }

    /// Makes a replacement of each change from the digest of other text.
    fn with_other_digests(&self, response: Bytes, diff: &Diff) -> Result<Bytes, Fault> {
        let answer = decode::<DiffResponse>(&response)?;
        let mut edit = DiffResponse::default();
        for change in self.rules.table.unseen_replacements(diff) {
            let location = self.rules.pulumi_location(&change.location);
            let name = location.top_field().to_owned();
            edit.set_changes(Changes::Some);
            edit.replaces.extend((!answer.replaces.contains(&name)).then_some(name));
            if answer.has_detailed_diff {
                edit.detailed_diff.insert(
                    location.to_string(),
                    PropertyDiff { kind: DiffKind::UpdateReplace.into(), is_of_inputs: false },
                );
            }
        }
        Ok(edited(&response, &edit))
    }
}

/// A release that stores digests itself, for one, takes the text in their place for a change.
fn is_worse(second: &DiffResponse, first: &DiffResponse) -> bool {
    let has_more = first.changes() == Changes::Some
        && second.diffs.iter().any(|name| !first.diffs.contains(name));
    has_more || second.is_replacement() && !first.is_replacement()
}
