//! `scope`: the provider settings that also tell objects apart.

use super::field::implied_replacement;
use super::probed::Evidence;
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

impl Section<'_> {
    fn is_of_provider(&self) -> bool {
        self.heading.rank.resource.is_none()
    }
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
    let narrowest =
        subject.sections.iter().copied().find(|section| section.written.scope.is_some());
    let names = match narrowest {
        Some(section) if !section.is_of_provider() => names_in(subject, section),
        _ => with_probed(subject, narrowest),
    };
    names.iter().map(|name| name.value).collect()
}

/// The provider's own scope, if it has one, and the further settings that the probe has seen.
///
/// The stub cannot show that a login or an endpoint tells objects apart, so the probe only adds.
fn with_probed<'a>(
    subject: &Subject<'_, 'a>,
    of_provider: Option<&Section<'a>>,
) -> Vec<Located<&'a str>> {
    let mut names = of_provider.map(|section| names_in(subject, section)).unwrap_or_default();
    for seen in subject.probed.iter().flat_map(Evidence::scope) {
        if !names.iter().any(|name| name.value == seen.value) {
            names.push(seen);
        }
    }
    names
}

/// The settings in the scope of `section` that count for `subject`.
fn names_in<'a>(subject: &Subject<'_, 'a>, section: &Section<'a>) -> Vec<Located<&'a str>> {
    let mut names = Vec::new();
    for Entry { name, needs_field } in section.written.scope.iter().flat_map(|list| &list.value) {
        if !needs_field
            || subject.blocks.field_at(subject.root(), name.value).is_some_and(Attribute::is_input)
        {
            names.push(name.clone());
        }
    }
    names
}

fn resolve<'a>(
    checker: &mut Checker<'_, 'a>,
    subject: &Subject<'_, 'a>,
    outcome: &mut Outcome<'a>,
) {
    let mut scopes = Vec::new();
    for section in &subject.sections {
        let Some(list) = &section.written.scope else { continue };
        scopes.push((&section.heading, list.span.clone(), names_in(subject, section)));
    }
    let of_provider = subject.sections.iter().copied().find(|section| section.is_of_provider());
    let widened = with_probed(subject, of_provider);
    let written = of_provider.map_or(0, |section| names_in(subject, section).len());
    if let Some((probed, first_seen)) = subject.probed.as_ref().zip(widened.get(written)) {
        let place = scopes.iter().position(|(heading, ..)| heading.rank.resource.is_none());
        scopes.insert(
            place.unwrap_or(scopes.len()),
            (&probed.heading, first_seen.span.clone(), widened),
        );
    }

    let mut candidates = Vec::new();
    for (heading, span, names) in &scopes {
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
