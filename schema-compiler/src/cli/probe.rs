//! `probe`

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, IsTerminal, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use schema_overlay::diagnostic::counted;
use schema_overlay::folder::PROVIDER_FILE;
use schema_overlay::model::Version;
use schema_overlay::probed::object::NamedBy;
use schema_overlay::probed::upgrade::Damage;
use schema_overlay::probed::{Reason, Verdict};

use super::report::{FAINT, GREEN, PLAIN, Report, YELLOW};
use crate::probe::{Binary, Listener, Outcome, Phase, Request, probe};

/// Each process of a large provider takes up to a gibibyte.
const MOST_JOBS_BY_DEFAULT: NonZeroUsize = NonZeroUsize::new(3).unwrap();
const MOST_REMARKS_SHOWN: usize = 5;
const LONGEST_REMARK: usize = 200;
const BETWEEN_LINES_OF_A_LOG: Duration = Duration::from_secs(30);

#[derive(clap::Args)]
pub(super) struct Options {
    /// The provider's folder, which need not exist
    dir: PathBuf,
    /// The provider's program, as in `.terraform/providers`
    #[arg(long, value_name = "PROVIDER")]
    binary: PathBuf,
    /// The program's release [default: the one in its name]
    #[arg(long, value_name = "V", value_parser = Version::parse)]
    release: Option<Version>,
    /// An older release's program. It is probed too, and this one is given the state that it makes
    #[arg(long, value_name = "OLD")]
    from: Option<PathBuf>,
    /// That program's release [default: the one in its name]
    #[arg(long, value_name = "V", value_parser = Version::parse, requires = "from")]
    from_release: Option<Version>,
    /// Study the upgrade alone, where this release has been probed
    #[arg(long, requires = "from")]
    upgrade_only: bool,
    /// Probe only the resources that match, and keep what is known of the others
    #[arg(long, value_name = "GLOB")]
    only: Vec<String>,
    /// How many processes of the provider run side by side [default: one a core, up to 3]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// A folder of botocore's service models, by which the stub shapes its replies
    #[arg(long, value_name = "DIR")]
    api_models: Option<PathBuf>,
    /// Go on, with plans alone, where the provider cannot be given a network of its own
    #[arg(long)]
    allow_host_network: bool,
}

pub(super) fn run(options: &Options, report: &mut Report) {
    let cores = std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN);
    let request = Request {
        folder: &options.dir,
        binary: Binary {
            path: &options.binary,
            release: options.release.as_ref(),
            release_flag: "--release",
        },
        from: options.from.as_ref().map(|path| Binary {
            path,
            release: options.from_release.as_ref(),
            release_flag: "--from-release",
        }),
        is_upgrade_only: options.upgrade_only,
        only: &options.only,
        jobs: options.jobs,
        cores: cores.min(MOST_JOBS_BY_DEFAULT),
        api_models: options.api_models.as_deref(),
        allows_host_network: options.allow_host_network,
    };
    let mut progress =
        Progress { is_on_terminal: io::stderr().is_terminal(), last_line: Instant::now() };
    let mut show = |phase, release: &Version, done, all| progress.show(phase, release, done, all);
    let outcome = probe(&request, &mut Listener { sink: &mut report.sink, progress: &mut show });
    progress.clear();
    if let Some(outcome) = report.sink.keep(outcome).flatten() {
        summarize(&outcome, report);
        outcome.from.iter().for_each(|from| summarize_upgrade(&outcome, from, report));
    }
}

/// On a terminal one line is written over. A log gets a line now and then.
struct Progress {
    is_on_terminal: bool,
    last_line: Instant,
}

impl Progress {
    fn show(&mut self, phase: Phase, release: &Version, done: usize, all: usize) {
        let line = match phase {
            Phase::Plans => format!("Planned {done} of {all} with {release}"),
            Phase::Applies => format!("Applied {done} of {all} with {release}"),
            Phase::Upgrades => format!("Upgraded {done} of {all} from {release}"),
        };
        if self.is_on_terminal {
            _ = write!(io::stderr(), "\r\x1b[K{line}");
        } else if self.last_line.elapsed() >= BETWEEN_LINES_OF_A_LOG {
            _ = writeln!(io::stderr(), "{line}");
            self.last_line = Instant::now();
        }
    }

    fn clear(&self) {
        if self.is_on_terminal {
            _ = write!(io::stderr(), "\r\x1b[K");
        }
    }
}

