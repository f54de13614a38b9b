//! `review`

mod base;
mod markdown;
mod replay;

use std::path::PathBuf;

use replay::Altered;

use super::plan::Stack;
use super::report::{BOLD, FAINT, GREEN, PLAIN, RED, Report, YELLOW};
use crate::check::Checked;
use crate::diagnostic::{Code, Diagnostic, Diagnostics, counted};
use crate::project::Project;
use crate::review::{Change, Impact, compare};

#[derive(clap::Args)]
pub(super) struct Options {
    /// The overlays before the change; with --base, those after it [default: overlays]
    #[arg(value_name = "OLD")]
    first: Option<PathBuf>,
    /// The overlays after the change
    #[arg(value_name = "NEW", required_unless_present = "base", conflicts_with = "base")]
    second: Option<PathBuf>,
    /// Compare the work tree with this commit
    #[arg(long, value_name = "GIT_REF")]
    base: Option<String>,
    /// Print a comment for a pull request
    #[arg(long)]
    markdown: bool,
    /// Exit with 1 from this impact up
    #[arg(long, value_name = "IMPACT", default_value = "disruptive")]
    fail_on: Impact,
    /// Also replay this stored stack under both sides
    #[arg(long, value_name = "FILE", requires = "desired")]
    state: Option<PathBuf>,
    /// What that stack is to be
    #[arg(long, value_name = "FILE", requires = "state")]
    desired: Option<PathBuf>,
}

/// All that a review has found.
struct Findings {
    changes: Vec<Change>,
    /// `None` unless a stack was replayed.
    steps: Option<Vec<Altered>>,
}

pub(super) fn run(options: &Options, report: &mut Report) {
    report.member("changes", &[(); 0]);
    let first = options.first.clone().unwrap_or("overlays".into());
    let checkout = match options.base.as_deref().map(|reference| base::check_out(&first, reference)).transpose() {
        Ok(checkout) => checkout,
        Err(diagnostic) => return report.sink.push(diagnostic),
    };
    let old_root = checkout.as_ref().map_or(Some(first.as_path()), base::Checkout::root);
    let stack = options
        .state
        .as_ref()
        .zip(options.desired.as_ref())
        .map(|(state, desired)| Stack::read(state, desired, &mut report.sink));

    let mut sinks = [Diagnostics::default(), Diagnostics::default()];
    let [old_sink, new_sink] = &mut sinks;
    let (old, new) = (
        old_root.map(|root| Project::load(root, old_sink)),
        Project::load(options.second.as_ref().unwrap_or(&first), new_sink),
    );
    let tables = old.as_ref().map_or(Some(Vec::new()), |old| old.check(old_sink)).zip(new.check(new_sink));
    // Warnings are for `check`, and would be the same on both sides.
    report.sink.extend(sinks.iter().flat_map(Diagnostics::sorted).filter(|diagnostic| diagnostic.is_error()).cloned());
    if let (Some(reference), 1..) = (&options.base, sinks[0].error_count()) {
        report.sink.push(Diagnostic::error(
            Code::Io,
            format!("the overlays at `{reference}` have errors, so there is nothing to compare with"),
        ));
    }
    if let Some((old, new)) = tables.filter(|_| report.sink.error_count() == 0) {
        review(options, [&old, &new], stack.flatten(), report);
    }
}

fn review(options: &Options, [old, new]: [&[Checked<'_>]; 2], stack: Option<Stack>, report: &mut Report) {
    let Some(changes) = report.sink.keep(compare(old, new)) else { return };
    let findings = Findings { changes, steps: stack.map(|stack| replay::altered(&stack, old, new, &mut report.sink)) };
    let impacts = findings
        .changes
        .iter()
        .map(|change| change.impact)
        .chain(findings.steps.iter().flatten().map(|step| step.impact));
    report.has_findings = impacts.max().is_some_and(|worst| worst >= options.fail_on);
    report.member("changes", &findings.changes);
    report.member("bump", &findings.bump());
    findings.steps.iter().for_each(|steps| report.member("steps", steps));
    if options.markdown {
        let comment = markdown::comment(&findings);
        comment.lines().for_each(|line| report.line(PLAIN, line));
        report.member("markdown", &comment);
    } else {
        show(&findings, report);
    }
}

impl Findings {
    fn bump(&self) -> &'static str {
        match self.changes.first().map(|worst| worst.impact) {
            None => "none",
            Some(Impact::Breaking | Impact::Disruptive) => "major",
            Some(_) => "minor",
        }
    }

    fn by_impact(&self) -> impl Iterator<Item = &[Change]> {
        self.changes.chunk_by(|a, b| a.impact == b.impact)
    }

    fn summary(&self) -> String {
        let counts: Vec<_> =
            self.by_impact().map(|group| format!("{} {}", group.len(), word(&group[0].impact))).collect();
        if counts.is_empty() {
            "No changes.".into()
        } else {
            format!("Changes: {}. Version bump: {}.", counts.join(", "), self.bump())
        }
    }
}

/// The word that `--json` has for a kind or an impact.
fn word(value: &impl serde::Serialize) -> String {
    serde_json::to_value(value).ok().and_then(|json| json.as_str().map(str::to_owned)).unwrap_or_default()
}

/// One change as a sentence, in which `quote` is given all that comes from a schema or an overlay.
fn sentence(change: &Change, quote: impl Fn(&str) -> String) -> (String, String) {
    let place = [Some(&change.r#type), change.path.as_ref()]
        .into_iter()
        .flatten()
        .map(|name| quote(name))
        .collect::<Vec<_>>()
        .join(" ");
    let place = change.provider.as_ref().map_or(place.clone(), |provider| format!("{place} in {}", quote(provider)));
    let matches = if change.count > 1 { format!(" ({} matches)", change.count) } else { String::new() };
    let kind = word(&change.kind).replace('-', " ");
    let kind = change.rule.map_or(kind.clone(), |key| kind.replace("rule", &quote(key)));
    let values =
        [&change.old, &change.new].into_iter().flatten().map(|value| quote(value)).collect::<Vec<_>>().join(" -> ");
    (format!("{place}{matches}: {kind}{}{values}", if values.is_empty() { "" } else { ", " }), change.reason.to_owned())
}

fn show(findings: &Findings, report: &mut Report) {
    let style = |impact| match impact {
        Impact::Breaking => RED,
        Impact::Disruptive | Impact::Masking => YELLOW,
        Impact::Safe => GREEN,
    };
    for change in &findings.changes {
        let (what, why) = sentence(change, str::to_owned);
        report.line(style(change.impact), format_args!("{:<11}{what}", word(&change.impact)));
        report.line(FAINT, format_args!("{:<11}{why}", ""));
    }
    report.line(BOLD, findings.summary());
    if let Some(steps) = &findings.steps {
        report.line(BOLD, format_args!("The stack's plan differs in {}.", counted(steps.len(), "resource")));
        for step in steps {
            report.line(style(step.impact), format_args!("{:<11}{}", word(&step.impact), step.sentence(str::to_owned)));
        }
    }
}
