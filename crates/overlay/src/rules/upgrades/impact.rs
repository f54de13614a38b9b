//! What a change to the upgrades does to state that an older release has stored.

use schema_runtime::Resource;
use schema_runtime::table::Step;

use super::KEY;
use crate::glob::outwards;
use crate::impact::Impact::{Disruptive, Masking};
use crate::impact::{Comparison, Effect, RuleChange};
use crate::resolved::{ResolvedResource, ResolvedStep, ResolvedUpgrade, spell_upgrade};

const REORDERED: Effect = (Disruptive, "old state is repaired in another order");

pub(super) fn compare(comparison: &Comparison<'_>) -> Vec<RuleChange> {
    let Comparison { old, new, .. } = *comparison;
    let (was_kept, mut gone) = kept_and_others(old, new);
    let (is_kept, come) = kept_and_others(new, old);
    let mut changes = Vec::new();
    if !was_kept.iter().zip(&is_kept).all(|(old, new)| are_equal(old, new))
        || was_kept.len() != is_kept.len()
    {
        let values = [was_kept, is_kept].map(|all| {
            Some(
                Vec::from_iter(all.iter().map(|upgrade| spell(comparison, upgrade, &[])))
                    .join("; "),
            )
        });
        changes.push(RuleChange {
            path: None,
            key: KEY,
            effect: REORDERED,
            values,
            origins: [None, None],
        });
    }
    for new in come {
        let twin = gone
            .iter()
            .position(|old| old.guard == new.guard)
            .map(|position| gone.remove(position));
        changes.extend(compare_pair(comparison, twin, Some(new)));
    }
    for old in gone {
        changes.extend(compare_pair(comparison, Some(old), None));
    }
    changes
}

type Upgrades<'c> = Vec<&'c ResolvedUpgrade<'c>>;

/// The upgrades of `own` that `other` has too, and the rest.
fn kept_and_others<'c>(
    own: &'c ResolvedResource<'c>,
    other: &ResolvedResource<'c>,
) -> (Upgrades<'c>, Upgrades<'c>) {
    own.upgrades
        .iter()
        .partition(|upgrade| other.upgrades.iter().any(|twin| are_equal(upgrade, twin)))
}

fn are_equal<'c>(a: &ResolvedUpgrade<'c>, b: &ResolvedUpgrade<'c>) -> bool {
    a.guard == b.guard
        && a.steps.iter().map(|each| each.step).eq(b.steps.iter().map(|each| each.step))
}

fn compare_pair<'c>(
    comparison: &Comparison<'c>,
    old: Option<&'c ResolvedUpgrade<'c>>,
    new: Option<&'c ResolvedUpgrade<'c>>,
) -> Option<RuleChange> {
    let only_in = |own: Option<&'c ResolvedUpgrade<'c>>, other: Option<&'c ResolvedUpgrade<'c>>| {
        let mut steps = Vec::from_iter(own.iter().flat_map(|own| &own.steps));
        steps.retain(|each| !comparison.renames.contains(&each.step));
        steps.retain(|each| {
            other.iter().flat_map(|other| &other.steps).all(|twin| twin.step != each.step)
        });
        steps
    };
    let lost = only_in(old, new);
    let gained = only_in(new, old);
    let effect = if lost.iter().any(|step| replaces_at(&comparison.new.table, step.subject)) {
        (Disruptive, "resources stored by an older release are now replaced")
    } else if !lost.is_empty() {
        (Disruptive, "resources stored by an older release may now be updated")
    } else if gained.iter().any(|each| matches!(each.step, Step::Drop(_))) {
        (Masking, "old state is rewritten, and a stored value is dropped")
    } else if !gained.is_empty() {
        (Masking, "old state is repaired, so it no longer differs")
    } else if old?.steps.len() == new?.steps.len() {
        REORDERED
    } else {
        return None;
    };
    let values = [(old, lost), (new, gained)]
        .map(|(upgrade, steps)| Some(spell(comparison, upgrade?, &steps)));
    let origins = [old, new].map(|upgrade| Some(upgrade?.origin.clone()));
    Some(RuleChange { path: None, key: KEY, effect, values, origins })
}

/// The upgrade with these of its steps, or with all if none is given.
fn spell(
    comparison: &Comparison<'_>,
    upgrade: &ResolvedUpgrade<'_>,
    steps: &[&ResolvedStep<'_>],
) -> String {
    let mut words: Vec<_> = steps.iter().map(|step| step.words()).collect();
    if words.is_empty() {
        words.extend(upgrade.steps.iter().map(ResolvedStep::words));
    }
    spell_upgrade(comparison.speller(), upgrade.spelled_guard, &words)
}

fn replaces_at(table: &Resource<'_>, path: &str) -> bool {
    outwards(path).find_map(|path| table.field(path)?.replacement()).unwrap_or(false)
}
