//! `apply`, taken apart so that its plan can be read: plan, judge, ask, and then apply that plan.
//!
//! A provider's calls alone cannot tell a rename from a replacement or a destroy.

use std::ffi::OsString;
use std::io::{Read, Write};
use std::path::Path;
use std::process::{ExitCode, ExitStatus};

use schema_engine::plan::{self, Plan, Proof, SavedPlan, Source};
use schema_judge::{Allow, KeptObject, Rules, Skips};
use schema_overlay::diagnostic::{Diagnostic, listed, printable};
use schema_runtime::{Problem, Provider};

use super::command::{Dialect, Flag};
use super::engine::{Engine, exit_code, step};
use super::json_log::{self, JsonLog};
use super::project::Project;
use super::providers::Served;
use crate::messages::{Failure, refused, say, show};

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

pub(super) struct Apply<'a> {
    pub(super) engine: Engine<'a>,
    pub(super) project: &'a Project,
    pub(super) private_folder: &'a Path,
    pub(super) served: &'a [Served],
    pub(super) skips: &'a Skips,
    pub(super) policy: &'a Policy<'a>,
    /// The tables for the plan's types, once it has been judged.
    pub(super) providers: Vec<&'static Provider<'static>>,
}

/// Which findings stop the apply.
pub(super) struct Policy<'p> {
    pub(super) allowed: &'p [Allow],
    pub(super) is_strict: bool,
}

