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
/// The flags whose value may be the next argument.
const FLAGS_WITH_VALUES: &[&str] = &[
    "client",
    "coherence-window",
    "color",
    "config",
    "config-file",
    "cwd",
    "event-log",
    "exclude",
    "exec-agent",
    "exec-kind",
    "import-file",
    "memprofilerate",
    "message",
    "otel-traces",
    "output",
    "parallel",
    "plan",
    "policy-pack",
    "policy-pack-config",
    "profiling",
    "replace",
    "save-plan",
    "secrets-provider",
    "stack",
    "target",
    "target-replace",
    "tracing",
    "tracing-header",
    "verbose",
];
const SHORT_FLAGS: &[(u8, &str)] = &[
    (b'C', "cwd"),
    (b'c', "config"),
    (b'f', "skip-preview"),
    (b'h', "help"),
    (b'j', "json"),
    (b'm', "message"),
    (b'p', "parallel"),
    (b's', "stack"),
    (b't', "target"),
    (b'v', "verbose"),
    (b'x', "exclude"),
    (b'y', "yes"),
];

pub(super) struct PulumiCommand {
    pub(super) program: OsString,
    /// As they were typed.
    pub(super) arguments: Vec<OsString>,
    pub(super) flags: Vec<Flag>,
    verb: String,
    operands: Vec<OsString>,
}

/// One flag, in a form that stands by itself.
pub(super) struct Flag {
    /// Its long name, or its letter where that is not known here.
    pub(super) name: String,
    value: Option<OsString>,
}

/// The commands that may delete one object and keep another.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Verb {
    Preview,
    Up,
    /// It is limited to some targets.
    Destroy,
}

pub(crate) fn is_pulumi(program: &OsStr) -> bool {
    Path::new(program).file_name().is_some_and(|name| name == "pulumi")
}

impl Flag {
    pub(super) fn word(&self) -> OsString {
        let dashes = if self.name.len() == 1 { "-" } else { "--" };
        let mut word = OsString::from(format!("{dashes}{}", self.name));
        if let Some(value) = &self.value {
            word.extend([OsStr::new("="), value]);
        }
        word
    }
}

impl PulumiCommand {
    pub(super) fn parse(program: &OsStr, arguments: &[OsString]) -> PulumiCommand {
        let mut flags = Vec::new();
        let mut operands = Vec::new();
        let mut words = arguments.iter().map(|word| word.as_bytes());
        while let Some(word) = words.next() {
            match word {
                b"--" => operands.extend(words.by_ref().map(owned)),
                [b'-', b'-', rest @ ..] => flags.push(long_flag(rest, &mut words)),
                [b'-', letters @ ..] if !letters.is_empty() => {
                    flags.extend(short_flags(letters, &mut words));
                }
                _ => operands.push(owned(word)),
            }
        }
        let verb = if operands.is_empty() { OsString::new() } else { operands.remove(0) };
        PulumiCommand {
            program: program.to_owned(),
            arguments: arguments.to_vec(),
            flags,
            verb: verb.to_string_lossy().into_owned(),
            operands,
        }
    }

    /// The last value that is given for a flag, on the command line or else in the environment. A
    /// flag with none is `true`.
    pub(super) fn value(&self, name: &str) -> Option<OsString> {
        let typed = self.flags.iter().rfind(|flag| flag.name == name);
        let variable = format!("PULUMI_OPTION_{}", name.replace('-', "_").to_uppercase());
        let value = typed.map(|flag| flag.value.clone().unwrap_or("true".into()));
        value.or_else(|| std::env::var_os(variable)).filter(|value| !value.is_empty())
    }

    /// Whether Go reads the flag's value as true.
    pub(super) fn is_on(&self, name: &str) -> bool {
        let is_true =
            |value: OsString| ["1", "t", "true"].iter().any(|yes| value.eq_ignore_ascii_case(yes));
        self.value(name).is_some_and(is_true)
    }

    /// Where the engine works.
    pub(super) fn folder(&self) -> PathBuf {
        self.value("cwd").map_or(".".into(), PathBuf::from)
    }

    pub(super) fn needs_no_rules(&self) -> bool {
        self.verb.is_empty() || PLAIN_VERBS.contains(&&*self.verb)
    }

    /// Whether the work is done on another machine, by Pulumi's Deployments.
    pub(super) fn is_remote(&self) -> bool {
        let starts_deployment =
            self.verb == "deployment" && self.operands.first().is_some_and(|word| word == "run");
        self.is_operation() && self.is_on("remote") || starts_deployment
    }

    pub(super) fn is_operation(&self) -> bool {
        OPERATIONS.contains(&&*self.verb)
    }

    pub(super) fn is_targeted(&self) -> bool {
        let limits = ["exclude", "target", "target-replace"];
        limits.iter().any(|name| self.value(name).is_some()) || self.is_on("exclude-protected")
    }

    /// What it does, if that is to be judged. With an operand it starts from a template, or fails.
    pub(super) fn judged_verb(&self) -> Option<Verb> {
        match self.verb.as_str() {
            _ if !self.operands.is_empty() || self.is_on("help") => None,
            "pre" | "preview" => Some(Verb::Preview),
            "up" | "update" => Some(Verb::Up),
            "destroy" | "dn" | "down" if self.is_targeted() => Some(Verb::Destroy),
            _ => None,
        }
    }
}

fn owned(bytes: &[u8]) -> OsString {
    OsStr::from_bytes(bytes).to_owned()
}

fn long_flag<'w>(word: &[u8], words: &mut impl Iterator<Item = &'w [u8]>) -> Flag {
    let mut parts = word.splitn(2, |byte| *byte == b'=');
    let name = String::from_utf8_lossy(parts.next().unwrap_or_default()).into_owned();
    let mut value = parts.next().map(owned);
    if value.is_none() && FLAGS_WITH_VALUES.contains(&&*name) {
        value = words.next().map(owned);
    }
    Flag { name, value }
}

/// Several may share a word, of which the last may have a value.
fn short_flags<'w>(mut letters: &'w [u8], words: &mut impl Iterator<Item = &'w [u8]>) -> Vec<Flag> {
    let mut flags = Vec::new();
    while let [letter, rest @ ..] = letters {
        let known = SHORT_FLAGS.iter().find(|(own, _)| own == letter);
        let name = known.map_or(char::from(*letter).to_string(), |(_, name)| (*name).to_owned());
        let value = match rest {
            [b'=', value @ ..] => Some(value),
            _ if !FLAGS_WITH_VALUES.contains(&&*name) => None,
            [] => words.next(),
            value => Some(value),
        };
        letters = if value.is_some() { &[] } else { rest };
        flags.push(Flag { name, value: value.map(owned) });
    }
    flags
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
    fn each_flag_is_given_a_word_of_its_own() {
        let line = "up -yfr -s dev -tURN --target a=b -r=false --refresh -m --yes";
        let arguments: Vec<_> = line.split(' ').map(OsString::from).collect();
        let command = PulumiCommand::parse("pulumi".as_ref(), &arguments);
        let words: Vec<_> = command.flags.iter().map(Flag::word).collect();
        assert_eq!(
            words.join(OsStr::new(" ")),
            "--yes --skip-preview -r --stack=dev --target=URN --target=a=b -r=false --refresh --message=--yes"
        );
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
                (&*command.verb, command.folder(), command.value("stack")),
                (verb, folder.into(), stack.map(OsString::from)),
                "{line}"
            );
        }
    }
}
