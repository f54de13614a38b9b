//! Learns a release's facts from its program, and writes them under `probed/`.

mod crashes;
mod journal;
mod objects;
mod snapshot;
mod upgrades;

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use journal::Journal;
use schema_overlay::diagnostic::{Code, Diagnostic, Diagnostics, counted};
use schema_overlay::disk::{read_overlay, read_probed};
use schema_overlay::folder::{Header, Nameplate, PROVIDER_FILE};
use schema_overlay::model::Version;
use schema_overlay::probed::setup::Setup;
use schema_overlay::probed::{self, ProbedResource};
use schema_overlay::source::Located;
use schema_probe::{
    BadSetting, Findings, Models, Network, ProbeError, Prober, leave_network, split_program_name,
};
use schema_runtime::Value;
use snapshot::Chosen;

use crate::import::{self, Imported};

/// A provider's program, as the command line names it.
#[derive(Clone, Copy)]
pub(crate) struct Binary<'b> {
    pub(crate) path: &'b Path,
    pub(crate) release: Option<&'b Version>,
    /// The option that gives its release.
    pub(crate) release_flag: &'static str,
}

pub(crate) struct Request<'r> {
    pub(crate) folder: &'r Path,
    pub(crate) binary: Binary<'r>,
    /// The older release, from which the upgrade is studied.
    pub(crate) from: Option<Binary<'r>>,
    /// Whether nothing but that is studied.
    pub(crate) is_upgrade_only: bool,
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
    Upgrades,
}

/// What is the same for both releases.
struct Session<'s> {
    request: &'s Request<'s>,
    provider: String,
    setup: &'s Setup,
    network: Network,
    models: Option<Arc<Models>>,
}

/// One release, whose program has given its schemas.
struct Program<'p> {
    path: &'p Path,
    release: Version,
    prober: Prober<'p>,
}

/// The probe of one release, while it is under way.
struct Run<'r> {
    session: &'r Session<'r>,
    program: &'r Program<'r>,
    file: PathBuf,
    journal: Journal,
    chosen: Chosen,
    /// What the file has had.
    earlier: Facts,
    resources: Facts,
    remarks: Remarks,
}

/// Where a run says what goes wrong, and how far it has come.
pub(crate) struct Listener<'l> {
    pub(crate) sink: &'l mut Diagnostics,
    /// It gets the release, how many resources are done, and of how many.
    pub(crate) progress: &'l mut dyn FnMut(Phase, &Version, usize, usize),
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
    /// The release from which the upgrade was studied.
    pub(crate) from: Option<Version>,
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
    /// By resource, why its upgrade was not tried or its state cannot be read.
    pub(crate) refusals: BTreeMap<String, String>,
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
                let ProbedResource { identity, object, upgrades, .. } = findings.facts;
                ProbedResource { identity, object, upgrades, ..earlier.clone() }
            }
            None => findings.facts,
        }
    }
}

/// Probes a provider, unless an error in the listener's sink stops it.
pub(crate) fn probe(
    request: &Request<'_>,
    listener: &mut Listener<'_>,
) -> Result<Option<Outcome>, Diagnostic> {
    let header = import::read_header(request.folder, listener.sink)?;
    let setup = match header {
        Some(_) => Setup::read(&read_overlay(&request.folder.join(PROVIDER_FILE))?, listener.sink),
        None => Setup::default(),
    };
    if listener.sink.error_count() > 0 {
        return Ok(None);
    }
    let release = release_of(request.binary)?;
    let from = request.from.map(|old| upgrades::older_release(old, &release)).transpose()?;
    let provider = provider_name(request, header.as_ref())?;
    if from.is_some() {
        listener.sink.extend(header.as_ref().and_then(|header| upgrades::stale(header, &release)));
    }
    if request.is_upgrade_only {
        upgrades::require_facts(&facts_file(request, &release))?;
    }
    let models = request.api_models.map(open_models).transpose()?.map(Arc::new);
    let network = isolate(request, listener.sink)?;
    let session = Session { request, provider, setup: &setup, network, models };

    let mut program = session.start(request.binary.path, release)?;
    program.prober.take_settings().map_err(|cause| bad_setting(&cause, &setup.settings))?;
    let old =
        request.from.zip(from).map(|(old, from)| session.start_older(old.path, from, &program));
    let old = old.transpose()?;

    let Some(mut run) = Run::open(&session, &program, request.only, listener.sink)? else {
        return Ok(None);
    };
    let resumed = run.resources.len();
    if request.is_upgrade_only {
        run.take_earlier_facts()?;
    } else {
        run.study(listener)?;
        if let Some(old) = &old {
            session.probe_older(old, &run.chosen, listener)?;
        }
    }
    if let Some(old) = &old {
        run.study_upgrade(old, listener)?;
    }
    run.write()?;
    if let Some(old) = &old {
        session.import_damaged_types(old, &run.resources, listener.sink)?;
    }
    Ok(Some(Outcome {
        release: program.release.clone(),
        snapshot: run.chosen.imported,
        file: run.file,
        resources: run.resources,
        resumed,
        remarks: run.remarks,
        was_configured: setup.settings.is_some(),
        from: old.map(|old| old.release),
    }))
}

