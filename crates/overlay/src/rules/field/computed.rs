//! `computed`: the service fills the field in, although the schema does not say so.

use schema_runtime::table::Presence;

use super::{FieldKey, Meaning, Row, Site, Statement};
use crate::check::Checker;
use crate::check::fit::{self, Misfit, require};
use crate::impact::Impact::{Disruptive, Masking};
use crate::impact::{Effect, FieldSide};
use crate::model::{self, Attribute};
use crate::resolved::Fact;
use crate::spelling::{FALSE, TRUE};
use crate::syntax::node::Node;
use crate::syntax::reader::{Reader, path, path_at};
use crate::syntax::tokens::Names;

pub(super) const KEY: FieldKey = FieldKey {
    names: &[NAME],
    paths: Names::InItems,
    vocabulary: Vec::new,
    read,
    apply,
    loosest,
    finish: None,
    impact,
};
const NAME: &str = "computed";

fn loosest() -> Meaning<'static> {
    Meaning::Computed(true)
}

fn read<'a>(reader: &mut Reader<'_, 'a>, section: &Node<'_>) -> Vec<Statement<'a>> {
    reader.each(section, NAME, |_, item| {
        let (path, is_on) = match item.text()?.strip_prefix('!') {
            Some(rest) => (path_at(rest, item)?, false),
            None => (path(item)?, true),
        };
        Ok(Statement {
            key: NAME,
            path,
            meaning: Meaning::Computed(is_on),
            spelling: if is_on { TRUE } else { FALSE },
        })
    })
}

pub(super) fn fits(field: &Attribute, is_on: bool) -> Result<(), Misfit> {
    fit::input(field)?;
    require(
        field.presence != model::Presence::Required,
        "it is required, so the service never fills it in",
    )?;
    require(
        is_on || field.presence != model::Presence::Computed,
        "the schema itself says that it is computed",
    )
}

fn apply<'a>(checker: &mut Checker<'_, 'a>, site: &Site<'_, 'a>, row: &mut Row<'a>) {
    let probed =
        site.probed.filter(|finding| finding.facts.computed && fits(site.field, true).is_ok());
    let probed = probed.map(|finding| finding.stated(TRUE));
    let pick = |meaning: &Meaning<'a>| {
        if let Meaning::Computed(is_on) = meaning { Some(*is_on) } else { None }
    };
    let (is_on, fact) = match (site.strongest(checker, pick), probed) {
        (Some((_, is_on, fact)), probed) => (is_on, fact.over(probed)),
        (None, Some(probed)) => (true, Fact::new(NAME, probed)),
        (None, None) => return,
    };
    if is_on {
        row.field = row.field.with_presence(Presence::Computed);
    }
    row.facts.push(fact.on_if(is_on));
}

fn is_computed_by_rule(field: FieldSide<'_>) -> bool {
    field.row.presence() == Presence::Computed
        && field.upstream.presence != model::Presence::Computed
}

fn impact(old: FieldSide<'_>, new: FieldSide<'_>) -> Option<Effect> {
    match (is_computed_by_rule(old), is_computed_by_rule(new)) {
        _ if old.row.presence() == new.row.presence() => None,
        (false, true) => Some((Masking, "taking it out of a program no longer shows")),
        (true, false) => Some((
            Disruptive,
            "where programs leave it out, the value that the service chose now counts as a change",
        )),
        _ => None,
    }
}
