//! `--from`: the older release's own facts, and what the newer one makes of its state.

use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::path::Path;

use schema_overlay::diagnostic::{Code, Diagnostic, Diagnostics, counted};
use schema_overlay::folder::Nameplate;
use schema_overlay::glob::Glob;
use schema_overlay::model::Version;
use schema_overlay::probed::upgrade::{Damage, ProbedUpgrade};
use schema_probe::{Network, ProbeError, Reach};

use super::snapshot::Chosen;
use super::{
    Binary, Facts, Listener, Phase, Program, Run, Session, bad_setting, failure, release_of,
};

pub(super) fn older_release(old: Binary<'_>, newer: &Version) -> Result<Version, Diagnostic> {
    let release = release_of(old)?;
    if release >= *newer {
        let message = format!("`--from` has release {release}, which is not older than {newer}");
        return Err(
            Diagnostic::error(Code::Usage, message).help("`--binary` takes the newer program")
        );
    }
    Ok(release)
}

/// The warning for a folder whose other commands would not see what is found.
pub(super) fn stale(header: &Nameplate, probed: &Version) -> Option<Diagnostic> {
    let current = header.release.as_ref().filter(|current| current.value != *probed)?;
    let message = format!(
        "`check`, `suggest` and `review` go by {}, and will not see the upgrade to {probed}",
        current.value
    );
    let warning = Diagnostic::warning(Code::NotProbed, message).at(&current.span);
    Some(warning.help(format!("write `release = \"{probed}\"`")))
}

pub(super) fn require_facts(file: &Path) -> Result<(), Diagnostic> {
    let error = Diagnostic::error(Code::Usage, "this release has not been probed");
    file.exists().then_some(()).ok_or(error.in_file(file).help("leave `--upgrade-only` out"))
}

impl<'s> Session<'s> {
    pub(super) fn start_older(
        &self,
        path: &'s Path,
        release: Version,
        newer: &Program<'_>,
    ) -> Result<Program<'s>, Diagnostic> {
        let mut old = self.start(path, release)?;
        if !old.prober.types().any(|name| newer.prober.has(name)) {
            let error =
                Diagnostic::error(Code::WrongFile, "it has no resource that the newer program has");
            return Err(error.in_file(path).help("give two releases of one provider"));
        }
        let written = &self.setup.earlier_settings;
        old.prober.take_earlier_settings().map_err(|cause| bad_setting(&cause, written))?;
        Ok(old)
    }

    /// Probes the types that its file lacks. A release that has come out does not change.
    pub(super) fn probe_older(
        &self,
        old: &Program<'_>,
        newer: &Chosen,
        listener: &mut Listener<'_>,
    ) -> Result<(), Diagnostic> {
        let mut only = self.request.only.to_vec();
        only.retain(|pattern| {
            let glob = Glob::new(pattern);
            old.prober.types().any(|name| glob.matches(name))
        });
        if !newer.wanted.iter().any(|name| old.prober.has(name)) {
            return Ok(());
        }
        let Some(mut run) = Run::open(self, old, &only, listener.sink)? else { return Ok(()) };
        run.chosen.wanted.retain(|name| !run.earlier.contains_key(name));
        if run.chosen.wanted.is_empty() {
            run.journal.discard();
            return Ok(());
        }
        // The upgrade can be studied without them.
        if let Err(failure) = run.study(listener).and_then(|()| run.write()) {
            listener.sink.push(failure.into_warning());
        }
        Ok(())
    }

    /// An upgrade is checked against the older release's types, so its snapshot needs these.
    pub(super) fn import_damaged_types(
        &self,
        old: &Program<'_>,
        resources: &Facts,
        sink: &mut Diagnostics,
    ) -> Result<(), Diagnostic> {
        let mut damaged = Vec::new();
        for (name, facts) in resources {
            let mut found = facts.upgrades_from(old.release.as_str());
            if found.any(|each| each.damage.is_loss() && !each.steps.is_empty()) {
                damaged.push(name.clone());
            }
        }
        if !damaged.is_empty() {
            self.reconcile(old, &damaged, sink)?;
        }
        Ok(())
    }
}

