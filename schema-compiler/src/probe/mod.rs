//! Learns a release's facts from its program, and writes them under `probed/`.

mod crashes;
mod journal;
mod objects;
mod snapshot;

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use journal::Journal;
use schema_overlay::diagnostic::{Code, Diagnostic, Diagnostics, counted};
use schema_overlay::disk::{read_overlay, read_probed};
use schema_overlay::folder::{Header, Nameplate, PROVIDER_FILE};
use schema_overlay::model::Version;
use schema_overlay::probed::setup::Setup;
use schema_overlay::probed::{self, ProbedResource};
use schema_probe::{
    Findings, Models, Network, ProbeError, Prober, leave_network, split_program_name,
};

use crate::import::{self, Imported};

pub(crate) struct Request<'r> {
    pub(crate) folder: &'r Path,
    pub(crate) binary: &'r Path,
    pub(crate) release: Option<&'r Version>,
    pub(crate) only: &'r [String],
    pub(crate) jobs: Option<NonZeroUsize>,
    /// How many processes run where nothing else says it.
    pub(crate) cores: NonZeroUsize,
    pub(crate) api_models: Option<&'r Path>,
    pub(crate) allows_host_network: bool,
}

type Facts = BTreeMap<String, ProbedResource>;

/// Every resource is planned before any is applied.
#[derive(Clone, Copy)]
pub(crate) enum Phase {
    Plans,
    Applies,
}

/// A probe that is under way.
struct Run<'r> {
    request: &'r Request<'r>,
    setup: &'r Setup,
    prober: &'r Prober<'r>,
    journal: Journal,
    resources: Facts,
    remarks: Remarks,
    sink: &'r mut Diagnostics,
    progress: &'r mut dyn FnMut(Phase, usize, usize),
}

/// What a run has written.
pub(crate) struct Outcome {
    pub(crate) release: Version,
    pub(crate) snapshot: Option<Imported>,
    pub(crate) file: PathBuf,
    /// Those that were asked for. The file may have more, from earlier runs.
    pub(crate) resources: Facts,
    /// How many of them an interrupted run had finished.
    pub(crate) resumed: usize,
    pub(crate) remarks: Remarks,
    pub(crate) was_configured: bool,
}

/// What a run has seen beside the facts. It may differ between runs, and is in no file.
#[derive(Default)]
pub(crate) struct Remarks {
    /// By resource, what the provider said to the first change that it would not plan.
    pub(crate) complaints: BTreeMap<String, String>,
    /// By `TYPE.PATH`, why a field that has changed in place may still replace.
    pub(crate) doubts: BTreeMap<String, String>,
    /// By resource, how the provider first ended.
    pub(crate) crashes: BTreeMap<String, String>,
    /// By resource, what the provider said where its applies gave no identity.
    pub(crate) obstacles: BTreeMap<String, String>,
    /// The resources whose earlier facts stay, since a crash has cost some.
    pub(crate) kept: BTreeSet<String>,
}

impl Remarks {
    /// Gives the facts that go into the file.
    fn take(
        &mut self,
        name: &str,
        findings: Findings,
        earlier: Option<&ProbedResource>,
    ) -> ProbedResource {
        self.complaints.extend(findings.complaint.map(|complaint| (name.to_owned(), complaint)));
        self.doubts.extend(
            findings.doubts.into_iter().map(|(path, cause)| (format!("{name}.{path}"), cause)),
        );
        let Some(crash) = findings.crash else { return findings.facts };
        self.crashes.insert(name.to_owned(), crash);
        match earlier.filter(|earlier| crashes::has_lost_facts(earlier, &findings.facts)) {
            Some(earlier) => {
                self.kept.insert(name.to_owned());
                let ProbedResource { identity, object, .. } = findings.facts;
                ProbedResource { identity, object, ..earlier.clone() }
            }
            None => findings.facts,
        }
    }
}

/// Probes a provider, unless an error in `sink` stops it. `progress` gets how many resources are
/// done, and of how many.
pub(crate) fn probe(
    request: &Request<'_>,
    sink: &mut Diagnostics,
    mut progress: impl FnMut(Phase, usize, usize),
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
        return Err(Diagnostic::error(Code::ProbeFailed, "there is no such program")
            .in_file(request.binary));
    }
    let provider = provider_name(request, header.as_ref())?;
    let release = release_of(request)?;
    let file = request.folder.join(probed::FOLDER).join(format!("{release}.json"));

    let models = request.api_models.map(open_models).transpose()?;
    let network = isolate(request, sink)?;
    let failed = |cause| failure(cause, request);
    let mut prober = Prober::start(request.binary, &setup, network).map_err(failed)?;
    if let Some(settings) = &setup.settings {
        prober.take_settings().map_err(|cause| {
            Diagnostic::error(Code::InvalidValue, cause.to_string()).at(&settings.span)
        })?;
    }
    let live = prober.printed_schema(&provider).map_err(failed)?;

    // Both files are read under the lock, so that what another run has just added is kept.
    let mut journal = Journal::lock(&file)?;
    let earlier = earlier_facts(&file, request)?;
    let target = import::Request { into: request.folder, release: &release, only: request.only };
    let Some(chosen) = snapshot::reconcile(live, header.as_ref(), &target, sink)? else {
        return Ok(None);
    };

    let mut resources = journal.resume(request, &setup)?;
    resources.retain(|name, _| chosen.wanted.contains(name));
    let resumed = resources.len();
    let mut run = Run {
        request,
        setup: &setup,
        prober: &prober,
        journal,
        resources,
        remarks: Remarks::default(),
        sink,
        progress: &mut progress,
    };
    run.plan(&Vec::from_iter(chosen.wanted.iter().map(String::as_str)), &earlier)?;
    run.warn_of_kept_facts(&file);
    run.apply(network, models)?;
    run.keep_earlier_objects(&earlier);

    let Run { mut journal, resources, remarks, .. } = run;
    let mut all = earlier;
    all.retain(|name, _| chosen.in_snapshot.contains(name));
    all.extend(resources.clone());
    import::write(&file, &probed::file::write(&provider, &all))?;
    journal.discard();
    let was_configured = setup.settings.is_some();
    Ok(Some(Outcome {
        release,
        snapshot: chosen.imported,
        file,
        resources,
        resumed,
        remarks,
        was_configured,
    }))
}

