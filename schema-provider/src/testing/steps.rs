//! The steps for one resource.

use schema_runtime::{Action, Desired, Map, Occasion, Seed, Stored, Upgraded};

use crate::failure::Result;
use crate::layout::get;
use crate::operation::{Operation, WriteOutcome};

pub(super) fn record(operation: &Operation<'_>, name: &str, state: Map) -> Stored {
    let mut record = Stored::new(operation.table.name(), name, state);
    record.schema_version = operation.table.version();
    record
}

/// Brings one resource to what is `desired`. `position` is that of its record.
pub(super) async fn converge(
    operation: &mut Operation<'_>,
    desired: &Desired,
    position: Option<usize>,
    records: &mut Vec<Stored>,
) -> Result<Action> {
    let Desired { name, values, .. } = desired;
    let Some(position) = position else {
        let prepared = operation.prepare(name, values, Occasion::Create, &Seed::Random)?;
        operation.check(values).await?;
        operation.validate(&prepared, Occasion::Create).await?;
        let written = operation.create(&prepared.inputs).await?;
        return store_new(operation, name, written, records).map(|()| Action::Create);
    };
    let stored = operation.upgrade(records[position].clone())?;
    let prepared = operation.prepare(name, values, Occasion::Update(&stored), &Seed::Random)?;
    operation.check(values).await?;
    operation.validate(&prepared, Occasion::Update(&stored)).await?;
    let diff = operation.diff(&stored, &prepared)?;
    if diff.replaces() || records[position].tainted {
        return replace(operation, desired, &stored, position, records)
            .await
            .map(|()| Action::Replace);
    } else if diff.changes.is_empty() {
        let state = operation.reveal(&stored.state);
        records[position] = record(operation, name, state);
        return Ok(Action::Same);
    }
    let next = operation.for_update(&stored, &prepared, &diff);
    let foreseen = operation.foresee_update(&stored, &prepared, &diff);
    let WriteOutcome { object, error } = operation.update(&stored, next).await?;
    let is_lasting_output =
        |name: &str| operation.layout.member(name).is_some_and(|member| member.is_output());
    let broken = foreseen.iter().find(|(name, old)| {
        is_lasting_output(name) && !old.holds_unknown() && get(&object.state, name) != *old
    });
    let broken =
        broken.map(|(name, _)| format!("the update has changed `{name}`, which is to last").into());
    records[position] = record(operation, name, object.state);
    error.or(broken).map_or(Ok(Action::Update), Err)
}

async fn replace(
    operation: &mut Operation<'_>,
    desired: &Desired,
    stored: &Upgraded,
    position: usize,
    records: &mut Vec<Stored>,
) -> Result<()> {
    let prepared = operation.prepare(
        &desired.name,
        &desired.values,
        Occasion::Replace(stored),
        &Seed::Random,
    )?;
    operation.validate(&prepared, Occasion::Replace(stored)).await?;
    let deletes_first = operation.must_delete_first(stored, &prepared)?;
    if deletes_first {
        operation.delete(stored).await?;
        records.remove(position);
    }
    let written = operation.create(&prepared.inputs).await?;
    if !deletes_first {
        records[position].deposed = true;
    }
    store_new(operation, &desired.name, written, records)
}

fn store_new(
    operation: &Operation<'_>,
    name: &str,
    written: WriteOutcome,
    records: &mut Vec<Stored>,
) -> Result<()> {
    let WriteOutcome { object, error } = written;
    let mut new = record(operation, name, object.state);
    new.tainted = error.is_some();
    records.push(new);
    error.map_or(Ok(()), Err)
}

/// Fails unless the object, as it is read now, is what is `desired`.
pub(super) async fn confirm(
    operation: &mut Operation<'_>,
    desired: &Desired,
    record: Stored,
) -> Result<()> {
    let found = operation
        .read(&record.values)
        .await?
        .ok_or("it was just written, and `read` does not find it")?;
    let stored = operation.current(found.state, None)?;
    let prepared = operation.complete(&desired.name, &desired.values, Occasion::Update(&stored));
    let changes = operation.table.compare(&stored, &prepared)?.changes;
    if changes.is_empty() {
        return Ok(());
    }
    let lines: Vec<_> = changes
        .iter()
        .map(|change| format!("`{}` from {} to {}", change.path, change.old, change.new))
        .collect();
    Err(format!("it was just written, and a second plan would change {}", lines.join(", ")).into())
}
