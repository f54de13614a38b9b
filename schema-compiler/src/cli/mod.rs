//! The command line. Each command is a file here that fills in a [`Report`].

mod audit;
mod build;
mod check;
mod completions;
mod docs;
mod engine_plan;
mod explain;
mod import;
mod json_schema;
#[cfg(feature = "lsp")]
mod lsp;
mod plan;
#[cfg(unix)]
mod probe;
mod report;
mod review;
mod rules;
mod suggest;
mod test;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, CommandFactory, Parser, Subcommand};
use report::Report;
use schema_overlay::diagnostic::{Code, Diagnostic};
use schema_overlay::project::Project;
use schema_overlay::resolved::Resolved;

const WRONG_USAGE: u8 = 2;

/// Checks TOML overlays against Terraform and Pulumi provider schemas, and compiles them into Rust
/// tables.
#[derive(Parser)]
#[command(
    name = "schema-compiler",
    version,
    after_help = "Exit status: 0 fine, 1 errors or findings, 2 wrong usage."
)]
struct CommandLine {
    #[command(subcommand)]
    command: Command,
    /// Print one JSON document, on failure too
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Write a snapshot of an upstream schema into a provider's folder
    Import(import::Options),
    /// Learn what a provider's schema leaves out, by asking its program to validate and plan
    #[cfg(unix)]
    Probe(probe::Options),
    /// Report every mistake in the overlays
    Check(check::Options),
    /// Write the Rust tables
    Build(build::Options),
    /// Write a provider's pages for the Terraform and OpenTofu registries
    Docs(docs::Options),
    /// Run the overlays' examples
    Test(test::Options),
    /// Show what the rules do to some resources, and why
    Plan(plan::Options),
    /// Show a resource's fields and effective rules, each with its file and line
    Explain(explain::Options),
    /// Say what a change to schemas or overlays means for users
    Review(review::Options),
    /// Print rules worth adding, as TOML to paste
    Suggest(suggest::Options),
    /// Find the destructive steps in an engine's own plan
    Audit(audit::Options),
    /// Print the JSON Schema of overlay files, for editors
    JsonSchema,
    /// Serve an editor over standard input and output: diagnostics, completion, hover and go-to
    #[cfg(feature = "lsp")]
    Lsp(lsp::Options),
    /// Print the script that completes this program's arguments in a shell
    Completions(completions::Options),
}

#[derive(Args)]
struct Overlays {
    /// One provider's folder, or a folder of them
    #[arg(default_value = rules::USUAL_FOLDER)]
    dir: PathBuf,
}

/// Calls `work` if the overlays in `dir` have no error.
fn with_tables(
    dir: &std::path::Path,
    report: &mut Report,
    work: impl FnOnce(&Project, &[Resolved<'_>], &mut Report),
) {
    rules::Layers::NONE.with_tables(Some(dir), &rules::Wanted::default(), report, work);
}

/// The whole program.
pub fn main() -> ExitCode {
    #[cfg(unix)]
    if let Some(status) = schema_probe::confine_if_asked() {
        return status;
    }
    let mut report = Report::default();
    let CommandLine { command, json } = match CommandLine::try_parse() {
        Ok(parsed) => parsed,
        Err(error)
            if error.use_stderr() && std::env::args_os().any(|argument| argument == "--json") =>
        {
            report.sink.push(Diagnostic::error(
                Code::Usage,
                error.render().to_string().trim().trim_start_matches("error: "),
            ));
            report.is_json = true;
            report.print();
            return WRONG_USAGE.into();
        }
        Err(error) => error.exit(),
    };
    report.is_json = json;
    match command {
        Command::Import(options) => import::run(&options, &mut report),
        #[cfg(unix)]
        Command::Probe(options) => probe::run(&options, &mut report),
        Command::Check(options) => check::run(&options, &mut report),
        Command::Build(options) => build::run(&options, &mut report),
        Command::Docs(options) => docs::run(&options, &mut report),
        Command::Test(options) => test::run(&options, &mut report),
        Command::Plan(options) => plan::run(&options, &mut report),
        Command::Explain(options) => explain::run(&options, &mut report),
        Command::Review(options) => review::run(&options, &mut report),
        Command::Suggest(options) => suggest::run(&options, &mut report),
        Command::Audit(options) => audit::run(&options, &mut report),
        Command::JsonSchema => json_schema::run(&mut report),
        #[cfg(feature = "lsp")]
        Command::Lsp(options) => lsp::run(&options, &mut report),
        Command::Completions(options) => {
            completions::run(&options, CommandLine::command(), &mut report)
        }
    }
    let is_misused = report.sink.sorted().iter().any(|diagnostic| diagnostic.code == Code::Usage);
    match report.print() {
        true => ExitCode::SUCCESS,
        false if is_misused => WRONG_USAGE.into(),
        false => ExitCode::FAILURE,
    }
}
