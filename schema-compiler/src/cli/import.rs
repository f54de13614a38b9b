//! `import`

use std::path::{Path, PathBuf};

use schema_runtime::internal::suggestion;

use super::report::{GREEN, PLAIN, Report};
use crate::diagnostic::{Code, Diagnostic, counted};
use crate::glob::Glob;
use crate::model::{Blocks, Release, Version};
use crate::output::{commit, stage};
use crate::overlay::{Header, PROVIDER_FILE};
use crate::project::{UPSTREAM, release_files};
use crate::source::Source;
use crate::upstream::{self, Wanted, snapshot};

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
    /// Keep only the resources that match. Later imports remember it, and `--only '*'` keeps all again
    #[arg(long, value_name = "GLOB")]
    only: Vec<String>,
    /// Which provider to take from a file that holds several
    #[arg(long, value_name = "NAME")]
    provider: Option<String>,
}

pub(super) fn run(options: &Options, report: &mut Report) {
    let outcome = import(options, report);
    report.sink.keep(outcome);
}

fn import(options: &Options, report: &mut Report) -> Result<(), Diagnostic> {
    let own_file = options.into.join(PROVIDER_FILE);
    let folder_name = options.into.file_name().unwrap_or_default().to_string_lossy();
    let header = if own_file.exists() { Header::read(&Source::read(&own_file)?, &mut report.sink) } else { None };
    let likely = Wanted::Likely(header.as_ref().map_or(&folder_name, |header| header.name.value.as_str()));
    let mut blocks = Blocks::default();
    let mut release =
        upstream::read(&options.schema, options.provider.as_deref().map_or(likely, Wanted::Named), &mut blocks)?;
    Header::check_name(&release.provider)
        .map_err(|cause| Diagnostic::error(Code::InvalidSchema, cause).in_file(&options.schema))?;

    let remembered = previous(options, &release)?.map(|previous| previous.only).filter(|only| !only.is_empty());
    release.only = Some(options.only.clone()).filter(|only| !only.is_empty()).or(remembered).unwrap_or(release.only);
    cut(&mut release, !options.only.is_empty(), report);
    if report.sink.error_count() > 0 {
        return Ok(());
    }

    let path = options.into.join(UPSTREAM).join(format!("{}.json", options.release));
    write(&path, &snapshot::write(&release, &blocks))?;
    report.member("file", &path.display().to_string());
    report.line(GREEN, format_args!("Wrote {} with {}.", path.display(), counted(release.resources.len(), "resource")));
    match header {
        None => write(&own_file, &format!("name = \"{}\"\nrelease = \"{}\"\n", release.provider, options.release))?,
        Some(header) if header.release.value < options.release => {
            report.line(
                PLAIN,
                format_args!("To build it, set `release = \"{}\"` in {}.", options.release, own_file.display()),
            );
        }
        Some(_) => {}
    }
    Ok(())
}

/// The snapshot that this one replaces or follows. One that is broken is what an import is there to repair.
fn previous(options: &Options, release: &Release) -> Result<Option<Release>, Diagnostic> {
    let files = release_files(&options.into)?;
    let Some(path) = files.get(&options.release).or(files.values().last()) else { return Ok(None) };
    match upstream::read(path, Wanted::Likely(&release.provider), &mut Blocks::default()) {
        Ok(other) if (&other.provider, other.engine) != (&release.provider, release.engine) => {
            let message = format!(
                "it is a {:?} schema of `{}`, and the new one a {:?} schema of `{}`",
                other.engine, other.provider, release.engine, release.provider
            );
            Err(Diagnostic::error(Code::WrongFile, message)
                .in_file(path)
                .help("give each provider a folder of its own"))
        }
        Err(refusal) if refusal.code == Code::NewerFormat => Err(refusal),
        outcome => Ok(outcome.ok()),
    }
}

fn cut(release: &mut Release, is_typed_now: bool, report: &mut Report) {
    release.only.sort();
    release.only.dedup();
    let globs: Vec<_> = release.only.iter().map(|pattern| Glob::new(pattern)).collect();
    for glob in globs.iter().filter(|glob| !release.resources.keys().any(|name| glob.matches(name))) {
        let message = format!("`--only {}` matches no resource", glob.as_str());
        let diagnostic = if is_typed_now {
            Diagnostic::error(Code::UNKNOWN_RESOURCE, message)
        } else {
            Diagnostic::warning(Code::UNKNOWN_RESOURCE, message)
        };
        report
            .sink
            .push(diagnostic.maybe_help(suggestion(glob.as_str(), release.resources.keys().map(String::as_str))));
    }
    release.resources.retain(|name, _| globs.is_empty() || globs.iter().any(|glob| glob.matches(name)));
    if release.only.iter().any(|pattern| pattern == "*") {
        release.only.clear();
    }
}

fn write(path: &Path, content: &str) -> Result<(), Diagnostic> {
    commit(stage(path, content)?, path)
}
