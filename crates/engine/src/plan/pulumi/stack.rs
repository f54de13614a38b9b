//! What Pulumi writes beside a preview: its log of events, and an exported stack.

use std::collections::HashSet;

use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::json::Op;
use crate::ReadError;
use crate::plan::source::parse;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Event {
    resource_pre_event: Option<StepEvent>,
}

#[derive(Deserialize)]
struct StepEvent {
    metadata: Metadata,
}

#[derive(Deserialize)]
struct Metadata {
    op: Op,
}

/// Whether the file of `--event-log` has a step that deletes, or a line that cannot be read.
pub fn logs_a_delete(log: &str) -> bool {
    let deletes = |event: Event| {
        let op = event.resource_pre_event.map(|step| step.metadata.op);
        matches!(op, Some(Op::Delete | Op::Replace | Op::DeleteReplaced))
    };
    log.lines().any(|line| serde_json::from_str(line).map_or(true, deletes))
}

/// The `preview` of a destroy, with a step for each record of the exported `stack` that it leaves
/// alone.
pub fn with_untouched(preview: &str, stack: &str) -> Result<String, ReadError> {
    let mut preview: serde_json::Map<String, Json> = parse(preview)?;
    let stack: Json = parse(stack)?;
    let mut steps = preview.get("steps").and_then(Json::as_array).cloned().unwrap_or_default();
    let touched: HashSet<_> = steps.iter().map(|step| step["urn"].clone()).collect();
    for record in stack["deployment"]["resources"].as_array().into_iter().flatten() {
        if !touched.contains(&record["urn"]) && record["delete"] != true {
            let op = if record["external"] == true { "read" } else { "same" };
            steps.push(
                json!({"op": op, "urn": record["urn"], "oldState": record, "newState": record}),
            );
        }
    }
    preview.insert("steps".into(), steps.into());
    Ok(Json::Object(preview).to_string())
}