impl Apply<'_> {
    pub(super) async fn run(mut self) -> Result<ExitCode, Failure> {
        let command = self.engine.command;
        let status = match command.operands.first() {
            Some(saved) => {
                self.judge(Path::new(saved)).await?;
                self.engine.run(self.engine.as_typed()).await?
            }
            None => self.plan_and_apply().await?,
        };
        if !status.success() {
            show_all(&self.skips.untracked(&self.providers));
        }
        Ok(exit_code(status))
    }

    async fn plan_and_apply(&mut self) -> Result<ExitStatus, Failure> {
        let command = self.engine.command;
        let saved = self.private_folder.join("plan");
        let mut log = JsonLog::open(command, self.private_folder)?;
        let words =
            command.words_of(|flag| !flag.is_one_of(APPLYING_FLAGS) && flag.name != json_log::FLAG);
        let mut plan = step(command, "plan", &words);
        // Without the variable, the engine would tell the user to apply the private file.
        plan.arg("-out").arg(&saved).env("TF_IN_AUTOMATION", "1");
        let recording = log.as_mut().map(|log| log.record(&mut plan, |_| false)).transpose()?;
        let status = self.engine.run(plan).await?;
        drop(recording);
        if !status.success() {
            return Ok(status);
        }
        let plan = self.judge(&saved).await?;
        if plan.needs_approval && !command.is_on("auto-approve") && !self.is_approved().await? {
            _ = writeln!(std::io::stdout(), "Apply cancelled.");
            return Err(Failure::Found(Vec::new()));
        }
        // A plan does not keep an ephemeral variable, and engines from before those refuse any
        // variable here.
        let oldest = if command.dialect == Dialect::OpenTofu { [1, 11] } else { [1, 10] };
        let takes_variables =
            plan.engine_version.is_some_and(|version| version.is_at_least(&oldest));
        let words = command.words_of(|flag| {
            !flag.is_one_of(PLANNING_FLAGS)
                && flag.name != json_log::FLAG
                && (takes_variables || !flag.is_variable())
        });
        let mut apply = step(command, "apply", &words);
        let _recording =
            log.as_mut().map(|log| log.record(&mut apply, was_in_the_plans_log)).transpose()?;
        apply.arg(&saved);
        Ok(if command.is_on("json") {
            self.engine.run_filtered(apply, was_in_the_plans_log).await?
        } else {
            self.engine.run(apply).await?
        })
    }

    /// The plan as JSON.
    async fn show(&mut self, saved: &Path) -> Result<String, Failure> {
        let command = self.engine.command;
        let mut first_complaint = None;
        for mut words in command.ways_to_give(command.words_of(Flag::is_variable)) {
            words.extend(["-json".into(), "-no-color".into(), OsString::from(saved)]);
            let shown = self.engine.capture(step(command, "show", &words)).await?;
            if shown.status.success() {
                return Ok(String::from_utf8_lossy(&shown.stdout).into_owned());
            }
            first_complaint.get_or_insert(shown.stderr);
        }
        _ = std::io::stderr().write_all(&first_complaint.unwrap_or_default());
        Err(refused("the engine cannot show the plan, so it is not applied"))
    }

    /// Why the delete of a kept object would reach its provider all the same, if it would.
    fn obstacle_to_skipping(&self, kept: &KeptObject) -> Option<String> {
        let Some(served) = self.served.iter().find(|served| served.address == kept.provider) else {
            return Some(format!("no rule stands in front of {}", kept.provider));
        };
        let is_unfit = served.tables.drops_guard_of(&kept.type_name, served.protocol);
        is_unfit.then(|| "the guard does not fit this release of the provider".to_owned())
    }

    /// Fails unless each guarded delete is sure to be right, or sure to be skipped.
    async fn judge(&mut self, saved: &Path) -> Result<Plan, Failure> {
        let json = self.show(saved).await?;
        let file = SavedPlan::read(&self.project.folder.join(saved)).ok();
        // Nothing is presumed here, since it decides what is done.
        let source = Source {
            json: &json,
            saved: file.as_ref(),
            proof: Proof::Sure,
            mappings: &[],
            has_table: &|_| false,
        };
        let plan =
            plan::read(&source).map_err(|refusal| Diagnostic::from(refusal).in_file(saved))?;
        let types = plan.operations.iter().map(|operation| operation.type_name.clone()).collect();
        self.providers =
            self.served.iter().map(|served| served.tables.catalog.with_types(&types)).collect();

        let rules = Rules { providers: &self.providers, allowed: self.policy.allowed };
        let mut deletes = schema_judge::judge_deletes(&plan, &rules);
        for kept in &deletes.kept {
            if let Some(obstacle) = self.obstacle_to_skipping(kept) {
                let message = format!(
                    "the delete of `{}` may hit `{}`, and {obstacle}",
                    kept.address, kept.heir
                );
                deletes.doubts.push(Problem::error(kept.code, message).advice(&kept.help));
            }
        }
        show_all(&deletes.unguarded);
        show_all(&deletes.doubts);
        if !deletes.doubts.is_empty() {
            if file.is_none() {
                say(
                    "note",
                    "the plan's file is encrypted or cannot be read, so less is known about aliases",
                );
            }
            return Err(refused("a guarded delete is in doubt, so the plan is not applied"));
        }
        if !deletes.exposures.is_empty() {
            show_all(&deletes.exposures);
            return Err(refused("a secret would be shown from now on, so the plan is not applied"));
        }
        if self.policy.is_strict && !deletes.unguarded.is_empty() {
            let cause = "under --strict, the plan is not applied until each finding is cured or has an --allow";
            return Err(refused(cause));
        }
        for address in &deletes.allowed {
            say("note", &format!("the delete of `{address}` will run unguarded, as --allow says"));
        }
        deletes.kept.iter().for_each(announce);
        self.skips.expect(deletes.kept);
        Ok(plan)
    }

    /// In the engine's own words, which scripts look for.
    async fn is_approved(&mut self) -> Result<bool, Failure> {
        let place = self
            .project
            .workspace()
            .map(|name| format!(" in workspace \"{}\"", printable(&name)))
            .unwrap_or_default();
        let engine =
            if self.engine.command.dialect == Dialect::OpenTofu { "OpenTofu" } else { "Terraform" };
        let mut output = std::io::stdout();
        _ = write!(
            output,
            "\nDo you want to perform these actions{place}?\n  {engine} will perform the actions described above.\n  Only 'yes' will be accepted to approve.\n\n  Enter a value: "
        );
        _ = output.flush();
        // The runtime would wait for one of its own threads, and a read cannot be called off.
        let (sender, answer) = tokio::sync::oneshot::channel();
        std::thread::spawn(move || sender.send(read_line()));
        let answer = tokio::select! {
            answer = answer => answer.ok().flatten(),
            _ = self.engine.signals.next() => Some(String::new()),
        };
        _ = writeln!(output);
        Ok(answer
            .ok_or_else(|| {
                refused("there is no answer on standard input; `-auto-approve` applies without one")
            })?
            .trim()
            == "yes")
    }
}

fn show_all(findings: &[Problem]) {
    for finding in findings {
        show(&finding.clone().into());
    }
}

fn announce(KeptObject { address, heir, inherited, .. }: &KeptObject) {
    say(
        "note",
        &format!(
            "the delete of `{address}` will be skipped, since `{heir}` has that object afterwards"
        ),
    );
    if !inherited.is_empty() {
        let fields = listed(inherited);
        say(
            "warning",
            &format!(
                "that object may keep its {fields}, which `{heir}` does not set and no plan will show"
            ),
        );
    }
}

/// Reads a line, unless the input has ended. It takes no byte too many, since the engine may ask
/// for more.
fn read_line() -> Option<String> {
    let input =
        std::fs::File::from(std::os::fd::AsFd::as_fd(&std::io::stdin()).try_clone_to_owned().ok()?);
    #[expect(clippy::unbuffered_bytes, reason = "a buffer would read on")]
    let mut bytes = input.bytes().map_while(Result::ok).peekable();
    bytes.peek()?;
    Some(bytes.take_while(|byte| *byte != b'\n').map(char::from).collect())
}

fn was_in_the_plans_log(line: &[u8]) -> bool {
    let message: serde_json::Value = serde_json::from_slice(line).unwrap_or_default();
    message["type"] == "version" || message["type"] == "planned_change"
}
