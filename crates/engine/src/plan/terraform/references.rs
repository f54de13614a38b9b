//! Why a written field is unknown: it waits for a new resource, or its expression gives null and
//! leaves it to the provider.

use std::collections::HashSet;

use schema_runtime::Value;
use serde_json::value::RawValue;

use super::json::{Action, Declared, Document, Module};
use crate::plan::Operation;
use crate::plan::source::value;
use crate::terraform::address::steps;

pub(super) struct References<'d> {
    root: &'d Module<'d>,
    /// The blocks that have a create, and the module calls around those.
    creating: HashSet<String>,
}

impl<'d> References<'d> {
    pub(super) fn new(document: &'d Document<'d>) -> Self {
        let mut creating = HashSet::new();
        for resource in document.resource_changes.iter().flatten() {
            if resource.change.actions.contains(&Action::Create) {
                let names = names_in(&resource.address);
                creating.extend((1..=names.len()).map(|length| names[..length].join(".")));
            }
        }
        References { root: &document.configuration.root_module, creating }
    }

    /// The unknown fields of `operation` that wait for a new resource.
    pub(super) fn awaiting(&self, operation: &Operation, declared: &Declared<'_>) -> Vec<String> {
        let mut calls = names_in(&operation.address);
        calls.pop();
        let mut fields = Vec::new();
        for (name, expression) in &declared.expressions {
            let planned = operation.after.as_ref().and_then(|after| after.get(name));
            if planned == Some(&Value::Unknown) && self.awaits(expression, &calls) {
                fields.push(name.clone());
            }
        }
        fields
    }

    /// Follows a variable up through the module `calls`. The JSON does not show what a local is.
    fn awaits(&self, expression: &RawValue, calls: &[&str]) -> bool {
        let expression = value(Some(expression)).unwrap_or_default();
        let references = expression.get("references").as_list().unwrap_or_default();
        let mut targets = HashSet::new();
        for reference in references.iter().filter_map(Value::as_str) {
            targets.extend(names_in(reference).first().copied());
        }
        targets.into_iter().any(|target| match target.strip_prefix("var.") {
            Some(variable) => self
                .argument(variable, calls)
                .is_some_and(|argument| self.awaits(argument, &calls[..calls.len() - 1])),
            None => self.creating.contains(&[calls, &[target]].concat().join(".")),
        })
    }

    /// What the last of `calls` gives for a variable.
    fn argument(&self, variable: &str, calls: &[&str]) -> Option<&'d RawValue> {
        let mut module = self.root;
        let mut arguments = None;
        for name in calls {
            let call = module.module_calls.get(name.strip_prefix("module.")?)?;
            arguments = Some(&call.expressions);
            module = &call.module;
        }
        arguments?.get(variable).copied()
    }
}

fn names_in(address: &str) -> Vec<&str> {
    steps(address).iter().map(|step| step.name).collect()
}
