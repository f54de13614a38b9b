//! `Check` and `Diff`. The engine stores what `Check` answers, and checks a replacement again with
//! no past.

use bytes::Bytes;
use schema_engine::message::encoded;
use schema_engine::pulumi::autonaming::Choice;
use schema_engine::pulumi::value;
use schema_judge::Standing;
use schema_plugin::pulumi::messages::{
    Changes, CheckFailure, CheckRequest, CheckResponse, DiffKind, DiffRequest, DiffResponse,
    PropertyDiff,
};
use schema_runtime::create::NamePlace;
use schema_runtime::{Map, Occasion, Value};

use super::records::{Inputs, SECRET_ID};
use super::{Exchange, names};
use crate::failure::{Error, Remark, Result};
use crate::layout::get;

impl Exchange<'_> {
    pub(super) async fn check(&mut self) -> Result<Bytes> {
        let asked: CheckRequest = self.decoded()?;
        Ok(encoded(&match self.checked(&asked).await {
            Ok(inputs) => {
                CheckResponse { inputs: self.written_inputs(inputs), failures: Vec::new() }
            }
            Err(error) => CheckResponse { inputs: None, failures: self.failures(&error, &asked)? },
        }))
    }

    /// The engine prints the value of a failure's property, so a secret one is only named.
    fn failures(&mut self, error: &Error, asked: &CheckRequest) -> Result<Vec<CheckFailure>> {
        let written = self.inputs(&asked.inputs)?.values;
        let written = self.operation.marked(written);
        let layout = self.operation.layout;
        let mut failures = Vec::new();
        for Remark { place, text } in self.operation.errors_in(error) {
            let value = get(&written, place.top_field());
            let is_shown = !value.is_null() && !value.holds(Value::is_secret);
            let member = layout.member(place.top_field()).filter(|_| is_shown);
            failures.push(CheckFailure {
                property: member.map(|member| member.camel_name.clone()).unwrap_or_default(),
                reason: names::in_message(layout, &text),
            });
        }
        Ok(failures)
    }

    /// What the user wrote, with generated names and no default.
    async fn checked(&mut self, asked: &CheckRequest) -> Result<Inputs> {
        let Inputs { values: mut written, mut generated } = self.inputs(&asked.inputs)?;
        refuse_secret_ids(&written)?;
        let has = |side| -> Result<bool> { Ok(!value::read(side)?.is_empty()) };
        let stored = match (has(&asked.old_inputs)?, has(&asked.old_outputs)?) {
            (false, _) => None,
            (true, true) => Some(self.stored(&asked.old_outputs, &asked.old_inputs)?),
            // An older engine sends no outputs here.
            (true, false) => {
                let old = self.inputs(&asked.old_inputs)?.values;
                Some(self.operation.current(old, None)?)
            }
        };
        let occasion = stored.as_ref().map_or(Occasion::Create, Occasion::Update);
        let seed = asked.seed();
        let mut prepared = self.operation.prepare(self.name, &written, occasion, &seed)?;
        self.operation.check(&written).await?;
        let mut named = self.operation.table.vacant_names(&written);
        named.retain(|place| !place.location.copy_from(&prepared.raw_inputs).is_null());
        generated.extend(named.iter().map(|place| place.location.clone()));
        if let Some(settings) =
            asked.autonaming.as_ref().filter(|_| stored.is_none() && !named.is_empty())
        {
            for NamePlace { location, field } in named {
                let sample = location.copy_from(&prepared.raw_inputs);
                let choice = settings.wish().choose(field, &location.path(), sample.as_str())?;
                if let Choice::Exactly(name) = choice {
                    location.put(&mut written, name.into());
                }
            }
            prepared =
                self.operation.prepare(&settings.proposed_name, &written, occasion, &seed)?;
        }
        self.operation.validate(&prepared, occasion).await?;
        Ok(Inputs { values: prepared.raw_inputs, generated })
    }

    pub(super) fn diff(&mut self, follows_check: bool) -> Result<Bytes> {
        let asked: DiffRequest = self.decoded()?;
        let stored = self.stored(&asked.old_outputs, &asked.old_inputs)?;
        let Inputs { mut values, generated } = self.inputs(&asked.inputs)?;
        let prepared = self.operation.complete(self.name, &values, Occasion::Update(&stored));
        let diff = self.operation.diff(&stored, &prepared)?;

        let mut response = DiffResponse { has_detailed_diff: true, ..DiffResponse::default() };
        // Only an update makes the engine store upgraded outputs. It names no field, so no option
        // makes it a replacement. After a refresh, the engine no longer knows of a failed write.
        let is_same = diff.changes.is_empty() && !self.has_stale_outputs && !self.is_unfinished;
        response.set_changes(if is_same { Changes::None } else { Changes::Some });
        for member in &self.operation.layout.members {
            let is_own =
                |change: &&schema_runtime::Change| change.location.top_field() == member.name();
            let Some(replaces) =
                diff.changes.iter().filter(is_own).map(|change| change.replaces).max()
            else {
                continue;
            };
            // The outputs never hold a write-only value.
            let old_inputs = stored.inputs.as_ref().filter(|_| member.field.is_write_only());
            let old = old_inputs.unwrap_or(&stored.state);
            let [was_unset, is_unset] =
                [old, &prepared.inputs].map(|side| get(side, member.name()).is_null());
            let kind = match (was_unset, is_unset, replaces) {
                (true, _, false) => DiffKind::Add,
                (true, _, true) => DiffKind::AddReplace,
                (_, true, false) => DiffKind::Delete,
                (_, true, true) => DiffKind::DeleteReplace,
                (_, _, false) => DiffKind::Update,
                (_, _, true) => DiffKind::UpdateReplace,
            };
            response.diffs.push(member.camel_name.clone());
            response.replaces.extend(replaces.then(|| member.camel_name.clone()));
            response.detailed_diff.insert(
                member.camel_name.clone(),
                PropertyDiff { kind: kind.into(), is_of_inputs: old_inputs.is_some() },
            );
        }
        if diff.replaces() {
            // A replacement gets new generated names.
            for name in &generated {
                name.put(&mut values, Value::Null);
            }
            let replacement =
                self.operation.complete(self.name, &values, Occasion::Replace(&stored));
            response.delete_before_replace =
                self.operation.must_delete_first(&stored, &replacement)?;
        } else if follows_check {
            self.operation.id = Some(asked.id);
            self.operation.note_standing(&stored.state, Standing::Kept);
        }
        Ok(encoded(&response))
    }
}

/// What stands in for a secret ID must not reach the service as if it named something.
fn refuse_secret_ids(written: &Map) -> Result<()> {
    for (name, value) in written {
        if value.holds(|part| part.as_str().is_some_and(|text| text.contains(SECRET_ID))) {
            let cure = "Refer to the fields of that resource, which stay secret";
            return Err(format!(
                "`{name}` refers to an ID that is secret, and so is not stored. {cure}"
            )
            .into());
        }
    }
    Ok(())
}