impl Run<'_> {
    /// Goes on from the file, in the place of plans and applies.
    pub(super) fn take_earlier_facts(&mut self) -> Result<(), Diagnostic> {
        for name in &self.chosen.wanted {
            let Some(facts) = self.earlier.get(name) else {
                let error = Diagnostic::error(Code::Usage, format!("it has no facts on `{name}`"));
                return Err(error.in_file(&self.file).help("leave `--upgrade-only` out"));
            };
            let mut facts = facts.clone();
            facts.upgrades.clear();
            self.resources.entry(name.clone()).or_insert(facts);
        }
        Ok(())
    }

    /// Where a release cannot apply, both only validate and plan.
    pub(super) fn study_upgrade(
        &mut self,
        old: &Program<'_>,
        listener: &mut Listener<'_>,
    ) -> Result<(), Diagnostic> {
        let obstacle = match self.session.network {
            Network::Own => {
                self.upgrade(old, Reach::Applies, listener)?.err().map(|cause| cause.to_string())
            }
            Network::Host => Some("the providers have no network of their own".to_owned()),
        };
        if let Some(cause) = obstacle {
            let message = format!(
                "the state of {} is made from its plans, so most damage is missed: {cause}",
                old.release
            );
            let help = "`[probe.settings]` configures both releases, and `[probe.earlier_settings]` adds what only the older one needs";
            listener.sink.push(Diagnostic::warning(Code::ProbeFailed, message).help(help));
            self.upgrade(old, Reach::Plans, listener)?
                .map_err(|cause| failure(&cause, old.path))?;
        }
        self.keep_earlier_verdicts(&old.release, listener.sink);
        Ok(())
    }

    /// The inner error is that a provider does not start.
    fn upgrade(
        &mut self,
        old: &Program<'_>,
        reach: Reach,
        listener: &mut Listener<'_>,
    ) -> Result<Result<(), ProbeError>, Diagnostic> {
        let Session { request, models, .. } = self.session;
        let prober = &self.program.prober;
        let mut waiting = self.resources.clone();
        waiting.retain(|name, _| old.prober.has(name));
        let all = waiting.len();
        waiting.retain(|_, facts| facts.upgrades.is_empty());
        let mut done = all - waiting.len();
        // Each job has a process of both releases.
        let room = NonZeroUsize::new(prober.room_for_applies().get() / 2);
        let jobs = request.jobs.or(room.max(Some(request.cores))).unwrap_or(NonZeroUsize::MIN);

        let mut recorded = Ok(());
        (listener.progress)(Phase::Upgrades, &old.release, done, all);
        let outcome = prober.upgrade_from(
            &old.prober,
            &waiting,
            jobs,
            reach,
            models.as_ref(),
            |name, findings| {
                let mut facts = waiting[name].clone();
                for found in findings.upgrades {
                    facts
                        .upgrades
                        .push(ProbedUpgrade { from: old.release.to_string(), ..found }.into());
                }
                recorded = self.journal.record(name, &facts);
                self.resources.insert(name.to_owned(), facts);
                self.remarks
                    .refusals
                    .extend(findings.complaint.map(|words| (name.to_owned(), words)));
                done += 1;
                (listener.progress)(Phase::Upgrades, &old.release, done, all);
                if recorded.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            },
        );
        recorded.map(|()| outcome)
    }

    /// A study that has come to no end costs no finding that the file has.
    fn keep_earlier_verdicts(&mut self, from: &Version, sink: &mut Diagnostics) {
        let is_untried = |found: &ProbedUpgrade| found.damage == Damage::NotTried;
        let mut kept = Vec::new();
        for (name, fresh) in &mut self.resources {
            let earlier =
                self.earlier.get(name).into_iter().flat_map(|old| old.upgrades_from(from.as_str()));
            let earlier = Vec::from_iter(earlier);
            let had_a_verdict = !earlier.is_empty() && !earlier.into_iter().any(is_untried);
            if had_a_verdict && fresh.upgrades_from(from.as_str()).any(is_untried) {
                fresh.upgrades.clear();
                kept.push(name);
            }
        }
        if let Some(first) = kept.first() {
            let resources = counted(kept.len(), "resource");
            let message = format!(
                "what was found of the upgrade stays for {resources}, such as `{first}`: this time {}",
                Damage::NotTried.describe()
            );
            let help =
                "give `--api-models` if the earlier run had it, or remove the file to start anew";
            sink.push(Diagnostic::warning(Code::ProbeFailed, message).help(help));
        }
    }

    /// What was found of the upgrades from other releases stays.
    pub(super) fn keep_earlier_upgrades(&mut self) {
        for (name, fresh) in &mut self.resources {
            let mut all =
                self.earlier.get(name).map(|old| old.upgrades.clone()).unwrap_or_default();
            all.retain(|old| fresh.upgrades_from(&old.value.from).next().is_none());
            all.append(&mut fresh.upgrades);
            all.sort_by_key(|placed| Version::parse(&placed.value.from).ok());
            fresh.upgrades = all;
        }
    }
}
