//! The rules that say which real object a resource is, and what a delete does to it.

use schema_runtime::Resource;
use schema_runtime::internal::suggestion;

use super::coverage::Lookup;
use super::{Checker, Subject, fit};
use crate::diagnostic::{Code, Diagnostic, listed};
use crate::glob::{PathGlob, outwards};
use crate::overlay::{Effect, FieldRule, Located, Path, Rank, Replace, Section};
use crate::source::Span;

fn implied_replacement<'a>(path: Path) -> FieldRule<'a> {
    FieldRule { path, effect: Effect::Replace(Replace::Always), rank: Rank::default() }
}

/// A key that is mistyped has its own error, so a rule that needs the identity gets none.
fn written_keys<'s>(subject: &Subject<'s, '_>) -> &'s [Path] {
    subject.sections.iter().find_map(|section| section.identity.as_ref()).map_or(&[], |keys| &keys.value)
}

impl<'a> Checker<'_, 'a> {
    pub(super) fn check_settings(&mut self) {
        let settings = &self.folder.current().settings;
        let lists =
            self.overlay.scope.iter().chain(self.overlay.sections.iter().filter_map(|section| section.scope.as_ref()));
        for name in lists.flat_map(|list| &list.value).filter(|name| !settings.iter().any(|known| known == name.value))
        {
            let message = format!("`scope` names `{}`, but the provider has no such setting", name.value);
            let nearest = suggestion(name.value, settings.iter().map(String::as_str));
            self.sink.push(Diagnostic::error(Code::UNKNOWN_FIELD, message).at(&name.span).maybe_help(nearest));
        }
    }

    pub(super) fn scope(&mut self, subject: &Subject<'_, 'a>, implied: &mut Vec<FieldRule<'a>>) -> &'a [&'a str] {
        let own = subject.sections.iter().filter_map(|section| Some((*section, section.scope.as_ref()?)));
        let as_set = |names: &Vec<Located<&'a str>>| {
            names.iter().map(|name| name.value).collect::<std::collections::BTreeSet<_>>()
        };
        let Some(names) = self.narrowest(subject, "scope", own, as_set).or(self.overlay.scope.as_ref()) else {
            return &[];
        };
        let as_path =
            |name: &Located<&str>| Some(Located { value: PathGlob::parse(name.value).ok()?, span: name.span.clone() });
        implied.extend(names.value.iter().filter_map(as_path).map(implied_replacement));
        self.set(as_set(&names.value))
    }

    pub(super) fn identity(
        &mut self,
        subject: &Subject<'_, 'a>,
        settings: &[&'a str],
        implied: &mut Vec<FieldRule<'a>>,
    ) -> &'a [&'a str] {
        let mut candidates = Vec::new();
        for (section, rule) in
            subject.sections.iter().filter_map(|section| Some((*section, section.identity.as_ref()?)))
        {
            let keys: Vec<_> = rule.value.iter().map(|path| self.keys(subject, section, path, settings)).collect();
            let applies = keys.iter().all(|found| !found.is_empty());
            self.coverage.whole(&rule.span, &rule.value, applies, || {
                "no one resource has all the keys of this `identity`".into()
            });
            if applies {
                candidates.push((
                    section,
                    Located { value: (self.set(keys.concat()), &rule.value), span: rule.span.clone() },
                ));
            }
        }
        let candidates = candidates.iter().map(|(section, rule)| (*section, rule));
        let Some(Located { value: (keys, paths), .. }) =
            self.narrowest(subject, "identity", candidates, |(keys, _)| *keys)
        else {
            return &[];
        };
        implied.extend(paths.iter().cloned().map(implied_replacement));
        keys
    }

    fn keys(
        &mut self,
        subject: &Subject<'_, 'a>,
        section: &Section<'a>,
        path: &Path,
        settings: &[&'a str],
    ) -> Vec<&'a str> {
        if let Some(setting) = settings.iter().find(|setting| **setting == path.value.as_str()) {
            self.coverage.applied(&path.span);
            return vec![setting];
        }
        let lookup = Lookup { key: "identity", section, root: subject.root(), release: None };
        let found = self.coverage.find(&self.folder.blocks, path, lookup, self.sink, |found| fit::stored(found.field));
        found.iter().map(|found| &*self.arena.alloc_str(&found.path)).collect()
    }

    fn identity_when(
        &mut self,
        subject: &Subject<'_, 'a>,
        has_identity: bool,
    ) -> Option<Located<&'a [(&'a str, &'a str)]>> {
        let blocks = &self.folder.blocks;
        let mut candidates = Vec::new();
        for (section, rule) in
            subject.sections.iter().filter_map(|section| Some((*section, section.identity_when.as_ref()?)))
        {
            let (mut conditions, mut applies) = (Vec::new(), has_identity);
            for (path, value) in &rule.value {
                let lookup = Lookup { key: "identity_when", section, root: subject.root(), release: None };
                let found = self.coverage.find(blocks, path, lookup, self.sink, |found| {
                    fit::input(found.field)
                        .and(fit::stored(found.field))
                        .and_then(|()| fit::literal(value, found.field, blocks))
                });
                let json = &*self.arena.alloc_str(&value.to_json());
                applies &= !found.is_empty();
                conditions.extend(found.iter().map(|found| (&*self.arena.alloc_str(&found.path), json)));
            }
            let paths = rule.value.iter().map(|(path, _)| path).chain(written_keys(subject)).cloned();
            self.coverage.whole(&rule.span, &paths.collect::<Vec<_>>(), applies || rule.value.is_empty(), || {
                "no one resource has an `identity` and all the fields of this `identity_when`".into()
            });
            if applies {
                candidates.push((section, Located { value: self.set(conditions), span: rule.span.clone() }));
            }
        }
        let candidates = candidates.iter().map(|(section, rule)| (*section, rule));
        self.narrowest(subject, "identity_when", candidates, |conditions| *conditions).cloned()
    }

    /// `replace_on_change = []` reads as "nothing replaces", and an identity's keys still do.
    pub(super) fn warn_of_keys_that_replace(&mut self, subject: &Subject<'_, 'a>, table: &Resource<'a>) {
        let exact = subject.sections.iter().filter(|section| section.name.value.is_exact());
        let Some(span) = exact.clone().find_map(|section| section.empty_replacements.as_ref()) else { return };
        let rules = || subject.sections.iter().flat_map(|section| &section.fields);
        let mut keys = table.identity_keys().to_vec();
        keys.retain(|key| {
            let is_listed = rules().any(|rule| {
                matches!(rule.effect, Effect::Replace(_)) && outwards(key).any(|path| rule.path.value.matches(path))
            });
            let upstream = self.folder.blocks.field_at(subject.root(), key);
            !is_listed && upstream.is_some_and(|field| field.is_input() && !field.facts.replaces)
        });
        if let Some(first) = keys.first() {
            let message = format!(
                "this list is empty, but a change to {} still replaces `{}`, by its `identity`",
                listed(&keys),
                subject.name
            );
            let help =
                format!("list each key, as `\"{first}\"` if it replaces and as `\"!{first}\"` if it changes in place");
            self.warn(subject, Diagnostic::warning(Code::IdentityReplaces, message).at(span).help(help));
        }
    }

    /// The rules that qualify the table's identity: when a delete hits another's object, and what it leaves behind.
    pub(super) fn add_delete_rules(
        &mut self,
        subject: &Subject<'_, 'a>,
        mut table: Resource<'a>,
        condition_origin: &mut Option<Span>,
    ) -> Resource<'a> {
        if let Some(rule) = self.identity_when(subject, !table.identity_keys().is_empty()) {
            (table, *condition_origin) = (table.identity_when(rule.value), Some(rule.span));
        }
        if self.delete_rule(subject, &table, "soft_delete", |section| &section.soft_delete) {
            table = table.soft_delete();
        }
        if self.delete_rule(subject, &table, "guard_deletes", |section| &section.guard_deletes) {
            table = table.guard_deletes();
        }
        table
    }

    fn delete_rule(
        &mut self,
        subject: &Subject<'_, 'a>,
        table: &Resource<'a>,
        key: &str,
        rule: for<'s> fn(&'s Section<'a>) -> &'s Option<Located<bool>>,
    ) -> bool {
        let has_identity = !table.identity_keys().is_empty();
        let rules: Vec<_> =
            subject.sections.iter().filter_map(|section| Some((*section, rule(section).as_ref()?))).collect();
        let written = written_keys(subject);
        for (_, rule) in rules.iter().filter(|(_, rule)| rule.value) {
            self.coverage
                .whole(&rule.span, written, has_identity, || format!("`{key}` does nothing without an `identity`"));
        }
        self.narrowest(subject, key, rules, |on| *on).is_some_and(|rule| rule.value) && has_identity
    }
}
