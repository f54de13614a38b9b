//! `identity_when`: where equal keys prove one object.

use schema_runtime::{Resource, Value};

use super::identity::{OTHER_OBJECTS, written_keys};
use super::{Outcome, Rule, Section, Subject};
use crate::check::coverage::Lookup;
use crate::check::{Candidate, Checker, fit};
use crate::diagnostic::Diagnostic;
use crate::impact::Impact::Disruptive;
use crate::impact::{Comparison, Effects, RuleChange, unless_empty};
use crate::model::Found;
use crate::source::Located;
use crate::spelling::{FALSE, later};
use crate::syntax::node::Node;
use crate::syntax::reader::{Path, Reader, path_at};

pub(super) const RULE: Rule = Rule { keys: || vec![KEY], vocabulary: Vec::new, read, resolve, compare };
const KEY: &str = "identity_when";

/// Empty for `false`.
pub(super) type Written = Option<Located<Vec<(Path, Value)>>>;

fn read<'a>(reader: &mut Reader<'_, 'a>, node: &Node<'_>, section: &mut Section<'a>) {
    section.written.identity_when = reader.optional(node, KEY, |_, node| read_condition(node));
}

fn read_condition(node: &Node<'_>) -> Result<Located<Vec<(Path, Value)>>, Diagnostic> {
    let mut tests = Vec::new();
    if node.as_flag() != Some(false) {
        let entries = node.entries().map_err(|_| node.expected("a table of paths and values, or `false`"))?;
        if entries.is_empty() {
            let help = "`identity_when = false` switches off a wider rule";
            return Err(node.invalid("a condition needs a field").help(help));
        }
        for entry in &entries {
            collect(entry, entry.name, &mut tests)?;
        }
    }
    Ok(node.locate(tests))
}

/// A table is more path, so that quoted and unquoted dotted keys mean the same.
fn collect(node: &Node<'_>, path: &str, found: &mut Vec<(Path, Value)>) -> Result<(), Diagnostic> {
    let entries = node.entries().unwrap_or_default();
    if entries.is_empty() {
        found.push((path_at(path, node)?, node.literal()?));
    }
    entries.iter().try_for_each(|entry| collect(entry, &format!("{path}.{}", entry.name), found))
}

fn resolve<'a>(checker: &mut Checker<'_, 'a>, subject: &Subject<'_, 'a>, outcome: &mut Outcome<'a>) {
    let blocks = &checker.folder.blocks;
    let mut candidates = Vec::new();
    for Section { heading, written, .. } in &subject.sections {
        let Some(Located { value: tests, span }) = &written.identity_when else { continue };
        let (mut pairs, mut applies) = (Vec::new(), !outcome.resource.table.identity_keys().is_empty());
        for (path, value) in tests {
            let fits = |found: &Found<'_>| fit::compared(found.field).and(fit::literal(value, found.field, blocks));
            let found =
                checker.coverage.find(blocks, path, Lookup::new(KEY, heading, subject.root()), checker.sink, fits);
            applies &= !found.is_empty();
            pairs.extend(found.iter().map(|found| (checker.text(&found.path), checker.text(&value.to_json()))));
        }
        let parts: Vec<_> = tests.iter().map(|(path, _)| path).chain(written_keys(subject)).cloned().collect();
        checker.coverage.whole(span, &parts, applies || tests.is_empty(), || {
            "no one resource has an `identity` and all the fields of this `identity_when`".into()
        });
        if applies {
            let pairs = checker.set(pairs);
            let spelling = if pairs.is_empty() {
                FALSE
            } else {
                later(checker.arena, move |speller, _| speller.values_by_path(pairs))
            };
            candidates.push(Candidate { heading, span, meaning: pairs, spelling });
        }
    }
    if let Some((pairs, fact)) = checker.settle(KEY, subject.name, candidates) {
        outcome.resource.table = outcome.resource.table.identity_when(pairs);
        outcome.resource.facts.push(fact.on_if(!pairs.is_empty()));
    }
}

fn compare(comparison: &Comparison<'_>) -> Vec<RuleChange> {
    let added = (Disruptive, "a rename keeps the object only where this holds");
    let effects = Effects { added, changed: OTHER_OBJECTS, removed: OTHER_OBJECTS };
    let meaning = |table| unless_empty(Resource::identity_conditions(table));
    comparison.single(KEY, &effects, meaning, |side, _| comparison.as_stated(side, KEY))
}
