//! One stack's plan under both sides.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use schema_overlay::diagnostic::{Diagnostic, Diagnostics};
use schema_overlay::resolved::Resolved;
use schema_runtime::{Action, Map, Plan, PlanStep, Severity};
use serde::Serialize;

use crate::review::Impact;
use crate::stack::Stack;

/// Both sides must draw the same names.
const SEED: &str = "review";

/// A resource for which the two plans differ.
#[derive(Serialize)]
pub(crate) struct Altered {
    pub(crate) r#type: String,
    pub(crate) name: String,
    pub(crate) impact: Impact,
    pub(crate) old: Treatment,
    pub(crate) new: Treatment,
    /// The inputs that both plans send, with other values.
    pub(crate) inputs: Vec<String>,
}

impl Altered {
    /// The two treatments, in which `quote` is given all that comes from a schema or the stack.
    pub(crate) fn sentence(&self, quote: impl Fn(&str) -> String) -> String {
        let [kind, name, old, new] =
            [&self.r#type, &self.name, &self.old.to_string(), &self.new.to_string()]
                .map(|text| quote(text));
        let sent = if self.inputs.is_empty() {
            String::new()
        } else {
            format!(", with other values for {}", quote(&self.inputs.join(", ")))
        };
        format!("{kind} {name}: {old} -> {new}{sent}")
    }
}

/// What one plan does to a resource.
#[derive(Clone, Default, PartialEq, Serialize)]
pub(crate) struct Treatment {
    /// Empty where the plan fails or has no table for it.
    actions: Vec<&'static str>,
    delete_first: bool,
    paths: Vec<String>,
    #[serde(skip)]
    harm: u8,
    #[serde(skip)]
    sent: Option<Map>,
}

impl fmt::Display for Treatment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&if self.actions.is_empty() {
            "no step".into()
        } else {
            self.actions.join(", then ")
        })?;
        f.write_str(if self.delete_first { ", deleting first" } else { "" })?;
        if self.paths.is_empty() { Ok(()) } else { write!(f, " ({})", self.paths.join(", ")) }
    }
}

fn treatments(plan: &Plan) -> BTreeMap<(&str, &str), Treatment> {
    let mut all: BTreeMap<_, Treatment> = BTreeMap::new();
    for step @ PlanStep { type_name, name, action, delete_first, inputs, .. } in &plan.steps {
        let treatment = all.entry((type_name.as_str(), name.as_str())).or_default();
        treatment.actions.push(action.as_str());
        treatment.delete_first |= delete_first;
        treatment.paths.extend(step.redacted().changes.into_iter().map(|change| change.path));
        if matches!(action, Action::Create | Action::Update | Action::Replace) {
            treatment.sent.clone_from(inputs);
        }
        treatment.harm = treatment.harm.max(match action {
            Action::Same | Action::Forget => 0,
            Action::Update | Action::Create => 1,
            _ => 2,
        });
    }
    all
}

fn differing(old: &Map, new: &Map) -> Vec<String> {
    let names: BTreeSet<_> = old.keys().chain(new.keys()).collect();
    names.into_iter().filter(|name| old.get(*name) != new.get(*name)).cloned().collect()
}

pub(crate) fn altered(
    stack: &Stack,
    old: &[Resolved<'_>],
    new: &[Resolved<'_>],
    sink: &mut Diagnostics,
) -> Vec<Altered> {
    let [old, new] = [old, new].map(|providers| stack.plan(providers, SEED));
    for problem in old
        .problems
        .iter()
        .filter(|problem| problem.severity == Severity::Error && !new.problems.contains(problem))
    {
        let earlier = Diagnostic::from(problem.clone());
        sink.push(Diagnostic::warning(
            earlier.code,
            format!("before the change, the plan fails: {}", earlier.message),
        ));
    }
    sink.extend(new.problems.iter().cloned());

    let [before, after] = [&old, &new].map(treatments);
    let resources: BTreeSet<_> = before.keys().chain(after.keys()).collect();
    let compare = |key: &(&str, &str)| {
        let [was, is] = [&before, &after].map(|side| side.get(key).cloned().unwrap_or_default());
        let inputs = was
            .sent
            .as_ref()
            .zip(is.sent.as_ref())
            .map_or(Vec::new(), |(was, is)| differing(was, is));
        // Either order of a replacement's halves can do harm: one loses the object, the other
        // leaves a gap.
        let does_more = is.paths.iter().any(|path| !was.paths.contains(path))
            || is.delete_first != was.delete_first
            || !inputs.is_empty();
        let impact = if was == is {
            return None;
        } else if new.failed() {
            Impact::Breaking
        } else if is.harm > was.harm || is.harm == was.harm && does_more {
            Impact::Disruptive
        } else if was.actions.is_empty() {
            Impact::Safe
        } else {
            Impact::Masking
        };
        Some(Altered {
            r#type: key.0.to_owned(),
            name: key.1.to_owned(),
            impact,
            old: was,
            new: is,
            inputs,
        })
    };
    let mut altered: Vec<_> = resources.into_iter().filter_map(compare).collect();
    altered.sort_by_key(|step| std::cmp::Reverse(step.impact));
    altered
}
