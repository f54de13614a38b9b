//! A resource's effective rules, each with the line that states it and the wider rules that it overrode.

use std::collections::HashMap;

use schema_runtime::Resource;
use schema_runtime::table::{Block, Field, Presence};

use crate::check::Checked;
use crate::glob::{PathGlob, without_entries};
use crate::model::{Attribute, TooMany};
use crate::overlay::{Effect, FieldRule, Located, NameOption, Replace, Section};
use crate::source::Span;
use crate::spelling::{self, Speller};

/// A rule's value, and where it is written. Upstream's own facts are written nowhere.
pub(crate) struct Stated {
    pub(crate) value: String,
    pub(crate) span: Option<Span>,
}

pub(crate) struct Rule {
    pub(crate) key: &'static str,
    pub(crate) effective: Stated,
    pub(crate) overrides: Vec<Stated>,
}

pub(crate) struct ExplainedField<'a> {
    pub(crate) path: String,
    pub(crate) field: &'a Field<'a>,
    pub(crate) rules: Vec<Rule>,
    /// An earlier path with the same fields and rules below it.
    pub(crate) same_as: Option<String>,
}

fn rule(key: &'static str, value: String, span: Option<&Span>) -> Rule {
    Rule { key, effective: Stated { value, span: span.cloned() }, overrides: Vec::new() }
}

/// The rules on the resource as a whole.
pub(crate) fn resource_rules(checked: &Checked<'_>, table: &Resource<'_>) -> Vec<Rule> {
    let sections: Vec<_> = checked.sections(table.name()).collect();
    let stated = |value: String, span: &Span| Stated { value, span: Some(span.clone()) };
    let names = |names: &Located<Vec<Located<&str>>>| {
        stated(spelling::array(names.value.iter().map(|name| spelling::string(name.value))), &names.span)
    };
    let switches = |get: fn(&Section<'_>) -> Option<Located<bool>>| {
        sections.iter().filter_map(|section| get(section)).map(|on| stated(on.value.to_string(), &on.span)).collect()
    };
    let applies = |keys: &&Located<Vec<Located<PathGlob>>>| {
        keys.value.iter().all(|key| {
            checked.has_path(table.name(), &key.value) || table.scope_settings().contains(&key.value.as_str())
        })
    };
    let identities = sections.iter().filter_map(|section| section.identity.as_ref()).filter(applies).map(|keys| {
        let each = keys.value.iter().map(|key| spelling::string(key.value.as_str()));
        stated(if keys.value.is_empty() { "false".into() } else { spelling::array(each) }, &keys.span)
    });
    let speller = Speller::of(table);
    let conditions = checked.identity_when_origin(table.name()).filter(|_| !table.identity_conditions().is_empty());
    let competing: [(_, Vec<Stated>); 5] = [
        ("identity", identities.collect()),
        (
            "identity_when",
            conditions
                .map(|span| stated(speller.values_by_path(table.identity_conditions()), span))
                .into_iter()
                .collect(),
        ),
        (
            "scope",
            sections
                .iter()
                .filter_map(|section| section.scope.as_ref())
                .chain(checked.provider_scope())
                .map(names)
                .collect(),
        ),
        ("soft_delete", switches(|section| section.soft_delete.clone())),
        ("guard_deletes", switches(|section| section.guard_deletes.clone())),
    ];
    let mut rules = Vec::new();
    for (key, mut all) in competing.into_iter().filter(|(_, all)| !all.is_empty()) {
        let needs_identity = matches!(key, "soft_delete" | "guard_deletes");
        if !(needs_identity && table.identity_keys().is_empty()) {
            rules.push(Rule { key, effective: all.remove(0), overrides: all });
        }
    }
    for constraint in table.all_constraints() {
        let (key, value, paths) = spelling::constraint(constraint);
        rules.push(rule(key, value, checked.constraint_origin(table.name(), key, &paths)));
    }
    for upgrade in table.all_upgrades() {
        rules.push(rule("upgrades", speller.upgrade(upgrade), checked.upgrade_origin(table.name(), upgrade)));
    }
    let previous = sections.iter().flat_map(|section| &section.previous_types);
    let aliases = &checked.folder.current().resources[table.name()].aliases;
    rules.extend(aliases.iter().map(|name| rule("previous_types", spelling::strings(&[name]), None)));
    rules.extend(previous.map(|name| rule("previous_types", spelling::strings(&[name.value]), Some(&name.span))));
    rules
}

/// Every field, or those at and below `path`.
pub(crate) fn fields<'a>(
    checked: &Checked<'a>,
    table: &Resource<'a>,
    path: Option<&PathGlob>,
) -> Result<Vec<ExplainedField<'a>>, TooMany> {
    let root = checked.folder.root_of(table.name());
    let tops: Vec<_> = match path {
        Some(glob) => checked
            .folder
            .blocks
            .expand(root, glob)?
            .into_iter()
            .filter_map(|found| Some((table.field(&found.path)?, found.path)))
            .collect(),
        None => table.block().fields().iter().map(|field| (field, field.name().to_owned())).collect(),
    };
    let mut pending: Vec<_> = tops.into_iter().rev().collect();
    let (mut explained, mut shown) = (Vec::<ExplainedField<'a>>::new(), HashMap::<*const Block<'a>, String>::new());
    let mut listed = std::collections::HashSet::new();
    while let Some((field, path)) = pending.pop() {
        if !listed.insert(without_entries(&path)) {
            continue;
        }
        let mut same_as = None;
        for block in table.blocks_in(field.ty()) {
            match shown.get(&std::ptr::from_ref(block)) {
                Some(first) => same_as = Some(first.clone()),
                None => {
                    shown.insert(block, path.clone());
                    pending
                        .extend(block.fields().iter().rev().map(|inner| (inner, format!("{path}.{}", inner.name()))));
                }
            }
        }
        let rules = field_rules(checked, table, field, checked.folder.blocks.field_at(root, &path), &path);
        explained.push(ExplainedField { path, field, rules, same_as });
    }
    Ok(explained)
}

