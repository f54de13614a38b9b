//! An audit's findings in the forms that leave the terminal: a file of `moved` blocks, and a
//! pull-request comment.

use std::io::ErrorKind;
use std::path::Path;

use schema_judge::MovedBlock;
use schema_overlay::diagnostic::{Code, Diagnostic, Diagnostics, counted};
use tempfile::PathPersistError;

use crate::markdown::{ROOM, block};
use crate::output::stage;

const GUESS: &str = "# A guess. Use it only if the two are one object.\n";

pub(crate) fn write_moves(path: &Path, moves: &[MovedBlock]) -> Result<(), Diagnostic> {
    let mut blocks = Vec::new();
    for MovedBlock { text, is_guess } in moves {
        let (heading, mark) = if *is_guess { (GUESS, "# ") } else { ("", "") };
        blocks.push(
            heading.to_owned()
                + &text.lines().map(|line| format!("{mark}{line}\n")).collect::<String>(),
        );
    }
    // Half a block would break every later plan, so the file appears whole or not at all.
    let staged = stage(path, &blocks.join("\n"))?;
    staged.persist_noclobber(path).map_err(|PathPersistError { error, .. }| {
        let help = (error.kind() == ErrorKind::AlreadyExists)
            .then_some("`--fix` overwrites nothing: give a new file");
        Diagnostic::error(Code::Io, format!("cannot write it: {error}"))
            .in_file(path)
            .maybe_help(help)
    })
}

/// Errors come first. Each finding is a code block, since an address may hold any text.
pub(crate) fn comment(summary: Option<&str>, sink: &Diagnostics) -> String {
    let counts = format!(
        "{}, {}",
        counted(sink.error_count(), "error"),
        counted(sink.warning_count(), "warning")
    );
    let mut comment = format!(
        "## Plan audit\n\n**{counts}.** {}\n",
        summary.unwrap_or("The plan was not audited.")
    );
    let mut findings = sink.sorted();
    findings.sort_by_key(|finding| !finding.is_error());
    for (position, finding) in findings.iter().enumerate() {
        let severity = if finding.is_error() { "Error" } else { "Warning" };
        let text: Vec<_> =
            [Some(&*finding.message), finding.help.as_deref()].into_iter().flatten().collect();
        let section = format!(
            "\n### {severity}: `{}`\n\n{}",
            finding.code.as_str(),
            block(&text.join("\n\n"))
        );
        if comment.len() + section.len() > ROOM {
            let rest = findings.len() - position;
            return comment
                + &format!("\nAnd {rest} more, which `audit` lists without `--markdown`.\n");
        }
        comment += &section;
    }
    comment
}
