//! Pulumi's command line, as far as `run` must understand it.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

/// Commands that ask a provider nothing that a rule is about. Some change the home, and so must have the real one.
const PLAIN_VERBS: &[&str] = &[
    "about",
    "cancel",
    "config",
    "console",
    "env",
    "gen-completion",
    "help",
    "install",
    "login",
    "logout",
    "logs",
    "new",
    "org",
    "plugin",
    "policy",
    "stack",
    "state",
    "version",
    "whoami",
];
/// Those that work on a stack's resources.
const OPERATIONS: &[&str] = &["destroy", "dn", "down", "import", "pre", "preview", "refresh", "up", "update", "watch"];
/// Those that may come before the verb, and whose value may be the next argument.
const FLAGS_WITH_VALUES: &[&str] = &[
    "--color",
    "--cwd",
    "--memprofilerate",
    "--message",
    "--otel-traces",
    "--profiling",
    "--stack",
    "--tracing",
    "--verbose",
    "-C",
    "-m",
    "-s",
    "-v",
];

pub(super) struct PulumiCommand {
    pub(super) program: OsString,
    /// Where the engine works, after `--cwd`.
    pub(super) folder: PathBuf,
    pub(super) stack: Option<OsString>,
    verb: String,
}

pub(crate) fn is_pulumi(program: &OsStr) -> bool {
    Path::new(program).file_name().is_some_and(|name| name == "pulumi")
}

impl PulumiCommand {
    pub(super) fn parse(program: &OsStr, arguments: &[OsString]) -> PulumiCommand {
        let mut command =
            PulumiCommand { program: program.to_owned(), folder: ".".into(), stack: None, verb: String::new() };
        let mut words = arguments.iter().map(|word| word.as_bytes());
        while let Some(word) = words.next().filter(|word| *word != b"--") {
            let Some((flag, rest)) = FLAGS_WITH_VALUES.iter().find_map(|flag| Some((*flag, rest_after(flag, word)?)))
            else {
                if command.verb.is_empty() && !word.starts_with(b"-") {
                    command.verb = String::from_utf8_lossy(word).into_owned();
                }
                continue;
            };
            let value = if rest.is_empty() { words.next() } else { Some(rest.strip_prefix(b"=").unwrap_or(rest)) };
            match (flag, value.map(OsStr::from_bytes)) {
                ("--cwd" | "-C", Some(folder)) => command.folder = folder.into(),
                ("--stack" | "-s", stack) => command.stack = stack.map(OsStr::to_owned),
                _ => {}
            }
        }
        command
    }

    pub(super) fn needs_no_rules(&self) -> bool {
        self.verb.is_empty() || PLAIN_VERBS.contains(&&*self.verb)
    }

    pub(super) fn is_operation(&self) -> bool {
        OPERATIONS.contains(&&*self.verb)
    }
}

/// What follows the flag in its own word. `None` if `word` is not that flag.
fn rest_after<'w>(flag: &str, word: &'w [u8]) -> Option<&'w [u8]> {
    word.strip_prefix(flag.as_bytes())
        .filter(|rest| rest.is_empty() || rest.starts_with(b"=") || !flag.starts_with("--"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_never_taken_for_the_verb() {
        for (line, verb, folder, stack) in [
            ("up --yes", "up", ".", None),
            ("-C stack up -s dev", "up", "stack", Some("dev")),
            ("--cwd=infra -v 3 --non-interactive preview --stack=a", "preview", "infra", Some("a")),
            ("-s config destroy -Cinfra --secrets-provider x", "destroy", "infra", Some("config")),
            ("--version", "", ".", None),
        ] {
            let arguments: Vec<_> = line.split(' ').map(OsString::from).collect();
            let command = PulumiCommand::parse("pulumi".as_ref(), &arguments);
            assert_eq!(
                (&*command.verb, command.folder, command.stack),
                (verb, folder.into(), stack.map(OsString::from)),
                "{line}"
            );
        }
    }
}