fn field_rules<'a>(
    checked: &Checked<'_>,
    table: &Resource<'a>,
    field: &'a Field<'a>,
    upstream: Option<&Attribute>,
    path: &str,
) -> Vec<Rule> {
    let (written, speller) = (checked.rules_on(table.name(), path), Speller::of(table));
    let mut rules = replacement(checked, table, field, &written, path);
    if upstream.is_some_and(|field| field.facts.replaces)
        && let Some(rule) = rules.first_mut().filter(|rule| rule.effective.value == "false")
    {
        rule.overrides.push(Stated { value: "true".into(), span: None });
    }
    let is_switched_off = |key| written.iter().any(|rule| rule.effect.key() == key);
    let effective = [
        (
            &["insensitive"][..],
            (!field.kinds().is_empty() || is_switched_off("insensitive")).then(|| speller.kinds(path, field.kinds())),
        ),
        (&["defaults", "defaults_from"], field.default_value().map(|default| speller.default(path, default))),
        (
            &["autoname"],
            field
                .naming()
                .map(|options| speller.naming(path, options))
                .or_else(|| is_switched_off("autoname").then(|| "false".into())),
        ),
        (&["computed"], (field.presence() == Presence::Computed && is_switched_off("computed")).then(|| "true".into())),
    ];
    for (keys, value) in effective.into_iter().filter_map(|(keys, value)| Some((keys, value?))) {
        let mut competing = written.iter().filter(|rule| keys.contains(&rule.effect.key()));
        let winner = competing.next();
        let mut overrides: Vec<_> = competing.map(|rule| as_written(rule, path, speller)).collect();
        let upstream_default =
            upstream.and_then(|field| field.facts.default.as_deref()).filter(|_| keys.len() > 1 && winner.is_some());
        overrides.extend(
            upstream_default.map(|json| Stated { value: speller.literal(path, spelling::json(json)), span: None }),
        );
        rules.push(Rule {
            overrides,
            ..rule(winner.map_or(keys[0], |rule| rule.effect.key()), value, winner.map(|rule| &rule.path.span))
        });
    }
    rules
}

fn replacement(
    checked: &Checked<'_>,
    table: &Resource<'_>,
    field: &Field<'_>,
    written: &[&FieldRule<'_>],
    path: &str,
) -> Vec<Rule> {
    const KEY: &str = "replace_on_change";
    let with = |wanted: Replace<'_>| {
        written.iter().find(|rule| matches!(rule.effect, Effect::Replace(given) if given == wanted)).copied()
    };
    let (always, never) = (with(Replace::Always), with(Replace::Never));
    let entry = |value: String, own: Option<&FieldRule<'_>>, loser: Option<&FieldRule<'_>>| Rule {
        overrides: loser.map(|rule| as_written(rule, path, Speller::of(table))).into_iter().collect(),
        ..rule(KEY, value, own.map(|rule| &rule.path.span))
    };
    let mut outwards = crate::glob::outwards(path);
    let decider = outwards.find_map(|outer| Some((outer, table.field(outer)?.replacement()?)));
    let mut rules = match decider {
        Some((_, true)) if field.replacement().is_some() => vec![entry("true".into(), always, never)],
        Some((outer, true)) => {
            let own = checked
                .rules_on(table.name(), outer)
                .into_iter()
                .find(|rule| matches!(rule.effect, Effect::Replace(Replace::Always)));
            vec![entry(format!("true, with {outer}"), own, never)]
        }
        _ => never.map(|_| entry("false".into(), never, always)).into_iter().collect(),
    };
    rules.extend(
        field
            .conditions()
            .iter()
            .map(|condition| entry(spelling::condition(condition), with(Replace::When(*condition)), None)),
    );
    rules
}

fn as_written(rule: &FieldRule<'_>, path: &str, speller: Speller<'_>) -> Stated {
    let value = match &rule.effect {
        Effect::Replace(Replace::Never) | Effect::Autoname(None) => "false".into(),
        Effect::Replace(_) | Effect::Computed => "true".into(),
        Effect::Insensitive(kinds) => speller.kinds(path, kinds),
        Effect::Default(value) => speller.literal(path, spelling::value(value)),
        Effect::DefaultFrom(path) => spelling::hook(path),
        Effect::Autoname(Some(options)) => {
            let set = options
                .iter()
                .filter_map(|option| if let NameOption::Set(naming) = option.value { Some(naming) } else { None });
            speller.naming(path, &set.collect::<Vec<_>>())
        }
    };
    Stated { value, span: Some(rule.path.span.clone()) }
}
