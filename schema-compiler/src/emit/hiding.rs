//! Generated source as it may be printed. A table must hold a secret field's default, and a log
//! must not.

use std::collections::HashSet;

use schema_runtime::pattern::compile_regex;
use schema_runtime::value::HIDDEN;

/// A raw or plain string literal, as [`text`](super::tokens::text) writes them.
const LITERAL: &str = r##"r#".*?"#|r"[^"]*"|"(?:[^"\\]|\\.)*""##;

pub(crate) fn has_secret_fields(source: &str) -> bool {
    [".sensitive()", ".write_only()", ".also_secret(", "$secret"]
        .iter()
        .any(|mark| source.contains(mark))
}

/// The names of the resource and its fields in one file.
pub(crate) fn field_names(source: &str) -> impl Iterator<Item = &str> {
    let starts = [
        "required(\"",
        "optional(\"",
        "computed(\"",
        "output(\"",
        "pub static RESOURCE: Resource = Resource::new(\"",
    ];
    source.lines().filter_map(move |line| {
        let rest = starts.iter().find_map(|start| line.trim_start().strip_prefix(start))?;
        rest.split('"').next()
    })
}

/// `line` with each string hidden that is no path of `names`.
pub(crate) fn without_values(line: &str, names: &HashSet<&str>) -> String {
    thread_local!(static LITERALS: regex::Regex = compile_regex(LITERAL).expect("the pattern is a constant"));
    let hide = |found: &regex::Captures<'_>| {
        let is_path =
            found[0].trim_matches('"').split('.').all(|name| name == "*" || names.contains(name));
        if is_path { found[0].to_owned() } else { HIDDEN.to_owned() }
    };
    LITERALS.with(|literals| literals.replace_all(line, hide).into_owned())
}
