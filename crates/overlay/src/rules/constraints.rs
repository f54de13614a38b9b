//! `conflicts_with`, `required_with`, `exactly_one_of` and `at_least_one_of`: which fields may be
//! written together.

use std::collections::BTreeMap;

use schema_runtime::table::Constraint;

use super::{Outcome, Rule, Section, Subject};
use crate::check::coverage::Lookup;
use crate::check::rank::SectionRank;
use crate::check::{Checker, fit};
use crate::diagnostic::{Code, Diagnostic};
use crate::impact::Impact::{Breaking, Disruptive, Safe};
use crate::impact::{Comparison, RuleChange, on_side};
use crate::probed::ProbedConstraint;
use crate::resolved::{Fact, Stated};
use crate::source::Span;
use crate::spelling::{self, later};
use crate::syntax::node::Node;
use crate::syntax::reader::{Path, Reader, Tables, path, path_at};
use crate::syntax::tokens::Names;

pub(super) const RULE: Rule = Rule {
    keys: || FORMS.map(Form::key).to_vec(),
    names,
    vocabulary: Vec::new,
    read,
    resolve,
    compare,
};
const FORMS: [Form; 4] =
    [Form::ConflictsWith, Form::RequiredWith, Form::ExactlyOneOf, Form::AtLeastOneOf];
const MOST_PAIRS: usize = 10_000;

pub(super) type WrittenConstraints = Vec<ConstraintRule>;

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
    stance: Stance,
}

#[derive(Clone, Copy, PartialEq)]
enum Stance {
    States,
    /// A constraint with `!`, which takes back the same one of the probe's or of a wider section.
    TakesBack,
}

fn read<'a>(reader: &mut Reader<'_, 'a>, node: &Node<'_>, section: &mut Section<'a>) {
    let rules = &mut section.written.constraints;
    for form in [Form::ConflictsWith, Form::RequiredWith] {
        for (first, others) in reader.by_path(node, form.key(), Tables::None, read_members) {
            for (other, stance) in others {
                let span = other.span.clone();
                rules.push(ConstraintRule {
                    form,
                    span,
                    paths: vec![first.clone(), other],
                    stance,
                });
            }
        }
    }
    for form in [Form::ExactlyOneOf, Form::AtLeastOneOf] {
        rules
            .extend(reader.each(node, form.key(), |reader, group| read_group(reader, group, form)));
    }
}

fn read_group(
    reader: &mut Reader<'_, '_>,
    group: &Node<'_>,
    form: Form,
) -> Result<ConstraintRule, Diagnostic> {
    if group.items().unwrap_or_default().is_empty() {
        let message = format!("`{}` takes groups of paths", form.key());
        return Err(group
            .invalid(message)
            .help(format!("write `{} = [[\"a\", \"b\"]]`", form.key())));
    }
    let (paths, stances): (Vec<_>, Vec<_>) = read_members(reader, group)?.into_iter().unzip();
    let stance = stances.first().copied().unwrap_or(Stance::States);
    if stances.iter().any(|other| *other != stance) {
        let error = group.invalid("only some paths of this group have a `!`");
        return Err(error.help("to take a group back, write each of its paths with `!`"));
    }
    Ok(ConstraintRule { form, paths, span: group.span(), stance })
}

fn read_members(
    reader: &mut Reader<'_, '_>,
    list: &Node<'_>,
) -> Result<Vec<(Path, Stance)>, Diagnostic> {
    reader.items(list, |_, item| match item.text()?.strip_prefix('!') {
        Some(rest) => Ok((path_at(rest, item)?, Stance::TakesBack)),
        None => Ok((path(item)?, Stance::States)),
    })
}

/// A constraint, with the rank of the narrowest section that states it. The probe's have none.
type Constraints<'a> = BTreeMap<Constraint<'a>, (Option<SectionRank>, Fact<'a>)>;

fn resolve<'a>(
    checker: &mut Checker<'_, 'a>,
    subject: &Subject<'_, 'a>,
    outcome: &mut Outcome<'a>,
) {
    let mut all = Constraints::new();
    add_written(checker, subject, &mut all);
    add_probed(checker, subject, &mut all);
    take_back(checker, subject, &mut all);
    outcome.resource.table = outcome.resource.table.constraints(checker.set(all.keys().copied()));
    outcome.resource.facts.extend(all.into_values().map(|(_, fact)| fact));
}

fn add_written<'a>(
    checker: &mut Checker<'_, 'a>,
    subject: &Subject<'_, 'a>,
    all: &mut Constraints<'a>,
) {
    for Section { heading, written, .. } in &subject.sections {
        for rule in written.constraints.iter().filter(|rule| rule.stance == Stance::States) {
            let form = rule.form;
            let groups = spell_out(checker, Lookup::new(form.key(), heading, subject.root()), rule);
            let cause =
                || format!("`{}` does not name two different fields of one resource", form.key());
            checker.coverage.whole(&rule.span, &rule.paths, !groups.is_empty(), cause);
            let origin = heading.origin(&rule.span, None);
            for paths in groups {
                let value = later(checker.arena, move |_, _| spell(form, paths));
                let fact = Fact {
                    paths,
                    ..Fact::new(form.key(), Stated { value, origin: Some(origin.clone()) })
                };
                all.entry(lower(form, paths)).or_insert((Some(heading.rank), fact));
            }
        }
    }
}

