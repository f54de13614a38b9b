//! `audit`

use std::path::{Path, PathBuf};

use schema_engine::plan::{Proof, SavedPlan};
use schema_judge::{Allow, Audit, Coverage, Rules};
use schema_overlay::diagnostic::{Code, Diagnostic, counted};
use schema_overlay::disk::{LARGEST_DOCUMENT, read_text};

use super::engine_plan::EnginePlan;
use super::report::{BOLD, GREEN, PLAIN, Report};
use super::rules::Layers;
use crate::audit::{comment, write_moves};
use crate::mappings::help_for;

#[derive(clap::Args)]
#[command(allow_missing_positional = true)]
pub(super) struct Options {
    /// One provider's folder, or a folder of them [default: the shipped overlays]
    dir: Option<PathBuf>,
    /// What `tofu show -json PLAN_FILE` or `pulumi preview --json` prints; `-` is standard input
    plan: PathBuf,
    #[command(flatten)]
    layers: Layers,
    /// The file that `tofu plan -out` wrote, which shows more about provider aliases than its JSON
    #[arg(long, value_name = "PLAN_FILE")]
    saved: Option<PathBuf>,
    /// Expect this finding. ADDRESS may be a whole resource or module, and may have `*`
    #[arg(long, value_name = "CODE:ADDRESS")]
    allow: Vec<Allow>,
    /// Fail on a warning too
    #[arg(long)]
    deny_warnings: bool,
    /// Print a comment for a pull request
    #[arg(long)]
    markdown: bool,
    /// Write the `moved` blocks to this new file, with those that are guesses commented out
    #[arg(long, value_name = "FILE")]
    fix: Option<PathBuf>,
}

pub(super) fn run(options: &Options, report: &mut Report) {
    let summary = examine(options, report);
    report.has_findings = options.deny_warnings && report.sink.warning_count() > 0;
    if options.markdown {
        let comment = comment(summary.as_deref(), &report.sink);
        comment.lines().for_each(|line| report.line(PLAIN, line));
        report.member("markdown", &comment);
    } else if let Some(summary) = summary {
        report.line(BOLD, summary);
    }
}

/// Gives the summary, unless the plan could not be audited.
fn examine(options: &Options, report: &mut Report) -> Option<String> {
    let text = if options.dir.is_none() && options.plan.is_dir() {
        Err(no_plan())
    } else {
        read_text(&options.plan, LARGEST_DOCUMENT)
    };
    let text = report.sink.keep(text).unwrap_or_default();
    let saved = options.saved.as_deref().and_then(|path| {
        report
            .sink
            .keep(SavedPlan::read(path).map_err(|error| Diagnostic::from(error).in_file(path)))
    });
    let plan = EnginePlan {
        path: &options.plan,
        json: &text,
        saved: saved.as_ref(),
        proof: Proof::Likely,
    };

    let mut audit = None;
    plan.with_tables(options.dir.as_deref(), &options.layers, report, |plan, providers, _| {
        let tables: Vec<_> = providers.iter().map(|resolved| resolved.table).collect();
        let rules = Rules { providers: &tables, allowed: &options.allow };
        audit =
            Some(schema_judge::audit(plan, &rules, &|type_name| help_for(type_name, providers)));
    });
    let mut audit = audit?;
    report.sink.extend(std::mem::take(&mut audit.findings));
    report.member("coverage", &audit.coverage);
    if let Some(path) = &options.fix {
        fix(path, &audit, options.markdown, report);
    }
    Some(summarize(&audit))
}

fn no_plan() -> Diagnostic {
    Diagnostic::error(Code::Usage, "a folder is given, and no plan")
        .help("write `audit [DIR] PLAN`")
}

fn fix(path: &Path, audit: &Audit, is_quiet: bool, report: &mut Report) {
    let guesses = audit.moves.iter().filter(|block| block.is_guess).count();
    let line = if audit.moves.is_empty() {
        format!("No finding has a `moved` block, so {} is not written.", path.display())
    } else if report.sink.keep(write_moves(path, &audit.moves)).is_some() {
        report.member("fix", &path.display().to_string());
        format!(
            "Wrote {}: {}, and {guesses} commented out.",
            path.display(),
            counted(audit.moves.len() - guesses, "`moved` block")
        )
    } else {
        return;
    };
    if !is_quiet {
        report.line(GREEN, line);
    }
}

fn summarize(audit: &Audit) -> String {
    let Coverage { resources, uncovered, without_identity, unreadable } = audit.coverage;
    let audited = resources - uncovered - without_identity - unreadable;
    let mut counts = format!(
        "{audited} audited, {without_identity} with no identity rule, {uncovered} with no overlay"
    );
    if unreadable > 0 {
        counts += &format!(", {unreadable} unreadable");
    }
    let allowed = if audit.allowed > 0 {
        format!(" {} allowed.", counted(audit.allowed, "finding"))
    } else {
        String::new()
    };
    format!("{} in the plan: {counts}.{allowed}", counted(resources, "resource"))
}
