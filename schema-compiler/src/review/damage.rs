//! What the probe has seen the new side's release do to the state of the old side's.

use std::collections::{BTreeMap, BTreeSet};

use schema_overlay::probed::upgrade::{Damage, ProbedUpgrade};
use schema_overlay::spelling;
use schema_runtime::table::Presence;

use super::Impact::{Breaking, Disruptive, Safe};
use super::findings::word;
use super::{Change, Effect, Kind, Review, Side};

const MOST_UPDATES_LISTED: usize = 20;
const UPDATES: Effect = (
    Disruptive,
    "the provider updates what the older release has stored, unless a refresh ends that",
);

/// The losses that the upgrades of one side leave: by release, sort and path.
fn open_losses<'s>(side: Side<'s>) -> BTreeSet<(&'s str, Damage, Option<&'s str>)> {
    let mut all = BTreeSet::new();
    for loss in &side.resource.losses {
        for path in places(&loss.paths) {
            all.insert((loss.found.from.as_str(), loss.found.damage, path));
        }
    }
    all
}

/// With no path, the damage is to the whole resource.
fn places<'p>(paths: &[&'p str]) -> Vec<Option<&'p str>> {
    if paths.is_empty() { vec![None] } else { paths.iter().copied().map(Some).collect() }
}

fn effect_of(damage: Damage) -> Effect {
    match damage {
        Damage::Unreadable => {
            (Breaking, "the provider cannot read what the older release has stored")
        }
        Damage::Replaces => (Disruptive, "the provider replaces what the older release has stored"),
        Damage::Misread => (
            Disruptive,
            "the provider takes a stored digest for the text, and misses a real change",
        ),
        _ => UPDATES,
    }
}

/// Makes one entry of the updates that many types have for a field of one name, as where a release
/// gives each a new field.
pub(super) fn fold_common_updates(changes: &mut Vec<Change>) {
    let is_update = |change: &Change| (change.impact, change.reason) == UPDATES;
    let mut by_path = BTreeMap::<_, Vec<Change>>::new();
    for change in changes.extract_if(.., |change| is_update(change)) {
        by_path.entry(change.path.clone()).or_default().push(change);
    }
    for group in by_path.into_values() {
        if group.len() <= MOST_UPDATES_LISTED {
            changes.extend(group);
        } else {
            changes.push(Change { r#type: "*".to_owned(), count: group.len(), ..group[0].clone() });
        }
    }
}

impl<'r> Review<'r> {
    fn findings(&self) -> Vec<&'r ProbedUpgrade> {
        let from = self.old.resolved.folder.header.release.value.as_str();
        let name = self.new.table.name();
        let probed = self
            .new
            .resolved
            .folder
            .probed_resource(name)
            .filter(|_| self.old.table.name() == name);
        probed.into_iter().flat_map(|(_, resource)| resource.upgrades_from(from)).collect()
    }

    /// Whether the new release has been given state of the old one, and has read it.
    pub(super) fn was_seen_to_upgrade(&self) -> bool {
        let findings = self.findings();
        let is_unread =
            |found: &&ProbedUpgrade| matches!(found.damage, Damage::NotTried | Damage::Unreadable);
        !findings.is_empty() && !findings.iter().any(is_unread)
    }

    /// `start` is the position of this resource's first change.
    pub(super) fn damage(&mut self, start: usize) {
        let open = open_losses(self.new);
        let mut seen = BTreeSet::new();
        for found in self.findings() {
            let paths = Vec::from_iter(found.paths.iter().map(String::as_str));
            match found.damage {
                Damage::NotTried | Damage::None => {}
                Damage::Invalid => paths.iter().for_each(|path| self.refusal(found, path)),
                damage => seen.extend(
                    places(&paths).into_iter().map(|path| (found.from.as_str(), damage, path)),
                ),
            }
        }
        if self.was_seen_to_upgrade() {
            self.correct_inferences(start, &seen);
        }
        // An edit of the overlay may also undo the cure for some earlier release.
        let [was, is] = [self.old, self.new].map(|side| &side.resolved.folder.header.release.value);
        if was == is {
            seen.extend(open.difference(&open_losses(self.old)));
        }

        for (from, damage, path) in seen {
            let is_cured = damage.is_loss() && !open.contains(&(from, damage, path));
            let is_told = self.changes[start..]
                .iter()
                .any(|change| change.path.as_deref() == path && change.impact >= Disruptive);
            if damage == Damage::Updates && is_told {
                continue;
            }
            let effect =
                if is_cured { (Safe, "the overlay's upgrades end it") } else { effect_of(damage) };
            let values = [None, Some(format!("{} after {from}", word(&damage)))];
            self.note(path, Kind::UpgradeDamage, effect, values).replaces =
                damage == Damage::Replaces && !is_cured;
        }
    }

    fn refusal(&mut self, found: &ProbedUpgrade, path: &str) {
        let values = found.refused.iter().map(|value| spelling::json(&value.to_string()));
        let values = self.speller().literal(path, Vec::from_iter(values).join(", "));
        let effect = (Breaking, "programs with such a value no longer validate");
        self.note(Some(path), Kind::ValueRefused, effect, [Some(values), None]);
    }

    /// Every program that the probe applies has the outermost fields, so what it saw of those holds.
    fn correct_inferences(&mut self, start: usize, seen: &BTreeSet<(&str, Damage, Option<&str>)>) {
        let is_updated = seen.iter().any(|(_, damage, _)| *damage >= Damage::Updates);
        for change in &mut self.changes[start..] {
            let path = change.path.as_deref();
            let is_inferred = change.kind == Kind::FieldAdded || change.is_probed;
            if !is_inferred || path.is_some_and(|path| path.contains('.')) {
                continue;
            }
            let is_damaged = match path {
                Some(_) => seen.iter().any(|(.., place)| *place == path),
                None => is_updated,
            };
            // What the service had chosen was made up, and may differ from a new default.
            let was_chosen =
                path.and_then(|path| self.old.table.field(path)).is_some_and(|field| {
                    field.presence() == Presence::Computed && change.kind == Kind::RuleAdded
                });
            let is_about_state =
                matches!(change.rule, None | Some("defaults" | "legacy_type_system"));
            change.replaces &= !is_about_state;
            if is_about_state && change.impact == Disruptive && !is_damaged && !was_chosen {
                change.impact = Safe;
                change.reason = "the provider leaves what the older release has stored as it is";
            }
        }
    }
}
