//! Runs a resource's upgrades on the state that the probe saw damaged.

use std::collections::BTreeSet;

use schema_runtime::{Map, Resource, Stored, Value, path};
use serde_json::Value as Json;

use crate::check::Checker;
use crate::diagnostic::{Code, Diagnostic, listed};
use crate::probed::upgrade::{Casualty, Damage, ProbedUpgrade};
use crate::resolved::Loss;
use crate::rules::Subject;

pub(super) fn check<'a>(
    checker: &mut Checker<'_, 'a>,
    subject: &Subject<'_, 'a>,
    table: &Resource<'a>,
) -> Vec<Loss<'a>> {
    let Some(probed) = &subject.probed else { return Vec::new() };
    let is_allowed = subject.allows(Code::UpgradeDamage);
    let mut losses = Vec::new();
    let mut places = Vec::new();
    for placed in probed.resource.upgrades.iter().filter(|placed| placed.value.damage.is_loss()) {
        let found = &placed.value;
        let paths = paths_left(found, table);
        // State that is unreadable for no known cause has no path.
        if !paths.is_empty() || found.paths.is_empty() {
            losses.push(Loss { found, paths, is_allowed });
            places.push(probed.span(placed));
        }
    }
    let mut start = 0;
    for of_one_release in losses.chunk_by(|a, b| a.found.from == b.found.from) {
        subject.warn(checker.sink, warning(subject.name, of_one_release).at(&places[start]));
        start += of_one_release.len();
    }
    losses
}

fn members(json: &Json) -> Map {
    value_of(json).as_map().cloned().unwrap_or_default()
}

fn value_of(json: &Json) -> Value {
    Value::from_literal_json(&json.to_string()).unwrap_or_default()
}

/// The damaged paths at which the upgraded state is not what the release wants.
fn paths_left<'a>(found: &'a ProbedUpgrade, table: &Resource<'_>) -> Vec<&'a str> {
    let mut paths = Vec::from_iter(found.paths.iter().map(String::as_str));
    let Some(Casualty { schema_version, state, wanted, .. }) = &found.record else { return paths };
    let mut stored = Stored::new(table.name(), "", members(state));
    stored.schema_version = *schema_version;
    let Ok(upgraded) = table.upgrade(&stored) else { return paths };
    paths.retain(|path| {
        let values = path::values(&upgraded.state, path);
        let now = values.first().map(|value| value.without_marks()).unwrap_or_default();
        let Some(wanted) = wanted.get(*path).map(value_of) else {
            // The release plans an unknown value for want of a stored one.
            return now.is_null() || values == path::values(&stored.values, path);
        };
        let texts = now.as_str().zip(wanted.as_str());
        now != wanted
            && !texts.is_some_and(|(now, text)| upgraded.takes_for_digest(path, now, text))
    });
    paths
}

/// The worst of `losses` comes first.
fn warning(name: &str, losses: &[Loss<'_>]) -> Diagnostic {
    let ProbedUpgrade { from, damage, .. } = losses[0].found;
    let mut paths = BTreeSet::<&str>::new();
    let mut has_cure = false;
    for loss in losses {
        has_cure |= loss.found.steps.iter().any(|step| loss.paths.contains(&step.path()));
        paths.extend(loss.paths.iter().filter(|_| loss.found.damage == *damage));
    }
    let place = if paths.is_empty() { String::new() } else { format!(" for {}", listed(paths)) };
    let stored = format!("a `{name}` that {from} has stored");
    let message = match damage {
        Damage::Unreadable => format!("this release cannot read {stored}{place}"),
        Damage::Misread => {
            format!(
                "{stored} has a digest{place}, from which this release cannot tell a real change"
            )
        }
        _ => format!("{stored} is replaced{place}, although its program is unchanged"),
    };
    let help = if has_cure {
        "`schema-compiler suggest` drafts the upgrade".to_owned()
    } else {
        let code = Code::UpgradeDamage.as_str();
        format!(
            "no step is known to end it. If it is meant, tell your users, and write `allow = [\"{code}\"]`"
        )
    };
    Diagnostic::warning(Code::UpgradeDamage, message).help(help)
}
