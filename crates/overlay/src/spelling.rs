//! Rules and values as an overlay spells them, for `explain`, `review` and `suggest`.

use bumpalo::Bump;
use schema_runtime::secrecy::is_secret_path;
use schema_runtime::table::Step;
use schema_runtime::value::HIDDEN;
use schema_runtime::{Resource, Value};
use toml_writer::{ToTomlKey, ToTomlValue, TomlKeyBuilder, TomlStringBuilder};

use crate::diagnostic::is_invisible;

/// A rule's value, put into words only when it is shown: then it is known whether the field at a
/// path is secret.
pub type Spelling<'a> = &'a dyn Fn(Speller<'_>, &str) -> String;

pub(crate) const TRUE: Spelling<'static> = &|_, _| "true".into();
pub(crate) const FALSE: Spelling<'static> = &|_, _| "false".into();

/// A spelling that is worked out when it is asked for. `spell` is `Copy`, since the arena drops
/// nothing.
pub(crate) fn later<'a>(
    arena: &'a Bump,
    spell: impl Fn(Speller<'_>, &str) -> String + Copy + 'a,
) -> Spelling<'a> {
    arena.alloc(spell)
}

/// A spelling with no secret in it.
pub(crate) fn fixed<'a>(arena: &'a Bump, spelled: &str) -> Spelling<'a> {
    let spelled = &*arena.alloc_str(spelled);
    later(arena, move |_, _| spelled.to_owned())
}

/// Spells the rules of one resource. What a rule says of a secret field's value is secret too.
#[derive(Clone, Copy)]
pub struct Speller<'s> {
    /// A path is secret if it is in either. They differ in a review.
    tables: [&'s Resource<'s>; 2],
}

impl<'s> Speller<'s> {
    pub fn of(table: &'s Resource<'s>) -> Self {
        Speller { tables: [table, table] }
    }

    pub fn of_both(old: &'s Resource<'s>, new: &'s Resource<'s>) -> Self {
        Speller { tables: [old, new] }
    }

    /// `spelled`, unless it is a value of the field at `path` and that is secret.
    pub fn literal(&self, path: &str, spelled: String) -> String {
        if self.tables.iter().any(|table| self.holds_secret(table, path)) {
            HIDDEN.into()
        } else {
            spelled
        }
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
    pub fn values_by_path(&self, pairs: &[(&str, &str)]) -> String {
        table(pairs.iter().map(|(path, text)| (*path, self.literal(path, json(text)))))
    }
}

/// A TOML string on one line, with nothing invisible in it.
pub fn string(text: &str) -> String {
    let mut visible = String::new();
    for character in TomlStringBuilder::new(text).as_basic().to_toml_value().chars() {
        if is_invisible(character) {
            visible += &format!("\\u{:04X}", u32::from(character));
        } else {
            visible.push(character);
        }
    }
    visible
}

pub fn key(name: &str) -> String {
    TomlKeyBuilder::new(name).as_unquoted().map_or_else(|| string(name), |bare| bare.to_toml_key())
}

pub fn array(items: impl IntoIterator<Item = String>) -> String {
    format!("[{}]", items.into_iter().collect::<Vec<_>>().join(", "))
}

pub fn strings(items: &[&str]) -> String {
    array(items.iter().map(|item| string(item)))
}

pub fn table<'k>(entries: impl IntoIterator<Item = (&'k str, String)>) -> String {
    let entries: Vec<_> =
        entries.into_iter().map(|(name, value)| format!("{} = {value}", key(name))).collect();
    if entries.is_empty() { "{}".into() } else { format!("{{ {} }}", entries.join(", ")) }
}

pub fn value(given: &Value) -> String {
    match given {
        Value::String(text) => string(text),
        Value::List(items) => array(items.iter().map(value)),
        Value::Map(members) => table(
            members
                .iter()
                .filter(|(_, member)| !member.is_null())
                .map(|(name, member)| (name.as_str(), value(member))),
        ),
        other => other.to_string(),
    }
}

pub fn json(text: &str) -> String {
    value(&Value::from_json(text).unwrap_or_default())
}

pub fn hook(path: &str) -> String {
    table([("rust", string(path))])
}
