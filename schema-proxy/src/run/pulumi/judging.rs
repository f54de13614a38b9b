//! The previews that only the judge reads.

use std::process::{Output, Stdio};

use schema_engine::plan::{Plan, with_untouched};
use schema_judge::{Deletes, Rules, Ruling, Trial};
use schema_overlay::diagnostic::Diagnostic;

use super::command::Verb;
use super::engine::Engine;
use crate::messages::{Failure, refused};
use crate::run::ruling::{self, Policy};

/// The flags of `up` and `destroy` that a preview does not have, or takes in another sense.
pub(super) const UPDATING_FLAGS: &[&str] = &[
    "continue-on-error",
    "expect-no-changes",
    "plan",
    "preview-only",
    "remove",
    "secrets-provider",
    "skip-preview",
    "strict",
    "yes",
];
/// The flags about a preview's output and side effects, which the judge's does without.
const SHOWING_FLAGS: &[&str] = &[
    "attach-debugger",
    "coherence-window",
    "copilot",
    "diff",
    "event-log",
    "import-file",
    "json",
    "neo",
    "neo-task-on-failure",
    "output",
    "policy-pack",
    "policy-pack-config",
    "save-plan",
    "show-secrets",
];
const FOR_THE_JUDGE: &[&str] =
    &["--json", "--show-sames", "--show-replacement-steps", "--non-interactive"];
/// The flags that say which program and stack a command is about.
const PROGRAM_FLAGS: &[&str] =
    &["client", "config", "config-file", "config-path", "cwd", "exec-agent", "exec-kind", "stack"];

/// How the judge's previews have ended.
pub(super) enum Outcome {
    Judged(Trial, Deletes),
    Failed(Output),
}

/// What a preview is of.
#[derive(Clone, Copy, PartialEq)]
enum Subject {
    Update,
    Destroy,
    /// An update with no targets.
    WholeProgram,
}

/// Previews until no further move is called for.
pub(super) async fn judge(
    engine: &mut Engine<'_>,
    verb: Verb,
    policy: Policy<'_>,
) -> Result<Outcome, Failure> {
    let session = engine.session;
    let (subject, mut trial) = match verb {
        Verb::Destroy => (Subject::Destroy, Trial::without_moves(policy.caution)),
        Verb::Preview | Verb::Up => (Subject::Update, Trial::new(policy.caution)),
    };
    loop {
        engine.make_moves(trial.moves()).await?;
        let output = preview(engine, subject).await?;
        if !output.status.success() {
            if !trial.give_up_last_moves() {
                return Ok(Outcome::Failed(output));
            }
            ruling::note_refused_moves();
            continue;
        }
        let mut json = String::from_utf8_lossy(&output.stdout).into_owned();
        if subject == Subject::Destroy {
            json =
                with_untouched(&json, &exported_stack(engine).await?).map_err(Diagnostic::from)?;
        }
        let (mut plan, providers) = session.read_preview(&json).map_err(Diagnostic::from)?;
        if engine.command.is_targeted() && plan.operations.iter().any(|each| each.deletes) {
            add_left_out(engine, &mut plan).await?;
        }
        let rules = Rules { providers: &providers, allowed: policy.allowed };
        if let Ruling::Final(deletes) = trial.judge(&plan, &rules) {
            engine.make_moves(trial.moves()).await?;
            return Ok(Outcome::Judged(trial, deletes));
        }
    }
}

/// A targeted preview shows nothing of the inputs of a new resource that it leaves out.
async fn add_left_out(engine: &mut Engine<'_>, plan: &mut Plan) -> Result<(), Failure> {
    let output = preview(engine, Subject::WholeProgram).await?;
    if output.status.success() {
        let whole = engine.session.read_preview(&String::from_utf8_lossy(&output.stdout));
        plan.add_left_out(whole.map_err(Diagnostic::from)?.0);
    } else {
        ruling::warn_of_unplanned_program();
    }
    Ok(())
}

async fn preview(engine: &mut Engine<'_>, subject: Subject) -> Result<Output, Failure> {
    let output = preview_with(engine, subject, &[]).await?;
    // A move saves a protected record too. The user's own command still refuses its delete.
    if !output.status.success() && String::from_utf8_lossy(&output.stdout).contains("protect") {
        let unprotected = preview_with(engine, subject, &["--ignore-protect"]).await?;
        if unprotected.status.success() {
            return Ok(unprotected);
        }
    }
    Ok(output)
}

async fn preview_with(
    engine: &mut Engine<'_>,
    subject: Subject,
    flags: &[&str],
) -> Result<Output, Failure> {
    let is_wanted = |name: &str| !UPDATING_FLAGS.contains(&name) && !SHOWING_FLAGS.contains(&name);
    let mut preview = match subject {
        Subject::Update => engine.step(&["preview", "--show-reads"], is_wanted)?,
        Subject::Destroy => engine.step(&["destroy", "--preview-only"], is_wanted)?,
        Subject::WholeProgram => engine.step(&["preview"], |name| PROGRAM_FLAGS.contains(&name))?,
    };
    if subject == Subject::WholeProgram {
        preview.env_remove("PULUMI_OPTION_TARGET").env_remove("PULUMI_OPTION_EXCLUDE");
    }
    preview.args(FOR_THE_JUDGE).args(flags).stdin(Stdio::null()).stderr(Stdio::piped());
    let output = engine.capture(preview).await?;
    if engine.signals.has_come().await { Err(Failure::Interrupted) } else { Ok(output) }
}

async fn exported_stack(engine: &mut Engine<'_>) -> Result<String, Failure> {
    let export = engine.step(&["stack", "export"], |name| ["cwd", "stack"].contains(&name))?;
    let output = engine.capture(export).await?;
    if !output.status.success() {
        return Err(refused("the stack cannot be exported, so the deletes cannot be judged"));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
