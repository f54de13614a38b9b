//! `previous_types`: the types whose stored resources are read as this one.

use std::collections::BTreeMap;

use super::{Outcome, Rule, Section, Subject};
use crate::check::Checker;
use crate::diagnostic::{Code, Diagnostic, Help};
use crate::impact::Impact::{Disruptive, Safe};
use crate::impact::{Comparison, RuleChange, on_side};
use crate::resolved::{Fact, Stated};
use crate::source::Located;
use crate::spelling::{self, later};
use crate::syntax::node::Node;
use crate::syntax::reader::Reader;
use crate::syntax::tokens::Names;

pub(super) const RULE: Rule = Rule {
    keys: || vec![KEY],
    names: |_| Names::OfTypes,
    vocabulary: Vec::new,
    read,
    resolve,
    compare,
};
const KEY: &str = "previous_types";

pub(super) type PreviousTypes<'a> = Vec<Located<&'a str>>;

/// A resource that reads a previous type, and the rule that says so.
pub(super) type Successor<'a> = Located<&'a str>;

fn read<'a>(reader: &mut Reader<'_, 'a>, node: &Node<'_>, section: &mut Section<'a>) {
    section.written.previous_types =
        reader.each(node, KEY, |reader, item| Ok(item.locate(reader.text(item)?)));
}

/// For each previous type, the first by name of the resources that read it.
pub(super) fn successors<'a>(sections: &[Section<'a>]) -> BTreeMap<&'a str, Successor<'a>> {
    let mut successors: BTreeMap<_, Successor<'a>> = BTreeMap::new();
    for section in sections {
        let Some(&resource) = section.resources.first() else { continue };
        for previous in &section.written.previous_types {
            if successors.get(previous.value).is_none_or(|other| resource < other.value) {
                successors.insert(
                    previous.value,
                    Located { value: resource, span: previous.span.clone() },
                );
            }
        }
    }
    successors
}

fn resolve<'a>(
    checker: &mut Checker<'_, 'a>,
    subject: &Subject<'_, 'a>,
    outcome: &mut Outcome<'a>,
) {
    let mut note = |name: &'a str, origin| {
        let value = later(checker.arena, move |_, _| spelling::strings(&[name]));
        outcome.resource.facts.push(Fact::new(KEY, Stated { value, origin }));
    };
    for alias in &subject.schema.aliases {
        note(alias, None);
    }
    for Section { heading, written, .. } in &subject.sections {
        for name in &written.previous_types {
            note(name.value, Some(heading.origin(&name.span, None)));
        }
    }
    for name in subject.sections.iter().flat_map(|section| &section.written.previous_types) {
        check(checker, subject, name);
    }
    outcome.resource.table =
        outcome.resource.table.previous_types(checker.set(subject.previous_types()));
}

fn check(checker: &mut Checker<'_, '_>, subject: &Subject<'_, '_>, name: &Located<&str>) {
    let Located { value: name, span } = name;
    let releases = checker.folder.releases.values();
    let successor = &subject.successors[name];
    if *name == subject.name {
        checker.sink.push(
            Diagnostic::error(
                Code::InvalidValue,
                format!("`{name}` cannot be its own previous type"),
            )
            .at(span),
        );
    } else if successor.value != subject.name {
        let message = format!(
            "both `{}` and `{}` read stored resources of `{name}`",
            successor.value, subject.name
        );
        checker.sink.push_once(
            Diagnostic::error(Code::AmbiguousRule, message)
                .at(span)
                .also(&successor.span, "the other rule"),
        );
    } else if checker.folder.unreadable.is_empty()
        && !releases.clone().any(|release| release.resources.contains_key(*name))
    {
        let message =
            format!("no release under `upstream/` has the type `{name}`, so it cannot be checked");
        let types = releases.flat_map(|release| release.resources.keys()).map(String::as_str);
        let nearest = Help::nearest(name, types.filter(|other| *other != subject.name));
        subject.warn(
            checker.sink,
            Diagnostic::warning(Code::UncheckedName, message).at(span).maybe_help(nearest),
        );
    }
}

fn compare(comparison: &Comparison<'_>) -> Vec<RuleChange> {
    let old = &comparison.old.table;
    let new = &comparison.new.table;
    let added = (Safe, "stored resources of that type are now kept as this one");
    let removed = (Disruptive, "stored resources of that type are now deleted and created anew");
    let mut changes = Vec::new();
    for (is_added, own, other, effect) in [(false, old, new, removed), (true, new, old, added)] {
        for name in own.previous_type_names() {
            if !other.previous_type_names().contains(name) && *name != other.name() {
                let values = on_side(is_added, Some(spelling::string(name)));
                changes.push(RuleChange {
                    path: None,
                    key: KEY,
                    effect,
                    values,
                    origins: [None, None],
                });
            }
        }
    }
    changes
}
