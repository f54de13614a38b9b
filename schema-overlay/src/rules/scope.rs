//! `scope`: the provider settings that also tell objects apart.

use super::field::implied_replacement;
use super::{Outcome, Rule, Section, Subject};
use crate::check::rank::Heading;
use crate::check::{Candidate, Checker};
use crate::glob::PathGlob;
use crate::impact::Impact::{Disruptive, Masking};
use crate::impact::{Comparison, Effects, RuleChange, unless_empty};
use crate::source::Located;
use crate::spelling::{self, later};
use crate::syntax::node::Node;
use crate::syntax::reader::Reader;

pub(super) const RULE: Rule = Rule { keys: || vec![KEY], vocabulary: Vec::new, read, resolve, compare };
const KEY: &str = "scope";

pub(super) type Written<'a> = Option<Located<Vec<Located<&'a str>>>>;

fn read<'a>(reader: &mut Reader<'_, 'a>, node: &Node<'_>, section: &mut Section<'a>) {
    section.written.scope = reader.optional(node, KEY, |reader, list| {
        Ok(list.locate(reader.items(list, |reader, item| Ok(item.locate(reader.text(item)?)))?))
    });
    for name in section.written.scope.iter().flat_map(|list| &list.value) {
        reader.check_setting(KEY, name);
    }
}

/// The `scope` at the top of a provider's own file, as a section that every other outranks.
pub(super) fn of_provider<'a>(reader: &mut Reader<'_, 'a>, root: &Node<'_>) -> Option<Section<'a>> {
    let heading = Heading::of_provider(root.get(KEY)?.span()).into();
    let resources = reader.release.iter().flat_map(|release| release.resources.keys()).map(String::as_str).collect();
    let mut section = Section { heading, resources, written: Default::default() };
    read(reader, root, &mut section);
    Some(section)
}

pub(super) fn settings_of<'s, 'a>(subject: &Subject<'s, 'a>) -> impl Iterator<Item = &'a str> + use<'s, 'a> {
    let narrowest = subject.sections.iter().find_map(|section| section.written.scope.as_ref());
    narrowest.into_iter().flat_map(|list| &list.value).map(|name| name.value)
}

fn resolve<'a>(checker: &mut Checker<'_, 'a>, subject: &Subject<'_, 'a>, outcome: &mut Outcome<'a>) {
    let mut candidates = Vec::new();
    for Section { heading, written, .. } in &subject.sections {
        let Some(Located { value: names, span }) = &written.scope else { continue };
        // A field that has a setting's name stands in for it.
        for name in names.iter().filter(|_| candidates.is_empty()) {
            let Ok(path) = PathGlob::parse(name.value) else { continue };
            outcome.implied.insert(0, implied_replacement(heading, Located { value: path, span: name.span.clone() }));
        }
        let names = &*checker.arena.alloc_slice_fill_iter(names.iter().map(|name| name.value));
        let spelling = later(checker.arena, move |_, _| spelling::strings(names));
        candidates.push(Candidate { heading, span, meaning: checker.set(names.iter().copied()), spelling });
    }
    if let Some((settings, fact)) = checker.settle(KEY, subject.name, candidates) {
        outcome.resource.table = outcome.resource.table.scope(settings);
        outcome.resource.facts.push(fact);
    }
}

fn compare(comparison: &Comparison<'_>) -> Vec<RuleChange> {
    let effects = Effects {
        added: (Disruptive, "a resource stored under other provider settings is now replaced or refused"),
        changed: (Disruptive, "other provider settings now tell objects apart"),
        removed: (Masking, "a changed provider setting no longer shows"),
    };
    comparison.single(KEY, &effects, |table| unless_empty(table.scope_settings()), |_, names| spelling::strings(names))
}
