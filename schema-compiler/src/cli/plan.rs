//! `plan`

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use schema_overlay::resolved::ResolvedResource;
use schema_runtime::plan::Outline;
use schema_runtime::{Action, Map, PlanStep, Reason, Value};
use serde::Serialize;
use serde_json::value::RawValue;

use super::report::{BOLD, FAINT, GREEN, Origin, PLAIN, RED, Report, YELLOW, redacted};
use super::rules::{Layered, Purpose, Wanted};
use crate::stack::{Documents, plan_options, provider_of, with_mapping_help};

#[derive(clap::Args)]
pub(super) struct Options {
    #[command(flatten)]
    overlays: Layered,
    /// What is stored: a Terraform state file, a Pulumi stack export, or the plain form; `-` is
    /// standard input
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
    let documents = Documents::read(&options.state, &options.desired, &mut report.sink);
    let (types, packages) =
        documents.as_ref().map(|each| (each.types(), each.packages())).unwrap_or_default();
    let wanted = Wanted {
        texts: types.iter().map(String::as_str).collect(),
        packages,
        only_types: None,
        purpose: Purpose::Apply,
    };
    options.overlays.layers.with_tables(
        options.overlays.folder(),
        &wanted,
        report,
        |project, providers, report| {
            let Some((stack, bridged)) = documents.map(|each| each.into_stack(providers)) else {
                return;
            };
            stack.warn_of_unknown_settings(providers, &mut report.sink);
            stack.warn_of_shared_types(providers, &mut report.sink);
            let tables: Vec<_> = providers.iter().map(|resolved| resolved.table).collect();
            let plan_options = plan_options(options.seed.as_deref(), &options.replace);
            let mut outline = Outline::new(&tables, &stack.stored, &stack.desired, &plan_options);
            let has_failed = outline.failed();
            let problems = std::mem::take(&mut outline.problems);
            report
                .sink
                .extend(problems.into_iter().map(|problem| with_mapping_help(problem, providers)));
            if has_failed {
                return;
            }
            let mut steps = Vec::new();
            let mut counts = BTreeMap::<Action, usize>::new();
            for step in outline.steps() {
                let mut step = match step {
                    Ok(step) => step.redacted(),
                    Err(error) => return report.sink.extend(error.problems),
                };
                *counts.entry(step.action).or_default() += 1;
                let resource = provider_of(providers, &step.type_name)
                    .and_then(|provider| provider.resource(&step.type_name));
                bridged.spell(&mut step);
                let described = describe(&step, resource, &project.root, report.is_json);
                if report.is_json {
                    steps.push(super::report::raw(&described));
                } else {
                    show(&step, &described, report);
                }
            }
            report.list("steps", steps);
            let counts: Vec<_> =
                counts.iter().map(|(action, count)| format!("{count} {action}")).collect();
            report.line(
                BOLD,
                format_args!(
                    "Plan: {}.",
                    if counts.is_empty() { "no resources".into() } else { counts.join(", ") }
                ),
            );
        },
    );
}

fn describe<'s>(
    step: &'s PlanStep,
    resource: Option<&ResolvedResource<'_>>,
    root: &Path,
    with_values: bool,
) -> JsonStep<'s> {
    let ignored = step.ignored.iter().map(|ignored| {
        let span = resource.and_then(|resource| resource.cause_of(ignored));
        JsonIgnored {
            path: &ignored.path,
            rule: ignored.words().join(", "),
            origin: Origin::new(span, root),
        }
    });
    let changes = step.changes.iter().map(|change| JsonChange {
        path: &change.path,
        old: redacted(&change.old),
        new: redacted(&change.new),
        replaces: change.replaces,
    });
    let values = |side: &Option<Map>| {
        side.as_ref().filter(|_| with_values).cloned().map(|members| redacted(&Value::Map(members)))
    };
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
    let notes: Vec<_> =
        [renamed, described.reason.clone(), step.delete_first.then(|| "deletes first".into())]
            .into_iter()
            .flatten()
            .collect();
    let notes = if notes.is_empty() { String::new() } else { format!(" ({})", notes.join("; ")) };
    report.line(
        style,
        format_args!("{:<8}{} {}{notes}", step.action.as_str(), step.type_name, step.name),
    );
    for (name, value) in step
        .inputs
        .iter()
        .flatten()
        .filter(|(_, value)| step.action == Action::Create && !value.is_null())
    {
        report.line(PLAIN, format_args!("        {name} = {value}"));
    }
    for change in &step.changes {
        let (style, effect) = if change.replaces { (RED, " (replaces)") } else { (PLAIN, "") };
        report.line(
            style,
            format_args!("        {}: {} -> {}{effect}", change.path, change.old, change.new),
        );
    }
    for (ignored, JsonIgnored { path, rule, origin }) in step.ignored.iter().zip(&described.ignored)
    {
        let origin = if ignored.reasons == [Reason::StoredInputs] {
            String::new()
        } else {
            format!(" ({origin})")
        };
        report.line(FAINT, format_args!("        {path}: no change, by {rule}{origin}"));
    }
}
