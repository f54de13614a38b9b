//! `import`

use std::path::PathBuf;

use schema_overlay::diagnostic::counted;
use schema_overlay::model::Version;

use super::report::{GREEN, PLAIN, Report};
use crate::import::{Imported, Request, import};

#[derive(clap::Args)]
pub(super) struct Options {
    /// What `tofu providers schema -json` prints, or a Pulumi schema.json; `-` is standard input
    schema: PathBuf,
    /// The provider's folder
    #[arg(long, value_name = "DIR")]
    into: PathBuf,
    /// The release that the schema describes
    #[arg(long, value_name = "V", value_parser = Version::parse)]
    release: Version,
    /// Keep only the resources that match. Later imports remember it, and `--only '*'` keeps all
    /// again
    #[arg(long, value_name = "GLOB")]
    only: Vec<String>,
    /// Which provider to take from a file that holds several
    #[arg(long, value_name = "NAME")]
    provider: Option<String>,
}

pub(super) fn run(
    Options { schema, into, release, only, provider }: &Options,
    report: &mut Report,
) {
    let outcome =
        import(schema, provider.as_deref(), &Request { into, release, only }, &mut report.sink);
    let Some(imported) = report.sink.keep(outcome).flatten() else { return };
    report.member("file", &imported.file.display().to_string());
    tell(&imported, release, report);
}

pub(super) fn tell(
    Imported { file, resources, outdated_header }: &Imported,
    release: &Version,
    report: &mut Report,
) {
    report.line(
        GREEN,
        format_args!("Wrote {} with {}.", file.display(), counted(*resources, "resource")),
    );
    if let Some(header) = outdated_header.as_ref().filter(|_| *resources > 0) {
        report.line(
            PLAIN,
            format_args!("To build it, set `release = \"{release}\"` in {}.", header.display()),
        );
    }
}
