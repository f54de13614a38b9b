//! `apply`, taken apart so that its plan can be read: plan, judge, ask, and then apply that plan.
//!
//! A provider's calls alone cannot tell a rename from a replacement or a destroy.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{Read, Write};
use std::path::Path;
use std::process::{ExitCode, ExitStatus};

use schema_audit::{Allow, KeptObject, Request, SavedPlan};
use schema_overlay::diagnostic::{Diagnostic, listed, printable};
use schema_runtime::Provider;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::command::{Dialect, Flag};
use super::engine::{Engine, exit_code, step};
use super::json_log::{self, JsonLog};
use super::project::Project;
use super::providers::Served;
use super::skips::Skips;
use crate::messages::{Failure, say, show};

/// The engine refuses these beside a saved plan, and those beside `plan`. Any other flag goes to both.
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
}

/// Which findings stop the apply.
pub(super) struct Policy<'p> {
    pub(super) allowed: &'p [Allow],
    pub(super) is_strict: bool,
}

/// What is read of a plan here.
#[derive(Deserialize)]
struct Outline {
    terraform_version: Option<String>,
    /// Only Terraform says so.
    applyable: Option<bool>,
    resource_changes: Option<Vec<ResourceChange>>,
    output_changes: Option<BTreeMap<String, Change>>,
}

#[derive(Deserialize)]
struct ResourceChange {
    mode: Option<String>,
    previous_address: Option<IgnoredAny>,
    change: Change,
}

#[derive(Deserialize)]
struct Change {
    actions: Vec<String>,
    importing: Option<IgnoredAny>,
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
            self.skips.untracked(&self.providers()).iter().for_each(show);
        }
        Ok(exit_code(status))
    }

    fn providers(&self) -> Vec<&'static Provider<'static>> {
        self.served.iter().map(|served| served.book.provider).collect()
    }

    async fn plan_and_apply(&mut self) -> Result<ExitStatus, Failure> {
        let command = self.engine.command;
        let saved = self.private_folder.join("plan");
        let mut log = JsonLog::open(command, self.private_folder)?;
        let words = command.words_of(|flag| !flag.is_one_of(APPLYING_FLAGS) && flag.name != json_log::FLAG);
        let mut plan = step(command, "plan", &words);
        // Without the variable, the engine would tell the user to apply the private file.
        plan.arg("-out").arg(&saved).env("TF_IN_AUTOMATION", "1");
        let recording = log.as_mut().map(|log| log.record(&mut plan, |_| false)).transpose()?;
        let status = self.engine.run(plan).await?;
        drop(recording);
        if !status.success() {
            return Ok(status);
        }
        let outline = self.judge(&saved).await?;
        if outline.has_changes() && !command.is_on("auto-approve") && !self.is_approved().await? {
            _ = writeln!(std::io::stdout(), "Apply cancelled.");
            return Err(Failure::Found(Vec::new()));
        }
        // A plan does not keep an ephemeral variable, and engines from before those refuse any variable here.
        let takes_variables = outline.is_at_least(if command.dialect == Dialect::OpenTofu { [1, 11] } else { [1, 10] });
        let words = command.words_of(|flag| {
            !flag.is_one_of(PLANNING_FLAGS) && flag.name != json_log::FLAG && (takes_variables || !flag.is_variable())
        });
        let mut apply = step(command, "apply", &words);
        let _recording = log.as_mut().map(|log| log.record(&mut apply, was_in_the_plans_log)).transpose()?;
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
        Err("the engine cannot show the plan, so it is not applied".to_owned().into())
    }

    /// Why the delete of a kept object would reach its provider all the same, if it would.
    fn obstacle_to_skipping(&self, kept: &KeptObject) -> Option<String> {
        let Some(served) = self.served.iter().find(|served| served.address == kept.provider) else {
            return Some(format!("no rule stands in front of {}", kept.provider));
        };
        let is_unfit = served.book.drops_guard_of(&kept.type_name, served.protocol);
        is_unfit.then(|| "the guard does not fit this release of the provider".to_owned())
    }

    /// Fails unless each guarded delete is sure to be right, or sure to be skipped.
    async fn judge(&mut self, saved: &Path) -> Result<Outline, Failure> {
        let plan = self.show(saved).await?;
        let providers = self.providers();
        let file = SavedPlan::read(&self.project.folder.join(saved)).ok();
        let request = Request {
            plan: &plan,
            saved: file.as_ref(),
            providers: &providers,
            mappings: &[],
            allowed: self.policy.allowed,
        };
        let mut deletes = schema_audit::judge_deletes(&request).map_err(|refusal| refusal.in_file(saved))?;

        for kept in &deletes.kept {
            if let Some(obstacle) = self.obstacle_to_skipping(kept) {
                let message = format!("the delete of `{}` may hit `{}`, and {obstacle}", kept.address, kept.heir);
                deletes.doubts.push(Diagnostic::error(kept.code, message).help(&kept.help));
            }
        }
        deletes.unguarded.iter().chain(&deletes.doubts).for_each(show);
        if !deletes.doubts.is_empty() {
            if file.is_none() {
                say("note", "the plan's file is encrypted or cannot be read, so less is known about aliases");
            }
            return Err("a guarded delete is in doubt, so the plan is not applied".to_owned().into());
        }
        if !deletes.exposures.is_empty() {
            deletes.exposures.iter().for_each(show);
            return Err("a secret would be shown from now on, so the plan is not applied".to_owned().into());
        }
        if self.policy.is_strict && !deletes.unguarded.is_empty() {
            let cause = "under --strict, the plan is not applied until each finding is cured or has an --allow";
            return Err(cause.to_owned().into());
        }
        for address in &deletes.allowed {
            say("note", &format!("the delete of `{address}` will run unguarded, as --allow says"));
        }
        self.skips.kept.get_or_init(|| deletes.kept).iter().for_each(announce);
        Ok(serde_json::from_str(&plan).map_err(|_| "the engine's plan is not in a form that is known".to_owned())?)
    }

    /// In the engine's own words, which scripts look for.
    async fn is_approved(&mut self) -> Result<bool, String> {
        let place =
            self.project.workspace().map(|name| format!(" in workspace \"{}\"", printable(&name))).unwrap_or_default();
        let engine = if self.engine.command.dialect == Dialect::OpenTofu { "OpenTofu" } else { "Terraform" };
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
        Ok(answer.ok_or("there is no answer on standard input; `-auto-approve` applies without one")?.trim() == "yes")
    }
}

