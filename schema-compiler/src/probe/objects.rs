//! The second half of a probe: the applies, which show what names each object.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use schema_overlay::diagnostic::{Code, Diagnostic, Diagnostics, counted};
use schema_overlay::probed::ProbedResource;
use schema_overlay::probed::object::NamedBy;
use schema_probe::{Network, ProbeError};

use super::{Listener, Phase, Program, Run, Session};

impl Run<'_> {
    /// Where there can be no applies, it says so, and the plans' facts are written all the same.
    pub(super) fn apply(&mut self, listener: &mut Listener<'_>) -> Result<(), Diagnostic> {
        let Session { request, setup, network, models, .. } = self.session;
        let Program { release, prober, .. } = self.program;
        if *network == Network::Host {
            return Ok(());
        }
        let mut waiting = self.resources.clone();
        waiting.retain(|_, facts| facts.object.named_by.is_none());
        let all = self.resources.len();
        let mut done = all - waiting.len();
        let jobs = request.jobs.unwrap_or(prober.room_for_applies().max(request.cores));
        let mut recorded = Ok(());
        (listener.progress)(Phase::Applies, release, done, all);
        let outcome = prober.apply(&waiting, jobs, models.as_ref(), |name, findings| {
            let identity = findings.identity.map(Into::into);
            let facts =
                ProbedResource { identity, object: findings.object, ..waiting[name].clone() };
            recorded = self.journal.record(name, &facts);
            self.resources.insert(name.to_owned(), facts);
            self.remarks.obstacles.extend(findings.complaint.map(|words| (name.to_owned(), words)));
            done += 1;
            (listener.progress)(Phase::Applies, release, done, all);
            if recorded.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        if let Err(cause) = outcome {
            listener.sink.push(only_planned(&cause, setup.settings.is_some()));
        }
        recorded
    }

    /// A study that has not run, or has come to no end, costs no identity that the file has.
    pub(super) fn keep_earlier_objects(&mut self, sink: &mut Diagnostics) {
        let mut kept = BTreeMap::new();
        for (name, fresh) in &mut self.resources {
            let Some(old) = self.earlier.get(name).filter(|old| old.object.named_by.is_some())
            else {
                continue;
            };
            let is_lost = |verdict: NamedBy| {
                verdict.is_inconclusive()
                    && !old.object.verdict().is_some_and(NamedBy::is_inconclusive)
            };
            let verdict = fresh.object.verdict();
            if verdict.is_none_or(is_lost) {
                kept.extend(verdict.map(|verdict| (name.clone(), verdict)));
                fresh.identity = old.identity.clone();
                fresh.object = old.object.clone();
            }
        }
        if let Some((first, verdict)) = kept.first_key_value() {
            let message = format!(
                "the earlier verdict on the identity stays for {}, such as `{first}`: this time {}",
                counted(kept.len(), "resource"),
                verdict.describe()
            );
            let help =
                "give `--api-models` if the earlier run had it, or remove the file to start anew";
            sink.push(Diagnostic::warning(Code::ProbeFailed, message).help(help));
        }
    }
}

fn only_planned(cause: &ProbeError, has_settings: bool) -> Diagnostic {
    let only = "the provider has only planned, so no identity is learned";
    match cause {
        ProbeError::NotConfigured(words) if !has_settings => {
            let message = format!("{only}: it refuses an empty configuration: {words}");
            Diagnostic::warning(Code::ProbeFailed, message)
                .help("`[probe.settings]` can give it made-up credentials")
        }
        _ => Diagnostic::warning(Code::NotIsolated, format!("{only}: {cause}"))
            .help("it applies only where it can write to nothing but a scratch folder"),
    }
}
