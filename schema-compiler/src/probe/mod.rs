//! Learns a release's facts from its program, and writes them under `probed/`.

mod journal;
mod snapshot;

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use journal::Journal;
use schema_overlay::diagnostic::{Code, Diagnostic, Diagnostics};
use schema_overlay::disk::{read_overlay, read_probed};
use schema_overlay::folder::{Header, Nameplate, PROVIDER_FILE};
use schema_overlay::model::Version;
use schema_overlay::probed::setup::Setup;
use schema_overlay::probed::{self, ProbedResource};
use schema_probe::{Prober, leave_network, split_program_name};

use crate::import::{self, Imported};

pub(crate) struct Request<'r> {
    pub(crate) folder: &'r Path,
    pub(crate) binary: &'r Path,
    pub(crate) release: Option<&'r Version>,
    pub(crate) only: &'r [String],
    pub(crate) jobs: NonZeroUsize,
    pub(crate) allows_host_network: bool,
}

/// What a run has written.
pub(crate) struct Outcome {
    pub(crate) release: Version,
    pub(crate) snapshot: Option<Imported>,
    pub(crate) file: PathBuf,
    /// Those that were asked for. The file may have more, from earlier runs.
    pub(crate) resources: BTreeMap<String, ProbedResource>,
    /// How many of them an interrupted run had finished.
    pub(crate) resumed: usize,
    /// By resource, what the provider said to the first change that it would not plan.
    pub(crate) complaints: BTreeMap<String, String>,
    pub(crate) was_configured: bool,
}

/// `None` if an error in `sink` has stopped it. `progress` gets how many resources are done, and of how many.
pub(crate) fn probe(
    request: &Request<'_>,
    sink: &mut Diagnostics,
    mut progress: impl FnMut(usize, usize),
) -> Result<Option<Outcome>, Diagnostic> {
    let header = import::read_header(request.folder, sink)?;
    let setup = match header {
        Some(_) => Setup::read(&read_overlay(&request.folder.join(PROVIDER_FILE))?, sink),
        None => Setup::default(),
    };
    if sink.error_count() > 0 {
        return Ok(None);
    }
    if !request.binary.is_file() {
        return Err(Diagnostic::error(Code::ProbeFailed, "there is no such program").in_file(request.binary));
    }
    let (provider, release) = (provider_name(request, header.as_ref())?, release_of(request)?);
    let file = request.folder.join(probed::FOLDER).join(format!("{release}.json"));
    let earlier = earlier_facts(&file, request)?;

    isolate(request, sink)?;
    let failed = |cause: String| Diagnostic::error(Code::ProbeFailed, cause).in_file(request.binary);
    let mut prober = Prober::start(request.binary, &setup).map_err(failed)?;
    if let Some(settings) = &setup.settings {
        prober.take_settings().map_err(|cause| Diagnostic::error(Code::InvalidValue, cause).at(&settings.span))?;
    }
    let live = prober.printed_schema(&provider).map_err(failed)?;
    let target = import::Request { into: request.folder, release: &release, only: request.only };
    let Some(chosen) = snapshot::reconcile(live, header.as_ref(), &target, sink)? else { return Ok(None) };

    let (mut journal, mut resources) = Journal::open(&file, request.binary, &setup)?;
    resources.retain(|name, _| chosen.wanted.contains(name));
    let waiting: Vec<_> =
        chosen.wanted.iter().filter(|name| !resources.contains_key(*name)).map(String::as_str).collect();
    let (resumed, mut complaints, mut recorded) = (resources.len(), BTreeMap::new(), Ok(()));
    progress(resumed, chosen.wanted.len());
    let run = prober.run(&waiting, request.jobs, |name, findings| {
        recorded = journal.record(name, &findings.facts);
        resources.insert(name.to_owned(), findings.facts);
        complaints.extend(findings.complaint.map(|complaint| (name.to_owned(), complaint)));
        progress(resources.len(), chosen.wanted.len());
        if recorded.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    recorded.and(run.map_err(failed))?;

    let mut all = earlier;
    all.retain(|name, _| chosen.in_snapshot.contains(name));
    all.extend(resources.clone());
    import::write(&file, &probed::file::write(&provider, &all))?;
    journal.remove();
    let was_configured = setup.settings.is_some();
    Ok(Some(Outcome { release, snapshot: chosen.imported, file, resources, resumed, complaints, was_configured }))
}

fn provider_name(request: &Request<'_>, header: Option<&Nameplate>) -> Result<String, Diagnostic> {
    let of_program = split_program_name(request.binary).map(|(name, _)| name.to_owned());
    let of_folder = || request.folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let name = header.map(|header| header.name.value.clone()).or(of_program).unwrap_or_else(of_folder);
    Header::check_name(&name).map_err(|cause| Diagnostic::error(Code::Usage, cause))?;
    Ok(name)
}

/// A published program is called `terraform-provider-NAME_vVERSION`, with `_xPROTOCOL` after it in older releases.
fn release_of(request: &Request<'_>) -> Result<Version, Diagnostic> {
    let suffix = split_program_name(request.binary).and_then(|(_, suffix)| suffix.strip_prefix("_v"));
    let of_program = suffix.and_then(|suffix| Version::parse(suffix.split("_x").next()?).ok());
    match (request.release.cloned(), of_program) {
        (Some(given), Some(own)) if given != own => {
            let message = format!("`--release` says {given}, and the program's name says {own}");
            Err(Diagnostic::error(Code::Usage, message)
                .help(format!("give the program of {given}, or leave the flag out")))
        }
        (given, own) => given.or(own).ok_or_else(|| {
            let message = "the program's name does not say which release it is";
            Diagnostic::error(Code::Usage, message).help("give `--release V`")
        }),
    }
}

/// What a run of some resources keeps of the file. A run of all replaces any but one from a newer program.
fn earlier_facts(file: &Path, request: &Request<'_>) -> Result<BTreeMap<String, ProbedResource>, Diagnostic> {
    match file.exists().then(|| read_probed(file)) {
        Some(Ok(earlier)) => Ok(earlier.resources),
        Some(Err(refusal)) if refusal.code == Code::NewerFormat || !request.only.is_empty() => Err(refusal),
        _ => Ok(BTreeMap::new()),
    }
}

fn isolate(request: &Request<'_>, sink: &mut Diagnostics) -> Result<(), Diagnostic> {
    let Err(cause) = leave_network() else { return Ok(()) };
    let message = format!("the provider cannot be given a network of its own: {cause}");
    if request.allows_host_network {
        sink.push(Diagnostic::warning(Code::NotIsolated, message));
        return Ok(());
    }
    Err(Diagnostic::error(Code::NotIsolated, message).help(
        "`--allow-host-network` runs it anyway: it gets no credentials and a proxy that refuses, but could ignore that",
    ))
}