fn announce(KeptObject { address, heir, inherited, .. }: &KeptObject) {
    say("note", &format!("the delete of `{address}` will be skipped, since `{heir}` has that object afterwards"));
    if !inherited.is_empty() {
        let fields = listed(inherited);
        say(
            "warning",
            &format!("that object may keep its {fields}, which `{heir}` does not set and no plan will show"),
        );
    }
}

/// It takes no byte too many, since the engine may ask for more. `None` at the end of the input.
fn read_line() -> Option<String> {
    let input = std::fs::File::from(std::os::fd::AsFd::as_fd(&std::io::stdin()).try_clone_to_owned().ok()?);
    #[expect(clippy::unbuffered_bytes, reason = "a buffer would read on")]
    let mut bytes = input.bytes().map_while(Result::ok).peekable();
    bytes.peek()?;
    Some(bytes.take_while(|byte| *byte != b'\n').map(char::from).collect())
}

fn was_in_the_plans_log(line: &[u8]) -> bool {
    let message: serde_json::Value = serde_json::from_slice(line).unwrap_or_default();
    message["type"] == "version" || message["type"] == "planned_change"
}

impl Outline {
    fn has_changes(&self) -> bool {
        let is_change = |change: &Change| change.actions != ["no-op"] || change.importing.is_some();
        let mut resources =
            self.resource_changes.iter().flatten().filter(|each| each.mode.as_deref() != Some("ephemeral"));
        self.applyable == Some(true)
            || resources.any(|each| each.previous_address.is_some() || is_change(&each.change))
            || self.output_changes.iter().flat_map(BTreeMap::values).any(is_change)
    }

    fn is_at_least(&self, oldest: [u64; 2]) -> bool {
        let numbers = self
            .terraform_version
            .iter()
            .flat_map(|version| version.split('.'))
            .map_while(|number| number.parse::<u64>().ok());
        numbers.ge(oldest)
    }
}
