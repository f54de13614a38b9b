//! `preview`, `up` and a targeted `destroy`, with their deletes judged beforehand.
//!
//! The judge reads a preview of its own, which the user does not see. Where the command makes a
//! preview anyway, that one's log of events says whether there is a delete to judge.

use std::io::{IsTerminal, Write};
use std::path::Path;
use std::process::{ExitStatus, Output, Stdio};

use schema_engine::plan::{logs_a_delete, with_untouched};
use schema_judge::{Caution, Deletes, Rules, Ruling, Trial};
use schema_overlay::diagnostic::Diagnostic;
use schema_plugin::pulumi::home::is_switched_on;
use schema_runtime::Code;

use super::command::Verb;
use super::engine::Engine;
use crate::messages::{Failure, refused, say};
use crate::run::approval;
use crate::run::child::print;
use crate::run::ruling::{self, Policy};

/// The flags of `up` and `destroy` that a preview does not have, or takes in another sense.
const UPDATING_FLAGS: &[&str] = &[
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
/// What `--allow skipped:` names to let an update go ahead whose preview fails.
const PREVIEW: &str = "preview";

pub(super) struct Operation<'o> {
    pub(super) engine: Engine<'o>,
    pub(super) verb: Verb,
    pub(super) policy: Policy<'o>,
    pub(super) private_folder: &'o Path,
}

/// How the judge's previews have ended.
enum Outcome {
    Judged(Trial, Deletes),
    Failed(Output),
}

