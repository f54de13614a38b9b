//! `conflicts_with`, `required_with`, `exactly_one_of` and `at_least_one_of`: which fields may be written together.

use std::collections::BTreeMap;

use schema_runtime::table::Constraint;

use super::{Outcome, Rule, Section, Subject};
use crate::check::coverage::Lookup;
use crate::check::{Checker, fit};
use crate::diagnostic::{Code, Diagnostic};
use crate::impact::Impact::{Breaking, Disruptive, Safe};
use crate::impact::{Comparison, RuleChange, on_side};
use crate::probed::ProbedConstraint;
use crate::resolved::{Fact, Stated};
use crate::source::Span;
use crate::spelling::{self, later};
use crate::syntax::node::Node;
use crate::syntax::reader::{Path, Reader, Tables};

pub(super) const RULE: Rule =
    Rule { keys: || FORMS.map(Form::key).to_vec(), vocabulary: Vec::new, read, resolve, compare };
const FORMS: [Form; 4] = [Form::ConflictsWith, Form::RequiredWith, Form::ExactlyOneOf, Form::AtLeastOneOf];
const MOST_PAIRS: usize = 10_000;

pub(super) type Written = Vec<ConstraintRule>;

#[derive(Clone, Copy, PartialEq)]
enum Form {
    ConflictsWith,
    RequiredWith,
    ExactlyOneOf,
    AtLeastOneOf,
}

impl Form {
    fn key(self) -> &'static str {
        match self {
            Form::ConflictsWith => "conflicts_with",
            Form::RequiredWith => "required_with",
            Form::ExactlyOneOf => "exactly_one_of",
            Form::AtLeastOneOf => "at_least_one_of",
        }
    }
}

pub(super) struct ConstraintRule {
    form: Form,
    /// A pair, or a group.
    paths: Vec<Path>,
    span: Span,
}

fn read<'a>(reader: &mut Reader<'_, 'a>, node: &Node<'_>, section: &mut Section<'a>) {
    let rules = &mut section.written.constraints;
    for form in [Form::ConflictsWith, Form::RequiredWith] {
        for (first, others) in reader.by_path(node, form.key(), Tables::None, Reader::paths) {
            for other in others {
                rules.push(ConstraintRule { form, span: other.span.clone(), paths: vec![first.clone(), other] });
            }
        }
    }
    for form in [Form::ExactlyOneOf, Form::AtLeastOneOf] {
        rules.extend(reader.each(node, form.key(), |reader, group| read_group(reader, group, form)));
    }
}

fn read_group(reader: &mut Reader<'_, '_>, group: &Node<'_>, form: Form) -> Result<ConstraintRule, Diagnostic> {
    if group.items().unwrap_or_default().is_empty() {
        let message = format!("`{}` takes groups of paths", form.key());
        return Err(group.invalid(message).help(format!("write `{} = [[\"a\", \"b\"]]`", form.key())));
    }
    Ok(ConstraintRule { form, paths: reader.paths(group)?, span: group.span() })
}

fn resolve<'a>(checker: &mut Checker<'_, 'a>, subject: &Subject<'_, 'a>, outcome: &mut Outcome<'a>) {
    let mut all = BTreeMap::new();
    for Section { heading, written, .. } in &subject.sections {
        for rule in &written.constraints {
            let groups = spell_out(checker, Lookup::new(rule.form.key(), heading, subject.root()), rule);
            let cause = || format!("`{}` does not name two different fields of one resource", rule.form.key());
            checker.coverage.whole(&rule.span, &rule.paths, !groups.is_empty(), cause);
            let (form, origin) = (rule.form, heading.origin(&rule.span, None));
            for paths in groups {
                let stated = Stated {
                    value: later(checker.arena, move |_, _| spell(form, paths)),
                    origin: Some(origin.clone()),
                };
                all.entry(lower(form, paths)).or_insert(Fact { paths, ..Fact::new(form.key(), stated) });
            }
        }
    }
    if let Some(probed) = &subject.probed {
        for constraint in &probed.resource.constraints {
            let (form, paths) = match &constraint.value {
                ProbedConstraint::ConflictsWith(pair) => (Form::ConflictsWith, &pair[..]),
                ProbedConstraint::RequiredWith(pair) => (Form::RequiredWith, &pair[..]),
                ProbedConstraint::ExactlyOneOf(group) => (Form::ExactlyOneOf, &group[..]),
                ProbedConstraint::AtLeastOneOf(group) => (Form::AtLeastOneOf, &group[..]),
            };
            if probed.has_inputs(checker, subject, paths.iter().map(String::as_str), &probed.span(constraint)) {
                let paths =
                    checker.arena.alloc_slice_fill_iter(paths.iter().map(|path| spelled(checker, subject, path)));
                if form != Form::RequiredWith {
                    paths.sort_unstable();
                }
                let paths = &*paths;
                let stated = probed.stated(constraint, later(checker.arena, move |_, _| spell(form, paths)));
                all.entry(lower(form, paths)).or_insert(Fact { paths, ..Fact::new(form.key(), stated) });
            }
        }
    }
    outcome.resource.table = outcome.resource.table.constraints(checker.set(all.keys().copied()));
    outcome.resource.facts.extend(all.into_values());
}

