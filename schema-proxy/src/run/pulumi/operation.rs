//! `preview`, `up` and a targeted `destroy`, with their deletes judged beforehand.
//!
//! The judge reads a preview of its own, which the user does not see. Where the command makes a
//! preview anyway, that one's log of events says whether there is a delete to judge.

use std::io::{IsTerminal, Write};
use std::path::Path;
use std::process::{ExitStatus, Output};

use schema_engine::plan::logs_a_delete;
use schema_judge::{Caution, Deletes, Trial};
use schema_plugin::pulumi::home::is_switched_on;
use schema_runtime::Code;

use super::command::Verb;
use super::engine::Engine;
use super::judging::{self, Outcome, UPDATING_FLAGS};
use crate::messages::{Failure, refused, say};
use crate::run::approval;
use crate::run::child::print;
use crate::run::ruling::{self, Policy};

/// What `--allow skipped:` names to let an update go ahead whose preview fails.
const PREVIEW: &str = "preview";

pub(super) struct Operation<'o> {
    pub(super) engine: Engine<'o>,
    pub(super) verb: Verb,
    pub(super) policy: Policy<'o>,
    pub(super) private_folder: &'o Path,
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
                self.engine.session.forget_warnings();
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

    async fn judge(&mut self) -> Result<Outcome, Failure> {
        self.engine.session.set_judging(true);
        let outcome = judging::judge(&mut self.engine, self.verb, self.policy).await;
        self.engine.session.set_judging(false);
        outcome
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
