//! `completions`

use clap_complete::Shell;

use super::report::Report;

#[derive(clap::Args)]
pub(super) struct Options {
    /// The shell that will read the script
    shell: Shell,
}

pub(super) fn run(options: &Options, mut program: clap::Command, report: &mut Report) {
    let mut script = Vec::new();
    clap_complete::generate(options.shell, &mut program, "schema-compiler", &mut script);
    // For bash, clap_complete 4.6 spells a name with a hyphen in two ways, and then finds no
    // command's options.
    let script =
        String::from_utf8_lossy(&script).replace("schema__subcmd__compiler", "schema__compiler");
    report.verbatim(&script);
    report.member("script", &script);
}
