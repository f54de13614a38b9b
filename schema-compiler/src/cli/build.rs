//! `build`

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use schema_overlay::diagnostic::{Code, Diagnostic, counted};
use similar::TextDiff;

use super::report::{BOLD, GREEN, PLAIN, RED, Report};
use super::{Overlays, with_tables};
use crate::emit::{field_names, has_secret_fields, without_values};
use crate::output::{Job, Staleness};

#[derive(clap::Args)]
pub(super) struct Options {
    #[command(flatten)]
    overlays: Overlays,
    /// The folder for the tables
    #[arg(long, value_name = "DIR", default_value = "generated/src")]
    out: PathBuf,
    /// Write nothing, and show what is stale
    #[arg(long)]
    check: bool,
}

pub(super) fn run(options: &Options, report: &mut Report) {
    with_tables(&options.overlays.dir, report, |project, providers, report| {
        let job = Job {
            providers,
            out: &options.out,
            is_partial: schema_overlay::disk::is_one_provider(&project.root),
        };
        let mut stale =
            if options.check { job.compare(&mut report.sink) } else { job.write(&mut report.sink) };
        stale.retain(|each| each.old.is_some() || each.new.is_some());
        if report.sink.error_count() == 0 {
            report_staleness("build", &options.out, options.check, &stale, report);
        }
    });
}

/// Says what `command` has written into `out`, or what it would write if it `only_checks`.
pub(super) fn report_staleness(
    command: &str,
    out: &Path,
    only_checks: bool,
    stale: &[Staleness],
    report: &mut Report,
) {
    let files = Vec::from_iter(stale.iter().map(|each| each.path.display().to_string()));
    report.member("files", &files);
    let removed = stale.iter().filter(|each| each.new.is_none()).count();
    if stale.is_empty() {
        report.line(GREEN, format_args!("{} is up to date.", out.display()));
    } else if only_checks {
        stale.iter().for_each(|each| show(each, report));
        let message = format!("it is out of date in {}", counted(stale.len(), "file"));
        let error = Diagnostic::error(Code::Stale, message).in_file(out);
        report.sink.push(error.help(format!("run `schema-compiler {command}`")));
    } else {
        let written = counted(stale.len() - removed, "file");
        let out = out.display();
        report.line(GREEN, format_args!("Wrote {written} and removed {removed} in {out}."));
    }
}

fn show(Staleness { path, old, new }: &Staleness, report: &mut Report) {
    let Some((old, new)) = old.as_ref().zip(new.as_ref()) else {
        let fault = if old.is_some() { "is left over" } else { "is missing" };
        return report.line(BOLD, format_args!("{} {fault}", path.display()));
    };
    let name = path.display().to_string();
    let is_guarded = [old, new].iter().any(|source| has_secret_fields(source));
    let fields: HashSet<_> =
        [old, new].into_iter().flat_map(|source| field_names(source)).collect();
    for line in TextDiff::from_lines(old, new)
        .unified_diff()
        .context_radius(1)
        .header(&name, &name)
        .to_string()
        .lines()
    {
        let style = match line.as_bytes() {
            [b'-', b'-', b'-', ..] | [b'+', b'+', b'+', ..] => BOLD,
            [b'-', ..] => RED,
            [b'+', ..] => GREEN,
            _ => PLAIN,
        };
        report
            .line(style, if is_guarded { without_values(line, &fields) } else { line.to_owned() });
    }
}
