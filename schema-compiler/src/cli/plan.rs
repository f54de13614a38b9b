//! `plan`

use std::path::{Path, PathBuf};

use schema_runtime::{Action, Desired, Document, Map, Plan, PlanOptions, PlanStep, Seed, Stored, Value};
use serde::Serialize;
use serde_json::value::RawValue;

use super::report::{BOLD, FAINT, GREEN, Origin, PLAIN, RED, Report, YELLOW, redacted};
use super::{Overlays, with_tables};
use crate::check::Checked;
use crate::diagnostic::{Code, Diagnostic, Diagnostics};
use crate::source::{LARGEST_DOCUMENT, read_text};

#[derive(clap::Args)]
pub(super) struct Options {
    #[command(flatten)]
    overlays: Overlays,
    /// What is stored: a Terraform state file, a Pulumi stack export, or the plain form; `-` is standard input
    #[arg(long, value_name = "FILE")]
    state: PathBuf,
    /// What is wanted: the plain form, or either of the others for its inputs
    #[arg(long, value_name = "FILE")]
    desired: PathBuf,
    /// Make generated names depend on this text, and not on chance
    #[arg(long, value_name = "TEXT")]
    seed: Option<String>,
    /// Replace this resource although nothing changed
    #[arg(long, value_name = "NAME")]
    replace: Vec<String>,
}

/// The resources that a plan is made for.
pub(super) struct Stack {
    stored: Vec<Stored>,
    desired: Vec<Desired>,
}

impl Stack {
    pub(super) fn read(state: &Path, desired: &Path, sink: &mut Diagnostics) -> Option<Stack> {
        if state == Path::new("-") && desired == state {
            sink.push(Diagnostic::error(Code::Usage, "only one of `--state` and `--desired` can be standard input"));
            return None;
        }
        let mut read = |path: &Path| {
            let parsed = Document::parse(&sink.keep(read_text(path, LARGEST_DOCUMENT))?);
            let problems = parsed.as_ref().map_or_else(|error| &error.problems, |document| &document.warnings);
            sink.extend(problems.iter().map(|problem| Diagnostic::from(problem.clone()).in_file(path)));
            parsed.ok()
        };
        let (state, desired) = (read(state), read(desired));
        Some(Stack { stored: state?.records, desired: desired?.into_desired() })
    }

    pub(super) fn plan(&self, providers: &[Checked<'_>], seed: Option<&str>, replace: &[String]) -> Plan {
        let mut options = PlanOptions::default();
        options.seed = seed.map_or(Seed::Random, |text| Seed::Fixed(text.into()));
        options.replace = replace.to_vec();
        let tables: Vec<_> = providers.iter().map(|checked| checked.table).collect();
        schema_runtime::plan(&tables, &self.stored, &self.desired, &options)
    }
}

#[derive(Serialize)]
struct JsonStep<'s> {
    r#type: &'s str,
    name: &'s str,
    action: &'static str,
    reason: Option<String>,
    renamed_from: Option<&'s str>,
    delete_first: bool,
    changes: Vec<JsonChange<'s>>,
    ignored: Vec<JsonIgnored<'s>>,
    state: Option<Box<RawValue>>,
    inputs: Option<Box<RawValue>>,
    raw_inputs: Option<Box<RawValue>>,
}

#[derive(Serialize)]
struct JsonChange<'s> {
    path: &'s str,
    old: Box<RawValue>,
    new: Box<RawValue>,
    replaces: bool,
}

#[derive(Serialize)]
struct JsonIgnored<'s> {
    path: &'s str,
    rule: String,
    #[serde(flatten)]
    origin: Origin,
}

pub(super) fn run(options: &Options, report: &mut Report) {
    report.member("steps", &[(); 0]);
    let stack = Stack::read(&options.state, &options.desired, &mut report.sink);
    with_tables(&options.overlays.dir, report, |project, providers, report| {
        let Some(stack) = stack else { return };
        let plan = stack.plan(providers, options.seed.as_deref(), &options.replace);
        report.sink.extend(plan.problems.iter().cloned());
        if plan.failed() {
            return;
        }
        let steps: Vec<_> = plan.steps.iter().map(|step| describe(step, providers, &project.root)).collect();
        plan.steps.iter().zip(&steps).for_each(|(step, described)| show(step, described, report));
        report.member("steps", &steps);
        let count = |action: &Action| (plan.steps.iter().filter(|step| step.action == *action).count(), *action);
        let counts: Vec<_> = Action::ALL
            .iter()
            .map(count)
            .filter(|(count, _)| *count > 0)
            .map(|(count, action)| format!("{count} {action}"))
            .collect();
        report.line(
            BOLD,
            format_args!("Plan: {}.", if counts.is_empty() { "no resources".into() } else { counts.join(", ") }),
        );
    });
}

fn describe<'s>(step: &'s PlanStep, providers: &[Checked<'_>], root: &Path) -> JsonStep<'s> {
    let checked = providers.iter().find(|checked| checked.table.resource(&step.type_name).is_some());
    let ignored = step.ignored.iter().map(|ignored| {
        let span = checked
            .zip(ignored.rules.first())
            .and_then(|(checked, word)| checked.origin(&step.type_name, &ignored.field(), word));
        JsonIgnored { path: &ignored.path, rule: ignored.rules.join(", "), origin: Origin::new(span, root) }
    });
    let changes = step.changes.iter().map(|change| JsonChange {
        path: &change.path,
        old: redacted(&change.old),
        new: redacted(&change.new),
        replaces: change.replaces,
    });
    let values = |side: &Option<Map>| side.clone().map(|members| redacted(&Value::Map(members)));
    JsonStep {
        r#type: &step.type_name,
        name: &step.name,
        action: step.action.as_str(),
        reason: step.cause.map(|cause| cause.to_string()),
        renamed_from: step.renamed_from.as_deref(),
        delete_first: step.delete_first,
        changes: changes.collect(),
        ignored: ignored.collect(),
        state: values(&step.state),
        inputs: values(&step.inputs),
        raw_inputs: values(&step.raw_inputs),
    }
}

fn show(step: &PlanStep, described: &JsonStep<'_>, report: &mut Report) {
    let style = match step.action {
        Action::Same => PLAIN,
        Action::Create => GREEN,
        Action::Update | Action::Forget => YELLOW,
        _ => RED,
    };
    let renamed = step.renamed_from.as_ref().map(|name| format!("renamed from {name}"));
    let notes: Vec<_> = [renamed, described.reason.clone(), step.delete_first.then(|| "deletes first".into())]
        .into_iter()
        .flatten()
        .collect();
    let notes = if notes.is_empty() { String::new() } else { format!(" ({})", notes.join("; ")) };
    report.line(style, format_args!("{:<8}{} {}{notes}", step.action.as_str(), step.type_name, step.name));
    for (name, value) in
        step.inputs.iter().flatten().filter(|(_, value)| step.action == Action::Create && !value.is_null())
    {
        report.line(PLAIN, format_args!("        {name} = {value}"));
    }
    for change in &step.changes {
        let (style, effect) = if change.replaces { (RED, " (replaces)") } else { (PLAIN, "") };
        report.line(style, format_args!("        {}: {} -> {}{effect}", change.path, change.old, change.new));
    }
    for JsonIgnored { path, rule, origin } in &described.ignored {
        report.line(FAINT, format_args!("        {path}: no change, by {rule} ({origin})"));
    }
}
