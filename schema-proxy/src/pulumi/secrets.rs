//! Marks that the engine cannot put back.
//!
//! It sends a provider that declines secrets plain values, and marks the answer like the request,
//! name by name. A value that the proxy has put under another name, or brought back from the state,
//! has nothing there to be marked like. The proxy was never told whether it was a secret, so it
//! marks it as one.

use std::collections::BTreeSet;

use schema_runtime::table::Step;
use schema_runtime::{Map, Value};

use super::exchange::Exchange;
use super::past::Past;

impl Exchange<'_> {
    /// Marks some top-level `fields` as secret. They have the table's names, and `answer` has
    /// Pulumi's.
    pub(super) fn conceal(&self, answer: &mut Map, fields: &BTreeSet<String>) {
        for name in fields.iter().filter(|name| !self.accepts_secrets() && *name != "id") {
            if let Some(value) = answer
                .get_mut(&self.rules.pulumi_path(name))
                .filter(|value| !matches!(value, Value::Bool(_)))
            {
                *value = std::mem::take(value).into_secret();
            }
        }
    }

    /// The top-level fields into which an upgrade has put something from under another name.
    pub(super) fn moved(&self, past: &Past) -> BTreeSet<String> {
        let original = &past.outputs.members;
        let before = &past.stored.values;
        let after = &past.upgraded.state;
        if self.outputs_for(past, after) == *original {
            return BTreeSet::new();
        }
        let steps: Vec<_> =
            self.rules.table.all_upgrades().iter().flat_map(|upgrade| upgrade.steps()).collect();
        let is_target = |name: &str| {
            steps.iter().any(|step| match step {
                Step::Rename(_, path) | Step::Template(path, _) => {
                    path.split('.').next() == Some(name)
                }
                other => matches!(other, Step::Rust(_)),
            })
        };
        // The release that wrote the outputs may have had another name or shape for a field.
        let respelled = self.rules.for_pulumi(before.clone());
        let mut moved = BTreeSet::new();
        for name in after.keys().filter(|name| !name.starts_with("__")) {
            let own = self.rules.pulumi_path(name);
            let is_filled = is_target(name) && plain(before, name) != plain(after, name);
            if is_filled || plain(&respelled, &own) != plain(original, &own) {
                moved.insert(name.clone());
            }
        }
        moved
    }
}

/// A member with no marks, and with unset written in one way.
fn plain(members: &Map, name: &str) -> Value {
    fn tidy(value: &Value) -> Value {
        match value.reveal() {
            Value::List(items) if items.is_empty() => Value::Null,
            Value::List(items) => Value::List(items.iter().map(tidy).collect()),
            Value::Map(all) => Value::Map(
                all.iter()
                    .map(|(name, each)| (name.clone(), tidy(each)))
                    .filter(|(_, each)| !each.is_null())
                    .collect(),
            ),
            other => other.clone(),
        }
    }
    members.get(name).map(tidy).unwrap_or_default()
}
