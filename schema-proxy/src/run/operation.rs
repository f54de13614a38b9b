//! `plan`, `apply` and a targeted `destroy`, taken apart so that the plan can be read: plan, judge,
//! plan again with any moves, ask, and then apply that plan.
//!
//! A provider's calls alone cannot tell a rename from a replacement or a destroy.

use std::io::{IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::{ExitCode, ExitStatus, Stdio};

use schema_engine::Version;
use schema_engine::plan::Glance;
use schema_judge::{
    Caution, Deletes, KeptObject, Move, Rules, Ruling, Skips, Trial, may_keep_stored_values,
};
use schema_overlay::diagnostic::printable;
use schema_runtime::{Problem, Provider};

use super::child::{exit_code, print};
use super::command::{Dialect, Flag};
use super::engine::{Engine, step};
use super::json_log::{self, JsonLog};
use super::moves_file::PlanningFolder;
use super::project::Project;
use super::providers::Served;
use super::rendering::{self, Progress};
use super::ruling::{self, Policy, show_all};
use super::{approval, reading};
use crate::messages::{Failure, cannot, say};

/// The engine refuses these beside a saved plan, and those beside `plan`. Any other flag goes to
/// both.
const PLANNING_FLAGS: &[&str] = &[
    "allow-deferral",
    "destroy",
    "exclude",
    "exclude-file",
    "invoke",
    "refresh",
    "refresh-only",
    "replace",
    "target",
    "target-file",
];
const APPLYING_FLAGS: &[&str] = &["auto-approve", "backup", "state-out", "suppress-forget-errors"];

/// The status of a plan that has changes, under `-detailed-exitcode`.
const HAS_CHANGES: i32 = 2;

pub(super) struct Operation<'a> {
    pub(super) engine: Engine<'a>,
    pub(super) project: &'a Project,
    pub(super) private_folder: &'a Path,
    pub(super) served: &'a [Served],
    pub(super) skips: &'a Skips,
    pub(super) policy: Policy<'a>,
    pub(super) log: Option<JsonLog>,
    /// The tables for the plan's types, once it has been read.
    pub(super) providers: Vec<&'static Provider<'static>>,
    /// The engine's own, once a plan has stated it.
    pub(super) version: Option<Version>,
    /// Some plan has been written to its file.
    pub(super) has_saved: bool,
}

/// Whether a plan is the first of its run.
#[derive(Clone, Copy, PartialEq)]
enum Round {
    First,
    Later,
}

