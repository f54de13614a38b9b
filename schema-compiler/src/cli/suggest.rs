//! `suggest`

use super::report::{FAINT, PLAIN, Report};
use super::{Overlays, with_tables};
use crate::suggest::{suggestions, toml};

#[derive(clap::Args)]
pub(super) struct Options {
    #[command(flatten)]
    overlays: Overlays,
}

pub(super) fn run(options: &Options, report: &mut Report) {
    with_tables(&options.overlays.dir, report, |_, providers, report| {
        // The warnings of `check` are what many of the suggestions answer.
        report.sink = Default::default();
        let mut all = Vec::new();
        let mut text = String::new();
        for resolved in providers {
            let own = suggestions(resolved);
            let gap = if text.is_empty() { "" } else { "\n" };
            text += &format!("{gap}{}", toml(resolved, &own));
            all.extend(own);
        }
        text.lines().for_each(|line| {
            report.line(if line.trim_start().starts_with('#') { FAINT } else { PLAIN }, line)
        });
        report.member("suggestions", &all);
        report.member("toml", &text);
    });
}
