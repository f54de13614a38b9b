//! `[place]`: what a provider's settings and IDs say of the place that a configuration reaches.

use bumpalo::Bump;
use schema_engine::pulumi::bridge::snake_case;
use schema_runtime::Resource;
use schema_runtime::pattern::compile_regex;
use schema_runtime::table::Place;

use crate::diagnostic::{Code, Diagnostic};
use crate::glob::Glob;
use crate::syntax::node::Node;
use crate::syntax::reader::Reader;

const KEY: &str = "place";
pub(super) const KEYS: &[&str] = &["account", "endpoints", "logins", "unrelated"];
pub(super) const ACCOUNT_KEYS: &[&str] = &["fields", "pattern"];
/// In overlay format 1, a scope's setting with one of these words in its name is a login, unless
/// `[place]` speaks.
const LOGIN_WORDS: [&str; 2] = ["profile", "role"];

/// Reads the `[place]` of a provider's own file. Its lists add to those of the layers `below`.
pub(super) fn read<'a>(
    reader: &mut Reader<'_, 'a>,
    root: &Node<'_>,
    below: Option<Place<'a>>,
) -> Option<Place<'a>> {
    let Some(table) = root.get(KEY) else { return below };
    if !table.only(KEYS, reader.sink) {
        return below;
    }
    let mut place = below.unwrap_or_default();
    let mut listed: Vec<&str> = Vec::new();
    for (key, list) in [
        ("endpoints", &mut place.endpoints),
        ("logins", &mut place.logins),
        ("unrelated", &mut place.unrelated),
    ] {
        let read_name =
            |reader: &mut Reader<'_, 'a>, item: &Node<'_>| read_setting(reader, item, key, &listed);
        let names = reader
            .optional(&table, key, |reader, node| reader.items(node, read_name))
            .unwrap_or_default();
        *list = sorted(reader.arena, [list, &names[..]].concat());
        listed.extend(names);
    }
    if let Some((fields, pattern)) = reader.optional(&table, "account", read_account) {
        place = place.account_fields(fields).account_pattern(pattern);
    }
    Some(place)
}

fn read_setting<'a>(
    reader: &mut Reader<'_, 'a>,
    item: &Node<'_>,
    key: &str,
    listed: &[&str],
) -> Result<&'a str, Diagnostic> {
    let name = reader.text(item)?;
    if listed.contains(&name) {
        let message = format!("`{name}` is in two lists of `[place]`");
        return Err(Diagnostic::error(Code::AmbiguousRule, message).at(&item.value_span()));
    }
    let outer = Glob::new(name.split('.').next().unwrap_or(name));
    let has_match = reader
        .release
        .is_some_and(|release| release.settings.iter().any(|known| outer.matches(known)));
    if !has_match {
        reader.check_setting(key, &item.locate(name));
    }
    Ok(name)
}

fn read_account<'a>(
    reader: &mut Reader<'_, 'a>,
    table: &Node<'_>,
) -> Result<(&'a [&'a str], &'a str), Diagnostic> {
    table.only(ACCOUNT_KEYS, reader.sink);
    let node = table.require("pattern")?;
    let pattern = reader.regex(&node)?;
    if compile_regex(pattern).is_ok_and(|regex| regex.captures_len() == 1) {
        return Err(node
            .invalid("the pattern needs a group, which finds the account")
            .help("put that part in `(…)`"));
    }
    let fields = reader.items(&table.require("fields")?, |reader, item| reader.text(item))?;
    Ok((reader.arena.alloc_slice_copy(&fields), pattern))
}

/// The provider's place, from what is `written` and the provider's own `scope`.
pub(super) fn resolve<'a>(
    arena: &'a Bump,
    written: Option<Place<'a>>,
    scope: Vec<&'a str>,
    tables: &[&Resource<'a>],
) -> Place<'a> {
    let place = written.unwrap_or_else(|| {
        let mut logins = scope.clone();
        logins.extend(tables.iter().flat_map(|table| table.scope_settings()));
        logins.retain(|setting| has_login_word(setting));
        Place::new().logins(sorted(arena, logins))
    });
    place.scope(sorted(arena, scope))
}

fn has_login_word(setting: &str) -> bool {
    let outer = snake_case(setting.split('.').next().unwrap_or(setting));
    outer.split('_').any(|word| LOGIN_WORDS.contains(&word))
}

fn sorted<'a>(arena: &'a Bump, mut names: Vec<&'a str>) -> &'a [&'a str] {
    names.sort_unstable();
    names.dedup();
    arena.alloc_slice_copy(&names)
}
