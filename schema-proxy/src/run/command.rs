//! The engine's command line, as far as `run` must understand it.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::more_arguments;
use crate::messages::{Failure, refused};

/// The engine reads more arguments from this variable, and from the same with `_COMMAND` after it.
pub(super) const MORE_ARGUMENTS: &str = "TF_CLI_ARGS";
/// Commands that ask a provider nothing that a rule is about. `init` installs no provider that is
/// reattached.
const PLAIN_VERBS: &[&str] = &[
    "fmt",
    "force-unlock",
    "get",
    "init",
    "login",
    "logout",
    "metadata",
    "output",
    "taint",
    "untaint",
    "version",
    "workspace",
];
/// Those whose value may be the next argument.
const FLAGS_WITH_VALUES: &[&str] = &[
    "backup",
    "deprecation",
    "exclude",
    "exclude-file",
    "generate-config-out",
    "invoke",
    "json-into",
    "lock-timeout",
    "out",
    "parallelism",
    "replace",
    "state",
    "state-out",
    "target",
    "target-file",
    "var",
    "var-file",
];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Dialect {
    OpenTofu,
    Terraform,
}

pub(super) struct EngineCommand {
    pub(super) program: OsString,
    pub(super) dialect: Dialect,
    /// As they were typed.
    pub(super) arguments: Vec<OsString>,
    /// The options before the verb.
    pub(super) globals: Vec<OsString>,
    /// Where the engine works, after `-chdir`.
    pub(super) folder: PathBuf,
    pub(super) verb: String,
    /// With those from the environment.
    pub(super) flags: Vec<Flag>,
    pub(super) operands: Vec<OsString>,
    /// The flags no longer say what the arguments do.
    pub(super) is_edited: bool,
}

pub(super) struct Flag {
    pub(super) name: String,
    /// One, or with its value two.
    pub(super) words: Vec<OsString>,
}

impl Flag {
    pub(super) fn is_one_of(&self, names: &[&str]) -> bool {
        names.contains(&&*self.name)
    }

    pub(super) fn is_variable(&self) -> bool {
        self.is_one_of(&["var", "var-file"])
    }

    pub(super) fn value(&self) -> Option<&OsStr> {
        split_flag(&self.words[0])?.1.or(self.words.get(1).map(OsString::as_os_str))
    }
}

/// A flag's name, and what follows its `=`.
fn split_flag(word: &OsStr) -> Option<(String, Option<&OsStr>)> {
    let rest = word
        .as_bytes()
        .strip_prefix(b"--")
        .or(word.as_bytes().strip_prefix(b"-"))
        .filter(|rest| !rest.is_empty())?;
    let mut parts = rest.splitn(2, |byte| *byte == b'=');
    Some((String::from_utf8_lossy(parts.next()?).into_owned(), parts.next().map(OsStr::from_bytes)))
}

impl EngineCommand {
    pub(super) fn parse(program: &OsStr, arguments: &[OsString]) -> Result<EngineCommand, Failure> {
        let name = Path::new(program).file_name().unwrap_or_default().to_string_lossy();
        let dialect = match &*name {
            name if name.starts_with("tofu") || name.starts_with("opentofu") => Dialect::OpenTofu,
            name if name.starts_with("terraform") => Dialect::Terraform,
            name => {
                return Err(refused(format!(
                    "`run` starts `tofu`, `terraform` or `pulumi`, and `{name}` is none of them. For a program that starts Pulumi itself, add `--engine pulumi`"
                )));
            }
        };
        let (globals, rest) = arguments
            .split_at(arguments.iter().take_while(|word| split_flag(word).is_some()).count());
        let chdir =
            globals.iter().filter_map(|word| split_flag(word)).rfind(|(name, _)| name == "chdir");
        let folder = chdir.and_then(|(_, folder)| folder).map_or(".".into(), PathBuf::from);
        let verb = rest.first().map(|verb| verb.to_string_lossy().into_owned()).unwrap_or_default();

        let mut words = Vec::new();
        for variable in
            [format!("{MORE_ARGUMENTS}_{}", verb.replace('-', "_")), MORE_ARGUMENTS.to_owned()]
        {
            let more = more_arguments::split(&std::env::var(&variable).unwrap_or_default());
            let more = more.ok_or(refused(format!(
                "{variable} has a quote, a bracket or a backslash that does not end"
            )))?;
            words.extend(more.into_iter().map(OsString::from));
        }
        words.extend(rest.iter().skip(1).cloned());
        let (flags, operands) = split_words(words);
        let program = program.to_owned();
        let arguments = arguments.to_vec();
        let globals = globals.to_vec();
        Ok(EngineCommand {
            program,
            dialect,
            arguments,
            globals,
            folder,
            verb,
            flags,
            operands,
            is_edited: false,
        })
    }

