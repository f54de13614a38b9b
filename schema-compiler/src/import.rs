//! Adds a release to a provider's folder, as a snapshot.

use std::path::{Path, PathBuf};

use schema_overlay::diagnostic::{Code, Diagnostic, Diagnostics};
use schema_overlay::disk::{read_overlay, read_schema, release_files};
use schema_overlay::folder::{Header, Nameplate, PROVIDER_FILE, UPSTREAM};
use schema_overlay::glob::Glob;
use schema_overlay::model::{Blocks, Release, Version};
use schema_overlay::upstream::{Wanted, snapshot};
use schema_runtime::wording::suggestion;

use crate::output::{commit, stage};

pub(crate) struct Request<'r> {
    pub(crate) into: &'r Path,
    pub(crate) release: &'r Version,
    pub(crate) only: &'r [String],
}

pub(crate) struct Imported {
    pub(crate) file: PathBuf,
    pub(crate) resources: usize,
    /// The provider's own file, where that still names an older release.
    pub(crate) outdated_header: Option<PathBuf>,
}

/// What the provider's own file says, if there is one that can be read.
pub(crate) fn read_header(
    folder: &Path,
    sink: &mut Diagnostics,
) -> Result<Option<Nameplate>, Diagnostic> {
    let own_file = folder.join(PROVIDER_FILE);
    Ok(if own_file.exists() { Nameplate::read(&read_overlay(&own_file)?, sink) } else { None })
}

/// Writes a snapshot, unless an error in `sink` keeps it from that.
pub(crate) fn import(
    schema: &Path,
    provider: Option<&str>,
    request: &Request<'_>,
    sink: &mut Diagnostics,
) -> Result<Option<Imported>, Diagnostic> {
    let folder_name = request.into.file_name().unwrap_or_default().to_string_lossy();
    let header = read_header(request.into, sink)?;
    let likely =
        Wanted::Likely(header.as_ref().map_or(&folder_name, |header| header.name.value.as_str()));
    let mut blocks = Blocks::default();
    let mut release = read_schema(schema, provider.map_or(likely, Wanted::Named), &mut blocks)?;
    Header::check_name(&release.provider).map_err(|cause| {
        Diagnostic::error(Code::InvalidSchema, cause.to_string()).in_file(schema)
    })?;
    add(&mut release, &blocks, header.as_ref(), request, sink)
}

/// Cuts `release` as the request or an earlier snapshot says, and writes it.
pub(crate) fn add(
    release: &mut Release,
    blocks: &Blocks,
    header: Option<&Nameplate>,
    request: &Request<'_>,
    sink: &mut Diagnostics,
) -> Result<Option<Imported>, Diagnostic> {
    let own_file = request.into.join(PROVIDER_FILE);
    let file = request.into.join(UPSTREAM).join(format!("{}.json", request.release));
    let previous = previous(request, release)?;
    if file.exists() && previous.as_ref().is_some_and(|replaced| !replaced.resources.is_empty()) {
        // A slip must not empty a snapshot.
        require_a_match(request.only, release)?;
    }
    let remembered = previous.map(|previous| previous.only).unwrap_or_default();
    if !request.only.is_empty() {
        release.only = request.only.to_vec();
    } else if !remembered.is_empty() {
        release.only = remembered;
    }
    cut(release, sink);
    if sink.error_count() > 0 {
        return Ok(None);
    }

    write(&file, &snapshot::write(release, blocks))?;
    if header.is_none() {
        write(
            &own_file,
            &format!("name = \"{}\"\nrelease = \"{}\"\n", release.provider, request.release),
        )?;
    }
    let is_outdated = header
        .and_then(|header| header.release.as_ref())
        .is_some_and(|own| own.value < *request.release);
    Ok(Some(Imported {
        file,
        resources: release.resources.len(),
        outdated_header: is_outdated.then_some(own_file),
    }))
}

/// The snapshot that this one replaces or follows. One that is broken is what an import is there to
/// repair.
fn previous(request: &Request<'_>, release: &Release) -> Result<Option<Release>, Diagnostic> {
    let files = release_files(request.into)?;
    let Some(path) = files.get(request.release).or(files.values().last()) else { return Ok(None) };
    match read_schema(path, Wanted::Likely(&release.provider), &mut Blocks::default()) {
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

/// An error if the patterns leave nothing at all, which is likely a slip.
pub(crate) fn require_a_match(patterns: &[String], release: &Release) -> Result<(), Diagnostic> {
    let matches_any = |pattern: &String| has_match(&Glob::new(pattern), release);
    match patterns.first().filter(|_| !patterns.iter().any(matches_any)) {
        Some(pattern) => {
            let error = Diagnostic::error(
                Code::UNKNOWN_RESOURCE,
                format!("`--only {pattern}` matches no resource"),
            );
            Err(error.maybe_help(nearest_resource(pattern, release)))
        }
        None => Ok(()),
    }
}

fn has_match(glob: &Glob, release: &Release) -> bool {
    release.resources.keys().any(|name| glob.matches(name))
}

fn nearest_resource(pattern: &str, release: &Release) -> Option<String> {
    suggestion(pattern, release.resources.keys().map(String::as_str))
}

fn cut(release: &mut Release, sink: &mut Diagnostics) {
    release.only.sort();
    release.only.dedup();
    let globs: Vec<_> = release.only.iter().map(|pattern| Glob::new(pattern)).collect();
    // One list serves several releases, so it may name what this one lacks.
    for glob in globs.iter().filter(|glob| !has_match(glob, release)) {
        let message = format!("`--only {}` matches no resource of this release", glob.as_str());
        let help = nearest_resource(glob.as_str(), release);
        sink.push(Diagnostic::warning(Code::UNKNOWN_RESOURCE, message).maybe_help(help));
    }
    let data_sources = release.surface.as_mut().map(|surface| &mut surface.data_sources);
    for types in data_sources.into_iter().chain([&mut release.resources]) {
        types.retain(|name, _| globs.is_empty() || globs.iter().any(|glob| glob.matches(name)));
    }
    if release.only.iter().any(|pattern| pattern == "*") {
        release.only.clear();
    }
}

pub(crate) fn write(path: &Path, content: &str) -> Result<(), Diagnostic> {
    commit(stage(path, content)?, path)
}
