//! `refuse` with no `path`: inputs that the service would not take, whatever the action.

use std::collections::BTreeMap;

use super::{Outcome, Rule, Section, Subject, condition};
use crate::check::coverage::Lookup;
use crate::check::{Checker, fit};
use crate::diagnostic::Diagnostic;
use crate::impact::Impact::{Breaking, Safe};
use crate::impact::{Comparison, RuleChange, on_side};
use crate::resolved::{Fact, Stated};
use crate::spelling::{self, later};
use crate::syntax::node::Node;
use crate::syntax::reader::Reader;
use crate::syntax::tokens::Names;

pub(super) const RULE: Rule = Rule {
    keys: || vec![KEY],
    names: |_| Names::InItems,
    vocabulary: Vec::new,
    read,
    resolve,
    compare,
};
const KEY: &str = "refuse";

pub(super) type WrittenRefusals<'a> = Vec<(condition::WrittenCondition, &'a str)>;

fn read<'a>(reader: &mut Reader<'_, 'a>, node: &Node<'_>, section: &mut Section<'a>) {
    // Those with a path are rules on a field, whose reader also reports what is no table.
    for item in node.get(KEY).and_then(|list| list.items().ok()).unwrap_or_default() {
        if item.is_table() && item.get("path").is_none() {
            let refusal = read_item(reader, &item);
            section.written.refusals.extend(reader.sink.keep(refusal));
        }
    }
}

fn read_item<'a>(
    reader: &mut Reader<'_, 'a>,
    item: &Node<'_>,
) -> Result<(condition::WrittenCondition, &'a str), Diagnostic> {
    item.only(&["from", "message", "path", "to", "when"], reader.sink);
    let motion = item.get("when").filter(|when| when.text().is_ok());
    if let Some(of_change) = item.get("from").or(item.get("to")).or(motion) {
        return Err(of_change.invalid(format!(
            "this `{}` speaks of a change, which needs a `path`",
            of_change.name
        )));
    }
    Ok((
        condition::WrittenCondition::exact(&item.require("when")?)?,
        reader.text(&item.require("message")?)?,
    ))
}

fn resolve<'a>(
    checker: &mut Checker<'_, 'a>,
    subject: &Subject<'_, 'a>,
    outcome: &mut Outcome<'a>,
) {
    let mut all = BTreeMap::new();
    for Section { heading, written, .. } in &subject.sections {
        for &(ref condition, message) in &written.refusals {
            let Some(tests) =
                condition.resolve(checker, Lookup::new(KEY, heading, subject.root()), fit::input)
            else {
                continue;
            };
            let when = condition.spelling(checker.arena);
            let value = later(checker.arena, move |speller, path| {
                spelling::table([
                    ("when", when(speller, path)),
                    ("message", spelling::string(message)),
                ])
            });
            let stated = Stated { value, origin: Some(heading.origin(&condition.span, None)) };
            all.entry((tests, message)).or_insert(Fact::new(KEY, stated));
        }
    }
    outcome.resource.table = outcome.resource.table.refuse(checker.set(all.keys().copied()));
    outcome.resource.facts.extend(all.into_values());
}

fn compare(comparison: &Comparison<'_>) -> Vec<RuleChange> {
    let Comparison { old, new, .. } = *comparison;
    let mut changes = Vec::new();
    for (is_added, own, other) in [(false, old, new), (true, new, old)] {
        for ((condition, _), fact) in
            own.table.all_refusals().iter().zip(own.facts.iter().filter(|fact| fact.key == KEY))
        {
            // Another message changes nothing that works.
            if other.table.all_refusals().iter().any(|(theirs, _)| theirs == condition) {
                continue;
            }
            changes.push(RuleChange {
                path: None,
                key: KEY,
                effect: if is_added {
                    (Breaking, "programs that meet it are now refused")
                } else {
                    (Safe, "programs that met it are now accepted")
                },
                values: on_side(is_added, Some((fact.stated.value)(comparison.speller(), ""))),
                origins: on_side(is_added, fact.stated.origin.clone()),
            });
        }
    }
    changes
}