fn summarize(outcome: &Outcome, report: &mut Report) {
    let mut decided = 0;
    let mut undecided = BTreeMap::<Reason, usize>::new();
    for field in outcome.resources.values().flat_map(|resource| resource.fields.values()) {
        match field.value.change {
            Verdict::Undecided => {
                *undecided.entry(field.value.reason.unwrap_or(Reason::PlanFailed)).or_default() += 1
            }
            Verdict::ByMembers => {}
            Verdict::Replaces | Verdict::Conditional | Verdict::InPlace => decided += 1,
        }
    }
    report.member("file", &outcome.file.display().to_string());
    report.member("resources", &outcome.resources.len());
    report.member("resumed", &outcome.resumed);
    report.member("decided", &decided);
    report.member("undecided", &undecided);
    report.member("complaints", &outcome.remarks.complaints);
    report.member("crashes", &outcome.remarks.crashes);
    report.member("doubts", &outcome.remarks.doubts);

    if let Some(imported) = &outcome.snapshot {
        super::import::tell(imported, &outcome.release, report);
    }
    if outcome.resumed > 0 {
        report.line(
            PLAIN,
            format_args!(
                "Went on after {} of an earlier run.",
                counted(outcome.resumed, "resource")
            ),
        );
    }
    let resources = counted(outcome.resources.len(), "resource");
    let fields = decided + undecided.values().sum::<usize>();
    let file = outcome.file.display();
    let fields = counted(fields, "field");
    report.line(
        GREEN,
        format_args!("Wrote {file}: a verdict for {decided} of {fields} in {resources}."),
    );
    for (reason, count) in &undecided {
        report.line(YELLOW, format_args!("  {count} undecided: {}", reason.describe()));
    }
    show_some(
        "These changed in place, and may still replace:",
        ": ",
        &outcome.remarks.doubts,
        report,
    );
    show_some("The provider crashed:", ": ", &outcome.remarks.crashes, report);
    let mut refusals = outcome.remarks.complaints.clone();
    refusals.retain(|resource, _| !outcome.remarks.crashes.contains_key(resource));
    show_some("The provider said:", ".", &refusals, report);
    if !outcome.remarks.complaints.is_empty() {
        advise(outcome, report);
    }
    summarize_identities(outcome, report);
}

fn summarize_identities(outcome: &Outcome, report: &mut Report) {
    let mut identities = 0;
    let mut others = BTreeMap::<NamedBy, usize>::new();
    for resource in outcome.resources.values() {
        match (&resource.identity, resource.object.verdict()) {
            (Some(_), _) => identities += 1,
            (None, Some(verdict)) => *others.entry(verdict).or_default() += 1,
            (None, None) => {}
        }
    }
    report.member("identities", &identities);
    report.member("no_identity", &others);
    report.member("obstacles", &outcome.remarks.obstacles);

    let resources = counted(outcome.resources.len(), "resource");
    report.line(GREEN, format_args!("An identity for {identities} of {resources}."));
    for (verdict, count) in &others {
        let style = if verdict.is_inconclusive() { YELLOW } else { PLAIN };
        report.line(style, format_args!("  {count} without: {}", verdict.describe()));
    }
    show_some("In applies, the provider said:", ": ", &outcome.remarks.obstacles, report);
    if !outcome.was_configured && others.contains_key(&NamedBy::NotCreated) {
        let advice = "`[probe.settings]` can give it made-up credentials and the stub's address";
        report.line(PLAIN, format_args!("{advice}, in `{PROVIDER_FILE}`."));
    }
}

fn summarize_upgrade(outcome: &Outcome, from: &Version, report: &mut Report) {
    let mut by_damage = BTreeMap::<Damage, BTreeSet<&str>>::new();
    for (name, resource) in &outcome.resources {
        for found in resource.upgrades_from(from.as_str()) {
            by_damage.entry(found.damage).or_default().insert(name);
        }
    }
    report.member("upgrade", &by_damage);
    report.member("refusals", &outcome.remarks.refusals);

    report.line(GREEN, format_args!("The upgrade from {from}:"));
    // Each resource counts once, for the worst that it meets.
    let mut counted_names = BTreeSet::new();
    for (damage, names) in by_damage.iter().rev() {
        let count = names.iter().filter(|name| counted_names.insert(**name)).count();
        let style = if *damage == Damage::None { PLAIN } else { YELLOW };
        if count > 0 {
            let resources = counted(count, "resource");
            report.line(style, format_args!("  {resources}: {}", damage.describe()));
        }
    }
    show_some("In the upgrade, a provider said:", ": ", &outcome.remarks.refusals, report);
    if by_damage.contains_key(&Damage::NotTried) {
        report.line(PLAIN, "`[probe.values]` can give it values that it takes.");
    }
    if by_damage.keys().any(|damage| damage.is_loss()) {
        report.line(PLAIN, "`check` names what is lost, and `suggest` drafts the cures.");
    }
}

fn show_some(
    heading: &str,
    separator: &str,
    remarks: &BTreeMap<String, String>,
    report: &mut Report,
) {
    if !remarks.is_empty() {
        report.line(PLAIN, heading);
    }
    for (subject, remark) in remarks.iter().take(MOST_REMARKS_SHOWN) {
        let line = remark.split_whitespace().collect::<Vec<_>>().join(" ");
        let line = &line[..line.floor_char_boundary(LONGEST_REMARK)];
        report.line(FAINT, format_args!("  {subject}{separator}{line}"));
    }
    if remarks.len() > MOST_REMARKS_SHOWN {
        report.line(FAINT, format_args!("  (`--json` has all {})", remarks.len()));
    }
}

fn advise(outcome: &Outcome, report: &mut Report) {
    let advice = match outcome.was_configured {
        true => "`[probe.values]` and `[[probe.replies]]` can give it what it asks for",
        false => {
            "`[probe.values]` can give it values that it takes, and `[probe.settings]` a configuration"
        }
    };
    report.line(PLAIN, format_args!("{advice}, in `{PROVIDER_FILE}`."));
}
