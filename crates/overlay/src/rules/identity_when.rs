//! `identity_when`: where equal keys prove one object.

use schema_runtime::Resource;

use super::condition::{self, check_test, lower_test};
use super::identity::{OTHER_OBJECTS, written_keys};
use super::{Outcome, Rule, Section, Subject};
use crate::check::coverage::Lookup;
use crate::check::{Candidate, Checker, fit};
use crate::impact::Impact::Disruptive;
use crate::impact::{Comparison, Effects, RuleChange, unless_empty};
use crate::model::Found;
use crate::source::Located;
use crate::spelling::{FALSE, later};
use crate::syntax::node::Node;
use crate::syntax::reader::Reader;
use crate::syntax::tokens::Names;

pub(super) const RULE: Rule = Rule {
    keys: || vec![KEY],
    names: |_| Names::InKeys,
    vocabulary: Vec::new,
    read,
    resolve,
    compare,
};
const KEY: &str = "identity_when";

/// The condition is `None` for `false`.
pub(super) type WrittenIdentityWhen = Option<Located<Option<condition::WrittenCondition>>>;

fn read<'a>(reader: &mut Reader<'_, 'a>, node: &Node<'_>, section: &mut Section<'a>) {
    section.written.identity_when = reader.optional(node, KEY, |_, node| {
        if node.as_flag() == Some(false) {
            return Ok(node.locate(None));
        }
        if node
            .entries()
            .map_err(|_| node.expected("a table of paths and values, or `false`"))?
            .is_empty()
        {
            return Err(node
                .invalid("a condition needs a field")
                .help("`identity_when = false` switches off a wider rule"));
        }
        Ok(node.locate(Some(condition::WrittenCondition::condition(node)?)))
    });
}

fn resolve<'a>(
    checker: &mut Checker<'_, 'a>,
    subject: &Subject<'_, 'a>,
    outcome: &mut Outcome<'a>,
) {
    let has_identity = !outcome.resource.table.identity_keys().is_empty();
    let mut candidates = Vec::new();
    for Section { heading, written, .. } in &subject.sections {
        let Some(Located { value: written, span }) = &written.identity_when else { continue };
        let Some(written) = written else {
            candidates.extend(has_identity.then_some(Candidate {
                heading,
                span,
                meaning: &[][..],
                spelling: FALSE,
            }));
            continue;
        };
        let blocks = &checker.folder.blocks;
        let clauses = written.clauses(subject.root(), blocks, checker.sink);
        let mut tests = Vec::new();
        let mut spelled = Vec::new();
        let mut applies = has_identity;
        for (path, test) in &clauses {
            let fits = |found: &Found<'_>| {
                fit::compared(found.field).and_then(|()| check_test(test, found.field, blocks))
            };
            let found = checker.coverage.find(
                blocks,
                path,
                Lookup::new(KEY, heading, subject.root()),
                checker.sink,
                fits,
            );
            applies &= !found.is_empty();
            for Found { path, field } in found {
                tests.push((checker.text(&path), lower_test(checker.arena, test, &field.shape)));
                spelled.push((checker.text(&path), checker.text(&test.to_json())));
            }
        }
        let parts: Vec<_> =
            clauses.iter().map(|(path, _)| path).chain(written_keys(subject)).cloned().collect();
        checker.coverage.whole(span, &parts, applies, || {
            "no one resource has an `identity` and all the fields of this `identity_when`".into()
        });
        if applies {
            let spelled = checker.set(spelled);
            let spelling = later(checker.arena, move |speller, _| speller.values_by_path(spelled));
            candidates.push(Candidate { heading, span, meaning: checker.set(tests), spelling });
        }
    }
    if let Some((tests, fact)) = checker.settle(KEY, subject.name, candidates) {
        outcome.resource.table = outcome.resource.table.identity_when(tests);
        outcome.resource.facts.push(fact.on_if(!tests.is_empty()));
    }
}

fn compare(comparison: &Comparison<'_>) -> Vec<RuleChange> {
    let added = (Disruptive, "a rename keeps the object only where this holds");
    let effects = Effects { added, changed: OTHER_OBJECTS, removed: OTHER_OBJECTS };
    let meaning = |table| unless_empty(Resource::identity_tests(table));
    comparison.single(KEY, &effects, meaning, |side, _| comparison.as_stated(side, KEY))
}
