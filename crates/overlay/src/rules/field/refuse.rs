//! `refuse` with a `path`: the updates that the service would not make. They accumulate.

use schema_runtime::table::Rule;

use super::change::Change;
use super::{FieldKey, Meaning, Row, Site, Statement};
use crate::check::Checker;
use crate::diagnostic::Diagnostic;
use crate::impact::Impact::{Breaking, Safe};
use crate::impact::{Effect, FieldSide, is_within};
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
const NAME: &str = "refuse";
const KEYS: &[&str] = &["from", "message", "path", "to", "when"];

fn vocabulary() -> Vec<Vocabulary> {
    vec![Vocabulary::Keys("refusal", KEYS.to_vec())]
}

fn loosest() -> Meaning<'static> {
    Meaning::Refuse(Change::default(), "")
}

fn read<'a>(reader: &mut Reader<'_, 'a>, section: &Node<'_>) -> Vec<Statement<'a>> {
    reader.each(section, NAME, read_item).into_iter().flatten().collect()
}

/// Reads one item, unless it has no path and so is a rule on the resource.
fn read_item<'a>(
    reader: &mut Reader<'_, 'a>,
    item: &Node<'_>,
) -> Result<Option<Statement<'a>>, Diagnostic> {
    item.entries()?;
    let Some(written_path) = item.get("path") else { return Ok(None) };
    item.only(KEYS, reader.sink);
    let path = path(&written_path)?;
    let change = Change::read(item)?;
    let message = reader.text(&item.require("message")?)?;
    let spelling = change.spelling(reader.arena, Some(message));
    Ok(Some(Statement { key: NAME, path, meaning: Meaning::Refuse(change, message), spelling }))
}

fn apply<'a>(checker: &mut Checker<'_, 'a>, site: &Site<'_, 'a>, row: &mut Row<'a>) {
    row.add_each(site, |rule| {
        let Meaning::Refuse(change, message) = &rule.meaning else { return None };
        Some(Rule::Refuse(change.lower(checker, site, rule)?, message))
    });
}

fn impact(old: FieldSide<'_>, new: FieldSide<'_>) -> Option<Effect> {
    // Another message changes nothing that works.
    let [was, is] = [old, new].map(|side| {
        Vec::from_iter(side.row.all_rules().iter().filter_map(|rule| {
            if let Rule::Refuse(change, _) = rule { Some(change) } else { None }
        }))
    });
    if !is_within(&is, &was) {
        Some((Breaking, "some updates to it are now refused"))
    } else if !is_within(&was, &is) {
        Some((Safe, "some updates to it are no longer refused"))
    } else {
        None
    }
}
