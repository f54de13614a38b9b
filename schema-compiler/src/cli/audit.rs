//! `audit`

use std::path::{Path, PathBuf};

use schema_audit::{Allow, Audit, Coverage, Request, SavedPlan};
use schema_overlay::diagnostic::{Code, Diagnostic, counted};
use schema_overlay::disk::{LARGEST_DOCUMENT, read_text};

use super::report::{BOLD, GREEN, PLAIN, Report};
use super::rules::{Layers, Wanted};
use crate::audit::{comment, write_moves};
use crate::mappings::mappings_of;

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
    let saved = options.saved.as_deref().and_then(|path| report.sink.keep(SavedPlan::read(path)));
    let mut audit = None;
    options.layers.with_tables(
        options.dir.as_deref(),
        &Wanted { texts: vec![&text], packages: schema_audit::packages(&text) },
        report,
        |_, providers, report| {
            let tables: Vec<_> = providers.iter().map(|resolved| resolved.table).collect();
            let mappings = &mappings_of(providers);
            let request =
                Request { plan: &text, saved: saved.as_ref(), providers: &tables, mappings, allowed: &options.allow };
            let outcome =
                schema_audit::audit(&request, &mut report.sink).map_err(|refusal| refusal.in_file(&options.plan));
            audit = report.sink.keep(outcome);
        },
    );
    let audit = audit?;
    report.member("coverage", &audit.coverage);
    if let Some(path) = &options.fix {
        fix(path, &audit, options.markdown, report);
    }
    Some(summarize(&audit))
}

fn no_plan() -> Diagnostic {
    Diagnostic::error(Code::Usage, "a folder is given, and no plan").help("write `audit [DIR] PLAN`")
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
    let mut counts =
        format!("{audited} audited, {without_identity} with no identity rule, {uncovered} with no overlay");
    if unreadable > 0 {
        counts += &format!(", {unreadable} unreadable");
    }
    let allowed =
        if audit.allowed > 0 { format!(" {} allowed.", counted(audit.allowed, "finding")) } else { String::new() };
    format!("{} in the plan: {counts}.{allowed}", counted(resources, "resource"))
}
