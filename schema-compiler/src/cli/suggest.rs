//! `suggest`

use std::path::{Path, PathBuf};

use schema_engine::plan::Proof;
use schema_overlay::diagnostic::printable;
use schema_overlay::disk::{LARGEST_DOCUMENT, read_text};

use super::engine_plan::EnginePlan;
use super::report::{FAINT, PLAIN, Report};
use super::rules::{Layers, USUAL_FOLDER, Wanted};
use crate::suggest::{Suggestion, Unexplained, from_plan, suggestions, toml, toml_from_plan};

#[derive(clap::Args)]
pub(super) struct Options {
    /// One provider's folder, or a folder of them [default: overlays; with --from, the shipped ones]
    dir: Option<PathBuf>,
    /// Draft a rule for each difference in this plan, which was made right after an apply: what
    /// `tofu show -json PLAN_FILE` or `pulumi preview --json` prints; `-` is standard input
    #[arg(long, value_name = "PLAN")]
    from: Option<PathBuf>,
    #[command(flatten)]
    layers: Layers,
}

pub(super) fn run(options: &Options, report: &mut Report) {
    match &options.from {
        Some(plan) => for_plan(options, plan, report),
        None => for_overlays(options, report),
    }
}

fn for_overlays(options: &Options, report: &mut Report) {
    let usual = options.layers.is_empty().then_some(Path::new(USUAL_FOLDER));
    let folder = options.dir.as_deref().or(usual);
    options.layers.with_tables(folder, &Wanted::default(), report, |_, providers, report| {
        let mut all = Vec::new();
        let mut drafts = Vec::new();
        for resolved in providers {
            let own = suggestions(resolved);
            drafts.push(toml(resolved, &own));
            all.extend(own);
        }
        show(&all, &drafts, report);
    });
}

fn for_plan(options: &Options, path: &Path, report: &mut Report) {
    let Some(json) = report.sink.keep(read_text(path, LARGEST_DOCUMENT)) else { return };
    // Only with proof are the plan's secrets gathered.
    let plan = EnginePlan { path, json: &json, saved: None, proof: Proof::Sure };
    plan.with_tables(options.dir.as_deref(), &options.layers, report, |plan, providers, report| {
        let (by_provider, unexplained) = from_plan(plan, providers);
        let mut drafts = Vec::new();
        for (resolved, own) in providers.iter().zip(&by_provider).filter(|(_, own)| !own.is_empty())
        {
            drafts.push(toml_from_plan(resolved, own, options.dir.is_none()));
        }
        if !unexplained.is_empty() {
            drafts.push(unexplained.iter().map(remark).collect());
        } else if drafts.is_empty() {
            drafts.push("# The rules leave no difference in this plan.\n".to_owned());
        }
        show(&by_provider.into_iter().flatten().collect::<Vec<_>>(), &drafts, report);
        report.member("unexplained", &unexplained);
    });
}

fn remark(Unexplained { address, path, reason }: &Unexplained) -> String {
    let field = path.as_ref().map(|path| format!("`{path}` of ")).unwrap_or_default();
    format!("# {}\n", printable(&format!("Nothing for {field}`{address}`: {reason}.")))
}

fn show(suggestions: &[Suggestion<'_>], drafts: &[String], report: &mut Report) {
    // The warnings of `check` are what many of the suggestions answer.
    report.sink = Default::default();
    let text = drafts.join("\n");
    for line in text.lines() {
        report.line(if line.trim_start().starts_with('#') { FAINT } else { PLAIN }, line);
    }
    report.member("suggestions", &suggestions);
    report.member("toml", &text);
}
