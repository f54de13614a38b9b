//! Rules and values as an overlay spells them, for `explain`, `review` and `suggest`.

use std::fmt::Write;

use schema_runtime::internal::{HIDDEN, is_secret_path};
use schema_runtime::table::{Condition, Constraint, DefaultValue, Digest, Guard, Kind, Naming, Step, Upgrade};
use schema_runtime::{Resource, Value};

use crate::diagnostic::is_invisible;
use crate::overlay::option_key;

/// Spells the rules of one resource. What a rule says of a secret field's value is secret too.
#[derive(Clone, Copy)]
pub(crate) struct Speller<'s> {
    /// A path is secret if it is in either. They differ in a review.
    tables: [&'s Resource<'s>; 2],
}

impl<'s> Speller<'s> {
    pub(crate) fn of(table: &'s Resource<'s>) -> Self {
        Speller { tables: [table, table] }
    }

    pub(crate) fn of_both(old: &'s Resource<'s>, new: &'s Resource<'s>) -> Self {
        Speller { tables: [old, new] }
    }

    /// `spelled`, unless it is a value of the field at `path` and that is secret.
    pub(crate) fn literal(&self, path: &str, spelled: String) -> String {
        if self.tables.iter().any(|table| self.holds_secret(table, path)) { HIDDEN.into() } else { spelled }
    }

    /// A step may work on a value under the name that it had before it was moved to a secret field.
    fn holds_secret(&self, resource: &Resource<'_>, path: &str) -> bool {
        let mut path = path;
        for step in resource.all_upgrades().iter().flat_map(|upgrade| upgrade.steps()) {
            if let Step::Rename(from, to) = step
                && *from == path
                && !is_secret_path(resource, path)
            {
                path = to;
            }
        }
        is_secret_path(resource, path)
    }

    /// Paths, each with JSON.
    pub(crate) fn values_by_path(&self, pairs: &[(&str, &str)]) -> String {
        table(pairs.iter().map(|(path, text)| (*path, self.literal(path, json(text)))))
    }

    pub(crate) fn kinds(&self, path: &str, kinds: &[Kind<'_>]) -> String {
        let each = kinds.iter().map(|kind| match kind {
            Kind::Keys(keys) => table([("keys", strings(keys))]),
            Kind::Aliases(pairs) => {
                let aliases = table(pairs.iter().map(|(alias, target)| (*alias, string(target))));
                table([("aliases", self.literal(path, aliases))])
            }
            Kind::Ignore(pattern) => table([("ignore", self.literal(path, string(pattern)))]),
            Kind::Rust(function) => hook(function.path()),
            word => string(word.name()),
        });
        match each.collect::<Vec<_>>() {
            none if none.is_empty() => "false".into(),
            mut one if one.len() == 1 => one.remove(0),
            several => array(several),
        }
    }

    pub(crate) fn default(&self, path: &str, default: DefaultValue<'_>) -> String {
        match default {
            DefaultValue::Rust(function) => hook(function.path()),
            DefaultValue::Json(text) => self.literal(path, json(text)),
            _ => HIDDEN.into(),
        }
    }

    pub(crate) fn naming(&self, path: &str, options: &[Naming<'_>]) -> String {
        let each = options.iter().map(|option| {
            let value = match *option {
                Naming::Prefix(text) | Naming::Suffix(text) | Naming::Pattern(text) => self.literal(path, string(text)),
                Naming::RandomCharset(text) | Naming::Charset(text) | Naming::Separator(text) => string(text),
                Naming::RandomLength(count) | Naming::MinLength(count) | Naming::MaxLength(count) => count.to_string(),
                Naming::SuffixWhen(pairs) => self.values_by_path(pairs),
                Naming::ReservedPrefixes(texts) => strings(texts),
                word => string(&format!("{word:?}").to_lowercase()),
            };
            (option_key(option).1, value)
        });
        if options.is_empty() { "true".into() } else { table(each) }
    }

    fn guard(&self, guard: Guard<'_>) -> String {
        match guard {
            Guard::SchemaVersionAtMost(version) => table([("schema_version_at_most", version.to_string())]),
            Guard::Missing(path) => table([("missing", string(path))]),
            Guard::Present(path) => table([("present", string(path))]),
            Guard::Matches(path, pattern) => {
                table([("matches", string(path)), ("pattern", self.literal(path, string(pattern)))])
            }
            _ => "always".into(),
        }
    }

    fn step(&self, own: &Step<'_>) -> String {
        let (key, path) = step(own);
        let literal = |spelled: String| self.literal(path, spelled);
        let digest = |digest| if digest == Digest::Sha1 { "sha1" } else { "sha256" };
        let rest = match *own {
            Step::Rename(_, to) => format!(" to {to}"),
            Step::Fill(_, value) => format!(" with {}", literal(json(value))),
            Step::Convert(_, ty) => format!(" to {ty}"),
            Step::MapValues(_, pairs) => {
                format!(" by {}", literal(table(pairs.iter().map(|(old, new)| (*old, json(new))))))
            }
            Step::RecaseLike(_, like) => format!(" like {}", literal(string(like))),
            Step::RecaseValues(_, values) => format!(" like {}", literal(strings(values))),
            Step::RegexReplace(_, pattern, with) => {
                format!(" {} with {}", literal(string(pattern)), literal(string(with)))
            }
            Step::Template(_, template) => format!(" as {}", literal(string(template))),
            Step::Hashed(_, own) => format!(" by {}", digest(own)),
            Step::HashedTrimmed(_, own) => format!(" by {}, trimmed", digest(own)),
            _ => String::new(),
        };
        format!("{key} {path}{rest}")
    }

    pub(crate) fn upgrade(&self, upgrade: &Upgrade<'_>) -> String {
        let when = if upgrade.guard() == Guard::Always { "" } else { "when " };
        let steps: Vec<_> = upgrade.steps().iter().map(|step| self.step(step)).collect();
        format!("{when}{}: {}", self.guard(upgrade.guard()), steps.join(", "))
    }
}

/// A TOML string on one line.
pub(crate) fn string(text: &str) -> String {
    let mut quoted = String::from('"');
    for character in text.chars() {
        match character {
            '"' | '\\' => quoted.extend(['\\', character]),
            _ if is_invisible(character) => _ = write!(quoted, "\\u{:04X}", u32::from(character)),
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

pub(crate) fn hook(path: &str) -> String {
    table([("rust", string(path))])
}

pub(crate) fn condition(condition: &Condition<'_>) -> String {
    match condition {
        Condition::Rust(function) => hook(function.path()),
        word => table([("when", string(&format!("{word:?}").to_lowercase()))]),
    }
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

/// The key and the path.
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
