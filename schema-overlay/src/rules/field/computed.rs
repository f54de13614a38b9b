//! `computed`: the service fills the field in, although the schema does not say so.

use schema_runtime::table::Presence;

use super::{FieldKey, Meaning, Row, Site, Statement};
use crate::check::Checker;
use crate::check::fit::{self, Misfit, require};
use crate::impact::Impact::{Disruptive, Masking};
use crate::impact::{Effect, FieldSide};
use crate::model::{self, Attribute};
use crate::resolved::Fact;
use crate::spelling::TRUE;
use crate::syntax::node::Node;
use crate::syntax::reader::{Reader, path};

pub(super) const KEY: FieldKey = FieldKey { names: &[NAME], vocabulary: Vec::new, read, apply, finish: None, impact };
const NAME: &str = "computed";

fn read<'a>(reader: &mut Reader<'_, 'a>, section: &Node<'_>) -> Vec<Statement<'a>> {
    reader.each(section, NAME, |_, item| {
        Ok(Statement { key: NAME, path: path(item)?, meaning: Meaning::Computed, spelling: TRUE })
    })
}

pub(super) fn fits(field: &Attribute) -> Result<(), Misfit> {
    fit::input(field)?;
    require(field.presence != model::Presence::Required, "it is required, so the service never fills it in")
}

fn apply<'a>(checker: &mut Checker<'_, 'a>, site: &Site<'_, 'a>, row: &mut Row<'a>) {
    if let Some((_, (), fact)) = site.strongest(checker, |meaning| matches!(meaning, Meaning::Computed).then_some(())) {
        row.field = row.field.with_presence(Presence::Computed);
        row.facts.push(fact);
    } else if let Some(finding) = site.probed.filter(|finding| finding.facts.computed && fits(site.field).is_ok()) {
        row.field = row.field.with_presence(Presence::Computed);
        row.facts.push(Fact::new(NAME, finding.stated(TRUE)));
    }
}

fn is_computed_by_rule(field: FieldSide<'_>) -> bool {
    field.row.presence() == Presence::Computed && field.upstream.presence != model::Presence::Computed
}

fn impact(old: FieldSide<'_>, new: FieldSide<'_>) -> Option<Effect> {
    match (is_computed_by_rule(old), is_computed_by_rule(new)) {
        _ if old.row.presence() == new.row.presence() => None,
        (false, true) => Some((Masking, "taking it out of a program no longer shows")),
        (true, false) => {
            Some((Disruptive, "where programs leave it out, the value that the service chose now counts as a change"))
        }
        _ => None,
    }
}
