//! `audit`

use std::path::PathBuf;

use schema_overlay::diagnostic::counted;
use schema_overlay::disk::{LARGEST_DOCUMENT, read_text};

use super::report::{BOLD, Report};
use super::with_tables;
use crate::audit::{Coverage, audit};

#[derive(clap::Args)]
pub(super) struct Options {
    /// One provider's folder, or a folder of them
    dir: PathBuf,
    /// What `tofu show -json PLAN_FILE` or `pulumi preview --json` prints; `-` is standard input
    plan: PathBuf,
}

pub(super) fn run(options: &Options, report: &mut Report) {
    let text = report.sink.keep(read_text(&options.plan, LARGEST_DOCUMENT));
    with_tables(&options.dir, report, |_, providers, report| {
        let tables: Vec<_> = providers.iter().map(|resolved| resolved.table).collect();
        let outcome = audit(&text.unwrap_or_default(), &tables, &mut report.sink)
            .map_err(|refusal| refusal.in_file(&options.plan));
        let Some(coverage) = report.sink.keep(outcome) else { return };
        let Coverage { resources, uncovered, without_identity, unreadable } = coverage;
        let audited = resources - uncovered - without_identity - unreadable;
        let mut counts =
            format!("{audited} audited, {without_identity} with no identity rule, {uncovered} with no overlay");
        if unreadable > 0 {
            counts += &format!(", {unreadable} unreadable");
        }
        report.line(BOLD, format_args!("{} in the plan: {counts}.", counted(resources, "resource")));
        report.member("coverage", &coverage);
    });
}