impl Run<'_> {
    fn plan(&mut self, wanted: &[&str], earlier: &Facts) -> Result<(), Diagnostic> {
        let mut waiting = wanted.to_vec();
        waiting.retain(|name| !self.resources.contains_key(*name));
        let mut verdicts: usize =
            self.resources.values().map(ProbedResource::count_of_verdicts).sum();
        let mut recorded = Ok(());
        let jobs = self.request.jobs.unwrap_or(self.request.cores);
        (self.progress)(Phase::Plans, self.resources.len(), wanted.len());
        let outcome = self.prober.plan(&waiting, jobs, |name, findings| {
            verdicts += findings.facts.count_of_verdicts();
            let facts = self.remarks.take(name, findings, earlier.get(name));
            recorded = self.journal.record(name, &facts);
            self.resources.insert(name.to_owned(), facts);
            (self.progress)(Phase::Plans, self.resources.len(), wanted.len());
            if recorded.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        recorded.and(outcome.map_err(|cause| failure(cause, self.request)))?;

        if verdicts == 0 && self.resources.values().any(|facts| !facts.fields.is_empty()) {
            self.journal.discard();
            return Err(nothing_learned(&self.remarks).in_file(self.request.binary));
        }
        Ok(())
    }

    fn warn_of_kept_facts(&mut self, file: &Path) {
        let Some(first) = self.remarks.kept.first() else { return };
        let resources = counted(self.remarks.kept.len(), "resource");
        let message = format!(
            "the provider crashed, so the earlier facts stay for {resources}, such as `{first}`"
        );
        let help = format!(
            "probe them again with `--only`, or remove the file to start anew. It ended with: {}",
            self.remarks.crashes[first]
        );
        self.sink.push(Diagnostic::warning(Code::ProbeFailed, message).in_file(file).help(help));
    }
}

fn failure(cause: ProbeError, request: &Request<'_>) -> Diagnostic {
    Diagnostic::error(Code::ProbeFailed, cause.to_string()).in_file(request.binary)
}

fn open_models(folder: &Path) -> Result<Models, Diagnostic> {
    Models::open(folder)
        .map_err(|cause| Diagnostic::error(Code::WrongFile, cause.to_string()).in_file(folder))
}

/// A file with no verdict would read as a release in which nothing replaces and nothing has a
/// default.
fn nothing_learned(remarks: &Remarks) -> Diagnostic {
    let mut message = "no field got a verdict, so no facts are written".to_owned();
    if let Some((name, words)) =
        remarks.crashes.first_key_value().or(remarks.complaints.first_key_value())
    {
        let words = words.split_whitespace().collect::<Vec<_>>().join(" ");
        message += &format!(". For `{name}`: {words}");
    }
    let help = format!(
        "in `{PROVIDER_FILE}`, `[probe.settings]` can configure the provider, and `[probe.values]` can give it values that it takes, also for `TYPE.id`"
    );
    Diagnostic::error(Code::ProbeFailed, message).help(help)
}

fn provider_name(request: &Request<'_>, header: Option<&Nameplate>) -> Result<String, Diagnostic> {
    let of_program = split_program_name(request.binary).map(|(name, _)| name.to_owned());
    let of_folder =
        || request.folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let name =
        header.map(|header| header.name.value.clone()).or(of_program).unwrap_or_else(of_folder);
    Header::check_name(&name).map_err(|cause| Diagnostic::error(Code::Usage, cause.to_string()))?;
    Ok(name)
}

/// A published program is called `terraform-provider-NAME_vVERSION`, with `_xPROTOCOL` after it in
/// older releases.
fn release_of(request: &Request<'_>) -> Result<Version, Diagnostic> {
    let suffix =
        split_program_name(request.binary).and_then(|(_, suffix)| suffix.strip_prefix("_v"));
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

/// What a run of some resources keeps of the file. A run of all replaces any but one from a newer
/// program.
fn earlier_facts(file: &Path, request: &Request<'_>) -> Result<Facts, Diagnostic> {
    match file.exists().then(|| read_probed(file)) {
        Some(Ok(earlier)) => Ok(earlier.resources),
        Some(Err(refusal)) if refusal.code == Code::NewerFormat || !request.only.is_empty() => {
            Err(refusal)
        }
        _ => Ok(BTreeMap::new()),
    }
}

fn isolate(request: &Request<'_>, sink: &mut Diagnostics) -> Result<Network, Diagnostic> {
    let Err(cause) = leave_network() else { return Ok(Network::Own) };
    let message = format!("the provider cannot be given a network of its own: {cause}");
    if request.allows_host_network {
        let help = "it only plans, so no identity is learned, and those that the file has stay";
        sink.push(Diagnostic::warning(Code::NotIsolated, message).help(help));
        return Ok(Network::Host);
    }
    Err(Diagnostic::error(Code::NotIsolated, message).help(
        "`--allow-host-network` runs it anyway: it gets no credentials and a proxy that refuses, but could ignore that",
    ))
}