impl<'s> Session<'s> {
    fn start(&self, path: &'s Path, release: Version) -> Result<Program<'s>, Diagnostic> {
        let prober =
            Prober::start(path, self.setup, self.network).map_err(|cause| failure(&cause, path))?;
        Ok(Program { path, release, prober })
    }

    /// Makes sure that the folder has a snapshot of `program`, with at least the types in `only`.
    fn reconcile(
        &self,
        program: &Program<'_>,
        only: &[String],
        sink: &mut Diagnostics,
    ) -> Result<Option<Chosen>, Diagnostic> {
        let live = program.prober.printed_schema(&self.provider);
        let live = live.map_err(|cause| failure(&cause, program.path))?;
        let header = import::read_header(self.request.folder, sink)?;
        let target = import::Request { into: self.request.folder, release: &program.release, only };
        snapshot::reconcile(live, header.as_ref(), &target, sink)
    }
}

impl<'r> Run<'r> {
    /// Locks the release's file, and takes up what an interrupted run has finished.
    fn open(
        session: &'r Session<'r>,
        program: &'r Program<'r>,
        only: &[String],
        sink: &mut Diagnostics,
    ) -> Result<Option<Run<'r>>, Diagnostic> {
        let request = session.request;
        let file = facts_file(request, &program.release);
        // Both files are read under the lock, so that what another run has just added is kept.
        let mut journal = Journal::lock(&file)?;
        let earlier = earlier_facts(&file, request)?;
        let Some(chosen) = session.reconcile(program, only, sink)? else { return Ok(None) };
        let mut resources = journal.resume(request, session.setup)?;
        resources.retain(|name, _| chosen.wanted.contains(name));
        let remarks = Remarks::default();
        Ok(Some(Run { session, program, file, journal, chosen, earlier, resources, remarks }))
    }

    fn study(&mut self, listener: &mut Listener<'_>) -> Result<(), Diagnostic> {
        self.plan(listener)?;
        self.warn_of_kept_facts(listener.sink);
        self.apply(listener)?;
        self.keep_earlier_objects(listener.sink);
        Ok(())
    }

    fn write(&mut self) -> Result<(), Diagnostic> {
        self.keep_earlier_upgrades();
        let mut all = std::mem::take(&mut self.earlier);
        all.retain(|name, _| self.chosen.in_snapshot.contains(name));
        all.extend(self.resources.clone());
        import::write(&self.file, &probed::file::write(&self.session.provider, &all))?;
        self.journal.discard();
        Ok(())
    }

    fn plan(&mut self, listener: &mut Listener<'_>) -> Result<(), Diagnostic> {
        let request = self.session.request;
        let Program { path, release, prober } = self.program;
        let wanted = &self.chosen.wanted;
        let mut waiting = Vec::from_iter(wanted.iter().map(String::as_str));
        waiting.retain(|name| !self.resources.contains_key(*name));
        let mut verdicts: usize =
            self.resources.values().map(ProbedResource::count_of_verdicts).sum();
        let mut recorded = Ok(());
        (listener.progress)(Phase::Plans, release, self.resources.len(), wanted.len());
        let outcome =
            prober.plan(&waiting, request.jobs.unwrap_or(request.cores), |name, findings| {
                verdicts += findings.facts.count_of_verdicts();
                let facts = self.remarks.take(name, findings, self.earlier.get(name));
                recorded = self.journal.record(name, &facts);
                self.resources.insert(name.to_owned(), facts);
                (listener.progress)(Phase::Plans, release, self.resources.len(), wanted.len());
                if recorded.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            });
        recorded.and(outcome.map_err(|cause| failure(&cause, path)))?;

        if verdicts == 0 && self.resources.values().any(|facts| !facts.fields.is_empty()) {
            self.journal.discard();
            return Err(nothing_learned(&self.remarks).in_file(path));
        }
        Ok(())
    }