fn add_probed<'a>(
    checker: &mut Checker<'_, 'a>,
    subject: &Subject<'_, 'a>,
    all: &mut Constraints<'a>,
) {
    let Some(probed) = &subject.probed else { return };
    for constraint in &probed.resource.constraints {
        let (form, paths) = match &constraint.value {
            ProbedConstraint::ConflictsWith(pair) => (Form::ConflictsWith, &pair[..]),
            ProbedConstraint::RequiredWith(pair) => (Form::RequiredWith, &pair[..]),
            ProbedConstraint::ExactlyOneOf(group) => (Form::ExactlyOneOf, &group[..]),
            ProbedConstraint::AtLeastOneOf(group) => (Form::AtLeastOneOf, &group[..]),
        };
        if !probed.has_inputs(
            checker,
            subject,
            paths.iter().map(String::as_str),
            &probed.span(constraint),
        ) {
            continue;
        }
        let paths = checker
            .arena
            .alloc_slice_fill_iter(paths.iter().map(|path| spelled(checker, subject, path)));
        if form != Form::RequiredWith {
            paths.sort_unstable();
        }
        let paths = &*paths;
        let stated =
            probed.stated(constraint, later(checker.arena, move |_, _| spell(form, paths)));
        all.entry(lower(form, paths))
            .or_insert((None, Fact { paths, ..Fact::new(form.key(), stated) }));
    }
}

fn take_back<'a>(
    checker: &mut Checker<'_, 'a>,
    subject: &Subject<'_, 'a>,
    all: &mut Constraints<'a>,
) {
    let mut taken_back = Vec::new();
    for Section { heading, written, .. } in &subject.sections {
        for rule in written.constraints.iter().filter(|rule| rule.stance == Stance::TakesBack) {
            let before = taken_back.len();
            for paths in
                spell_out(checker, Lookup::new(rule.form.key(), heading, subject.root()), rule)
            {
                let constraint = lower(rule.form, paths);
                if all.get(&constraint).is_some_and(|(rank, _)| *rank < Some(heading.rank)) {
                    taken_back.push(constraint);
                }
            }
            let cause = || {
                format!(
                    "neither the probe nor a wider rule has this `{}` to take back",
                    rule.form.key()
                )
            };
            checker.coverage.whole(&rule.span, &rule.paths, taken_back.len() > before, cause);
        }
    }
    for constraint in &taken_back {
        all.remove(constraint);
    }
}

/// A probed path, with the steps through maps that a table's has.
fn spelled<'a>(checker: &Checker<'_, 'a>, subject: &Subject<'_, 'a>, path: &str) -> &'a str {
    checker.text(&checker.folder.blocks.spell(subject.root(), path))
}

/// The pairs or the group that a rule stands for, with no wildcard left.
fn spell_out<'a>(
    checker: &mut Checker<'_, 'a>,
    lookup: Lookup<'_>,
    rule: &ConstraintRule,
) -> Vec<&'a [&'a str]> {
    let mut members: Vec<Vec<&'a str>> = Vec::new();
    for path in &rule.paths {
        let found =
            checker.coverage.find(&checker.folder.blocks, path, lookup, checker.sink, |found| {
                fit::input(found.field)
            });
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
        let message =
            format!("this `{}` stands for more than {MOST_PAIRS} pairs of fields", rule.form.key());
        checker.sink.push_once(
            Diagnostic::error(Code::TooLarge, message).at(&rule.span).help("narrow its wildcards"),
        );
        return Vec::new();
    }
    let mut pairs = Vec::new();
    for &first in &members[0] {
        for &second in members[1].iter().filter(|second| **second != first) {
            let pair =
                if is_symmetric && second < first { [second, first] } else { [first, second] };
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
        Form::ConflictsWith | Form::RequiredWith => {
            spelling::table([(paths[0], spelling::strings(&paths[1..]))])
        }
        Form::ExactlyOneOf | Form::AtLeastOneOf => spelling::array([spelling::strings(paths)]),
    }
}

fn compare(comparison: &Comparison<'_>) -> Vec<RuleChange> {
    let Comparison { old, new, .. } = *comparison;
    let has_default =
        |path: &&str| new.table.field(path).is_some_and(|field| field.default_value().is_some());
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

fn names(key: &str) -> Names {
    let is_by_path = [Form::ConflictsWith, Form::RequiredWith].map(Form::key).contains(&key);
    if is_by_path { Names::InKeysAndValues } else { Names::InItems }
}
