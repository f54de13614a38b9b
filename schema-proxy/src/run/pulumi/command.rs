//! Pulumi's command line, as far as `run` must understand it.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

/// Commands that ask a provider nothing that a rule is about. Some change the home, and so must
/// have the real one.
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
const OPERATIONS: &[&str] =
    &["destroy", "dn", "down", "import", "pre", "preview", "refresh", "up", "update", "watch"];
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
    /// What the last `--remote` says.
    remote: Option<bool>,
    /// Whether it is `deployment run`.
    starts_deployment: bool,
}

pub(crate) fn is_pulumi(program: &OsStr) -> bool {
    Path::new(program).file_name().is_some_and(|name| name == "pulumi")
}

impl PulumiCommand {
    pub(super) fn parse(program: &OsStr, arguments: &[OsString]) -> PulumiCommand {
        let mut command = PulumiCommand {
            program: program.to_owned(),
            folder: ".".into(),
            stack: None,
            verb: String::new(),
            remote: None,
            starts_deployment: false,
        };
        let mut words = arguments.iter().map(|word| word.as_bytes());
        while let Some(word) = words.next().filter(|word| *word != b"--") {
            let Some((flag, rest)) =
                FLAGS_WITH_VALUES.iter().find_map(|flag| Some((*flag, rest_after(flag, word)?)))
            else {
                if let Some(rest) = rest_after("--remote", word) {
                    command.remote = Some(rest.strip_prefix(b"=").is_none_or(is_true));
                }
                command.starts_deployment |= command.verb == "deployment" && word == b"run";
                if command.verb.is_empty() && !word.starts_with(b"-") {
                    command.verb = String::from_utf8_lossy(word).into_owned();
                }
                continue;
            };
            let value = if rest.is_empty() {
                words.next()
            } else {
                Some(rest.strip_prefix(b"=").unwrap_or(rest))
            };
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

    /// Whether the work is done on another machine, by Pulumi's Deployments.
    pub(super) fn is_remote(&self) -> bool {
        let by_variable = || {
            std::env::var_os("PULUMI_OPTION_REMOTE").is_some_and(|value| is_true(value.as_bytes()))
        };
        self.is_operation() && self.remote.unwrap_or_else(by_variable) || self.starts_deployment
    }

    pub(super) fn is_operation(&self) -> bool {
        OPERATIONS.contains(&&*self.verb)
    }
}

/// Whether Go reads `value` as true.
fn is_true(value: &[u8]) -> bool {
    ["1", "t", "true"].iter().any(|yes| value.eq_ignore_ascii_case(yes.as_bytes()))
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
    fn remote_work_is_known_by_its_flag_or_its_verb() {
        let is_remote = |line: &str| {
            let arguments: Vec<_> = line.split(' ').map(OsString::from).collect();
            PulumiCommand::parse("pulumi".as_ref(), &arguments).is_remote()
        };
        for line in [
            "up --remote URL",
            "destroy --remote=true",
            "preview --remote=false --remote",
            "deployment run update",
        ] {
            assert!(is_remote(line), "{line}");
        }
        for line in [
            "up",
            "up --remote=false",
            "up -m --remote",
            "up --remote-env a=b",
            "deployment settings pull",
        ] {
            assert!(!is_remote(line), "{line}");
        }
    }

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
