//! `check`

use schema_overlay::diagnostic::counted;

use super::report::{GREEN, Report};
use super::rules::{Layered, Wanted, tell_of_unbound};

#[derive(clap::Args)]
pub(super) struct Options {
    #[command(flatten)]
    overlays: Layered,
    /// Fail on a warning too
    #[arg(long)]
    deny_warnings: bool,
}

pub(super) fn run(options: &Options, report: &mut Report) {
    options.overlays.layers.with_tables(
        options.overlays.folder(),
        &Wanted::checked(),
        report,
        |project, providers, report| {
            tell_of_unbound(project, "only the form of its rules is checked", report);
            report.has_findings = options.deny_warnings && report.sink.warning_count() > 0;
            let resources = providers.iter().map(|resolved| resolved.table.resources().len()).sum();
            report.line(
                GREEN,
                format_args!(
                    "Checked {} of {}.",
                    counted(resources, "resource"),
                    counted(providers.len(), "provider")
                ),
            );
        },
    );
}
