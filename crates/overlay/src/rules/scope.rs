//! `scope`: the provider settings that also tell objects apart.

use super::field::implied_replacement;
use super::{Outcome, Rule, Section, Subject, Vocabulary};
use crate::check::rank::Heading;
use crate::check::{Candidate, Checker};
use crate::diagnostic::Diagnostic;
use crate::glob::PathGlob;
use crate::impact::Impact::{Disruptive, Masking};
use crate::impact::{Comparison, Effects, RuleChange, unless_empty};
use crate::model::Attribute;
use crate::source::Located;
use crate::spelling::{self, later};
use crate::syntax::node::Node;
use crate::syntax::reader::Reader;
use crate::syntax::tokens::Names;

pub(super) const RULE: Rule =
    Rule { keys: || vec![KEY], names: |_| Names::OfSettings, vocabulary, read, resolve, compare };
const KEY: &str = "scope";
const IF_FIELD: &str = "if_field";

pub(super) type WrittenScope<'a> = Option<Located<Vec<Entry<'a>>>>;

/// One setting of a scope.
pub(super) struct Entry<'a> {
    name: Located<&'a str>,
    /// Whether it counts only for the resources that have a field of its name.
    needs_field: bool,
}

fn vocabulary() -> Vec<Vocabulary> {
    vec![Vocabulary::Keys("settingIfField", vec![IF_FIELD])]
}

fn read<'a>(reader: &mut Reader<'_, 'a>, node: &Node<'_>, section: &mut Section<'a>) {
    section.written.scope =
        reader.optional(node, KEY, |reader, list| Ok(list.locate(reader.items(list, read_entry)?)));
    for entry in section.written.scope.iter().flat_map(|list| &list.value) {
        reader.check_setting(KEY, &entry.name);
    }
}

fn read_entry<'a>(reader: &mut Reader<'_, 'a>, item: &Node<'_>) -> Result<Entry<'a>, Diagnostic> {
    if !item.is_table() {
        return Ok(Entry { name: item.locate(reader.text(item)?), needs_field: false });
    }
    item.only(&[IF_FIELD], reader.sink);
    let name = item.require(IF_FIELD)?;
    Ok(Entry { name: name.locate(reader.text(&name)?), needs_field: true })
}

/// The `scope` at the top of a provider's own file, as a section that every other outranks.
pub(super) fn of_provider<'a>(reader: &mut Reader<'_, 'a>, root: &Node<'_>) -> Option<Section<'a>> {
    let heading = Heading::of_provider(root.get(KEY)?.span()).into();
    let resources = reader
        .release
        .iter()
        .flat_map(|release| release.resources.keys())
        .map(String::as_str)
        .collect();
    let mut section = Section { heading, resources, written: Default::default() };
    read(reader, root, &mut section);
    Some(section)
}

/// Every setting that the scope of `section` names.
pub(super) fn all_names<'a>(section: &Section<'a>) -> Vec<&'a str> {
    section
        .written
        .scope
        .iter()
        .flat_map(|list| &list.value)
        .map(|entry| entry.name.value)
        .collect()
}

/// The settings of the scope that holds for `subject`.
pub(super) fn settings_of<'a>(subject: &Subject<'_, 'a>) -> Vec<&'a str> {
    let narrowest = subject.sections.iter().find_map(|section| section.written.scope.as_ref());
    let entries = narrowest.map_or(&[][..], |list| &list.value);
    names_for(subject, entries).iter().map(|name| name.value).collect()
}

/// The names of those of `entries` that count for `subject`.
fn names_for<'e, 'a>(
    subject: &Subject<'_, 'a>,
    entries: &'e [Entry<'a>],
) -> Vec<&'e Located<&'a str>> {
    let mut names = Vec::new();
    for Entry { name, needs_field } in entries {
        if !needs_field
            || subject.blocks.field_at(subject.root(), name.value).is_some_and(Attribute::is_input)
        {
            names.push(name);
        }
    }
    names
}

fn resolve<'a>(
    checker: &mut Checker<'_, 'a>,
    subject: &Subject<'_, 'a>,
    outcome: &mut Outcome<'a>,
) {
    let mut candidates = Vec::new();
    for Section { heading, written, .. } in &subject.sections {
        let Some(Located { value: entries, span }) = &written.scope else { continue };
        let names = names_for(subject, entries);
        // A field that has a setting's name stands in for it.
        for name in names.iter().filter(|_| candidates.is_empty()) {
            let Ok(path) = PathGlob::parse(name.value) else { continue };
            outcome.implied.insert(
                0,
                implied_replacement(heading, Located { value: path, span: name.span.clone() }),
            );
        }
        let names = &*checker.arena.alloc_slice_fill_iter(names.iter().map(|name| name.value));
        let spelling = later(checker.arena, move |_, _| spelling::strings(names));
        candidates.push(Candidate {
            heading,
            span,
            meaning: checker.set(names.iter().copied()),
            spelling,
        });
    }
    if let Some((settings, fact)) = checker.settle(KEY, subject.name, candidates) {
        outcome.resource.table = outcome.resource.table.scope(settings);
        outcome.resource.facts.push(fact);
    }
}

fn compare(comparison: &Comparison<'_>) -> Vec<RuleChange> {
    let effects = Effects {
        added: (
            Disruptive,
            "a resource stored under other provider settings is now replaced or refused",
        ),
        changed: (Disruptive, "other provider settings now tell objects apart"),
        removed: (Masking, "a changed provider setting no longer shows"),
    };
    comparison.single(
        KEY,
        &effects,
        |table| unless_empty(table.scope_settings()),
        |_, names| spelling::strings(names),
    )
}
