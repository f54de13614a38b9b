//! Where a preview can be seen not to have every step.

use schema_runtime::Problem;
use schema_runtime::wording::counted;

use super::json::{Op, Preview, Remark, Step};
use crate::plan::source::gap;

const WHOLE_COMMAND: &str = "run `pulumi preview --json --show-sames --show-replacement-steps`";

pub(super) fn find(preview: &Preview<'_>, steps: &[Step<'_>]) -> Vec<Problem> {
    let mut gaps = Vec::new();
    let unchanged = preview
        .change_summary
        .as_ref()
        .and_then(|summary| summary.get("same").copied())
        .unwrap_or(0);
    let hidden = unchanged.saturating_sub(steps.iter().filter(|step| step.op == Op::Same).count());
    let mut missing = Vec::new();
    if hidden > 0 {
        missing.push(format!(
            "{}, which a step may still collide with",
            counted(hidden, "unchanged resource")
        ));
    }
    if steps.iter().any(|step| step.op == Op::Replace) && !shows_replacement_steps(steps) {
        missing.push(
            "the steps of replacements, and with them any delete that a failed update left pending"
                .into(),
        );
    }
    if !missing.is_empty() {
        gaps.push(
            gap(format!("the preview leaves out {}", missing.join("; and "))).advice(WHOLE_COMMAND),
        );
    }
    if preview.diagnostics.iter().flatten().any(is_failure) {
        gaps.push(gap("the preview failed part-way, so it does not have every step"));
    }
    gaps
}

pub(super) fn shows_replacement_steps(steps: &[Step<'_>]) -> bool {
    steps.iter().any(|step| {
        matches!(
            step.op,
            Op::CreateReplacement
                | Op::DeleteReplaced
                | Op::ImportReplacement
                | Op::ReadReplacement
        )
    })
}

/// A language host reports some errors only as lines of its standard error, which also has harmless
/// ones.
fn is_failure(remark: &Remark) -> bool {
    let message = remark.message.as_deref().unwrap_or_default();
    let colourless = message
        .strip_prefix("\x1b[")
        .and_then(|rest| rest.split_once('m'))
        .map_or(message, |(_, rest)| rest);
    let starts_with_error =
        colourless.get(.."error".len()).is_some_and(|start| start.eq_ignore_ascii_case("error"));
    match remark.severity.as_deref() {
        Some("error") => true,
        Some("info#err") => starts_with_error,
        _ => false,
    }
}
