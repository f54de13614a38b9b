//! `stands_for`: a field that holds another one's value as a part of its own.

use schema_runtime::pattern::compile_regex;
use schema_runtime::table::Rule;

use super::{FieldKey, Meaning, Row, Site, Statement, impact_of_excuses};
use crate::check::Checker;
use crate::check::fit::{self, Misfit, require};
use crate::diagnostic::Diagnostic;
use crate::impact::{Effect, FieldSide};
use crate::model::{Attribute, Found, Shape};
use crate::rules::Vocabulary;
use crate::spelling::{self, FALSE, later};
use crate::syntax::node::Node;
use crate::syntax::reader::{Path, Reader, Tables, exact_path};
use crate::syntax::tokens::Names;

pub(super) const KEY: FieldKey = FieldKey {
    names: &[NAME],
    paths: Names::InKeys,
    vocabulary,
    read,
    apply,
    loosest,
    finish: None,
    impact,
};
const NAME: &str = "stands_for";
const KEYS: &[&str] = &["field", "pattern"];

/// The other field, and the pattern that finds its value. `None` for `false`.
pub(super) struct StandsFor<'a>(Option<(Path, &'a str)>);

fn vocabulary() -> Vec<Vocabulary> {
    vec![Vocabulary::Keys("standIn", KEYS.to_vec())]
}

fn loosest() -> Meaning<'static> {
    Meaning::StandsFor(StandsFor(None))
}

fn read<'a>(reader: &mut Reader<'_, 'a>, section: &Node<'_>) -> Vec<Statement<'a>> {
    let mut statements = Vec::new();
    for (path, other) in reader.by_path(section, NAME, Tables::WithKeys(KEYS), read_other) {
        let spelling = other.as_ref().map_or(FALSE, |&(ref field, pattern)| {
            let field = &*reader.arena.alloc_str(field.value.as_str());
            later(reader.arena, move |speller, path| {
                spelling::table([
                    ("field", spelling::string(field)),
                    ("pattern", speller.literal(path, spelling::string(pattern))),
                ])
            })
        });
        statements.push(Statement {
            key: NAME,
            path,
            meaning: Meaning::StandsFor(StandsFor(other)),
            spelling,
        });
    }
    statements
}

fn read_other<'a>(
    reader: &mut Reader<'_, 'a>,
    node: &Node<'_>,
) -> Result<Option<(Path, &'a str)>, Diagnostic> {
    if node.as_flag() == Some(false) {
        return Ok(None);
    }
    node.entries().map_err(|_| node.expected("a table with `field` and `pattern`, or `false`"))?;
    node.only(KEYS, reader.sink);
    let field = exact_path(&node.require("field")?)?;
    let written = node.require("pattern")?;
    let pattern = reader.regex(&written)?;
    if compile_regex(pattern).is_ok_and(|regex| regex.captures_len() != 2) {
        let help = "put the other field's value in `( )`, and write `(?: )` for any other group";
        return Err(written.invalid("`pattern` needs exactly one group").help(help));
    }
    Ok(Some((field, pattern)))
}

pub(super) fn fits(field: &Attribute) -> Result<(), Misfit> {
    fit::compared(field)?;
    require(field.shape == Shape::String, "only one string can stand for another")
}

fn apply<'a>(checker: &mut Checker<'_, 'a>, site: &Site<'_, 'a>, row: &mut Row<'a>) {
    let Some((rule, _, fact)) = site.strongest(checker, |meaning| {
        let Meaning::StandsFor(StandsFor(other)) = meaning else { return None };
        Some(other.as_ref().map(|(field, pattern)| (field.value.as_str(), *pattern)))
    }) else {
        return;
    };
    let Meaning::StandsFor(StandsFor(Some((other, pattern)))) = &rule.meaning else {
        return row.facts.push(fact.on_if(false));
    };
    let blocks = &checker.folder.blocks;
    let is_partner = |found: &Found<'_>| {
        fits(found.field)?;
        require(!std::ptr::eq(found.field, site.field), "a field cannot stand for itself")?;
        let is_beside =
            blocks.fields(site.block).iter().any(|field| std::ptr::eq(field, found.field));
        require(is_beside, "the two fields must be in one block")?;
        let is_key = site.subject.written_keys().iter().any(|key| key.value.matches(&found.path));
        let is_ignored = row
            .rules
            .iter()
            .any(|rule| matches!(rule, Rule::IgnoreChange(_) | Rule::ServiceRaises(..)));
        require(
            !(is_key && is_ignored),
            "it is part of the `identity`, so no change to what stands for it may be ignored",
        )
    };
    if let Some(found) =
        checker.coverage.find(blocks, other, site.lookup(rule), checker.sink, is_partner).first()
    {
        row.add(Rule::StandsFor(&found.field.name, pattern), fact);
    }
}

fn impact(old: FieldSide<'_>, new: FieldSide<'_>) -> Option<Effect> {
    impact_of_excuses(NAME, old, new, "a move between it and the other field no longer shows")
}
