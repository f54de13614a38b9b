//! What the user is told of the judge's ruling, under either engine.

use schema_judge::{Allow, Caution, Deletes, KeptObject, Move};
use schema_runtime::Problem;

use crate::messages::{Failure, refused, say, show};

/// Which findings stop a run.
#[derive(Clone, Copy)]
pub(super) struct Policy<'p> {
    pub(super) allowed: &'p [Allow],
    pub(super) caution: Caution,
}

pub(super) fn show_all(findings: &[Problem]) {
    for finding in findings {
        show(&finding.clone().into());
    }
}

/// Says what will be done besides the plan's own steps, or fails with what stops the run.
pub(super) fn announce(moves: &[Move], deletes: &Deletes) -> Result<(), Failure> {
    show_all(&deletes.warnings);
    if !deletes.stops.is_empty() {
        show_all(&deletes.stops);
        return Err(refused(
            "the plan may lose an object, so `run` stops, and nothing was changed",
        ));
    }
    if !deletes.exposures.is_empty() {
        show_all(&deletes.exposures);
        return Err(refused("a secret would be shown from now on, so `run` stops"));
    }
    for each in moves {
        say("note", &format!("`{}` is moved to `{}`, {}", each.from, each.to, each.reason()));
    }
    for address in &deletes.allowed {
        say("note", &format!("the delete of `{address}` will run unguarded, as --allow says"));
    }
    for KeptObject { address, heir, .. } in &deletes.kept {
        let reason = format!("since `{heir}` has that object afterwards");
        say("note", &format!("the delete of `{address}` will be skipped, {reason}"));
    }
    Ok(())
}

pub(super) fn warn_of_saved_skips(deletes: &Deletes) {
    if !deletes.kept.is_empty() {
        let warning =
            "a saved plan cannot hold a skip, so apply this one through `schema-proxy run`";
        say("warning", warning);
    }
}

pub(super) fn note_refused_moves() {
    say("note", "the engine cannot plan with the moves, so the deletes are judged without them");
}

pub(super) fn warn_of_unplanned_program() {
    say(
        "warning",
        "the whole program cannot be planned, so the deletes are judged by the state alone",
    );
}
