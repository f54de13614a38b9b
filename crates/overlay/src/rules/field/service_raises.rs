//! `service_raises`: the numbers and versions that the service raises by itself.

use bumpalo::Bump;
use schema_runtime::table::Rule;

use super::{FieldKey, Meaning, Row, Site, Statement, Within, impact_of_excuses};
use crate::check::Checker;
use crate::check::fit::{self, Misfit, require};
use crate::diagnostic::Diagnostic;
use crate::impact::{Effect, FieldSide};
use crate::model::{Attribute, Shape};
use crate::rules::{Vocabulary, condition};
use crate::spelling::{self, FALSE, Spelling, TRUE, later};
use crate::syntax::node::Node;
use crate::syntax::reader::{Reader, Tables};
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
const NAME: &str = "service_raises";
const KEYS: &[&str] = &["keep", "when"];
const MOST_KEPT_PARTS: u32 = 16;

pub(super) struct Raises {
    is_on: bool,
    keep: u32,
    when: Option<condition::WrittenCondition>,
}

fn vocabulary() -> Vec<Vocabulary> {
    vec![Vocabulary::Keys("raise", KEYS.to_vec())]
}

fn loosest() -> Meaning<'static> {
    Meaning::Raises(Raises { is_on: true, keep: 0, when: None })
}

fn read<'a>(reader: &mut Reader<'_, 'a>, section: &Node<'_>) -> Vec<Statement<'a>> {
    let mut statements = Vec::new();
    for (path, raises) in reader.by_path(section, NAME, Tables::WithKeys(KEYS), read_raise) {
        statements.push(Statement {
            key: NAME,
            path,
            spelling: raises.spelling(reader.arena),
            meaning: Meaning::Raises(raises),
        });
    }
    statements
}

fn read_raise(reader: &mut Reader<'_, '_>, node: &Node<'_>) -> Result<Raises, Diagnostic> {
    if let Some(is_on) = node.as_flag() {
        return Ok(Raises { is_on, keep: 0, when: None });
    }
    node.entries()
        .map_err(|_| node.expected("a table with `keep` or `when`, `true` or `false`"))?;
    node.only(KEYS, reader.sink);
    let keep = node.get("keep").map_or(Ok(0), |keep| keep.count(MOST_KEPT_PARTS))?;
    Ok(Raises {
        is_on: true,
        keep,
        when: node.get("when").map(|when| condition::WrittenCondition::exact(&when)).transpose()?,
    })
}

impl Raises {
    fn spelling<'a>(&self, arena: &'a Bump) -> Spelling<'a> {
        let keep = self.keep;
        let when = self.when.as_ref().map(|when| when.spelling(arena));
        if keep == 0 && when.is_none() {
            return if self.is_on { TRUE } else { FALSE };
        }
        later(arena, move |speller, path| {
            let entries = [
                (keep > 0).then(|| ("keep", keep.to_string())),
                when.map(|spell| ("when", spell(speller, path))),
            ];
            spelling::table(entries.into_iter().flatten())
        })
    }

    pub(super) fn fits(&self, field: &Attribute, within: Within) -> Result<(), Misfit> {
        fit::compared(field)?;
        within.require_no_key()?;
        let is_text = field.shape.can_be(&|shape| *shape == Shape::String);
        require(
            is_text || field.shape.can_be(&Shape::is_number),
            "only a number or a version can be raised",
        )?;
        require(is_text || self.keep == 0, "a number has no parts to `keep`")
    }
}

fn apply<'a>(checker: &mut Checker<'_, 'a>, site: &Site<'_, 'a>, row: &mut Row<'a>) {
    let Some((rule, _, fact)) = site.strongest(checker, |meaning| {
        let Meaning::Raises(Raises { is_on, keep, when }) = meaning else { return None };
        Some((*is_on, *keep, when.as_ref().map(|when| &when.value)))
    }) else {
        return;
    };
    let Meaning::Raises(Raises { is_on: true, keep, when }) = &rule.meaning else {
        return row.facts.push(fact.on_if(false));
    };
    let condition = when
        .as_ref()
        .map_or(Some(&[][..]), |when| when.resolve(checker, site.lookup(rule), fit::input));
    if let Some(condition) = condition {
        row.add(Rule::ServiceRaises(condition, *keep), fact);
    }
}

fn impact(old: FieldSide<'_>, new: FieldSide<'_>) -> Option<Effect> {
    impact_of_excuses(NAME, old, new, "a stored value above the written one no longer shows")
}
