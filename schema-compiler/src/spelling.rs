//! Rules and values as an overlay spells them, for `explain`, `review` and `suggest`.

use std::collections::HashSet;
use std::fmt::Write;

use schema_runtime::internal::field_names;
use schema_runtime::table::{Condition, Constraint, DefaultValue, Field, Guard, Kind, Naming, Step, Upgrade};
use schema_runtime::{Resource, Value};

use crate::overlay::option_key;

pub(crate) const HIDDEN: &str = "\"[secret]\"";

/// A TOML string on one line.
pub(crate) fn string(text: &str) -> String {
    let mut quoted = String::from('"');
    for character in text.chars() {
        match character {
            '"' | '\\' => quoted.extend(['\\', character]),
            _ if character.is_control() => _ = write!(quoted, "\\u{:04X}", u32::from(character)),
            _ => quoted.push(character),
        }
    }
    quoted + "\""
}

pub(crate) fn key(name: &str) -> String {
    let is_bare = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '-');
    if is_bare { name.to_owned() } else { string(name) }
}

pub(crate) fn array(items: impl IntoIterator<Item = String>) -> String {
    format!("[{}]", items.into_iter().collect::<Vec<_>>().join(", "))
}

pub(crate) fn strings(items: &[&str]) -> String {
    array(items.iter().map(|item| string(item)))
}

pub(crate) fn table<'k>(entries: impl IntoIterator<Item = (&'k str, String)>) -> String {
    let entries: Vec<_> = entries.into_iter().map(|(name, value)| format!("{} = {value}", key(name))).collect();
    if entries.is_empty() { "{}".into() } else { format!("{{ {} }}", entries.join(", ")) }
}

pub(crate) fn value(given: &Value) -> String {
    match given {
        Value::String(text) => string(text),
        Value::List(items) => array(items.iter().map(value)),
        Value::Map(members) => table(
            members.iter().filter(|(_, member)| !member.is_null()).map(|(name, member)| (name.as_str(), value(member))),
        ),
        other => other.to_string(),
    }
}

pub(crate) fn json(text: &str) -> String {
    value(&Value::from_json(text).unwrap_or_default())
}

pub(crate) fn json_by_key(pairs: &[(&str, &str)]) -> String {
    table(pairs.iter().map(|(name, text)| (*name, json(text))))
}

pub(crate) fn hook(path: &str) -> String {
    table([("rust", string(path))])
}

pub(crate) fn kinds(kinds: &[Kind<'_>]) -> String {
    let each = kinds.iter().map(|kind| match kind {
        Kind::Keys(keys) => table([("keys", strings(keys))]),
        Kind::Aliases(pairs) => {
            table([("aliases", table(pairs.iter().map(|(alias, target)| (*alias, string(target)))))])
        }
        Kind::Ignore(pattern) => table([("ignore", string(pattern))]),
        Kind::Rust(function) => hook(function.path()),
        word => string(word.name()),
    });
    match each.collect::<Vec<_>>() {
        none if none.is_empty() => "false".into(),
        mut one if one.len() == 1 => one.remove(0),
        several => array(several),
    }
}

pub(crate) fn condition(condition: &Condition<'_>) -> String {
    match condition {
        Condition::Rust(function) => hook(function.path()),
        word => table([("when", string(&format!("{word:?}").to_lowercase()))]),
    }
}

/// Whether a value at `path` lies in a secret or can hold one, in this release or another.
pub(crate) fn is_secret<'a>(table: &Resource<'a>, field: &'a Field<'a>, path: &str) -> bool {
    let is_marked = |field: &Field<'_>| field.is_sensitive() || field.is_write_only();
    let (mut pending, mut seen) = (vec![field], HashSet::new());
    while let Some(field) = pending.pop() {
        if is_marked(field) {
            return true;
        }
        let blocks = table.blocks_in(field.ty()).into_iter().filter(|block| seen.insert(std::ptr::from_ref(*block)));
        pending.extend(blocks.flat_map(|block| block.fields()));
    }
    let names = |path: &'_ str| field_names(path).map(str::to_owned).collect::<Vec<_>>();
    let overlaps = |other: &&str| names(other).into_iter().zip(names(path)).all(|(a, b)| a == b);
    path.match_indices('.').filter_map(|(end, _)| table.field(&path[..end])).any(is_marked)
        || table.other_secrets().iter().any(overlaps)
}