impl Operation<'_> {
    pub(super) async fn run(mut self) -> Result<ExitStatus, Failure> {
        if !self.can_show_own_preview() {
            return self.judge_and_run().await;
        }
        let command = self.engine.command;
        let is_unasked = command.is_on("yes") || is_switched_on("PULUMI_SKIP_CONFIRMATIONS");
        let can_ask = std::io::stdin().is_terminal() && !command.is_on("non-interactive");
        if self.verb == Verb::Up && !is_unasked && !can_ask {
            return Err(refused("there is no terminal to ask on, so `up` needs `--yes`"));
        }
        let previewed = self.preview().await;
        if previewed.is_err()
            && let Some(saved) = command.value("save-plan")
        {
            _ = std::fs::remove_file(command.folder().join(saved));
        }
        let status = previewed?;
        if self.verb == Verb::Preview || !status.success() {
            return Ok(status);
        }
        let question = "Do you want to perform this update? Only 'yes' will be accepted: ";
        if !is_unasked && !approval::is_given(question, "--yes", self.engine.signals).await? {
            return Err(refused("confirmation declined, not proceeding with the update"));
        }
        let mut update = self.engine.step(&["up"], |_| true)?;
        update.args(["--skip-preview", "--yes"]);
        self.engine.run(update).await
    }

    /// Whether the command has a preview that can be run by itself, with a log for `run`.
    fn can_show_own_preview(&self) -> bool {
        let command = self.engine.command;
        let is_one_piece =
            ["skip-preview", "json", "strict"].iter().any(|name| command.is_on(name))
                || ["plan", "secrets-provider"].iter().any(|name| command.value(name).is_some());
        command.value("event-log").is_none()
            && (self.verb == Verb::Preview || self.verb == Verb::Up && !is_one_piece)
    }

    async fn judge_and_run(&mut self) -> Result<ExitStatus, Failure> {
        let goes_ahead =
            self.policy.allowed.iter().any(|allow| allow.covers(Code::Skipped, PREVIEW));
        match self.judge().await? {
            Outcome::Judged(trial, deletes) => self.settle(&trial, deletes)?,
            // A preview changes nothing, and fails again in its own way.
            Outcome::Failed(_) if goes_ahead || self.verb == Verb::Preview => {}
            Outcome::Failed(output) => {
                show_failure(&output);
                let flag = format!("--allow {}:{PREVIEW}", Code::Skipped);
                say(
                    "error",
                    &format!(
                        "the preview fails, so no delete can be judged. To go ahead without, give `run` the flag {flag}"
                    ),
                );
                return Ok(output.status);
            }
        }
        self.engine.run(self.engine.as_typed()?).await
    }

    /// Shows the user's preview, with any moves in it.
    async fn preview(&mut self) -> Result<ExitStatus, Failure> {
        let log = self.private_folder.join("events");
        let mut first = self.users_preview()?;
        first.arg("--event-log").arg(&log).env("PULUMI_DEBUG_COMMANDS", "true");
        // Only a person can tell that one preview is superseded by the next.
        let is_watched = std::io::stdout().is_terminal() && !self.engine.command.is_on("json");
        let Output { status, stdout: rendering, .. } = if is_watched {
            Output { status: self.engine.run(first).await?, stdout: Vec::new(), stderr: Vec::new() }
        } else {
            self.engine.capture(first).await?
        };
        let may_delete = std::fs::read_to_string(&log).map_or(true, |log| logs_a_delete(&log));
        let needs_judging = may_delete || self.policy.caution == Caution::Strict;
        // It may have failed for the very delete that a move takes away.
        if !needs_judging
            || self.engine.signals.has_come().await
            || !status.success() && !log.exists()
        {
            print(rendering).await;
            return Ok(status);
        }
        match self.judge().await? {
            Outcome::Judged(trial, deletes)
                if deletes.stops.is_empty() && !trial.moves().is_empty() =>
            {
                let status = self.engine.run(self.users_preview()?).await?;
                self.settle(&trial, deletes).map(|()| status)
            }
            Outcome::Judged(trial, deletes) => {
                print(rendering).await;
                self.settle(&trial, deletes).map(|()| status)
            }
            Outcome::Failed(_) if !status.success() => {
                print(rendering).await;
                Ok(status)
            }
            Outcome::Failed(output) => {
                print(rendering).await;
                show_failure(&output);
                Err(refused("a second preview fails, so the deletes cannot be judged"))
            }
        }
    }

    fn users_preview(&self) -> Result<tokio::process::Command, Failure> {
        let is_typed = self.verb == Verb::Preview;
        self.engine.step(&["preview"], |name| is_typed || !UPDATING_FLAGS.contains(&name))
    }

    /// Previews until no further move is called for.
    async fn judge(&mut self) -> Result<Outcome, Failure> {
        let session = self.engine.session;
        session.start_judging();
        let mut trial = match self.verb {
            Verb::Destroy => Trial::without_moves(self.policy.caution),
            Verb::Preview | Verb::Up => Trial::new(self.policy.caution),
        };
        loop {
            self.engine.make_moves(trial.moves()).await?;
            let output = self.judges_preview().await?;
            if self.engine.signals.has_come().await {
                return Err(Failure::Interrupted);
            }
            if !output.status.success() {
                if !trial.give_up_last_moves() {
                    return Ok(Outcome::Failed(output));
                }
                ruling::note_refused_moves();
                continue;
            }
            let mut json = String::from_utf8_lossy(&output.stdout).into_owned();
            if self.verb == Verb::Destroy {
                json = with_untouched(&json, &self.exported_stack().await?)
                    .map_err(Diagnostic::from)?;
            }
            let (plan, providers) = session.read_preview(&json).map_err(Diagnostic::from)?;
            let rules = Rules { providers: &providers, allowed: self.policy.allowed };
            if let Ruling::Final(deletes) = trial.judge(&plan, &rules) {
                self.engine.make_moves(trial.moves()).await?;
                return Ok(Outcome::Judged(trial, deletes));
            }
        }
    }

    async fn judges_preview(&mut self) -> Result<Output, Failure> {
        let output = self.preview_as_json(&[]).await?;
        // A move saves a protected record too. The user's own command still refuses its delete.
        if !output.status.success() && String::from_utf8_lossy(&output.stdout).contains("protect") {
            let unprotected = self.preview_as_json(&["--ignore-protect"]).await?;
            if unprotected.status.success() {
                return Ok(unprotected);
            }
        }
        Ok(output)
    }

    async fn preview_as_json(&mut self, more_flags: &[&str]) -> Result<Output, Failure> {
        let verb: &[&str] = match self.verb {
            Verb::Destroy => &["destroy", "--preview-only"],
            Verb::Preview | Verb::Up => &["preview"],
        };
        let is_wanted = |name: &str| !UPDATING_FLAGS.contains(&name) && !SHOWING_FLAGS.contains(&name);
        let mut preview = self.engine.step(verb, is_wanted)?;
        preview.args(FOR_THE_JUDGE).args(more_flags);
        preview.args((self.verb != Verb::Destroy).then_some("--show-reads"));
        preview.stdin(Stdio::null()).stderr(Stdio::piped());
        self.engine.capture(preview).await
    }

    async fn exported_stack(&mut self) -> Result<String, Failure> {
        let export =
            self.engine.step(&["stack", "export"], |name| ["cwd", "stack"].contains(&name))?;
        let output = self.engine.capture(export).await?;
        if !output.status.success() {
            return Err(refused("the stack cannot be exported, so the deletes cannot be judged"));
        }
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }

    fn settle(&self, trial: &Trial, deletes: Deletes) -> Result<(), Failure> {
        ruling::announce(trial.moves(), &deletes)?;
        let is_saved = self.engine.command.value("save-plan").is_some();
        if is_saved && !(trial.moves().is_empty() && deletes.kept.is_empty()) {
            say(
                "warning",
                "Pulumi's saved plans hold no move and no skip, so apply this one through `schema-proxy run`",
            );
        }
        self.engine.session.expect(deletes);
        Ok(())
    }
}

/// Prints what a preview under `--json` has to say of its failure.
fn show_failure(output: &Output) {
    let preview: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap_or_default();
    let mut errors = std::io::stderr();
    for diagnostic in preview["diagnostics"].as_array().into_iter().flatten() {
        let urn = diagnostic["urn"].as_str().map(|urn| format!("{urn}: ")).unwrap_or_default();
        let message = diagnostic["message"].as_str().unwrap_or_default();
        _ = writeln!(errors, "{urn}{}", message.trim_end());
    }
    _ = errors.write_all(&output.stderr);
}
