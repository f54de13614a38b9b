//! Rules worth adding, as TOML that passes `check` in a file of its own.

mod guesses;
mod upgrades;

use std::collections::BTreeMap;
use std::fmt::Write;

use schema_overlay::diagnostic::printable;
use schema_overlay::model::{Attribute, Version};
use schema_overlay::resolved::Resolved;
use schema_overlay::spelling;
use schema_runtime::Resource;
use serde::Serialize;

/// Parts of an identity that the credentials decide, although no setting has their name.
const ACCOUNT_KEYS: &[&str] = &["account", "account_id"];

#[derive(Serialize)]
pub(crate) struct Suggestion<'a> {
    r#type: &'a str,
    path: Option<String>,
    rule: &'static str,
    /// A key and its value, or one step.
    toml: String,
    reason: String,
    /// The schemas alone do not show that it is right.
    guess: bool,
    /// The release that a step starts from.
    #[serde(skip)]
    from: Option<&'a Version>,
}

/// A field whose name can be a path's segment.
fn is_nameable(name: &str) -> bool {
    !name.is_empty() && !name.contains(['*', '.']) && !name.ends_with(']')
}

pub(crate) fn suggestions<'a>(resolved: &Resolved<'a>) -> Vec<Suggestion<'a>> {
    let mut steps = upgrades::from_drift(resolved);
    let mut all = Vec::new();
    for resource in resolved.resources.iter().filter(|resource| !resource.table.name().contains('*')) {
        let table = &resource.table;
        let fields = resolved.folder.blocks.fields(resolved.folder.root_of(table.name()));
        all.extend(identity(resolved, table).filter(|_| resource.fact("identity").is_none()));
        for field in
            fields.iter().filter(|field| is_nameable(&field.name) && field.is_input() && !field.facts.write_only)
        {
            let is_ruled = |key| resource.facts_on(&field.name).iter().any(|fact| fact.key == key);
            all.extend(guesses::autoname(table, field).filter(|_| !is_ruled("autoname")));
            all.extend(guesses::insensitive(table, field).filter(|_| !is_ruled("insensitive")));
        }
        all.extend(upgrades::renames(resolved, table));
        all.extend(steps.remove(table.name()).unwrap_or_default());
    }
    all
}

/// Upstream's identity also lists the account, region and such, which are settings here.
fn identity<'a>(resolved: &Resolved<'a>, table: &Resource<'a>) -> Option<Suggestion<'a>> {
    let (release, blocks) = (resolved.folder.current(), &resolved.folder.blocks);
    let schema = &release.resources[table.name()];
    let (keys, rest): (Vec<_>, Vec<_>) = schema
        .identity
        .iter()
        .map(|name| (name, blocks.field(schema.block, name)))
        .partition(|(_, field)| field.is_some());
    let is_key = |field: &Attribute| {
        field.is_input() && field.name != "id" && !field.facts.write_only && is_nameable(&field.name)
    };
    let has_own_key = keys.iter().any(|(name, _)| !release.settings.contains(name));
    // Any other part that no field holds names a parent, without which two objects would count as one.
    let is_setting = |name: &String| release.settings.contains(name) || ACCOUNT_KEYS.contains(&name.as_str());
    if !has_own_key
        || !rest.iter().all(|(name, _)| is_setting(name))
        || !keys.iter().all(|(_, field)| field.is_some_and(is_key))
    {
        return None;
    }
    let unscoped: Vec<_> =
        rest.iter().map(|(name, _)| name.as_str()).filter(|name| !table.scope_settings().contains(name)).collect();
    let caveat = if unscoped.is_empty() {
        String::new()
    } else {
        format!(" It also has {}, which `scope` must cover or every stack must hold fixed.", unscoped.join(", "))
    };
    Some(Suggestion {
        r#type: table.name(),
        path: None,
        rule: "identity",
        toml: format!("identity = {}", spelling::array(keys.iter().map(|(name, _)| spelling::string(name)))),
        reason: format!("upstream's identity schema has these keys.{caveat}"),
        guess: !unscoped.is_empty(),
        from: None,
    })
}

impl Suggestion<'_> {
    fn comment(&self) -> String {
        format!("# {}: {}", if self.guess { "Guess" } else { "Fact" }, printable(&self.reason))
    }
}

pub(crate) fn toml(resolved: &Resolved<'_>, suggestions: &[Suggestion<'_>]) -> String {
    let mut text = String::new();
    for resource in suggestions.chunk_by(|a, b| a.r#type == b.r#type) {
        let name = spelling::key(resource[0].r#type);
        let mut by_release: BTreeMap<_, Vec<_>> = BTreeMap::new();
        resource.iter().for_each(|each| by_release.entry(each.from).or_default().push(each));
        for (from, group) in by_release {
            let lines = |indent, end| {
                group
                    .iter()
                    .map(|each| format!("{indent}{}\n{indent}{}{end}\n", each.comment(), each.toml))
                    .collect::<String>()
            };
            let Some(from) = from else {
                _ = write!(text, "\n[resources.{name}]\n{}", lines("", ""));
                continue;
            };
            let mut written = resolved.resource(resource[0].r#type).into_iter().flat_map(|own| &own.upgrades);
            // Nothing would say which of two files' upgrades from one release runs first.
            _ = match written.find(|upgrade| upgrade.from == Some(from)) {
                Some(own) => {
                    let file =
                        printable(&own.origin.span.source.path.file_name().unwrap_or_default().to_string_lossy());
                    write!(
                        text,
                        "\n# Add these steps to the upgrade of {name} at {file}:{}\n{}",
                        own.origin.span.line(),
                        lines("#   ", ",")
                    )
                }
                None => write!(
                    text,
                    "\n[[resources.{name}.upgrades]]\nfrom = \"{from}\"\nsteps = [\n{}]\n",
                    lines("  ", ",")
                ),
            };
        }
    }
    text
}