pub(crate) fn default(default: DefaultValue<'_>) -> String {
    match default {
        DefaultValue::Rust(function) => hook(function.path()),
        DefaultValue::Json(text) => json(text),
        _ => HIDDEN.into(),
    }
}

pub(crate) fn naming(options: &[Naming<'_>]) -> String {
    let each = options.iter().map(|option| {
        let value = match *option {
            Naming::Prefix(text) | Naming::Suffix(text) | Naming::Separator(text) => string(text),
            Naming::RandomCharset(text) | Naming::Charset(text) | Naming::Pattern(text) => string(text),
            Naming::RandomLength(count) | Naming::MinLength(count) | Naming::MaxLength(count) => count.to_string(),
            Naming::SuffixWhen(pairs) => json_by_key(pairs),
            Naming::ReservedPrefixes(texts) => strings(texts),
            word => string(&format!("{word:?}").to_lowercase()),
        };
        (option_key(option).1, value)
    });
    if options.is_empty() { "true".into() } else { table(each) }
}

/// The key, the value, and the paths.
pub(crate) fn constraint<'a>(constraint: &Constraint<'a>) -> (&'static str, String, Vec<&'a str>) {
    match *constraint {
        Constraint::Conflict(a, b) => ("conflicts_with", table([(a, strings(&[b]))]), vec![a, b]),
        Constraint::Requires(a, b) => ("required_with", table([(a, strings(&[b]))]), vec![a, b]),
        Constraint::ExactlyOneOf(group) => ("exactly_one_of", array([strings(group)]), group.to_vec()),
        Constraint::AtLeastOneOf(group) => ("at_least_one_of", array([strings(group)]), group.to_vec()),
        other => ("constraint", format!("{other:?}"), Vec::new()),
    }
}

pub(crate) fn guard(guard: Guard<'_>) -> String {
    match guard {
        Guard::SchemaVersionAtMost(version) => table([("schema_version_at_most", version.to_string())]),
        Guard::Missing(path) => table([("missing", string(path))]),
        Guard::Present(path) => table([("present", string(path))]),
        Guard::Matches(path, pattern) => table([("matches", string(path)), ("pattern", string(pattern))]),
        _ => "always".into(),
    }
}

/// The key and the path. Values are left out, since a step may fill in a secret.
pub(crate) fn step<'a>(step: &Step<'a>) -> (&'static str, &'a str) {
    match *step {
        Step::Rename(path, _) => ("rename", path),
        Step::Drop(path) => ("drop", path),
        Step::Fill(path, _) => ("fill", path),
        Step::EmptyToNull(path) => ("empty_to_null", path),
        Step::Convert(path, _) => ("convert", path),
        Step::MapValues(path, _) => ("map_values", path),
        Step::RecaseLike(path, _) | Step::RecaseValues(path, _) => ("recase", path),
        Step::RegexReplace(path, ..) => ("regex_replace", path),
        Step::Template(path, _) => ("template", path),
        Step::Hashed(path, _) | Step::HashedTrimmed(path, _) => ("hashed", path),
        Step::Rust(function) => ("rust", function.path()),
        _ => ("step", ""),
    }
}

pub(crate) fn steps(steps: &[Step<'_>]) -> String {
    let each = steps.iter().map(|each| match (each, step(each)) {
        (Step::Rename(_, to), (key, path)) => format!("{key} {path} to {to}"),
        (_, (key, path)) => format!("{key} {path}"),
    });
    each.collect::<Vec<_>>().join(", ")
}

pub(crate) fn upgrade(upgrade: &Upgrade<'_>) -> String {
    let when = if upgrade.guard() == Guard::Always { "" } else { "when " };
    format!("{when}{}: {}", guard(upgrade.guard()), steps(upgrade.steps()))
}
