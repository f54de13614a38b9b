//! `ignore_change`: the changes that are none. They accumulate.

use schema_runtime::table::Rule;

use super::change::Change;
use super::{FieldKey, Meaning, Row, Site, Statement, Within, impact_of_excuses};
use crate::check::Checker;
use crate::check::fit::Misfit;
use crate::diagnostic::Diagnostic;
use crate::impact::{Effect, FieldSide};
use crate::model::{Attribute, Blocks};
use crate::rules::Vocabulary;
use crate::syntax::node::Node;
use crate::syntax::reader::{Reader, path};
use crate::syntax::tokens::Names;

pub(super) const KEY: FieldKey = FieldKey {
    names: &[NAME],
    paths: Names::InItems,
    vocabulary,
    read,
    apply,
    loosest,
    finish: None,
    impact,
};
const NAME: &str = "ignore_change";
const KEYS: &[&str] = &["from", "path", "to", "when"];

fn vocabulary() -> Vec<Vocabulary> {
    vec![Vocabulary::Keys("ignoredChange", KEYS.to_vec())]
}

fn loosest() -> Meaning<'static> {
    Meaning::Ignore(Change::default())
}

fn read<'a>(reader: &mut Reader<'_, 'a>, section: &Node<'_>) -> Vec<Statement<'a>> {
    reader.each(section, NAME, read_item).into_iter().flatten().collect()
}

fn read_item<'a>(
    reader: &mut Reader<'_, 'a>,
    item: &Node<'_>,
) -> Result<Option<Statement<'a>>, Diagnostic> {
    let too_wide = || {
        let help = "a rule that ignores every change to a field would hide real ones";
        item.invalid("an `ignore_change` needs `from`, `to` or `when`").help(help)
    };
    if item.text().is_ok() {
        return Err(too_wide());
    }
    // With a mistyped key left out, the rule would ignore more than was meant.
    if !item.only(KEYS, reader.sink) {
        return Ok(None);
    }
    let path = path(&item.require("path")?)?;
    let change = Change::read(item)?;
    if change.is_any() {
        return Err(too_wide());
    }
    Ok(Some(Statement {
        key: NAME,
        path,
        spelling: change.spelling(reader.arena, None),
        meaning: Meaning::Ignore(change),
    }))
}

pub(super) fn fits(
    change: &Change,
    field: &Attribute,
    within: Within,
    blocks: &Blocks,
) -> Result<(), Misfit> {
    within.require_no_key()?;
    change.fits(field, within, blocks)
}

fn apply<'a>(checker: &mut Checker<'_, 'a>, site: &Site<'_, 'a>, row: &mut Row<'a>) {
    row.add_each(site, |rule| {
        let Meaning::Ignore(change) = &rule.meaning else { return None };
        Some(Rule::IgnoreChange(change.lower(checker, site, rule)?))
    });
}

fn impact(old: FieldSide<'_>, new: FieldSide<'_>) -> Option<Effect> {
    impact_of_excuses(NAME, old, new, "some changes to it no longer show")
}