/// A probed path, with the steps through maps that a table's has.
fn spelled<'a>(checker: &Checker<'_, 'a>, subject: &Subject<'_, 'a>, path: &str) -> &'a str {
    checker.text(&checker.folder.blocks.spell(subject.root(), path))
}

/// The pairs or the group that a rule stands for, with no wildcard left.
fn spell_out<'a>(checker: &mut Checker<'_, 'a>, lookup: Lookup<'_>, rule: &ConstraintRule) -> Vec<&'a [&'a str]> {
    let mut members: Vec<Vec<&'a str>> = Vec::new();
    for path in &rule.paths {
        let found =
            checker.coverage.find(&checker.folder.blocks, path, lookup, checker.sink, |found| fit::input(found.field));
        members.push(found.iter().map(|found| checker.text(&found.path)).collect());
    }
    if members.iter().any(Vec::is_empty) {
        return Vec::new();
    }
    let is_symmetric = match rule.form {
        Form::ExactlyOneOf | Form::AtLeastOneOf => return vec![checker.set(members.concat())],
        Form::ConflictsWith => true,
        Form::RequiredWith => false,
    };
    if members[0].len() * members[1].len() > MOST_PAIRS {
        let message = format!("this `{}` stands for more than {MOST_PAIRS} pairs of fields", rule.form.key());
        checker.sink.push_once(Diagnostic::error(Code::TooLarge, message).at(&rule.span).help("narrow its wildcards"));
        return Vec::new();
    }
    let mut pairs = Vec::new();
    for &first in &members[0] {
        for &second in members[1].iter().filter(|second| **second != first) {
            let pair = if is_symmetric && second < first { [second, first] } else { [first, second] };
            pairs.push(&*checker.arena.alloc_slice_copy(&pair));
        }
    }
    pairs
}

fn lower<'a>(form: Form, paths: &'a [&'a str]) -> Constraint<'a> {
    match form {
        Form::ConflictsWith => Constraint::Conflict(paths[0], paths[1]),
        Form::RequiredWith => Constraint::Requires(paths[0], paths[1]),
        Form::ExactlyOneOf => Constraint::ExactlyOneOf(paths),
        Form::AtLeastOneOf => Constraint::AtLeastOneOf(paths),
    }
}

fn spell(form: Form, paths: &[&str]) -> String {
    match form {
        Form::ConflictsWith | Form::RequiredWith => spelling::table([(paths[0], spelling::strings(&paths[1..]))]),
        Form::ExactlyOneOf | Form::AtLeastOneOf => spelling::array([spelling::strings(paths)]),
    }
}

fn compare(comparison: &Comparison<'_>) -> Vec<RuleChange> {
    let Comparison { old, new, .. } = *comparison;
    let has_default = |path: &&str| new.table.field(path).is_some_and(|field| field.default_value().is_some());
    let mut changes = Vec::new();
    for (is_added, own, other) in [(false, old, new), (true, new, old)] {
        let facts = own.facts.iter().filter(|fact| FORMS.iter().any(|form| form.key() == fact.key));
        for (constraint, fact) in own.table.all_constraints().iter().zip(facts) {
            if other.table.all_constraints().binary_search(constraint).is_ok() {
                continue;
            }
            let effect = if is_added {
                (Breaking, "programs that do not meet it are now refused")
            } else if fact.paths.iter().any(has_default) {
                (Disruptive, "a default that was withheld is now sent")
            } else {
                (Safe, "programs that did not meet it are now accepted")
            };
            changes.push(RuleChange {
                path: fact.paths.first().map(|path| path.to_string()),
                key: fact.key,
                effect,
                values: on_side(is_added, Some((fact.stated.value)(comparison.speller(), ""))),
                origins: on_side(is_added, fact.stated.origin.clone()),
            });
        }
    }
    changes
}