impl Operation<'_> {
    pub(super) async fn run(mut self) -> Result<ExitCode, Failure> {
        let command = self.engine.command;
        let status = match command.operands.first() {
            Some(saved) => self.apply_saved(Path::new(saved)).await?,
            None => {
                self.log = JsonLog::open(command, self.private_folder)?;
                if command.verb == "plan" {
                    self.plan().await?
                } else {
                    self.plan_and_apply().await?
                }
            }
        };
        if !status.success() {
            show_all(&self.skips.untracked(&self.providers));
        }
        Ok(exit_code(status))
    }

    async fn apply_saved(&mut self, saved: &Path) -> Result<ExitStatus, Failure> {
        let mut trial = Trial::without_moves(self.policy.caution);
        if let Ruling::Final(deletes) = self.judge(saved, &mut trial).await? {
            self.settle(&[], deletes)?;
        }
        self.engine.run(self.engine.as_typed()).await
    }

    async fn plan(&mut self) -> Result<ExitStatus, Failure> {
        let Some(saved) = self.users_file() else {
            return self.plan_until_final(&self.private_folder.join("plan")).await;
        };
        let outcome = self.plan_until_final(&saved).await;
        // The file may hold a plan that is superseded, or that must not be applied.
        if self.has_saved && !outcome.as_ref().is_ok_and(|status| is_planned(*status)) {
            let path = Some(self.project.folder.join(saved)).filter(|path| path.is_file());
            _ = path.map(std::fs::remove_file);
        }
        outcome
    }

    /// The file that `-out` names.
    fn users_file(&self) -> Option<PathBuf> {
        let last = self.engine.command.flags.iter().rfind(|flag| flag.name == "out");
        last.and_then(Flag::value).filter(|name| !name.is_empty()).map(PathBuf::from)
    }

    async fn plan_and_apply(&mut self) -> Result<ExitStatus, Failure> {
        let command = self.engine.command;
        let saved = self.private_folder.join("plan");
        let status = self.plan_until_final(&saved).await?;
        if !is_planned(status) {
            return Ok(status);
        }
        let needs_approval = status.code() == Some(HAS_CHANGES) && !command.is_on("auto-approve");
        if needs_approval && !self.is_approved().await? {
            let verb = if command.destroys() { "Destroy" } else { "Apply" };
            _ = writeln!(std::io::stdout(), "{verb} cancelled.");
            return Err(Failure::Found(Vec::new()));
        }
        // A plan does not keep an ephemeral variable, and engines from before those refuse any
        // variable here.
        let oldest = if command.dialect == Dialect::OpenTofu { [1, 11] } else { [1, 10] };
        let takes_variables = self.version.as_ref().is_some_and(|own| own.is_at_least(&oldest));
        let words = command.words_of(|flag| {
            !flag.is_one_of(PLANNING_FLAGS)
                && flag.name != json_log::FLAG
                && (takes_variables || !flag.is_variable())
        });
        let mut apply = step(command, "apply", &words);
        let log = self.log.as_mut();
        let _recording = log.map(|log| log.record(&mut apply, was_in_the_plans_log)).transpose()?;
        apply.arg(&saved);
        if command.is_on("json") {
            self.engine.run_filtered(apply, was_in_the_plans_log).await
        } else {
            self.engine.run(apply).await
        }
    }

    /// Plans into `saved` until no further move is called for, and shows the last plan.
    async fn plan_until_final(&mut self, saved: &Path) -> Result<ExitStatus, Failure> {
        let mut trial = Trial::new(self.policy.caution);
        let mut round = Round::First;
        loop {
            let folder = tokio::select! {
                folder = PlanningFolder::with(&self.project.folder, trial.moves()) => folder,
                _ = self.engine.signals.next() => return Err(Failure::Interrupted),
            };
            let _folder = match folder {
                Err(error) if trial.give_up_last_moves() => {
                    say(
                        "note",
                        &format!("the moves cannot be written to the project's folder: {error}"),
                    );
                    continue;
                }
                folder => folder.map_err(cannot("use the project's folder"))?,
            };
            let (status, rendering) = self.plan_once(saved, round).await?;
            round = Round::Later;
            if !is_planned(status) {
                if !self.engine.signals.has_come().await && trial.give_up_last_moves() {
                    ruling::note_refused_moves();
                    continue;
                }
                print(rendering).await;
                return Ok(status);
            }
            self.has_saved = true;
            if let Ruling::Final(deletes) = self.judge(saved, &mut trial).await? {
                print(rendering).await;
                self.settle(trial.moves(), deletes)?;
                return Ok(status);
            }
        }
    }

    /// Gives the status, and what is held back of the output.
    async fn plan_once(
        &mut self,
        saved: &Path,
        round: Round,
    ) -> Result<(ExitStatus, Vec<u8>), Failure> {
        let command = self.engine.command;
        let is_apply = command.verb != "plan";
        let words = command.words_of(|flag| {
            // The first plan has written that file, and the engine refuses one that is there.
            let is_spent = round == Round::Later && flag.name == "generate-config-out";
            let is_for_apply = is_apply && flag.is_one_of(APPLYING_FLAGS);
            !is_spent && !is_for_apply && flag.name != json_log::FLAG
        });
        let mut plan = step(command, "plan", &words);
        plan.args((command.verb == "destroy").then_some("-destroy"));
        plan.args(is_apply.then_some("-detailed-exitcode"));
        if saved.starts_with(self.private_folder) {
            // Without the variable, the engine would tell the user to apply the private file.
            plan.arg("-out").arg(saved).env("TF_IN_AUTOMATION", "1");
        }
        let mut _recording = None;
        if let Some(log) = &mut self.log {
            log.start_over();
            _recording = Some(log.record(&mut plan, |_| false)?);
        }
        if round == Round::First && std::io::stdout().is_terminal() {
            return Ok((self.engine.run(plan).await?, Vec::new()));
        }
        let is_second_log = round == Round::Later && command.is_on("json");
        let progress = if is_second_log { Progress::Dropped } else { Progress::Shown };
        plan.stdout(Stdio::piped());
        self.engine.supervise(plan, async |child| rendering::hold(child, progress).await).await
    }

    async fn judge(&mut self, saved: &Path, trial: &mut Trial) -> Result<Ruling, Failure> {
        let glance = Glance::at(&self.project.folder.join(saved));
        let may_delete = glance.as_ref().is_none_or(|glance| glance.may_delete);
        let is_targeted = self.engine.command.is_targeted()
            || glance.as_ref().is_some_and(|glance| glance.is_targeted);
        let is_readable = glance.is_some();
        self.version = glance.and_then(|glance| glance.engine_version);
        if !may_delete && trial.moves().is_empty() && !self.judges_every_plan() {
            return Ok(Ruling::Final(Deletes::default()));
        }

        let mut plan = reading::read(&mut self.engine, self.project, saved).await?;
        self.version = plan.engine_version.clone();
        if is_targeted && plan.operations.iter().any(|operation| operation.deletes) {
            reading::add_left_out(&mut self.engine, self.project, self.private_folder, &mut plan)
                .await?;
        }
        self.providers = reading::tables_for(&plan, self.served);
        let rules = Rules { providers: &self.providers, allowed: self.policy.allowed };
        let ruling = trial.judge(&plan, &rules);
        if !is_readable && matches!(&ruling, Ruling::Final(deletes) if !deletes.stops.is_empty()) {
            say(
                "note",
                "the plan's file is encrypted or cannot be read, so less is known of the program",
            );
        }
        Ok(ruling)
    }

    /// Whether a plan with no delete may have a finding that counts: a duplicate, or a secret that
    /// loses its mark.
    fn judges_every_plan(&self) -> bool {
        let has_such_rules = |served: &Served| {
            let catalog = &served.tables.catalog;
            catalog.has_any(|table| table.guards_deletes() || may_keep_stored_values(table))
        };
        self.policy.caution == Caution::Strict
            || self.engine.command.verb == "apply" && self.served.iter().any(has_such_rules)
    }

    /// Fails unless each delete is sure to be right, or sure to be skipped.
    fn settle(&self, moves: &[Move], mut deletes: Deletes) -> Result<(), Failure> {
        for kept in &deletes.kept {
            if let Some(obstacle) = self.obstacle_to_skipping(kept) {
                let message = format!(
                    "the delete of `{}` may hit `{}`, and {obstacle}",
                    kept.address, kept.heir
                );
                deletes.stops.push(Problem::error(kept.code, message).advice(&kept.help));
            }
        }
        ruling::announce(moves, &deletes)?;
        if self.users_file().is_some() {
            ruling::warn_of_saved_skips(&deletes);
        }
        self.skips.expect(deletes.kept);
        Ok(())
    }

    /// Why the delete of a kept object would reach its provider all the same, if it would.
    fn obstacle_to_skipping(&self, kept: &KeptObject) -> Option<String> {
        let Some(served) = self.served.iter().find(|served| served.address == kept.provider) else {
            return Some(format!("no rule stands in front of {}", kept.provider));
        };
        let is_unfit = served.tables.drops_guard_of(&kept.type_name, served.protocol);
        is_unfit.then(|| "the guard does not fit this release of the provider".to_owned())
    }

    /// In the engine's own words, which scripts look for.
    async fn is_approved(&mut self) -> Result<bool, Failure> {
        let command = self.engine.command;
        let workspace = self.project.workspace();
        let place = workspace.map(|name| format!(" in workspace \"{}\"", printable(&name)));
        let place = place.unwrap_or_default();
        let engine = if command.dialect == Dialect::OpenTofu { "OpenTofu" } else { "Terraform" };
        let lines = if command.destroys() {
            [
                format!("Do you really want to destroy all resources{place}?"),
                format!("{engine} will destroy all your managed infrastructure, as shown above."),
                "There is no undo. Only 'yes' will be accepted to confirm.".to_owned(),
            ]
        } else {
            [
                format!("Do you want to perform these actions{place}?"),
                format!("{engine} will perform the actions described above."),
                "Only 'yes' will be accepted to approve.".to_owned(),
            ]
        };
        let question = format!("\n{}\n\n  Enter a value: ", lines.join("\n  "));
        approval::is_given(&question, "-auto-approve", &mut self.engine.signals).await
    }
}

fn is_planned(status: ExitStatus) -> bool {
    status.success() || status.code() == Some(HAS_CHANGES)
}

fn was_in_the_plans_log(line: &[u8]) -> bool {
    let message: serde_json::Value = serde_json::from_slice(line).unwrap_or_default();
    message["type"] == "version" || message["type"] == "planned_change"
}