    fn warn_of_kept_facts(&self, sink: &mut Diagnostics) {
        let Some(first) = self.remarks.kept.first() else { return };
        let resources = counted(self.remarks.kept.len(), "resource");
        let message = format!(
            "the provider crashed, so the earlier facts stay for {resources}, such as `{first}`"
        );
        let help = format!(
            "probe them again with `--only`, or remove the file to start anew. It ended with: {}",
            self.remarks.crashes[first]
        );
        sink.push(Diagnostic::warning(Code::ProbeFailed, message).in_file(&self.file).help(help));
    }
}

fn facts_file(request: &Request<'_>, release: &Version) -> PathBuf {
    request.folder.join(probed::FOLDER).join(format!("{release}.json"))
}

fn failure(cause: &ProbeError, program: &Path) -> Diagnostic {
    Diagnostic::error(Code::ProbeFailed, cause.to_string()).in_file(program)
}

fn bad_setting(cause: &BadSetting, written: &Option<Located<Value>>) -> Diagnostic {
    let error = Diagnostic::error(Code::InvalidValue, cause.to_string());
    match written {
        Some(settings) => error.at(&settings.span),
        None => error,
    }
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
        "in `{PROVIDER_FILE}`, `[probe.settings]` can configure the provider, and `[probe.values]` can give it values that it takes, also for `TYPE.id`. The snapshot is written, and serves `review` as it is"
    );
    Diagnostic::error(Code::ProbeFailed, message).help(help)
}

fn provider_name(request: &Request<'_>, header: Option<&Nameplate>) -> Result<String, Diagnostic> {
    let of_program = split_program_name(request.binary.path).map(|(name, _)| name.to_owned());
    let of_folder =
        || request.folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let name =
        header.map(|header| header.name.value.clone()).or(of_program).unwrap_or_else(of_folder);
    Header::check_name(&name).map_err(|cause| Diagnostic::error(Code::Usage, cause.to_string()))?;
    Ok(name)
}

/// A published program is called `terraform-provider-NAME_vVERSION`, with `_xPROTOCOL` after it in
/// older releases.
fn release_of(Binary { path, release, release_flag }: Binary<'_>) -> Result<Version, Diagnostic> {
    if !path.is_file() {
        return Err(Diagnostic::error(Code::ProbeFailed, "there is no such program").in_file(path));
    }
    let suffix = split_program_name(path).and_then(|(_, suffix)| suffix.strip_prefix("_v"));
    let of_program = suffix.and_then(|suffix| Version::parse(suffix.split("_x").next()?).ok());
    match (release.cloned(), of_program) {
        (Some(given), Some(own)) if given != own => {
            let message =
                format!("`{release_flag}` says {given}, and the program's name says {own}");
            Err(Diagnostic::error(Code::Usage, message)
                .help(format!("give the program of {given}, or leave the flag out")))
        }
        (given, own) => given.or(own).ok_or_else(|| {
            let message = "the program's name does not say which release it is";
            Diagnostic::error(Code::Usage, message).help(format!("give `{release_flag} V`"))
        }),
    }
}

/// What a run of some resources keeps of the file. A run of all replaces any but one from a newer
/// program.
fn earlier_facts(file: &Path, request: &Request<'_>) -> Result<Facts, Diagnostic> {
    match file.exists().then(|| read_probed(file)) {
        Some(Ok(earlier)) => Ok(earlier.resources),
        Some(Err(refusal))
            if refusal.code == Code::NewerFormat
                || !request.only.is_empty()
                || request.is_upgrade_only =>
        {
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
