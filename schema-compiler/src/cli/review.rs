//! `review`

use std::path::PathBuf;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use schema_overlay::diagnostic::{Code, Diagnostic, Diagnostics, counted};
use schema_overlay::disk;
use schema_overlay::resolved::Resolved;

use super::report::{BOLD, FAINT, GREEN, PLAIN, RED, Report, YELLOW};
use crate::review::findings::{Findings, sentence, word};
use crate::review::{Impact, Kind, base, compare, markdown, replay};
use crate::stack::Stack;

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
    /// List the safe changes too, which the text otherwise only counts
    #[arg(long)]
    all: bool,
    /// Exit with 1 from this impact up
    #[arg(long, value_name = "IMPACT", default_value = "disruptive", value_parser = impacts())]
    fail_on: Impact,
    /// Also replay this stored stack under both sides
    #[arg(long, value_name = "FILE", requires = "desired")]
    state: Option<PathBuf>,
    /// What that stack is to be
    #[arg(long, value_name = "FILE", requires = "state")]
    desired: Option<PathBuf>,
}

const IMPACTS: [(&str, Impact, &str); 4] = [
    ("safe", Impact::Safe, "Nothing that works changes"),
    ("masking", Impact::Masking, "A difference that showed no longer does"),
    ("disruptive", Impact::Disruptive, "An unchanged program may update or replace something"),
    ("breaking", Impact::Breaking, "A working program stops working"),
];

fn impacts() -> impl TypedValueParser<Value = Impact> {
    let words = PossibleValuesParser::new(
        IMPACTS.map(|(word, _, help)| PossibleValue::new(word).help(help)),
    );
    words.try_map(|given| {
        IMPACTS.iter().find(|(word, ..)| *word == given).map(|known| known.1).ok_or("no impact")
    })
}

pub(super) fn run(options: &Options, report: &mut Report) {
    report.member("changes", &[(); 0]);
    let first = options.first.clone().unwrap_or("overlays".into());
    let checkout = match options
        .base
        .as_deref()
        .map(|reference| base::check_out(&first, reference))
        .transpose()
    {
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
    let old = old_root.map(|root| disk::load(root, old_sink));
    let new = disk::load(options.second.as_ref().unwrap_or(&first), new_sink);
    new_sink.extend(new.lack_of_tables());
    let tables =
        old.as_ref().map_or(Some(Vec::new()), |old| old.check(old_sink)).zip(new.check(new_sink));
    // Warnings are for `check`, and would be the same on both sides.
    report.sink.extend(
        sinks
            .iter()
            .flat_map(Diagnostics::sorted)
            .filter(|diagnostic| diagnostic.is_error())
            .cloned(),
    );
    if let (Some(reference), 1..) = (&options.base, sinks[0].error_count()) {
        report.sink.push(Diagnostic::error(
            Code::Io,
            format!(
                "the overlays at `{reference}` have errors, so there is nothing to compare with"
            ),
        ));
    }
    if let Some((old, new)) = tables.filter(|_| report.sink.error_count() == 0) {
        review(options, [&old, &new], stack.flatten(), report);
    }
}

fn review(
    options: &Options,
    [old, new]: [&[Resolved<'_>]; 2],
    stack: Option<Stack>,
    report: &mut Report,
) {
    let Some(changes) = report.sink.keep(compare(old, new)) else { return };
    let findings = Findings {
        changes,
        steps: stack.map(|stack| replay::altered(&stack, old, new, &mut report.sink)),
    };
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
        // What fails the command is never folded.
        show(&findings, options.all || options.fail_on == Impact::Safe, report);
    }
}

fn show(findings: &Findings, lists_safe: bool, report: &mut Report) {
    let style = |impact| match impact {
        Impact::Breaking => RED,
        Impact::Disruptive | Impact::Masking => YELLOW,
        Impact::Safe => GREEN,
    };
    let (listed, folded): (Vec<_>, Vec<_>) = findings.changes.iter().partition(|change| {
        lists_safe || change.impact != Impact::Safe || change.kind == Kind::Deprecated
    });
    for change in listed {
        let (what, why) = sentence(change, str::to_owned);
        report.line(style(change.impact), format_args!("{:<11}{what}", word(&change.impact)));
        report.line(FAINT, format_args!("{:<11}{why}", ""));
    }
    if !folded.is_empty() {
        let count = counted(folded.len(), "change");
        report.line(GREEN, format_args!("{:<11}{count}, which `--all` lists", word(&Impact::Safe)));
    }
    report.line(BOLD, findings.summary());
    if let Some(steps) = &findings.steps {
        report.line(
            BOLD,
            format_args!("The stack's plan differs in {}.", counted(steps.len(), "resource")),
        );
        for step in steps {
            report.line(
                style(step.impact),
                format_args!("{:<11}{}", word(&step.impact), step.sentence(str::to_owned)),
            );
        }
    }
}
