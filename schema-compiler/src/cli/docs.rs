//! `docs`

use std::path::PathBuf;

use schema_overlay::diagnostic::{Code, Diagnostic};
use schema_overlay::resolved::Resolved;

use super::build::report_staleness;
use super::report::Report;
use super::{Overlays, with_tables};
use crate::output::Staleness;
use crate::pages;

#[derive(clap::Args)]
pub(super) struct Options {
    #[command(flatten)]
    overlays: Overlays,
    /// The folder for the pages
    #[arg(long, value_name = "FOLDER", default_value = "docs")]
    out: PathBuf,
    /// Write nothing, and show what is stale
    #[arg(long)]
    check: bool,
}

pub(super) fn run(options: &Options, report: &mut Report) {
    with_tables(&options.overlays.dir, report, |_, providers, report| {
        if let Some(stale) = report.sink.keep(update(options, providers)) {
            report_staleness("docs", &options.out, options.check, &stale, report);
        }
    });
}

fn update(options: &Options, providers: &[Resolved<'_>]) -> Result<Vec<Staleness>, Diagnostic> {
    let [provider] = providers else {
        let error = Diagnostic::error(Code::Usage, "the pages are those of one provider");
        return Err(error.in_file(&options.overlays.dir).help("give that provider's folder"));
    };
    let stale = pages::folder::compare(&options.out, pages::of(provider)?)?;
    if !options.check {
        pages::folder::write(&stale)?;
    }
    Ok(stale)
}