    pub(super) fn needs_no_rules(&self) -> bool {
        let asks_for_help = self
            .arguments
            .iter()
            .filter_map(|word| split_flag(word))
            .any(|(name, _)| ["h", "help", "v", "version"].contains(&&*name));
        let first_operand = self.operands.first().and_then(|word| word.to_str());
        let installs = self.verb == "providers" && first_operand != Some("schema");
        asks_for_help || installs || self.verb.is_empty() || PLAIN_VERBS.contains(&&*self.verb)
    }

    /// Whether it makes a plan or carries one out, which a backend may do elsewhere.
    pub(super) fn is_operation(&self) -> bool {
        ["apply", "destroy", "import", "plan", "refresh"].contains(&&*self.verb)
    }

    /// Whether it may delete one object and keep another. A form that the engine would refuse is
    /// left to the engine.
    pub(super) fn is_judged(&self) -> bool {
        let may_hit = !self.is_on("refresh-only") && (!self.destroys() || self.is_targeted());
        let can_ask = self.is_on("auto-approve") || !self.is_on("json");
        let has_file = self.flags.iter().any(|flag| flag.name == "out");
        match (self.verb.as_str(), self.operands.len()) {
            ("plan", 0) => may_hit,
            ("apply" | "destroy", 0) => may_hit && can_ask && !has_file,
            ("apply", 1) => true,
            _ => false,
        }
    }

    pub(super) fn destroys(&self) -> bool {
        self.verb == "destroy" || self.is_on("destroy")
    }

    pub(super) fn is_targeted(&self) -> bool {
        let limits = ["exclude", "exclude-file", "target", "target-file"];
        self.flags.iter().any(|flag| flag.is_one_of(&limits))
    }

    /// The last one counts.
    pub(super) fn is_on(&self, name: &str) -> bool {
        let last = self
            .flags
            .iter()
            .rfind(|flag| flag.name == name)
            .and_then(|flag| split_flag(&flag.words[0]));
        last.is_some_and(|(_, value)| {
            value.is_none_or(|value| {
                ["1", "t", "true"].iter().any(|yes| value.eq_ignore_ascii_case(yes))
            })
        })
    }

    pub(super) fn words_of(&self, is_wanted: impl Fn(&Flag) -> bool) -> Vec<OsString> {
        self.flags
            .iter()
            .filter(|flag| is_wanted(flag))
            .flat_map(|flag| flag.words.clone())
            .collect()
    }

    /// The ways to give `variables` to `show` or `providers`, in the order in which to try them.
    ///
    /// An engine may need them to find a module, or to open its state or a plan. Terraform before
    /// 1.15 refuses them.
    pub(super) fn ways_to_give(&self, variables: Vec<OsString>) -> Vec<Vec<OsString>> {
        let may_refuse = self.dialect == Dialect::Terraform && !variables.is_empty();
        if may_refuse { vec![variables, Vec::new()] } else { vec![variables] }
    }
}

/// As Go does it: the flags end at the first word that is none.
fn split_words(words: Vec<OsString>) -> (Vec<Flag>, Vec<OsString>) {
    let mut flags = Vec::new();
    let mut words = words.into_iter().peekable();
    while let Some((name, has_value)) =
        words.peek().and_then(|word| split_flag(word)).map(|(name, value)| (name, value.is_some()))
    {
        let length = if !has_value && FLAGS_WITH_VALUES.contains(&&*name) { 2 } else { 1 };
        flags.push(Flag { name, words: words.by_ref().take(length).collect() });
    }
    words.next_if(|word| word == "--");
    let mut operands = Vec::from_iter(words.next());
    // The engine picks some flags, such as `-no-color`, from anywhere.
    for word in words {
        match split_flag(&word) {
            Some((name, _)) => flags.push(Flag { name, words: vec![word] }),
            None => operands.push(word),
        }
    }
    (flags, operands)
}
