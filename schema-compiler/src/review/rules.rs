//! Changes to the rules on one field.

use schema_runtime::table::{Field, Kind, Presence};

use super::Impact::{Breaking, Disruptive, Masking, Safe};
use super::fields::Both;
use super::{Effect, Review};
use crate::model;
use crate::spelling::{self, Speller};

/// A sort of rule: its keys, what a change to it does, and its value.
type Sort = (
    &'static [&'static str],
    fn(Both<'_>, Both<'_>) -> Option<Effect>,
    fn(Both<'_>, &str, Speller<'_>) -> Option<String>,
);

const SORTS: &[Sort] = &[
    (&["replace_on_change"], replacement, |field, _, _| {
        let conditions = field.row.conditions().iter().map(spelling::condition);
        if field.replaces {
            Some("true".into())
        } else {
            Some(conditions.collect::<Vec<_>>().join(", ")).filter(|all| !all.is_empty())
        }
    }),
    (&["insensitive"], insensitive, |field, path, speller| {
        Some(field.row.kinds()).filter(|kinds| !kinds.is_empty()).map(|kinds| speller.kinds(path, kinds))
    }),
    (&["defaults", "defaults_from"], default, |field, path, speller| {
        Some(speller.default(path, field.row.default_value()?))
    }),
    (&["autoname"], autoname, |field, path, speller| Some(speller.naming(path, field.row.naming()?))),
    (&["computed"], computed, |field, _, _| is_computed_by_rule(field).then(|| "true".into())),
];

impl<'r> Review<'r> {
    pub(super) fn field_rules(&mut self, old: Both<'r>, new: Both<'r>, path: &str) {
        for (keys, effect, value) in SORTS.iter().filter(|_| old.upstream.is_input() && new.upstream.is_input()) {
            let Some(effect) = effect(old, new) else { continue };
            let origins = [self.old, self.new].map(|side| {
                let rules = side.checked.rules_on(side.table.name(), path);
                rules.into_iter().find(|rule| keys.contains(&rule.effect.key())).map(|rule| &rule.path.span)
            });
            let values = [old, new].map(|field| value(field, path, self.speller()));
            self.note_rule(Some(path), keys[0], effect, values, origins);
        }
    }
}

fn is_within<T: PartialEq>(some: &[T], all: &[T]) -> bool {
    some.iter().all(|each| all.contains(each))
}

fn replacement(old: Both<'_>, new: Both<'_>) -> Option<Effect> {
    // What a field takes from the block around it is reported on that block.
    let is_own = old.row.replacement() != new.row.replacement();
    let (was, is) = (old.row.conditions(), new.row.conditions());
    match (old.replaces, new.replaces) {
        (false, true) if is_own => Some((Disruptive, "a change to it now replaces the resource")),
        (true, false) if is_own => Some((Masking, "a change to it no longer always replaces the resource")),
        (false, false) if !is_within(is, was) => Some((Disruptive, "some changes to it now replace the resource")),
        (false, false) if !is_within(was, is) => Some((Masking, "some changes to it no longer replace the resource")),
        _ => None,
    }
}

/// Its kinds, with `empty` on a block as two: all that it ignores elsewhere, and a block with nothing set.
fn kinds_with_effect<'a>(row: &Field<'a>) -> Vec<Kind<'a>> {
    let mut kinds = row.kinds().to_vec();
    if kinds.contains(&Kind::EmptyBlock) {
        kinds.retain(|kind| *kind != Kind::EmptyBlock || row.ty().holds_block());
        kinds.push(Kind::Empty);
    }
    kinds
}

fn insensitive(old: Both<'_>, new: Both<'_>) -> Option<Effect> {
    let (was, is) = (kinds_with_effect(old.row), kinds_with_effect(new.row));
    match (is_within(&was, &is), is_within(&is, &was)) {
        (true, true) => None,
        (true, false) => Some((Masking, "some differences in it no longer show")),
        _ if new.replaces => Some((Disruptive, "stored resources that spell it differently are now replaced")),
        _ => Some((Disruptive, "stored resources that spell it differently are now updated")),
    }
}

fn is_required(row: &Field<'_>) -> bool {
    row.presence() == Presence::Required
}

fn default(old: Both<'_>, new: Both<'_>) -> Option<Effect> {
    Some(match () {
        () if old.row.default_value() == new.row.default_value() => return None,
        () if is_required(new.row) => (Breaking, "programs that leave it out fail"),
        () if is_required(old.row) => (Safe, "programs may leave it out"),
        () if new.replaces => (Disruptive, "stored resources whose programs leave it out may now be replaced"),
        () => (Disruptive, "stored resources whose programs leave it out may now be updated"),
    })
}

fn autoname(old: Both<'_>, new: Both<'_>) -> Option<Effect> {
    Some(match (old.row.naming(), new.row.naming()) {
        (was, is) if was == is => return None,
        (None, _) if is_required(old.row) => (Safe, "programs may leave it out"),
        (None, _) => (Disruptive, "stored resources with no name now get a generated one"),
        (_, None) if is_required(new.row) => (Breaking, "programs that leave it out fail"),
        (_, None) => (Disruptive, "stored resources may lose their generated name"),
        _ => (Safe, "new names look different, and stored ones are kept"),
    })
}

fn is_computed_by_rule(field: Both<'_>) -> bool {
    field.row.presence() == Presence::Computed && field.upstream.presence != model::Presence::Computed
}

fn computed(old: Both<'_>, new: Both<'_>) -> Option<Effect> {
    match (is_computed_by_rule(old), is_computed_by_rule(new)) {
        _ if old.row.presence() == new.row.presence() => None,
        (false, true) => Some((Masking, "taking it out of a program no longer shows")),
        (true, false) => {
            Some((Disruptive, "where programs leave it out, the value that the service chose now counts as a change"))
        }
        _ => None,
    }
}
