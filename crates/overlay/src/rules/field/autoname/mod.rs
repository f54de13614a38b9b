//! `autoname`: a name is generated where the user writes none. Its options merge key by key.

mod faults;
mod options;
mod pattern;

use std::collections::BTreeMap;

use faults::{Fault, faults};
use options::{KEYS, NameOption, Setting};
use schema_runtime::create::NameRule;
use schema_runtime::table::Naming;

use super::{FieldKey, FieldRule, Meaning, Row, Site, Statement, Within, is_required};
use crate::check::Checker;
use crate::check::fit::{self, Misfit, require};
use crate::diagnostic::{Code, Diagnostic};
use crate::impact::Impact::{Breaking, Disruptive, Safe};
use crate::impact::{Effect, FieldSide};
use crate::model::{Attribute, Presence, Shape};
use crate::rules::Subject;
use crate::rules::condition::{self, check_test, lower_test};
use crate::source::{Located, Span};
use crate::spelling::FALSE;
use crate::syntax::node::Node;
use crate::syntax::reader::{Reader, Tables};
use crate::syntax::tokens::Names;

pub(super) const KEY: FieldKey = FieldKey {
    names: &[NAME],
    paths: Names::InKeys,
    vocabulary: options::vocabulary,
    read,
    apply,
    loosest,
    finish: None,
    impact,
};
const NAME: &str = "autoname";

/// The options of a generated name, or none for `false`.
pub(super) struct Autoname<'a>(Option<Vec<NameOption<'a>>>);

fn loosest() -> Meaning<'static> {
    Meaning::Autoname(Autoname(Some(Vec::new())))
}

fn read<'a>(reader: &mut Reader<'_, 'a>, section: &Node<'_>) -> Vec<Statement<'a>> {
    let mut statements = Vec::new();
    for (path, options) in reader.by_path(section, NAME, Tables::WithKeys(KEYS), read_options) {
        let spelling = options
            .as_ref()
            .map_or(FALSE, |options| options::spelling(reader.arena, options.iter()));
        statements.push(Statement {
            key: NAME,
            path,
            meaning: Meaning::Autoname(Autoname(options)),
            spelling,
        });
    }
    statements
}

fn read_options<'a>(
    reader: &mut Reader<'_, 'a>,
    node: &Node<'_>,
) -> Result<Option<Vec<NameOption<'a>>>, Diagnostic> {
    if let Some(is_on) = node.as_flag() {
        return Ok(is_on.then(Vec::new));
    }
    node.entries().map_err(|_| node.expected("a table of options, `true` or `false`"))?;
    Ok(Some(options::read(reader, node)))
}

impl Autoname<'_> {
    pub(super) fn fits(&self, field: &Attribute, within: Within) -> Result<(), Misfit> {
        require(
            !within.a_set || self.0.is_none(),
            "nothing says which element of a set a stored name belongs to",
        )?;
        fit::compared(field)?;
        require(field.shape.can_be(&|shape| *shape == Shape::String), "a name is a string")?;
        require(
            field.facts.values.is_empty(),
            "it is an enum, and no generated name is one of its values",
        )
    }
}

fn is_on(meaning: &Meaning<'_>) -> Option<bool> {
    if let Meaning::Autoname(Autoname(options)) = meaning { Some(options.is_some()) } else { None }
}

/// The rule by which the field gets a generated name.
pub(super) fn rule_on<'s, 'a>(site: &Site<'s, 'a>) -> Option<&'s FieldRule<'a>> {
    site.rules
        .iter()
        .copied()
        .find(|rule| rule.key == NAME)
        .filter(|rule| is_on(&rule.meaning) == Some(true))
}

fn apply<'a>(checker: &mut Checker<'_, 'a>, site: &Site<'_, 'a>, row: &mut Row<'a>) {
    let Some((narrowest, is_on, mut fact)) = site.strongest(checker, is_on) else { return };
    if is_on {
        let merged = merge(checker, site);
        let mut namings = Vec::new();
        for option in &merged {
            match (&option.condition, option.setting) {
                (Some(condition), _) => {
                    namings.push(suffix_condition(checker, site.subject, condition, &option.span))
                }
                (None, Setting::Set(naming, _)) => namings.push(naming),
                (None, Setting::Unset) => {}
            }
        }
        let namings = &*checker.arena.alloc_slice_copy(&namings);
        check(checker, site, namings, &merged, &narrowest.path.span);
        row.field = row.field.autoname(namings);
        row.make_optional();
        fact.stated.value = options::spelling(checker.arena, merged.into_iter());
    }
    row.facts.push(fact.on_if(is_on));
}

/// The narrowest setting of each option, among the rules that no `false` outranks.
fn merge<'s, 'a>(checker: &mut Checker<'_, 'a>, site: &Site<'s, 'a>) -> Vec<&'s NameOption<'a>> {
    let off =
        site.rules.iter().find(|rule| is_on(&rule.meaning) == Some(false)).map(|rule| rule.rank);
    let mut merged = BTreeMap::new();
    for rule in site.rules.iter().filter(|rule| Some(rule.rank) > off) {
        let Meaning::Autoname(Autoname(Some(options))) = &rule.meaning else { continue };
        for option in options {
            let (rank, held) = *merged.entry(option.position).or_insert((rule.rank, option));
            if rank == rule.rank && held.setting != option.setting {
                checker.disagree(
                    NAME,
                    &format!("{}.{}", site.field.name, KEYS[option.position]),
                    &held.span,
                    &option.span,
                );
            }
        }
    }
    merged.into_values().map(|(_, option)| option).collect()
}

fn check<'a>(
    checker: &mut Checker<'_, 'a>,
    site: &Site<'_, 'a>,
    namings: &[Naming<'a>],
    merged: &[&NameOption<'a>],
    span: &Span,
) {
    let Ok(rule) = NameRule::new(namings) else { return };
    let name = &site.field.name;
    let subject = site.subject;
    let span_of = |keys: &[&str]| {
        let written =
            keys.iter().find_map(|key| merged.iter().find(|option| KEYS[option.position] == *key));
        written.map_or(span, |option| &option.span)
    };
    for Fault { keys, cause } in faults(&rule) {
        let message = format!("no generated `{name}` can be valid: {cause}");
        checker.sink.push(Diagnostic::error(Code::ImpossibleName, message).at(span_of(keys)));
    }
    if site.field.presence != Presence::Required {
        let message = format!(
            "`{name}` of `{}` is already optional, and will now be sent a generated name",
            subject.name
        );
        let help = "if that is meant, add `allow = [\"already-optional\"]`";
        subject.warn(
            checker.sink,
            Diagnostic::warning(Code::AlreadyOptional, message).at(span).help(help),
        );
    }
}

fn suffix_condition<'a>(
    checker: &mut Checker<'_, 'a>,
    subject: &Subject<'_, 'a>,
    written: &condition::WrittenCondition,
    span: &Span,
) -> Naming<'a> {
    let blocks = &checker.folder.blocks;
    let mut tests = Vec::new();
    for (Located { value: path, .. }, test) in written.clauses(subject.root(), blocks, checker.sink)
    {
        let Some(field) = blocks.field_at(subject.root(), path.as_str()) else {
            let message =
                format!("`suffix_when` names `{path}`, but `{}` has no such field", subject.name);
            let nearest = blocks.nearest_field(&[subject.root()], &path);
            checker
                .sink
                .push(Diagnostic::error(Code::UNKNOWN_FIELD, message).at(span).maybe_help(nearest));
            continue;
        };
        match fit::input(field).and_then(|()| check_test(test, field, blocks)) {
            Ok(()) => tests
                .push((checker.text(path.as_str()), lower_test(checker.arena, test, &field.shape))),
            Err(misfit) => {
                let message = format!(
                    "`suffix_when` does not fit `{path}` ({}): {}",
                    field.shape, misfit.cause
                );
                checker.sink.push(Diagnostic::error(Code::RuleMisfit, message).at(span));
            }
        }
    }
    Naming::SuffixWhen(checker.set(tests))
}

fn impact(old: FieldSide<'_>, new: FieldSide<'_>) -> Option<Effect> {
    Some(match (old.row.naming(), new.row.naming()) {
        (was, is) if was == is => return None,
        (None, _) if is_required(old.row) => (Safe, "programs may leave it out"),
        (None, _) => (Disruptive, "stored resources with no name now get a generated one"),
        (_, None) if is_required(new.row) => (Breaking, "programs that leave it out fail"),
        (_, None) => (Disruptive, "stored resources may lose their generated name"),
        _ => (Safe, "new names look different, and stored ones are kept"),
    })
}
